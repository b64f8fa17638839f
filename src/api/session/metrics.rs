//! One session's figures, over its whole life.

use super::{AnySession, SessionPath, UsageView};
use crate::{api::Routes, store::Timings};
use axum::Json;
use serde::Serialize;
use std::collections::BTreeMap;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(session_metrics))
}

#[derive(Serialize, ToSchema)]
#[schema(as = SessionMetrics)]
struct MetricsView {
    session_id: String,
    /// Of the requests that ran the agent.
    response_times: TimingsView,
    token_usage: UsageView,
    /// By tool. Past a hundred names, the rest count as `other`.
    tool_times: BTreeMap<String, TimingsView>,
    /// By `error_code`. Tool calls that failed are `TOOL_ERROR`.
    error_counts: BTreeMap<String, u64>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Timings)]
struct TimingsView {
    count: u32,
    total_ms: f64,
    average_ms: f64,
    max_ms: f64,
}

impl From<Timings> for TimingsView {
    fn from(Timings { count, total, longest }: Timings) -> Self {
        let [total_ms, max_ms] = [total, longest].map(|span| span.as_secs_f64() * 1000.0);
        Self { count, total_ms, average_ms: total_ms / f64::from(count.max(1)), max_ms }
    }
}

/// Response times, token use, tool times and error counts
#[utoipa::path(get, path = "/api/v1/sessions/{id}/metrics", tag = "Sessions", params(SessionPath), responses(
    (status = 200, body = MetricsView),
))]
async fn session_metrics(AnySession(conversation): AnySession) -> Json<MetricsView> {
    let metrics = conversation.session.unwrap_or_default().metrics;
    Json(MetricsView {
        session_id: conversation.address.chat.to_string(),
        response_times: metrics.responses.into(),
        token_usage: conversation.usage.into(),
        tool_times: metrics.tools.into_iter().map(|(tool, timings)| (tool, timings.into())).collect(),
        error_counts: metrics.errors,
    })
}
