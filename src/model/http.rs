//! The HTTP side of a call, which is the same for every provider.

use super::{Decoder, Draft, ModelError, OnText};
use crate::{config::Proxy, net};
use futures_util::StreamExt;
use reqwest::{Client, RequestBuilder, Response, header};
use std::{io::ErrorKind, time::Duration};
use tokio::{sync::OnceCell, time::timeout};

const MAX_ERROR_BYTES: usize = 256 << 10;
const MAX_STREAM_BYTES: usize = 2 * net::MAX_REPLY_BYTES;
/// Heartbeats could keep a reply open for ever.
const LONGEST_REPLY: Duration = Duration::from_secs(3600);
/// A connection can be used again only if its reply was read to the end.
const DRAIN: Duration = Duration::from_millis(50);

pub struct Endpoint {
    url: String,
    proxy: Option<Proxy>,
    /// The longest silence.
    patience: Duration,
    client: OnceCell<Client>,
}

impl Endpoint {
    /// `base` may already end in `path`, or in its first segments, as when it was pasted from a provider's example.
    pub fn new(base: &str, path: &str, proxy: Option<Proxy>, patience: Duration) -> Self {
        let (base, query) = base.split_at(base.find('?').unwrap_or(base.len()));
        let ends = path.match_indices('/').map(|(at, _)| at).chain([path.len()]);
        let overlap = ends.filter(|end| base.ends_with(&path[..*end])).max().unwrap_or(0);
        Self { url: format!("{base}{}{query}", &path[overlap..]), proxy, patience, client: OnceCell::new() }
    }

    pub async fn post(&self) -> Result<RequestBuilder, ModelError> {
        let client = self.client.get_or_try_init(|| async {
            let (url, proxy) = (self.url.clone(), self.proxy.clone());
            // It reads the system's certificates, so it is left until the first call.
            let built = tokio::task::spawn_blocking(move || net::client(&url, proxy.as_ref())?.build()).await;
            built.map_err(|error| error.to_string())?.map_err(net::describe)
        });
        Ok(client.await.map_err(ModelError::Unreachable)?.post(&self.url))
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
        let seconds = response.headers().get(header::RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
        let retry_after = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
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
