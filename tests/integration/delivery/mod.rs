//! From a stored reply to what the chat shows.

mod budgets;
mod faults;
pub mod fixture;
mod formatting;
mod long_answers;
mod outages;
mod outbox;
mod rendering;
mod storage;
mod streaming;

use crate::support::*;

const DISCORD_SEND: &str = "POST /channels/*/messages";

/// An answer whose paragraphs each fill a Telegram message, and begin with `part0`, `part1` and so on.
fn long_answer(parts: usize) -> String {
    let paragraphs: Vec<_> = (0..parts).map(|part| format!("part{part} {}end{part}", "word ".repeat(700))).collect();
    paragraphs.join("\n\n")
}

/// Telegram with drafts, where a slow machine's preview cannot be taken for a final.
async fn answering(answer: &str) -> Bot {
    let bot = Bot::start().await;
    bot.model.chat(answer);
    bot
}

/// Waits until nothing is owed, so that what the chat shows is all that it will.
async fn settled(home: &Home) {
    in_time(async { while home.count("outbox WHERE parked IS NULL").await > 0 {} }, || "an empty outbox".into()).await;
}
