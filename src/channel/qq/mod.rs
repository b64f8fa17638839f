//! QQ's official bot platform: private chats and groups, heard on its gateway socket.

mod api;
mod cursor;
pub mod decode;
mod refusal;
mod send;
mod session;
mod settings;
mod upload;
pub mod wire;

pub use send::MARKUP;
pub use settings::KIND;

use self::{api::Api, session::Listener, settings::Keys, upload::Uploads};
use super::{
    Capabilities, Caveat, Channel, ChannelFault, Download, DownloadError, Health, Inlet, Inspection, Post, SendError,
    Upload, common, intake,
};
use crate::{
    chat::{Address, Attachment, ChannelId, MessageId},
    config::ChannelSettings,
    i18n::{Lang, t},
};
use async_trait::async_trait;
use reqwest::Method;
use std::sync::{
    Arc,
    atomic::{AtomicBool, Ordering},
};
use tokio_util::sync::CancellationToken;

const MESSAGES_INTENT: u32 = 1 << 25;
const PRESSES_INTENT: u32 = 1 << 26;

pub struct Qq {
    api: Arc<Api>,
    capabilities: Capabilities,
    health: Health,
    intents: u32,
    /// This process has a session on an open socket.
    is_connected: AtomicBool,
    uploads: Uploads,
}

impl Qq {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(&[])?;
        let chat_rate = settings.chat_messages_per_second.unwrap_or(1.0);
        let capabilities = Capabilities {
            markup: &MARKUP,
            text_limit: 3000,
            // With the notice and the file, these are the four replies that one message allows.
            most_parts: 2,
            upload_limit: 200 << 20,
            most_buttons: if keys.buttons { send::MOST_ROWS * send::MOST_IN_ROW } else { 0 },
            label_chars: 10,
            can_overhear: true,
            uses_tickets: true,
            bot_rate: settings.messages_per_second.unwrap_or(5.0),
            private_rate: chat_rate,
            group_rate: chat_rate,
            ..Capabilities::BASIC
        };
        Ok(Self {
            intents: if keys.buttons { MESSAGES_INTENT | PRESSES_INTENT } else { MESSAGES_INTENT },
            api: Arc::new(Api::new(id, settings, keys, lang)?),
            capabilities,
            health: Health::default(),
            is_connected: AtomicBool::new(false),
            uploads: Uploads::default(),
        })
    }

    /// QQ may accept a message and lose it while the bot has no socket. A replica that stands by cannot tell.
    fn check_connected(&self) -> Result<(), SendError> {
        if self.is_connected.load(Ordering::Relaxed) || self.health.now().is_standing_by {
            return Ok(());
        }
        Err(SendError::NotSent("the socket to QQ is down".to_owned()))
    }
}

#[async_trait]
impl Channel for Qq {
    fn id(&self) -> ChannelId {
        self.api.channel.clone()
    }

    fn capabilities(&self) -> Capabilities {
        self.capabilities
    }

    fn health(&self) -> &Health {
        &self.health
    }

    /// It opens no socket, since that would take events from a running server.
    async fn inspect(&self) -> Result<Inspection, ChannelFault> {
        let api = &self.api;
        let me = api.call(Method::GET, "/users/@me", None).await.map_err(|error| api.fault(error))?;
        let bot_name = me.read("/username").map_err(|error| api.fault(error))?;
        api.socket_url().await?;
        Ok(Inspection { bot_name, warnings: vec![t!(api.lang, "qq-group-switches")] })
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        intake::listen(self, &*inlet, self.api.lang, &stop, |intake| Listener::new(self, intake)).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        self.check_connected()?;
        send::text(&self.api, address, post).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        self.check_connected()?;
        let file_info = self.uploads.file_info(&self.api, address, file).await?;
        self.check_connected()?;
        send::file(&self.api, address, file, &file_info).await
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        common::download(&self.api.client, &attachment.source, limit).await
    }

    fn how_to_address(&self, lang: Lang) -> String {
        t!(lang, "qq-how-to-address")
    }

    /// The switch is each group's own, and QQ does not tell every bot how it is set.
    fn why_deaf(&self, lang: Lang) -> Option<String> {
        Some(t!(lang, "qq-may-be-deaf"))
    }

    fn caveat(&self, about: Caveat, address: &Address, lang: Lang) -> Option<String> {
        match about {
            Caveat::General => None,
            Caveat::LongWork if address.is_group => Some(t!(lang, "qq-long-work-in-group")),
            Caveat::LongWork => Some(t!(lang, "qq-long-work")),
        }
    }
}
