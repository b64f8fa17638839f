//! Discord: REST for what the bot says, and the gateway socket for what it hears.

mod backlog;
mod catch_up;
mod commands;
mod cursor;
pub mod decode;
mod dialect;
pub mod directory;
mod events;
mod guild;
mod intake;
mod interaction;
mod joining;
mod ledger;
mod paste;
pub mod plain;
mod queue;
mod rest;
mod send;
mod session;
mod settings;
mod text;
mod threads;
pub mod wire;

pub use dialect::MARKUP;
pub use settings::KIND;

use self::{
    directory::Directory,
    intake::Intake,
    rest::{Failure, Rest},
    session::Listener,
    settings::Keys,
    wire::{Application, User},
};
use super::*;
use crate::{channel::intake::hear_and_admit, config::ChannelSettings, i18n::t};
use serenity::{
    all::ApplicationFlags,
    http::{LightMethod, Request, Route},
};

const TEXT_LIMIT: usize = 2000;

pub struct Discord {
    id: ChannelId,
    rest: Arc<Rest>,
    lang: Lang,
    health: Arc<Health>,
    directory: Directory,
    capabilities: Capabilities,
    opens_threads: bool,
    /// The bot's own id, where no session has told it.
    me: tokio::sync::OnceCell<serenity::all::UserId>,
}

impl Discord {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(self::settings::IGNORED_KEYS)?;
        let chat_rate = settings.chat_messages_per_second.unwrap_or(1.0);
        let capabilities = Capabilities {
            markup: MARKUP,
            text_limit: TEXT_LIMIT,
            upload_limit: 10 << 20,
            // Discord promises "a few minutes".
            nonce_lasts: Duration::from_secs(120),
            typing_lasts: Duration::from_secs(10),
            bot_rate: settings.messages_per_second.unwrap_or(50.0),
            private_rate: chat_rate,
            group_rate: chat_rate,
            ..Capabilities::FULL
        };
        let health = Arc::new(Health::default());
        let rest = Arc::new(Rest::new(id, settings, keys.bare_token(), lang, health.clone())?);
        Ok(Self {
            id: id.clone(),
            rest,
            lang,
            health,
            directory: Directory::default(),
            capabilities,
            opens_threads: keys.open_threads,
            me: tokio::sync::OnceCell::new(),
        })
    }

    fn fault(&self, failure: &Failure) -> ChannelFault {
        match failure {
            Failure::Refused { status: 401, .. } => self.token_rejected(),
            other => self.unreachable(other.to_string()),
        }
    }

    fn token_rejected(&self) -> ChannelFault {
        ChannelFault::TokenRejected(t!(self.lang, "discord-token-rejected", channel = &*self.id))
    }

    fn unreachable(&self, cause: String) -> ChannelFault {
        ChannelFault::Unreachable(t!(self.lang, "discord-unreachable", channel = &*self.id, cause = cause))
    }
}

#[async_trait]
impl Channel for Discord {
    fn id(&self) -> ChannelId {
        self.id.clone()
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn health(&self) -> &Health {
        &self.health
    }

    async fn inspect(&self) -> Result<Inspection, ChannelFault> {
        let (me, application) = tokio::try_join!(
            self.rest.call::<User>(Request::new(Route::UserMe, LightMethod::Get)),
            self.rest.call::<Application>(Request::new(Route::Oauth2ApplicationCurrent, LightMethod::Get)),
        )
        .map_err(|failure| self.fault(&failure))?;
        let reads_messages =
            ApplicationFlags::GATEWAY_MESSAGE_CONTENT | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
        if !application.flags.unwrap_or_default().intersects(reads_messages) {
            return Err(ChannelFault::SetUp(t!(self.lang, "discord-needs-intent")));
        }
        Ok(Inspection { bot_name: me.username, warnings: Vec::new() })
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        let intake = Intake::new(self, &*inlet);
        let (jobs, heard) = tokio::sync::mpsc::channel(64);
        let hearing = async {
            let Some(listener) = stop.run_until_cancelled(Listener::new(&intake, jobs)).await else { return Ok(()) };
            socket::keep_open(self, listener, &stop).await
        };
        // What is not stored by a stop is caught up at the next start.
        hear_and_admit(&self.health, hearing, queue::run(heard, &intake)).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        match send::text(&self.rest, address, post).await {
            Ok(message) => Ok(message),
            Err(failure) => Err(self.send_error(address, failure).await),
        }
    }

    async fn edit(&self, address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        send::edit(&self.rest, address, message, post).await
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        send::delete(&self.rest, address, message).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        match send::file(&self.rest, address, file).await {
            Ok(()) => Ok(()),
            Err(failure) => Err(self.send_error(address, failure).await),
        }
    }

    async fn show_typing(&self, address: &Address) -> Result<(), SendError> {
        send::typing(&self.rest, address).await?;
        // A replica that does not listen learns a thread's channel here, in case the thread is deleted during the run.
        if let Some(chat) = address.chat.parse().ok().filter(|_| address.is_group) {
            self.directory.look_up_once(&self.rest, chat).await.ok();
        }
        Ok(())
    }

    async fn acknowledge(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        send::reaction(&self.rest, address, message).await
    }

    async fn pin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        send::pin(&self.rest, address, message, LightMethod::Put).await
    }

    async fn unpin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        send::pin(&self.rest, address, message, LightMethod::Delete).await
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        if attachment.size.is_some_and(|size| size > limit) {
            return Err(DownloadError::TooLarge);
        }
        common::download(&self.rest.client, &attachment.source, limit).await
    }

    async fn subject(&self, address: &Address) -> Option<Subject> {
        let chat = address.chat.parse().ok().filter(|_| address.is_group)?;
        self.read_subject(chat).await.unwrap_or_else(|failure| {
            tracing::warn!(channel = %self.id, chat = %address.chat, %failure, "cannot read what a thread is about");
            None
        })
    }

    fn how_to_address(&self, lang: Lang) -> String {
        if self.opens_threads { t!(lang, "discord-address-in-threads") } else { t!(lang, "discord-address") }
    }
}
