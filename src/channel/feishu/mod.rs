//! Feishu and Lark: REST for what the bot says, and the long connection for what it hears.

mod api;
pub mod card;
mod catch_up;
pub mod content;
pub mod events;
pub mod frame;
mod inspect;
mod lookup;
mod send;
mod session;
mod settings;
pub mod wire;

pub use settings::KIND;

use self::{api::Api, lookup::Names, session::Session, settings::Keys};
use super::*;
use crate::{config::ChannelSettings, i18n::t};
use reqwest::Method;
use serde_json::json;
use std::sync::{
    OnceLock,
    atomic::{AtomicBool, Ordering},
};

/// Of the 30 KB that a card's request may have. The rest is for JSON's escapes, which are applied twice.
const TEXT_BYTES: usize = 14_000;
/// Each edit counts against the tenant's monthly quota.
const PREVIEW_EVERY: Duration = Duration::from_millis(1500);

pub struct Feishu {
    id: ChannelId,
    lang: Lang,
    api: Api,
    health: Health,
    capabilities: Capabilities,
    catch_up_chats: Option<usize>,
    names: Names,
    /// The bot's own `open_id`, once this process has listened.
    open_id: OnceLock<String>,
    /// The app is known to lack the permission for a group's discussion.
    is_deaf: AtomicBool,
}

impl Feishu {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(&[])?;
        let chat_rate = settings.chat_messages_per_second.unwrap_or(4.0);
        let capabilities = Capabilities {
            markup: &card::MARKUP,
            text_limit: TEXT_BYTES,
            upload_limit: 30 << 20,
            can_edit: true,
            preview_every: keys.previews.then_some(PREVIEW_EVERY),
            most_buttons: 40,
            label_chars: 100,
            can_overhear: true,
            // Feishu promises an hour.
            nonce_lasts: Duration::from_secs(55 * 60),
            // A route takes 1,000 calls a minute.
            bot_rate: settings.messages_per_second.unwrap_or(16.0),
            private_rate: chat_rate,
            group_rate: chat_rate,
            ..Capabilities::BASIC
        };
        Ok(Self {
            id: id.clone(),
            lang,
            catch_up_chats: keys.catch_up_chats,
            api: Api::new(id, settings, keys, lang)?,
            health: Health::default(),
            capabilities,
            names: Names::default(),
            open_id: OnceLock::new(),
            is_deaf: AtomicBool::new(false),
        })
    }

    /// Events name the bot by its `open_id`, and stored messages by its app.
    fn is_me(&self, id: &str) -> bool {
        id == self.api.app_id() || self.open_id.get().is_some_and(|own| own == id)
    }
}

#[async_trait]
impl Channel for Feishu {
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
        self.check_set_up().await.map_err(|error| self.api.fault(error))
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        intake::listen(self, &*inlet, self.lang, &stop, |intake| Session::new(self, intake)).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        send::post(&self.api, address, post).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        send::file(&self.api, address, file).await
    }

    async fn edit(&self, address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        let body = json!({"content": card::of(address, post)});
        Ok(self.api.send(Method::PATCH, &format!("im/v1/messages/{message}"), &body).await.map(drop)?)
    }

    async fn delete(&self, _address: &Address, message: &MessageId) -> Result<(), SendError> {
        Ok(self.api.delete(&format!("im/v1/messages/{message}")).await?)
    }

    async fn acknowledge(&self, _address: &Address, message: &MessageId) -> Result<(), SendError> {
        let body = json!({"reaction_type": {"emoji_type": "OneSecond"}});
        Ok(self.api.send(Method::POST, &format!("im/v1/messages/{message}/reactions"), &body).await.map(drop)?)
    }

    async fn pin(&self, _address: &Address, message: &MessageId) -> Result<(), SendError> {
        Ok(self.api.send(Method::POST, "im/v1/pins", &json!({"message_id": message})).await.map(drop)?)
    }

    async fn unpin(&self, _address: &Address, message: &MessageId) -> Result<(), SendError> {
        Ok(self.api.delete(&format!("im/v1/pins/{message}")).await?)
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        self.api.download(&attachment.source, limit).await
    }

    async fn subject(&self, address: &Address) -> Option<Subject> {
        let opening = self.quote(address.topic.as_deref()?).await?;
        Some(Subject { title: clip(opening.text.lines().next().unwrap_or_default(), 80), opening: Some(opening) })
    }

    fn how_to_address(&self, lang: Lang) -> String {
        t!(lang, "feishu-how-to-address")
    }

    fn why_deaf(&self, lang: Lang) -> Option<String> {
        self.is_deaf.load(Ordering::Relaxed).then(|| t!(lang, "feishu-deaf"))
    }
}
