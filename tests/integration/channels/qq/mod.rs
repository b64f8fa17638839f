//! What only QQ does.

mod events;
mod gateway;
mod refusals;
mod sdk;
mod set_up;
mod tickets;

use super::{readiness, report, runs};
use crate::support::{qq::Qq, *};

async fn prepare(settings: &str) -> (Bot, Qq) {
    let qq = Qq::start().await;
    (Bot::prepare_on(qq.clone(), settings).await, qq)
}

async fn start(settings: &str) -> (Bot, Qq) {
    let (mut bot, qq) = prepare(settings).await;
    bot.serve().await;
    (bot, qq)
}

/// The bodies of the bot's attempts to send `text`.
fn attempts(qq: &Qq, text: &str) -> Vec<Value> {
    qq.calls.matching(|call| call.is(Qq::SEND) && call.mentions(text)).into_iter().map(|call| call.body).collect()
}

fn frames(qq: &Qq, op: u8) -> Vec<Value> {
    qq.frames.matching(|frame| frame["op"] == op)
}

/// Has the model hold back its answer to a message.
async fn slow_answer(bot: &Bot, chat: &Chat, answer: &str) -> Barrier {
    let thinking = Barrier::new();
    bot.model.chat(Reply::text(answer).after(&thinking));
    chat.say(Post::mention("take your time"));
    thinking.reached().await;
    thinking
}
