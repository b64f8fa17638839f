//! Goal routes in DeerFlow's shape. A session's id names its current thread. They save, and start no run.

use super::{
    Api, Routes,
    error::{ApiError, Result},
    extract::{Body, Caller, check_length},
    feed::Feed,
    outcome::Outcome,
    session::{self, ActiveSession, AnySession, SessionPath},
};
use crate::{chat::*, store::Conversation};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

/// DeerFlow's ceiling. `/goal budget` can go higher.
const MOST_CONTINUATIONS: u32 = 8;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(get_goal, set_goal, clear_goal)).routes(routes!(write_goal_from_chat))
}

#[derive(Deserialize, ToSchema)]
struct NewGoal {
    #[schema(min_length = 1, max_length = 4000)]
    objective: String,
    #[schema(maximum = 8)]
    max_continuations: Option<u32>,
}

#[derive(Deserialize, ToSchema)]
struct Guidance {
    #[schema(max_length = 500)]
    guidance: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct GoalReply {
    /// Null once the goal is met.
    goal: Option<GoalView>,
    /// The goal that was met.
    #[serde(skip_serializing_if = "Option::is_none")]
    goal_outcome: Option<GoalView>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Goal)]
pub struct GoalView {
    objective: String,
    /// `active`, or `achieved`.
    status: &'static str,
    /// `saved`, `running`, `waiting`, `met`, or why work stopped, such as `paused` or `out_of_budget`.
    state: &'static str,
    criteria: Vec<CriterionView>,
    checks: Vec<CheckView>,
    /// While its state is `waiting`.
    #[serde(skip_serializing_if = "Option::is_none")]
    waiting_until: Option<String>,
    /// Who took it as it was, with `/goal done`.
    #[serde(skip_serializing_if = "Option::is_none")]
    accepted_by: Option<String>,
    created_at: String,
    updated_at: String,
    continuation_count: u32,
    max_continuations: u32,
    no_progress_count: u32,
    max_no_progress_continuations: u32,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Criterion)]
struct CriterionView {
    text: String,
    /// The quote that shows it met.
    evidence: Option<String>,
    /// Why it was last found met, or not.
    reason: Option<String>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Check)]
struct CheckView {
    command: String,
    /// False while it is only proposed.
    accepted: bool,
    /// Null until it has been run.
    passed: Option<bool>,
}

impl GoalView {
    pub fn of(api: &Api, goal: &Goal) -> Self {
        let (criteria, settings) = (goal.plan.criteria.iter().cloned(), api.manager.settings());
        let check = |Check { command, set_by, result }| CheckView {
            command,
            accepted: set_by.is_some(),
            passed: result.map(|result| result.has_passed),
        };
        Self {
            objective: goal.plan.objective.clone(),
            status: if goal.state == GoalState::Met { "achieved" } else { "active" },
            state: goal.state.name(),
            criteria: criteria
                .map(|Criterion { text, evidence, reason, .. }| CriterionView { text, evidence, reason })
                .collect(),
            checks: goal.plan.checks.iter().cloned().map(check).collect(),
            waiting_until: if let GoalState::Waiting(until, _) = goal.state { Some(until.rfc3339()) } else { None },
            accepted_by: if let Some(Closure::Accepted(name)) = &goal.closure { Some(name.clone()) } else { None },
            created_at: goal.created_at.rfc3339(),
            updated_at: goal.updated_at.rfc3339(),
            continuation_count: goal.spent.continuations,
            max_continuations: goal.budget.within(settings.goals.ceiling()).continuations,
            no_progress_count: goal.stalls,
            max_no_progress_continuations: settings.goals.stalls,
        }
    }
}

fn reply(api: &Api, conversation: &Conversation) -> Json<GoalReply> {
    let view = |is_met| conversation.goal().filter(|goal| (goal.state == GoalState::Met) == is_met);
    let [goal, goal_outcome] = [false, true].map(|is_met| view(is_met).map(|goal| GoalView::of(api, goal)));
    Json(GoalReply { goal, goal_outcome })
}

/// Read the goal
#[utoipa::path(get, path = "/api/threads/{id}/goal", tag = "Goals", params(SessionPath), responses(
    (status = 200, body = GoalReply),
))]
async fn get_goal(State(api): State<Api>, AnySession(conversation): AnySession) -> Json<GoalReply> {
    reply(&api, &conversation)
}

/// Save a goal
#[utoipa::path(put, path = "/api/threads/{id}/goal", tag = "Goals", params(SessionPath, Caller), request_body = NewGoal, responses(
    (status = 200, body = GoalReply),
    (status = 409, description = "A run is in flight, or an approval is pending"),
    (status = 410, description = "The session has ended"),
    (status = 502, description = "The gateway did not take it"),
))]
async fn set_goal(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    caller: Caller,
    Body(NewGoal { objective, max_continuations: continuations }): Body<NewGoal>,
) -> Result<Json<GoalReply>> {
    check_length("objective", &objective, MAX_OBJECTIVE_CHARS)?;
    if continuations.is_some_and(|count| count > MOST_CONTINUATIONS) {
        return Err(ApiError::invalid(format!("`max_continuations` must be from 0 to {MOST_CONTINUATIONS}.")));
    }
    let objective = objective.split_whitespace().collect::<Vec<_>>().join(" ");
    if objective.is_empty() {
        let message = "`objective` is blank. Say what is to be done.";
        return Err(ApiError::new(StatusCode::UNPROCESSABLE_ENTITY, "BLANK_OBJECTIVE", message));
    }
    write(&api, &conversation, &caller, GoalWrite::Set { objective, continuations }).await
}

/// Clear the goal
#[utoipa::path(delete, path = "/api/threads/{id}/goal", tag = "Goals", params(SessionPath, Caller), responses(
    (status = 200, body = GoalReply),
    (status = 409, description = "A run is in flight, or an approval is pending"),
    (status = 410, description = "The session has ended"),
))]
async fn clear_goal(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    caller: Caller,
) -> Result<Json<GoalReply>> {
    write(&api, &conversation, &caller, GoalWrite::Clear).await
}

/// Write a goal from the conversation, and save it
#[utoipa::path(post, path = "/api/threads/{id}/goal/from-chat", tag = "Goals", params(SessionPath, Caller), request_body = Option<Guidance>, responses(
    (status = 200, body = GoalReply),
    (status = 403, description = "The model may not be used"),
    (status = 409, description = "A run is in flight; `approval_pending`; `goal_changed`"),
    (status = 410, description = "The session has ended"),
    (status = 422, description = "`no_context`, `pending_clarification` or `unclear`; the guidance is too long"),
    (status = 429, description = "A daily token limit is used up"),
    (status = 502, description = "`synthesis_failed`"),
    (status = 504, description = "No answer in time. The goal may still be saved"),
))]
async fn write_goal_from_chat(
    State(api): State<Api>,
    ActiveSession(conversation): ActiveSession,
    caller: Caller,
    Body(Guidance { guidance }): Body<Guidance>,
) -> Result<Json<GoalReply>> {
    check_length("guidance", guidance.as_deref().unwrap_or_default(), MAX_HINT_CHARS)?;
    let guidance = guidance.filter(|guidance| !guidance.trim().is_empty());
    write(&api, &conversation, &caller, GoalWrite::FromChat { guidance }).await
}

async fn write(api: &Api, conversation: &Conversation, caller: &Caller, change: GoalWrite) -> Result<Json<GoalReply>> {
    let verb = if matches!(change, GoalWrite::Clear) { "Clear" } else { "Set" };
    let outcome = Outcome::of(Feed::submit(api, &conversation.address, caller, Content::Goal(change)).await?).await?;
    let (status, code) = match outcome.finish {
        Finish::Stop => return Ok(reply(api, &session::load(api, &conversation.address.chat).await?)),
        Finish::GoalRefused(refusal) => match refusal {
            GoalRefusal::Busy => {
                // DeerFlow's clients know this refusal by its words.
                let message = format!("Thread has a run in flight. {verb} the goal after the run finishes.");
                return Err(ApiError::conflict("BUSY", message));
            }
            GoalRefusal::ApprovalPending => (StatusCode::CONFLICT, "approval_pending"),
            GoalRefusal::GoalChanged => (StatusCode::CONFLICT, "goal_changed"),
            GoalRefusal::NoThread | GoalRefusal::NoContext => (StatusCode::UNPROCESSABLE_ENTITY, "no_context"),
            GoalRefusal::PendingClarification => (StatusCode::UNPROCESSABLE_ENTITY, "pending_clarification"),
            GoalRefusal::Unclear => (StatusCode::UNPROCESSABLE_ENTITY, "unclear"),
            GoalRefusal::ModelDenied => (StatusCode::FORBIDDEN, "MODEL_DENIED"),
            GoalRefusal::OverBudget => (StatusCode::TOO_MANY_REQUESTS, "BUDGET_EXCEEDED"),
            GoalRefusal::SynthesisFailed | GoalRefusal::NoModel => (StatusCode::BAD_GATEWAY, "synthesis_failed"),
            GoalRefusal::Unreachable | GoalRefusal::Rejected => (StatusCode::BAD_GATEWAY, "BACKEND_FAILED"),
        },
        Finish::Unknown => (StatusCode::GATEWAY_TIMEOUT, "OUTCOME_UNKNOWN"),
        _ => (StatusCode::CONFLICT, "REFUSED"),
    };
    Err(ApiError::new(status, code, outcome.text()))
}
