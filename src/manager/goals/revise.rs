//! The writer's turn, before a goal's run or its verdict: its criteria, and what its people have said since.

use super::Goals;
use crate::{
    chat::*,
    goal::{Event, Reviser, Writing},
    manager::{exchange::Exchange, worker::Worker},
    store::*,
};

/// How far back the agent's last words are looked for.
const RECENT_ENTRIES: i64 = 10;

/// Commits `exchange` if there is anything to write, and gives the step to go on with.
pub(in crate::manager) async fn revise(worker: Worker<'_>, mut exchange: Exchange, id: &ThreadId) -> Result<Exchange> {
    let thread = exchange.step.thread(id).await?;
    let head = thread.view.head;
    let Some(goal) = thread.goal.clone().filter(|goal| goal.needs_writer() && !goal.state.is_ended()) else {
        return Ok(exchange);
    };
    let mut writing = Writing::without_model(&goal);
    if let Ok(model) = exchange.model_for(&goal.owner).await? {
        let earlier = exchange.step.last_entries(id, head, RECENT_ENTRIES).await?;
        let last_said = earlier.iter().rev().find_map(|recorded| match &recorded.entry {
            Entry::Assistant(answer) => {
                let question = answer.calls.iter().find_map(|call| call.arguments["question"].as_str());
                question.or(Some(&*answer.text)).filter(|text| !text.is_empty())
            }
            _ => None,
        });
        let memories = exchange.remembered_facts().await?;
        let reviser = Reviser {
            model: &model,
            meter: &worker.journal.meter,
            situation: &exchange.situation(&goal.owner, goal.zone.clone()),
            memories: &memories,
            redacts_personal_data: exchange.settings().goals.redact_personal_data,
        };
        let allowed = model.allowance(exchange.gateway().settings.synthesis_timeout.0);
        exchange.commit().await?;
        let revising = tokio::time::timeout(allowed, reviser.revise(&goal, last_said.unwrap_or_default()));
        let written = worker.stop.run_until_cancelled(revising).await;
        exchange = worker.exchange().await?;
        let is_same_goal = exchange.step.thread(id).await?.goal.as_ref().is_some_and(|now| now.id == goal.id);
        let Some(written) = written.filter(|_| is_same_goal) else { return Ok(exchange) };
        writing = written.unwrap_or(writing);
    }
    let wakes = writing.wakes;
    Goals::of(&mut exchange).apply(id, Event::Written(writing)).await?;
    if wakes {
        Goals::of(&mut exchange).apply(id, Event::Woken).await?;
    }
    Ok(exchange)
}
