//! Tool calls, each joined with its approval and its result.

use super::{AnySession, SessionPath};
use crate::{
    api::{
        Api, Routes,
        error::Result,
        extract::InQuery,
        listing::{PageQuery, unknown_cursor},
    },
    chat::*,
    config::scrub,
    store::{Store, Thread},
};
use axum::{Json, extract::State};
use serde::Serialize;
use serde_json::Value;
use utoipa::ToSchema;
use utoipa_axum::routes;

/// How many entries are read at a time in search of the last prompt.
const SEARCH_STEP: i64 = 16;

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_tool_calls))
}

#[derive(Clone, Copy, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "lowercase")]
enum CallStatus {
    Pending,
    Approved,
    Rejected,
    Running,
    Completed,
    Failed,
}

#[derive(Serialize, ToSchema)]
#[schema(as = ToolCall)]
pub struct ToolCallView {
    id: String,
    tool_name: String,
    arguments: Value,
    result: Option<String>,
    status: CallStatus,
    requires_approval: bool,
    approved_by: Option<String>,
    approved_at: Option<String>,
    executed_at: Option<String>,
    error: Option<String>,
}

#[derive(Serialize, ToSchema)]
struct ToolCalls {
    tool_calls: Vec<ToolCallView>,
    total: usize,
    /// Only in a page.
    #[serde(skip_serializing_if = "Option::is_none")]
    has_more: Option<bool>,
    #[serde(skip_serializing_if = "Option::is_none")]
    next_cursor: Option<String>,
}

/// Where a page begins: at an answer, past some of its calls.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    pub seq: i64,
    skip: usize,
}

impl Cursor {
    pub fn read(cursor: &str) -> Option<Self> {
        let (seq, skip) = cursor.split_once('_')?;
        Some(Self { seq: seq.parse().ok().filter(|seq: &i64| *seq > 0)?, skip: skip.parse().ok()? })
    }
}

/// The entries that hold a page's calls and their results.
struct Stretch {
    entries: Vec<Recorded>,
    /// No approval of these calls was asked for later.
    until: Time,
    next: Option<Cursor>,
}

struct Call<'a> {
    call: &'a ToolCall,
    asked_at: Time,
    result: Option<(&'a ToolResult, Time)>,
}

/// Some providers number their calls afresh in every answer, so a result belongs to the newest call with its id.
fn settle<'a>(calls: &mut [Call<'a>], result: &'a ToolResult, at: Time) -> bool {
    let call = calls.iter_mut().rfind(|asked| asked.call.id == result.call_id && asked.result.is_none());
    call.map(|call| call.result = Some((result, at))).is_some()
}

/// List the current thread's tool calls, oldest first
///
/// All of them, unless `limit` or `cursor` is given.
#[utoipa::path(get, path = "/api/v1/sessions/{id}/tool-calls", tag = "History", params(SessionPath, PageQuery), responses(
    (status = 200, body = ToolCalls),
))]
async fn list_tool_calls(
    State(api): State<Api>,
    AnySession(conversation): AnySession,
    InQuery(page): InQuery<PageQuery>,
) -> Result<Json<ToolCalls>> {
    let is_paged = page.is_given();
    let size = if is_paged { usize::from(page.size()?) } else { usize::MAX };
    let cursor = page.cursor(Cursor::read)?;
    let from = cursor.unwrap_or_default();
    let reply = move |tool_calls: Vec<ToolCallView>, next: Option<Cursor>| {
        let next_cursor = next.map(|Cursor { seq, skip }| format!("{seq}_{skip}"));
        let has_more = is_paged.then_some(next_cursor.is_some());
        Json(ToolCalls { total: tool_calls.len(), tool_calls, has_more, next_cursor })
    };
    let Some(thread) = &conversation.thread else { return Ok(reply(Vec::new(), None)) };
    let Stretch { entries: history, until, next } = read_stretch(&api.store, thread, from, size).await?;
    if cursor.is_some() && history.first().is_none_or(|first| first.seq != from.seq) {
        return Err(unknown_cursor("cursor"));
    }
    let Some(since) = history.iter().map(|recorded| recorded.at).min() else { return Ok(reply(Vec::new(), None)) };
    let approvals = api.store.approvals_until(&conversation.id, since, until).await?;
    let turn_began = last_prompted(&api.store, thread).await?;
    let mut calls = Vec::new();
    for Recorded { at, entry, .. } in &history {
        match entry {
            Entry::User(_) => {}
            Entry::Assistant(answer) => {
                calls.extend(answer.calls.iter().map(|call| Call { call, asked_at: *at, result: None }))
            }
            Entry::Tool(result) => _ = settle(&mut calls, result, *at),
        }
    }
    // A call without a result is under way, or waits its turn, or was cut off for good.
    let unfinished = |call: &Call| match call.asked_at >= turn_began {
        true if !conversation.pauses().is_empty() => CallStatus::Pending,
        true if conversation.running().is_some() => CallStatus::Running,
        true if conversation.has_work() => CallStatus::Pending,
        _ => CallStatus::Failed,
    };
    let shown = calls.iter().skip(from.skip).take(size);
    Ok(reply(shown.map(|call| call.view(&approvals, unfinished(call))).collect(), next))
}

/// Reads on to the first answer that has none of the page's calls, since results follow their own answer.
async fn read_stretch(store: &Store, thread: &Thread, from: Cursor, size: usize) -> Result<Stretch> {
    let batch = i64::try_from(size.saturating_mul(2).saturating_add(1)).unwrap_or(i64::MAX);
    let mut stretch = Stretch { entries: Vec::new(), until: Time(i64::MAX), next: None };
    let mut room = from.skip.saturating_add(size);
    loop {
        let floor = stretch.entries.last().map_or(from.seq - 1, |last| last.seq);
        let entries = store.tool_entries(&thread.id, thread.view.head, floor, batch).await?;
        let is_last = (entries.len() as i64) < batch;
        for recorded in entries {
            if let Entry::Assistant(answer) = &recorded.entry {
                if answer.calls.len() > room && stretch.next.is_none() {
                    stretch.next = Some(Cursor { seq: recorded.seq, skip: room });
                }
                if room == 0 && stretch.next.is_some() {
                    return Ok(Stretch { until: recorded.at, ..stretch });
                }
                room = room.saturating_sub(answer.calls.len());
            }
            stretch.entries.push(recorded);
        }
        if is_last {
            return Ok(stretch);
        }
    }
}

/// When the thread's last turn began.
async fn last_prompted(store: &Store, thread: &Thread) -> Result<Time> {
    let mut head = thread.view.head;
    loop {
        let entries = store.last_entries(&thread.id, head, SEARCH_STEP).await?;
        if let Some(prompt) = entries.iter().rfind(|recorded| matches!(recorded.entry, Entry::User(_))) {
            return Ok(prompt.at);
        }
        let Some(oldest) = entries.first().filter(|oldest| oldest.seq < head) else { return Ok(Time::default()) };
        head = oldest.seq;
    }
}

/// The calls of one request that has ended.
pub fn in_events(events: &[Event], approvals: &[Approval]) -> Vec<ToolCallView> {
    let mut calls: Vec<Call> = Vec::new();
    for Event { at, kind, .. } in events {
        match kind {
            EventKind::ToolCall { call, .. } => calls.push(Call { call, asked_at: *at, result: None }),
            EventKind::ToolResult(result) if !settle(&mut calls, result, *at) => {
                // It was asked for in the request before this one, which an approval ended.
                let approval =
                    approvals.iter().rfind(|asked| asked.call.id == result.call_id && asked.created_at <= *at);
                let result = Some((result, *at));
                calls.extend(approval.map(|asked| Call { call: &asked.call, asked_at: asked.created_at, result }));
            }
            _ => {}
        }
    }
    let is_paused = approvals.iter().any(|approval| approval.status == ApprovalStatus::Pending);
    calls
        .iter()
        .map(|call| call.view(approvals, if is_paused { CallStatus::Pending } else { CallStatus::Failed }))
        .collect()
}

impl Call<'_> {
    /// `approvals` are oldest first.
    fn view(&self, approvals: &[Approval], unfinished: CallStatus) -> ToolCallView {
        let later = &approvals[approvals.partition_point(|approval| approval.created_at < self.asked_at)..];
        let approval = later
            .iter()
            .take_while(|approval| self.result.is_none_or(|(_, at)| approval.created_at <= at))
            .find(|approval| approval.call.id == self.call.id);
        let status = match (approval.map(|approval| approval.status), self.result) {
            (Some(ApprovalStatus::Rejected | ApprovalStatus::Expired), _) => CallStatus::Rejected,
            (Some(ApprovalStatus::Pending), _) => CallStatus::Pending,
            (_, Some((result, _))) if result.success => CallStatus::Completed,
            (_, Some(_)) => CallStatus::Failed,
            (Some(ApprovalStatus::Approved), None) if unfinished == CallStatus::Pending => CallStatus::Approved,
            (_, None) => unfinished,
        };
        let granted = approval.filter(|approval| approval.status == ApprovalStatus::Approved);
        let output = |success| {
            let result = self.result.filter(|(result, _)| result.success == success);
            result.map(|(result, _)| scrub(&result.output).into_owned())
        };
        ToolCallView {
            id: self.call.id.clone(),
            tool_name: self.call.name.clone(),
            arguments: self.call.arguments.clone(),
            result: output(true),
            status,
            requires_approval: approval.is_some(),
            approved_by: granted.and_then(|approval| approval.decided_by.clone()),
            approved_at: granted.and_then(|approval| approval.decided_at).map(Time::rfc3339),
            executed_at: self.result.filter(|_| status != CallStatus::Rejected).map(|(_, at)| at.rfc3339()),
            error: output(false),
        }
    }
}
