//! Work on much that was said before.

use std::sync::atomic::Ordering::Relaxed;

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    agent::{answer, execute},
    cost::{Cost, MANY, measure},
    talk::{Talk, ask_in},
    way::{Door, Way},
};
use crate::{
    gateway::QUESTION,
    model::Scripted,
    scenario::join::Job,
    support::{Post, User, says},
};

/// Few, since each lengthens the thread.
const FEW: usize = 20;

async fn thread(door: &Door, turns: usize) -> Result<Talk<'_>> {
    let mut talk = door.talk().await?;
    for _ in 0..turns {
        talk.ask(QUESTION, &answer()).await?;
    }
    Ok(talk)
}

/// The whole thread fits in the context. The scenario `thread` has one that does not.
pub async fn long_thread(way: Way, turns: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let mut talk = thread(&door, turns).await?;
    let cost = measure(&door.rig, FEW, async |_| talk.ask(QUESTION, &answer()).await).await?;
    ensure!(door.model().context.load(Relaxed) > 2 * turns, "the model was not given the whole thread");
    Ok(cost)
}

/// Each member says one thing, and then the bot is asked.
pub async fn group(way: Way, members: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let group = door.group()?;
    group.ask("/listen on", says("listen-on")).await;
    measure(&door.rig, FEW, async |run| {
        let remark = |member: usize| format!("I would take option {run} of {member}.");
        for member in 1..=members {
            group.by(User::numbered(member)).say(remark(member));
        }
        let took = ask_in(&group, Post::mention(QUESTION), &answer()).await;
        door.model().ensure_told(&remark(members))?;
        Ok(took)
    })
    .await
}

/// To the thread's start and to its end, in turn.
pub async fn restore(way: Way, turns: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let (mut talk, restored) = (thread(&door, turns).await?, says("restored"));
    let commands = [1, turns].map(|checkpoint| format!("/restore {checkpoint}"));
    measure(&door.rig, MANY, async |run| talk.ask(&commands[run % 2], &restored).await).await
}

/// Every turn of the earlier thread matches. The first search, which indexes it, does not count.
pub async fn search(way: Way, turns: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let mut talk = thread(&door, turns).await?;
    talk.ask("/new", &says("new-thread")).await?;
    let search =
        || Job { call: Scripted::Call("search_history", json!({"query": "suggest"})), prints: QUESTION.to_owned() };
    execute(door.model(), &mut talk, search()).await?;
    measure(&door.rig, FEW, async |_| execute(door.model(), &mut talk, search()).await).await
}
