//! Turns, from a plain one to those in which the agent does more than answer.

use anyhow::{Result, ensure};
use serde_json::json;

use super::{
    cost::{Cost, MANY, measure},
    talk::Talk,
    way::Way,
};
use crate::{
    gateway::{QUESTION, database},
    model::{ANSWER, Model, Scripted},
    scenario::join::Job,
    support::{Matcher, says},
};

/// A stand-in keeps each file to the end of the benchmark.
const FILES: usize = 5;

pub fn answer() -> Matcher {
    Matcher::from(ANSWER)
}

/// The first of its conversation. The message and the answer both have `size` characters.
pub async fn plain(way: Way, size: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let message: String = QUESTION.chars().chain([' ']).cycle().take(size).collect();
    measure(&door.rig, MANY, async |_| {
        door.model().then(Scripted::Text(format!("{} {ANSWER}", &message[..size - ANSWER.len() - 1])));
        door.talk().await?.ask(&message, &answer()).await
    })
    .await
}

/// Has the model make `calls` calls, one after another. Gives the last one's result.
fn calculate(model: &Model, calls: usize) -> String {
    for number in 1..=calls {
        model.then(Scripted::Call("calculator", json!({"expression": format!("{number} * 7")})));
    }
    (calls * 7).to_string()
}

pub async fn tool_calls(way: Way, calls: usize) -> Result<Cost> {
    let door = way.open(&format!("[agent]\nmax_steps = {}", 2 * calls)).await?;
    measure(&door.rig, MANY, async |_| {
        let result = calculate(door.model(), calls);
        let took = door.talk().await?.ask(QUESTION, &answer()).await?;
        door.model().ensure_told(&result)?;
        Ok(took)
    })
    .await
}

pub async fn approvals(way: Way, count: usize) -> Result<Cost> {
    let door = way.open("[tools]\nask = ['calculator']").await?;
    let (request, answer) = (says("approval-request"), answer());
    measure(&door.rig, MANY, async |_| {
        let (mut talk, result) = (door.talk().await?, calculate(door.model(), count));
        let mut took = talk.ask(QUESTION, &request).await?;
        for number in 1..=count {
            took += talk.ask("/approve", if number < count { &request } else { &answer }).await?;
        }
        door.model().ensure_told(&result)?;
        Ok(took)
    })
    .await
}

/// The criteria are written, and then the agent and the verifier take turns until the last round meets the goal.
pub async fn goal(way: Way, rounds: usize) -> Result<Cost> {
    let door = way.open(&format!("[goals]\ncontinuations = {rounds}\nmax_continuations = {rounds}")).await?;
    let met = says("goal-met");
    measure(&door.rig, MANY, async |_| {
        let write = |text: String| door.model().then(Scripted::Text(text));
        write(json!({"criteria": ["The plan covers every day"], "limits": []}).to_string());
        for round in 1..=rounds {
            let (draft, is_met) = (format!("This is draft {round} of the plan."), round == rounds);
            let finding = json!({"quote": draft, "reason": "Its days were counted.", "met": is_met});
            let status = if is_met { "met" } else { "not_yet" };
            write(draft);
            write(json!({"criteria": [finding], "status": status, "progress": true}).to_string());
        }
        let took = door.talk().await?.ask("/goal Plan the week", &met).await?;
        door.model().ensure_told(&format!("draft {rounds} of"))?;
        Ok(took)
    })
    .await
}

pub async fn file(way: Way, megabytes: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let mut connection = database(door.rig.home.path()).await?;
    measure(&door.rig, FILES, async |run| {
        // Files of one size would be the same file.
        let bytes = megabytes * 1_000_000 + run;
        let took = door.talk().await?.send_file(vec![b'x'; bytes], &answer()).await?;
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM files WHERE size = $1 AND digest IS NOT NULL");
        let stored: i64 = count.bind(i64::try_from(bytes)?).fetch_one(&mut connection).await?;
        ensure!(stored > 0, "the file was not stored");
        Ok(took)
    })
    .await
}

pub async fn run_code(way: Way, rows: usize) -> Result<Cost> {
    let door = way.open("").await?;
    let mut talk = door.talk().await?;
    execute(door.model(), &mut talk, Job::make("csv", rows)).await?;
    measure(&door.rig, 20, async |run| execute(door.model(), &mut talk, Job::join("csv", rows, run)).await).await
}

/// Milliseconds for a turn that makes the job's call.
pub async fn execute(model: &Model, talk: &mut Talk<'_>, job: Job) -> Result<f64> {
    model.then(job.call);
    let took = talk.ask(QUESTION, &answer()).await?;
    model.ensure_told(&job.prints)?;
    Ok(took)
}
