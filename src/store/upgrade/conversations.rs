//! Splits each conversation's state into rows. One that is yet to be converted has the version 0.

use super::{
    converter::{Converter, bytes_of, set, take},
    progress::Progress,
};
use crate::{
    chat::*,
    i18n::{Lang, t},
    store::{
        Conversation, Dialect, Job, Lane, Origin, QueueState, Result, SessionMetrics, Writes,
        rows::{self, Stored},
        salvage,
    },
};
use futures_util::TryStreamExt;
use serde_json::{Value, json};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};
use std::collections::BTreeMap;

/// How many conversations one transaction converts. They are read one at a time.
const PAGE: i64 = 100;
/// The conversations and the messages, each as those that are done and all of them.
const COUNTS: &str = "SELECT
    (SELECT COUNT(*) FROM conversations WHERE version > 0),
    (SELECT COUNT(*) FROM conversations),
    (SELECT COUNT(*) FROM messages WHERE thread IN (
        SELECT thread FROM conversations WHERE version > 0
        UNION SELECT threads.id FROM threads JOIN conversations ON conversations.id = conversation WHERE version > 0)),
    (SELECT COUNT(*) FROM messages)";

pub(super) async fn convert_all(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    let (mut done, total, mut messages, all_messages): (i64, i64, i64, i64) =
        sqlx::query_as(COUNTS).fetch_one(&mut *connection).await?;
    let (mut after, mut progress, lang) = (String::new(), Progress::default(), Lang::of_system());
    loop {
        let line =
            t!(lang, "upgrade-conversations", done = done, total = total, messages = messages, all = all_messages);
        let query =
            sqlx::query_scalar("SELECT id FROM conversations WHERE id > $1 AND version = 0 ORDER BY id LIMIT $2");
        let ids: Vec<String> = query.bind(after.as_str()).bind(PAGE).fetch_all(&mut *connection).await?;
        if ids.is_empty() {
            super::report(&line);
            return Ok(());
        }
        progress.report(&line);
        let mut tx = connection.begin().await?;
        for id in ids {
            let count = Converter::new(&mut tx, dialect).convert(&ConversationId::new(id.as_str())).await?;
            (done, messages, after) = (done + 1, messages.saturating_add(count), id);
        }
        tx.commit().await?;
    }
}

impl Converter<'_> {
    /// Gives the number of its messages.
    async fn convert(mut self, id: &ConversationId) -> Result<i64> {
        let mut conversation = self.conversation(id).await?;
        let earlier = self.earlier_threads(id).await?;
        if let Some(session) = &mut conversation.session {
            session.metrics = self.metrics(id).await?;
        }
        if !self.unreadable.is_empty() {
            let origin = Origin::operator(&conversation.address, conversation.lang);
            let position = conversation.next_position();
            conversation.add_turn(Lane::Background, position, &origin, Job::ReportUnreadable);
        }
        let mut writes = Writes::default();
        for record in self.unreadable {
            record.set_aside(&mut writes, id);
        }
        Stored::default().write_parts(&mut writes, &conversation, &earlier, BTreeMap::new())?;
        rows::write_conversation(&mut writes, &conversation)?;
        writes.flush(self.connection, self.dialect).await?;
        Ok(conversation.thread.iter().chain(&earlier).map(|thread| thread.last_seq).fold(0, i64::saturating_add))
    }

    async fn conversation(&mut self, id: &ConversationId) -> Result<Conversation> {
        let sql = format!("SELECT {} FROM conversations WHERE id = $1", bytes_of("state", self.dialect));
        let record: Vec<u8> =
            sqlx::query_scalar(AssertSqlSafe(sql)).bind(&**id).fetch_one(&mut *self.connection).await?;
        let mut state = self.parse(&record);
        self.unknown_member = (state["address"]["is_group"] != false).then(|| unknown_member(id, &state));
        let turns = self.turns(&mut state).await?;
        let thread = match take(&mut state, "thread") {
            Value::Null => None,
            old => self.thread(old, &turns).await?,
        };
        self.reshape(&mut state);
        let mut conversation = match self.read::<Conversation>(&state) {
            Some(conversation) => conversation,
            None => salvage(&mut *self.connection, id, &state.to_string()).await?,
        };
        self.end_record("conversation", &record);
        conversation.id = id.clone();
        // Nothing has told under which ids the settings may list a group.
        conversation.scopes = (!conversation.address.is_group).then(Vec::new);
        conversation.last_position = turns.len() as i64;
        (conversation.thread, conversation.turns) = (thread, turns);
        conversation.sort_turns();
        Ok(conversation)
    }

    /// Adds the fields that the first release did not have.
    fn reshape(&self, state: &mut Value) {
        let has_shared_memory = state["has_shared_memory"] == true;
        set(state, "has_shared_memory", has_shared_memory);
        set(state, "queue", QueueState::default());
        set(state, "relayed_approvals", json!([]));
        set(state, "last_position", 0);
        if let Some(preferences) = state.get_mut("preferences") {
            let author = self.unknown_member.as_ref().filter(|_| !preferences["instructions"].is_null());
            set(preferences, "instructed_by", author);
            set(preferences, "gateway", GatewayId::default());
        }
        let authors = [state["draft"]["author"].clone()];
        if let Some(brief) = state.pointer_mut("/draft/brief") {
            set(brief, "authors", authors);
        }
    }

    /// A session's totals, as far as the events that are still kept show them.
    async fn metrics(&mut self, id: &ConversationId) -> Result<SessionMetrics> {
        let body = bytes_of("body", self.dialect);
        let sql = format!("SELECT {body} FROM events WHERE conversation = $1 ORDER BY last_number");
        let mut steps = sqlx::query_scalar::<_, Vec<u8>>(AssertSqlSafe(sql)).bind(&**id).fetch(&mut *self.connection);
        let mut metrics = SessionMetrics::default();
        while let Some(step) = steps.try_next().await? {
            for event in serde_json::from_slice::<Vec<Event>>(&step).unwrap_or_default() {
                metrics.record(&event.request, &event.kind);
            }
        }
        Ok(metrics)
    }
}

/// No list names them, so what they steer has no more rights than anyone at all has there.
fn unknown_member(conversation: &ConversationId, state: &Value) -> Sender {
    let lang = state["lang"].as_str().and_then(Lang::from_tag).unwrap_or_default();
    let id = UserId::of(&Address::of(conversation).channel, "unknown");
    Sender { id, name: t!(lang, "upgrade-unknown-member"), handle: None, roles: Vec::new(), lang: None }
}
