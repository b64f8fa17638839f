//! Reading a page at a time, for the API and the console.

use super::{Conversation, Result, Store, decode, decode_all};
use crate::chat::*;

/// The live history from entry `$2` of thread `$1` backwards, `$3` entries at most, as the table `line`.
macro_rules! over_line {
    ($select:literal) => {
        concat!(
            "WITH RECURSIVE line (seq, parent, depth) AS (
                SELECT seq, parent, CAST(1 AS BIGINT) FROM messages WHERE thread = $1 AND seq = $2
                UNION ALL
                SELECT m.seq, m.parent, line.depth + 1 FROM line
                JOIN messages m ON m.thread = $1 AND m.seq = line.parent WHERE line.depth < $3
            ) ",
            $select
        )
    };
}

/// A place in the list of conversations, which runs from the most recently active to the least.
#[derive(Clone, Debug)]
pub struct Bookmark {
    pub updated_at: Time,
    pub id: ConversationId,
}

impl Store {
    /// The conversations after `from`, of one channel or of all, each with its place.
    pub async fn conversations_after(
        &self,
        channel: Option<&str>,
        from: Option<&Bookmark>,
        limit: i64,
    ) -> Result<Vec<(Bookmark, Conversation)>> {
        let (updated_at, id) = from.map_or((i64::MAX, ""), |from| (from.updated_at.0, &*from.id));
        let query = sqlx::query_as(
            "SELECT updated_at, state FROM conversations
             WHERE ($1 = '' OR channel = $1) AND (updated_at < $2 OR updated_at = $2 AND id > $3)
             ORDER BY updated_at DESC, id LIMIT $4",
        );
        let query = query.bind(channel.unwrap_or_default()).bind(updated_at).bind(id).bind(limit);
        let rows: Vec<(i64, String)> = query.fetch_all(self.reader()).await?;
        rows.into_iter()
            .map(|(updated_at, state)| {
                let conversation: Conversation = decode(&state)?;
                Ok((Bookmark { updated_at: Time(updated_at), id: conversation.id.clone() }, conversation))
            })
            .collect()
    }

    /// Entry `last` and those that led to it, `limit` in all, oldest first.
    pub async fn history_page(&self, thread: &ThreadId, last: i64, limit: i64) -> Result<Vec<Recorded>> {
        let query = sqlx::query_as(over_line!(
            "SELECT m.seq, m.created_at, m.body FROM line JOIN messages m ON m.thread = $1 AND m.seq = line.seq
             ORDER BY m.seq"
        ));
        let rows: Vec<(i64, i64, String)> =
            query.bind(&**thread).bind(last).bind(limit).fetch_all(self.reader()).await?;
        rows.into_iter().map(|(seq, at, body)| Ok(Recorded { seq, at: Time(at), entry: decode(&body)? })).collect()
    }

    pub async fn history_length(&self, thread: &ThreadId, head: i64) -> Result<i64> {
        let query = sqlx::query_scalar(over_line!("SELECT COUNT(*) FROM line"));
        Ok(query.bind(&**thread).bind(head).bind(i64::MAX).fetch_one(self.reader()).await?)
    }

    /// The newest entry that had been written by `time`; 0 if there was none.
    pub async fn newest_entry_at(&self, thread: &ThreadId, time: Time) -> Result<i64> {
        let sql = "SELECT seq FROM messages WHERE thread = $1 AND created_at <= $2 ORDER BY seq DESC LIMIT 1";
        Ok(sqlx::query_scalar(sql).bind(&**thread).bind(time.0).fetch_optional(self.reader()).await?.unwrap_or(0))
    }

    /// Oldest first.
    pub async fn approvals(&self, conversation: &ConversationId) -> Result<Vec<Approval>> {
        let query = sqlx::query_scalar("SELECT body FROM approvals WHERE conversation = $1 ORDER BY created_at, id");
        decode_all(query.bind(&**conversation).fetch_all(self.reader()).await?)
    }

    /// Those of every conversation, oldest first.
    pub async fn pending_approvals(&self, limit: i64) -> Result<Vec<(ConversationId, Approval)>> {
        let sql = "SELECT conversation, body FROM approvals WHERE pending = 1 ORDER BY created_at, id LIMIT $1";
        let rows: Vec<(String, String)> = sqlx::query_as(sql).bind(limit).fetch_all(self.reader()).await?;
        rows.into_iter().map(|(id, body)| Ok((ConversationId::new(id), decode(&body)?))).collect()
    }

    /// Turns that are running or waiting to, in all conversations.
    pub async fn queue_depth(&self) -> Result<i64> {
        let sql = "SELECT CAST(COALESCE(SUM(queued), 0) AS BIGINT) FROM conversations WHERE queued > 0";
        Ok(sqlx::query_scalar(sql).fetch_one(self.reader()).await?)
    }
}
