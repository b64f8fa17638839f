//! Commands, goals, access and limits, with the built-in agent behind them.

mod access;
mod admission;
mod background;
mod clock;
mod commands;
mod deadlines;
mod discussion;
mod downloads;
mod forwards;
mod from_chat;
mod gateways;
mod goal_machine;
mod goal_writing;
mod help;
mod inheritance;
mod joining;
mod languages;
mod limits;
mod load;
pub mod panics;
mod parsing;
mod pursuit;
mod questions;
mod timezone;
mod unreadable;

use crate::support::*;

fn plan(objective: &str) -> Reply {
    Reply::json(json!({"objective": objective, "criteria": [], "unclear": false}))
}

/// A verdict on a goal with one criterion, which is met if there is a quote.
fn verdict(status: &str, quote: &str, progress: bool) -> Reply {
    let criteria = json!([{"number": 1, "met": !quote.is_empty(), "quote": quote}]);
    Reply::json(json!({"criteria": criteria, "status": status, "progress": progress}))
}

fn question() -> Reply {
    Reply::tool("ask_user", json!({"question": "Which room?", "options": ["Red", "Blue"]}))
}

/// Mentions the bot, and gives what the model read for that message.
async fn read_for(bot: &Bot, chat: &Chat, text: &str) -> String {
    chat.ask(Post::mention(text), Matcher::from("echo:").and(text)).await;
    bot.model.last(Purpose::Chat).last_user_text().to_owned()
}

/// Mentions the bot in a Discord channel, and gives the thread in which it has answered.
async fn open_thread(bot: &Bot, text: &str) -> Chat {
    let thread = bot.discord.thread_on(&bot.group().say(Post::mention(text))).await;
    thread.expect(Matcher::from("echo:").and(text)).await;
    thread
}

fn runs(bot: &Bot) -> usize {
    bot.model.asked(Purpose::Chat).len()
}

/// Sends `text`, and holds its run in the model.
async fn hold_run(bot: &Bot, chat: &Chat, text: impl Into<Post>) -> Barrier {
    let barrier = Barrier::new();
    bot.model.chat(Reply::text("the held answer").after(&barrier));
    chat.say(text);
    barrier.reached().await;
    barrier
}
