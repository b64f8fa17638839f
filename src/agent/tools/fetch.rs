//! `fetch_url`. Each hop is resolved and checked, and the connection goes to the checked addresses alone.

use super::{
    address::{Refusal, permitted_addresses},
    documents::{self, Hints},
};
use crate::{
    chat::{Site, web_address},
    config::{Settings, ToolSettings},
    net::{self, ReadError},
    store::reserve_memory,
    text::charset_in,
};
use anyhow::{Context, Result, anyhow, bail, ensure};
use encoding_rs::Encoding;
use reqwest::{
    Response,
    header::{CONTENT_TYPE, HeaderName, LOCATION},
};
use std::{net::SocketAddr, time::Duration};
use tokio::{net::lookup_host, time::timeout};
use url::{Host, Url};

const MAX_REDIRECTS: usize = 5;
/// Most pages are smaller than this and state no length, so up to here a page does not wait for memory.
const SMALL_PAGE_BYTES: usize = 512 << 10;
const LOOKUP_PATIENCE: Duration = Duration::from_secs(3);

pub async fn fetch(written: &str, stays_on_site: bool, tools: &ToolSettings, max_bytes: u64) -> Result<String> {
    let mut url = web_address(written).with_context(|| format!("{} is not a web address", written.trim()))?;
    let site = Site::of(&url);
    for _ in 0..=MAX_REDIRECTS {
        ensure!(
            !stays_on_site || Site::of(&url) == site,
            "The page redirects to another site, which was not fetched. To go on, fetch this address: {url}"
        );
        let response = get(&url, tools).await?;
        let status = response.status();
        match header(&response, LOCATION).filter(|_| status.is_redirection()) {
            Some(location) => url = url.join(&location).context("The page redirects to an invalid address")?,
            None if status.is_success() => return read(response, max_bytes).await,
            None => bail!("The server answered {status}"),
        }
    }
    bail!("The page redirects more than {MAX_REDIRECTS} times")
}

/// A name that shows a fake-IP proxy to be in the way, for `doctor`. Only the models' servers are looked up, since
/// they are called anyway.
pub async fn name_behind_fake_ip(settings: &Settings) -> Option<String> {
    for model in settings.model.iter().chain(settings.models.values()).filter(|model| model.proxy.is_none()) {
        let Some(name) = Url::parse(model.url()).ok().and_then(|url| url.domain().map(str::to_owned)) else { continue };
        let Ok(Ok(found)) = timeout(LOOKUP_PATIENCE, lookup_host((name.clone(), 0))).await else { continue };
        if permitted_addresses(found.collect(), true, settings.tools.fake_ip) == Err(Refusal::FakeIp) {
            return Some(name);
        }
    }
    None
}

fn header(response: &Response, name: HeaderName) -> Option<String> {
    response.headers().get(name).map(|value| String::from_utf8_lossy(value.as_bytes()).into_owned())
}

async fn get(url: &Url, tools: &ToolSettings) -> Result<Response> {
    ensure!(matches!(url.scheme(), "http" | "https"), "Only http and https addresses can be fetched");
    let (host, port) = url.host().zip(url.port_or_known_default()).context("The address has no host")?;
    let addresses: Vec<SocketAddr> = match host {
        Host::Ipv4(address) => vec![(address, port).into()],
        Host::Ipv6(address) => vec![(address, port).into()],
        Host::Domain(name) => lookup_host((name, port)).await.with_context(|| format!("Cannot find {name}"))?.collect(),
    };
    let is_name = matches!(host, Host::Domain(_));
    let (host, with_port) = (host.to_string(), format!("{host}:{port}"));
    let is_exempt = tools
        .private_hosts
        .iter()
        .any(|listed| listed.eq_ignore_ascii_case(&host) || listed.eq_ignore_ascii_case(&with_port));
    let addresses = if is_exempt {
        addresses
    } else {
        permitted_addresses(addresses, is_name, tools.fake_ip).map_err(|refusal| anyhow!("{host} {refusal}"))?
    };

    // A proxy would resolve the name again, and could get another answer.
    let target = url.clone();
    let build = move || net::client(target.as_str(), None)?.no_proxy().resolve_to_addrs(&host, &addresses).build();
    let client = tokio::task::spawn_blocking(build).await??;
    client.get(url.clone()).send().await.map_err(|error| anyhow!("Cannot reach the page: {}", net::describe(error)))
}

async fn read(mut response: Response, max_bytes: u64) -> Result<String> {
    let content_type = header(&response, CONTENT_TYPE).unwrap_or_default().to_ascii_lowercase();
    let encoding = charset_in(&content_type).and_then(|charset| Encoding::for_label_no_replacement(charset.as_bytes()));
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
