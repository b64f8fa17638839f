//! Whether a server takes connections. Nothing is sent, so it costs no tokens.

use crate::{
    config::{Provider, Proxy, Settings, gateway_table},
    i18n::{Lang, t},
};
use futures_util::future::join_all;
use std::time::Duration;
use tokio::{net::TcpStream, time::timeout};
use url::Url;

const PATIENCE: Duration = Duration::from_secs(5);
const PROXY_VARIABLES: [&str; 6] = ["ALL_PROXY", "all_proxy", "HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy"];

/// Connects to `url`'s host. The error names the cause and the fix, which lies in `setting`.
pub async fn reach(url: &str, setting: &str, lang: Lang) -> Result<(), String> {
    let address = Url::parse(url).ok().and_then(|url| {
        let usual_port = if url.scheme().starts_with("socks") { 1080 } else { 4222 };
        Some(format!("{}:{}", url.host_str()?, url.port_or_known_default().unwrap_or(usual_port)))
    });
    let address = address.ok_or_else(|| t!(lang, "cli-not-an-address", setting = setting))?;
    let connected = timeout(PATIENCE, TcpStream::connect(&address)).await.unwrap_or_else(|late| Err(late.into()));
    let problem =
        |cause: String| t!(lang, "cli-unreachable", address = address.as_str(), cause = cause, setting = setting);
    connected.map(drop).map_err(|error| problem(error.to_string()))
}

/// The cause and the fix for each model and gateway that cannot be reached. Those behind a proxy are not tried.
pub async fn unreachable_servers(settings: &Settings, lang: Lang) -> Vec<String> {
    let default = settings.model.iter().map(|model| ("[model] base_url".to_owned(), model));
    let named = settings.models.iter().map(|(name, model)| (format!("[models.{name}] base_url"), model));
    let models = default.chain(named).filter(|(_, model)| model.provider != Provider::Starter);
    let mut servers: Vec<_> = models.map(|(setting, model)| (setting, model.url(), model.proxy.as_ref())).collect();
    servers.extend(settings.all_gateways().filter_map(|(id, gateway)| {
        Some((format!("{} url", gateway_table(&id)), gateway.url.as_deref()?, gateway.proxy.as_ref()))
    }));
    servers.retain(|(_, url, proxy)| is_direct(url, *proxy));
    let outcomes = join_all(servers.iter().map(|(setting, url, _)| reach(url, setting, lang))).await;
    outcomes.into_iter().filter_map(Result::err).collect()
}

fn is_direct(url: &str, proxy: Option<&Proxy>) -> bool {
    let has_system_proxy = PROXY_VARIABLES.iter().any(|name| std::env::var_os(name).is_some_and(|set| !set.is_empty()));
    proxy.is_none() && (!has_system_proxy || crate::net::is_local(url))
}
