//! After a synthesis has timed out: finding out whether a goal was saved after all.

use super::{GoalWriter, Goals, synthesize::Reading};
use crate::{chat::*, gateway::RemoteGoal, i18n::t, manager::exchange::Exchange, store::*};
use std::time::Duration;

impl GoalWriter<'_> {
    pub(super) async fn time_out(self, thread: &Thread, brief: Brief, baseline: Baseline) -> Result<()> {
        let mut exchange = self.worker.exchange().await?;
        exchange.say(t!(exchange.lang(), "goal-timeout"));
        let goal_revision = exchange.step.thread(&thread.id).await?.goal_revision;
        let until = Time::now() + self.worker.gateway_of(thread).settings.follow_up.0;
        let late = LateGoal { thread: thread.id.clone(), brief, baseline, goal_revision, until };
        exchange.enqueue(Lane::Background, Job::AwaitGoal(late));
        exchange.end(self.worker.journal, Finish::Unknown).await
    }

    pub async fn await_late(self, mut exchange: Exchange, late: LateGoal) -> Result<()> {
        let (journal, thread) = (self.worker.journal, exchange.step.thread(&late.thread).await?.clone());
        let (gateway, reading) = (self.worker.gateway_of(&thread), Reading::of(&mut exchange, &late.brief).await?);
        exchange.commit().await?;
        // `Err`: it is not known whether there is one.
        let found = match (&late.baseline, gateway.goals()) {
            (Baseline::Gateway(before), Some(goals)) => {
                let is_new = |goal: &RemoteGoal| Some(&goal.created_at) != before.as_ref();
                let found = goals.get(&thread.on_gateway).await;
                found.map(|goal| goal.filter(is_new).map(|goal| Plan::of(&goal.objective)))
            }
            _ if reading.thread.as_ref().is_none_or(|thread| thread.id != late.thread) => Ok(None),
            // Our own model gets one more try, with all the time that is left.
            _ => {
                let writing = self.write_plan(&reading, &late.brief);
                let written = tokio::time::timeout(late.until.since(Time::now()), writing).await;
                Ok(written.ok().transpose()?.and_then(Result::ok).map(|(plan, _)| plan))
            }
        };

        let mut exchange = self.worker.exchange().await?;
        let lang = exchange.lang();
        if exchange.step.thread(&late.thread).await?.goal_revision != late.goal_revision {
            return exchange.end(journal, Finish::Stop).await;
        }
        let is_overtaken =
            matches!(late.baseline, Baseline::Heard(heard) if heard != exchange.step.conversation.messages_heard);
        match found {
            Ok(Some(plan)) if !is_overtaken => announce(&mut exchange, &late.thread, plan).await?,
            _ if matches!(late.baseline, Baseline::Gateway(_)) && Time::now() < late.until => {
                let interval = (gateway.settings.follow_up.0 / 10).min(Duration::from_secs(5));
                return exchange.put_off(journal, Time::now() + interval).await;
            }
            Ok(_) => drop(exchange.say(t!(lang, "goal-late-nothing"))),
            Err(_) => drop(exchange.say(t!(lang, "goal-late-unknown"))),
        }
        exchange.end(journal, Finish::Stop).await
    }
}

async fn announce(exchange: &mut Exchange, id: &ThreadId, plan: Plan) -> Result<()> {
    let (lang, objective) = (exchange.lang(), plan.objective.clone());
    Goals::of(exchange).put(id, &GoalOrder::new(plan, false)).await?;
    match exchange.step.conversation.goal().cloned().filter(|_| exchange.thread_id().as_ref() == Some(id)) {
        Some(goal) => {
            let buttons = Goals::of(exchange).buttons(&goal);
            exchange.offer(t!(lang, "goal-late", objective = objective), buttons)
        }
        None => exchange.say(t!(lang, "goal-moved", objective = objective)),
    };
    Ok(())
}
