//! Memory under a burst of large files, and the disk after they are forgotten.

use std::{
    path::Path,
    time::{Duration, Instant},
};

use anyhow::{Result, ensure};
use futures_util::future::try_join_all;
use walkdir::WalkDir;

use crate::{
    figures::{heading, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
};

const CHATS: i64 = 100;
const FILE_BYTES: usize = 20_000_000;
const DOCUMENT: &str = "application/octet-stream";
/// What a home may hold beyond an empty one's size, once its files are forgotten.
const SLACK_MB: f64 = 1.0;

pub async fn burst() -> Result<()> {
    heading(&["100 chats each send 20 MB at once", "Peak resident memory (MB)", "Until the last answer (s)"]);
    for (label, mime) in [("A document", DOCUMENT), ("An image, which the model is shown", "image/png")] {
        let state = state_folder()?;
        let gateway = Subject::goalpost().start(state.path()).await?;
        let times = try_join_all(new_chats(CHATS).map(|chat| gateway.send_file(chat, mime, FILE_BYTES))).await?;
        row(label, &[gateway.peak_memory_mb(), times.into_iter().fold(0.0, f64::max) / 1000.0]);
    }
    Ok(())
}

pub async fn forget() -> Result<()> {
    let state = state_folder()?;
    let (gateway, chat) = (Subject::goalpost().start(state.path()).await?, new_chats(1).start);
    gateway.ask(chat, QUESTION).await?;
    let empty = megabytes(state.path());
    for number in 0..3 {
        // Files of one size would be the same file.
        gateway.send_file(chat, DOCUMENT, FILE_BYTES + number).await?;
    }
    let full = megabytes(state.path());
    let (peak, seconds) = erase(&gateway, chat, state.path(), empty + SLACK_MB).await?;
    heading(&["The home", "Empty (MB)", "With the files (MB)", "Peak while erasing (MB)", "After (MB)", "Time (s)"]);
    row("Three files of 20 MB, then /forget", &[empty, full, peak, megabytes(state.path()), seconds]);
    Ok(())
}

/// The home's greatest size, and the seconds until it is down to `goal_mb`.
async fn erase(gateway: &Gateway, chat: i64, home: &Path, goal_mb: f64) -> Result<(f64, f64)> {
    gateway.command(chat, "/forget").await?;
    let (began, mut peak) = (Instant::now(), megabytes(home));
    gateway.command(chat, "/forget confirm").await?;
    loop {
        let size = megabytes(home);
        peak = peak.max(size);
        if size <= goal_mb {
            return Ok((peak, began.elapsed().as_secs_f64()));
        }
        ensure!(began.elapsed().as_secs() < 60, "after a minute, the home still takes {size} MB");
        tokio::time::sleep(Duration::from_millis(2)).await;
    }
}

fn megabytes(home: &Path) -> f64 {
    let files = WalkDir::new(home).into_iter().flatten().flat_map(|entry| entry.metadata());
    files.map(|file| file.len()).sum::<u64>() as f64 / 1e6
}
