//! Append-only history, its checkpoints, and the record of approvals.

use super::{Result, Step, Store, View, decode, decode_all, encode};
use crate::chat::*;
use serde::{Deserialize, Serialize};
use sqlx::{Any, Executor};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Checkpoint {
    /// Counts from 1 within the thread.
    pub number: i64,
    /// The checkpoint that `/undo` goes back to from here; 0 is the empty thread.
    pub parent: i64,
    pub at: Time,
    /// The start of the message that led to it.
    pub label: String,
    /// Taken while a run waited for a person.
    pub is_pause: bool,
    pub view: View,
    pub goal: Option<Goal>,
}

impl Store {
    /// The entries from `head` back to, but without, `floor`, oldest first.
    pub async fn history(&self, thread: &ThreadId, head: i64, floor: i64) -> Result<Vec<Recorded>> {
        history(self.reader(), thread, head, floor).await
    }

    /// Newest first.
    pub async fn checkpoints(&self, thread: &ThreadId, limit: i64) -> Result<Vec<Checkpoint>> {
        let query = sqlx::query_scalar("SELECT body FROM checkpoints WHERE thread = $1 ORDER BY number DESC LIMIT $2");
        decode_all(query.bind(&**thread).bind(limit).fetch_all(self.reader()).await?)
    }
}

async fn history(
    from: impl Executor<'_, Database = Any>,
    thread: &ThreadId,
    head: i64,
    floor: i64,
) -> Result<Vec<Recorded>> {
    let query = sqlx::query_as(
        "SELECT seq, parent, created_at, body FROM messages WHERE thread = $1 AND seq <= $2 AND seq > $3 ORDER BY seq DESC",
    );
    let rows: Vec<(i64, i64, i64, String)> = query.bind(&**thread).bind(head).bind(floor).fetch_all(from).await?;
    let mut wanted = head;
    let mut entries = Vec::with_capacity(rows.len());
    for (seq, parent, at, body) in rows {
        if seq == wanted {
            entries.push(Recorded { seq, at: Time(at), entry: decode(&body)? });
            wanted = parent;
        }
    }
    entries.reverse();
    Ok(entries)
}

impl Step {
    pub async fn history(&mut self, thread: &ThreadId, head: i64, floor: i64) -> Result<Vec<Recorded>> {
        history(&mut *self.tx, thread, head, floor).await
    }

    /// Adds an entry after the thread's head, and returns its number.
    pub async fn append(&mut self, id: &ThreadId, entry: &Entry) -> Result<i64> {
        let thread = self.thread(id).await?;
        thread.last_seq += 1;
        let (seq, parent) = (thread.last_seq, std::mem::replace(&mut thread.view.head, thread.last_seq));
        let query =
            sqlx::query("INSERT INTO messages (thread, seq, parent, created_at, body) VALUES ($1, $2, $3, $4, $5)");
        query
            .bind(&**id)
            .bind(seq)
            .bind(parent)
            .bind(Time::now().0)
            .bind(encode(entry)?)
            .execute(&mut *self.tx)
            .await?;
        Ok(seq)
    }

    /// Saves the thread as it stands.
    pub async fn save_checkpoint(&mut self, id: &ThreadId, label: String) -> Result<()> {
        let thread = self.thread(id).await?;
        thread.last_checkpoint += 1;
        let number = thread.last_checkpoint;
        let parent = std::mem::replace(&mut thread.checkpoint, number);
        let (view, goal, is_pause) = (thread.view.clone(), thread.goal.clone(), thread.pause.is_some());
        let body = encode(&Checkpoint { number, parent, at: Time::now(), label, is_pause, view, goal })?;
        let query = sqlx::query("INSERT INTO checkpoints (thread, number, body) VALUES ($1, $2, $3)");
        query.bind(&**id).bind(number).bind(body).execute(&mut *self.tx).await?;
        Ok(())
    }

    pub async fn checkpoint(&mut self, thread: &ThreadId, number: i64) -> Result<Option<Checkpoint>> {
        let query = sqlx::query_scalar::<_, String>("SELECT body FROM checkpoints WHERE thread = $1 AND number = $2");
        query.bind(&**thread).bind(number).fetch_optional(&mut *self.tx).await?.as_deref().map(decode).transpose()
    }

    pub async fn save_approval(&mut self, approval: &Approval) -> Result<()> {
        sqlx::query(
            "INSERT INTO approvals (id, conversation, created_at, pending, body) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET pending = excluded.pending, body = excluded.body",
        )
        .bind(&*approval.id)
        .bind(&*self.conversation.id)
        .bind(approval.created_at.0)
        .bind(i64::from(approval.status == ApprovalStatus::Pending))
        .bind(encode(approval)?)
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }

    /// Deletes all that was said in the conversation, and unbinds it. The audit record is the caller's to deal with.
    pub async fn erase(&mut self) -> Result<()> {
        let current = self.conversation.thread.take().map(|thread| thread.id.to_string()).unwrap_or_default();
        for sql in [
            "DELETE FROM messages WHERE thread IN (SELECT id FROM threads WHERE conversation = $1 UNION SELECT $2)",
            "DELETE FROM checkpoints WHERE thread IN (SELECT id FROM threads WHERE conversation = $1 UNION SELECT $2)",
        ] {
            sqlx::query(sql).bind(&*self.conversation.id).bind(&current).execute(&mut *self.tx).await?;
        }
        for table in ["threads", "blobs", "events", "outbox", "cards", "approvals", "overheard"] {
            let sql = sqlx::AssertSqlSafe(format!("DELETE FROM {table} WHERE conversation = $1"));
            sqlx::query(sql).bind(&*self.conversation.id).execute(&mut *self.tx).await?;
        }
        self.conversation.epoch += 1;
        self.conversation.draft = None;
        Ok(())
    }
}
