//! Whether memory stays flat while chats come, talk, start afresh and never return.

use std::time::{Duration, Instant};

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::{
    figures::{heading, median, number},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
    model::Preamble,
};

const PERIODS: u32 = 12;
const CHATS: i64 = 50;
const VISIT_EVERY: Duration = Duration::from_secs(5);

pub async fn run(minutes: u32) -> Result<()> {
    let state = state_folder()?;
    let gateway = Subject::goalpost().start(state.path()).await?;
    let (began, period) = (Instant::now(), Duration::from_secs(60) * minutes / PERIODS);
    let mut chats = 0;
    let mut visits = tokio::time::interval(VISIT_EVERY);
    visits.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    heading(&["Minute", "Chats so far", "Resident memory, median (MB)"]);
    for end in (1..=PERIODS).map(|count| period * count) {
        let mut memory = Vec::new();
        while memory.is_empty() || began.elapsed() < end {
            visits.tick().await;
            visit(&gateway).await?;
            chats += CHATS;
            memory.push(gateway.usage().memory_mb);
        }
        println!("| {:.1} | {chats} | {} |", began.elapsed().as_secs_f64() / 60.0, number(median(&memory)));
    }
    Ok(())
}

/// New chats each have an instant turn, one that is slow enough for previews, and two commands.
async fn visit(gateway: &Gateway) -> Result<()> {
    let chats = new_chats(CHATS);
    let slow = Preamble { deltas: 20, delta_bytes: 32, gap: Duration::from_millis(50), ..Preamble::default() };
    for preamble in [Preamble::default(), slow] {
        *gateway.model.preamble.lock() = preamble;
        gateway.ask_all(chats.clone(), QUESTION).await?;
    }
    for command in ["/status", "/new"] {
        try_join_all(chats.clone().map(|chat| gateway.command(chat, command))).await?;
    }
    Ok(())
}
