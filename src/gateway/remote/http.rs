//! Requests, and what a failed one says about its effect.

use super::dialect::Dialect;
use crate::{
    chat::{clip, doubling, fresh_id},
    config::GatewaySettings,
    gateway::{Outcome, Refusal},
    net,
    store::{GatewayThread, blob_id},
};
use anyhow::Context;
use backon::Retryable;
use reqwest::{
    Client, Method, RequestBuilder, Response,
    header::{AUTHORIZATION, COOKIE, HeaderMap, HeaderValue, RETRY_AFTER},
};
use serde_json::Value;
use std::time::Duration;
use url::Url;

const RETRIES: usize = 3;
const FIRST_WAIT: Duration = Duration::from_millis(100);
const LONGEST_WAIT: Duration = Duration::from_secs(5);
/// Below uvicorn's five seconds, so that no request goes out on a connection that is being closed.
const IDLE_CONNECTION: Duration = Duration::from_secs(4);
const MAX_ERROR_BYTES: usize = 1 << 20;
/// The width of DeerFlow's column for it.
const LONGEST_OWNER: usize = 64;

pub struct Http {
    client: Client,
    root: Url,
    dialect: &'static Dialect,
    timeout: Duration,
    /// DeerFlow's personal tokens act as one user, and open only some routes.
    pub has_personal_token: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum HttpError {
    #[error("no connection: {0}")]
    NotSent(String),
    #[error("no answer in time")]
    TimedOut,
    #[error("the answer was lost: {0}")]
    Lost(String),
    #[error("status {status}: {}", clip(&.detail.to_string(), 300))]
    Status { status: u16, detail: Detail, retry_after: Option<Duration> },
}

/// An error's `detail`, in the shapes that the gateways give it.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Detail {
    #[error("{0}")]
    Text(String),
    #[error("{0}")]
    Code(String),
    /// What a validation error echoes of the input is left out.
    #[error("invalid fields: {0}")]
    Fields(String),
    /// Not the gateway's own answer: a proxy's page, say.
    #[error("no detail")]
    Foreign,
}

impl Http {
    pub fn new(settings: &GatewaySettings, dialect: &'static Dialect) -> anyhow::Result<Self> {
        let mut url = settings.url.as_deref().context("[gateway] has no url; add url = \"http://…\"")?;
        if let Some(prefix) = dialect.prefix {
            // DeerFlow's own settings write the address with its prefix.
            let endings = [format!("/{prefix}"), format!("/{prefix}/langgraph")];
            url = endings.iter().find_map(|ending| url.strip_suffix(ending)).unwrap_or(url);
        }
        let token = settings.token.as_ref().map(|token| token.expose()).filter(|token| !token.is_empty());
        let has_personal_token = token.is_some_and(|token| token.starts_with("dfp_"));
        let mut headers = HeaderMap::new();
        if let Some(token) = token {
            if !has_personal_token {
                headers.insert(dialect.token_header, sensitive(token)?);
            }
            if has_personal_token || dialect.owner_header.is_none() {
                headers.insert(AUTHORIZATION, sensitive(&format!("Bearer {token}"))?);
            }
        }
        if dialect.needs_csrf {
            let value = fresh_id();
            headers.insert("x-csrf-token", sensitive(&value)?);
            headers.insert(COOKIE, sensitive(&format!("csrf_token={value}"))?);
        }
        let client = net::client(url, settings.proxy.as_ref())?
            .default_headers(headers)
            .connect_timeout(settings.connect_timeout.0)
            .pool_idle_timeout(IDLE_CONNECTION)
            .build()?;
        Ok(Self { client, root: url.parse()?, dialect, timeout: settings.request_timeout.0, has_personal_token })
    }

    pub fn health(&self) -> RequestBuilder {
        self.client.get(self.url([self.dialect.health])).timeout(self.timeout)
    }

    /// A request that has `request_timeout` for its whole answer. Each part of `path` stays one segment.
    pub fn request<'a>(
        &self,
        method: Method,
        path: impl IntoIterator<Item = &'a str>,
        owner: Option<&str>,
    ) -> RequestBuilder {
        let url = self.url(self.dialect.prefix.into_iter().chain(path));
        let request = self.client.request(method, url).timeout(self.timeout);
        match self.dialect.owner_header.zip(owner) {
            Some((header, owner)) => request.header(header, owner_name(owner)),
            None => request,
        }
    }

    pub fn on_thread<'a>(
        &self,
        method: Method,
        thread: &'a GatewayThread,
        path: impl IntoIterator<Item = &'a str>,
    ) -> RequestBuilder {
        self.request(method, ["threads", &thread.id].into_iter().chain(path), thread.owner.as_deref())
    }

    /// A write that must not happen twice. Only "too many requests" is tried again.
    pub async fn once(&self, request: RequestBuilder) -> Result<Value, HttpError> {
        json(&exchange(request, |error| error.status() == Some(429)).await?)
    }

    /// A read, or a write that is safe to repeat. An empty answer reads as null.
    pub async fn repeatable(&self, request: RequestBuilder) -> Result<Value, HttpError> {
        json(&self.download(request).await?)
    }

    pub async fn download(&self, request: RequestBuilder) -> Result<Vec<u8>, HttpError> {
        // A dead or silent gateway is not tried again, so that it fails fast.
        exchange(request, |error| matches!(error, HttpError::Lost(_) | HttpError::Status { status: 429 | 500.., .. }))
            .await
    }

    /// Waits for the head of a response whose body may take as long as `limit`.
    pub async fn open(&self, request: RequestBuilder, limit: Duration) -> Result<Response, HttpError> {
        tokio::time::timeout(self.timeout, send(request.timeout(limit))).await.map_err(|_| HttpError::TimedOut)?
    }

    fn url<'a>(&self, path: impl IntoIterator<Item = &'a str>) -> Url {
        let mut url = self.root.clone();
        if let Ok(mut segments) = url.path_segments_mut() {
            segments.pop_if_empty().extend(path);
        }
        url
    }
}

fn sensitive(value: &str) -> anyhow::Result<HeaderValue> {
    let mut value = HeaderValue::from_str(value)
        .context("[gateway] token holds a line break or a control character; paste it again")?;
    value.set_sensitive(true);
    Ok(value)
}

/// DeerFlow takes any owner's name, and then fails its runs unless it is letters, digits, `-` and `_`.
/// No two conversations get the same one.
fn owner_name(owner: &str) -> String {
    if owner.len() <= LONGEST_OWNER && owner.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-:".contains(&byte)) {
        return owner.replace(':', "_");
    }
    format!("goalpost-{:.32}", &*blob_id(owner.as_bytes()))
}

async fn exchange(request: RequestBuilder, is_transient: fn(&HttpError) -> bool) -> Result<Vec<u8>, HttpError> {
    // A request with a streamed body has no copy, and is sent once.
    let retries = if request.try_clone().is_some() { RETRIES } else { 0 };
    let mut original = Some(request);
    let attempt = move || {
        let request = original.as_ref().and_then(RequestBuilder::try_clone).or_else(|| original.take());
        async move { fetch(request.ok_or_else(|| HttpError::NotSent("its body is used up".to_owned()))?).await }
    };
    attempt
        .retry(doubling(FIRST_WAIT, LONGEST_WAIT).with_max_times(retries))
        .when(is_transient)
        .adjust(|error, own| match error {
            HttpError::Status { retry_after: Some(asked), .. } => own.map(|_| LONGEST_WAIT.min(*asked)),
            _ => own,
        })
        .await
        .inspect_err(|error| tracing::warn!(%error, "a request to the gateway failed"))
}

async fn fetch(request: RequestBuilder) -> Result<Vec<u8>, HttpError> {
    let body = net::read_body(send(request).await?, net::MAX_REPLY_BYTES).await;
    body.map_err(|error| HttpError::Lost(error.to_string()))
}

async fn send(request: RequestBuilder) -> Result<Response, HttpError> {
    let response = request.send().await.map_err(|error| match error {
        _ if error.is_connect() || error.is_builder() => HttpError::NotSent(net::describe(error)),
        _ if error.is_timeout() => HttpError::TimedOut,
        _ => HttpError::Lost(net::describe(error)),
    })?;
    if response.status().is_success() {
        return Ok(response);
    }
    let status = response.status().as_u16();
    let retry_after = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let body = net::read_body(response, MAX_ERROR_BYTES).await.unwrap_or_default();
    Err(HttpError::Status { status, detail: Detail::read(&body), retry_after: retry_after.map(Duration::from_secs) })
}

fn json(body: &[u8]) -> Result<Value, HttpError> {
    if body.trim_ascii().is_empty() {
        return Ok(Value::Null);
    }
    let value =
        serde_json::from_slice(body).inspect_err(|error| tracing::warn!(%error, "the gateway's answer is not JSON"));
    value.map_err(|error| HttpError::Lost(error.to_string()))
}

impl Detail {
    fn read(body: &[u8]) -> Self {
        match &serde_json::from_slice::<Value>(body).unwrap_or_default()["detail"] {
            Value::String(text) => Self::Text(text.clone()),
            Value::Array(errors) => Self::Fields(errors.iter().map(|error| error["loc"].to_string()).collect()),
            other => other["code"].as_str().map_or(Self::Foreign, |code| Self::Code(code.to_owned())),
        }
    }
}

impl HttpError {
    pub fn status(&self) -> Option<u16> {
        if let Self::Status { status, .. } = self { Some(*status) } else { None }
    }

    pub fn code(&self) -> Option<&str> {
        if let Self::Status { detail: Detail::Code(code), .. } = self { Some(code) } else { None }
    }

    pub fn text(&self) -> Option<&str> {
        if let Self::Status { detail: Detail::Text(text), .. } = self { Some(text) } else { None }
    }

    /// The gateway itself says so. A proxy's 404 during a deploy proves nothing.
    pub fn is_not_found(&self) -> bool {
        self.status() == Some(404) && self.text().is_some()
    }

    /// What it means for a read.
    pub fn refusal(&self) -> Refusal {
        match self.status() {
            Some(401 | 403) => Refusal::Denied,
            Some(404) if self.text().is_some_and(|text| text != "Not Found") => Refusal::ThreadMissing,
            Some(404 | 405) => Refusal::Unsupported,
            Some(409) => Refusal::Busy,
            None | Some(..=399 | 408 | 429 | 500..) => Refusal::Unreachable,
            Some(_) => Refusal::Invalid,
        }
    }

    /// What it means for a write.
    pub fn outcome<T>(self) -> Outcome<T> {
        match self {
            Self::TimedOut | Self::Lost(_) | Self::Status { status: 500.., .. } => Outcome::Unknown,
            _ => Outcome::Refused(self.refusal()),
        }
    }
}
