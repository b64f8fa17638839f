//! The HTTP server. It is a channel: what it is sent goes to the manager, and it answers from the stored events.

mod agents;
mod auth;
mod console;
mod error;
mod extract;
mod feed;
mod goals;
mod listing;
mod memories;
mod monitor;
mod notify;
mod openai;
mod openapi;
mod outcome;
mod reload;
mod schedules;
mod session;
mod webhook;

pub use console::{GoalSummary, goal_state_text};
pub use error::ApiError;
pub use extract::{read_body, read_object, read_query};
pub use listing::{PageQuery, time_and_id};
pub use openai::CompletionRequest;
pub use session::{CallCursor, ChatRequest, Incoming, MessageQuery, NewSession, action, is_id};

use crate::{channel::Channels, config::Secret, manager::Manager, store::Store};
use axum::{
    Json, Router,
    extract::DefaultBodyLimit,
    http::{HeaderValue, header},
    middleware,
    response::Response,
    routing::get,
};
use futures_util::future::BoxFuture;
use metrics_exporter_prometheus::PrometheusHandle;
use std::sync::{Arc, LazyLock};
use tokio_util::sync::CancellationToken;
use utoipa_axum::router::OpenApiRouter;

pub struct Context {
    pub store: Store,
    pub manager: Arc<Manager>,
    pub channels: Channels,
    /// Reads the settings again, and gives the keys that need a restart.
    pub reload: Box<dyn Fn() -> BoxFuture<'static, anyhow::Result<Vec<String>>> + Send + Sync>,
    pub token: Secret,
    pub metrics: PrometheusHandle,
    /// Ends every stream.
    pub stop: CancellationToken,
}

type Api = Arc<Context>;
type Routes = OpenApiRouter<Api>;

/// Built on first use, so that an idle server does not hold it.
static DOCUMENT: LazyLock<utoipa::openapi::OpenApi> =
    LazyLock::new(|| openapi::document(monitor::probes().into_openapi(), guarded_routes().into_openapi()));

pub fn router(context: Context) -> Router {
    let api = Arc::new(context);
    let guarded = Router::from(guarded_routes())
        .route("/openapi.json", get(async || Json(&*DOCUMENT)))
        .fallback(error::no_such_route)
        .method_not_allowed_fallback(error::wrong_method)
        .layer(middleware::from_fn_with_state(api.clone(), auth::require_token));
    let open = Router::from(monitor::probes())
        .merge(webhook::routes())
        .merge(console::pages())
        .method_not_allowed_fallback(error::wrong_method);
    open.merge(guarded)
        .layer(DefaultBodyLimit::max(extract::BODY_LIMIT))
        .layer(middleware::from_fn(error::reshape))
        .layer(middleware::map_response(keep_private))
        .with_state(api)
}

fn guarded_routes() -> Routes {
    session::routes()
        .merge(goals::routes())
        .merge(schedules::routes())
        .merge(memories::routes())
        .merge(openai::routes())
        .merge(notify::routes())
        .merge(monitor::routes())
        .merge(reload::routes())
        .merge(console::routes())
}

/// The console loads its own files and calls its own server. Nothing else is allowed, on any response.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'";

async fn keep_private(mut response: Response) -> Response {
    for (name, value) in [
        (header::CONTENT_SECURITY_POLICY, CONTENT_POLICY),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ] {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}
