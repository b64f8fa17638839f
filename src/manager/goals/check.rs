//! The turn after each run of a goal: finding out how it stands.

use super::Goals;
use crate::{
    chat::*,
    gateway,
    goal::{self, Event},
    i18n::t,
    manager::{exchange::Exchange, runs::report_goal, worker::Worker},
    model::Profile,
    store::*,
};
use backon::Retryable;
use std::time::Duration;

/// The most entries that are searched for evidence.
const EVIDENCE_ENTRIES: i64 = 400;
/// How often a gateway that is away is asked again how its goal ended.
const FURTHER_TRIES: usize = 4;

pub(in crate::manager) async fn check(worker: Worker<'_>, mut exchange: Exchange, revision: u64) -> Result<()> {
    let Worker { journal, stop, .. } = worker;
    let thread = exchange.step.conversation.thread.clone().filter(|thread| thread.goal_revision == revision);
    let Some((thread, goal)) = thread.as_ref().and_then(|thread| Some((thread, thread.goal.as_ref()?))) else {
        return exchange.end(journal, Finish::Stop).await;
    };
    let (gateway, model, is_over_budget) = (exchange.gateway(), exchange.model(), exchange.is_over_budget().await?);
    exchange.commit().await?;
    let finding = async {
        match gateway.goals() {
            Some(goals) => Ok(ask_gateway(goals, thread).await),
            None if is_over_budget => Ok(Event::Halted(Halt::OutOfBudget)),
            None => judge(journal, model.as_deref(), thread, goal).await,
        }
    };
    let finding = stop.run_until_cancelled(finding).await.transpose()?;

    let mut exchange = worker.exchange().await?;
    let is_current = exchange.step.thread(&thread.id).await?.goal_revision == revision;
    let Some(finding) = finding.filter(|_| is_current) else { return exchange.end(journal, Finish::Cancelled).await };
    Goals::of(&mut exchange).apply(&thread.id, finding).await?;
    exchange.end(journal, Finish::Stop).await
}

async fn judge(journal: &Journal, model: Option<&Profile>, thread: &Thread, goal: &Goal) -> Result<Event> {
    report_goal(journal, &t!(journal.origin.lang, "goal-progress-checking"));
    let history = journal.store.last_entries(&thread.id, thread.view.head, EVIDENCE_ENTRIES).await?;
    let since_set = history.into_iter().filter(|recorded| recorded.seq > goal.after);
    let mut entries: Vec<_> = since_set.map(|recorded| recorded.entry).collect();
    entries.extend(goal::exhibits(&journal.store, &journal.conversation, thread, goal).await?);
    let last_prompt =
        entries.iter().rev().find_map(|entry| if let Entry::User(prompt) = entry { Some(prompt) } else { None });
    let was_continuation = last_prompt.is_some_and(|prompt| prompt.hidden);
    let verdict = match model {
        Some(model) => goal::judge(model, &journal.meter, &goal.plan, &entries).await,
        None => None,
    };
    Ok(Event::Judged { verdict, was_continuation })
}

/// Only asked after a run that began with the goal and succeeded, so a goal that has vanished was met.
async fn ask_gateway(goals: &dyn gateway::Goals, thread: &Thread) -> Event {
    let waits = doubling(Duration::from_millis(250), Duration::from_secs(4)).with_max_times(FURTHER_TRIES);
    let unjudged = GoalState::Paused(Halt::Unjudged);
    match (|| goals.get(&thread.on_gateway)).retry(waits).await {
        Ok(None) => Event::Settled(GoalState::Met, None),
        Ok(Some(goal)) => Event::Settled(goal.stood_down.unwrap_or(unjudged), Some(goal.continuations)),
        Err(_) => Event::Settled(unjudged, None),
    }
}
