//! The built-in agent, through a Telegram chat and a scripted model.

mod approvals;
mod cards;
mod checkpoints;
mod code;
mod compaction;
mod documents;
mod mcp;
mod mcp_names;
mod mcp_results;
mod projects;
mod recovery;
mod saving;
mod search;
mod shell;
mod sites;
mod subagents;
mod tools;
mod web;

use std::sync::atomic::{AtomicUsize, Ordering};

use axum::response::{IntoResponse, Response};

use crate::support::{wire::Port, *};

const AUTO: &str = "[agent]\napproval_mode = \"auto\"\n";

/// An answer that no other answer of the test contains.
fn fresh_answer() -> String {
    static ANSWERS: AtomicUsize = AtomicUsize::new(0);
    format!("Answer {} is complete", ANSWERS.fetch_add(1, Ordering::Relaxed))
}

/// Has the model call a tool in Ada's chat, and gives the result that the model read.
async fn call(bot: &Bot, tool: &str, arguments: Value) -> String {
    call_in(bot, &bot.chat, tool, arguments).await
}

async fn call_in(bot: &Bot, chat: &Chat, tool: &str, arguments: Value) -> String {
    let answer = fresh_answer();
    bot.model.chat(Reply::tool(tool, arguments)).chat(answer.as_str());
    chat.ask("Go ahead", &answer).await;
    last_result(bot)
}

#[track_caller]
fn last_result(bot: &Bot) -> String {
    bot.model.last(Purpose::Chat).tool_results().pop().expect("the model has read a result").to_owned()
}

async fn write(bot: &Bot, path: &str, content: &str) -> String {
    call(bot, "write_file", json!({"path": path, "content": content})).await
}

async fn read(bot: &Bot, path: &str) -> String {
    call(bot, "read_file", json!({"path": path})).await
}

async fn upload(bot: &Bot, name: &str, content: impl AsRef<[u8]>) {
    let answer = fresh_answer();
    bot.model.chat(answer.as_str());
    bot.chat.ask(Post::text("Here it is").document(name, content), &answer).await;
}

/// Has the model send a file whose name no earlier one had, and gives what arrived.
async fn sent_file(bot: &Bot, name: &str) -> Vec<u8> {
    call(bot, "send_file", json!({"path": name})).await;
    let find = |all: &[Sent]| all.iter().flat_map(|sent| &sent.files).find(|file| file.name == name).cloned();
    find(&bot.chat.until(|all| find(all).is_some()).await).unwrap().bytes
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    Matcher::from(part).assert(text);
}

/// A web server of the test's own.
async fn site<R: IntoResponse>(answer: impl Fn(&Call) -> R + Clone + Send + Sync + 'static) -> Wire {
    let port = Port::bind().await;
    let wire = Wire::new("site", &port);
    port.serve(wire.router(move |call| std::future::ready::<Response>(answer(&call).into_response())));
    wire
}

/// The `[tools]` table that lets `fetch_url` reach `site`.
fn reaching(site: &Wire) -> String {
    format!("[tools]\nprivate_hosts = [\"{}\"]\n", site.address)
}

/// What `serve` says as it refuses these settings.
async fn refusal_of(settings: &str) -> String {
    Bot::prepare(Channel::Telegram, settings).await.home.run(&["serve"]).await.failure()
}
