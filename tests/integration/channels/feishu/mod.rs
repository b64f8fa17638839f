//! What only Feishu does.

mod connection;
mod downtime;
mod messages;
mod refusals;
mod sdk;
mod set_up;

use super::{readiness, runs, times_heard};
use crate::support::{feishu::Feishu, *};

const SEND: &str = "POST /im/v1/messages";
const ENDPOINT: &str = "POST /callback/ws/endpoint";

async fn prepare(settings: &str) -> (Bot, Feishu) {
    let feishu = Feishu::start().await;
    (Bot::prepare_on(feishu.clone(), settings).await, feishu)
}

async fn start(settings: &str) -> (Bot, Feishu) {
    let (mut bot, feishu) = prepare(settings).await;
    bot.serve().await;
    (bot, feishu)
}

fn city_question() -> Reply {
    Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]}))
}
