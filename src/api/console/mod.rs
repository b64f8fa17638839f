//! The operator's console: a page that holds no data, and the routes that it calls with the token.

mod audit;
mod conversations;
mod overview;
mod pages;

pub use pages::pages;

use super::Api;
use axum::{
    Router,
    routing::{get, post},
};

pub fn routes() -> Router<Api> {
    let routes = Router::new()
        .route("/overview", get(overview::show))
        .route("/pairings/{code}", post(overview::decide_pairing))
        .route("/parked/retry", post(overview::retry_parked))
        .route("/conversations", get(conversations::list))
        .route("/conversations/{id}", get(conversations::show))
        .route("/conversations/{id}/press", post(conversations::press))
        .route("/audit", get(audit::list))
        .route("/audit/{chain}", get(audit::show));
    Router::new().nest("/api/v1/console", routes)
}
