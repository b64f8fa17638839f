//! The goals of all conversations, and each one's timeline.

use super::{
    Result, Step, Store, decode, decode_all, encode,
    paging::{page_by, page_start},
};
use crate::chat::{Amendment, ConversationId, Goal, GoalState, ThreadId, Time, UserId};
use serde::{Deserialize, Serialize};
use sqlx::AssertSqlSafe;

/// Goals' states, as people look for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum GoalGroup {
    Working,
    /// An approval, an answer, a reply or an opinion.
    NeedsUser,
    /// Paused for any reason, or not started.
    Stopped,
    Met,
    Cleared,
}

/// Each group but `Stopped`, which has every other state.
const STATES: [(&str, GoalGroup); 5] = [
    ("running", GoalGroup::Working),
    ("waiting", GoalGroup::Working),
    ("needs_user", GoalGroup::NeedsUser),
    ("met", GoalGroup::Met),
    ("cleared", GoalGroup::Cleared),
];

/// What the `state` column holds. By its own name, a goal whose run waits for a person is still `running`.
pub(super) fn listed_state(state: GoalState) -> &'static str {
    if matches!(state, GoalState::NeedsYou(_)) { "needs_user" } else { state.name() }
}

impl GoalGroup {
    pub fn of(state: GoalState) -> Self {
        Self::of_listed(listed_state(state))
    }

    fn of_listed(state: &str) -> Self {
        STATES.iter().find(|(name, _)| *name == state).map_or(Self::Stopped, |(_, group)| *group)
    }

    fn condition(self) -> String {
        let is_rest = self == Self::Stopped;
        let named = STATES.iter().filter(|(_, group)| is_rest || *group == self);
        let names: Vec<_> = named.map(|(name, _)| format!("'{name}'")).collect();
        format!("state {} ({})", if is_rest { "NOT IN" } else { "IN" }, names.join(", "))
    }
}

pub struct ListedGoal {
    pub conversation: ConversationId,
    pub thread: ThreadId,
    pub goal: Goal,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TimelineEntry {
    pub at: Time,
    /// What the locales call the state that the goal was in afterwards.
    pub state: String,
    pub by: Option<String>,
    pub what: Milestone,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Milestone {
    Set,
    Moved,
    Judged { met: usize, total: usize, reasons: Vec<String> },
    Amended(Vec<Amendment>),
    Remarked(String),
}

/// One that cannot be read is reported when its thread is next used.
fn listed((conversation, thread, body): (String, String, String)) -> Option<ListedGoal> {
    let (conversation, thread) = (ConversationId::new(conversation), ThreadId::new(thread));
    Some(ListedGoal { conversation, thread, goal: decode(&body).ok()? })
}

impl Store {
    /// The `size` goals after a time and an id, newest first; and the last one's time and id, if more follow.
    pub async fn goals_after(
        &self,
        group: Option<GoalGroup>,
        owner: Option<&UserId>,
        after: Option<(Time, String)>,
        size: u16,
    ) -> Result<(Vec<ListedGoal>, Option<(Time, String)>)> {
        let (created_at, id) = page_start(after);
        let sql = format!(
            "SELECT created_at, id, conversation, thread, body FROM goals WHERE {} AND {} AND {}",
            if owner.is_some() { "owner = $1" } else { "$1 = ''" },
            group.map_or_else(|| "TRUE".to_owned(), GoalGroup::condition),
            page_by("created_at"),
        );
        let query = sqlx::query_as::<_, (i64, String, String, String, String)>(AssertSqlSafe(sql));
        let query = query.bind(owner.map_or("", |id| id)).bind(created_at.0).bind(id).bind(i64::from(size) + 1);
        let mut rows = query.fetch_all(self.reader()).await?;
        let has_more = rows.len() > usize::from(size);
        rows.truncate(usize::from(size));
        let next = rows.last().filter(|_| has_more).map(|(at, id, ..)| (Time(*at), id.clone()));
        let goals =
            rows.into_iter().filter_map(|(_, _, conversation, thread, body)| listed((conversation, thread, body)));
        Ok((goals.collect(), next))
    }

    /// A group may come more than once.
    pub async fn goal_counts(&self, owner: Option<&UserId>) -> Result<Vec<(GoalGroup, i64)>> {
        let sql = if owner.is_some() {
            "SELECT state, COUNT(*) FROM goals WHERE owner = $1 GROUP BY state"
        } else {
            "SELECT state, COUNT(*) FROM goals WHERE $1 = '' GROUP BY state"
        };
        let query = sqlx::query_as::<_, (String, i64)>(sql).bind(owner.map_or("", |id| id));
        let rows = query.fetch_all(self.reader()).await?;
        Ok(rows.into_iter().map(|(state, count)| (GoalGroup::of_listed(&state), count)).collect())
    }

    pub async fn goal_by_id(&self, id: &str) -> Result<Option<ListedGoal>> {
        let sql = "SELECT conversation, thread, body FROM goals WHERE id = $1 LIMIT 1";
        let query = sqlx::query_as::<_, (String, String, String)>(sql).bind(id);
        Ok(query.fetch_optional(self.reader()).await?.and_then(listed))
    }

    /// Newest first.
    pub async fn timeline(&self, conversation: &ConversationId, goal: &str, limit: i64) -> Result<Vec<TimelineEntry>> {
        let sql = "SELECT body FROM goal_timeline WHERE conversation = $1 AND goal = $2 ORDER BY number DESC LIMIT $3";
        let query = sqlx::query_scalar(sql).bind(&**conversation).bind(goal).bind(limit);
        decode_all(query.fetch_all(self.reader()).await?)
    }
}

impl Step {
    pub fn add_to_timeline(&mut self, goal: &str, entry: &TimelineEntry) -> Result<()> {
        self.conversation.last_milestone += 1;
        let sql = "INSERT INTO goal_timeline (conversation, goal, number, body) VALUES (?, ?, ?, ?)";
        let row = self.writes.add(sql).bind(&*self.conversation.id).bind(goal);
        row.bind(self.conversation.last_milestone).bind(encode(entry)?);
        Ok(())
    }
}
