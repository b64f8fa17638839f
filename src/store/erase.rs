//! Erasing. What can be large is only marked, which hides it and takes next to no space; the collector deletes it.

use super::{Result, Step, Wake};
use sqlx::AssertSqlSafe;

impl Step {
    /// Erases all that was said in the conversation, and unbinds it. The audit record is the caller's to deal with.
    pub async fn erase(&mut self) -> Result<()> {
        let id = self.conversation.id.clone();
        // Files that have no thread are kept under the conversation's id.
        let current = self.conversation.thread.take().map_or_else(|| id.to_string(), |thread| thread.id.to_string());
        for kind in ["messages", "search_entries", "checkpoints", "files"] {
            let query = sqlx::query(
                "INSERT INTO erasures (kind, owner, up_to) SELECT $3, id, $4
                 FROM (SELECT id FROM threads WHERE conversation = $1 UNION SELECT $1 UNION SELECT $2) AS erased
                 WHERE TRUE ON CONFLICT DO NOTHING",
            );
            query.bind(&*id).bind(&current).bind(kind).bind(i64::MAX).execute(self.connection().await?).await?;
        }
        for (table, number) in [("events", "last_number"), ("approvals", "created_at")] {
            let sql = format!(
                "INSERT INTO erasures (kind, owner, up_to) SELECT '{table}', conversation, {number} FROM {table}
                 WHERE conversation = $1 ORDER BY {number} DESC LIMIT 1 ON CONFLICT DO NOTHING"
            );
            sqlx::query(AssertSqlSafe(sql)).bind(&*id).execute(self.connection().await?).await?;
        }
        self.discard_previews_of_replies().await?;
        for table in [
            "threads",
            "outbox",
            "cards",
            "overheard",
            "goals",
            "grants",
            "folder_claims",
            "unreadable",
            "goal_timeline",
            "conversation_names",
        ] {
            let sql = format!("DELETE FROM {table} WHERE conversation = $1");
            sqlx::query(AssertSqlSafe(sql)).bind(&*id).execute(self.connection().await?).await?;
        }
        let pending = sqlx::query("DELETE FROM approvals WHERE conversation = $1 AND pending = 1");
        pending.bind(&*id).execute(self.connection().await?).await?;
        self.forget_parts().await?;
        let memories = sqlx::query("DELETE FROM memories WHERE conversation = $1");
        memories.bind(&*id).execute(self.connection().await?).await?;
        self.conversation.epoch += 1;
        self.conversation.draft = None;
        self.conversation.names = Default::default();
        self.stored.unreadable.clear();
        self.conversation.relayed_approvals.clear();
        self.wipe_traces();
        Ok(())
    }

    /// Erases a chain's records, and counts them. Its head stays, for the next record to link to.
    pub async fn empty_chain(&mut self, chain: &str) -> Result<u64> {
        let query = sqlx::query_as(
            "SELECT (SELECT MIN(seq) FROM audit WHERE chain = $1 AND seq >
                        (SELECT COALESCE(MAX(up_to), 0) FROM erasures WHERE kind = 'audit' AND owner = $1)),
                    (SELECT MAX(seq) FROM audit WHERE chain = $1)",
        );
        let ends: (Option<i64>, Option<i64>) = query.bind(chain).fetch_one(self.connection().await?).await?;
        let (Some(first), Some(last)) = ends else { return Ok(0) };
        let query = sqlx::query("INSERT INTO erasures (kind, owner, up_to) VALUES ('audit', $1, $2)");
        query.bind(chain).bind(last).execute(self.connection().await?).await?;
        self.wipe_traces();
        Ok(last.abs_diff(first) + 1)
    }

    /// Has the collector clear the database's files of what this step deletes.
    pub fn wipe_traces(&mut self) {
        self.wake(Wake::Collect);
    }
}
