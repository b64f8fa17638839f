//! Chat platforms. An adapter turns events into [`Inbound`]s and sends what delivery has rendered.

mod capabilities;
mod common;
pub mod dingtalk;
pub mod discord;
mod downtime;
pub mod feishu;
pub mod formatting;
mod health;
pub mod http;
pub mod intake;
mod kind;
mod lanes;
mod lenient;
pub mod markup;
mod notes;
mod parts;
pub mod prefix;
pub mod qq;
mod retry;
pub mod slack;
pub mod socket;
pub mod telegram;
pub mod token;

pub use capabilities::{Capabilities, Caveat};
pub use health::*;
pub use kind::{Credential, DeerFlow, Kind, add_from_environment, check, check_keys, open};
pub use markup::Markup;
pub use notes::Notes;

use crate::{
    chat::*,
    i18n::Lang,
    store::{DeferOutcome, DeferredUpdate, MessagePart, StoreError, StoredFile, Ticket, TicketUse},
};
use async_trait::async_trait;
use bytes::Bytes;
use futures_util::stream::BoxStream;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

/// Every kind of channel, in the order that `init` offers them.
pub static KINDS: &[&Kind] =
    &[&telegram::KIND, &discord::KIND, &feishu::KIND, &slack::KIND, &dingtalk::KIND, &qq::KIND];

/// The most UTF-16 units that a channel adds to a post's text for its mention.
pub const ROOM_FOR_MENTION: usize = 48;

pub type Channels = HashMap<ChannelId, Arc<dyn Channel>>;

/// A file's content as it arrives. An error ends it, and dropping it ends the transfer.
pub type Download = BoxStream<'static, Result<Bytes, DownloadError>>;

/// Each sending method makes one attempt, with a deadline. Pacing and retries are delivery's.
#[async_trait]
pub trait Channel: Send + Sync {
    fn id(&self) -> ChannelId;
    fn capabilities(&self) -> Capabilities;
    fn health(&self) -> &Health;

    /// Checks the token and the bot's set-up without changing anything, for `init` and `doctor`.
    async fn inspect(&self) -> Result<Inspection, ChannelFault>;

    /// Publishes the command menu, then hands every event to `inlet`, in order, until `stop`.
    /// Only one replica listens at a time. It rides out passing faults, and returns an error only for a lasting one.
    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault>;

    /// Takes a call to `/<channel>/webhook`, on any replica. `Ok` only once the event is stored.
    async fn receive(
        &self,
        _inlet: Arc<dyn Inlet>,
        _headers: &reqwest::header::HeaderMap,
        _body: &[u8],
    ) -> Result<(), HookError> {
        Err(HookError::NotSetUp)
    }

    /// An empty post goes to the platform too, and must show nothing: delivery probes with its refusal.
    /// Gives [`MessageId::unknown`] where the platform does not name the message.
    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError>;
    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError>;

    /// Succeeds if the message already reads so.
    async fn edit(&self, _address: &Address, _message: &MessageId, _post: &Post) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    async fn delete(&self, _address: &Address, _message: &MessageId) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Looks by its nonce for a preview whose send had no answer. `MessageGone` if it is not there.
    async fn find(&self, _address: &Address, _preview: &Post) -> Result<MessageId, SendError> {
        Err(SendError::Unsupported)
    }

    /// After `Unsupported`, the turn does not ask again.
    async fn show_typing(&self, _address: &Address) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Quietly marks a message as waiting its turn.
    async fn acknowledge(&self, _address: &Address, _message: &MessageId) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// Pins a message of ours, without a notification where the platform has that choice.
    async fn pin(&self, _address: &Address, _message: &MessageId) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    async fn unpin(&self, _address: &Address, _message: &MessageId) -> Result<(), SendError> {
        Err(SendError::Unsupported)
    }

    /// One attempt. Gives at most `limit` bytes, whatever size the platform has stated.
    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError>;

    /// The title and the first message of a thread that someone else began.
    async fn subject(&self, _address: &Address) -> Option<Subject> {
        None
    }

    /// One sentence on how the members of a group speak to the bot.
    fn how_to_address(&self, lang: Lang) -> String;

    /// How to let the bot see a group's discussion, if the platform hides it now.
    fn why_deaf(&self, _lang: Lang) -> Option<String> {
        None
    }

    /// What the platform cannot promise in this chat. It is the same each time.
    fn caveat(&self, _about: Caveat, _address: &Address, _lang: Lang) -> Option<String> {
        None
    }

    /// A channel that keeps notes gives them here, to have them attached to the store before it is used.
    fn notes(&self) -> Option<&Notes> {
        None
    }
}

/// The manager, as a channel sees it. No method waits for a turn.
#[async_trait]
pub trait Inlet: Send + Sync {
    /// Stores the event. On an error nothing was stored: do not confirm it, and try again.
    async fn admit(&self, inbound: Inbound) -> Result<Receipt, StoreError>;
    /// As [`Self::admit`], and stores the event's ticket too, unless the chat has it or a newer one.
    async fn admit_with_ticket(&self, inbound: Inbound, ticket: &Ticket) -> Result<Receipt, StoreError>;
    /// Whether the sender may use the bot there, asked before a thread is opened for them.
    async fn welcomes(&self, inbound: &Inbound) -> Result<bool, StoreError>;
    /// The most characters that the event's text may have. `None` if nobody would read it, so nothing need be fetched.
    async fn text_limit(&self, inbound: &Inbound) -> Result<Option<usize>, StoreError>;
    /// Those whom the settings list by an id, which may be a role's, or by a bound name, and then those who were paired.
    async fn known_people(&self, channel: &ChannelId) -> Result<Vec<UserId>, StoreError>;
    /// The platform gave a chat a new id.
    async fn moved(&self, channel: &ChannelId, former: &ChatId, chat: &ChatId) -> Result<(), StoreError>;
    /// Recently active conversations, the latest first.
    async fn cursors(&self, channel: &ChannelId) -> Result<Vec<ChatCursor>, StoreError>;
    /// The message up to which the channel has dealt with everything, in all its chats.
    async fn heard_until(&self, channel: &ChannelId) -> Result<Option<MessageId>, StoreError>;
    async fn note_heard(&self, channel: &ChannelId, until: &MessageId) -> Result<(), StoreError>;
    /// Stores a chat's updates that cannot be admitted now, so that they may be confirmed.
    async fn defer(
        &self,
        channel: &ChannelId,
        chat: &ChatId,
        updates: Vec<RawUpdate>,
    ) -> Result<DeferOutcome, StoreError>;
    async fn deferred_chats(&self, channel: &ChannelId) -> Result<Vec<ChatId>, StoreError>;
    /// A page of the chat's deferred updates, oldest first.
    async fn deferred(&self, channel: &ChannelId, chat: &ChatId) -> Result<Vec<DeferredUpdate>, StoreError>;
    async fn remove_deferred(
        &self,
        channel: &ChannelId,
        chat: &ChatId,
        update: &DeferredUpdate,
    ) -> Result<(), StoreError>;
    /// Notes a thread that is a conversation of its own, where not each of its messages shows that.
    async fn note_topic(&self, address: &Address) -> Result<(), StoreError>;
    async fn knows_topic(&self, address: &Address) -> Result<bool, StoreError>;
    /// Keeps a part of an album or of a cut paste for a while, if its sender may use the bot there.
    async fn keep_part(&self, inbound: &Inbound, part: MessagePart) -> Result<(), StoreError>;
    /// The parts that are kept of this sender at this address, oldest first.
    async fn parts(&self, inbound: &Inbound) -> Result<Vec<MessagePart>, StoreError>;
    /// The commands that the menu should list.
    fn commands(&self) -> Vec<&'static CommandSpec>;
}

/// Where to catch up on a conversation from.
pub struct ChatCursor {
    pub address: Address,
    /// The last message that was admitted in it.
    pub last: MessageId,
    /// As its latest event had them.
    pub scopes: Vec<String>,
}

pub struct Subject {
    pub title: String,
    pub opening: Option<Quote>,
}

/// An update as its platform sent it.
pub struct RawUpdate {
    pub body: String,
    /// What the channel read in it, by which `/forget` finds it.
    pub inbound: Option<Inbound>,
    /// It was said to others, so its sender's `/forget me` covers it.
    pub is_talk: bool,
}

/// One platform message.
#[derive(Clone, Debug, Default)]
pub struct Post {
    pub text: String,
    /// The text is in the channel's markup. If false, it is to be shown as it is.
    pub is_marked_up: bool,
    /// On an edit, these replace the old ones.
    pub buttons: Vec<Button>,
    /// Sent all the same if that message is gone.
    pub reply_to: Option<MessageId>,
    /// At most 25 characters, and the same on every attempt.
    pub nonce: String,
    /// Should not ring the phone.
    pub is_silent: bool,
    /// A person of this channel, whom it mentions on a line before the text, marked up or not.
    pub mention: Option<Sender>,
    pub stage: Stage,
    /// The same on every attempt, while it lasts. `None`: the message has to go unprompted.
    pub ticket: Option<TicketUse>,
}

/// For platforms that fix at the first send whether a message can be edited.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Stage {
    /// No edit follows. As an edit, it ends a preview.
    #[default]
    Final,
    /// It grows by edits, until a final one or its deletion.
    Preview,
    /// It may be edited at any time.
    Card,
}

#[derive(Clone, Debug)]
pub struct Upload {
    pub name: String,
    pub mime: String,
    pub content: UploadContent,
    /// Plain text.
    pub caption: Option<String>,
    pub nonce: String,
    /// Should not ring the phone.
    pub is_silent: bool,
    /// As a post's.
    pub ticket: Option<TicketUse>,
}

#[derive(Clone, Debug)]
pub enum UploadContent {
    Memory(Bytes),
    /// Read a chunk at a time, while it is sent.
    Stored(StoredFile),
}

impl UploadContent {
    pub fn size(&self) -> u64 {
        match self {
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Stored(file) => file.size,
        }
    }
}

#[derive(Clone, Debug, thiserror::Error)]
pub enum SendError {
    #[error("rate limited for {0:?}")]
    RateLimited(Duration),
    /// It certainly did not arrive, and may later.
    #[error("not sent: {0}")]
    NotSent(String),
    /// It may have arrived.
    #[error("no answer: {0}")]
    Unknown(String),
    #[error("the markup was refused")]
    BadMarkup,
    /// It is sent again in halves.
    #[error("the message is too long")]
    TooLong,
    /// It is sent again with its addresses broken up.
    #[error("links are not allowed")]
    LinksRefused,
    /// Choices are listed by number from now on.
    #[error("buttons are not allowed")]
    ButtonsRefused,
    /// It is sent again with a newer ticket, or with none.
    #[error("the ticket has expired or is used up")]
    TicketSpent,
    /// The chat takes nothing unprompted. The reply is held until an event brings a ticket.
    #[error("the chat takes nothing until someone writes in it")]
    AwaitsMessage,
    /// The bot may send nothing for now, as when its quota is spent. The reply is held; the text names the fix.
    #[error("{0}")]
    Suspended(String),
    #[error("the message to edit is gone")]
    MessageGone,
    #[error("the server has no such method")]
    Unsupported,
    /// A filter refused what it says. The chat takes other messages.
    #[error("the platform's filter refused it: {0}")]
    Filtered(String),
    /// The topic or thread takes no more messages, though its chat does. This is where they can go instead.
    #[error("the topic is closed or deleted")]
    TopicGone(Address),
    /// It never will arrive: the bot is blocked, or the chat is gone.
    #[error("{0}")]
    Refused(String),
}

#[derive(Debug, thiserror::Error)]
pub enum DownloadError {
    #[error("the file is too large")]
    TooLarge,
    /// It may work in a moment.
    #[error("{0}")]
    Failed(String),
    /// Another try would end the same way.
    #[error("{0}")]
    Lasting(String),
}

#[derive(Debug)]
pub enum HookError {
    NotSetUp,
    WrongSecret,
    /// Nothing was stored; the platform should call again.
    Unavailable,
}

/// Each text names the cause and the fix.
#[derive(Clone, Debug, thiserror::Error)]
pub enum ChannelFault {
    #[error("{0}")]
    TokenRejected(String),
    /// Something must be switched on the platform's side, such as an intent.
    #[error("{0}")]
    SetUp(String),
    #[error("{0}")]
    Unreachable(String),
}

#[derive(Clone, Debug)]
pub struct Inspection {
    pub bot_name: String,
    /// What works less well than it could, each with its fix.
    pub warnings: Vec<String>,
}
