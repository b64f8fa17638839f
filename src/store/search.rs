//! Searching what was said, with the database's own text search. A thread is indexed when it is first searched, so no
//! turn pays for that, and nothing has to be converted.

use super::{Dialect, Result, Store, Thread, decode};
use crate::{
    chat::{ConversationId, Entry},
    text::{indexed_terms, query_terms},
};

const BATCH_ENTRIES: i64 = 100;
/// A tsvector holds a megabyte.
const MOST_WORD_BYTES: usize = 400_000;
pub(super) const MOST_QUERY_TERMS: usize = 64;
/// An entry's id is its message's time, and then 20 bits that tell the messages of one millisecond apart.
const IDS_PER_MILLISECOND: i64 = 1 << 20;

/// `$id` finds a free id from the first of its millisecond.
macro_rules! add_entry {
    ($id:literal) => {
        concat!(
            "INSERT INTO search_entries (id, thread, seq, words) SELECT ",
            $id,
            ", id, ?, ? FROM (SELECT id FROM threads UNION ALL SELECT thread FROM conversations) AS kept WHERE id = ?
             ON CONFLICT DO NOTHING"
        )
    };
}

/// An entry that matches. It may be on a branch that its thread has left.
pub struct SearchHit {
    pub thread: Thread,
    pub seq: i64,
}

impl Store {
    /// The best matches for any of the query's words in the threads that the conversation has left.
    pub async fn search_threads(&self, id: &ConversationId, query: &str, limit: i64) -> Result<Vec<SearchHit>> {
        let words: Vec<_> = query_terms(query).into_iter().take(MOST_QUERY_TERMS).map(as_ascii).collect();
        if words.is_empty() {
            return Ok(Vec::new());
        }
        self.index_threads(id).await?;
        let (sql, wanted) = match self.0.dialect {
            Dialect::Sqlite => (
                "SELECT t.state, e.seq FROM search_index CROSS JOIN search_entries e CROSS JOIN threads t
                 WHERE search_index MATCH $2 AND e.id = search_index.rowid AND t.id = e.thread AND t.conversation = $1
                 ORDER BY bm25(search_index), t.created_at DESC, e.seq LIMIT $3",
                format!("\"{}\"", words.join("\" OR \"")),
            ),
            Dialect::Postgres => (
                "SELECT t.state, e.seq FROM search_entries e JOIN threads t ON t.id = e.thread
                 WHERE t.conversation = $1 AND e.lexemes @@ to_tsquery('english', $2)
                 ORDER BY ts_rank(e.lexemes, to_tsquery('english', $2)) DESC, t.created_at DESC, e.seq LIMIT $3",
                words.join(" | "),
            ),
        };
        let query = sqlx::query_as(sql).bind(&**id).bind(wanted).bind(limit);
        let rows: Vec<(String, i64)> = query.fetch_all(self.reader()).await?;
        Ok(rows.into_iter().filter_map(|(state, seq)| Some(SearchHit { thread: decode(&state).ok()?, seq })).collect())
    }

    /// History is append-only, so a thread's highest indexed entry says where to go on.
    async fn index_threads(&self, id: &ConversationId) -> Result<()> {
        let query = sqlx::query_as(
            "SELECT id, (SELECT COALESCE(MAX(seq), 0) FROM search_entries WHERE thread = threads.id),
                        (SELECT COALESCE(MAX(seq), 0) FROM messages WHERE thread = threads.id)
             FROM threads WHERE conversation = $1 ORDER BY created_at DESC",
        );
        let threads: Vec<(String, i64, i64)> = query.bind(&**id).fetch_all(self.reader()).await?;
        for (thread, mut indexed, last) in threads {
            while indexed < last {
                indexed = self.index_batch(id, &thread, indexed).await?.unwrap_or(last);
            }
        }
        Ok(())
    }

    /// Gives the last entry that it has covered. `None` if there was none.
    pub(super) async fn index_batch(&self, id: &ConversationId, thread: &str, after: i64) -> Result<Option<i64>> {
        let query = sqlx::query_as(
            "SELECT seq, created_at, body FROM messages WHERE thread = $1 AND seq > $2 ORDER BY seq LIMIT $3",
        );
        let rows: Vec<(i64, i64, String)> =
            query.bind(thread).bind(after).bind(BATCH_ENTRIES).fetch_all(self.reader()).await?;
        let Some(last) = rows.last().map(|(seq, ..)| *seq) else { return Ok(None) };
        let mut entries = Vec::new();
        for (seq, at, body) in rows {
            let words = decode::<Entry>(&body).ok().as_ref().and_then(Entry::said).map(words_of).unwrap_or_default();
            entries.extend((!words.is_empty() || seq == last).then_some((seq, at, words)));
            tokio::task::yield_now().await;
        }
        // Under the conversation's lock, so that nothing is added to a thread that has just been erased.
        let Some(mut step) = self.step(id).await? else { return Ok(None) };
        let sql = match self.0.dialect {
            Dialect::Sqlite => add_entry!(
                "(SELECT COALESCE((SELECT MAX(id) + 1 FROM search_entries WHERE id BETWEEN low AND low + 1048575), low)
                  FROM (SELECT ? AS low))"
            ),
            Dialect::Postgres => add_entry!("? + nextval('search_ties')"),
        };
        for (seq, at, words) in entries {
            step.writes.add(sql).bind(at.saturating_mul(IDS_PER_MILLISECOND)).bind(seq).bind(words).bind(thread);
        }
        step.commit().await.map(|()| Some(last))
    }
}

fn words_of(text: &str) -> String {
    let mut words = indexed_terms(text).into_iter().map(as_ascii).collect::<Vec<_>>().join(" ");
    words.truncate(MOST_WORD_BYTES);
    words
}

/// What PostgreSQL takes for a letter depends on its locale. The `x` keeps the stemmers off the digits.
pub(super) fn as_ascii(term: String) -> String {
    if term.is_ascii() { term } else { format!("u{}x", hex::encode(term)) }
}
