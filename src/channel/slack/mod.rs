//! Slack: the Web API for what the bot says, and Socket Mode for what it hears.

mod api;
mod catch_up;
mod connection;
mod decode;
mod files;
mod people;
mod send;
mod session;
mod settings;
pub mod text;
pub mod wire;

pub use api::Me;
pub use settings::KIND;

use self::{people::People, session::Session, settings::Keys};
use super::{
    Capabilities, Caveat, Channel, ChannelFault, Download, DownloadError, Health, Inlet, Inspection, Post, SendError,
    Subject, Upload, common, intake,
    markup::{Markdown, Syntax, Unit},
};
use crate::{
    chat::{Address, Attachment, ChannelId, MessageId},
    config::ChannelSettings,
    i18n::{Lang, t},
};
use async_trait::async_trait;
use serde_json::json;
use std::{sync::Arc, time::Duration};
use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;

pub const MARKUP: Markdown = Markdown {
    syntax: Syntax { unit: Unit::Chars, ..Markdown::COMMON.syntax },
    tags: &["!", "@", "#"],
    ..Markdown::COMMON
};
/// Slack's client sends no message that begins with a slash.
const PREFIX: char = '!';

pub struct Slack {
    id: ChannelId,
    lang: Lang,
    keys: Keys,
    api_url: String,
    client: reqwest::Client,
    health: Health,
    capabilities: Capabilities,
    me: OnceCell<Me>,
    people: People,
}

impl Slack {
    pub fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let api_url = settings.api_url.as_deref().unwrap_or("https://slack.com");
        let (bot_rate, chat_rate) =
            (settings.messages_per_second.unwrap_or(5.0), settings.chat_messages_per_second.unwrap_or(1.0));
        let capabilities = Capabilities {
            markup: &MARKUP,
            // A Markdown block takes 12,000.
            text_limit: 11_000,
            upload_limit: 100 << 20,
            has_captions: true,
            can_edit: true,
            preview_every: Some(Duration::from_millis(2500)),
            most_buttons: 25,
            label_chars: 75,
            can_overhear: true,
            command_prefix: PREFIX,
            bot_rate,
            private_rate: chat_rate,
            group_rate: chat_rate,
            // A workspace is promised 50 edits a minute, and cards need some of them.
            preview_rate: bot_rate / 8.0,
            ..Capabilities::BASIC
        };
        Ok(Self {
            id: id.clone(),
            lang,
            keys: settings.own_keys(&[])?,
            api_url: api_url.to_owned(),
            client: common::client(api_url, settings)?,
            health: Health::default(),
            capabilities,
            me: OnceCell::new(),
            people: People::default(),
        })
    }
}

#[async_trait]
impl Channel for Slack {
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
        let me = self.me().await.map_err(|error| self.fault(error))?;
        self.socket_url().await.map_err(|error| self.fault(error))?;
        let missing = Some(me.missing_scopes.join(", ")).filter(|scopes| !scopes.is_empty());
        match missing.map(|scopes| self.needs_scopes(&scopes)) {
            Some(problem) if me.missing_scopes.contains(&"chat:write") => Err(ChannelFault::SetUp(problem)),
            warning => Ok(Inspection { bot_name: me.name.clone(), warnings: Vec::from_iter(warning) }),
        }
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        intake::listen(self, &*inlet, self.lang, &stop, |intake| Session::new(self, intake)).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        self.post(address, post).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        self.upload(address, file).await
    }

    async fn edit(&self, address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        let (text, blocks) = send::content(post);
        let edit = json!({"channel": address.chat, "ts": message, "text": text, "blocks": blocks, "parse": "none"});
        self.change("chat.update", &edit).await
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.change("chat.delete", &json!({"channel": address.chat, "ts": message})).await
    }

    async fn find(&self, address: &Address, preview: &Post) -> Result<MessageId, SendError> {
        self.find_preview(address, &preview.nonce).await
    }

    async fn acknowledge(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        let reaction = json!({"channel": address.chat, "timestamp": message, "name": "hourglass_flowing_sand"});
        self.change("reactions.add", &reaction).await
    }

    async fn pin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.change("pins.add", &json!({"channel": address.chat, "timestamp": message})).await
    }

    async fn unpin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.change("pins.remove", &json!({"channel": address.chat, "timestamp": message})).await
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        self.fetch(attachment, limit).await
    }

    async fn subject(&self, address: &Address) -> Option<Subject> {
        self.read_subject(&address.chat, address.topic.as_deref()?).await.unwrap_or_else(|error| {
            tracing::warn!(channel = %self.id, chat = %address.chat, %error, "cannot read what a thread is about");
            None
        })
    }

    fn how_to_address(&self, lang: Lang) -> String {
        if self.keys.open_threads { t!(lang, "slack-address-in-threads") } else { t!(lang, "slack-address") }
    }

    fn why_deaf(&self, lang: Lang) -> Option<String> {
        let missing = &self.me.get()?.missing_scopes;
        (missing.contains(&"channels:history") || missing.contains(&"groups:history")).then(|| t!(lang, "slack-deaf"))
    }

    fn caveat(&self, about: Caveat, _address: &Address, lang: Lang) -> Option<String> {
        (about == Caveat::General).then(|| t!(lang, "slack-prefix"))
    }
}
