//! Turns a second on each database, and on two replicas beside one.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use serde_json::json;

use crate::{
    figures::{heading, row},
    gateway::{QUESTION, Subject, new_chats, state_folder},
    model::ANSWER,
    rig::{Rig, time},
    support::Postgres,
};

const CHATS: i64 = 100;
const LENGTH: Duration = Duration::from_secs(8);

/// Each of `cgroups` holds one replica to its share of the CPU.
pub async fn run(baseline: Option<Subject>, cgroups: Vec<PathBuf>) -> Result<()> {
    ensure!(matches!(cgroups.len(), 0 | 2), "give --cgroup twice, or not at all");
    heading(&["Turns a second, from Telegram", "SQLite", "PostgreSQL"]);
    for subject in [Subject::goalpost()].into_iter().chain(baseline) {
        let on_sqlite = from_telegram(&subject).await?;
        let postgres = Postgres::start().await;
        row(&subject.name, &[on_sqlite, from_telegram(&subject.clone().with("BENCH_POSTGRES", &postgres.url)).await?]);
    }
    if !cgroups.is_empty() {
        let (one, two) = (on_replicas(&cgroups[..1]).await?, on_replicas(&cgroups).await?);
        heading(&["Turns a second, from the API", "One replica", "Two", "Two ÷ one"]);
        row("goalpost", &[one, two, two / one]);
    }
    Ok(())
}

async fn from_telegram(subject: &Subject) -> Result<f64> {
    let state = state_folder()?;
    let gateway = subject.start(state.path()).await?;
    per_second(async |chat| gateway.ask(chat, QUESTION).await).await
}

/// The sessions are dealt out in turn, as a load balancer would.
async fn on_replicas(cgroups: &[PathBuf]) -> Result<f64> {
    let (postgres, mut replicas) = (Postgres::start().await, Vec::new());
    for (number, cgroup) in cgroups.iter().enumerate() {
        let subject = Subject::goalpost().with("BENCH_POSTGRES", &postgres.url).with("BENCH_CGROUP", cgroup.display());
        // A start is seen by its first poll, so each has a bot of its own.
        replicas.push(Rig::start(subject.with("BENCH_CHANNEL", format!("bot{number}"))).await?);
    }
    per_second(async |chat| {
        let replica = &replicas[chat as usize % replicas.len()];
        let path = format!("/api/v1/sessions/main:bench:{chat}/chat");
        time(replica.post(&path, &json!({"content": QUESTION})), ANSWER).await
    })
    .await
}

/// Keeps a hundred turns under way, each in a new chat.
async fn per_second(turn: impl AsyncFn(i64) -> Result<f64>) -> Result<f64> {
    let began = Instant::now();
    let one_after_another = async |_| {
        let mut turns = 0;
        while began.elapsed() < LENGTH {
            turn(new_chats(1).start).await?;
            turns += 1;
        }
        anyhow::Ok(f64::from(turns))
    };
    let turns: f64 = try_join_all((0..CHATS).map(one_after_another)).await?.into_iter().sum();
    Ok(turns / began.elapsed().as_secs_f64())
}
