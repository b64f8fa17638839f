//! A record that cannot be read is set aside and reported, so that it stops nothing else.

use super::{Checkpoint, Conversation, Job, Lane, Origin, Result, Step, Thread, View, Writes, decode};
use crate::chat::{Address, ConversationId, ThreadId, Time, short_id};
use serde::Deserialize;
use serde_json::{Map, Value};
use sqlx::AnyConnection;

pub(super) struct Unreadable {
    kind: &'static str,
    body: String,
    error: String,
}

impl Unreadable {
    pub fn new(kind: &'static str, body: String, error: &serde_json::Error) -> Self {
        Self { kind, body, error: error.to_string().replace('\0', "") }
    }

    pub fn set_aside(self, writes: &mut Writes, conversation: &str) {
        let Self { kind, body, error } = self;
        // The error may quote the record, so it stays beside it and out of the log.
        tracing::error!(conversation, kind, "a record cannot be read, and was moved to the table `unreadable`");
        let sql = "INSERT INTO unreadable (conversation, id, kind, created_at, error, body) VALUES (?, ?, ?, ?, ?, ?)";
        writes.add(sql).bind(conversation).bind(short_id()).bind(kind).bind(Time::now().0).bind(error).bind(body);
    }
}

/// A new conversation, with each field of `state` that can still be read.
pub(super) async fn salvage(connection: &mut AnyConnection, id: &ConversationId, state: &str) -> Result<Conversation> {
    let mut kept = serde_json::to_value(Conversation::new(id.clone(), Address::of(id)))?;
    for (name, value) in serde_json::from_str::<Map<String, Value>>(state).unwrap_or_default() {
        let mut trial = kept.clone();
        trial[name] = value;
        if Conversation::deserialize(&trial).is_ok() {
            kept = trial;
        }
    }
    let mut conversation = Conversation::deserialize(&kept)?;
    // A counter that fell behind its rows would make every later step fail.
    let query = sqlx::query_as::<_, (i64, i64, i64, i64, i64, i64)>(
        "SELECT (SELECT COALESCE(MAX(last_number), 0) FROM events WHERE conversation = $1),
                (SELECT COALESCE(MAX(position), 0) FROM outbox WHERE conversation = $1),
                (SELECT COALESCE(MAX(position), 0) FROM overheard WHERE conversation = $1),
                COALESCE(MAX(position), 0), COUNT(*), CAST(COALESCE(SUM(weight), 0) AS BIGINT)
         FROM queued_messages WHERE conversation = $1",
    );
    let (event, reply, heard, position, messages, places) = query.bind(&**id).fetch_one(&mut *connection).await?;
    conversation.last_event = conversation.last_event.max(event);
    conversation.last_reply = conversation.last_reply.max(reply);
    conversation.messages_heard = conversation.messages_heard.max(heard);
    conversation.last_position = conversation.last_position.max(position);
    (conversation.queue.messages, conversation.queue.places) = (messages as usize, places as usize);
    if conversation.thread.is_none() {
        conversation.thread = rebuild_thread(connection, &conversation).await?;
    }
    Ok(conversation)
}

/// The conversation's thread, from its rows alone, so that it can go on and be erased.
async fn rebuild_thread(connection: &mut AnyConnection, conversation: &Conversation) -> Result<Option<Thread>> {
    let query = sqlx::query_as::<_, (String, i64, i64, String)>(
        "SELECT c.thread, (SELECT COALESCE(MAX(seq), 0) FROM messages WHERE thread = c.thread),
                (SELECT COALESCE(MAX(number), 0) FROM checkpoints WHERE thread = c.thread),
                COALESCE((SELECT body FROM checkpoints WHERE thread = c.thread ORDER BY number DESC LIMIT 1), '')
         FROM conversations c WHERE c.id = $1 AND c.thread IS NOT NULL",
    );
    let Some((id, last_seq, last_checkpoint, newest)) =
        query.bind(&*conversation.id).fetch_optional(connection).await?
    else {
        return Ok(None);
    };
    let mut thread = Thread::new(conversation.gateway(), conversation.owner(), conversation.preferences.agent.clone());
    (thread.on_gateway.id, thread.on_gateway.exists) = (id.clone(), last_seq > 0);
    (thread.id, thread.last_seq) = (ThreadId::new(id), last_seq);
    (thread.last_checkpoint, thread.checkpoint) = (last_checkpoint, last_checkpoint);
    thread.view =
        decode::<Checkpoint>(&newest).map_or(View { head: last_seq, ..View::default() }, |newest| newest.view);
    Ok(Some(thread))
}

impl Step {
    /// Keeps a copy of each unreadable record that the step has met, and queues the report.
    pub(super) fn set_aside_unreadable(&mut self) {
        let found = std::mem::take(&mut self.stored.unreadable);
        if !found.is_empty() {
            self.report_unreadable();
        }
        for record in found {
            record.set_aside(&mut self.writes, &self.conversation.id);
        }
    }

    /// Has the chat and its admins told that something stored for it cannot be read.
    pub fn report_unreadable(&mut self) {
        metrics::counter!("goalpost_errors_total", "code" => "UNREADABLE_RECORD").increment(1);
        let origin = Origin::operator(&self.conversation.address, self.conversation.lang);
        self.enqueue(Lane::Background, &origin, Job::ReportUnreadable);
    }
}
