//! What can go wrong with an agent. Its text is for the operator.

use super::wire::RpcError;
use crate::{chat::Failure, model::ModelError};
use regex::Regex;
use std::{sync::LazyLock, time::Duration};

const LOGIN_NEEDED: i64 = -32000;
/// Claude Code's and Codex's, for a plan's usage limit.
const OVER_QUOTA: i64 = -32003;

/// A bare number may be a line or a count.
static HTTP_STATUS: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i-u)(?:status|code|error|http)[ :"\\]{1,5}([45][0-2][0-9])\b"#).expect("a valid pattern")
});

/// The status behind words that name none. OpenCode never names it.
const PHRASES: [(u16, &[&str]); 3] = [
    (401, &["invalid x-api-key", "invalid api key", "incorrect api key", "authentication_failed", "billing_error"]),
    (
        503,
        &[
            "overloaded",
            "rate limit",
            "high demand",
            "at capacity",
            "stream disconnected",
            "error sending request",
            "connection error",
            "connect to api",
            "request timed out",
        ],
    ),
    (400, &["apierror"]),
];

#[derive(Debug, thiserror::Error)]
pub enum Fault {
    #[error("the agent did not start: {0}")]
    NotStarted(String),
    #[error("the agent's process ended: {0}")]
    Ended(String),
    #[error("the agent broke the protocol: {0}")]
    Garbled(String),
    #[error("the agent is not logged in ({0}); log in as the user that runs goalpost, or give its key in env")]
    Login(String),
    #[error("the agent cannot load the session: {0}")]
    SessionLost(Box<Fault>),
    #[error("the agent has no {kind} \"{name}\"; it has {}", .offered.join(", "))]
    NotOffered { kind: &'static str, name: String, offered: Vec<String> },
    #[error("the agent's model failed: {0}")]
    Model(ModelError),
    #[error("the agent failed: {0}")]
    Failed(String),
}

impl From<RpcError> for Fault {
    fn from(error: RpcError) -> Self {
        match error.code {
            LOGIN_NEEDED => Self::Login(error.message),
            OVER_QUOTA => Self::of_status(Some(429), error.to_string()),
            _ => Self::of_words(error.to_string()),
        }
    }
}

impl Fault {
    /// Agents pass their provider's error on as text, each in a form of its own.
    pub fn of_words(words: String) -> Self {
        let named = HTTP_STATUS.captures(&words).and_then(|found| found[1].parse().ok());
        let lower = words.to_lowercase();
        let implied = PHRASES.into_iter().find(|(_, phrases)| phrases.iter().any(|phrase| lower.contains(phrase)));
        Self::of_status(named.or(implied.map(|(status, _)| status)), words)
    }

    fn of_status(status: Option<u16>, words: String) -> Self {
        match ModelError::from_reply(status.unwrap_or(400), &words, None) {
            ModelError::Auth(words) => Self::Login(words),
            ModelError::Refused(_) if status.is_none() => Self::Failed(words),
            error => Self::Model(error),
        }
    }

    /// For a fault before any prompt was sent, which cut nothing off.
    pub fn at_start(self) -> Self {
        match self {
            Self::Ended(words) | Self::Garbled(words) | Self::Failed(words) => Self::NotStarted(words),
            other => other,
        }
    }

    /// If it will pass by itself: how long to wait at least.
    pub fn outage(&self) -> Option<Duration> {
        if let Self::Model(error) = self { error.outage() } else { None }
    }

    pub fn failure(&self) -> Failure {
        match self {
            Self::NotOffered { kind: "model", .. } => Failure::LlmUnknownModel,
            Self::NotStarted(_) | Self::NotOffered { .. } => Failure::AgentNotStarted,
            Self::Ended(_) | Self::Garbled(_) => Failure::AgentCutOff,
            Self::Login(_) => Failure::AgentLogin,
            Self::SessionLost(_) => Failure::AgentSessionLost,
            Self::Model(error) => error.failure(),
            Self::Failed(_) => Failure::RunFailed,
        }
    }
}
