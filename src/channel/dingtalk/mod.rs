//! DingTalk: its Stream socket for what the bot hears, and its robot and card routes for what it says.

mod api;
mod card;
pub mod decode;
mod files;
mod refusal;
mod send;
mod session;
mod settings;
pub mod wire;

pub use settings::KIND;

use self::{api::Api, session::Session, settings::Keys};
use super::{
    Capabilities, Caveat, Channel, ChannelFault, Download, DownloadError, Health, Inlet, Inspection, Post, SendError,
    Upload,
    http::CallError,
    intake,
    markup::{Markdown, Syntax},
};
use crate::{
    chat::{Address, Attachment, ChannelId, MessageId},
    config::ChannelSettings,
    i18n::{Lang, t},
};
use async_trait::async_trait;
use std::{sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

pub static MARKUP: Markdown =
    Markdown { syntax: Syntax { has_code_blocks: false, ..Markdown::COMMON.syntax }, ..Markdown::COMMON };

pub struct DingTalk {
    id: ChannelId,
    lang: Lang,
    api: Api,
    health: Health,
    capabilities: Capabilities,
}

impl DingTalk {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(&[])?;
        let chat_rate = settings.chat_messages_per_second.unwrap_or(20.0 / 60.0);
        let capabilities = Capabilities {
            markup: &MARKUP,
            // Chinese text then stays below the 15,000 bytes of a message.
            text_limit: 3500,
            // Each part draws on the monthly quota.
            most_parts: 8,
            upload_limit: 20 << 20,
            can_edit: keys.cards || keys.previews,
            preview_every: keys.previews.then_some(Duration::from_secs(3)),
            uses_tickets: true,
            // The organisation's apps share twenty calls a second.
            bot_rate: settings.messages_per_second.unwrap_or(10.0),
            private_rate: chat_rate,
            group_rate: chat_rate,
            preview_rate: 5.0,
            ..Capabilities::BASIC
        };
        let api = Api::new(id, settings, keys, lang)?;
        Ok(Self { id: id.clone(), lang, api, health: Health::default(), capabilities })
    }
}

#[async_trait]
impl Channel for DingTalk {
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
        // The socket stays unopened: a second one would take a share of the messages.
        self.api.endpoint().await?;
        match self.probe().await {
            Ok(()) | Err(CallError::Send(SendError::Refused(_))) => {}
            Err(error) => return Err(self.api.fault(error)),
        }
        Ok(Inspection { bot_name: self.api.client_id.clone(), warnings: self.card_obstacles().await })
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        intake::listen(self, &*inlet, self.lang, &stop, |intake| Session { channel: self, intake }).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        if post.text.is_empty() {
            self.probe().await?;
            return Ok(MessageId::unknown());
        }
        match self.send_card(address, post).await? {
            Some(card) => Ok(card),
            None => self.send_text(address, post).await,
        }
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        match self.upload_and_send(address, file).await {
            // The webhook takes no file, but still takes the excuse and the replies behind it.
            Err(error @ (SendError::Suspended(_) | SendError::AwaitsMessage)) if file.ticket.is_some() => {
                Err(SendError::Refused(error.to_string()))
            }
            outcome => outcome,
        }
    }

    async fn edit(&self, _address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        self.edit_card(message, post).await
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.recall(address, card::recall_key(message)).await
    }

    async fn acknowledge(&self, _address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.react(message).await
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        self.fetch(attachment, limit).await
    }

    fn how_to_address(&self, lang: Lang) -> String {
        t!(lang, "dingtalk-how-to-address")
    }

    fn caveat(&self, about: Caveat, address: &Address, lang: Lang) -> Option<String> {
        match about {
            Caveat::General if address.is_group => Some(t!(lang, "dingtalk-caveat-group")),
            Caveat::General => Some(t!(lang, "dingtalk-caveat")),
            Caveat::LongWork => decode::is_outsiders_chat(address).then(|| t!(lang, "dingtalk-caveat-outsider")),
        }
    }
}
