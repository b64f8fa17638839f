//! The schedules of all chats and sessions. They are made there, with `/schedule` or by the agent.

use super::{
    Api, Routes,
    error::{ApiError, Result},
    extract::{Caller, InPath, InQuery, refuse_clash},
    listing::{Page, PageQuery, cursor_at, time_and_short_id},
};
use crate::{chat::*, config::scrub, i18n::Lang, store::ScheduleFilter};
use axum::{Json, extract::State, http::StatusCode};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_schedules))
        .routes(routes!(get_schedule, delete_schedule))
        .routes(routes!(pause_schedule))
        .routes(routes!(resume_schedule))
        .routes(routes!(run_schedule))
        .routes(routes!(stop_schedule))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct SchedulePath {
    id: String,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct ScheduleQuery {
    /// Such as `telegram:424242`.
    conversation: Option<String>,
    /// Such as `telegram:424242`.
    owner: Option<String>,
    /// `proposed`, `active`, `paused` or `ended`.
    #[param(value_type = Option<String>)]
    state: Option<ScheduleState>,
    /// `reminder`, `prompt`, `watch` or `goal`.
    #[param(value_type = Option<String>)]
    kind: Option<ScheduleKind>,
}

#[derive(Serialize, ToSchema)]
#[schema(as = Schedule)]
struct ScheduleView {
    id: String,
    /// Where it was made, and answers.
    conversation: String,
    /// The conversation that holds its runs, once it has had one.
    runs_in: String,
    /// What `/schedules` calls it there.
    number: i64,
    owner: String,
    owner_name: String,
    /// `reminder`, `prompt`, `watch` or `goal`.
    kind: &'static str,
    task: String,
    /// One of `at`, `cron` and `every_seconds` is set.
    at: Option<String>,
    cron: Option<String>,
    every_seconds: Option<u64>,
    timezone: String,
    /// `proposed`, `active`, `paused` or `ended`.
    state: &'static str,
    /// A run is under way, or waits for a person.
    running: bool,
    /// Null unless it is active.
    next_run_at: Option<String>,
    last_run_at: Option<String>,
    /// `succeeded`, `quiet`, `failed`, `stopped` or `skipped`.
    last_outcome: Option<&'static str>,
    /// As its chat was told, in that language. A run that succeeds clears it.
    last_error: Option<String>,
    /// In a row.
    failures: u32,
    created_at: String,
}

impl From<Schedule> for ScheduleView {
    fn from(schedule: Schedule) -> Self {
        let runs_in = schedule.runs_in().to_string();
        let (at, cron, every_seconds) = match schedule.order.timing {
            Timing::Once(at) => (Some(at.rfc3339()), None, None),
            Timing::Cron(expression) => (None, Some(expression), None),
            Timing::Every { period, .. } => (None, None, Some(period.as_secs())),
        };
        Self {
            id: schedule.id.to_string(),
            conversation: schedule.conversation.to_string(),
            runs_in,
            number: schedule.number,
            owner: schedule.owner.id.to_string(),
            owner_name: schedule.owner.name,
            kind: schedule.order.kind.into(),
            task: scrub(&schedule.order.task).into_owned(),
            at,
            cron,
            every_seconds,
            timezone: schedule.zone.to_string(),
            state: schedule.state.into(),
            running: schedule.is_running,
            next_run_at: schedule.due.map(Time::rfc3339),
            last_run_at: schedule.last_run.map(|(at, _)| at.rfc3339()),
            last_outcome: schedule.last_run.map(|(_, outcome)| outcome.into()),
            last_error: schedule.last_error.map(|error| scrub(&error).into_owned()),
            failures: schedule.failures,
            created_at: schedule.created_at.rfc3339(),
        }
    }
}

/// List schedules, newest first
#[utoipa::path(get, path = "/api/v1/schedules", tag = "Schedules", params(ScheduleQuery, PageQuery), responses(
    (status = 200, body = Page<ScheduleView>),
))]
async fn list_schedules(
    State(api): State<Api>,
    InQuery(query): InQuery<ScheduleQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<Page<ScheduleView>>> {
    let [conversation, owner] = [&query.conversation, &query.owner].map(|id| id.as_deref().unwrap_or_default().trim());
    if conversation.contains(char::is_control) || owner.contains(char::is_control) {
        return Err(ApiError::invalid("`conversation` and `owner` are ids, such as `telegram:424242`."));
    }
    let before = page.cursor(time_and_short_id)?;
    let filter = ScheduleFilter { conversation, owner, state: query.state, kind: query.kind };
    let before = before.unwrap_or((Time(i64::MAX), String::new()));
    let (schedules, next) = api.store.schedules_before(filter, before, page.size()?).await?;
    let data = schedules.into_iter().map(ScheduleView::from).collect();
    Ok(Json(Page::new(data, next.map(|(at, id)| cursor_at(at, &id)))))
}

/// Read a schedule
#[utoipa::path(get, path = "/api/v1/schedules/{id}", tag = "Schedules", params(SchedulePath), responses(
    (status = 200, body = ScheduleView),
))]
async fn get_schedule(State(api): State<Api>, InPath(path): InPath<SchedulePath>) -> Result<Json<ScheduleView>> {
    let schedule = api.store.schedule(&path.id()?).await?;
    Ok(Json(schedule.ok_or_else(|| refusal(ScheduleRefusal::Unknown))?.into()))
}

/// Delete a schedule, and stop its run
#[utoipa::path(delete, path = "/api/v1/schedules/{id}", tag = "Schedules", params(SchedulePath, Caller), responses(
    (status = 204, description = "Deleted"),
))]
async fn delete_schedule(
    State(api): State<Api>,
    InPath(path): InPath<SchedulePath>,
    caller: Caller,
) -> Result<StatusCode> {
    change(&api, &path, &caller, ScheduleAction::Delete).await.map(|_| StatusCode::NO_CONTENT)
}

/// Pause a schedule
///
/// A run that is under way goes on.
#[utoipa::path(post, path = "/api/v1/schedules/{id}/pause", tag = "Schedules", params(SchedulePath, Caller), responses(
    (status = 200, body = ScheduleView),
    (status = 409, description = "SCHEDULE_UNCONFIRMED, SCHEDULE_ENDED"),
))]
async fn pause_schedule(
    State(api): State<Api>,
    InPath(path): InPath<SchedulePath>,
    caller: Caller,
) -> Result<Json<ScheduleView>> {
    change(&api, &path, &caller, ScheduleAction::Pause).await
}

/// Resume a paused schedule, or start a proposed one
#[utoipa::path(post, path = "/api/v1/schedules/{id}/resume", tag = "Schedules", params(SchedulePath, Caller), responses(
    (status = 200, body = ScheduleView),
    (status = 409, description = "SCHEDULE_ENDED, SCHEDULE_NOT_ALLOWED"),
))]
async fn resume_schedule(
    State(api): State<Api>,
    InPath(path): InPath<SchedulePath>,
    caller: Caller,
) -> Result<Json<ScheduleView>> {
    change(&api, &path, &caller, ScheduleAction::Resume).await
}

/// Run a schedule now
///
/// It runs as its owner's, and its next time stays.
#[utoipa::path(post, path = "/api/v1/schedules/{id}/run", tag = "Schedules", params(SchedulePath, Caller), responses(
    (status = 202, body = ScheduleView, description = "The run is queued"),
    (status = 409, description = "SCHEDULE_RUNNING, SCHEDULE_UNCONFIRMED, SCHEDULE_NOT_ALLOWED"),
))]
async fn run_schedule(
    State(api): State<Api>,
    InPath(path): InPath<SchedulePath>,
    caller: Caller,
) -> Result<(StatusCode, Json<ScheduleView>)> {
    Ok((StatusCode::ACCEPTED, change(&api, &path, &caller, ScheduleAction::Run).await?))
}

/// Stop a schedule's run
#[utoipa::path(post, path = "/api/v1/schedules/{id}/stop", tag = "Schedules", params(SchedulePath, Caller), responses(
    (status = 202, body = ScheduleView, description = "The run is being stopped"),
    (status = 409, description = "SCHEDULE_NOT_RUNNING"),
))]
async fn stop_schedule(
    State(api): State<Api>,
    InPath(path): InPath<SchedulePath>,
    caller: Caller,
) -> Result<(StatusCode, Json<ScheduleView>)> {
    Ok((StatusCode::ACCEPTED, change(&api, &path, &caller, ScheduleAction::Stop).await?))
}

async fn change(api: &Api, path: &SchedulePath, caller: &Caller, action: ScheduleAction) -> Result<Json<ScheduleView>> {
    let id = path.id()?;
    let event_id = caller.event_id(&format!("schedule/{id}"));
    let (admission, schedule) = api.manager.change_schedule(&id, &event_id, action).await?.map_err(refusal)?;
    refuse_clash(admission)?;
    Ok(Json(schedule.into()))
}

impl SchedulePath {
    fn id(&self) -> Result<ScheduleId> {
        if is_short_id(&self.id) { Ok(ScheduleId::new(&*self.id)) } else { Err(refusal(ScheduleRefusal::Unknown)) }
    }
}

fn refusal(refusal: ScheduleRefusal) -> ApiError {
    if refusal == ScheduleRefusal::Unknown {
        return ApiError::not_found(
            "SCHEDULE_NOT_FOUND",
            "There is no such schedule. GET /api/v1/schedules lists them.",
        );
    }
    let code = format!("SCHEDULE_{}", <&str>::from(refusal).to_uppercase().replace('-', "_"));
    ApiError::conflict(&code, refusal.describe(Lang::En))
}
