//! What waits for the operator, and deciding it.

use super::{
    health::{self, ChannelHealth, GatewayHealth},
    requests::Language,
    views::{ChatRef, PendingApproval, PersonRef},
};
use crate::{
    api::{
        Api, Routes, agents,
        error::{ApiError, Result},
        extract::{Body, InPath, conversation_id},
    },
    i18n::Lang,
    manager::People,
    store::ParkedReply,
};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use std::collections::HashSet;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

/// The longest that each list gets. The counts are of everything.
const SHOWN: u8 = 100;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_overview)).routes(routes!(decide_pairing)).routes(routes!(retry_parked))
}

#[derive(Serialize, ToSchema)]
struct Overview {
    version: &'static str,
    agent: String,
    queued_turns: i64,
    owed_replies: i64,
    parked_replies: i64,
    channels: Vec<ChannelHealth>,
    gateways: Vec<GatewayHealth>,
    approvals: Vec<PendingApproval>,
    pairings: Vec<PairingRequest>,
    parked: Vec<StuckReply>,
}

#[derive(Serialize, ToSchema)]
struct PairingRequest {
    code: String,
    person: PersonRef,
    expires_at: String,
}

#[derive(Serialize, ToSchema)]
struct StuckReply {
    conversation: ChatRef,
    position: i64,
    created_at: String,
    /// Its start.
    text: String,
    reason: String,
}

/// What waits for the operator, and how the channels and gateways are doing
#[utoipa::path(get, path = "/api/v1/console/overview", tag = "Console", responses((status = 200, body = Overview)))]
async fn get_overview(State(api): State<Api>, Language(lang): Language) -> Result<Json<Overview>> {
    let (outbox, mut replies) = api.store.survey_outbox().await?;
    replies.truncate(SHOWN.into());
    let mut parked = Vec::new();
    for ParkedReply { conversation, position, created_at, text, reason } in replies {
        let conversation = ChatRef::look_up(&api, &conversation).await?;
        parked.push(StuckReply { conversation, position, created_at: created_at.rfc3339(), text, reason });
    }
    let agent = agents::default_name(&api.manager.settings());
    Ok(Json(Overview {
        version: env!("CARGO_PKG_VERSION"),
        agent,
        queued_turns: api.store.queue_depth().await?,
        owed_replies: outbox.owed,
        parked_replies: outbox.parked,
        channels: health::channels(&api),
        gateways: health::gateways(&api, lang).await?,
        approvals: approvals(&api, lang).await?,
        pairings: pairings(&api).await?,
        parked,
    }))
}

async fn approvals(api: &Api, lang: Lang) -> Result<Vec<PendingApproval>> {
    let (mut seen, mut approvals) = (HashSet::new(), Vec::new());
    for id in api.store.awaiting_approval(SHOWN.into()).await? {
        if seen.insert(id.clone())
            && let Some(conversation) = api.store.conversation(&id).await?
        {
            approvals.extend(PendingApproval::all_in(api, &conversation, lang));
        }
    }
    Ok(approvals)
}

async fn pairings(api: &Api) -> Result<Vec<PairingRequest>> {
    let requests = api.store.pairings().await?.into_iter().filter_map(|pairing| {
        // The code that makes the first admin has no applicant, and is not for approving.
        let person = PersonRef::of(&pairing.applicant?.sender);
        Some(PairingRequest { code: pairing.code, person, expires_at: pairing.expires_at.rfc3339() })
    });
    Ok(requests.take(SHOWN.into()).collect())
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct PairingPath {
    code: String,
}

#[derive(Deserialize, ToSchema)]
struct PairingDecision {
    approve: bool,
}

/// Let a stranger in, or turn them away
#[utoipa::path(post, path = "/api/v1/console/pairings/{code}", tag = "Console", params(PairingPath), request_body = PairingDecision, responses(
    (status = 204, description = "Decided"),
))]
async fn decide_pairing(
    State(api): State<Api>,
    InPath(PairingPath { code }): InPath<PairingPath>,
    Body(PairingDecision { approve }): Body<PairingDecision>,
) -> Result<StatusCode> {
    let applicant = People::new(&api.store, &api.manager.services().audit).decide(&code, approve, None).await?;
    let missing = || ApiError::not_found("PAIRING_NOT_FOUND", "The code has been used, or has expired.");
    applicant.map(|_| StatusCode::NO_CONTENT).ok_or_else(missing)
}

#[derive(Deserialize, ToSchema)]
struct ParkedRetry {
    conversation: String,
    position: i64,
}

/// Try a parked reply again
#[utoipa::path(post, path = "/api/v1/console/parked/retry", tag = "Console", request_body = ParkedRetry, responses(
    (status = 204, description = "It is owed again"),
    (status = 404, description = "REPLY_NOT_FOUND"),
))]
async fn retry_parked(State(api): State<Api>, Body(retry): Body<ParkedRetry>) -> Result<StatusCode> {
    match conversation_id(&retry.conversation) {
        Some(id) if api.store.retry_parked(Some((&id, retry.position))).await? > 0 => Ok(StatusCode::NO_CONTENT),
        _ => Err(ApiError::not_found("REPLY_NOT_FOUND", "That reply is not parked.")),
    }
}
