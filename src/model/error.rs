//! What can go wrong with a model, told apart by what should happen next.

use crate::{
    chat::{Failure, clip},
    config::scrub,
    text::read_duration,
};
use serde_json::Value;
use std::time::Duration;

/// Its text is for the operator. A chat gets the reply that belongs to [`ModelError::failure`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    #[error("the model did not answer in time; try again, or raise its timeout in the settings")]
    Timeout,
    #[error("cannot reach the model ({0}); check its base_url and proxy, and that the server is running")]
    Unreachable(String),
    /// The starter's files.
    #[error("{0}")]
    Unloadable(String),
    #[error("the model's provider refused the key ({0}); check api_key and the account's credit")]
    Auth(String),
    #[error("the provider has no such model ({0}); check its name, and its base_url, which often ends in /v1")]
    UnknownModel(String),
    #[error("the model's provider is overloaded or failing; try later, or set a fallback")]
    Overloaded { retry_after: Option<Duration> },
    #[error("the conversation is too long for the model; set context_tokens to the model's real limit")]
    ContextOverflow { limit: Option<usize> },
    #[error("the model cannot see images; choose one that can")]
    NoImages,
    #[error("the model wrote a tool call that cannot be read; raise max_output_tokens, or choose a stronger model")]
    BrokenToolCall,
    /// From the starter, which would write the same again.
    #[error("the model's tool call was cut off; raise max_output_tokens")]
    CallTooLong,
    #[error("the model's reply was cut off ({0}); try again")]
    Cut(String),
    #[error("the model refused the request ({0}); check its settings")]
    Refused(String),
}

// Providers agree on no status or code for these, so their words are all there is to go by.
const NO_CREDIT: &[&str] = &["insufficient_quota", "credit balance", "insufficient balance", "arrearage"];
const BAD_KEY: &[&str] = &["authentication_error", "permission_error", "invalid_api_key", "api key not valid"];
const BUSY: &[&str] = &["overloaded_error", "rate_limit", "\"api_error\"", "server_error"];
const NO_MODEL: &[&str] = &[
    "model_not_found",
    "model not exist",
    "not a valid model",
    "unknown model",
    "invalid model",
    "supported api model names",
    "model_decommissioned",
];
pub(super) const NEEDS_RESPONSES: &[&str] =
    &["v1/responses", "responses api", "not a chat model", "chatcompletion operation does not work"];
/// Reasoning that a request refers to is not found, which is a 404 too.
const NO_ITEM: &[&str] = &["item with id"];
/// One request is over the account's tokens a minute, so waiting would not help.
const OVER_RATE: &[&str] = &["request too large"];
/// What stands before the number in a refusal that names the most tokens taken.
const BEFORE_LIMIT: [&str; 4] = ["): limit ", "maximum context length is ", " tokens > ", "model token limit: "];
const BAD_CALL: &[&str] = &["tool_use_failed", "parse tool call", "parsing tool call"];
pub(super) const ROLES_MUST_ALTERNATE: &str = "roles must alternate";
const ROLE_ORDER: &[&str] = &["must alternate", "after role 'tool'", "successive user"];
const IMAGES: &[&str] = &["image", " vision", "multimodal", "multi-modal", "content must be a string"];
const OVERFLOW: &[&str] = &[
    "context_length",
    "context length",
    "context window",
    "context size",
    "context limit",
    "prompt is too long",
    "input is too long",
    "maximum prompt length",
    "range of input length",
    "reduce the length",
    "exceeds the maximum number of tokens",
    "exceeded model token limit",
];

pub(super) fn mentions(text: &str, phrases: &[&str]) -> bool {
    let text = text.to_lowercase();
    phrases.iter().any(|phrase| text.contains(phrase))
}

/// The whole numbers in `text`.
pub(super) fn numbers(text: &str) -> impl Iterator<Item = usize> {
    text.split(|c: char| !c.is_ascii_digit()).filter_map(|digits| digits.parse().ok())
}

impl ModelError {
    pub fn failure(&self) -> Failure {
        match self {
            Self::Timeout => Failure::LlmTimeout,
            Self::Unreachable(_) | Self::Unloadable(_) => Failure::LlmUnreachable,
            Self::Auth(_) => Failure::LlmAuth,
            Self::UnknownModel(_) => Failure::LlmUnknownModel,
            Self::BrokenToolCall | Self::CallTooLong => Failure::BrokenToolCall,
            Self::Overloaded { .. }
            | Self::ContextOverflow { .. }
            | Self::NoImages
            | Self::Cut(_)
            | Self::Refused(_) => Failure::LlmError,
        }
    }

    /// If it will pass by itself: how long the provider asks to be left alone, which may be no time at all.
    pub fn outage(&self) -> Option<Duration> {
        match self {
            Self::Overloaded { retry_after } => Some(retry_after.unwrap_or_default()),
            Self::Timeout | Self::Unreachable(_) | Self::Cut(_) => Some(Duration::ZERO),
            _ => None,
        }
    }

    pub fn from_reply(status: u16, body: &str, retry_after: Option<Duration>) -> Self {
        let says = |phrases| mentions(body, phrases);
        let words = format!("{status}: {}", clip(&scrub(&message_in(body)), 500));
        match status {
            _ if says(NO_CREDIT) || says(BAD_KEY) => Self::Auth(words),
            403 if says(NO_MODEL) => Self::UnknownModel(words),
            401..=403 => Self::Auth(words),
            _ if status == 413 || says(OVER_RATE) || status != 429 && says(OVERFLOW) => {
                Self::ContextOverflow { limit: named_limit(&words) }
            }
            400 | 404 if says(NEEDS_RESPONSES) || says(NO_ITEM) => Self::Refused(words),
            _ if says(ROLE_ORDER) => Self::Refused(format!("{status}: {ROLES_MUST_ALTERNATE}")),
            _ if says(BAD_CALL) => Self::BrokenToolCall,
            _ if says(NO_MODEL) => Self::UnknownModel(words),
            // A model's own name may hold the word.
            404 if mentions(&words, &["not found", "not exist", "model: "]) => Self::UnknownModel(words),
            400..=500 if status != 429 && mentions(&words, IMAGES) => Self::Refused(words),
            404 => Self::UnknownModel(words),
            _ if matches!(status, 408 | 409 | 429 | 500..) || says(BUSY) => {
                tracing::warn!(reply = words, "the model's provider is overloaded or failing");
                Self::Overloaded { retry_after: retry_after.or_else(|| wait_in(body)) }
            }
            _ => Self::Refused(words),
        }
    }

    /// An error that arrives inside a reply whose status was 200.
    pub(super) fn from_event(event: &Value) -> Self {
        let body = event.to_string();
        let code = event["error"]["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let guess = if body.contains("invalid_") { 400 } else { 500 };
        Self::from_reply(code.filter(|code| (400..600).contains(code)).unwrap_or(guess), &body, None)
    }

    /// For a request that showed images: a refusal that speaks of them means that the model cannot see.
    pub(super) fn blame_images(self) -> Self {
        match self {
            Self::Refused(words) if mentions(&words, IMAGES) => Self::NoImages,
            other => other,
        }
    }
}

fn message_in(body: &str) -> String {
    let json: Value = serde_json::from_str(body).unwrap_or_default();
    let text = |place: &str| json.pointer(place)?.as_str();
    // OpenRouter wraps the words of the provider behind it.
    if let Some(wrapped) = text("/error/metadata/raw") {
        return message_in(wrapped);
    }
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    let message = places.into_iter().find_map(text).unwrap_or(body);
    let about = text("/error/param").filter(|param| !message.contains(param)).map(|param| format!("[{param}]"));
    about.as_deref().into_iter().chain(message.split_whitespace()).collect::<Vec<_>>().join(" ")
}

fn named_limit(words: &str) -> Option<usize> {
    const SMALLEST: usize = 1000;
    let words = words.to_lowercase().replace(',', "");
    BEFORE_LIMIT
        .iter()
        .find_map(|before| numbers(words.split_once(before)?.1).next())
        .filter(|limit| *limit >= SMALLEST)
}

/// Gemini has no header for it.
fn wait_in(body: &str) -> Option<Duration> {
    let (_, rest) =
        ["\"retryDelay\":", "retry in ", "try again in "].into_iter().find_map(|before| body.split_once(before))?;
    let length = rest.split([' ', '"']).find(|word| !word.is_empty())?;
    read_duration(length.trim_end_matches('.'))
}
