//! One transaction on one conversation.

use super::{
    Conversation, Dialect, FailedTurn, Figures, Job, Lane, Live, Origin, Result, Store, StoreError, Thread, Turn, Wake,
    Write, Writes, decode, decode_all, encode,
    people::Columns,
    queue::QueueRow,
    rows::{self, Arriving, Stored},
};
use crate::{chat::*, config::scrub};
use sqlx::AnyConnection;
use std::collections::BTreeMap;
use tokio::sync::oneshot;

/// Holds the conversation's lock until it is committed or dropped, so it never spans network I/O.
pub struct Step {
    /// Boxed, since a step is moved through many futures.
    pub conversation: Box<Conversation>,
    pub(super) store: Store,
    pub(super) stored: Stored,
    pub(super) writes: Writes,
    pub(super) figures: BTreeMap<UserId, Figures>,
    pub(super) failed_turns: Vec<FailedTurn>,
    /// The queue's only message, if this step has added it. It is never written if the step takes it up too.
    pub(super) unwritten: Option<Box<QueueRow>>,
    pub(super) facts: BTreeMap<UserId, Columns>,
    pub(super) tx: Write,
    on_commit: Vec<oneshot::Sender<()>>,
    /// Threads other than the current one that this step may have changed.
    shelved: Vec<Thread>,
    past_goals: BTreeMap<(ThreadId, String), Goal>,
    events: Vec<Event>,
    replies: Vec<Outbound>,
    wakes: Vec<Wake>,
}

impl Store {
    /// A step on a conversation that exists.
    pub async fn step(&self, id: &ConversationId) -> Result<Option<Step>> {
        let mut tx = self.transaction().await?;
        let (conversation, stored) = rows::read(&mut tx, id, Some(self.0.dialect), None).await?;
        Ok(conversation.map(|conversation| self.step_from(tx, conversation, stored)))
    }

    /// A step on a conversation, which is made if it is new.
    pub async fn step_at(&self, id: &ConversationId, address: &Address) -> Result<Step> {
        self.open_step(id, address, None).await
    }

    pub(super) async fn open_step(
        &self,
        id: &ConversationId,
        address: &Address,
        arriving: Option<Arriving<'_>>,
    ) -> Result<Step> {
        let (mut tx, dialect) = (self.transaction().await?, self.0.dialect);
        let (found, mut stored) = rows::read(&mut tx, id, Some(dialect), arriving).await?;
        if let Some(conversation) = found {
            return Ok(self.step_from(tx, conversation, stored));
        }
        let (conversation, mut writes) = (Box::new(Conversation::new(id.clone(), address.clone())), Writes::default());
        stored.state = encode(&conversation)?;
        let sql =
            "INSERT INTO conversations (id, channel, state, updated_at) VALUES (?, ?, ?, ?) ON CONFLICT DO NOTHING";
        writes.add(sql).bind(&**id).bind(&*address.channel).bind(&stored.state).bind(conversation.updated_at.0);
        // Only PostgreSQL needs the row now, as the lock.
        if dialect == Dialect::Sqlite || writes.flush(&mut tx, dialect).await? > 0 {
            return Ok(Step { writes, ..self.step_from(tx, conversation, stored) });
        }
        // Another replica has just made it.
        let (found, stored) = rows::read(&mut tx, id, Some(dialect), arriving).await?;
        Ok(self.step_from(tx, found.ok_or(StoreError::Missing("the conversation"))?, stored))
    }

    fn step_from(&self, tx: Write, mut conversation: Box<Conversation>, stored: Stored) -> Step {
        conversation.follow_clock(Time::now());
        let (writes, figures, failed_turns, shelved, past_goals, events, replies, wakes) = Default::default();
        Step {
            conversation,
            store: self.clone(),
            stored,
            writes,
            figures,
            failed_turns,
            unwritten: None,
            facts: BTreeMap::new(),
            tx,
            on_commit: Vec::new(),
            shelved,
            past_goals,
            events,
            replies,
            wakes,
        }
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
    /// For reading only: a write through it would wait for this step.
    pub fn store(&self) -> &Store {
        &self.store
    }

    /// The transaction, with all that the step has written so far in it.
    pub(super) async fn connection(&mut self) -> Result<&mut AnyConnection> {
        self.write_queued()?;
        self.write_facts();
        self.writes.flush(&mut self.tx, self.store.0.dialect).await?;
        Ok(&mut self.tx)
    }

    /// One of this conversation's threads, current or not. Changes to it are committed with the step.
    pub async fn thread(&mut self, id: &ThreadId) -> Result<&mut Thread> {
        if !self.conversation.thread.iter().chain(&self.shelved).any(|thread| thread.id == *id) {
            let query =
                sqlx::query_scalar::<_, String>("SELECT state FROM threads WHERE id = $1 AND conversation = $2");
            let stored = query.bind(&**id).bind(&*self.conversation.id).fetch_optional(&mut *self.tx).await?;
            let mut thread = decode(&stored.ok_or(StoreError::Missing("the thread"))?)?;
            self.stored.read_thread(&mut self.tx, &mut thread).await?;
            self.shelved.push(thread);
        }
        let mut threads = self.conversation.thread.iter_mut().chain(&mut self.shelved);
        threads.find(|thread| thread.id == *id).ok_or(StoreError::Missing("the thread"))
    }

    /// The threads that the conversation has left, newest first, without their goals and grants.
    pub async fn earlier_threads(&mut self, limit: i64) -> Result<Vec<Thread>> {
        let query = sqlx::query_scalar(
            "SELECT state FROM threads WHERE conversation = $1 ORDER BY created_at DESC, id LIMIT $2",
        );
        decode_all(query.bind(&*self.conversation.id).bind(limit).fetch_all(&mut *self.tx).await?)
    }

    /// Leaves the current thread, for an earlier one or for none, and raises the epoch.
    pub async fn rebind(&mut self, next: Option<&ThreadId>) -> Result<()> {
        if let Some(id) = next {
            self.thread(id).await?;
            self.writes.add("DELETE FROM threads WHERE id = ?").bind(&**id);
        }
        let next = self.shelved.extract_if(.., |thread| Some(&thread.id) == next).next();
        self.shelved.extend(std::mem::replace(&mut self.conversation.thread, next));
        self.conversation.epoch += 1;
        Ok(())
    }

    /// Keeps a goal that its thread no longer has.
    pub fn keep_past_goal(&mut self, thread: &ThreadId, goal: Goal) {
        self.past_goals.insert((thread.clone(), goal.id.clone()), goal);
    }

    /// The conversation's goals, past ones too, each with its thread, newest first.
    pub async fn goals(&mut self, limit: i64) -> Result<Vec<(ThreadId, Goal)>> {
        let sql = "SELECT thread, body FROM goals WHERE conversation = $1 ORDER BY created_at DESC, id LIMIT $2";
        let query = sqlx::query_as(sql).bind(&*self.conversation.id).bind(limit);
        let rows: Vec<(String, String)> = query.fetch_all(&mut *self.tx).await?;
        // One that cannot be read is reported when its thread is next used.
        Ok(rows.into_iter().filter_map(|(thread, body)| Some((ThreadId::new(thread), decode(&body).ok()?))).collect())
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

    /// The reply that this step has added last.
    pub fn last_sent(&self) -> Option<ReplyKey> {
        let position = self.conversation.last_reply + self.replies.len() as i64;
        (!self.replies.is_empty()).then(|| ReplyKey { conversation: self.conversation.id.clone(), position })
    }

    /// Adds a turn that is due at once. Its job says where in the lane it goes.
    pub fn enqueue(&mut self, lane: Lane, origin: &Origin, job: Job) -> &mut Turn {
        let position = self.conversation.next_position();
        self.wake(Wake::Turn(self.conversation.id.clone(), lane));
        self.conversation.add_turn(lane, position, origin, job)
    }

    /// Published once the step is committed.
    pub fn wake(&mut self, wake: Wake) {
        self.wakes.push(wake);
    }

    /// For the lane's own worker, which would only be made to look a second time.
    pub(super) fn withdraw_wake(&mut self, lane: Lane) {
        let own = &self.conversation.id;
        self.wakes.retain(|wake| !matches!(wake, Wake::Turn(id, woken) if id == own && *woken == lane));
    }

    /// For whoever hands the step on. It fails if the step is dropped, or its commit fails.
    pub fn committed(&mut self) -> oneshot::Receiver<()> {
        let (sender, receiver) = oneshot::channel();
        self.on_commit.push(sender);
        receiver
    }

    /// Keeps nothing. Unlike a drop, it makes sure that what the step has read is on disk.
    pub async fn abandon(self) -> Result<()> {
        self.tx.abandon().await
    }

    pub async fn commit(mut self) -> Result<()> {
        self.set_aside_unreadable();
        let replies = std::mem::take(&mut self.replies);
        let (has_replies, handover) = (!replies.is_empty(), self.write_replies(replies)?);
        self.write_changes()?;
        self.write_figures()?;
        self.connection().await?;
        self.tx.commit().await?;
        for waiter in self.on_commit {
            let _ = waiter.send(());
        }

        let (bus, id) = (self.store.bus(), &self.conversation.id);
        match handover {
            Some(handover) => handover.complete(),
            None if has_replies => bus.wake(Wake::Reply(id.clone())),
            None => {}
        }
        self.wakes.into_iter().for_each(|wake| bus.wake(wake));
        if !self.events.is_empty() {
            bus.publish(id, Live::Stored(self.conversation.last_event));
        }
        Ok(())
    }

    fn write_changes(&mut self) -> Result<()> {
        let Self { conversation, writes, shelved, .. } = self;
        let (id, now) = (conversation.id.clone(), Time::now());
        for thread in &*shelved {
            let sql = "INSERT INTO threads (id, conversation, created_at, state) VALUES (?, ?, ?, ?)
                       ON CONFLICT (id) DO UPDATE SET state = excluded.state";
            writes.add(sql).bind(&*thread.id).bind(&*id).bind(thread.created_at.0).bind(encode(thread)?);
        }
        if !self.events.is_empty() {
            let sql = "INSERT INTO events (conversation, last_number, created_at, body, thread) VALUES (?, ?, ?, ?, ?)";
            let row = writes.add(sql).bind(&*id).bind(conversation.last_event).bind(now.0).bind(encode(&self.events)?);
            row.bind(conversation.thread.as_ref().map_or("", |thread| &*thread.id));
        }
        let has_changed =
            self.stored.write_parts(writes, conversation, shelved, std::mem::take(&mut self.past_goals))?;
        if has_changed || !self.events.is_empty() || encode(conversation)? != self.stored.state {
            conversation.updated_at = now;
            rows::write_conversation(writes, conversation)?;
        }
        Ok(())
    }
}
