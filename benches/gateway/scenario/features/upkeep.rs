//! What an operator or a timer sets off.

use std::{
    fs,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use sqlx::{Connection, SqliteConnection};
use tokio::time::sleep;

use super::{
    agent::answer,
    cost::{Cost, MANY, measure},
    talk::Talk,
    way::{Door, Way},
};
use crate::{
    figures::millis,
    gateway::{QUESTION, database, new_chats},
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

/// Each has the agent answer in a conversation of its own. The time is that of the last answer.
pub async fn due_schedules(way: Way, count: usize) -> Result<Cost> {
    // Every session is the same person's.
    let door = way.open(&format!("[schedules]\nper_person = {}", count + 1)).await?;
    let (saved, answer) = (says("schedule-saved"), answer());
    let mut talks = try_join_all((0..count).map(|_| schedule(&door, &saved))).await?;
    let mut connection = database(door.rig.home.path()).await?;
    measure(&door.rig, 1, async |_| {
        let make_due = sqlx::query("UPDATE schedules SET due = $1").bind(chrono::Utc::now().timestamp_millis());
        make_due.execute(&mut connection).await?;
        let began = Instant::now();
        // Saving any schedule wakes the timer.
        schedule(&door, &saved).await?;
        try_join_all(talks.iter_mut().map(|talk| talk.hear(&answer))).await?;
        Ok(millis(began.elapsed()))
    })
    .await
}

async fn schedule<'a>(door: &'a Door, saved: &Matcher) -> Result<Talk<'a>> {
    let mut talk = door.talk().await?;
    talk.ask("/schedule every 24h suggest a lunch", saved).await?;
    Ok(talk)
}
