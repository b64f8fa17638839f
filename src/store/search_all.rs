//! The operator's search, over every thread of every conversation. It brings the one index up to date for that.

use super::{
    Dialect, Result, Store, StoreError, decode,
    search::{MOST_QUERY_TERMS, as_ascii},
};
use crate::{
    chat::{ConversationId, Entry, ThreadId, Time},
    text::query_terms,
};
use futures_util::{StreamExt, TryStreamExt, stream};
use sqlx::AssertSqlSafe;
use std::time::Duration;

/// Their commits share a sync, and leave most of a group's places to people's turns.
const THREADS_AT_ONCE: usize = 8;
/// The conversation of the entry `e`.
const OWNER: &str = "COALESCE((SELECT t.conversation FROM threads t WHERE t.id = e.thread),
                              (SELECT c.id FROM conversations c WHERE c.thread = e.thread))";
/// A step commits later than it reads the clock, and replicas' clocks differ.
const CLOCK_SLACK: Duration = Duration::from_secs(60);

pub struct FoundMessage {
    pub conversation: ConversationId,
    pub thread: ThreadId,
    pub seq: i64,
    pub at: Time,
    /// It grows with the time.
    pub place: i64,
    pub text: String,
}

impl Store {
    /// Indexes what has been said since this process last did, which can take minutes. False if that is under way.
    pub async fn index_all(&self) -> Result<bool> {
        let Ok(mut indexed_until) = self.0.indexed_until.try_lock() else { return Ok(false) };
        let began = Time::now();
        // Newest first, as the matches are listed.
        let query = sqlx::query_as::<_, (String, String, i64, i64)>(
            "SELECT conversation, thread, indexed_seq, last_seq FROM (
                 SELECT conversation, thread, active_at,
                     (SELECT COALESCE(MAX(seq), 0) FROM search_entries e WHERE e.thread = changed.thread) AS indexed_seq,
                     (SELECT COALESCE(MAX(seq), 0) FROM messages m WHERE m.thread = changed.thread) AS last_seq
                 FROM (
                     SELECT id AS conversation, thread, updated_at AS active_at FROM conversations
                     WHERE updated_at >= $1 AND thread IS NOT NULL
                     UNION ALL
                     SELECT conversation, id, created_at FROM threads
                     WHERE conversation IN (SELECT id FROM conversations WHERE updated_at >= $1)
                 ) AS changed
             ) AS counted WHERE indexed_seq < last_seq ORDER BY active_at DESC",
        );
        let behind = query.bind(indexed_until.0).fetch_all(self.reader()).await?;
        let catch_up = |(conversation, thread, mut indexed, last): (String, String, i64, i64)| async move {
            let conversation = ConversationId::new(conversation);
            while indexed < last {
                indexed = self.index_batch(&conversation, &thread, indexed).await?.unwrap_or(last);
            }
            Ok::<_, StoreError>(())
        };
        stream::iter(behind).map(Ok).try_for_each_concurrent(THREADS_AT_ONCE, catch_up).await?;
        *indexed_until = began - CLOCK_SLACK;
        Ok(true)
    }

    /// The indexed messages that have all of `words`, of one channel or of all, before a place, newest first.
    pub async fn search_messages(
        &self,
        words: &str,
        channel: Option<&str>,
        before: Option<i64>,
        limit: i64,
    ) -> Result<Vec<FoundMessage>> {
        let terms: Vec<_> = query_terms(words).into_iter().take(MOST_QUERY_TERMS).map(as_ascii).collect();
        if terms.is_empty() {
            return Ok(Vec::new());
        }
        // Both databases can read matches in the order of their ids, and so stop at the page's end.
        let (matching, id, wanted) = match self.0.dialect {
            Dialect::Sqlite => (
                "search_index CROSS JOIN search_entries e WHERE search_index MATCH $1 AND e.id = search_index.rowid",
                "search_index.rowid",
                format!("\"{}\"", terms.join("\" \"")),
            ),
            Dialect::Postgres => {
                ("search_entries e WHERE lexemes @@ to_tsquery('english', $1)", "e.id", terms.join(" & "))
            }
        };
        // An erased thread has no conversation, though its entries may not have been collected yet.
        let sql = format!(
            "SELECT {OWNER}, e.thread, e.seq, m.created_at, e.id, m.body FROM (
                 SELECT e.id, e.thread, e.seq FROM {matching} AND {id} < $3
                 AND (SELECT $2 IN ('', channel) FROM conversations WHERE id = {OWNER}) ORDER BY {id} DESC LIMIT $4
             ) AS e CROSS JOIN messages m WHERE m.thread = e.thread AND m.seq = e.seq ORDER BY e.id DESC"
        );
        // Planned anew each time: PostgreSQL finds a rare word by its text index, and a common one by the ids.
        let query = sqlx::query_as::<_, (String, String, i64, i64, i64, String)>(AssertSqlSafe(sql)).persistent(false);
        let query = query.bind(wanted).bind(channel.unwrap_or_default()).bind(before.unwrap_or(i64::MAX));
        let rows = query.bind(limit).fetch_all(self.reader()).await?;
        let found = rows.into_iter().map(|(conversation, thread, seq, at, place, body)| {
            let text = decode::<Entry>(&body).ok().as_ref().and_then(Entry::said).unwrap_or_default().to_owned();
            let (conversation, thread) = (ConversationId::new(conversation), ThreadId::new(thread));
            FoundMessage { conversation, thread, seq, at: Time(at), place, text }
        });
        Ok(found.collect())
    }
}
