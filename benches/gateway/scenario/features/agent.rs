//! Turns in which the agent does more than answer.

use anyhow::{Result, ensure};
use serde_json::json;

use super::cost::{Cost, MANY, measure};
use crate::{
    gateway::{QUESTION, database, new_chats},
    model::{ANSWER, Model, Scripted},
    rig::Rig,
    scenario::{files::DOCUMENT, join::Job},
    support::{Matcher, says},
};

/// Has the model make `calls` calls, one after another. Gives the last one's result.
fn calculate(model: &Model, calls: usize) -> String {
    for number in 1..=calls {
        model.then(Scripted::Call("calculator", json!({"expression": format!("{number} * 7")})));
    }
    (calls * 7).to_string()
}

pub async fn tool_calls(calls: usize) -> Result<Cost> {
    let rig = Rig::with(&format!("[agent]\nmax_steps = {}", 2 * calls)).await?;
    let gateway = &rig.gateway;
    measure(&rig, MANY, async |_| {
        let result = calculate(&gateway.model, calls);
        let took = gateway.ask(new_chats(1).start, QUESTION).await?;
        gateway.model.ensure_told(&result)?;
        Ok(took)
    })
    .await
}

pub async fn approvals(count: usize) -> Result<Cost> {
    let rig = Rig::with("[tools]\nask = ['calculator']").await?;
    let (gateway, request, answer) = (&rig.gateway, says("approval-request"), Matcher::from(ANSWER));
    measure(&rig, MANY, async |_| {
        let (chat, result) = (new_chats(1).start, calculate(&gateway.model, count));
        let mut took = gateway.exchange(chat, QUESTION, &request).await?;
        for number in 1..=count {
            took += gateway.exchange(chat, "/approve", if number < count { &request } else { &answer }).await?;
        }
        gateway.model.ensure_told(&result)?;
        Ok(took)
    })
    .await
}

/// The criteria are written, and then the agent and the verifier take turns until the last round meets the goal.
pub async fn goal(rounds: usize) -> Result<Cost> {
    let rig = Rig::with(&format!("[goals]\ncontinuations = {rounds}\nmax_continuations = {rounds}")).await?;
    let (gateway, met) = (&rig.gateway, says("goal-met"));
    measure(&rig, MANY, async |_| {
        let write = |text: String| gateway.model.then(Scripted::Text(text));
        write(json!({"criteria": ["The plan covers every day"], "limits": []}).to_string());
        for round in 1..=rounds {
            let (draft, is_met) = (format!("This is draft {round} of the plan."), round == rounds);
            let finding = json!({"quote": draft, "reason": "Its days were counted.", "met": is_met});
            let status = if is_met { "met" } else { "not_yet" };
            write(draft);
            write(json!({"criteria": [finding], "status": status, "progress": true}).to_string());
        }
        let took = gateway.exchange(new_chats(1).start, "/goal Plan the week", &met).await?;
        gateway.model.ensure_told(&format!("draft {rounds} of"))?;
        Ok(took)
    })
    .await
}

pub async fn file(megabytes: usize) -> Result<Cost> {
    let rig = Rig::with("").await?;
    let mut connection = database(rig.home.path()).await?;
    measure(&rig, MANY, async |run| {
        // Files of one size would be the same file.
        let bytes = megabytes * 1_000_000 + run;
        let took = rig.gateway.send_file(new_chats(1).start, DOCUMENT, bytes).await?;
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM files WHERE size = $1 AND digest IS NOT NULL");
        let stored: i64 = count.bind(i64::try_from(bytes)?).fetch_one(&mut connection).await?;
        ensure!(stored == 1, "the file was not stored");
        Ok(took)
    })
    .await
}

pub async fn run_code(rows: usize) -> Result<Cost> {
    let (rig, chat) = (Rig::with("").await?, new_chats(1).start);
    execute(&rig, chat, Job::make("csv", rows)).await?;
    measure(&rig, 20, async |run| execute(&rig, chat, Job::join("csv", rows, run)).await).await
}

/// Milliseconds for a turn that makes the job's call.
pub async fn execute(rig: &Rig, chat: i64, job: Job) -> Result<f64> {
    rig.gateway.model.then(job.call);
    let took = rig.gateway.exchange(chat, QUESTION, &Matcher::from(ANSWER)).await?;
    rig.gateway.model.ensure_told(&job.prints)?;
    Ok(took)
}
