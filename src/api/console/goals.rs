//! The goals of every channel, and one of them with its course.

use super::{
    goal_card::{GoalCard, GoalSummary, goal_buttons, state_text},
    requests::{Language, filter, no_such_chat},
    views::{ChatRef, Control, FileLink, PendingApproval, clean},
};
use crate::{
    api::{
        Api, Routes,
        error::{ApiError, Result},
        extract::{InPath, InQuery},
        listing::{PageQuery, cursor_at, time_and_id},
    },
    chat::{Amendment, FileChange, UserId, is_short_id},
    i18n::{Lang, t},
    store::{GoalGroup, ListedGoal, Milestone, TimelineEntry},
};
use axum::{Json, extract::State};
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

const LONGEST_TIMELINE: i64 = 300;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_goals)).routes(routes!(show_goal))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct GoalQuery {
    /// `working`, `needs_user`, `stopped`, `met` or `cleared`.
    #[param(value_type = Option<String>)]
    state: Option<GoalGroup>,
    /// Its owner's id.
    person: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct GoalList {
    data: Vec<GoalSummary>,
    has_more: bool,
    next_cursor: Option<String>,
    counts: GoalCounts,
}

/// Of all of the person's goals, or of everyone's, whatever `state` is.
#[derive(Default, Serialize, ToSchema)]
struct GoalCounts {
    working: i64,
    needs_user: i64,
    stopped: i64,
    met: i64,
    cleared: i64,
}

/// List the goals of every channel, newest first
#[utoipa::path(get, path = "/api/v1/console/goals", tag = "Console", params(GoalQuery, PageQuery), responses(
    (status = 200, body = GoalList),
))]
async fn list_goals(
    State(api): State<Api>,
    Language(lang): Language,
    InQuery(query): InQuery<GoalQuery>,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<GoalList>> {
    let (size, after) = (page.size()?, page.cursor(time_and_id)?);
    let owner = filter("person", query.person)?.map(UserId::new);
    let (goals, next) = api.store.goals_after(query.state, owner.as_ref(), after, size).await?;
    let mut counts = GoalCounts::default();
    for (group, count) in api.store.goal_counts(owner.as_ref()).await? {
        match group {
            GoalGroup::Working => counts.working += count,
            GoalGroup::NeedsUser => counts.needs_user += count,
            GoalGroup::Stopped => counts.stopped += count,
            GoalGroup::Met => counts.met += count,
            GoalGroup::Cleared => counts.cleared += count,
        }
    }
    let data = goals.iter().map(|listed| GoalSummary::of(&listed.goal, lang)).collect();
    let next_cursor = next.map(|(at, id)| cursor_at(at, &id));
    Ok(Json(GoalList { data, has_more: next_cursor.is_some(), next_cursor, counts }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct GoalPath {
    id: String,
}

#[derive(Serialize, ToSchema)]
struct GoalDetails {
    goal: GoalCard,
    /// Only for the goal that its conversation has now.
    goal_buttons: Vec<Control>,
    approvals: Vec<PendingApproval>,
    conversation: ChatRef,
    thread: String,
    files: Vec<FileLink>,
    /// The first 100 of the files that a coding agent has changed in a git project, and how many there are.
    changes: Vec<ChangedFile>,
    changed_files: usize,
    /// The last 300 entries, newest first.
    timeline: Vec<Moment>,
}

#[derive(Serialize, ToSchema)]
struct ChangedFile {
    path: String,
    /// Lines.
    added: u64,
    removed: u64,
    is_new: bool,
}

impl ChangedFile {
    fn of(change: &FileChange) -> Self {
        Self { path: clean(&change.path), added: change.added, removed: change.removed, is_new: change.is_new }
    }
}

#[derive(Serialize, ToSchema)]
struct Moment {
    at: String,
    /// `set`, `moved`, `judged`, `amended` or `remarked`.
    kind: &'static str,
    /// The goal's state afterwards, in words.
    state_text: String,
    by: Option<String>,
    /// For a verdict: how many criteria and checks it found met, and of how many.
    score: Option<Vec<usize>>,
    /// The verifier's reasons, the amendments, or what was said.
    lines: Vec<String>,
}

impl Moment {
    fn of(TimelineEntry { at, state, by, what }: TimelineEntry, lang: Lang) -> Self {
        let amended = |Amendment { by, change, text }: Amendment| {
            t!(lang, &format!("goal-amendment-{}", <&str>::from(change)), name = by, text = text)
        };
        let (kind, score, lines) = match what {
            Milestone::Set => ("set", None, Vec::new()),
            Milestone::Moved => ("moved", None, Vec::new()),
            Milestone::Judged { met, total, reasons } => ("judged", Some(vec![met, total]), reasons),
            Milestone::Amended(amendments) => ("amended", None, amendments.into_iter().map(amended).collect()),
            Milestone::Remarked(text) => ("remarked", None, vec![text]),
        };
        let lines = lines.iter().map(|line| clean(line)).collect();
        Self { at: at.rfc3339(), kind, state_text: state_text(&state, lang), by, score, lines }
    }
}

/// Read a goal, with its evidence, files and timeline
#[utoipa::path(get, path = "/api/v1/console/goals/{id}", tag = "Console", params(GoalPath), responses(
    (status = 200, body = GoalDetails),
))]
async fn show_goal(
    State(api): State<Api>,
    Language(lang): Language,
    InPath(GoalPath { id }): InPath<GoalPath>,
) -> Result<Json<GoalDetails>> {
    let found = if is_short_id(&id) { api.store.goal_by_id(&id).await? } else { None };
    let ListedGoal { conversation, thread, goal } =
        found.ok_or_else(|| ApiError::not_found("GOAL_NOT_FOUND", "There is no such goal."))?;
    let timeline = api.store.timeline(&conversation, &id, LONGEST_TIMELINE).await?;
    let conversation = api.store.conversation(&conversation).await?.ok_or_else(no_such_chat)?;
    let is_current = conversation.goal().is_some_and(|current| current.id == id);
    let holder = conversation.thread.as_ref().filter(|_| is_current);
    Ok(Json(GoalDetails {
        goal: GoalCard::of(&api, &goal, holder, lang),
        goal_buttons: goal_buttons(holder, lang),
        approvals: if is_current { PendingApproval::all_in(&api, &conversation, lang) } else { Vec::new() },
        conversation: ChatRef::of(&conversation),
        thread: thread.to_string(),
        files: goal.work.files.iter().map(|deliverable| FileLink::of(&conversation.id, &deliverable.file)).collect(),
        changes: goal.work.changes.iter().map(ChangedFile::of).collect(),
        changed_files: goal.work.changed_files,
        timeline: timeline.into_iter().map(|entry| Moment::of(entry, lang)).collect(),
    }))
}
