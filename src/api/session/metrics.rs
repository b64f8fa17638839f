//! One session's figures, worked out from its stored events.

use super::{AnySession, SessionPath, UsageView};
use crate::{
    api::{Api, Routes, error::Result},
    chat::{EventKind, RequestId},
};
use axum::{Json, extract::State};
use serde::Serialize;
use std::{
    collections::{BTreeMap, HashSet},
    time::Duration,
};
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(session_metrics))
}

#[derive(Serialize, ToSchema)]
struct SessionMetrics {
    session_id: String,
    /// Of the requests that ran the agent.
    response_times: Timings,
    /// Over the session's whole life. The other figures reach back as far as its events are kept.
    token_usage: UsageView,
    /// By tool.
    tool_times: BTreeMap<String, Timings>,
    /// By `error_code`. Tool calls that failed are `TOOL_ERROR`.
    error_counts: BTreeMap<String, u64>,
}

#[derive(Default, Serialize, ToSchema)]
struct Timings {
    count: u32,
    total_ms: f64,
    average_ms: f64,
    max_ms: f64,
}

impl Timings {
    fn add(&mut self, took: Duration) {
        let millis = took.as_secs_f64() * 1000.0;
        self.count += 1;
        self.total_ms += millis;
        self.average_ms = self.total_ms / f64::from(self.count);
        self.max_ms = self.max_ms.max(millis);
    }
}

/// Response times, token use, tool times and error counts
#[utoipa::path(get, path = "/api/v1/sessions/{id}/metrics", tag = "Sessions", params(SessionPath), responses(
    (status = 200, body = SessionMetrics),
))]
async fn session_metrics(State(api): State<Api>, AnySession(conversation): AnySession) -> Result<Json<SessionMetrics>> {
    let mut figures = SessionMetrics {
        session_id: conversation.address.chat.to_string(),
        response_times: Timings::default(),
        token_usage: conversation.usage.into(),
        tool_times: BTreeMap::new(),
        error_counts: BTreeMap::new(),
    };
    let mut running = HashSet::<RequestId>::new();
    let mut after = 0;
    while after < conversation.last_event() {
        let events = api.store.events(&conversation.id, after).await?;
        after = events.last().map_or(i64::MAX, |event| event.number);
        for event in events {
            match event.kind {
                EventKind::Started => _ = running.insert(event.request),
                EventKind::Done { took, .. } if running.remove(&event.request) => figures.response_times.add(took),
                EventKind::Error { failure, .. } => *figures.error_counts.entry(failure.code()).or_default() += 1,
                EventKind::ToolResult(result) => {
                    figures.tool_times.entry(result.name).or_default().add(result.took);
                    if !result.success {
                        *figures.error_counts.entry("TOOL_ERROR".to_owned()).or_default() += 1;
                    }
                }
                _ => {}
            }
        }
    }
    Ok(Json(figures))
}
