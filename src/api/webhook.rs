//! Calls from a platform. The channel checks the platform's own secret, so they need no token.

use super::{
    Api,
    error::{ApiError, Result},
    extract::{InPath, RawBody},
};
use crate::{channel::HookError, chat::ChannelId};
use axum::{
    Router,
    extract::State,
    http::{HeaderMap, StatusCode},
    routing::post,
};

pub fn routes() -> Router<Api> {
    Router::new().route("/{channel}/webhook", post(receive))
}

async fn receive(
    State(api): State<Api>,
    InPath(channel): InPath<ChannelId>,
    headers: HeaderMap,
    RawBody(body): RawBody,
) -> Result<()> {
    let received = match api.channels.get(&channel) {
        Some(channel) => channel.receive(api.manager.clone(), &headers, &body).await,
        None => Err(HookError::NotSetUp),
    };
    received.map_err(|error| match error {
        HookError::NotSetUp => ApiError::not_found("WEBHOOK_NOT_FOUND", "No webhook is set up for this channel."),
        HookError::WrongSecret => {
            ApiError::new(StatusCode::UNAUTHORIZED, "UNAUTHORIZED", "The webhook's secret is missing or wrong.")
        }
        HookError::Unavailable => ApiError::store_unavailable(),
    })
}
