//! The HTTP side of a call, which is the same for every provider.

use super::{Decoder, Draft};
use crate::{
    config::{Headers, ModelSettings, Provider, Proxy, Secret},
    model::{ModelError, OnText},
    net,
};
use futures_util::StreamExt;
use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use reqwest::{
    Client, Method, RequestBuilder, Response,
    header::{self, HeaderMap},
};
use serde_json::Value;
use std::{io::ErrorKind, time::Duration};
use tokio::{sync::OnceCell, time::timeout};

const MAX_ERROR_BYTES: usize = 256 << 10;
const MAX_STREAM_BYTES: usize = 2 * net::MAX_REPLY_BYTES;
/// Heartbeats could keep a reply open for ever.
const LONGEST_REPLY: Duration = Duration::from_secs(3600);
/// A connection can be used again only if its reply was read to the end.
const DRAIN: Duration = Duration::from_millis(50);

/// A base may end in one of these, as when it was pasted from a provider's example.
const ROUTES: [&str; 5] = ["/chat/completions", "/chat", "/responses", "/messages", "/audio/transcriptions"];

pub struct Server {
    base: String,
    query: String,
    provider: Provider,
    key: Option<Secret>,
    headers: Headers,
    proxy: Option<Proxy>,
    /// The longest silence.
    patience: Duration,
    client: OnceCell<Client>,
}

impl Server {
    pub fn of_model(settings: &ModelSettings) -> Self {
        let (base, query) = settings.url().split_once('?').unwrap_or((settings.url(), ""));
        let base = base.trim_end_matches('/');
        let base = ROUTES.iter().find_map(|route| base.strip_suffix(route)).unwrap_or(base);
        let base = match settings.provider {
            Provider::Anthropic | Provider::Ollama => format!("{}/v1", base.trim_end_matches("/v1")),
            Provider::Azure if !base.ends_with("/v1") && !base.contains("/deployments/") => {
                format!("{}/openai/v1", base.trim_end_matches("/openai"))
            }
            _ => base.to_owned(),
        };
        Self {
            base,
            query: query.to_owned(),
            provider: settings.provider,
            key: settings.api_key.clone(),
            headers: settings.headers.clone(),
            proxy: settings.proxy.clone(),
            patience: settings.timeout.0,
            client: OnceCell::new(),
        }
    }

    pub async fn post(&self, path: &str) -> Result<RequestBuilder, ModelError> {
        self.request(Method::POST, path).await
    }

    pub async fn get(&self, path: &str) -> Result<Value, ModelError> {
        let response = self.send(self.request(Method::GET, path).await?).await?;
        let body = self.body(response, net::MAX_REPLY_BYTES).await?;
        serde_json::from_str(&body)
            .map_err(|_| ModelError::Refused("its reply is not JSON; base_url often ends in /v1".to_owned()))
    }

    async fn request(&self, method: Method, path: &str) -> Result<RequestBuilder, ModelError> {
        let client = self.client.get_or_try_init(|| async {
            let (url, proxy) = (self.base.clone(), self.proxy.clone());
            // It reads the system's certificates, so it is left until the first call.
            let built = tokio::task::spawn_blocking(move || net::client(&url, proxy.as_ref())?.build()).await;
            built.map_err(|error| error.to_string())?.map_err(net::describe)
        });
        let joint = if self.query.is_empty() {
            ""
        } else if path.contains('?') {
            "&"
        } else {
            "?"
        };
        let url = format!("{}{path}{joint}{}", self.base, self.query);
        let mut request = client.await.map_err(ModelError::Unreachable)?.request(method, url);
        if self.provider == Provider::Anthropic {
            request = request.header("anthropic-version", "2023-06-01");
        }
        if let Some(key) = &self.key {
            request = match self.provider {
                Provider::Anthropic => request.header("x-api-key", key.expose()),
                Provider::Azure => request.header("api-key", key.expose()),
                _ => request.bearer_auth(key.expose()),
            };
        }
        Ok(request.headers(self.headers.map().clone()))
    }

    /// Sends `request`, and gives the response only if it is a success.
    pub async fn send(&self, request: RequestBuilder) -> Result<Response, ModelError> {
        let sent = timeout(self.patience, request.send()).await.map_err(|_| ModelError::Timeout)?;
        let response = sent.map_err(|error| match error {
            _ if error.is_builder() => ModelError::Auth("it holds characters that cannot be sent".to_owned()),
            _ if error.is_connect() => ModelError::Unreachable(net::describe(error)),
            _ => ModelError::Cut(net::describe(error)),
        })?;
        let status = response.status();
        if status.is_success() {
            return Ok(response);
        }
        if status.is_redirection() {
            return Err(ModelError::Refused(format!("{status}; base_url must be the address that it redirects to")));
        }
        let retry_after = named_wait(response.headers());
        let body = self.body(response, MAX_ERROR_BYTES).await.unwrap_or_default();
        Err(ModelError::from_reply(status.as_u16(), &body, retry_after))
    }

    pub async fn body(&self, response: Response, limit: usize) -> Result<String, ModelError> {
        let read = timeout(self.patience, net::read_body(response, limit)).await.map_err(|_| ModelError::Timeout)?;
        Ok(String::from_utf8_lossy(&read.map_err(|error| ModelError::Cut(error.to_string()))?).into_owned())
    }

    /// Reads a whole reply, streamed or not.
    pub async fn decode<D: Decoder>(&self, response: Response, on_text: &mut OnText<'_>) -> Result<Draft, ModelError> {
        let kind = response.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let is = |expected| kind.is_some_and(|kind| kind.starts_with(expected));
        if is("text/html") {
            return Err(ModelError::Refused("it sent a web page; base_url often ends in /v1".to_owned()));
        }
        let mut decoder = D::default();
        let broke = if is("application/json") {
            let body = self.body(response, net::MAX_REPLY_BYTES).await?;
            decoder.read(body.trim_start_matches('\u{FEFF}'), on_text)?;
            None
        } else {
            let reading = timeout(LONGEST_REPLY.max(self.patience), self.stream(response, &mut decoder, on_text));
            reading.await.map_err(|_| ModelError::Timeout)??
        };
        let draft = decoder.finish();
        // Once the model has finished, a broken connection costs nothing but the count of tokens.
        if draft.is_complete { Ok(draft) } else { Err(broke.unwrap_or(ModelError::Cut("it ended early".to_owned()))) }
    }

    /// Feeds `decoder`, and says how the connection broke, if it did.
    async fn stream(
        &self,
        response: Response,
        decoder: &mut impl Decoder,
        on_text: &mut OnText<'_>,
    ) -> Result<Option<ModelError>, ModelError> {
        let mut events = net::events(response, self.patience);
        let mut bytes = 0;
        while let Some(event) = events.next().await {
            let data = match event {
                Ok(event) => event.data.unwrap_or_default(),
                Err(error) if error.kind() == ErrorKind::TimedOut => return Ok(Some(ModelError::Timeout)),
                Err(error) => return Ok(Some(ModelError::Cut(error.to_string()))),
            };
            bytes += data.len();
            if bytes > MAX_STREAM_BYTES {
                return Err(ModelError::Refused(net::ReadError::TooLarge(MAX_STREAM_BYTES).to_string()));
            }
            decoder.read(&data, on_text)?;
            if decoder.is_done() {
                let _ = timeout(DRAIN, events.next()).await;
                break;
            }
        }
        Ok(None)
    }
}

fn named_wait(headers: &HeaderMap) -> Option<Duration> {
    let text = |name| headers.get(name)?.to_str().ok();
    let length = |name, unit: f64| Duration::try_from_secs_f64(text(name)?.parse::<f64>().ok()? * unit).ok();
    let until = || {
        let date = DateTimeParser::new().parse_timestamp(text("retry-after")?).ok()?;
        Duration::try_from(date.duration_since(Timestamp::now())).ok()
    };
    length("retry-after-ms", 0.001).or_else(|| length("retry-after", 1.0)).or_else(until)
}
