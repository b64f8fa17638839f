//! The keys of the pages of SQLite's text index are the beginnings of words, and outlast those. Merging all its segments
//! into one writes them anew. A trigger asks for that, in the table `search_merges`, when an entry is deleted.

use super::{Result, Store, disk::PAGE_BYTES};
use sqlx::{AnyConnection, AssertSqlSafe, Executor};

/// SQLite leaves a lone segment as it is, so this adds one. It also has a merge that is under way begin again.
const BEGIN: &str = "INSERT INTO search_entries (id, thread, seq, words) VALUES (-1, '', 0, 'x');
    DELETE FROM search_entries WHERE id = -1;
    DELETE FROM search_merges; INSERT INTO search_merges (has_begun) VALUES (1)";

impl Store {
    /// Writes about `bytes` of the index anew. False if no merge was asked for.
    pub(super) async fn merge_index(&self, bytes: u64) -> Result<bool> {
        if self.is_shared() {
            return Ok(false);
        }
        let query = sqlx::query_scalar::<_, i64>("SELECT has_begun FROM search_merges ORDER BY has_begun LIMIT 1");
        let Some(has_begun) = query.fetch_optional(self.reader()).await? else { return Ok(false) };
        let mut tx = self.transaction().await?;
        let connection: &mut AnyConnection = &mut tx;
        if has_begun == 0 {
            connection.execute(BEGIN).await?;
        }
        let before = changes(connection).await?;
        let merge = format!("INSERT INTO search_index (search_index, rank) VALUES ('merge', -{})", bytes / PAGE_BYTES);
        connection.execute(AssertSqlSafe(merge)).await?;
        // The command itself counts as one.
        if changes(connection).await? - before < 2 {
            connection.execute("DELETE FROM search_merges").await?;
        }
        tx.commit().await.map(|()| true)
    }
}

async fn changes(connection: &mut AnyConnection) -> Result<i64> {
    Ok(sqlx::query_scalar("SELECT total_changes()").fetch_one(connection).await?)
}
