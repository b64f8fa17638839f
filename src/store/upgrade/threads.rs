//! A thread's pause, goal and rules.

use super::{
    authority::OldRun,
    converter::{Converter, bytes_of, set, take},
    history::{Forks, OpenTurn},
};
use crate::{
    chat::*,
    store::{Job, Result, Thread, Turn, encode},
};
use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use std::collections::BTreeMap;

impl Converter<'_> {
    /// Rewrites the threads that the conversation has left, and gives them.
    pub async fn earlier_threads(&mut self, conversation: &ConversationId) -> Result<Vec<Thread>> {
        let sql = format!("SELECT id, {} FROM threads WHERE conversation = $1", bytes_of("state", self.dialect));
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(&**conversation);
        let rows: Vec<(String, Vec<u8>)> = query.fetch_all(&mut *self.connection).await?;
        let mut threads = Vec::new();
        for (id, record) in rows {
            let old = self.parse(&record);
            // An unreadable one keeps its row, by which `/forget` finds its messages.
            if let Some(thread) = self.thread(old, &[]).await? {
                let query = sqlx::query("UPDATE threads SET state = $2 WHERE id = $1");
                query.bind(id).bind(encode(&thread)?).execute(&mut *self.connection).await?;
                threads.push(thread);
            }
            self.end_record("thread", &record);
        }
        Ok(threads)
    }

    pub async fn thread(&mut self, mut old: Value, turns: &[Turn]) -> Result<Option<Thread>> {
        let pause = self.pause(&old).await?;
        let mut on_gateway = take(&mut old, "backend");
        set(&mut on_gateway, "gateway", GatewayId::default());
        set(&mut old, "on_gateway", on_gateway);
        set(&mut old, "pauses", pause.as_slice());
        let forks = Forks::of(&mut *self.connection, old["id"].as_str().unwrap_or_default()).await?;
        forks.note_skipped(&mut old);
        let (mut goal, rules) = (take(&mut old, "goal"), take(&mut old, "rules"));
        let Some(mut thread) = self.read::<Thread>(&old) else { return Ok(None) };

        let is_unattended = !goal["unattended"].is_null();
        reshape_goal(&mut goal, running_state(&thread, turns));
        thread.goal = self.read::<Option<Goal>>(&goal).flatten();
        for (tool, approves) in self.read::<BTreeMap<String, bool>>(&rules).unwrap_or_default() {
            thread.grants.push(grant(None, GrantScope::Tool(tool), approves, thread.created_at));
        }
        if let Some(goal) = thread.goal.as_ref().filter(|_| is_unattended) {
            let (holder, scope) = (Some(goal.owner.id.clone()), GrantScope::Goal(goal.id.clone()));
            thread.grants.push(grant(holder, scope, true, goal.created_at));
        }
        Ok(Some(thread))
    }

    async fn pause(&mut self, thread: &Value) -> Result<Option<Pause>> {
        let (old, view) = (&thread["pause"], &thread["view"]);
        if old.is_null() {
            return Ok(None);
        }
        let OpenTurn { span, has_answer } =
            OpenTurn::find(&mut *self.connection, &thread["id"], &view["head"], &view["floor"]).await?;
        let run = OldRun {
            requester: &old["requester"],
            is_admin: &old["requester_is_admin"],
            notes: [&Value::Null, &old["interrupt"]["token"]],
            has_answer,
            goal: &thread["goal"],
        };
        let mut pause = old.clone();
        set(&mut pause, "authority", run.authority(self.unknown_member.as_ref()));
        set(&mut pause, "span", span);
        set(&mut pause, "can_step_aside", false);
        set(&mut pause, "is_relayed", false);
        Ok(self.read(&pause))
    }
}

/// Who gave it, and when, was not recorded.
fn grant(holder: Option<UserId>, scope: GrantScope, approves: bool, given_at: Time) -> Grant {
    Grant { id: short_id(), giver: None, holder, scope, approves, given_at }
}

/// Where a goal stands whose old state was `running`.
fn running_state(thread: &Thread, turns: &[Turn]) -> GoalState {
    let judges_it =
        |turn: &Turn| matches!(turn.job, Job::Judge { goal_revision } if goal_revision == thread.goal_revision);
    match thread.pauses.first() {
        _ if turns.iter().any(judges_it) => GoalState::Checking,
        Some(pause) if !pause.is_approval() => GoalState::NeedsYou(Need::Answer),
        Some(pause) if pause.authority.serves_goal => GoalState::NeedsYou(Need::Approval),
        _ => GoalState::Working,
    }
}

/// Doing it twice changes nothing more.
pub(super) fn reshape_goal(goal: &mut Value, running: GoalState) {
    take(goal, "owner_is_admin");
    take(goal, "unattended");
    set(goal, "steered_by", json!([]));
    let state = match (goal["state"].as_str(), goal["state"]["halted"].as_str()) {
        (Some("running"), _) => json!(running),
        (_, Some("needs_user")) => json!(GoalState::NeedsYou(Need::Reply)),
        (_, Some("paused")) => json!(GoalState::Paused(Halt::Requested)),
        (_, Some(halt)) => json!({"paused": halt}),
        _ => return,
    };
    set(goal, "state", state);
}
