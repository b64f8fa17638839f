//! What a very long answer in very short lines costs in writes and in memory.

use std::{sync::LazyLock, time::Duration};

use anyhow::Result;

use crate::{
    figures::{heading, row},
    gateway::{QUESTION, Subject, new_chats, state_folder},
    model::Preamble,
};

const DELTA_BYTES: usize = 10_000;

static SHORT_LINES: LazyLock<String> = LazyLock::new(|| "a\n".repeat(DELTA_BYTES / 2));

pub async fn run() -> Result<()> {
    heading(&["Answer", "Written to disk (MB)", "Resident memory before (MB)", "Resident memory, greatest (MB)"]);
    for megabytes in [1, 4] {
        // A process of its own, since its peak is never reset.
        let state = state_folder()?;
        let gateway = Subject::goalpost().start(state.path()).await?;
        gateway.ask(new_chats(1).start, QUESTION).await?;
        let (deltas, text) = (megabytes * 1_000_000 / DELTA_BYTES, Some(SHORT_LINES.as_str()));
        *gateway.model.preamble.lock() = Preamble { text, deltas, delta_bytes: DELTA_BYTES, ..Preamble::default() };
        let before = gateway.usage();
        gateway.ask(new_chats(1).start, QUESTION).await?;
        // The reply is removed from the outbox after it has arrived.
        tokio::time::sleep(Duration::from_secs(1)).await;
        let after = gateway.usage();
        row(&format!("{megabytes} MB"), &[after.written_mb - before.written_mb, before.memory_mb, after.peak_mb]);
    }
    Ok(())
}
