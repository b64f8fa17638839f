//! Whether a turn costs more as its thread grows, at a fixed context budget.

use std::ops::Range;

use anyhow::Result;

use crate::{
    figures::{heading, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
};

const CONTEXT_TOKENS: usize = 16_000;
/// Side by side, so that a hundred turns of each span many ticks of the CPU clock.
const THREADS: i64 = 4;

pub async fn run() -> Result<()> {
    let (state, chats) = (state_folder()?, new_chats(THREADS));
    let gateway = Subject::goalpost().with("CONTEXT_TOKENS", CONTEXT_TOKENS).start(state.path()).await?;
    println!("{THREADS} threads with a context of {CONTEXT_TOKENS} tokens. The means include compaction.");
    heading(&["Turns", "Message to answer, mean (ms)", "CPU per turn (ms)"]);
    talk(&gateway, &chats, 50).await?;
    let early = talk(&gateway, &chats, 100).await?;
    row("51 to 150", &early);
    row("151 to 950", &talk(&gateway, &chats, 800).await?);
    let late = talk(&gateway, &chats, 100).await?;
    row("951 to 1,050", &late);
    row("Around 1,000 ÷ around 100", &[late[0] / early[0], late[1] / early[1]]);
    Ok(())
}

async fn talk(gateway: &Gateway, chats: &Range<i64>, turns: usize) -> Result<[f64; 2]> {
    // Long enough to fill the context before turn 100.
    let question = [QUESTION; 20].join(" ");
    let (before, mut times) = (gateway.usage().cpu_ms, Vec::new());
    for _ in 0..turns {
        times.extend(gateway.ask_all(chats.clone(), &question).await?);
    }
    Ok([times.iter().sum(), gateway.usage().cpu_ms - before].map(|total| total / times.len() as f64))
}
