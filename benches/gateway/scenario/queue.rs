//! Whether a step costs more when much is waiting behind a run.

use std::{
    sync::atomic::Ordering::Relaxed,
    time::{Duration, Instant},
};

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::time::{sleep, timeout};

use crate::{
    figures::{heading, millis, row},
    gateway::{Gateway, QUESTION, Subject, state_folder},
    model::Preamble,
};

const CHAT: i64 = 42;
const PROBES: usize = 50;
const LONG_MESSAGE: usize = 98_000;

pub async fn run() -> Result<()> {
    heading(&[&format!("Waiting messages of {LONG_MESSAGE} characters"), &format!("CPU for {PROBES} /status (ms)")]);
    for waiting in [0, 45] {
        row(&waiting.to_string(), &[status_cpu(waiting).await?]);
    }
    heading(&["Short messages in one chat", "To queue (ms)", "To answer (ms)", "CPU per message (ms)"]);
    for messages in [500, 5000] {
        row(&messages.to_string(), &queue_cost(messages).await?);
    }
    Ok(())
}

/// A gateway whose run in the chat goes on until the model's preamble is ended.
async fn busy(state: &TempDir) -> Result<Gateway> {
    let gateway = Subject::goalpost().with("BENCH_QUEUE", 100_000).start(state.path()).await?;
    let gap = Duration::from_secs(5);
    *gateway.model.preamble.lock() = Preamble { deltas: usize::MAX, delta_bytes: 16, gap, ..Preamble::default() };
    drop(gateway.telegram.ask(CHAT, QUESTION));
    let begun = async {
        while gateway.model.requests.load(Relaxed) == 0 {
            sleep(Duration::from_millis(5)).await;
        }
    };
    timeout(Duration::from_secs(10), begun).await.context("the run did not begin")?;
    Ok(gateway)
}

async fn status_cpu(waiting: usize) -> Result<f64> {
    let state = state_folder()?;
    let gateway = busy(&state).await?;
    for _ in 0..waiting {
        drop(gateway.telegram.ask(CHAT, &"word ".repeat(LONG_MESSAGE / 5)));
    }
    // A chat's messages are taken in order, so its reply shows that all are queued.
    gateway.command(CHAT, "/status").await?;
    let before = gateway.usage().cpu_ms;
    for _ in 0..PROBES {
        gateway.command(CHAT, "/status").await?;
    }
    Ok(gateway.usage().cpu_ms - before)
}

async fn queue_cost(messages: usize) -> Result<[f64; 3]> {
    let state = state_folder()?;
    let gateway = busy(&state).await?;
    let (began, before) = (Instant::now(), gateway.usage().cpu_ms);
    for _ in 1..messages {
        drop(gateway.telegram.ask(CHAT, "And this."));
    }
    let last = gateway.telegram.ask(CHAT, QUESTION);
    gateway.command(CHAT, "/status").await?;
    let queueing = millis(began.elapsed());
    gateway.model.preamble.lock().enough.cancel();
    let answering = gateway.time(Instant::now(), last).await?;
    Ok([queueing, answering, (gateway.usage().cpu_ms - before) / messages as f64])
}
