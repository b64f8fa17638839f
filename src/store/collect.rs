//! The collector. It deletes what was erased, evicted or abandoned, in batches that are small enough for a full disk.

use super::{Result, Store, disk, garbage};
use std::time::Duration;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

/// How often it looks for what another process has left, and at the disk.
const TICK: Duration = Duration::from_secs(5);
const SMALLEST_BATCH: u64 = 256 << 10;
const LARGEST_BATCH: u64 = 4 << 20;
/// A rewrite holds the writer, so the next one waits this many times as long as it took.
const REST_AFTER_REWRITE: u32 = 20;

impl Store {
    /// Makes one more round after `stop`, so that a process which erases and then exits leaves nothing.
    pub async fn run_collector(self, stop: CancellationToken) {
        // The last process may have died with erased text in the log.
        let mut is_due = true;
        let mut rest_ends = Instant::now();
        loop {
            let is_last = stop.is_cancelled();
            if is_last {
                rest_ends = Instant::now();
            }
            let is_resting = Instant::now() < rest_ends;
            match self.collect(is_due, &mut rest_ends).await {
                Ok(()) => is_due = false,
                Err(error) => {
                    tracing::warn!(%error, "cannot delete what was erased; it will be tried again");
                    is_due = true;
                }
            }
            if is_last {
                return;
            }
            let pause = if is_resting { rest_ends.duration_since(Instant::now()).min(TICK) } else { TICK };
            tokio::select! {
                biased;
                () = self.bus().garbage_left() => is_due = true,
                () = stop.cancelled() => {}
                () = sleep(pause) => {}
            }
        }
    }

    /// Before `rest_ends` it does all but the rewrite.
    async fn collect(&self, is_due: bool, rest_ends: &mut Instant) -> Result<()> {
        if let Some(disk) = &self.0.disk {
            disk.tend_reserve().await;
        }
        self.discard_abandoned().await?;
        let is_rewriting = Instant::now() >= *rest_ends && self.is_rewrite_due().await?;
        if is_rewriting {
            self.take_up_marks().await?;
        } else if !is_due && !self.has_garbage().await? {
            return Ok(());
        }
        while self.delete_batch().await? {
            // On a full disk this may fail until the database has shrunk enough.
            let _ = self.empty_log().await;
        }
        self.empty_log().await?;
        if is_rewriting {
            let began = Instant::now();
            let outcome = self.rewrite_while_serving().await;
            *rest_ends = Instant::now() + began.elapsed() * REST_AFTER_REWRITE;
            outcome?;
            self.empty_log().await?;
        }
        Ok(())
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
            "SELECT 1 FROM erasures WHERE kind NOT IN ('traces', 'scraps', 'rewrite')
             UNION ALL SELECT 1 FROM files WHERE thread = '' LIMIT 1",
        );
        Ok(query.fetch_optional(self.reader()).await?.is_some())
    }

    /// False once there is nothing to delete, and no space to return.
    async fn delete_batch(&self) -> Result<bool> {
        let bytes = match &self.0.disk {
            // All that is deleted is overwritten, and so passes through the log.
            Some(disk) => (disk.free_bytes().await / 8).clamp(SMALLEST_BATCH, LARGEST_BATCH),
            None => LARGEST_BATCH,
        };
        let mut tx = self.transaction().await?;
        let has_deleted = garbage::delete(&mut tx, bytes).await?;
        let has_shrunk = self.0.disk.is_some() && disk::shrink(&mut tx, bytes).await?;
        tx.commit().await.map(|()| has_deleted || has_shrunk)
    }
}
