//! Deleting one batch of the rows that are marked as erased, and of the files that are garbage.

use super::{Result, disk::PAGE_BYTES};
use sqlx::{AnyConnection, AssertSqlSafe};

/// How many marks, or files, are read at a time.
const OWNERS: i64 = 64;

/// A table whose rows have an owner and a number, and can be large.
struct Table {
    name: &'static str,
    owner: &'static str,
    number: &'static str,
    content: &'static str,
}

/// Each is a `kind` in the table `erasures`.
const ERASABLE: [Table; 6] = [
    Table { name: "approvals", owner: "conversation", number: "created_at", content: "body" },
    Table { name: "events", owner: "conversation", number: "last_number", content: "body" },
    Table { name: "messages", owner: "thread", number: "seq", content: "body" },
    Table { name: "search_entries", owner: "thread", number: "seq", content: "words" },
    Table { name: "checkpoints", owner: "thread", number: "number", content: "body" },
    Table { name: "audit", owner: "chain", number: "seq", content: "body" },
];
const CHUNKS: Table = Table { name: "file_chunks", owner: "file", number: "start", content: "content" };

struct Batch<'a> {
    connection: &'a mut AnyConnection,
    /// The bytes that it may still write. A row counts a page beyond its size, since each may lie on another.
    room: u64,
}

/// Deletes about `bytes`. False if there was nothing to delete.
pub(super) async fn delete(connection: &mut AnyConnection, bytes: u64) -> Result<bool> {
    let mut batch = Batch { connection, room: bytes };
    for table in &ERASABLE {
        for (owner, up_to) in batch.marks(table.name).await? {
            if batch.delete_rows(table, &owner, up_to).await? {
                batch.unmark(table.name, &owner, up_to).await?;
            }
        }
    }
    for (thread, up_to) in batch.marks("files").await? {
        if batch.discard_files(&thread).await? {
            batch.unmark("files", &thread, up_to).await?;
        }
    }
    batch.delete_files().await?;
    Ok(batch.room < bytes)
}

impl Batch<'_> {
    fn spend(&mut self, rows: u64, bytes: u64) {
        self.room = self.room.saturating_sub(rows * PAGE_BYTES + bytes);
    }

    /// So many rows use up the room, however small they are.
    fn most_rows(&self) -> i64 {
        self.room.div_ceil(PAGE_BYTES).cast_signed()
    }

    /// In one order, so that replicas lock their rows in that order.
    async fn marks(&mut self, kind: &str) -> Result<Vec<(String, i64)>> {
        let query = sqlx::query_as("SELECT owner, up_to FROM erasures WHERE kind = $1 ORDER BY owner, up_to LIMIT $2");
        Ok(query.bind(kind).bind(OWNERS).fetch_all(&mut *self.connection).await?)
    }

    async fn unmark(&mut self, kind: &str, owner: &str, up_to: i64) -> Result<()> {
        let query = sqlx::query("DELETE FROM erasures WHERE kind = $1 AND owner = $2 AND up_to = $3");
        query.bind(kind).bind(owner).bind(up_to).execute(&mut *self.connection).await?;
        self.spend(1, 0);
        Ok(())
    }

    /// True if none is left.
    async fn delete_rows(&mut self, table: &Table, id: &str, up_to: i64) -> Result<bool> {
        if self.room == 0 {
            return Ok(false);
        }
        let Table { name, owner, number, content } = table;
        let rows = format!("FROM {name} WHERE {owner} = $1 AND {number} <= $2");
        let sql = format!("SELECT {number}, CAST(octet_length({content}) AS BIGINT) {rows} ORDER BY {number} LIMIT $3");
        let query = sqlx::query_as(AssertSqlSafe(sql)).bind(id).bind(up_to).bind(self.most_rows());
        let sizes: Vec<(i64, i64)> = query.fetch_all(&mut *self.connection).await?;
        let mut last = None;
        for (number, size) in sizes {
            if self.room > 0 {
                self.spend(1, size.unsigned_abs());
                last = Some(number);
            }
        }
        if let Some(last) = last {
            let query = sqlx::query(AssertSqlSafe(format!("DELETE {rows}"))).bind(id).bind(last);
            query.execute(&mut *self.connection).await?;
        }
        Ok(self.room > 0)
    }

    /// Makes garbage of a thread's files. True if it has no more.
    async fn discard_files(&mut self, thread: &str) -> Result<bool> {
        let query = sqlx::query(
            "UPDATE files SET thread = '', writer = NULL, digest = NULL
             WHERE id IN (SELECT id FROM files WHERE thread = $1 LIMIT $2)",
        );
        let discarded = query.bind(thread).bind(self.most_rows()).execute(&mut *self.connection).await?;
        self.spend(discarded.rows_affected(), 0);
        Ok(self.room > 0)
    }

    async fn delete_files(&mut self) -> Result<()> {
        let query = sqlx::query_scalar("SELECT id FROM files WHERE thread = '' ORDER BY last_use, size LIMIT $1");
        let files: Vec<String> = query.bind(OWNERS).fetch_all(&mut *self.connection).await?;
        for file in files {
            if self.delete_rows(&CHUNKS, &file, i64::MAX).await? {
                sqlx::query("DELETE FROM files WHERE id = $1").bind(&file).execute(&mut *self.connection).await?;
                self.spend(1, 0);
            }
        }
        Ok(())
    }
}
