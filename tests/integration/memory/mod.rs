//! What outlasts a thread: remembered facts, and the search of earlier threads.

mod api;
mod facts;
mod planting;
mod privacy;
mod search;

use std::sync::atomic::{AtomicUsize, Ordering};

use crate::support::*;

const FACT: &str = "Lives in Shanghai and is vegetarian";

fn keep(fact: &str) -> Reply {
    Reply::tool("remember", json!({"fact": fact}))
}

/// Has `post` lead to `call` with nobody asked, and gives the result that the model read.
pub async fn after(bot: &Bot, chat: &Chat, post: impl Into<Post>, call: Reply) -> String {
    static ANSWERS: AtomicUsize = AtomicUsize::new(0);
    let answer = format!("Answer {} is complete", ANSWERS.fetch_add(1, Ordering::Relaxed));
    bot.model.chat(call).chat(answer.as_str());
    chat.ask(post, &answer).await;
    bot.model.last(Purpose::Chat).tool_results().pop().expect("the model has read a result").to_owned()
}

pub async fn call(bot: &Bot, tool: &str, arguments: Value) -> String {
    after(bot, &bot.chat, "Go ahead", Reply::tool(tool, arguments)).await
}

async fn remember(bot: &Bot, chat: &Chat, fact: &str) {
    after(bot, chat, to_bot(chat, "Keep that in mind"), keep(fact)).await;
    chat.expect(says("memory-kept").and(fact)).await;
}

fn to_bot(chat: &Chat, text: &str) -> Post {
    if chat.place.chat < 0 { Post::mention(text) } else { Post::text(text) }
}

/// What the model is sent with a message in a new thread.
async fn in_new_thread(bot: &Bot, chat: &Chat) -> Prompt {
    chat.ask("/new", says("new-thread")).await;
    chat.ask(to_bot(chat, "What now?"), "echo:").await;
    bot.model.last(Purpose::Chat)
}

async fn forget(chat: &Chat) {
    chat.ask("/forget", says("forget-ask")).await;
    chat.ask("/forget confirm", says("forgotten")).await;
}

async fn stored(bot: &Bot) -> Vec<String> {
    let rows = bot.home.sql("SELECT fact FROM memories ORDER BY fact").await;
    rows.iter().map(|row| row[0].as_str().unwrap().to_owned()).collect()
}

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    Matcher::from(part).assert(text);
}
