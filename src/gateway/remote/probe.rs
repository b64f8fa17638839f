//! Checks the settings against the server, for `goalpost doctor`.

use super::{
    catalog,
    dialect::Dialect,
    http::{Http, HttpError},
    owners,
};
use crate::{
    config::GatewaySettings,
    gateway::{Memory, Refusal},
    store::Topic,
};
use anyhow::{Context, Result, anyhow, ensure};
use reqwest::Method;
use serde_json::json;

/// Each chat is a user of its own, who at first has only what all users have. So has this one.
const NEW_CHAT: &str = "goalpost:doctor";

/// Says what the gateway is, or else what is wrong and how to mend it.
pub async fn probe(settings: &GatewaySettings, table: &str) -> Result<String> {
    let dialect = Dialect::of(settings.kind)?;
    let (http, name) = (Http::new(settings, dialect)?, dialect.name);
    let explain = |error: HttpError| match error.refusal() {
        Refusal::Denied if dialect.needs_csrf => anyhow!(
            "{name} refused the token; set {table} token to the DEER_FLOW_INTERNAL_AUTH_TOKEN that its Gateway was started with"
        ),
        Refusal::Denied => anyhow!("{name} refused the token; set {table} token to its API key"),
        _ if matches!(error, HttpError::NotSent(_) | HttpError::TimedOut) || error.status() >= Some(500) => {
            anyhow!("cannot reach {name} ({error}); check that it is running, and {table} url and proxy")
        }
        _ => anyhow!("the server does not answer as {name} does ({error}); check {table} kind and url"),
    };
    http.repeatable(http.health()).await.map_err(explain)?;

    // Unlike the list of assistants, this is open to every kind of token.
    let search = |route| http.request(Method::POST, [route, "search"], None).json(&json!({"limit": 100}));
    http.repeatable(search("threads")).await.map_err(explain)?;
    let assistant = settings.assistant.as_deref().unwrap_or(dialect.default_assistant);
    let mut unchecked = "";
    if dialect.has_catalog {
        if !check_names(&http, table, settings, dialect).await? {
            unchecked = "; its agents and models are not listed to this token, so their names are unchecked";
        }
    } else {
        let listed = http.repeatable(search("assistants")).await.map_err(explain)?;
        let listed = listed.as_array().map_or(&[][..], Vec::as_slice);
        let graphs: Vec<_> = listed.iter().filter_map(|one| one["graph_id"].as_str()).collect();
        ensure!(
            graphs.contains(&assistant) || listed.iter().any(|one| one["assistant_id"] == assistant),
            "{name} has no assistant \"{assistant}\"; set {table} assistant to one of: {}",
            graphs.join(", ")
        );
    }
    let warning = if owners::memory(settings, dialect, &http) == Memory::Shared {
        "; all chats share one user's memory there, which its internal token avoids unless [gateway.context] has a user_id"
    } else {
        ""
    };
    Ok(format!("{name}, assistant {assistant}{warning}{unchecked}"))
}

/// Fails if the settings name an agent or a model that DeerFlow lacks. False if it does not list them.
async fn check_names(http: &Http, table: &str, settings: &GatewaySettings, dialect: &Dialect) -> Result<bool> {
    let in_context = |key: &str| settings.context.get(key).and_then(|name| name.as_str()).map(str::to_owned);
    let custom = settings.assistant.as_deref().filter(|name| *name != dialect.default_assistant);
    let context = table.replace(']', ".context]");
    let chosen = [
        (Topic::Agents, format!("{table} assistant"), custom.map(catalog::agent_name)),
        (Topic::Agents, format!("{context} agent_name"), in_context("agent_name")),
        (Topic::Models, format!("{context} model_name"), in_context("model_name")),
    ];
    for (topic, setting, name) in chosen {
        let Some(name) = name else { continue };
        let names = match catalog::list(http, topic, Some(NEW_CHAT)).await {
            Err(Refusal::Unsupported) => return Ok(false),
            listed => listed.with_context(|| format!("{setting} cannot be checked"))?,
        };
        let advice =
            if names.is_empty() { "remove it".to_owned() } else { format!("use one of: {}", names.join(", ")) };
        let why = if topic == Topic::Agents {
            " (an agent made in its web interface belongs to that user alone)"
        } else {
            ""
        };
        ensure!(
            names.contains(&name),
            "{setting} is \"{name}\", which DeerFlow does not offer to a chat{why}; {advice}"
        );
    }
    Ok(true)
}
