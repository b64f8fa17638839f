//! Whether CPU grows in step with an answer's length. The answers stream at one speed, with previews.

use std::{sync::atomic::Ordering::Relaxed, time::Duration};

use anyhow::Result;

use crate::{
    figures::{heading, row},
    gateway::{QUESTION, Subject, new_chats, state_folder},
    model::Preamble,
};

const CHATS: i64 = 20;
const DELTA_BYTES: usize = 32;

pub async fn run() -> Result<()> {
    let state = state_folder()?;
    let gateway = Subject::goalpost().start(state.path()).await?;
    gateway.ask_all(new_chats(CHATS), QUESTION).await?;
    heading(&["Markdown in the answer", "Previews per answer", "CPU per answer (ms)", "CPU per kB (ms)"]);
    for kilobytes in [4, 8, 16, 32, 64, 128] {
        let (deltas, gap) = (kilobytes * 1000 / DELTA_BYTES, Duration::from_millis(4));
        *gateway.model.preamble.lock() = Preamble { deltas, delta_bytes: DELTA_BYTES, gap, ..Preamble::default() };
        let before = gateway.usage().cpu_ms;
        gateway.ask_all(new_chats(CHATS), QUESTION).await?;
        // A long answer's copy as a file follows its last part.
        tokio::time::sleep(Duration::from_millis(500)).await;
        let cpu = (gateway.usage().cpu_ms - before) / CHATS as f64;
        let previews = gateway.telegram.previews.swap(0, Relaxed) as f64 / CHATS as f64;
        row(&format!("{kilobytes} kB"), &[previews, cpu, cpu / kilobytes as f64]);
    }
    Ok(())
}
