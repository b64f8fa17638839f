//! DeerFlow and LangGraph as the gateway.

mod answers;
mod commands;
mod events;
mod files;
mod forgetting;
mod from_chat;
mod goal_loop;
pub mod import;
mod names;
mod pauses;
mod real_langgraph;
mod recordings;
mod recovery;
mod traps;

use crate::support::*;

/// A bot on a backend, after one exchange, and the id of its thread there.
async fn talking(flavour: Flavour, settings: &str) -> (Bot, Backend, String) {
    let (bot, backend) = Backend::with_bot(flavour, settings).await;
    bot.chat.echo("We go by train only").await;
    let thread = backend.last_run().thread;
    (bot, backend, thread)
}

/// The message that offers a button with this label.
async fn with_button(chat: &Chat, label: &str) -> Sent {
    chat.expect_where(|sent| sent.buttons.iter().any(|button| button.label.contains(label))).await
}

fn detail(detail: impl Into<Value>) -> Value {
    json!({"detail": detail.into()})
}

fn code(code: &str) -> Value {
    detail(json!({"code": code}))
}
