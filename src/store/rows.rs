//! A conversation as rows: reading its live parts in one statement, and writing back those that a step has changed.

use super::{
    Conversation, Dialect, FORMAT, Lane, Result, StoreError, Thread, Turn, Unreadable, Writes, encode,
    goal_lists::listed_state, salvage,
};
use crate::{access::Standing, chat::*};
use serde::de::DeserializeOwned;
use sqlx::AnyConnection;
use std::collections::{BTreeMap, HashMap};

/// Rows of a kind, an id and a body.
macro_rules! parts_of_thread {
    ($thread:literal) => {
        concat!(
            "SELECT 'goal', id, body FROM goals WHERE thread = ",
            $thread,
            " AND is_current = 1 UNION ALL SELECT 'grant', id, body FROM grants WHERE thread = ",
            $thread
        )
    };
}

/// The statement that reads a conversation and `$more` rows, and the one that locks it too.
macro_rules! read_and_lock {
    ($more:literal) => {
        [
            read_and_lock!("SELECT 'conversation', '', state FROM conversations WHERE id = $1", $more),
            // After waiting for the lock, only the locked row is read afresh. Its version shows if the others are stale.
            read_and_lock!(
                "WITH locked AS (SELECT state, version FROM conversations WHERE id = $1 FOR UPDATE)
                 SELECT CASE WHEN locked.version = seen.version THEN 'conversation' ELSE 'stale' END, '', locked.state
                 FROM locked, conversations seen WHERE seen.id = $1",
                $more
            ),
        ]
    };
    ($start:literal, $more:literal) => {
        concat!(
            $start,
            " UNION ALL SELECT 'newer', '', '' FROM _sqlx_migrations WHERE version > $2
              UNION ALL SELECT 'owed', '', '' WHERE EXISTS (SELECT 1 FROM outbox WHERE conversation = $1 AND parked IS NULL)
              UNION ALL SELECT 'turn', id, body FROM turns WHERE conversation = $1 UNION ALL ",
            parts_of_thread!("(SELECT thread FROM conversations WHERE id = $1)"),
            $more
        )
    };
}

const READ: [&str; 2] = read_and_lock!("");
const READ_TO_ADMIT: [&str; 2] = read_and_lock!(
    " UNION ALL SELECT 'handled', id, '' FROM inbox WHERE id IN ($3, $4)
      UNION ALL SELECT 'standing', CAST(is_paired AS TEXT), CAST(is_admin AS TEXT) FROM users WHERE id = $5"
);

type Row = (String, String, String);

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Key {
    Turn(String),
    Goal(ThreadId, String),
    Grant(ThreadId, String),
}

/// What is read beside a conversation that is to admit an event.
#[derive(Clone, Copy)]
pub(super) struct Arriving<'a> {
    pub inbox_ids: [&'a str; 2],
    pub sender: &'a UserId,
}

/// The rows as they were read.
#[derive(Default)]
pub(super) struct Stored {
    pub state: String,
    parts: HashMap<Key, String>,
    pub unreadable: Vec<Unreadable>,
    pub owes_reply: bool,
    /// Those of [`Arriving::inbox_ids`] that the inbox has.
    pub handled: Vec<String>,
    /// That of [`Arriving::sender`].
    pub standing: Option<(UserId, Standing)>,
}

/// With `lock`, no other step reads the conversation until this connection's transaction ends.
pub(super) async fn read(
    connection: &mut AnyConnection,
    id: &ConversationId,
    lock: Option<Dialect>,
    arriving: Option<Arriving<'_>>,
) -> Result<(Option<Box<Conversation>>, Stored)> {
    let sql = (if arriving.is_some() { READ_TO_ADMIT } else { READ })[usize::from(lock == Some(Dialect::Postgres))];
    let has = |rows: &[Row], wanted: &str| rows.iter().position(|(kind, ..)| kind == wanted);
    let mut rows: Vec<Row> = loop {
        let mut query = sqlx::query_as(sql).bind(&**id).bind(*FORMAT);
        if let Some(Arriving { inbox_ids: [first, second], sender }) = arriving {
            query = query.bind(first).bind(second).bind(&**sender);
        }
        let rows = query.fetch_all(&mut *connection).await?;
        if has(&rows, "stale").is_none() {
            break rows;
        }
    };
    if has(&rows, "newer").is_some() {
        return Err(StoreError::NewerFormat);
    }
    let mut take = |wanted: &str| has(&rows, wanted).map(|index| rows.remove(index));
    let standing = take("standing")
        .map(|(_, is_paired, is_admin)| Standing { is_paired: is_paired != "0", is_admin: is_admin != "0" });
    let mut stored = Stored {
        owes_reply: take("owed").is_some(),
        handled: std::iter::from_fn(|| take("handled")).map(|(_, id, _)| id).collect(),
        standing: arriving.map(|arriving| (arriving.sender.clone(), standing.unwrap_or_default())),
        ..Stored::default()
    };
    let Some((_, _, state)) = take("conversation") else { return Ok((None, stored)) };
    stored.state = state;
    let mut conversation: Box<Conversation> = match serde_json::from_str(&stored.state) {
        Ok(conversation) => conversation,
        Err(error) => {
            stored.unreadable.push(Unreadable::new("conversation", stored.state.clone(), &error));
            salvage(connection, id, &stored.state).await?.into()
        }
    };
    for (_, key, body) in rows.extract_if(.., |(kind, ..)| kind == "turn") {
        conversation.turns.extend(stored.take(Key::Turn(key), "turn", body));
    }
    conversation.sort_turns();
    if let Some(thread) = &mut conversation.thread {
        stored.fill(thread, rows);
    }
    Ok((Some(conversation), stored))
}

impl Stored {
    fn take<T: DeserializeOwned>(&mut self, key: Key, kind: &'static str, body: String) -> Option<T> {
        let read = serde_json::from_str(&body);
        let read = read.inspect_err(|error| self.unreadable.push(Unreadable::new(kind, body.clone(), error)));
        self.parts.insert(key, body);
        read.ok()
    }

    fn fill(&mut self, thread: &mut Thread, rows: Vec<Row>) {
        for (kind, id, body) in rows {
            if kind == "goal" {
                thread.goal = self.take(Key::Goal(thread.id.clone(), id), "goal", body);
            } else {
                thread.grants.extend(self.take(Key::Grant(thread.id.clone(), id), "grant", body));
            }
        }
    }

    /// Gives a thread that its conversation has left its goal and its grants.
    pub async fn read_thread(&mut self, connection: &mut AnyConnection, thread: &mut Thread) -> Result<()> {
        let rows = sqlx::query_as(parts_of_thread!("$1")).bind(&*thread.id).fetch_all(connection).await?;
        self.fill(thread, rows);
        Ok(())
    }

    /// Writes the parts that are new or changed, and deletes those that are gone. Tells whether there were any.
    pub fn write_parts(
        &mut self,
        writes: &mut Writes,
        conversation: &Conversation,
        shelved: &[Thread],
        mut past_goals: BTreeMap<(ThreadId, String), Goal>,
    ) -> Result<bool> {
        let (id, mut has_changed) = (&*conversation.id, !past_goals.is_empty());
        let mut if_changed = |key: Key, body: String| {
            let is_changed = self.parts.remove(&key).as_ref() != Some(&body);
            has_changed |= is_changed;
            is_changed.then_some(body)
        };
        for turn in &conversation.turns {
            if let Some(body) = if_changed(Key::Turn(turn.key.to_string()), encode(turn)?) {
                write_turn(writes, id, turn, body);
            }
        }
        for thread in conversation.thread.iter().chain(shelved) {
            if let Some(goal) = &thread.goal {
                past_goals.remove(&(thread.id.clone(), goal.id.clone()));
                if let Some(body) = if_changed(Key::Goal(thread.id.clone(), goal.id.clone()), encode(goal)?) {
                    write_goal(writes, id, &thread.id, goal, true, body);
                }
            }
            for grant in &thread.grants {
                if let Some(body) = if_changed(Key::Grant(thread.id.clone(), grant.id.clone()), encode(grant)?) {
                    write_grant(writes, id, &thread.id, grant, body);
                }
            }
        }
        for ((thread, goal_id), goal) in past_goals {
            write_goal(writes, id, &thread, &goal, false, encode(&goal)?);
            self.parts.remove(&Key::Goal(thread, goal_id));
        }
        has_changed |= !self.parts.is_empty();
        for (key, _) in self.parts.drain() {
            let (sql, owner, key) = match &key {
                Key::Turn(key) => ("DELETE FROM turns WHERE conversation = ? AND id = ?", id, key),
                Key::Goal(thread, key) => ("DELETE FROM goals WHERE thread = ? AND id = ?", &**thread, key),
                Key::Grant(thread, key) => ("DELETE FROM grants WHERE thread = ? AND id = ?", &**thread, key),
            };
            writes.add(sql).bind(owner).bind(key);
        }
        Ok(has_changed)
    }
}

fn write_turn(writes: &mut Writes, conversation: &str, turn: &Turn, body: String) {
    let sql = "INSERT INTO turns (conversation, id, sender, body) VALUES (?, ?, ?, ?)
               ON CONFLICT (conversation, id) DO UPDATE SET sender = excluded.sender, body = excluded.body";
    writes.add(sql).bind(conversation).bind(&*turn.key).bind(&*turn.origin.sender.id).bind(body);
}

fn write_goal(writes: &mut Writes, conversation: &str, thread: &str, goal: &Goal, is_current: bool, body: String) {
    let sql = "INSERT INTO goals (thread, id, conversation, is_current, owner, state, created_at, body)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (thread, id)
               DO UPDATE SET is_current = excluded.is_current, state = excluded.state, body = excluded.body";
    let row = writes.add(sql).bind(thread).bind(&goal.id).bind(conversation).bind(i64::from(is_current));
    row.bind(&*goal.owner.id).bind(listed_state(goal.state)).bind(goal.created_at.0).bind(body);
}

fn write_grant(writes: &mut Writes, conversation: &str, thread: &str, grant: &Grant, body: String) {
    let sql = "INSERT INTO grants (thread, id, conversation, giver, holder, body) VALUES (?, ?, ?, ?, ?, ?)
               ON CONFLICT (thread, id) DO UPDATE SET body = excluded.body";
    let giver = grant.giver.as_ref().map(|giver| giver.id.to_string());
    let holder = grant.holder.as_ref().map(UserId::to_string);
    writes.add(sql).bind(thread).bind(&grant.id).bind(conversation).bind(giver).bind(holder).bind(body);
}

/// The other columns repeat parts of the state, so that due work can be found without reading every row.
pub(super) fn write_conversation(writes: &mut Writes, conversation: &Conversation) -> Result<()> {
    let sql = "UPDATE conversations SET state = ?, version = version + 1, updated_at = ?, thread = ?, queued = ?,
               work_due = ?, work_owner = ?, background_due = ?, background_owner = ? WHERE id = ?";
    let thread = conversation.thread.as_ref().map(|thread| thread.id.to_string());
    let queued = conversation.lane(Lane::Work).count() + conversation.queue.messages;
    let row = writes.add(sql).bind(encode(conversation)?).bind(conversation.updated_at.0).bind(thread);
    row.bind(queued as i64);
    for lane in [Lane::Work, Lane::Background] {
        let owner = conversation.claimed(lane).and_then(|turn| turn.owner.clone());
        row.bind(conversation.due(lane).map(|due| due.0)).bind(owner);
    }
    row.bind(&*conversation.id);
    Ok(())
}
