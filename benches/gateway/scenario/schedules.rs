//! An idle home with 100,000 schedules, beside one with a single schedule.

use std::{path::Path, time::Duration};

use anyhow::{Result, ensure};
use sqlx::Connection;
use tokio::time::sleep;

use crate::{
    figures::{heading, row},
    gateway::{Subject, database, new_chats, state_folder},
};

const SCHEDULES: i64 = 100_000;
const IDLE: Duration = Duration::from_secs(60);

/// Copies the one real schedule, each copy a second later than the one before.
const GROW: &str = "
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1 - 1)
    INSERT INTO schedules (id, conversation, owner, kind, state, is_running, created_at, due, advanced_at, body)
        SELECT printf('%012x', n), conversation, owner, kind, state, is_running, created_at, due + n * 1000,
               advanced_at, replace(body, id, printf('%012x', n))
        FROM numbers CROSS JOIN schedules";

pub async fn run() -> Result<()> {
    let subject = Subject::goalpost();
    heading(&["Schedules", "Start (ms)", "Resident memory (MB)", "CPU in an idle minute (ms)", "A turn (ms)"]);
    for count in [1, SCHEDULES] {
        let home = state_folder()?;
        let gateway = subject.start(home.path()).await?;
        gateway.command(new_chats(1).start, "/schedule every 24h remind me to stretch").await?;
        gateway.stop().await;
        grow(home.path(), count).await?;

        let gateway = subject.start(home.path()).await?;
        gateway.idle_mb().await;
        let before = gateway.usage().cpu_ms;
        sleep(IDLE).await;
        let after = gateway.usage();
        row(&count.to_string(), &[gateway.start_ms, after.memory_mb, after.cpu_ms - before, gateway.turn_ms().await?]);
        gateway.stop().await;
    }
    Ok(())
}

async fn grow(home: &Path, count: i64) -> Result<()> {
    let mut database = database(home).await?;
    if count > 1 {
        sqlx::query(GROW).bind(count).execute(&mut database).await?;
    }
    let stored: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM schedules").fetch_one(&mut database).await?;
    ensure!(stored == count, "the home holds {stored} schedules, not {count}");
    Ok(database.close().await?)
}
