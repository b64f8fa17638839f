//! One call to a platform that speaks JSON over HTTP, with its failures sorted.

use super::{
    ChannelFault, SendError,
    common::{CALL_DEADLINE, TRANSFER_DEADLINE, transport_error},
};
use crate::{chat::clip, config::scrub, net};
use reqwest::{RequestBuilder, StatusCode, header::HeaderMap};
use serde::de::DeserializeOwned;
use serde_json::Value;
use std::time::Duration;

/// After a rate limit that names no wait.
const USUAL_WAIT: Duration = Duration::from_secs(1);

#[derive(Clone, Debug, thiserror::Error)]
pub enum CallError {
    /// The access token was refused. A new one may work.
    #[error("{0}")]
    StaleToken(String),
    /// The credentials or the bot's set-up are wrong.
    #[error(transparent)]
    Fault(#[from] ChannelFault),
    #[error(transparent)]
    Send(#[from] SendError),
}

impl CallError {
    /// For `inspect` and `listen`. `unreachable` words the cause of a failure that may pass.
    pub fn into_fault(self, unreachable: impl FnOnce(String) -> String) -> ChannelFault {
        match self {
            Self::Fault(fault) => fault,
            Self::Send(SendError::Suspended(problem)) => ChannelFault::Unreachable(problem),
            other => ChannelFault::Unreachable(unreachable(other.to_string())),
        }
    }
}

impl From<CallError> for SendError {
    fn from(error: CallError) -> Self {
        match error {
            CallError::Send(error) => error,
            // A missing permission may concern this one call, which must not hold up its chat.
            CallError::Fault(ChannelFault::SetUp(problem)) => Self::Refused(problem),
            CallError::Fault(ChannelFault::TokenRejected(problem)) => Self::Suspended(problem),
            other => Self::NotSent(other.to_string()),
        }
    }
}

pub struct Answer {
    pub status: StatusCode,
    pub headers: HeaderMap,
    /// Null for a success that is not JSON.
    pub body: Value,
}

/// Gives an answer in JSON whatever its status, since the platform's own code in it says more.
pub async fn call(request: RequestBuilder) -> Result<Answer, CallError> {
    within(CALL_DEADLINE, request).await
}

/// As [`call`], with time for a file.
pub async fn upload(request: RequestBuilder) -> Result<Answer, CallError> {
    within(TRANSFER_DEADLINE, request).await
}

async fn within(deadline: Duration, request: RequestBuilder) -> Result<Answer, CallError> {
    let response = request.timeout(deadline).send().await.map_err(|error| transport_error(&error))?;
    let (status, headers) = (response.status(), response.headers().clone());
    let bytes = net::read_body(response, net::MAX_REPLY_BYTES).await;
    let bytes = bytes.map_err(|error| SendError::Unknown(error.to_string()))?;
    let answer = Answer { status, headers, body: serde_json::from_slice(&bytes).unwrap_or_default() };
    if status.is_success() || answer.body.is_object() {
        return Ok(answer);
    }
    Err(match answer.failure("") {
        // A proxy's page says nothing about the chat.
        CallError::Send(SendError::Refused(cause)) => SendError::NotSent(cause).into(),
        other => other,
    })
}

impl Answer {
    /// The value at a JSON pointer, such as `/data/message_id`. Without it, nobody can say that the call was not done.
    pub fn read<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, CallError> {
        let value = self.body.pointer(pointer).and_then(|value| T::deserialize(value).ok());
        value.ok_or_else(|| SendError::Unknown(format!("the reply has no readable {pointer}")).into())
    }

    /// A rate limit, with the seconds that `header` names.
    pub fn rate_limit(&self, header: &str) -> CallError {
        let seconds = self.headers.get(header).and_then(|value| value.to_str().ok()?.trim().parse().ok());
        let wait = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
        SendError::RateLimited(wait.unwrap_or(USUAL_WAIT)).into()
    }

    /// Sorts a failure whose code the channel does not know, by its status. `detail` is what the platform said.
    pub fn failure(&self, detail: &str) -> CallError {
        let cause = clip(scrub(&format!("{} {detail}", self.status)).trim_end(), 300);
        match self.status.as_u16() {
            401 => CallError::StaleToken(cause),
            413 => SendError::TooLong.into(),
            429 => self.rate_limit("retry-after"),
            408 | 500.. => SendError::Unknown(cause).into(),
            _ => SendError::Refused(cause).into(),
        }
    }
}
