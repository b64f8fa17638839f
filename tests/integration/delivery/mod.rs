//! From a stored reply to what the chat shows.

mod budgets;
mod faults;
pub mod fixture;
mod formatting;
mod handover;
mod literals;
mod long_answers;
mod mentions;
mod outages;
mod outbox;
mod pins;
mod previews;
mod rendering;
mod rings;
mod stale;
mod storage;
mod streaming;
mod tdlib;
mod undelivered;

use self::fixture::Fixture;
use crate::{channels::adapter::Adapter, support::*};

const DISCORD_SEND: &str = "POST /channels/*/messages";

/// An answer whose paragraphs each fill a Telegram message, and begin with `part0`, `part1` and so on.
fn long_answer(parts: usize) -> String {
    let paragraphs: Vec<_> = (0..parts).map(|part| format!("part{part} {}end{part}", "word ".repeat(700))).collect();
    paragraphs.join("\n\n")
}

async fn answering(answer: &str) -> Bot {
    let bot = Bot::start().await;
    bot.telegram.refuse_previews();
    bot.model.chat(answer);
    bot
}

/// A real adapter, delivery through it to a group, and that group.
async fn in_group(channel: Channel) -> (Adapter, Fixture, Chat) {
    let adapter = Adapter::open(channel).await;
    let (fixture, group) = (Fixture::through(&adapter, adapter.address_of_group()).await, adapter.group());
    (adapter, fixture, group)
}

/// Waits until nothing is owed, so that what the chat shows is all that it will.
async fn settled(home: &Home) {
    in_time(async { while home.count("outbox WHERE parked IS NULL").await > 0 {} }, || "an empty outbox".into()).await;
}

async fn until_stored(bot: &Bot, rows: &str) {
    in_time(async { while bot.home.count(rows).await == 0 {} }, || rows.to_owned()).await;
}
