//! How each channel and gateway is doing, and the turns that have failed.

use super::{
    requests::Language,
    views::{ChatRef, clean},
};
use crate::{
    api::{Api, Routes, error::Result},
    chat::Time,
    config::Listed,
    i18n::Lang,
};
use axum::{Json, extract::State};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

const SHOWN_ERRORS: i64 = 50;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_errors))
}

#[derive(Serialize, ToSchema)]
pub struct ChannelHealth {
    id: String,
    kind: String,
    ready: bool,
    /// Another replica listens.
    standing_by: bool,
    last_heard: Option<String>,
    /// What is wrong now, and its fix.
    problem: Option<String>,
    /// It stays after the channel has recovered, until a restart.
    last_error: Option<LastError>,
    /// The lists in its settings.
    admins: Vec<String>,
    allow: Vec<String>,
    groups: Vec<String>,
}

#[derive(Serialize, ToSchema)]
pub struct GatewayHealth {
    id: String,
    kind: &'static str,
    agent: String,
    /// Whether its last run in this process reached it and its model. Null before the first.
    working: Option<bool>,
    last_error: Option<LastError>,
}

#[derive(Serialize, ToSchema)]
struct LastError {
    text: String,
    at: String,
}

pub fn channels(api: &Api) -> Vec<ChannelHealth> {
    let settings = api.manager.settings();
    let entries = |list: &[Listed]| -> Vec<String> { list.iter().map(|entry| entry.0.clone()).collect() };
    let views = api.channels.iter().map(|(id, channel)| {
        let (hearing, own) = (channel.health().now(), settings.channels.get(id).cloned().unwrap_or_default());
        let last_problem = channel.health().last_problem();
        ChannelHealth {
            id: id.to_string(),
            kind: own.kind(id).to_owned(),
            ready: hearing.is_ready(),
            standing_by: hearing.is_standing_by,
            last_heard: hearing.last_heard.map(Time::rfc3339),
            problem: hearing.problem.as_deref().map(clean),
            last_error: last_problem.map(|(text, at)| LastError { text: clean(&text), at: at.rfc3339() }),
            admins: entries(&own.admins),
            allow: entries(&own.allow),
            groups: entries(&own.groups),
        }
    });
    let mut views: Vec<_> = views.collect();
    views.sort_by(|a, b| a.id.cmp(&b.id));
    views
}

pub async fn gateways(api: &Api, lang: Lang) -> Result<Vec<GatewayHealth>> {
    let (services, mut views) = (api.manager.services(), Vec::new());
    let gateways: Vec<_> = services.gateways.all().collect();
    for gateway in gateways {
        let failed = api.store.failed_turns(Some(&gateway.id), 1).await?.pop();
        views.push(GatewayHealth {
            id: gateway.id.to_string(),
            kind: gateway.settings.kind.into(),
            agent: services.settings.agent_name(&gateway.id).to_owned(),
            working: gateway.last_run_worked(),
            last_error: failed.map(|turn| LastError { text: turn.failure.describe(lang), at: turn.at.rfc3339() }),
        });
    }
    Ok(views)
}

#[derive(Serialize, ToSchema)]
struct RecentErrors {
    data: Vec<TurnError>,
}

#[derive(Serialize, ToSchema)]
struct TurnError {
    at: String,
    conversation: ChatRef,
    gateway: String,
    #[schema(example = "LLM_TIMEOUT")]
    code: String,
    /// What the chat was told.
    text: String,
}

/// The last 50 turns that failed, newest first
#[utoipa::path(get, path = "/api/v1/console/errors", tag = "Console", responses((status = 200, body = RecentErrors)))]
async fn list_errors(State(api): State<Api>, Language(lang): Language) -> Result<Json<RecentErrors>> {
    let mut data = Vec::new();
    for turn in api.store.failed_turns(None, SHOWN_ERRORS).await? {
        data.push(TurnError {
            at: turn.at.rfc3339(),
            conversation: ChatRef::look_up(&api, &turn.conversation).await?,
            gateway: turn.gateway.to_string(),
            code: turn.failure.code(),
            text: turn.failure.describe(lang),
        });
    }
    Ok(Json(RecentErrors { data }))
}
