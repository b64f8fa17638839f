//! The SQL statements that one message and its answer take, `BEGIN` and `COMMIT` among them.

use std::{
    fs,
    path::{Path, PathBuf},
    time::{Duration, Instant},
};

use anyhow::{Context, Result, ensure};
use tokio::time::sleep;

use crate::{
    figures::{heading, row},
    gateway::{QUESTION, Subject, new_chats, state_folder},
};

const TURNS: usize = 100;
/// Long enough for all that follows an answer, so that no two turns share a commit.
const REST: Duration = Duration::from_millis(100);

/// `postgres` is a server's URL and its log. sqlx's own log leaves out a `BEGIN` on PostgreSQL, though not on SQLite.
pub async fn run(postgres: Option<(String, PathBuf)>) -> Result<()> {
    let (state, chat, subject) = (state_folder()?, new_chats(1).start, Subject::goalpost());
    let (subject, log, marks) = match postgres {
        Some((url, log)) => (subject.with("BENCH_POSTGRES", url), log, vec!["LOG:  statement: ", "LOG:  execute "]),
        None => {
            (subject.with("BENCH_LOG", "warn,sqlx::query=debug"), state.path().join("output.log"), vec!["sqlx::query:"])
        }
    };
    let gateway = subject.start(state.path()).await?;
    // The first turn makes the conversation, and the start has work of its own.
    gateway.ask(chat, QUESTION).await?;
    sleep(Duration::from_secs(2)).await;

    let (began, before) = (Instant::now(), count(&log, &marks)?);
    for _ in 0..TURNS {
        gateway.ask(chat, QUESTION).await?;
        sleep(REST).await;
    }
    let (took, after) = (began.elapsed(), count(&log, &marks)?);
    ensure!(after > before, "{} shows no statements; PostgreSQL needs log_statement = all", log.display());
    sleep(took).await;
    let idle = count(&log, &marks)? - after;
    heading(&["SQL statements", "Count"]);
    row("Each second, idle", &[idle / took.as_secs_f64()]);
    row("Each turn, without those", &[(after - before - idle) / TURNS as f64]);
    Ok(())
}

fn count(log: &Path, marks: &[&str]) -> Result<f64> {
    let text = fs::read_to_string(log).with_context(|| format!("cannot read {}", log.display()))?;
    Ok(text.lines().filter(|line| marks.iter().any(|mark| line.contains(mark))).count() as f64)
}
