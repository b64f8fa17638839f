//! Stored files: streaming, the quota, erasure, and the move from the old table.

mod erasure;
mod quota;
mod races;
mod streaming;
mod upgrade;

use std::{fs, time::Duration};

use goalpost::internals::sending::{Secret, Store};

use crate::support::*;

/// Bytes that no two chunks of a file have in common.
fn noise(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

async fn on_sqlite(settings: &str) -> Bot {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home = Home::on_sqlite(&[&bot.telegram.settings(), &bot.model.settings(), settings]).await;
    bot.serve().await;
    bot
}

/// The home's store, with no collector.
async fn store_of(home: &Home) -> Store {
    if home.is_postgres() {
        Store::postgres(&Secret::new(home.database_url())).await.unwrap()
    } else {
        Store::sqlite(&home.path("goalpost.db")).await.unwrap()
    }
}

async fn forget(chat: &Chat) {
    chat.ask("/forget", says("forget-ask")).await;
    chat.ask("/forget confirm", says("forgotten")).await;
}

/// The collector has no barrier to wait at.
async fn until(what: &str, is_done: impl AsyncFn() -> bool) {
    let done = async {
        while !is_done().await {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    in_time(done, || what.to_owned()).await;
}

async fn until_none(home: &Home, rows: &str) {
    until(&format!("{rows} to be collected"), async || home.count(rows).await == 0).await;
}

/// The content of each file in the home.
fn contents(home: &Home) -> impl Iterator<Item = Vec<u8>> {
    walkdir::WalkDir::new(home.path("")).into_iter().flatten().filter_map(|entry| fs::read(entry.path()).ok())
}

fn holds(home: &Home, text: &str) -> bool {
    let text = regex::bytes::Regex::new(text).unwrap();
    contents(home).any(|content| text.is_match(&content))
}

fn write_file(path: &str, content: &str) -> Reply {
    Reply::tool("write_file", json!({"path": path, "content": content}))
}
