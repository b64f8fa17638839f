//! `POST /api/reload`

use super::{
    Api, Routes,
    error::{ApiError, Result},
};
use axum::{Json, extract::State, http::StatusCode};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(reload))
}

#[derive(Serialize, ToSchema)]
struct Reloaded {
    /// The changed keys that keep their old values until a restart.
    needs_restart: Vec<String>,
}

/// Read the settings again, in this process
#[utoipa::path(post, path = "/api/reload", tag = "Monitoring", responses(
    (status = 200, body = Reloaded),
    (status = 422, description = "The settings have a mistake, and the old ones stay in force"),
))]
async fn reload(State(api): State<Api>) -> Result<Json<Reloaded>> {
    let needs_restart = (api.reload)()
        .await
        .map_err(|error| ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "BAD_SETTINGS", format!("{error:#}")))?;
    Ok(Json(Reloaded { needs_restart }))
}
