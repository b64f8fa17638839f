//! A home with 10,000 conversations and a million messages, beside an empty one.

use std::{path::Path, sync::atomic::Ordering::Relaxed};

use anyhow::{Result, ensure};
use sqlx::Connection;

use crate::{
    figures::{heading, median, number, row},
    gateway::{QUESTION, Subject, database, state_folder},
};

const MEASURES: [&str; 3] = ["Start to first poll (ms)", "Resident memory, idle (MB)", "Turn in a new chat (ms)"];
const RUNS: usize = 5;
const TURNS: usize = 50;
const FIRST_CHAT: i64 = 7_000_000_000;

/// Copies the one real conversation 9,999 times. Events expire within days, so only the newest are copied.
const GROW: &str = "
    BEGIN;
    CREATE TEMP TABLE original AS SELECT *, state ->> '$.address.chat' AS chat FROM conversations;
    CREATE TEMP TABLE copies AS
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 9999)
        SELECT chat + n AS chat, printf('%08x-0000-4000-8000-000000000000', n * 429496) AS thread FROM numbers, original;
    INSERT INTO conversations (id, channel, state, updated_at, thread, version)
        SELECT replace(id, o.chat, c.chat), channel, replace(replace(state, o.chat, c.chat), o.thread, c.thread),
            updated_at, c.thread, version
        FROM copies c CROSS JOIN original o;
    INSERT INTO messages (thread, seq, parent, created_at, body)
        SELECT c.thread, seq, parent, created_at, body FROM copies c CROSS JOIN messages;
    INSERT INTO checkpoints (thread, number, body) SELECT c.thread, number, body FROM copies c CROSS JOIN checkpoints;
    INSERT INTO events (conversation, last_number, created_at, body)
        SELECT replace(o.id, o.chat, c.chat), last_number, created_at, body
        FROM copies c CROSS JOIN original o CROSS JOIN (SELECT * FROM events ORDER BY last_number DESC LIMIT 10);
    INSERT INTO inbox (id, created_at)
        SELECT id || '/' || c.chat, created_at FROM (SELECT * FROM inbox LIMIT 10) CROSS JOIN copies c;
    COMMIT;";

pub async fn run() -> Result<()> {
    let (subject, empty, grown) = (Subject::goalpost(), state_folder()?, state_folder()?);
    subject.start(empty.path()).await?.stop().await;
    grow(&subject, grown.path()).await?;

    let (mut of_empty, mut of_grown) = (Vec::new(), Vec::new());
    for run in 1..=RUNS {
        for (name, home, runs) in [("empty", &empty, &mut of_empty), ("grown", &grown, &mut of_grown)] {
            let gateway = subject.start(home.path()).await?;
            let figures = [gateway.start_ms, gateway.idle_mb().await, gateway.turn_ms().await?];
            gateway.stop().await;
            println!("run {run}, {name}: {}", figures.map(number).join(", "));
            runs.push(figures);
        }
    }
    heading(&["Median of five runs", "Empty home", "Grown home", "Change (%)"]);
    for (index, measure) in MEASURES.iter().enumerate() {
        let of = |runs: &[[f64; 3]]| median(&runs.iter().map(|run| run[index]).collect::<Vec<_>>());
        let (empty, grown) = (of(&of_empty), of(&of_grown));
        row(measure, &[empty, grown, (grown / empty - 1.0) * 100.0]);
    }

    let gateway = subject.start(grown.path()).await?;
    let mut turns = Vec::new();
    for chat in (FIRST_CHAT + 1..).step_by(200).take(50) {
        turns.push(gateway.ask(chat, QUESTION).await?);
        ensure!(gateway.model.context.load(Relaxed) > 2 * TURNS, "the copy of chat {chat} has lost its history");
    }
    println!("\nA turn in a stored chat of {} messages takes {} ms.", 2 * TURNS, number(median(&turns)));
    Ok(())
}

async fn grow(subject: &Subject, home: &Path) -> Result<()> {
    let gateway = subject.start(home).await?;
    for _ in 0..TURNS {
        gateway.ask(FIRST_CHAT, QUESTION).await?;
    }
    gateway.stop().await;

    let mut database = database(home).await?;
    sqlx::raw_sql(GROW).execute(&mut database).await?;
    let counts = sqlx::query_as("SELECT (SELECT COUNT(*) FROM conversations), (SELECT COUNT(*) FROM messages)");
    let (conversations, messages): (i64, i64) = counts.fetch_one(&mut database).await?;
    database.close().await?;
    let megabytes = home.join("goalpost.db").metadata()?.len() / 1_000_000;
    println!("The grown home holds {conversations} conversations and {messages} messages in {megabytes} MB.");
    Ok(())
}
