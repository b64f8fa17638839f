//! The collector. It deletes what was erased, evicted or abandoned, in batches that are small enough for a full disk.

use super::{Result, Store, disk, garbage};
use std::time::Duration;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

/// How often it looks for what another process has left, and at the disk.
const TICK: Duration = Duration::from_secs(5);
const SMALLEST_BATCH: u64 = 256 << 10;
const LARGEST_BATCH: u64 = 4 << 20;

impl Store {
    /// Makes one more round after `stop`, so that a process which erases and then exits leaves nothing.
    pub async fn run_collector(self, stop: CancellationToken) {
        // The last process may have died with erased text in the log.
        let mut is_due = true;
        loop {
            let is_last = stop.is_cancelled();
            match self.collect(is_due).await {
                Ok(()) => is_due = false,
                Err(error) => {
                    tracing::warn!(%error, "cannot delete what was erased; it will be tried again");
                    is_due = true;
                }
            }
            if is_last {
                return;
            }
            tokio::select! {
                biased;
                () = self.bus().garbage_left() => is_due = true,
                () = stop.cancelled() => {}
                () = sleep(TICK) => {}
            }
        }
    }

    async fn collect(&self, is_due: bool) -> Result<()> {
        if let Some(disk) = &self.0.disk {
            disk.tend_reserve().await;
        }
        self.discard_abandoned().await?;
        if !is_due && !self.has_garbage().await? {
            return Ok(());
        }
        loop {
            while self.delete_batch().await? {
                // On a full disk this may fail until the database has shrunk enough.
                let _ = self.empty_log().await;
            }
            self.empty_log().await?;
            // A step at a time, so that what is erased meanwhile does not wait for a large index.
            if !self.merge_index(self.batch_bytes().await).await? {
                return Ok(());
            }
        }
    }

    /// Makes garbage of the unfinished files that nobody is writing.
    async fn discard_abandoned(&self) -> Result<()> {
        let query = sqlx::query_scalar(
            "SELECT id FROM files WHERE writer IS NOT NULL AND writer NOT IN (SELECT id FROM replicas WHERE id <> $1)",
        );
        let mut rows: Vec<String> = query.bind(self.replica()).fetch_all(self.reader()).await?;
        rows.retain(|row| !self.0.files.unfinished.lock().contains(row));
        for row in rows {
            let query = sqlx::query("UPDATE files SET thread = '', writer = NULL WHERE id = $1 AND writer IS NOT NULL");
            self.write(query.bind(row)).await?;
        }
        Ok(())
    }

    async fn has_garbage(&self) -> Result<bool> {
        let query = sqlx::query(
            "SELECT 1 FROM erasures WHERE kind <> 'rewrite' UNION ALL SELECT 1 FROM files WHERE thread = '' LIMIT 1",
        );
        Ok(query.fetch_optional(self.reader()).await?.is_some())
    }

    async fn batch_bytes(&self) -> u64 {
        match &self.0.disk {
            // All that is deleted is overwritten, and so passes through the log.
            Some(disk) => (disk.free_bytes().await / 8).clamp(SMALLEST_BATCH, LARGEST_BATCH),
            None => LARGEST_BATCH,
        }
    }

    /// False once there is nothing to delete, and no space to return.
    async fn delete_batch(&self) -> Result<bool> {
        let bytes = self.batch_bytes().await;
        let mut tx = self.transaction().await?;
        let has_deleted = garbage::delete(&mut tx, bytes).await?;
        tx.commit().await?;
        if self.is_shared() {
            return Ok(has_deleted);
        }
        let mut connection = self.writer().acquire().await?;
        let has_shrunk = disk::shrink(&mut connection, bytes).await?;
        Ok(has_deleted || has_shrunk)
    }
}
