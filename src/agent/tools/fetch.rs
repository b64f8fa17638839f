//! `fetch_url`. Each hop is resolved and checked, and the connection goes to the checked addresses alone.

use super::{
    documents::{self, Hints},
    is_public_address,
};
use crate::{
    net::{self, ReadError},
    store::reserve_memory,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::Encoding;
use reqwest::{
    Response,
    header::{CONTENT_TYPE, HeaderName, LOCATION},
};
use std::net::SocketAddr;
use url::{Host, Url};

const MAX_REDIRECTS: usize = 5;
/// Most pages are smaller than this and state no length, so up to here a page does not wait for memory.
const SMALL_PAGE_BYTES: usize = 512 << 10;

pub async fn fetch(written: &str, private_hosts: &[String], max_bytes: u64) -> Result<String> {
    let written = written.trim();
    let with_scheme = if written.contains("://") { written.to_owned() } else { format!("https://{written}") };
    let mut url = Url::parse(&with_scheme).with_context(|| format!("{written} is not a web address"))?;
    for _ in 0..=MAX_REDIRECTS {
        let response = get(&url, private_hosts).await?;
        let status = response.status();
        match header(&response, LOCATION).filter(|_| status.is_redirection()) {
            Some(location) => url = url.join(&location).context("The page redirects to an invalid address")?,
            None if status.is_success() => return read(response, max_bytes).await,
            None => bail!("The server answered {status}"),
        }
    }
    bail!("The page redirects more than {MAX_REDIRECTS} times")
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

async fn get(url: &Url, private_hosts: &[String]) -> Result<Response> {
    ensure!(matches!(url.scheme(), "http" | "https"), "Only http and https addresses can be fetched");
    let (host, port) = url.host().zip(url.port_or_known_default()).context("The address has no host")?;
    let addresses: Vec<SocketAddr> = match host {
        Host::Ipv4(address) => vec![(address, port).into()],
        Host::Ipv6(address) => vec![(address, port).into()],
        Host::Domain(name) => {
            tokio::net::lookup_host((name, port)).await.with_context(|| format!("Cannot find {name}"))?.collect()
        }
    };
    let (host, with_port) = (host.to_string(), format!("{host}:{port}"));
    let is_exempt = private_hosts
        .iter()
        .any(|listed| listed.eq_ignore_ascii_case(&host) || listed.eq_ignore_ascii_case(&with_port));
    let is_public = addresses.iter().all(|address| is_public_address(address.ip()));
    ensure!(is_exempt || is_public, "{host} is a private address, and only public ones can be fetched");

    // A proxy would resolve the name again, and could get another answer.
    let target = url.clone();
    let build = move || net::client(target.as_str(), None)?.no_proxy().resolve_to_addrs(&host, &addresses).build();
    let client = tokio::task::spawn_blocking(build).await??;
    client.get(url.clone()).send().await.map_err(|error| anyhow!("Cannot reach the page: {}", net::describe(error)))
}

async fn read(mut response: Response, max_bytes: u64) -> Result<String> {
    let content_type = header(&response, CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let charset = content_type.split(';').find_map(|part| part.trim().strip_prefix("charset="));
    let encoding = charset.and_then(|charset| Encoding::for_label(charset.trim_matches('"').as_bytes()));
    let limit = usize::try_from(max_bytes).unwrap_or(usize::MAX);
    let expected = response.content_length().unwrap_or(max_bytes).min(max_bytes);
    let (mut body, mut share) = (Vec::new(), None);
    while let Some(chunk) = response.chunk().await.map_err(|error| ReadError::Cut(net::describe(error)))? {
        ensure!(body.len() + chunk.len() <= limit, ReadError::TooLarge(limit));
        if share.is_none() && body.len() + chunk.len() > SMALL_PAGE_BYTES {
            // For the page and its text.
            share = Some(reserve_memory(expected.saturating_mul(2)).await);
        }
        body.extend_from_slice(&chunk);
    }
    let is_html = content_type.contains("html") || content_type.is_empty() && body.trim_ascii_start().starts_with(b"<");
    documents::to_text(body.into(), Hints { is_html, encoding }).await
}
