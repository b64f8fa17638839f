//! Reading history. A line is an entry and its ancestors; the branches that a restore or a retry left are never read.

use super::{
    Dialect, Remembered, Result, Step, Store, Thread, decode,
    memories::{memory_columns, newest_within},
};
use crate::chat::{ConversationId, Recorded, ThreadId, Time};
use sqlx::{Any, Executor};

/// The line of entry `$2` in thread `$1`, as the table `line`: ranges of numbers from `low` to `high`, the first of
/// them empty. It follows parents from fork to fork, until it has passed entry `$3` or covers `$4` entries.
macro_rules! over_line {
    ($($select:expr),+) => {
        concat!(
            "WITH RECURSIVE line (low, high, below, room) AS (
                SELECT CAST(1 AS BIGINT), CAST(0 AS BIGINT), $2, $4
                UNION ALL
                SELECT
                    COALESCE((SELECT seq FROM messages
                        WHERE thread = $1 AND seq <= below AND parent <> seq - 1 ORDER BY seq DESC LIMIT 1), 1),
                    below,
                    COALESCE((SELECT parent FROM messages
                        WHERE thread = $1 AND seq <= below AND parent <> seq - 1 ORDER BY seq DESC LIMIT 1), 0),
                    room - (high - low + 1)
                FROM line WHERE below > $3 AND room > high - low + 1
            ) ",
            $($select),+
        )
    };
}

/// The line's entries, and then the rows of each dialect's `$more`.
/// `CROSS JOIN` and `OFFSET 0` hold each planner to one scan for each range.
macro_rules! entries_and {
    ($dialect:expr, $more_on_sqlite:expr, $more_on_postgres:expr) => {
        match $dialect {
            Dialect::Sqlite => over_line!(
                "SELECT seq, created_at, body FROM line CROSS JOIN messages
                 WHERE thread = $1 AND seq > MAX(low - 1, high - room, $3) AND seq <= high",
                $more_on_sqlite
            ),
            Dialect::Postgres => over_line!(
                "SELECT entries.* FROM line, LATERAL (SELECT seq, created_at, body FROM messages
                 WHERE thread = $1 AND seq > GREATEST(low - 1, high - room, $3) AND seq <= high OFFSET 0) entries",
                $more_on_postgres
            ),
        }
    };
}

fn all_entries(dialect: Dialect) -> &'static str {
    entries_and!(dialect, "", "")
}

/// The newest `count` entries that `sql` finds from `head` back to, but without, `floor`, oldest first.
async fn read(
    from: impl Executor<'_, Database = Any>,
    sql: &'static str,
    thread: &ThreadId,
    head: i64,
    floor: i64,
    count: i64,
) -> Result<Vec<Recorded>> {
    let query = sqlx::query_as(sql).bind(&**thread).bind(head).bind(floor.max(0)).bind(count);
    let mut rows: Vec<(i64, i64, String)> = query.fetch_all(from).await?;
    rows.sort_unstable_by_key(|row| row.0);
    rows.into_iter().map(recorded).collect()
}

fn recorded((seq, at, body): (i64, i64, String)) -> Result<Recorded> {
    Ok(Recorded { seq, at: Time(at), entry: decode(&body)? })
}

impl Store {
    /// The entries from `head` back to, but without, `floor`, oldest first.
    pub async fn history(&self, thread: &ThreadId, head: i64, floor: i64) -> Result<Vec<Recorded>> {
        read(self.reader(), all_entries(self.0.dialect), thread, head, floor, i64::MAX).await
    }

    /// What a run begins with, in one statement: [`Self::history`], and [`Self::memories_within`].
    pub async fn history_and_memories(
        &self,
        thread: &Thread,
        chat: &ConversationId,
        most_chars: usize,
    ) -> Result<(Vec<Recorded>, Vec<Remembered>)> {
        let sql = entries_and!(
            self.0.dialect,
            concat!(
                " UNION ALL SELECT 0, created_at, json_array(",
                memory_columns!(),
                ") FROM memories WHERE chat = $5"
            ),
            concat!(
                " UNION ALL SELECT 0, created_at, json_build_array(",
                memory_columns!(),
                ")::text FROM memories WHERE chat = $5"
            )
        );
        let query = sqlx::query_as(sql).bind(&*thread.id).bind(thread.view.head).bind(thread.view.floor.max(0));
        let mut rows: Vec<(i64, i64, String)> = query.bind(i64::MAX).bind(&**chat).fetch_all(self.reader()).await?;
        // A memory's text begins with its id, so the memories come first, in their own order.
        rows.sort_unstable();
        let entries = rows.split_off(rows.partition_point(|row| row.0 == 0));
        let memories = rows.iter().map(|row| decode(&row.2).map(Remembered::of)).collect::<Result<_>>()?;
        Ok((entries.into_iter().map(recorded).collect::<Result<_>>()?, newest_within(memories, most_chars)))
    }

    /// Entry `head` and those that led to it, `count` at most, oldest first.
    pub async fn last_entries(&self, thread: &ThreadId, head: i64, count: i64) -> Result<Vec<Recorded>> {
        read(self.reader(), all_entries(self.0.dialect), thread, head, 0, count).await
    }

    /// The first `count` entries above `floor` on the line of `head`, oldest first.
    pub async fn first_entries(&self, thread: &ThreadId, head: i64, floor: i64, count: i64) -> Result<Vec<Recorded>> {
        let ranges = self.ranges(thread, head, floor).await?;
        let numbers = ranges.into_iter().flat_map(|(low, high)| low.max(floor.saturating_add(1))..=high);
        let last = numbers.take(usize::try_from(count).unwrap_or(0)).max().unwrap_or(0);
        self.history(thread, last, floor).await
    }

    /// The first `count` answers that call tools and tools' results above `floor` on the line of `head`, oldest first.
    pub async fn tool_entries(&self, thread: &ThreadId, head: i64, floor: i64, count: i64) -> Result<Vec<Recorded>> {
        // Word for word the condition of the index `messages_tools`.
        let sql = r#"SELECT seq, created_at, body FROM messages WHERE thread = $1 AND seq > $2 AND seq <= $3
                     AND (body LIKE '{"tool":%' OR body LIKE '%"calls":[%') ORDER BY seq LIMIT $4"#;
        let mut rows: Vec<(i64, i64, String)> = Vec::new();
        for (low, high) in self.ranges(thread, head, floor).await? {
            let room = count - rows.len() as i64;
            if room > 0 && low <= high {
                let query = sqlx::query_as::<_, (i64, i64, String)>(sql).bind(&**thread).bind(floor.max(low - 1));
                let found = query.bind(high).bind(room).fetch_all(self.reader()).await?;
                rows.extend(found);
            }
        }
        rows.into_iter().map(recorded).collect()
    }

    /// The line's ranges of numbers, oldest first. The oldest may reach below `floor`.
    async fn ranges(&self, thread: &ThreadId, head: i64, floor: i64) -> Result<Vec<(i64, i64)>> {
        let query = sqlx::query_as(over_line!("SELECT low, high FROM line ORDER BY high"));
        Ok(query.bind(&**thread).bind(head).bind(floor.max(0)).bind(i64::MAX).fetch_all(self.reader()).await?)
    }
}

impl Step {
    /// As [`Store::history`], with what this step has added.
    pub async fn history(&mut self, thread: &ThreadId, head: i64, floor: i64) -> Result<Vec<Recorded>> {
        let sql = all_entries(self.store.0.dialect);
        read(self.connection().await?, sql, thread, head, floor, i64::MAX).await
    }

    /// As [`Store::last_entries`], with what this step has added.
    pub async fn last_entries(&mut self, thread: &ThreadId, head: i64, count: i64) -> Result<Vec<Recorded>> {
        let sql = all_entries(self.store.0.dialect);
        read(self.connection().await?, sql, thread, head, 0, count).await
    }
}
