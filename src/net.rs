//! What all HTTP clients share: proxies, bounded reading, and errors without addresses in them.

use crate::config::{Proxy, scrub};
use futures_util::{Stream, StreamExt};
use reqwest::{Client, ClientBuilder, Response};
use sse_stream::{Sse, SseStream};
use std::{io, sync::LazyLock, time::Duration};

/// The most that is read of one JSON reply or one streamed event. serde_json limits nesting to 128 levels.
pub const MAX_REPLY_BYTES: usize = 32 << 20;

/// Reading the system's certificates takes tens of milliseconds, so it is done once, and only for TLS.
static SYSTEM_ROOTS: LazyLock<Vec<reqwest::Certificate>> = LazyLock::new(|| {
    let certificates = rustls_native_certs::load_native_certs().certs;
    let usable = certificates.iter().filter(|der| rustls::RootCertStore::empty().add((*der).clone()).is_ok());
    usable.filter_map(|der| reqwest::Certificate::from_der(der).ok()).collect()
});

/// A client for the server at `url`. It follows no redirect, so that a token reaches that server alone.
///
/// With no proxy given, the environment's is used, except for a server on this machine. `NO_PROXY` holds for both.
pub fn client(url: &str, proxy: Option<&Proxy>) -> reqwest::Result<ClientBuilder> {
    let mut builder = Client::builder()
        .user_agent(concat!("goalpost/", env!("CARGO_PKG_VERSION")))
        .redirect(reqwest::redirect::Policy::none())
        .connect_timeout(Duration::from_secs(10))
        .http1_only()
        .pool_max_idle_per_host(64)
        .tls_built_in_native_certs(false);
    if url.starts_with("https") {
        builder = SYSTEM_ROOTS.iter().cloned().fold(builder, ClientBuilder::add_root_certificate);
    }
    Ok(match proxy {
        Some(Proxy(address)) => {
            builder.proxy(reqwest::Proxy::all(resolving_names(address))?.no_proxy(reqwest::NoProxy::from_env()))
        }
        None if is_local(url) => builder.no_proxy(),
        None => builder,
    })
}

/// Where a proxy is needed, local DNS answers are often wrong too, so the proxy resolves names.
pub fn resolving_names(proxy: &str) -> String {
    proxy.replacen("socks5://", "socks5h://", 1)
}

pub fn is_local(url: &str) -> bool {
    url::Url::parse(url).is_ok_and(|url| match url.host() {
        Some(url::Host::Ipv4(address)) => address.is_loopback(),
        Some(url::Host::Ipv6(address)) => address.is_loopback(),
        host => host == Some(url::Host::Domain("localhost")),
    })
}

/// An error's innermost cause, without the URL, which may hold a token.
pub fn describe(error: reqwest::Error) -> String {
    scrub(&anyhow::Error::new(error.without_url()).root_cause().to_string()).into_owned()
}

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("the reply is larger than {0} bytes")]
    TooLarge(usize),
    #[error("{0}")]
    Cut(String),
}

pub async fn read_body(mut response: Response, limit: usize) -> Result<Vec<u8>, ReadError> {
    let mut body = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(|error| ReadError::Cut(describe(error)))? {
        if body.len() + chunk.len() > limit {
            return Err(ReadError::TooLarge(limit));
        }
        body.extend_from_slice(&chunk);
    }
    Ok(body)
}

/// A response's server-sent events. Malformed lines are skipped; an error means that the stream is over.
///
/// `silence` is the longest wait for any bytes, so heartbeats count. It ends in an error of kind `TimedOut`.
pub fn events(response: Response, silence: Duration) -> impl Stream<Item = io::Result<Sse>> + Send + Unpin {
    let chunks = futures_util::stream::try_unfold((response, 0), move |(mut response, mut event_bytes)| async move {
        let chunk = tokio::time::timeout(silence, response.chunk()).await?;
        let Some(chunk) = chunk.map_err(|error| io::Error::other(describe(error)))? else { return Ok(None) };
        let ends_an_event = chunk.len() < 4 || chunk.windows(2).any(|pair| matches!(pair, b"\n\n" | b"\n\r"));
        event_bytes = if ends_an_event { 0 } else { event_bytes + chunk.len() };
        if event_bytes > MAX_REPLY_BYTES {
            return Err(io::Error::other(ReadError::TooLarge(MAX_REPLY_BYTES)));
        }
        Ok(Some((chunk, (response, event_bytes))))
    });
    // The parser drops a last event that lacks its blank line, so one is added.
    let chunks = chunks.chain(futures_util::stream::iter([Ok("\n\n".into())]));
    Box::pin(SseStream::from_bytes_stream(chunks).filter_map(|event| {
        std::future::ready(match event {
            Ok(event) => Some(Ok(event)),
            Err(sse_stream::Error::Body(error)) => {
                Some(Err(error.downcast::<io::Error>().map_or_else(io::Error::other, |error| *error)))
            }
            Err(_) => None,
        })
    }))
}
