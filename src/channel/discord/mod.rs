//! Discord: REST for what the bot says, and the gateway socket for what it hears.

mod catch_up;
mod commands;
mod decode;
mod directory;
mod intake;
mod interaction;
mod plain;
mod queue;
mod rest;
mod send;
mod session;
mod settings;
mod socket;

pub use plain::address_length;
pub use settings::KIND;

use self::{
    intake::Intake,
    rest::{Failure, Rest},
    session::Listener,
    settings::Keys,
};
use super::*;
use crate::{config::ChannelSettings, i18n::t};
use serenity::{
    all::{ApplicationFlags, CurrentUser, PartialCurrentApplicationInfo},
    http::{LightMethod, Request, Route},
};

const TEXT_LIMIT: usize = 2000;
/// How long what was heard before a stop may take to be stored. The rest is caught up at the next start.
const DRAIN: Duration = Duration::from_secs(5);

pub struct Discord {
    id: ChannelId,
    rest: Arc<Rest>,
    lang: Lang,
    health: Health,
    capabilities: Capabilities,
    opens_threads: bool,
}

impl Discord {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(self::settings::IGNORED_KEYS)?;
        let chat_rate = settings.chat_messages_per_second.unwrap_or(1.0);
        let capabilities = Capabilities {
            markup: Markup::Markdown,
            text_limit: TEXT_LIMIT,
            upload_limit: 10 << 20,
            can_edit: true,
            // Discord promises "a few minutes".
            nonce_lasts: Duration::from_secs(120),
            typing_lasts: Duration::from_secs(10),
            bot_rate: settings.messages_per_second.unwrap_or(50.0),
            private_rate: chat_rate,
            group_rate: chat_rate,
        };
        let rest = Arc::new(Rest::new(id, settings, keys.bare_token())?);
        Ok(Self {
            id: id.clone(),
            rest,
            lang,
            health: Health::default(),
            capabilities,
            opens_threads: keys.open_threads,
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
            self.rest.call::<CurrentUser>(Request::new(Route::UserMe, LightMethod::Get)),
            self.rest
                .call::<PartialCurrentApplicationInfo>(Request::new(Route::Oauth2ApplicationCurrent, LightMethod::Get)),
        )
        .map_err(|failure| self.fault(&failure))?;
        let reads_messages =
            ApplicationFlags::GATEWAY_MESSAGE_CONTENT | ApplicationFlags::GATEWAY_MESSAGE_CONTENT_LIMITED;
        if !application.flags.intersects(reads_messages) {
            return Err(ChannelFault::SetUp(t!(self.lang, "discord-needs-intent")));
        }
        Ok(Inspection { bot_name: me.name.clone(), warnings: Vec::new() })
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        let intake = Intake::new(self, &*inlet);
        let (jobs, heard) = tokio::sync::mpsc::channel(64);
        let deaf = CancellationToken::new();
        let hearing = async {
            let fault = stop.run_until_cancelled(Listener::new(&intake, jobs).run()).await;
            deaf.cancel();
            fault
        };
        let admitting = async {
            tokio::select! {
                () = queue::run(heard, &intake) => {}
                () = async { deaf.cancelled().await; tokio::time::sleep(DRAIN).await } => {}
            }
        };
        let (Some(fault), ()) = tokio::join!(hearing, admitting) else { return Ok(()) };
        self.health.report(fault.to_string());
        Err(fault)
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        send::text(&self.rest, address, post).await
    }

    async fn edit(&self, address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        send::edit(&self.rest, address, message, post).await
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        send::delete(&self.rest, address, message).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        send::file(&self.rest, address, file).await
    }

    async fn show_typing(&self, address: &Address) -> Result<(), SendError> {
        send::typing(&self.rest, address).await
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

    /// Without the intent that shows a server's discussion, the bot cannot sign in at all.
    fn why_deaf(&self, _lang: Lang) -> Option<String> {
        None
    }
}
