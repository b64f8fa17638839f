//! Approvals: their record, and deciding them.

use super::{ActiveSession, AnySession, SessionPath};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{Body, Caller, InPath, InQuery, check_length},
        feed::{Feed, Item},
        listing::{PageQuery, cursor_at, time_and_id},
    },
    chat::*,
    store::Conversation,
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const LONGEST_REMARK: usize = 4000;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_approvals)).routes(routes!(approve)).routes(routes!(reject))
}

#[derive(Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
#[schema(as = ApprovalStatus)]
pub enum Status {
    Pending,
    Approved,
    Rejected,
    Expired,
}

impl From<ApprovalStatus> for Status {
    fn from(status: ApprovalStatus) -> Self {
        match status {
            ApprovalStatus::Pending => Self::Pending,
            ApprovalStatus::Approved => Self::Approved,
            ApprovalStatus::Rejected => Self::Rejected,
            ApprovalStatus::Expired => Self::Expired,
        }
    }
}

#[derive(Serialize, ToSchema)]
#[schema(as = Approval)]
pub struct ApprovalView {
    id: String,
    tool_call_id: String,
    tool_name: String,
    arguments: Value,
    status: Status,
    created_at: String,
    expires_at: Option<String>,
    decided_by: Option<String>,
    decided_at: Option<String>,
    /// The comment on an approval, or the reason for a rejection.
    comment: Option<String>,
}

impl ApprovalView {
    pub fn of(approval: &Approval) -> Self {
        Self {
            id: approval.id.to_string(),
            tool_call_id: approval.call.id.clone(),
            tool_name: approval.call.name.clone(),
            arguments: approval.call.arguments.clone(),
            status: approval.status.into(),
            created_at: approval.created_at.rfc3339(),
            expires_at: approval.expires_at.map(Time::rfc3339),
            decided_by: approval.decided_by.clone(),
            decided_at: approval.decided_at.map(Time::rfc3339),
            comment: approval.comment.clone(),
        }
    }
}

#[derive(Serialize, ToSchema)]
struct Approvals {
    approvals: Vec<ApprovalView>,
    total: usize,
    /// Only in a page.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_more: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ApprovalQuery {
    /// `pending` unless given. `all` is the history.
    #[param(inline)]
    status: Option<Filter>,
}

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum Filter {
    Pending,
    Approved,
    Rejected,
    Expired,
    All,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct ApprovalPath {
    approval_id: String,
}

#[derive(Deserialize, ToSchema)]
struct Approve {
    #[schema(max_length = 4000)]
    comment: Option<String>,
}

#[derive(Deserialize, ToSchema)]
struct Reject {
    /// The model is told.
    #[schema(max_length = 4000)]
    reason: Option<String>,
}

/// List approvals, oldest first
///
/// All of them, unless `limit` or `cursor` is given. A page of one decided status may hold fewer than `limit`, or none.
#[utoipa::path(get, path = "/api/v1/sessions/{id}/approvals", tag = "Approvals", params(SessionPath, ApprovalQuery, PageQuery), responses(
    (status = 200, body = Approvals),
))]
async fn list_approvals(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    InQuery(query): InQuery<ApprovalQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Approvals>> {
    let wanted = match query.status.unwrap_or(Filter::Pending) {
        Filter::Pending => Some(ApprovalStatus::Pending),
        Filter::Approved => Some(ApprovalStatus::Approved),
        Filter::Rejected => Some(ApprovalStatus::Rejected),
        Filter::Expired => Some(ApprovalStatus::Expired),
        Filter::All => None,
    };
    let only_pending = wanted == Some(ApprovalStatus::Pending);
    let (found, next) = if page.is_given() {
        let (size, after) = (page.size()?, page.cursor(time_and_id)?.unwrap_or_default());
        api.store.approvals_after(&conversation.id, only_pending, after, size).await?
    } else if only_pending {
        (api.store.pending_approvals_in(&conversation.id).await?, None)
    } else {
        (api.store.approvals(&conversation.id, Time::default()).await?, None)
    };
    let matching = found.iter().filter(|approval| wanted.is_none_or(|status| approval.status == status));
    let approvals: Vec<_> = matching.map(ApprovalView::of).collect();
    let next_cursor = next.map(|(at, id)| cursor_at(at, &id));
    let has_more = page.is_given().then_some(next_cursor.is_some());
    Ok(Json(Approvals { total: approvals.len(), approvals, has_more, next_cursor }))
}

/// Approve a tool call
///
/// The reply comes once the decision is stored. The run goes on in the session's events.
#[utoipa::path(post, path = "/api/v1/sessions/{id}/approvals/{approval_id}/approve", tag = "Approvals",
    params(SessionPath, ApprovalPath, Caller), request_body = Option<Approve>, responses(
    (status = 200, body = ApprovalView),
    (status = 409, description = "APPROVAL_NOT_PENDING"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
))]
async fn approve(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    InPath(path): InPath<ApprovalPath>,
    caller: Caller,
    Body(Approve { comment }): Body<Approve>,
) -> Result<Json<ApprovalView>> {
    decide(&api, &conversation, &path.approval_id, &caller, Decision::Approve, comment).await
}

/// Reject a tool call
///
/// The reply comes once the decision is stored. The model is told, and carries on in the session's events.
#[utoipa::path(post, path = "/api/v1/sessions/{id}/approvals/{approval_id}/reject", tag = "Approvals",
    params(SessionPath, ApprovalPath, Caller), request_body = Option<Reject>, responses(
    (status = 200, body = ApprovalView),
    (status = 409, description = "APPROVAL_NOT_PENDING"),
    (status = 410, description = "SESSION_NOT_ACTIVE"),
))]
async fn reject(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    InPath(path): InPath<ApprovalPath>,
    caller: Caller,
    Body(Reject { reason }): Body<Reject>,
) -> Result<Json<ApprovalView>> {
    decide(&api, &conversation, &path.approval_id, &caller, Decision::Reject, reason).await
}

async fn decide(
    api: &Api,
    conversation: &Conversation,
    id: &str,
    caller: &Caller,
    decision: Decision,
    text: Option<String>,
) -> Result<Json<ApprovalView>> {
    let approval = find(api, conversation, id).await?;
    // With a key, this may be a retry of the very request that decided it.
    let approval = if caller.key.is_some() { approval } else { still_pending(approval)? };
    let wanted = if decision.approves() { ApprovalStatus::Approved } else { ApprovalStatus::Rejected };
    let ours = EventKind::ApprovalResponse { approval: approval.id.clone(), status: wanted };
    let content = Content::Decide(approval.id, decision, remark(text)?);
    let mut feed = Feed::submit(api, &conversation.address, caller, content).await?;
    // The first decision wins, and only its request carries the response.
    while let Some(item) = feed.next().await {
        if matches!(item?, Item::Stored(event) if event.kind == ours) {
            return Ok(Json(ApprovalView::of(&find(api, conversation, id).await?)));
        }
    }
    Err(not_pending())
}

pub async fn find(api: &Api, conversation: &Conversation, id: &str) -> Result<Approval> {
    // PostgreSQL fails on a NUL in text.
    let approval = if id.contains(char::is_control) { None } else { api.store.approval(&conversation.id, id).await? };
    approval.ok_or_else(|| ApiError::not_found("APPROVAL_NOT_FOUND", "This session has no such approval."))
}

pub fn still_pending(approval: Approval) -> Result<Approval> {
    if approval.status == ApprovalStatus::Pending { Ok(approval) } else { Err(not_pending()) }
}

fn not_pending() -> ApiError {
    ApiError::conflict("APPROVAL_NOT_PENDING", "The approval has been decided already, or has expired.")
}

pub fn remark(text: Option<String>) -> Result<Option<String>> {
    check_length("comment` or `reason", text.as_deref().unwrap_or_default(), LONGEST_REMARK)?;
    Ok(text.filter(|text| !text.trim().is_empty()))
}
