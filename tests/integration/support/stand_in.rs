//! What the contract suite and the chaos run need of a platform's stand-in.

use async_trait::async_trait;

use super::{Call, Canned, Chat, User, Wire};

/// What a platform may lack. A test that needs it is skipped there, or leaves that part out.
#[derive(Clone, Copy, PartialEq)]
pub enum Feature {
    /// What was sent while the bot was down reaches it afterwards.
    Backlog,
    Buttons,
    Typing,
    Previews,
    /// The bot hears messages in a group that do not mention it.
    Overhearing,
    /// An answer in a group points at its question.
    Replies,
    /// A person's message can quote another.
    Quotes,
    Forwards,
    Albums,
    Voice,
    Stickers,
    /// A file's size comes with its message.
    FileSizes,
    /// A file is fetched without the bot's token.
    OpenDownloads,
}

/// Routes are written as for [`Call::is`], and keys as TOML for the channel's table.
pub struct Facts {
    /// The channel's name in the settings.
    pub name: &'static str,
    pub lacks: &'static [Feature],
    /// A credential that must stay out of the log, of twenty characters or more.
    pub secret: &'static str,
    /// Keys that the platform rejects. Their secret holds `not-the-right-token`.
    pub wrong_credentials: &'static str,
    /// The locales' keys for rejected credentials and for a platform that cannot be reached.
    pub rejected: &'static str,
    pub unreachable: &'static str,
    pub send_route: &'static str,
    /// A call without whose answer the bot hears nothing.
    pub listen_route: &'static str,
    /// The call that confirms a press, if there is one.
    pub press_route: Option<&'static str>,
    pub is_download: fn(&Call) -> bool,
    /// Refuses a send, and asks for a wait of a second.
    pub rate_limit: Canned,
    /// How a waiting message is marked.
    pub reaction: Option<&'static str>,
    /// Keys with which a mention in the group is answered right there.
    pub group_keys: &'static str,
    /// What `groups` lists the group as.
    pub group_scope: String,
    /// Keys that shorten the channel's own waits, for the chaos run.
    pub impatient_keys: &'static str,
}

#[async_trait]
pub trait StandIn: Send + Sync + 'static {
    async fn start() -> Self
    where
        Self: Sized;

    fn facts(&self) -> Facts;
    fn wire(&self) -> &Wire;
    /// The channel's table that points here.
    fn settings(&self) -> String;
    fn private(&self, user: User) -> Chat;
    /// One group, with Ada at the keyboard.
    fn usual_group(&self) -> Chat;
    /// Refuses the bot's sends to the chat from now on.
    fn block(&self, chat: &Chat);

    /// How many events the bot has yet to confirm. `None` where it confirms nothing, and reads the history instead.
    fn unconfirmed_events(&self) -> Option<usize>;

    /// How often the bot has connected.
    fn connections(&self) -> usize {
        0
    }

    /// Waits until the bot would hear a message, on a connection after the `earlier` ones.
    async fn listening(&self, _earlier: usize) {}

    /// The bot has been down for long: only what the platform keeps for good is still there.
    fn outlast_downtime(&self) {}

    /// Plans random faults for the way by which the bot hears. The chaos run plans those of sends.
    fn upset_hearing(&self, _random: &mut fastrand::Rng) {}

    fn lacks(&self, feature: Feature) -> bool {
        self.facts().lacks.contains(&feature)
    }
}
