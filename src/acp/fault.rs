//! What can go wrong with an agent. Its text is for the operator.

use super::wire::RpcError;
use crate::{chat::Failure, model::ModelError};
use regex::Regex;
use std::sync::LazyLock;

const LOGIN_NEEDED: i64 = -32000;

static HTTP_STATUS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u:\b)(4[0-2][0-9]|5[0-2][0-9])(?-u:\b)").expect("a valid pattern"));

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
        if error.code == LOGIN_NEEDED { Self::Login(error.message) } else { Self::of_words(error.to_string()) }
    }
}

impl Fault {
    /// Agents pass their provider's error on as text, each in a form of its own.
    pub fn of_words(words: String) -> Self {
        let status = HTTP_STATUS.find(&words).and_then(|found| found.as_str().parse().ok());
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
