//! What is particular to DingTalk.

mod cards;
mod hearing;
mod sdk;
mod sending;
mod set_up;

use crate::support::{dingtalk::DingTalk, *};
use goalpost::internals::{
    hearing::open_channel,
    managing::Settings,
    sending::{Address, ChannelId, ChatId, Lang, Post as Outgoing, SendError},
};
use std::sync::Arc;

const SEND: &str = "oToMessages/batchSend";
const WEBHOOK: &str = "robot/sendBySession";
const QUOTA: &str = "Forbidden.AccessDenied.ApiCountLimitForOrg";

/// With `keys` under the channel's table.
async fn prepare(keys: &str) -> (Bot, DingTalk) {
    let dingtalk = DingTalk::start().await;
    (Bot::prepare_on(dingtalk.clone(), &format!("[channels.dingtalk]\n{keys}")).await, dingtalk)
}

async fn start(keys: &str) -> (Bot, DingTalk) {
    let (mut bot, dingtalk) = prepare(keys).await;
    bot.serve().await;
    (bot, dingtalk)
}

/// The adapter alone, in this process.
async fn adapter(keys: &str) -> (Arc<dyn goalpost::internals::sending::Channel>, DingTalk) {
    let dingtalk = DingTalk::start().await;
    let settings = Settings::parse(&format!("{}{keys}", dingtalk.settings())).unwrap();
    let (id, settings) = settings.channels.iter().next().unwrap();
    (open_channel(&id, settings, Lang::En).unwrap(), dingtalk)
}

fn address_of(chat: &Chat) -> Address {
    let (number, is_group) = (chat.place.chat, chat.place.chat < 0);
    let id = if is_group { DingTalk::conversation_id(number) } else { number.to_string() };
    Address { channel: ChannelId::new("dingtalk"), chat: ChatId::new(id), topic: None, is_group }
}

fn outgoing(text: &str) -> Outgoing {
    Outgoing { text: text.to_owned(), ..Outgoing::default() }
}

fn as_outsider(text: &str) -> Post {
    Post::text(text).field("senderStaffId", Value::Null)
}
