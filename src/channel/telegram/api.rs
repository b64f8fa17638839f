//! Calls to the Bot API: one attempt each, with a deadline, and errors in our own terms.

use super::{
    common::{self, CALL_DEADLINE, TRANSFER_DEADLINE, transport_error},
    wire::ResponseParameters,
};
use crate::{
    channel::SendError,
    config::{ChannelSettings, Secret, scrub},
    net,
};
use reqwest::{RequestBuilder, StatusCode, multipart::Form};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use std::time::Duration;
use teloxide::{
    ApiError, Bot, RequestError,
    requests::Payload,
    types::{ChatId, Seconds},
};

#[derive(Clone)]
pub struct Api {
    pub bot: Bot,
    base: String,
}

#[derive(Debug, thiserror::Error)]
pub enum Failure {
    #[error("the chat has become {0}")]
    Moved(ChatId),
    /// Telegram's refusal, in lower case. Its wording varies, so only parts of it are matched.
    #[error("{0}")]
    Said(String),
    /// A wrong token; or no such method, which the server words alike.
    #[error("the token was rejected")]
    NotFound,
    #[error(transparent)]
    Other(SendError),
}

/// Every answer's envelope. teloxide's own result types reject shapes newer than they are, so the caller picks `O`.
#[derive(Deserialize)]
struct Answer<O> {
    result: Option<O>,
    description: Option<ApiError>,
    parameters: Option<ResponseParameters>,
}

impl Api {
    pub fn new(settings: &ChannelSettings, token: &Secret) -> anyhow::Result<Self> {
        let base = settings.api_url.as_deref().unwrap_or(teloxide::net::TELEGRAM_API_URL);
        let bot = Bot::with_client(token.expose(), common::client(base, settings)?).set_api_url(base.parse()?);
        Ok(Self { bot, base: base.to_owned() })
    }

    pub async fn call<O: DeserializeOwned + 'static>(
        &self,
        payload: impl Payload + Serialize + 'static,
    ) -> Result<O, Failure> {
        self.call_within(CALL_DEADLINE, payload).await
    }

    pub async fn call_within<O: DeserializeOwned + 'static, P: Payload + Serialize>(
        &self,
        deadline: Duration,
        payload: P,
    ) -> Result<O, Failure> {
        let request = self.post(P::NAME).json(&payload);
        Self::send(deadline, request).await
    }

    /// Posts a form of our own, since teloxide's cannot state the length of a file that streams.
    pub async fn upload<O: DeserializeOwned + 'static>(&self, method: &str, form: Form) -> Result<O, Failure> {
        Self::send(TRANSFER_DEADLINE, self.post(method).multipart(form)).await
    }

    /// teloxide would sleep for ten seconds inside the call after any 5xx, so it makes none of them.
    fn post(&self, method: &str) -> RequestBuilder {
        self.bot.client().post(format!("{}/bot{}/{method}", self.base, self.bot.token()))
    }

    async fn send<O: DeserializeOwned + 'static>(deadline: Duration, request: RequestBuilder) -> Result<O, Failure> {
        within(deadline, async {
            let response = request.send().await.map_err(|error| RequestError::Network(error.without_url().into()))?;
            // A mirror in front of the Bot API refuses a large upload with a page of its own.
            if response.status() == StatusCode::PAYLOAD_TOO_LARGE {
                return Err(RequestError::Api(ApiError::RequestEntityTooLarge));
            }
            let unreadable =
                |source: serde_json::Error| RequestError::InvalidJson { source: source.into(), raw: "".into() };
            // A reply that is cut short reads as none of the Bot API's, which leaves the outcome unknown.
            let body = net::read_body(response, net::MAX_REPLY_BYTES).await.unwrap_or_default();
            match serde_json::from_slice(&body).map_err(unreadable)? {
                Answer { result: Some(result), .. } => Ok(result),
                Answer { parameters: Some(ResponseParameters { retry_after: Some(wait), .. }), .. } => {
                    Err(RequestError::RetryAfter(Seconds::from_seconds(wait)))
                }
                Answer { parameters: Some(ResponseParameters { migrate_to_chat_id: Some(chat), .. }), .. } => {
                    Err(RequestError::MigrateToChatId(ChatId(chat)))
                }
                Answer { description, .. } => {
                    Err(RequestError::Api(description.unwrap_or(ApiError::Unknown(String::new()))))
                }
            }
        })
        .await
    }

    pub fn is_local(&self) -> bool {
        net::is_local(&self.base)
    }

    pub fn file_url(&self, path: &str) -> String {
        format!("{}/file/bot{}/{}", self.base, self.bot.token(), path.trim_start_matches('/'))
    }
}

pub async fn within<T>(
    deadline: Duration,
    request: impl IntoFuture<Output = Result<T, RequestError>>,
) -> Result<T, Failure> {
    match tokio::time::timeout(deadline, request).await {
        Ok(result) => result.map_err(Failure::from),
        Err(_) => Err(Failure::Other(SendError::Unknown(format!("silent for {} s", deadline.as_secs())))),
    }
}

impl Failure {
    pub fn says(&self, words: &str) -> bool {
        matches!(self, Self::Said(text) if text.contains(words))
    }
}

impl From<RequestError> for Failure {
    fn from(error: RequestError) -> Self {
        let said = |text: &str| Self::Said(scrub(text).to_lowercase());
        match error {
            RequestError::MigrateToChatId(chat) => Self::Moved(chat),
            RequestError::Api(ApiError::InvalidToken) => Self::NotFound,
            RequestError::Api(ApiError::Unknown(text)) => said(&text),
            RequestError::Api(known) => said(&known.to_string()),
            RequestError::RetryAfter(wait) => Self::Other(SendError::RateLimited(wait.duration())),
            RequestError::Network(error) => Self::Other(transport_error(&error)),
            RequestError::Io(error) => Self::Other(SendError::NotSent(error.to_string())),
            RequestError::InvalidJson { .. } => {
                Self::Other(SendError::Unknown("the reply was not the Bot API's".to_owned()))
            }
        }
    }
}

impl From<Failure> for SendError {
    fn from(failure: Failure) -> Self {
        let any = |phrases: &[&str]| phrases.iter().any(|words| failure.says(words));
        if any(&["can't parse entities", "entities_too_long", "entity_bounds_invalid", "wrong http url"]) {
            return Self::BadMarkup;
        }
        if any(&["to edit not found", "to delete not found", "message_id_invalid", "message can't be edited"]) {
            return Self::MessageGone;
        }
        let is_lasting = any(&["bad request", "forbidden", "unauthorized", "too large"]);
        match failure {
            Failure::Other(error) => error,
            Failure::Said(text) if is_lasting => Self::Refused(text),
            Failure::Said(text) if text.starts_with("too many requests") => Self::NotSent(text),
            // A server error, which can follow a send that worked.
            Failure::Said(text) => Self::Unknown(text),
            Failure::Moved(_) | Failure::NotFound => Self::NotSent(failure.to_string()),
        }
    }
}
