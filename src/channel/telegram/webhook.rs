//! Webhooks: Telegram calls us, and calls again until it is answered with a success.

use super::{
    Telegram, WANTED_UPDATES,
    api::{Failure, within},
    common::CALL_DEADLINE,
    settings::Keys,
    wire::WebhookInfo,
};
use crate::{
    channel::{ChannelFault, HookError, Inlet},
    chat::{ChannelId, Time, backoff},
    config::Secret,
    i18n::{Lang, t},
};
use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::header::HeaderMap;
use sha2::{Digest, Sha256};
use std::time::Duration;
use subtle::ConstantTimeEq;
use teloxide::{
    payloads::{GetWebhookInfo, SetWebhookSetters},
    requests::Requester,
};
use url::Url;

const SECRET_HEADER: &str = "x-telegram-bot-api-secret-token";
/// Silence proves nothing here, so Telegram is asked this often how its calls fare.
const CHECK_EVERY: Duration = Duration::from_secs(60);

pub struct Webhook {
    url: Url,
    secret: Secret,
}

impl Webhook {
    pub fn new(channel: &ChannelId, keys: &Keys, lang: Lang) -> anyhow::Result<Option<Self>> {
        let Some(address) = &keys.webhook_url else { return Ok(None) };
        let mut url: Url = address.parse()?;
        if url.path() == "/" {
            url.set_path(&format!("/{channel}/webhook"));
        }
        let secret = keys.webhook_secret.clone().unwrap_or_else(|| {
            let digest = Sha256::new().chain_update("webhook:").chain_update(keys.token.expose()).finalize();
            Secret::new(BASE64_URL_SAFE_NO_PAD.encode(digest))
        });
        let is_plain = secret.expose().chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-'));
        let fits = (1..=256).contains(&secret.expose().len());
        anyhow::ensure!(is_plain && fits, t!(lang, "telegram-bad-secret", channel = &**channel));
        Ok(Some(Self { url, secret }))
    }

    pub fn check(&self, headers: &HeaderMap) -> Result<(), HookError> {
        let given = headers.get(SECRET_HEADER).map(|value| value.as_bytes()).unwrap_or_default();
        if given.ct_eq(self.secret.expose().as_bytes()).into() { Ok(()) } else { Err(HookError::WrongSecret) }
    }
}

impl Telegram {
    /// Sets the webhook and watches it, until a lasting fault. It stays set afterwards, so that Telegram keeps trying.
    /// It is no plain retry: it goes on after a success too.
    pub(super) async fn keep_webhook(&self, webhook: &Webhook) -> ChannelFault {
        let (mut is_set, mut failures) = (false, 0);
        loop {
            let outcome = if is_set { self.check_webhook(webhook).await } else { self.set_webhook(webhook).await };
            failures = if outcome.is_ok() { 0 } else { failures + 1 };
            let problem = match outcome {
                Ok(problem) => {
                    is_set = true;
                    problem
                }
                Err(failure @ Failure::NotFound) => return self.fault(&failure),
                // A name that does not resolve yet may do so later.
                Err(failure) if failure.says("bad request") && !failure.says("resolve host") => {
                    let (channel, cause) = (&*self.id, failure.to_string());
                    return ChannelFault::SetUp(t!(
                        self.lang,
                        "telegram-webhook-refused",
                        channel = channel,
                        cause = cause
                    ));
                }
                Err(failure) => Some(self.fault(&failure).to_string()),
            };
            match problem {
                Some(problem) => {
                    tracing::warn!(channel = %self.id, "{problem}");
                    self.health.report(problem);
                }
                None => self.health.heard(CHECK_EVERY * 2),
            }
            let wait = if failures == 0 { CHECK_EVERY } else { backoff(Duration::from_secs(1), failures, CHECK_EVERY) };
            tokio::time::sleep(wait).await;
        }
    }

    async fn set_webhook(&self, webhook: &Webhook) -> Result<Option<String>, Failure> {
        let request = self.api.bot.set_webhook(webhook.url.clone()).secret_token(webhook.secret.expose());
        within(CALL_DEADLINE, request.allowed_updates(WANTED_UPDATES)).await.map(|_| None)
    }

    async fn check_webhook(&self, webhook: &Webhook) -> Result<Option<String>, Failure> {
        let info: WebhookInfo = self.api.call(GetWebhookInfo::new()).await?;
        if Url::parse(&info.url).is_ok_and(|url| url == webhook.url) {
            return Ok(self.webhook_trouble(&info));
        }
        self.set_webhook(webhook).await?;
        Ok(Some(t!(self.lang, "telegram-conflict")))
    }

    /// Why updates are piling up at Telegram, if they are.
    pub(super) fn webhook_trouble(&self, info: &WebhookInfo) -> Option<String> {
        let failed_at = Time(info.last_error_date?.saturating_mul(1000));
        let is_current = info.pending_update_count > 0 && Time::now().since(failed_at) < CHECK_EVERY * 5;
        let cause = info.last_error_message.clone().filter(|_| is_current)?;
        Some(t!(self.lang, "telegram-webhook-failing", channel = &*self.id, cause = cause))
    }

    pub(super) async fn take_call(&self, inlet: &dyn Inlet, body: &[u8]) -> Result<(), HookError> {
        // What is not JSON is skipped like any unreadable update: calling again would not mend it.
        let update: serde_json::Value = serde_json::from_slice(body).unwrap_or_default();
        let unavailable = |problem: String| {
            tracing::warn!(channel = %self.id, "{problem}");
            HookError::Unavailable
        };
        let event = self.read(&update, false).await.map_err(|failure| unavailable(self.fault(&failure).to_string()))?;
        if let Some(event) = &event {
            let admitted = self.admit(inlet, event).await;
            admitted.map_err(|error| unavailable(t!(self.lang, "channel-store-failed", cause = error.to_string())))?;
        }
        self.health.heard(CHECK_EVERY * 2);
        Ok(())
    }
}
