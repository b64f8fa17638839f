//! Decisions that outlast one call, and withdrawing one.

use super::{
    requests::{AnyChat, ChatPath},
    views::{ChatRef, PersonRef},
};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::InPath,
    },
    chat::{Grant, GrantScope, UserId},
};
use axum::{extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const SHOWN_GRANTS: i64 = 200;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(withdraw_grant))
}

#[derive(Serialize, ToSchema)]
pub struct StandingGrant {
    id: String,
    conversation: ChatRef,
    /// Null for a goal that runs unattended.
    tool: Option<String>,
    site: Option<String>,
    /// False for "always reject".
    approves: bool,
    giver: Option<PersonRef>,
    /// Whose runs it is for. Null: everyone's in the thread.
    holder: Option<PersonRef>,
    given_at: String,
}

impl StandingGrant {
    /// Those that a person has given or holds.
    pub async fn all_of(api: &Api, person: &UserId) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for (conversation, grant) in api.store.grants_of(person, SHOWN_GRANTS).await? {
            let Grant { id, giver, holder, scope, approves, given_at } = grant;
            let (tool, site) = match scope {
                GrantScope::Tool(tool) => (Some(tool), None),
                GrantScope::Site { tool, site } => (Some(tool), Some(site.to_string())),
                GrantScope::Goal(_) => (None, None),
            };
            let holder = match holder {
                Some(holder) => Some(PersonRef::of(&api.store.person(&holder).await?.as_sender(&holder))),
                None => None,
            };
            let (conversation, giver) =
                (ChatRef::look_up(api, &conversation).await?, giver.as_ref().map(PersonRef::of));
            all.push(Self { id, conversation, tool, site, approves, giver, holder, given_at: given_at.rfc3339() });
        }
        Ok(all)
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct GrantPath {
    /// The `id` of one of a person's `grants`.
    grant_id: String,
}

/// Withdraw a grant
///
/// The next call that it would have decided is asked for, in a run that is under way too.
#[utoipa::path(delete, path = "/api/v1/console/conversations/{id}/grants/{grant_id}", tag = "Console", params(ChatPath, GrantPath), responses(
    (status = 204, description = "Withdrawn"),
    (status = 404, description = "GRANT_NOT_FOUND"),
))]
async fn withdraw_grant(
    State(api): State<Api>,
    AnyChat(conversation): AnyChat,
    InPath(GrantPath { grant_id }): InPath<GrantPath>,
) -> Result<StatusCode> {
    // PostgreSQL fails on a NUL in text.
    if !grant_id.contains(char::is_control) && api.manager.withdraw_grant(&conversation.id, &grant_id).await? {
        return Ok(StatusCode::NO_CONTENT);
    }
    Err(ApiError::not_found("GRANT_NOT_FOUND", "This conversation has no such grant. It may have ended."))
}
