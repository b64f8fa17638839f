//! How the channels are doing, and what waits for the operator.

use super::conversations::Pending;
use crate::{
    api::{
        Api, agents,
        error::{ApiError, Result},
        extract::{Body, InPath, conversation_id},
    },
    chat::{Time, clip},
    config::scrub,
    manager::People,
};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};

/// The longest that each list gets. The counts are of everything.
const SHOWN: u8 = 100;
const EXCERPT: usize = 500;

#[derive(Serialize)]
pub struct Overview {
    version: &'static str,
    agent: String,
    queued_turns: i64,
    owed_replies: i64,
    parked_replies: i64,
    channels: Vec<ChannelView>,
    approvals: Vec<Pending>,
    pairings: Vec<PairingView>,
    parked: Vec<ParkedView>,
}

#[derive(Serialize)]
struct ChannelView {
    id: String,
    ready: bool,
    standing_by: bool,
    last_heard: Option<String>,
    problem: Option<String>,
}

#[derive(Serialize)]
struct PairingView {
    code: String,
    name: String,
    user: String,
    expires_at: String,
}

#[derive(Serialize)]
struct ParkedView {
    conversation: String,
    position: i64,
    created_at: String,
    text: String,
    reason: String,
}

pub async fn show(State(api): State<Api>) -> Result<Json<Overview>> {
    let store = &api.store;
    let (outbox, parked) = store.survey_outbox().await?;
    let approvals = store.pending_approvals(SHOWN.into()).await?;
    let pairings = store.pairings().await?.into_iter().filter_map(|pairing| {
        // The code that makes the first admin has no applicant, and is not for approving.
        let sender = pairing.applicant?.sender;
        let expires_at = pairing.expires_at.rfc3339();
        Some(PairingView { code: pairing.code, name: sender.name, user: sender.id.to_string(), expires_at })
    });
    let pairings = pairings.take(SHOWN.into()).collect();
    let parked = parked.into_iter().take(SHOWN.into()).map(|reply| ParkedView {
        conversation: reply.conversation.to_string(),
        position: reply.position,
        created_at: reply.created_at.rfc3339(),
        text: clip(&reply.text, EXCERPT),
        reason: reply.reason,
    });
    let parked = parked.collect();
    Ok(Json(Overview {
        version: env!("CARGO_PKG_VERSION"),
        agent: agents::default_name(&api.manager.settings()),
        queued_turns: store.queue_depth().await?,
        owed_replies: outbox.owed,
        parked_replies: outbox.parked,
        channels: channels(&api),
        approvals: approvals.iter().map(|(conversation, approval)| Pending::of(conversation, approval)).collect(),
        pairings,
        parked,
    }))
}

fn channels(api: &Api) -> Vec<ChannelView> {
    let views = api.channels.iter().map(|(id, channel)| {
        let hearing = channel.health().now();
        ChannelView {
            id: id.to_string(),
            ready: hearing.is_ready(),
            standing_by: hearing.is_standing_by,
            last_heard: hearing.last_heard.map(Time::rfc3339),
            problem: hearing.problem.map(|problem| scrub(&problem).into_owned()),
        }
    });
    let mut views: Vec<_> = views.collect();
    views.sort_by(|a, b| a.id.cmp(&b.id));
    views
}

#[derive(Deserialize)]
pub struct PairingDecision {
    approve: bool,
}

pub async fn decide_pairing(
    State(api): State<Api>,
    InPath(code): InPath<String>,
    Body(PairingDecision { approve }): Body<PairingDecision>,
) -> Result<StatusCode> {
    let applicant = People::new(&api.store, &api.manager.services().audit).decide(&code, approve, None).await?;
    let missing = || ApiError::not_found("PAIRING_NOT_FOUND", "The code has been used, or has expired.");
    applicant.map(|_| StatusCode::NO_CONTENT).ok_or_else(missing)
}

#[derive(Deserialize)]
pub struct Retry {
    conversation: String,
    position: i64,
}

pub async fn retry_parked(State(api): State<Api>, Body(retry): Body<Retry>) -> Result<StatusCode> {
    match conversation_id(&retry.conversation) {
        Some(id) if api.store.retry_parked(Some((&id, retry.position))).await? > 0 => Ok(StatusCode::NO_CONTENT),
        _ => Err(ApiError::not_found("REPLY_NOT_FOUND", "That reply is not parked.")),
    }
}
