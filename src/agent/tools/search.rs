//! `web_search`, through SearXNG, Brave or Tavily.

use crate::{
    chat::clip,
    config::{SearchProvider, SearchSettings},
    net,
};
use anyhow::{Context, Result, anyhow, ensure};
use reqwest::{Client, StatusCode, header::ACCEPT};
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::OnceCell;

const MAX_RESULTS: usize = 8;
const SNIPPET_CHARS: usize = 500;

pub struct Search {
    settings: SearchSettings,
    url: String,
    /// Made at the first search, since reading the system's certificates would slow the start.
    client: OnceCell<Client>,
}

/// Brave has its results under `web`; the others have them at the top.
#[derive(Deserialize)]
struct Results {
    results: Option<Vec<Hit>>,
    web: Option<Box<Results>>,
    /// SearXNG's: each engine that failed, as its name and the reason.
    #[serde(default)]
    unresponsive_engines: Vec<Value>,
}

#[derive(Deserialize)]
struct Hit {
    title: Option<String>,
    url: Option<String>,
    content: Option<String>,
    description: Option<String>,
}

impl Search {
    pub fn new(settings: &SearchSettings) -> Result<Self> {
        let default = match settings.provider {
            SearchProvider::Searxng => None,
            SearchProvider::Brave => Some("https://api.search.brave.com"),
            SearchProvider::Tavily => Some("https://api.tavily.com"),
        };
        let url = settings.url.as_deref().or(default).context("[tools.search] needs the url of your SearXNG server")?;
        ensure!(default.is_none() || settings.api_key.is_some(), "[tools.search] needs an api_key for this provider");
        Ok(Self { url: url.to_owned(), settings: settings.clone(), client: OnceCell::new() })
    }

    async fn connect(&self) -> Result<Client> {
        let (url, proxy) = (self.url.clone(), self.settings.proxy.clone());
        Ok(tokio::task::spawn_blocking(move || net::client(&url, proxy.as_ref())?.build()).await??)
    }

    /// The error is for both the model and the operator.
    pub async fn find(&self, query: &str) -> Result<String> {
        let (client, url) = (self.client.get_or_try_init(|| self.connect()).await?, &self.url);
        let key = self.settings.api_key.as_ref().map(|key| key.expose()).unwrap_or_default();
        let request = match self.settings.provider {
            SearchProvider::Searxng => client.get(format!("{url}/search")).query(&[("q", query), ("format", "json")]),
            SearchProvider::Brave => client
                .get(format!("{url}/res/v1/web/search"))
                .query(&[("q", query)])
                .header("X-Subscription-Token", key),
            SearchProvider::Tavily => client
                .post(format!("{url}/search"))
                .bearer_auth(key)
                .json(&json!({ "query": query, "max_results": MAX_RESULTS })),
        };
        let response = request.header(ACCEPT, "application/json").send().await;
        let response = response.map_err(|error| {
            anyhow!("Cannot reach the search service: {}. The operator can check [tools.search]", net::describe(error))
        })?;
        let status = response.status();
        ensure!(status.is_success(), "The search service answered {status}. The operator {}", self.remedy(status));
        let body = net::read_body(response, net::MAX_REPLY_BYTES).await?;
        // Only Brave leaves the list out when it is empty.
        let is_whole = |found: &Results| found.results.is_some() || self.settings.provider == SearchProvider::Brave;
        let found = serde_json::from_slice::<Results>(&body).ok().filter(is_whole);
        found.context("The search service's reply cannot be read. The operator can check url in [tools.search]")?.show()
    }

    fn remedy(&self, status: StatusCode) -> &'static str {
        match (self.settings.provider, status.as_u16()) {
            (SearchProvider::Searxng, 403) => "must add json to search.formats in SearXNG's settings.yml",
            (SearchProvider::Searxng, 429) => "must let goalpost past SearXNG's limiter, or turn server.limiter off",
            (SearchProvider::Brave | SearchProvider::Tavily, 401 | 403) => "can check api_key in [tools.search]",
            (SearchProvider::Brave | SearchProvider::Tavily, 402 | 429 | 432 | 433) => "can check the plan's limits",
            (_, 300..=399 | 404 | 405) => "can check url in [tools.search]",
            _ => "can check [tools.search]",
        }
    }
}

impl Results {
    fn show(self) -> Result<String> {
        let hits = self.web.map_or(self.results, |web| web.results).into_iter().flatten().filter_map(|hit| {
            let snippet = clip(&hit.content.or(hit.description).unwrap_or_default(), SNIPPET_CHARS);
            Some(format!("{}\n{}\n{snippet}", hit.title.unwrap_or_default(), hit.url?))
        });
        let hits: Vec<_> = hits.take(MAX_RESULTS).collect();
        if !hits.is_empty() {
            return Ok(hits.join("\n\n"));
        }
        let failed: Vec<_> = self.unresponsive_engines.iter().map(failure_of).collect();
        ensure!(
            failed.is_empty(),
            "The search failed, since these engines did: {}. If that lasts, the operator can enable others in SearXNG",
            clip(&failed.join(", "), SNIPPET_CHARS)
        );
        Ok("Nothing was found.".to_owned())
    }
}

fn failure_of(engine: &Value) -> String {
    match (engine[0].as_str(), engine[1].as_str()) {
        (Some(name), Some(reason)) => format!("{name} ({reason})"),
        _ => engine.to_string(),
    }
}
