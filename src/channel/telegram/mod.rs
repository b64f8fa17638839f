//! Telegram, by long polling or by webhook.

mod api;
mod backlog;
pub mod content;
mod decode;
mod dialect;
mod intake;
mod media;
mod mention;
mod menu;
mod moves;
mod people;
mod place;
mod poll;
mod rich;
mod send;
mod settings;
mod text;
mod webhook;
pub mod wire;

pub use dialect::MARKUP;
pub use settings::KIND;

use self::{
    api::{Api, Failure},
    backlog::Backlog,
    moves::Moves,
    settings::Keys,
    webhook::Webhook,
    wire::{Me, WebhookInfo},
};
use super::*;
use crate::{config::ChannelSettings, i18n::t};
use teloxide::{
    payloads::{GetMe, GetWebhookInfo},
    types::AllowedUpdate,
};

/// Named in every call, since Telegram keeps whatever list the last program gave it.
const WANTED_UPDATES: [AllowedUpdate; 3] =
    [AllowedUpdate::Message, AllowedUpdate::CallbackQuery, AllowedUpdate::MyChatMember];

pub struct Telegram {
    id: ChannelId,
    api: Api,
    lang: Lang,
    health: Health,
    capabilities: Capabilities,
    poll_timeout: Duration,
    webhook: Option<Webhook>,
    me: tokio::sync::OnceCell<Me>,
    moves: Moves,
}

impl Telegram {
    fn new(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> anyhow::Result<Self> {
        let keys: Keys = settings.own_keys(self::settings::IGNORED_KEYS)?;
        let capabilities = Capabilities {
            markup: MARKUP,
            text_limit: 4096,
            upload_limit: 50 << 20,
            splits_messages: true,
            typing_lasts: Duration::from_secs(5),
            bot_rate: settings.messages_per_second.unwrap_or(30.0),
            private_rate: settings.chat_messages_per_second.unwrap_or(1.0),
            group_rate: settings.chat_messages_per_second.unwrap_or(20.0 / 60.0),
            ..Capabilities::FULL
        };
        Ok(Self {
            id: id.clone(),
            api: Api::new(settings, &keys.bare_token())?,
            lang,
            health: Health::default(),
            capabilities,
            poll_timeout: keys.poll_timeout.0.clamp(Duration::from_secs(1), Duration::from_secs(50)),
            webhook: Webhook::new(id, &keys, lang)?,
            me: tokio::sync::OnceCell::new(),
            moves: Moves::new(id.clone()),
        })
    }

    async fn me(&self) -> Result<&Me, Failure> {
        self.me.get_or_try_init(|| self.api.call(GetMe::new())).await
    }

    fn fault(&self, failure: &Failure) -> ChannelFault {
        match failure {
            Failure::NotFound => {
                ChannelFault::TokenRejected(t!(self.lang, "telegram-token-rejected", channel = &*self.id))
            }
            other => ChannelFault::Unreachable(t!(
                self.lang,
                "telegram-unreachable",
                channel = &*self.id,
                cause = other.to_string()
            )),
        }
    }
}

#[async_trait]
impl Channel for Telegram {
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
        let me = self.me().await.map_err(|failure| self.fault(&failure))?;
        let hook: WebhookInfo = self.api.call(GetWebhookInfo::new()).await.map_err(|failure| self.fault(&failure))?;
        let about_webhook = match self.webhook {
            Some(_) => self.webhook_trouble(&hook),
            None => (!hook.url.is_empty()).then(|| t!(self.lang, "telegram-foreign-webhook", channel = &*self.id)),
        };
        let no_groups = (me.can_join_groups == Some(false)).then(|| t!(self.lang, "telegram-no-groups"));
        let warnings = [self.why_deaf(self.lang), no_groups, about_webhook].into_iter().flatten().collect();
        Ok(Inspection { bot_name: format!("@{}", me.username), warnings })
    }

    async fn listen(&self, inlet: Arc<dyn Inlet>, stop: CancellationToken) -> Result<(), ChannelFault> {
        self.moves.report_to(&inlet);
        let Some(backlog) = stop.run_until_cancelled(Backlog::open(self, &*inlet)).await else { return Ok(()) };
        let hearing = async {
            match &self.webhook {
                Some(webhook) => self.keep_webhook(webhook).await,
                None => self.poll(&backlog).await,
            }
        };
        let introducing = async {
            self.introduce(&inlet.commands()).await;
            stop.cancelled().await;
        };
        // Stopping at any point is safe: what was not confirmed comes again.
        tokio::select! {
            biased;
            fault = hearing => {
                self.health.report(fault.to_string());
                Err(fault)
            }
            () = stop.cancelled() => Ok(()),
            () = introducing => Ok(()),
            () = backlog.retry() => Ok(()),
        }
    }

    async fn receive(
        &self,
        inlet: Arc<dyn Inlet>,
        headers: &reqwest::header::HeaderMap,
        body: &[u8],
    ) -> Result<(), HookError> {
        self.webhook.as_ref().ok_or(HookError::NotSetUp)?.check(headers)?;
        self.moves.report_to(&inlet);
        self.take_call(&*inlet, body).await
    }

    async fn send(&self, address: &Address, post: &Post) -> Result<MessageId, SendError> {
        self.send_text(address, post).await
    }

    async fn edit(&self, address: &Address, message: &MessageId, post: &Post) -> Result<(), SendError> {
        self.edit_text(address, message, post).await
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.delete_message(address, message).await
    }

    async fn send_file(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        self.send_document(address, file).await
    }

    async fn show_typing(&self, address: &Address) -> Result<(), SendError> {
        self.send_typing(address).await
    }

    async fn acknowledge(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.react(address, message).await
    }

    async fn pin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.pin_message(address, message).await
    }

    async fn unpin(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        self.unpin_message(address, message).await
    }

    async fn download(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        media::download(&self.api, attachment, limit).await
    }

    fn how_to_address(&self, lang: Lang) -> String {
        let bot = self.me.get().map_or("", |me| me.username.as_str());
        t!(lang, "telegram-how-to-address", bot = bot)
    }

    fn why_deaf(&self, lang: Lang) -> Option<String> {
        self.me.get().filter(|me| !me.can_read_all_group_messages).map(|_| t!(lang, "telegram-privacy-mode"))
    }
}
