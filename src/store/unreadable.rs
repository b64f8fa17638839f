//! A record that cannot be read is set aside and reported, so that it stops nothing else.

use super::{Conversation, Job, Lane, Origin, Result, Step, Writes};
use crate::chat::{Address, ConversationId, Time, short_id};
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
    let (event, reply, heard, position, messages, places) = query.bind(&**id).fetch_one(connection).await?;
    conversation.last_event = conversation.last_event.max(event);
    conversation.last_reply = conversation.last_reply.max(reply);
    conversation.messages_heard = conversation.messages_heard.max(heard);
    conversation.last_position = conversation.last_position.max(position);
    (conversation.queue.messages, conversation.queue.places) = (messages as usize, places as usize);
    Ok(conversation)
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
