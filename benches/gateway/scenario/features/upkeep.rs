//! What an operator or a timer sets off.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use sqlx::{Connection, SqliteConnection};
use tokio::time::sleep;

use super::cost::{Cost, MANY, measure};
use crate::{
    figures::{millis, percentile},
    gateway::{QUESTION, database, new_chats},
    model::ANSWER,
    rig::Rig,
    scenario::console,
    support::{Matcher, says},
};

/// Each is dated by its number, so the oldest shows how far pruning has come.
const EXPIRED_EVENTS: &str = "
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1)
    INSERT INTO events (conversation, last_number, created_at, body)
        SELECT 'telegram:' || (n % 100), n, n, json_array(hex(randomblob(150))) FROM numbers";

pub async fn audit_export(threads: usize) -> Result<Cost> {
    let rig = Rig::with("[audit]\nenabled = true").await?;
    rig.gateway.ask_all(new_chats(i64::try_from(threads)?), QUESTION).await?;
    measure(&rig, MANY, async |run| {
        let folder = format!("export{run}");
        let (took, _) = rig.run(&["audit", "export", &folder]).await?;
        let files = fs::read_dir(rig.home.path().join(&folder))?.count();
        ensure!(files >= threads, "only {files} files were exported");
        Ok(took)
    })
    .await
}

pub async fn backup(conversations: usize) -> Result<Cost> {
    let rig = console::grown(conversations).await?;
    let folder = rig.home.path().join("copy");
    measure(&rig, MANY, async |_| {
        fs::create_dir(&folder)?;
        let (took, _) = rig.run(&["backup", "copy/goalpost.db"]).await?;
        let mut copy = database(&folder).await?;
        let copied: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM conversations").fetch_one(&mut copy).await?;
        ensure!(copied == i64::try_from(conversations)?, "the copy has {copied} conversations");
        copy.close().await?;
        fs::remove_dir_all(&folder)?;
        Ok(took)
    })
    .await
}

/// From the end of the first batch to the end of the last.
pub async fn pruning(events: usize) -> Result<Cost> {
    // The first round comes two seconds after the start.
    let rig = Rig::with("[storage]\nkeep_events = '2s'").await?;
    let rig = rig.restart_after(EXPIRED_EVENTS.replace("$1", &events.to_string())).await?;
    let (mut connection, last) = (database(rig.home.path()).await?, i64::try_from(events)?);
    measure(&rig, 1, async |_| {
        ensure!(has_events_up_to(&mut connection, 1).await?, "pruning began too soon to be timed");
        until_pruned(&mut connection, 1).await?;
        let began = Instant::now();
        until_pruned(&mut connection, last).await?;
        Ok(millis(began.elapsed()))
    })
    .await
}

async fn until_pruned(connection: &mut SqliteConnection, number: i64) -> Result<()> {
    while has_events_up_to(connection, number).await? {
        sleep(Duration::from_millis(5)).await;
    }
    Ok(())
}

async fn has_events_up_to(connection: &mut SqliteConnection, number: i64) -> Result<bool> {
    let query = sqlx::query("SELECT 1 FROM events WHERE created_at <= $1 LIMIT 1");
    Ok(query.bind(number).fetch_optional(connection).await?.is_some())
}

/// Each has the agent answer in a chat of its own.
pub async fn due_schedules(count: usize) -> Result<Cost> {
    let (rig, chats) = (Rig::with("").await?, new_chats(i64::try_from(count)?));
    let (gateway, saved) = (&rig.gateway, says("schedule-saved"));
    let add = |chat: i64| gateway.exchange(chat, "/schedule every 24h suggest a lunch", &saved);
    try_join_all(chats.clone().map(add)).await?;
    let mut connection = database(rig.home.path()).await?;
    measure(&rig, 1, async |_| {
        let answers: Vec<_> = chats.clone().map(|chat| gateway.telegram.expect(chat, Matcher::from(ANSWER))).collect();
        let make_due = sqlx::query("UPDATE schedules SET due = $1").bind(chrono::Utc::now().timestamp_millis());
        make_due.execute(&mut connection).await?;
        let began = Instant::now();
        // Saving any schedule wakes the timer.
        add(new_chats(1).start).await?;
        let times = try_join_all(answers.into_iter().map(|answer| gateway.time(began, answer))).await?;
        Ok(percentile(&times, 1.0))
    })
    .await
}
