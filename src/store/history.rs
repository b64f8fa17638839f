//! Append-only history, its checkpoints, and the record of approvals.

use super::{Input, Job, Result, Step, Store, View, decode, decode_all, encode};
use crate::chat::*;
use serde::{Deserialize, Serialize};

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
    /// The newest entry of any line when it was taken. The first release did not note it.
    #[serde(default)]
    pub last_seq: Option<i64>,
    pub view: View,
    pub goal: Option<Goal>,
}

impl Store {
    /// Newest first.
    pub async fn checkpoints(&self, thread: &ThreadId, limit: i64) -> Result<Vec<Checkpoint>> {
        let query = sqlx::query_scalar("SELECT body FROM checkpoints WHERE thread = $1 ORDER BY number DESC LIMIT $2");
        decode_all(query.bind(&**thread).bind(limit).fetch_all(self.reader()).await?)
    }
}

impl Step {
    /// Adds an entry after the thread's head, and returns its number.
    pub async fn append(&mut self, id: &ThreadId, entry: &Entry) -> Result<i64> {
        let thread = self.thread(id).await?;
        thread.last_seq += 1;
        let (seq, parent) = (thread.last_seq, thread.view.head);
        let length = thread.view.length() + 1;
        thread.view.move_to(seq, length);
        let sql = "INSERT INTO messages (thread, seq, parent, created_at, body) VALUES (?, ?, ?, ?, ?)";
        self.writes.add(sql).bind(&**id).bind(seq).bind(parent).bind(Time::now().0).bind(encode(entry)?);
        Ok(seq)
    }

    /// Takes the entries of the turn that waits for a person off the line, so that another turn can follow what came
    /// before it.
    pub async fn set_open_turn_aside(&mut self, id: &ThreadId) -> Result<()> {
        let (head, conversation) = (self.thread(id).await?.view.head, &self.conversation);
        let decided = conversation.turns.iter().filter_map(|turn| match &turn.job {
            Job::Ask { input: Input::Resume { span, .. }, .. } => Some(*span),
            _ => None,
        });
        let mut open = conversation.pauses().iter().map(|pause| pause.span).chain(decided);
        let Some(span) = open.find(|span| span.head == head) else { return Ok(()) };
        drop(open);
        let count = self.history(id, span.head, span.after).await?.len() as i64;
        let view = &mut self.thread(id).await?.view;
        view.move_to(span.after, view.length() - count);
        Ok(())
    }

    /// Makes a waiting turn the end of the line again, and tells where it now lies.
    pub async fn take_turn_back(&mut self, id: &ThreadId, span: EntrySpan) -> Result<EntrySpan> {
        if self.thread(id).await?.view.head == span.head {
            return Ok(span);
        }
        self.set_open_turn_aside(id).await?;
        let after = self.thread(id).await?.view.head;
        let mut head = after;
        for Recorded { entry, .. } in self.history(id, span.head, span.after).await? {
            head = self.append(id, &entry).await?;
        }
        Ok(EntrySpan { after, head })
    }

    /// Saves the thread as it stands.
    pub async fn save_checkpoint(&mut self, id: &ThreadId, label: String) -> Result<()> {
        let thread = self.thread(id).await?;
        thread.last_checkpoint += 1;
        let number = thread.last_checkpoint;
        let parent = std::mem::replace(&mut thread.checkpoint, number);
        let (view, goal, is_pause) = (
            thread.view.clone(),
            thread.goal.clone(),
            thread.pauses.iter().any(|pause| pause.span.head == thread.view.head),
        );
        let last_seq = Some(thread.last_seq);
        let body = encode(&Checkpoint { number, parent, at: Time::now(), label, is_pause, last_seq, view, goal })?;
        let sql = "INSERT INTO checkpoints (thread, number, body) VALUES (?, ?, ?)";
        self.writes.add(sql).bind(&**id).bind(number).bind(body);
        Ok(())
    }

    pub async fn checkpoint(&mut self, thread: &ThreadId, number: i64) -> Result<Option<Checkpoint>> {
        let query = sqlx::query_scalar::<_, String>("SELECT body FROM checkpoints WHERE thread = $1 AND number = $2");
        query
            .bind(&**thread)
            .bind(number)
            .fetch_optional(self.connection().await?)
            .await?
            .as_deref()
            .map(decode)
            .transpose()
    }

    pub async fn save_approval(&mut self, approval: &Approval) -> Result<()> {
        sqlx::query(
            "INSERT INTO approvals (id, conversation, created_at, pending, body) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (id) DO UPDATE SET pending = excluded.pending, body = excluded.body",
        )
        .bind(&*approval.id)
        .bind(self.conversation.id.to_string())
        .bind(approval.created_at.0)
        .bind(i64::from(approval.status == ApprovalStatus::Pending))
        .bind(encode(approval)?)
        .execute(self.connection().await?)
        .await?;
        Ok(())
    }
}
