//! A conversation's threads, and what belongs in a transcript beside a thread's history. Nothing here takes a lock.

use super::{
    Conversation, QueuedMessage, Result, Store, Thread, decode, decode_all,
    paging::{page_by, page_start},
};
use crate::chat::{ConversationId, Event, ThreadId, Time};
use sqlx::AssertSqlSafe;

/// A page of history seldom has a tenth as many.
const MOST_STEPS: i64 = 500;

impl Store {
    /// The current thread or an earlier one. An earlier one comes without its goal and its grants.
    pub async fn thread_of(&self, conversation: &Conversation, id: &ThreadId) -> Result<Option<Thread>> {
        if let Some(current) = conversation.thread.as_ref().filter(|thread| thread.id == *id) {
            return Ok(Some(current.clone()));
        }
        let query = sqlx::query_scalar::<_, String>("SELECT state FROM threads WHERE id = $1 AND conversation = $2");
        let state = query.bind(&**id).bind(&*conversation.id).fetch_optional(self.reader()).await?;
        state.as_deref().map(decode).transpose()
    }

    /// The threads that a conversation has left, after a time and an id, newest first.
    pub async fn threads_after(
        &self,
        conversation: &ConversationId,
        after: Option<(Time, String)>,
        limit: i64,
    ) -> Result<Vec<Thread>> {
        let (created_at, id) = page_start(after);
        let sql = format!("SELECT state FROM threads WHERE conversation = $1 AND {}", page_by("created_at"));
        let query = sqlx::query_scalar(AssertSqlSafe(sql));
        let query = query.bind(&**conversation).bind(created_at.0).bind(id).bind(limit);
        decode_all(query.fetch_all(self.reader()).await?)
    }

    /// The events of a thread from `since` until before `until`, oldest first. Without `since`, they begin with those
    /// that came while the conversation was about to have this thread.
    pub async fn events_beside(
        &self,
        conversation: &ConversationId,
        thread: Option<&Thread>,
        since: Option<Time>,
        until: Option<Time>,
    ) -> Result<Vec<Event>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM events WHERE conversation = $1 AND last_number > COALESCE((
                 SELECT last_number FROM events WHERE conversation = $1
                 AND (created_at < $4 OR created_at < $3 AND COALESCE(thread, '-') NOT IN ('', $2))
                 ORDER BY last_number DESC LIMIT 1), 0)
             AND created_at < $5 AND (thread = $2 OR thread = '' AND created_at <= $3)
             AND NOT EXISTS (SELECT 1 FROM erasures WHERE kind = 'events' AND owner = $1 AND up_to >= last_number)
             ORDER BY last_number DESC LIMIT $6",
        );
        let (id, began) = thread.map_or(("", i64::MAX), |thread| (&*thread.id, thread.created_at.0));
        let query = query.bind(&**conversation).bind(id).bind(began).bind(since.unwrap_or_default().0);
        let query = query.bind(until.map_or(i64::MAX, |until| until.0)).bind(MOST_STEPS);
        let steps: Vec<Vec<Event>> = decode_all(query.fetch_all(self.reader()).await?)?;
        Ok(steps.into_iter().rev().flatten().collect())
    }

    /// The first of the messages that are not part of a turn yet.
    pub async fn first_queued(&self, conversation: &ConversationId, limit: i64) -> Result<Vec<QueuedMessage>> {
        let sql = "SELECT body FROM queued_messages WHERE conversation = $1 ORDER BY position LIMIT $2";
        decode_all(sqlx::query_scalar(sql).bind(&**conversation).bind(limit).fetch_all(self.reader()).await?)
    }
}
