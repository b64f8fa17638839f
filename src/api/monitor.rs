//! What load balancers and Prometheus ask.

use super::{Api, Routes};
use crate::store;
use axum::{
    Json,
    extract::State,
    http::{StatusCode, header},
    response::IntoResponse,
};
use metrics::gauge;
use serde::Serialize;
use std::{collections::BTreeMap, time::Duration};
use tokio::time::timeout;
use utoipa::ToSchema;
use utoipa_axum::routes;

/// A database that hangs must not hang the probe that would tell of it.
const DATABASE_DEADLINE: Duration = Duration::from_secs(3);

/// These need no token.
pub fn probes() -> Routes {
    Routes::default().routes(routes!(health)).routes(routes!(ready))
}

pub fn routes() -> Routes {
    Routes::default().routes(routes!(prometheus))
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
enum Condition {
    Ok,
    Draining,
    NotReady,
}

#[derive(Serialize, ToSchema)]
struct Liveness {
    status: Condition,
}

#[derive(Serialize, ToSchema)]
struct Readiness {
    status: Condition,
    database: bool,
    /// Whether each channel hears its platform.
    channels: BTreeMap<String, bool>,
}

/// Whether the process is alive
#[utoipa::path(get, path = "/health", tag = "Monitoring", responses((status = 200, body = Liveness)))]
async fn health(State(api): State<Api>) -> Json<Liveness> {
    Json(Liveness { status: if api.store.bus().is_draining() { Condition::Draining } else { Condition::Ok } })
}

/// Whether the database answers and every channel hears
#[utoipa::path(get, path = "/ready", tag = "Monitoring", responses(
    (status = 200, body = Readiness),
    (status = 503, body = Readiness, description = "Not ready, or draining"),
))]
async fn ready(State(api): State<Api>) -> (StatusCode, Json<Readiness>) {
    let database = matches!(timeout(DATABASE_DEADLINE, api.store.ping()).await, Ok(Ok(())));
    let channels: BTreeMap<_, _> =
        api.channels.iter().map(|(id, channel)| (id.to_string(), channel.health().now().is_ready())).collect();
    let status = if api.store.bus().is_draining() {
        Condition::Draining
    } else if database && channels.values().all(|hears| *hears) {
        Condition::Ok
    } else {
        Condition::NotReady
    };
    let code = if status == Condition::Ok { StatusCode::OK } else { StatusCode::SERVICE_UNAVAILABLE };
    (code, Json(Readiness { status, database, channels }))
}

/// Metrics in Prometheus's text format
#[utoipa::path(get, path = "/metrics", tag = "Monitoring", responses((status = 200, body = String)))]
async fn prometheus(State(api): State<Api>) -> impl IntoResponse {
    let is_up = matches!(timeout(DATABASE_DEADLINE, gauge_backlog(&api)).await, Ok(Ok(())));
    gauge!("goalpost_database_up").set(u8::from(is_up));
    for (id, channel) in &api.channels {
        let hearing = channel.health().now();
        let last_poll = hearing.last_heard.unwrap_or_default().0 as f64 / 1000.0;
        gauge!("goalpost_channel_ready", "channel" => id.to_string()).set(u8::from(hearing.is_ready()));
        gauge!("goalpost_channel_last_poll_timestamp_seconds", "channel" => id.to_string()).set(last_poll);
    }
    ([(header::CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")], api.metrics.render())
}

async fn gauge_backlog(api: &Api) -> store::Result<()> {
    let (queued, outbox) = (api.store.queue_depth().await?, api.store.outbox_counts().await?);
    gauge!("goalpost_queue_depth").set(queued as f64);
    gauge!("goalpost_owed_replies").set(outbox.owed as f64);
    gauge!("goalpost_parked_replies").set(outbox.parked as f64);
    Ok(())
}
