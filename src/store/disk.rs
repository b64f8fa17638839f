//! SQLite's files: keeping room to erase in, returning space, and leaving nothing of what was deleted.

use super::{Result, Store};
use anyhow::ensure;
use sqlx::{AnyConnection, AssertSqlSafe, Executor};
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};
use tokio::{task::spawn_blocking, time::sleep};

pub(super) const PAGE_BYTES: u64 = 4096;
/// With less than this free, no file is taken, so that there is room for words.
const LEAST_FREE_BYTES: u64 = 16 << 20;
/// Enough for the commits of a `/forget`, and for the collector's smallest batch.
const RESERVE_BYTES: u64 = 2 << 20;
const READERS_PAUSE: Duration = Duration::from_millis(500);
/// The value of `PRAGMA auto_vacuum` that lets a database shrink in steps.
const INCREMENTAL: i64 = 2;

pub(super) struct Disk {
    database: PathBuf,
}

impl Disk {
    pub fn of(database: &Path) -> Self {
        Self { database: database.to_owned() }
    }

    /// A file system that does not tell counts as roomy.
    pub async fn free_bytes(&self) -> u64 {
        let database = self.database.clone();
        spawn_blocking(move || fs4::available_space(database).unwrap_or(u64::MAX)).await.unwrap_or(u64::MAX)
    }

    pub async fn has_room_for(&self, bytes: u64) -> bool {
        self.free_bytes().await >= bytes + LEAST_FREE_BYTES
    }

    /// Even an erasure must commit first. So a file takes up some space, and is deleted once the disk is full.
    pub async fn tend_reserve(&self) {
        let (free, reserve) = (self.free_bytes().await, self.database.with_extension("db-reserve"));
        let tend = move || {
            if free < RESERVE_BYTES / 2 {
                if fs::remove_file(&reserve).is_ok() {
                    tracing::warn!(
                        "the disk is full, and its reserve was released; make room, or /forget a large chat"
                    );
                }
            } else if free >= LEAST_FREE_BYTES
                && !fs::metadata(&reserve).is_ok_and(|found| found.len() == RESERVE_BYTES)
                && let Err(error) = fs::write(&reserve, vec![0; RESERVE_BYTES as usize])
            {
                tracing::debug!(%error, "cannot set space aside for a full disk");
            }
        };
        let _ = spawn_blocking(tend).await;
    }

    /// Writes the database anew. That takes its size in a temporary file, and again in the log.
    pub async fn rewrite(&self, connection: &mut AnyConnection) -> anyhow::Result<()> {
        let bytes = used_bytes(connection).await?;
        ensure!(self.has_room_for(2 * bytes).await, "the disk has no room for two more copies of it");
        connection.execute("PRAGMA auto_vacuum = INCREMENTAL; VACUUM").await?;
        Ok(())
    }
}

impl Store {
    /// Moves the log into the database and cuts it to nothing. It waits for readers that still need the log.
    pub(super) async fn empty_log(&self) -> Result<()> {
        while self.0.disk.is_some() && !self.try_to_empty_log().await? {
            sleep(READERS_PAUSE).await;
        }
        Ok(())
    }

    async fn try_to_empty_log(&self) -> Result<bool> {
        let mut pooled = self.writer().acquire().await?;
        let connection: &mut AnyConnection = &mut pooled;
        // Every step waits while this does, and a backup can read for minutes.
        let patience = pragma(connection, "PRAGMA busy_timeout").await?;
        connection.execute("PRAGMA busy_timeout = 100").await?;
        let is_busy = pragma(connection, "PRAGMA wal_checkpoint(TRUNCATE)").await;
        connection.execute(AssertSqlSafe(format!("PRAGMA busy_timeout = {patience}"))).await?;
        // Pages in the cache still have their scraps, and would bring them into the new log.
        connection.execute("PRAGMA shrink_memory").await?;
        Ok(is_busy? == 0)
    }
}

pub(super) async fn can_shrink(connection: &mut AnyConnection) -> Result<bool> {
    Ok(pragma(connection, "PRAGMA auto_vacuum").await? == INCREMENTAL)
}

async fn used_bytes(connection: &mut AnyConnection) -> Result<u64> {
    let pages = pragma(connection, "PRAGMA page_count").await? - pragma(connection, "PRAGMA freelist_count").await?;
    Ok(pages.unsigned_abs() * PAGE_BYTES)
}

/// Cuts up to `bytes` of free pages off the database. False if it cut none. It needs a transaction to itself: a page
/// that was added in the same one could keep the content of one that was cut off.
pub(super) async fn shrink(connection: &mut AnyConnection, bytes: u64) -> Result<bool> {
    let before = pragma(connection, "PRAGMA page_count").await?;
    connection.execute(AssertSqlSafe(format!("PRAGMA incremental_vacuum({})", bytes / PAGE_BYTES))).await?;
    Ok(pragma(connection, "PRAGMA page_count").await? < before)
}

/// As raw SQL, since a pragma may do its work when it is prepared, which a cached statement is not again.
async fn pragma(connection: &mut AnyConnection, sql: &'static str) -> Result<i64> {
    Ok(sqlx::Row::try_get(&connection.fetch_one(sql).await?, 0)?)
}
