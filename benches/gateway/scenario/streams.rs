//! Memory, and the time that `/status` takes, while a thousand runs stream.

use std::{ops::Range, sync::atomic::Ordering::Relaxed, time::Duration};

use anyhow::{Context, Result};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

use crate::{
    figures::{heading, median, percentile, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
    model::Preamble,
};

const RUNS: usize = 1000;
const PROBES: usize = 500;

pub async fn run() -> Result<()> {
    let (state, chats, enough) = (state_folder()?, new_chats(RUNS as i64), CancellationToken::new());
    let gateway = Subject::goalpost().start(state.path()).await?;
    let gap = Duration::from_millis(200);
    *gateway.model.preamble.lock() =
        Preamble { deltas: usize::MAX, delta_bytes: 16, gap, enough: enough.clone(), text: None };
    println!("{RUNS} runs, each with a delta every {gap:?}, and with previews.");
    let probing = async {
        let probed = timeout(Duration::from_secs(90), probe(&gateway, chats.clone())).await;
        enough.cancel();
        probed.with_context(|| format!("out of time, with {} runs begun", gateway.model.requests.load(Relaxed)))?
    };
    let (answers, ()) = tokio::try_join!(gateway.ask_all(chats.clone(), QUESTION), probing)?;
    row("Previews sent", &[gateway.telegram.previews.load(Relaxed) as f64]);
    row("Runs answered", &[answers.len() as f64]);
    row("Resident memory once all are answered (MB)", &[gateway.usage().memory_mb]);
    Ok(())
}

async fn probe(gateway: &Gateway, chats: Range<i64>) -> Result<()> {
    while gateway.model.requests.load(Relaxed) < RUNS {
        sleep(Duration::from_millis(50)).await;
    }
    let (mut times, mut peak_mb) = (Vec::new(), 0.0_f64);
    for chat in chats.take(PROBES) {
        times.push(gateway.command(chat, "/status").await?);
        if times.len() % 20 == 0 {
            peak_mb = peak_mb.max(gateway.usage().memory_mb);
        }
        sleep(Duration::from_millis(20)).await;
    }
    heading(&["Measure", "Figure"]);
    row("Resident memory while streaming, greatest (MB)", &[peak_mb]);
    row("/status, median (ms)", &[median(&times)]);
    row(&format!("/status, p99 of {PROBES} (ms)"), &[percentile(&times, 0.99)]);
    Ok(())
}
