//! The first start on a home that the first release wrote, with 10,000 conversations and a million messages.

use std::{fs, sync::atomic::Ordering::Relaxed};

use anyhow::{Result, ensure};
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use crate::{
    figures::{heading, row},
    gateway::{QUESTION, Subject, state_folder},
};

const FIRST_RELEASE: &str = include_str!("../../../tests/fixtures/first_release/sqlite.sql");
const FIRST_CHAT: i64 = 7_000_000_000;
const MESSAGES_EACH: usize = 100;

/// Leaves only copies of the chat that has a paused goal. Each has 50 checkpoints with that goal, all to be rewritten.
const GROW: &str = r#"
    BEGIN;
    CREATE TEMP TABLE original AS
        SELECT state, updated_at, thread, body AS checkpoint FROM conversations
        JOIN checkpoints ON thread = state ->> '$.thread.id' WHERE id = 'telegram:1000002' LIMIT 1;
    DELETE FROM conversations; DELETE FROM threads; DELETE FROM messages; DELETE FROM checkpoints; DELETE FROM outbox;
    CREATE TEMP TABLE numbers AS
        WITH RECURSIVE up (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM up WHERE n < 10000) SELECT n FROM up;
    CREATE TEMP TABLE entries AS SELECT n FROM numbers WHERE n <= 100;
    CREATE TEMP TABLE copies AS
        SELECT 6999999999 + n AS chat, printf('%08x-0000-4000-8000-000000000000', n * 429496) AS thread FROM numbers;
    INSERT INTO conversations (id, channel, state, updated_at)
        SELECT 'telegram:' || chat, 'telegram', json_set(
            replace(replace(state, '1000002"', chat || '"'), o.thread, c.thread), '$.thread.view.head', 100,
            '$.thread.last_seq', 100, '$.thread.checkpoint', 50, '$.thread.last_checkpoint', 50), updated_at
        FROM copies c CROSS JOIN original o;
    INSERT INTO messages (thread, seq, parent, created_at, body)
        SELECT c.thread, n, n - 1, updated_at, iif(n % 2,
            '{"user":{"text":"What would you suggest that I do next?","hidden":false}}',
            '{"assistant":{"text":"Count the boats once more, and then write the number down."}}')
        FROM copies c CROSS JOIN original CROSS JOIN entries;
    INSERT INTO checkpoints (thread, number, body)
        SELECT c.thread, n, json_set(checkpoint, '$.number', n, '$.parent', n - 1, '$.view.head', 2 * n)
        FROM copies c CROSS JOIN original CROSS JOIN entries WHERE n <= 50;
    COMMIT;"#;

pub async fn run() -> Result<()> {
    let (subject, home) = (Subject::goalpost(), state_folder()?);
    let file = home.path().join("goalpost.db");
    let options = SqliteConnectOptions::new().filename(&file).create_if_missing(true);
    let mut database = SqliteConnection::connect_with(&options).await?;
    for sql in [FIRST_RELEASE, GROW] {
        sqlx::raw_sql(sql).execute(&mut database).await?;
    }
    database.close().await?;
    println!("The old home has {} MB.\n", file.metadata()?.len() / 1_000_000);

    let mut starts = Vec::new();
    for name in ["With the upgrade", "The next start"] {
        let gateway = subject.start(home.path()).await?;
        starts.push((name, [gateway.start_ms / 1000.0, gateway.peak_memory_mb()]));
        gateway.ask(FIRST_CHAT, QUESTION).await?;
        ensure!(gateway.model.context.load(Relaxed) > MESSAGES_EACH, "a chat has lost its history");
        gateway.stop().await;
        let log = fs::read_to_string(home.path().join("output.log"))?;
        for line in log.lines().filter(|line| line.contains(" upgrade: ")) {
            println!("{line}");
        }
    }
    heading(&["Start", "To the first poll (s)", "Peak memory (MB)"]);
    for (name, figures) in starts {
        row(name, &figures);
    }
    Ok(())
}
