//! What is particular to Slack.

mod downtime;
mod hearing;
mod sdk;
mod sending;
mod set_up;
mod threads;

use crate::support::{slack::Slack, *};

async fn prepare(settings: &str) -> (Bot, Slack) {
    let slack = Slack::start().await;
    (Bot::prepare_on(slack.clone(), settings).await, slack)
}

async fn start(settings: &str) -> (Bot, Slack) {
    let (mut bot, slack) = prepare(settings).await;
    bot.serve().await;
    (bot, slack)
}

/// Mentions the bot in the channel, and gives the thread in which it has answered.
async fn open_thread(bot: &Bot, slack: &Slack, text: &str) -> Chat {
    let thread = slack.thread(&bot.group(), bot.group().say(Post::mention(text)).id);
    thread.expect(Matcher::from("echo:").and(text)).await;
    thread
}

fn refusal(code: &str) -> Value {
    json!({"ok": false, "error": code})
}
