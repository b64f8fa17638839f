//! The operator's console: a page that holds no data, and the routes that it calls with the token.

mod conversations;
mod overview;
mod pages;

pub use pages::pages;

use super::{
    Api,
    error::{ApiError, Result},
    extract::{InPath, conversation_id},
};
use crate::audit;
use axum::{
    Json, Router,
    extract::State,
    routing::{get, post},
};
use serde::Serialize;
use serde_json::Value;

pub fn routes() -> Router<Api> {
    let routes = Router::new()
        .route("/overview", get(overview::show))
        .route("/pairings/{code}", post(overview::decide_pairing))
        .route("/parked/retry", post(overview::retry_parked))
        .route("/conversations", get(conversations::list))
        .route("/conversations/{id}", get(conversations::show))
        .route("/conversations/{id}/press", post(conversations::press))
        .route("/audit", get(list_chains))
        .route("/audit/{chain}", get(show_chain));
    Router::new().nest("/api/v1/console", routes)
}

#[derive(Serialize)]
struct Chains {
    enabled: bool,
    chains: Vec<Chain>,
}

#[derive(Serialize)]
struct Chain {
    id: String,
    conversation: String,
}

async fn list_chains(State(api): State<Api>) -> Result<Json<Chains>> {
    let chains = audit::chains(&api.store).await?.into_iter();
    let chains = chains.map(|(id, conversation)| Chain { id, conversation: conversation.to_string() }).collect();
    Ok(Json(Chains { enabled: api.settings.audit.enabled, chains }))
}

async fn show_chain(State(api): State<Api>, InPath(chain): InPath<String>) -> Result<Json<Vec<Value>>> {
    let chain = conversation_id(&chain).ok_or_else(|| ApiError::not_found("NOT_FOUND", "There is no such chain."))?;
    Ok(Json(audit::records(&api.store, &chain).await?))
}
