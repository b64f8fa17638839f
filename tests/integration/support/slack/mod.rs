//! A strict stand-in for Slack's Web API and Socket Mode. Chats below 1000 are channels, and the others direct chats.

mod blocks;
mod contract;
mod socket;
mod state;
mod users;
mod web;

use std::{ops::Deref, sync::LazyLock};

use self::state::State;
pub use self::state::ts;
use super::{
    chat::Chat,
    log::Watched,
    post::{ADA, User},
    screen::{Place, Screen},
    sockets::Sockets,
    wire::{Port, Wire},
};

/// Dereferences to its [`Wire`]. Slack refuses with status 200, and those calls are in `refusals` too.
#[derive(Clone)]
pub struct Slack {
    pub sockets: Sockets,
    wire: Wire,
    state: Watched<State>,
    screen: Screen,
}

impl Deref for Slack {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Slack {
    pub const BOT_TOKEN: &str = "xoxb-test-slack-bot-token-for-the-stand-in";
    pub const APP_TOKEN: &str = "xapp-test-slack-app-token-for-the-stand-in";
    pub const BOT: User = User::new(100, "goalpost").bot();
    pub const CHANNEL: i64 = 400;
    /// In [`super::Sent::mentions`], for `<!channel>` and its like.
    pub const EVERYONE: i64 = -1;

    pub async fn start() -> Self {
        let port = Port::bind().await;
        let wire = Wire::new("slack", &port);
        let slack = Self { sockets: Sockets::default(), wire, state: Watched::default(), screen: Screen::default() };
        slack.state.update(|state| state.users.insert(Self::BOT.id, Self::BOT));
        let (web, opening, reading) = (slack.clone(), slack.clone(), slack.clone());
        let socket = slack.sockets.route(move |peer| opening.greet(peer), move |_, frame| reading.take_frame(frame));
        port.serve(slack.wire.router(move |call| std::future::ready(web.answer(&call))).route("/link", socket));
        tokio::spawn(slack.clone().keep_retrying());
        slack
    }

    /// A channel that the bot is in, with Ada at the keyboard.
    pub fn channel(&self, id: i64) -> Chat {
        self.open(Place::chat(id), ADA)
    }

    /// The thread under the message with this id.
    pub fn thread(&self, chat: &Chat, root: i64) -> Chat {
        self.open(Place { topic: Some(root), ..chat.place }, chat.user)
    }

    /// The bot is no member of the chat from now on.
    pub fn leave(&self, chat: &Chat) {
        self.state.update(|state| state.chats.remove(&chat.place.chat));
    }

    pub fn withhold(&self, scope: &'static str) {
        self.state.update(|state| state.withheld.push(scope));
    }

    /// The scopes of the manifest in the manual.
    pub fn scopes() -> Vec<&'static str> {
        static SCOPES: LazyLock<Vec<&str>> = LazyLock::new(|| {
            let manual = include_str!("../../../../docs/slack.md");
            let (_, rest) = manual.split_once("    bot:\n").expect("the manifest lists the bot's scopes");
            rest.lines().map_while(|line| line.strip_prefix("      - ")).collect()
        });
        SCOPES.to_vec()
    }

    fn open(&self, place: Place, user: User) -> Chat {
        self.state.update(|state| state.chats.insert(place.chat));
        Chat::new(self.clone(), &self.screen, place, user)
    }
}
