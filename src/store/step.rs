//! One transaction on one conversation.

use super::{
    Conversation, Dialect, Job, Lane, Live, Origin, Result, Store, StoreError, Thread, Turn, Wake, Write, decode,
    decode_all, encode,
};
use crate::{chat::*, config::scrub};
use serde::Serialize;
use sha2::{Digest, Sha256};

/// Holds the conversation's lock until it is committed or dropped, so it never spans network I/O.
pub struct Step {
    /// Boxed, since a step is moved through many futures.
    pub conversation: Box<Conversation>,
    pub(super) store: Store,
    pub(super) tx: Write,
    /// The state as it was read, to tell whether it needs writing.
    stored: String,
    /// Threads other than the current one that this step may have changed.
    shelved: Vec<Thread>,
    events: Vec<Event>,
    replies: Vec<Outbound>,
    pub(super) wakes: Vec<Wake>,
}

impl Store {
    /// A step on a conversation that exists.
    pub async fn step(&self, id: &ConversationId) -> Result<Option<Step>> {
        let mut tx = self.transaction().await?;
        let Some(stored) = self.lock(&mut tx, id).await? else { return Ok(None) };
        Ok(Some(self.step_from(tx, decode(&stored)?, stored)))
    }

    /// A step on a conversation, which is made if it is new.
    pub async fn step_at(&self, id: &ConversationId, address: &Address) -> Result<Step> {
        let mut tx = self.transaction().await?;
        if let Some(stored) = self.lock(&mut tx, id).await? {
            return Ok(self.step_from(tx, decode(&stored)?, stored));
        }
        let mut stored = encode(&Conversation::new(id.clone(), address.clone()))?;
        let insert = sqlx::query(
            "INSERT INTO conversations (id, channel, state, updated_at) VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(&**id).bind(&*address.channel).bind(&stored).bind(Time::now().0);
        if insert.execute(&mut *tx).await?.rows_affected() == 0 {
            // Another replica has just made it.
            stored = self.lock(&mut tx, id).await?.ok_or(StoreError::Missing("the conversation"))?;
        }
        Ok(self.step_from(tx, decode(&stored)?, stored))
    }

    async fn lock(&self, tx: &mut Write, id: &ConversationId) -> Result<Option<String>> {
        let sql = match self.0.dialect {
            Dialect::Sqlite => "SELECT state FROM conversations WHERE id = $1",
            Dialect::Postgres => "SELECT state FROM conversations WHERE id = $1 FOR UPDATE",
        };
        Ok(sqlx::query_scalar(sql).bind(&**id).fetch_optional(&mut **tx).await?)
    }

    fn step_from(&self, tx: Write, conversation: Box<Conversation>, stored: String) -> Step {
        let (shelved, events, replies, wakes) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        Step { conversation, store: self.clone(), tx, stored, shelved, events, replies, wakes }
    }

    /// Whether [`Step::is_first`] has noted `id`.
    pub async fn has_handled(&self, id: &str) -> Result<bool> {
        Ok(sqlx::query("SELECT 1 FROM inbox WHERE id = $1").bind(id).fetch_optional(self.reader()).await?.is_some())
    }

    /// Stored events after number `after`, oldest first; a page of them at most.
    pub async fn events(&self, conversation: &ConversationId, after: i64) -> Result<Vec<Event>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM events WHERE conversation = $1 AND last_number > $2
             AND NOT EXISTS (SELECT 1 FROM erasures WHERE kind = 'events' AND owner = $1 AND up_to >= last_number)
             ORDER BY last_number LIMIT 32",
        );
        let steps: Vec<Vec<Event>> =
            decode_all(query.bind(&**conversation).bind(after).fetch_all(self.reader()).await?)?;
        Ok(steps.into_iter().flatten().filter(|event| event.number > after).collect())
    }
}

impl Step {
    pub(super) async fn connection(&mut self) -> Result<&mut sqlx::AnyConnection> {
        Ok(&mut self.tx)
    }

    /// Notes that `id` has been handled. False if it had been before.
    pub async fn is_first(&mut self, id: &str) -> Result<bool> {
        let query = sqlx::query("INSERT INTO inbox (id, created_at) VALUES ($1, $2) ON CONFLICT DO NOTHING");
        Ok(query.bind(id).bind(Time::now().0).execute(&mut *self.tx).await?.rows_affected() > 0)
    }

    /// As [`Self::is_first`], for an id that a client chose and may have used for something else.
    pub async fn admit_keyed(&mut self, id: &str, content: &impl Serialize) -> Result<Admission> {
        // Long enough to catch a mistake, and too short to give the content away.
        let with_digest = format!("{id} {:.8x}", Sha256::digest(encode(content)?));
        Ok(match (self.is_first(id).await?, self.is_first(&with_digest).await?) {
            (true, _) => Admission::Taken,
            (false, false) => Admission::Duplicate,
            (false, true) => Admission::Clash,
        })
    }

    /// One of this conversation's threads, current or not. Changes to it are committed with the step.
    pub async fn thread(&mut self, id: &ThreadId) -> Result<&mut Thread> {
        if !self.conversation.thread.iter().chain(&self.shelved).any(|thread| thread.id == *id) {
            let query =
                sqlx::query_scalar::<_, String>("SELECT state FROM threads WHERE id = $1 AND conversation = $2");
            let stored = query.bind(&**id).bind(&*self.conversation.id).fetch_optional(&mut *self.tx).await?;
            self.shelved.extend(stored.as_deref().map(decode).transpose()?);
        }
        let mut threads = self.conversation.thread.iter_mut().chain(&mut self.shelved);
        threads.find(|thread| thread.id == *id).ok_or(StoreError::Missing("the thread"))
    }

    /// The threads that the conversation has left, newest first.
    pub async fn earlier_threads(&mut self, limit: i64) -> Result<Vec<Thread>> {
        let query = sqlx::query_scalar(
            "SELECT state FROM threads WHERE conversation = $1 ORDER BY created_at DESC, id LIMIT $2",
        );
        decode_all(query.bind(&*self.conversation.id).bind(limit).fetch_all(&mut *self.tx).await?)
    }

    /// Leaves the current thread, for `thread` or for none, and raises the epoch.
    pub async fn rebind(&mut self, thread: Option<Thread>) -> Result<()> {
        if let Some(thread) = &thread {
            sqlx::query("DELETE FROM threads WHERE id = $1").bind(&*thread.id).execute(&mut *self.tx).await?;
        }
        self.shelved.extend(std::mem::replace(&mut self.conversation.thread, thread));
        self.conversation.epoch += 1;
        Ok(())
    }

    pub fn emit(&mut self, request: &RequestId, kind: EventKind) {
        if let Some(session) = &mut self.conversation.session {
            session.metrics.record(request, &kind);
        }
        self.conversation.last_event += 1;
        self.events.push(Event {
            number: self.conversation.last_event,
            request: request.clone(),
            at: Time::now(),
            kind,
        });
    }

    /// Owes a final message. A session of the API reads it as an event, and needs no delivery.
    pub fn send(&mut self, request: &RequestId, mut message: Outbound) {
        message.text = scrub(&message.text).into_owned();
        let Outbound { text, is_markdown: is_answer, buttons, files, card, .. } = message.clone();
        self.emit(request, EventKind::Message { text, is_answer, buttons, files, card });
        if !message.address.is_session() {
            self.replies.push(message);
        }
    }

    /// Adds a turn at the end of its lane.
    pub fn enqueue(&mut self, lane: Lane, origin: &Origin, job: Job) -> &mut Turn {
        let end = self.conversation.queue(lane).turns.len();
        self.enqueue_at(lane, end, origin, job)
    }

    pub fn enqueue_at(&mut self, lane: Lane, index: usize, origin: &Origin, job: Job) -> &mut Turn {
        let (key, origin, epoch) = (RunKey::new(fresh_id()), origin.clone(), self.conversation.epoch);
        let turn =
            Turn { key, origin, epoch, job, due: Time::now(), crashes: 0, is_stopped: false, usage: Usage::default() };
        self.wake(Wake::Turn(self.conversation.id.clone(), lane));
        self.conversation.queue(lane).turns.insert_mut(index, turn)
    }

    /// Published once the step is committed.
    pub fn wake(&mut self, wake: Wake) {
        self.wakes.push(wake);
    }

    /// Keeps nothing. Unlike a drop, it makes sure that what the step has read is on disk.
    pub async fn abandon(self) -> Result<()> {
        self.tx.abandon().await
    }

    pub async fn commit(mut self) -> Result<()> {
        let id = self.conversation.id.clone();
        let now = Time::now();
        for thread in &self.shelved {
            sqlx::query(
                "INSERT INTO threads (id, conversation, created_at, state) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (id) DO UPDATE SET state = excluded.state",
            )
            .bind(&*thread.id)
            .bind(&*id)
            .bind(thread.created_at.0)
            .bind(encode(thread)?)
            .execute(&mut *self.tx)
            .await?;
        }
        if !self.events.is_empty() {
            let query =
                sqlx::query("INSERT INTO events (conversation, last_number, created_at, body) VALUES ($1, $2, $3, $4)");
            query
                .bind(&*id)
                .bind(self.conversation.last_event)
                .bind(now.0)
                .bind(encode(&self.events)?)
                .execute(&mut *self.tx)
                .await?;
        }
        for reply in &self.replies {
            self.conversation.last_reply += 1;
            let position = self.conversation.last_reply;
            let query = sqlx::query("INSERT INTO outbox (conversation, position, created_at) VALUES ($1, $2, $3)");
            query.bind(&*id).bind(position).bind(now.0).execute(&mut *self.tx).await?;
            let query = sqlx::query("INSERT INTO outbox_bodies (conversation, position, body) VALUES ($1, $2, $3)");
            query.bind(&*id).bind(position).bind(encode(reply)?).execute(&mut *self.tx).await?;
        }
        if !self.events.is_empty() || encode(&self.conversation)? != self.stored {
            self.conversation.updated_at = now;
            self.save().await?;
        }
        self.tx.commit().await?;

        let bus = self.store.bus();
        if !self.replies.is_empty() {
            bus.wake(Wake::Reply(id.clone()));
        }
        self.wakes.into_iter().for_each(|wake| bus.wake(wake));
        if !self.events.is_empty() {
            bus.publish(&id, Live::Stored(self.conversation.last_event));
        }
        Ok(())
    }

    async fn save(&mut self) -> Result<()> {
        let conversation = &self.conversation;
        let due = |lane| conversation.next_turn(lane).map(|turn| turn.due.0);
        sqlx::query(
            "UPDATE conversations SET state = $2, updated_at = $3, queued = $4,
             work_due = $5, work_owner = $6, errand_due = $7, errand_owner = $8 WHERE id = $1",
        )
        .bind(&*conversation.id)
        .bind(encode(conversation)?)
        .bind(conversation.updated_at.0)
        .bind(conversation.work.turns.len() as i64)
        .bind(due(Lane::Work))
        .bind(conversation.work.claim.as_ref().map(|claim| claim.owner.clone()))
        .bind(due(Lane::Errand))
        .bind(conversation.errands.claim.as_ref().map(|claim| claim.owner.clone()))
        .execute(&mut *self.tx)
        .await?;
        Ok(())
    }
}
