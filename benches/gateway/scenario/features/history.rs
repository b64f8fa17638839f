//! Work on much that was said before.

use std::{sync::atomic::Ordering::Relaxed, time::Instant};

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    agent::execute,
    cost::{Cost, MANY, measure},
};
use crate::{
    figures::millis,
    gateway::{QUESTION, new_chats},
    model::Scripted,
    rig::{Rig, time},
    scenario::{console, join::Job},
    support::says,
};

/// Few, since each lengthens the thread.
const FEW: usize = 40;

/// A goalpost with one chat of so many turns.
async fn thread(turns: usize) -> Result<(Rig, i64)> {
    let (rig, chat) = (Rig::with("").await?, new_chats(1).start);
    for _ in 0..turns {
        rig.gateway.ask(chat, QUESTION).await?;
    }
    Ok((rig, chat))
}

/// The whole thread fits in the context. The scenario `thread` has one that does not.
pub async fn long_thread(turns: usize) -> Result<Cost> {
    let (rig, chat) = thread(turns).await?;
    let cost = measure(&rig, FEW, async |_| rig.gateway.ask(chat, QUESTION).await).await?;
    ensure!(rig.gateway.model.context.load(Relaxed) > 2 * turns, "the model was not given the whole thread");
    Ok(cost)
}

/// Each member says one thing, and then the bot is asked.
pub async fn group(members: usize) -> Result<Cost> {
    let (rig, chat) = (Rig::with("").await?, -new_chats(1).start);
    let (gateway, speakers) = (&rig.gateway, new_chats(i64::try_from(members)?));
    gateway.exchange(chat, "/listen on", &says("listen-on")).await?;
    measure(&rig, FEW, async |run| {
        let remark = |speaker: i64| format!("I would take option {run} of {speaker}.");
        for speaker in speakers.clone() {
            gateway.telegram.say_as(speaker, chat, &remark(speaker));
        }
        let took = gateway.ask(chat, &format!("@bench_bot {QUESTION}")).await?;
        gateway.model.ensure_told(&remark(speakers.end - 1))?;
        Ok(took)
    })
    .await
}

/// To the thread's start and to its end, in turn.
pub async fn restore(turns: usize) -> Result<Cost> {
    let ((rig, chat), restored) = (thread(turns).await?, says("restored"));
    let commands = [1, turns].map(|checkpoint| format!("/restore {checkpoint}"));
    measure(&rig, MANY, async |run| rig.gateway.exchange(chat, &commands[run % 2], &restored).await).await
}

/// Every turn of the earlier thread matches. The first search, which indexes it, does not count.
pub async fn agent_search(turns: usize) -> Result<Cost> {
    let (rig, chat) = thread(turns).await?;
    rig.gateway.exchange(chat, "/new", &says("new-thread")).await?;
    let search =
        || Job { call: Scripted::Call("search_history", json!({"query": "suggest"})), prints: QUESTION.to_owned() };
    execute(&rig, chat, search()).await?;
    measure(&rig, FEW / 2, async |_| execute(&rig, chat, search()).await).await
}

pub async fn first_search(conversations: usize) -> Result<Cost> {
    let rig = console::grown(conversations).await?;
    measure(&rig, 1, async |_| {
        let began = Instant::now();
        console::index(&rig).await?;
        Ok(millis(began.elapsed()))
    })
    .await
}

pub async fn console_route(route: &'static str, expected: &'static str, conversations: usize) -> Result<Cost> {
    let rig = console::grown(conversations).await?;
    if route.starts_with("search") {
        console::index(&rig).await?;
    }
    measure(&rig, MANY, async |_| time(console::get(&rig, route), expected).await).await
}
