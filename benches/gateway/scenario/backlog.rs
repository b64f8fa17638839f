//! How long it takes to answer what people wrote while the gateway was down.

use std::{
    sync::{Arc, atomic::Ordering::Relaxed},
    time::Instant,
};

use anyhow::Result;
use futures_util::future::try_join_all;

use crate::{
    figures::{heading, percentile, row},
    gateway::{QUESTION, Subject, new_chats, state_folder},
    telegram::Telegram,
};

const CHATS: i64 = 1000;
const MESSAGES_PER_CHAT: usize = 5;

pub async fn run() -> Result<()> {
    let (state, chats, telegram) = (state_folder()?, new_chats(CHATS), Arc::<Telegram>::default());
    // Messages that wait together may be answered together, so only each chat's last is sure of an answer.
    let mut last = Vec::new();
    for _ in 0..MESSAGES_PER_CHAT {
        last = chats.clone().map(|chat| telegram.ask(chat, QUESTION)).collect();
    }
    let began = Instant::now();
    let gateway = Subject::goalpost().start_beside(telegram, state.path()).await?;
    let times = try_join_all(last.into_iter().map(|answer| gateway.time(began, answer))).await?;
    let usage = gateway.usage();
    println!("{CHATS} chats have each sent {MESSAGES_PER_CHAT} messages before the start.");
    heading(&["Measure", "Figure"]);
    row("Start until all are answered (ms)", &[percentile(&times, 1.0)]);
    row("Model calls", &[gateway.model.requests.load(Relaxed) as f64]);
    row("CPU (ms)", &[usage.cpu_ms]);
    row("Resident memory, greatest (MB)", &[usage.peak_mb]);
    Ok(())
}
