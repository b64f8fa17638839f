//! Pruning, backups, and copying all data from one kind of database to the other.

use super::{Dialect, Result, Store, Wake};
use crate::chat::{ConversationId, Time};
use futures_util::TryStreamExt;
use sqlx::{AnyConnection, AssertSqlSafe, Row, any::AnyRow};
use std::path::Path;

const PRUNE_ROWS: i64 = 500;
const COPY_ROWS: usize = 200;
const COPY_BYTES: usize = 4 << 20;

/// Rows that are of no use after a time.
#[derive(Clone, Copy, Debug)]
pub enum Perishable {
    Inbox,
    Events,
    Overheard,
    MessageParts,
    Pairings,
    Tickets,
    /// Those that have ended, or were never confirmed.
    Schedules,
    DailyTokens,
    DailyFigures,
    FailedTurns,
}

#[derive(Debug, thiserror::Error)]
pub enum CopyError {
    #[error("the target's table {0} is not empty")]
    NotEmpty(String),
    #[error("the table {table} has {expected} rows, but its copy has {found}; nothing was copied")]
    Miscounted { table: String, expected: i64, found: i64 },
    #[error("the database failed: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for CopyError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl Store {
    /// Deletes one batch of the rows that date from before `before`, and counts them.
    pub async fn prune(&self, rows: Perishable, before: Time) -> Result<u64> {
        let (table, key, age, limit) = match rows {
            Perishable::Inbox => ("inbox", "id", "created_at", before.0),
            Perishable::Events => ("events", "conversation, last_number", "created_at", before.0),
            Perishable::Overheard => ("overheard", "conversation, position", "created_at", before.0),
            Perishable::MessageParts => ("message_parts", "conversation, sender, number", "expires_at", before.0),
            Perishable::Pairings => ("pairings", "code", "expires_at", before.0),
            Perishable::Tickets => ("tickets", "conversation", "expires_at", before.0),
            Perishable::Schedules => ("schedules", "id", "idle_since", before.0),
            Perishable::DailyTokens => ("daily_tokens", "day, scope", "day", before.day()),
            Perishable::DailyFigures => ("daily_figures", "day, conversation, person", "day", before.day()),
            Perishable::FailedTurns => ("failed_turns", "created_at, conversation", "created_at", before.0),
        };
        // The order makes the batch a range of the index on the age.
        let old = format!("SELECT {key} FROM {table} WHERE {age} < $1 ORDER BY {age} LIMIT $2");
        let delete = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE ({key}) IN ({old})")));
        let count = self.write(delete.bind(limit).bind(PRUNE_ROWS)).await?;
        if count == 0 {
            // That was the last batch.
            self.bus().wake(Wake::Collect);
        }
        Ok(count)
    }

    /// A page of the conversations that have had nothing to do since `since`, by id.
    pub async fn idle_conversations(&self, since: Time, after: &ConversationId) -> Result<Vec<ConversationId>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT id FROM conversations WHERE id > $1 AND updated_at < $2
             AND work_due IS NULL AND background_due IS NULL ORDER BY id LIMIT 100",
        );
        let ids = query.bind(&**after).bind(since.0).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }

    pub async fn has_transcript_older_than(&self, id: &ConversationId, since: Time) -> Result<bool> {
        let Some(idle) = self.conversation(id).await?.filter(|found| found.updated_at < since) else {
            return Ok(false);
        };
        let earlier = sqlx::query("SELECT 1 FROM threads WHERE conversation = $1 LIMIT 1").bind(&**id);
        Ok(idle.thread.is_some() || earlier.fetch_optional(self.reader()).await?.is_some())
    }

    /// Writes the data as of one moment into the empty file at `path`, as a SQLite database.
    pub async fn back_up(&self, path: &Path) -> anyhow::Result<()> {
        if self.is_shared() {
            let copy = Self::sqlite(path).await?;
            let copied = self.copy_into(&copy).await;
            copy.close().await;
            copied?;
        } else {
            sqlx::query("VACUUM INTO $1").bind(path.to_string_lossy().into_owned()).execute(self.reader()).await?;
        }
        Ok(())
    }

    /// Copies all data or none into an empty database of the other kind, and gives each table's verified count.
    pub async fn copy_into(&self, target: &Self) -> Result<Vec<(String, i64)>, CopyError> {
        let tables = if self.is_shared() { target } else { self }.tables().await?;
        let (mut from, mut to) = (self.reader().begin().await?, target.writer().begin().await?);
        let postgres = if self.0.dialect == Dialect::Postgres { &mut from } else { &mut to };
        for sql in
            ["SET TRANSACTION ISOLATION LEVEL REPEATABLE READ", "SET LOCAL idle_in_transaction_session_timeout = 0"]
        {
            sqlx::query(sql).execute(&mut **postgres).await?;
        }
        for table in &tables {
            if table.count(&mut to).await? > 0 {
                return Err(CopyError::NotEmpty(table.name.clone()));
            }
        }
        let mut counts = Vec::new();
        // Leases and roles belong to running processes.
        for table in tables.into_iter().filter(|table| !matches!(&*table.name, "replicas" | "roles")) {
            table.copy(&mut from, &mut to).await?;
            let (expected, found) = (table.count(&mut from).await?, table.count(&mut to).await?);
            if found != expected {
                return Err(CopyError::Miscounted { table: table.name, expected, found });
            }
            counts.push((table.name, found));
        }
        to.commit().await?;
        Ok(counts)
    }

    /// Read from SQLite's own catalogue, so that a table added later is never left behind.
    /// The text search is: it differs between the databases, and fills itself again.
    async fn tables(&self) -> sqlx::Result<Vec<Table>> {
        let query = sqlx::query_as(
            "SELECT t.name, c.name, c.type FROM sqlite_master t, pragma_table_info(t.name) c
             WHERE t.type = 'table' AND t.name NOT GLOB '_sqlx*' AND t.name NOT GLOB 'sqlite_*'
             AND t.name NOT GLOB 'search_*' ORDER BY t.name, c.cid",
        );
        let columns: Vec<(String, String, String)> = query.fetch_all(self.reader()).await?;
        let table = |columns: &[(String, String, String)]| Table {
            name: columns[0].0.clone(),
            columns: columns.iter().map(|(_, name, _)| name.as_str()).collect::<Vec<_>>().join(", "),
            types: columns.iter().map(|(_, _, declared)| declared.clone()).collect(),
        };
        Ok(columns.chunk_by(|one, next| one.0 == next.0).map(table).collect())
    }
}

struct Table {
    name: String,
    columns: String,
    types: Vec<String>,
}

/// PostgreSQL wants even a null to have its column's type.
enum Cell {
    Number(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

impl Cell {
    fn read(row: &AnyRow, column: usize, declared: &str) -> sqlx::Result<Self> {
        Ok(match declared {
            "BIGINT" => Self::Number(row.try_get(column)?),
            "BLOB" => Self::Bytes(row.try_get(column)?),
            _ => Self::Text(row.try_get(column)?),
        })
    }

    fn size(&self) -> usize {
        match self {
            Self::Number(_) => size_of::<i64>(),
            Self::Text(text) => text.as_ref().map_or(0, String::len),
            Self::Bytes(bytes) => bytes.as_ref().map_or(0, Vec::len),
        }
    }
}

impl Table {
    async fn count(&self, connection: &mut AnyConnection) -> sqlx::Result<i64> {
        sqlx::query_scalar(AssertSqlSafe(format!("SELECT COUNT(*) FROM {}", self.name))).fetch_one(connection).await
    }

    async fn copy(&self, from: &mut AnyConnection, to: &mut AnyConnection) -> sqlx::Result<()> {
        let mut rows = sqlx::query(AssertSqlSafe(format!("SELECT {} FROM {}", self.columns, self.name))).fetch(from);
        let (mut cells, mut bytes) = (Vec::new(), 0);
        while let Some(row) = rows.try_next().await? {
            for (column, declared) in self.types.iter().enumerate() {
                let cell = Cell::read(&row, column, declared)?;
                bytes += cell.size();
                cells.push(cell);
            }
            if cells.len() >= COPY_ROWS * self.types.len() || bytes >= COPY_BYTES {
                self.insert(std::mem::take(&mut cells), to).await?;
                bytes = 0;
            }
        }
        if cells.is_empty() { Ok(()) } else { self.insert(cells, to).await }
    }

    async fn insert(&self, cells: Vec<Cell>, to: &mut AnyConnection) -> sqlx::Result<()> {
        let binds: Vec<_> = (1..=cells.len()).map(|number| format!("${number}")).collect();
        let rows: Vec<_> = binds.chunks(self.types.len()).map(|row| format!("({})", row.join(", "))).collect();
        let sql = format!("INSERT INTO {} ({}) VALUES {}", self.name, self.columns, rows.join(", "));
        let query = cells.into_iter().fold(sqlx::query(AssertSqlSafe(sql)), |query, cell| match cell {
            Cell::Number(number) => query.bind(number),
            Cell::Text(text) => query.bind(text),
            Cell::Bytes(bytes) => query.bind(bytes),
        });
        query.execute(to).await.map(drop)
    }
}
