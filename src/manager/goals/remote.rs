//! The copy of a goal on a gateway that keeps goals itself.

use super::Goals;
use crate::{
    chat::*,
    gateway::Refusal,
    i18n::t,
    manager::{
        exchange::Exchange,
        worker::{Worker, is_settled},
    },
    store::*,
};

pub(super) fn goal_refusal(refusal: Refusal) -> GoalRefusal {
    match refusal {
        Refusal::Goal(refusal) => refusal,
        Refusal::Unreachable => GoalRefusal::Unreachable,
        Refusal::Denied => GoalRefusal::ModelDenied,
        Refusal::Busy => GoalRefusal::Busy,
        Refusal::ThreadMissing => GoalRefusal::NoContext,
        Refusal::Unsupported | Refusal::Invalid => GoalRefusal::Rejected,
    }
}

pub(in crate::manager) async fn drop_remote_copy(
    worker: Worker<'_>,
    mut exchange: Exchange,
    id: ThreadId,
) -> Result<()> {
    let thread = exchange.step.thread(&id).await?.clone();
    exchange.commit().await?;
    let is_done = match worker.gateway_of(&thread).goals() {
        Some(goals) => is_settled(&goals.delete(&thread.on_gateway).await),
        None => true,
    };
    worker.end_removal(worker.exchange().await?, is_done).await
}

/// `/goal`, where the gateway may have a goal that we have not seen.
pub(in crate::manager) async fn show_remote(worker: Worker<'_>, exchange: Exchange) -> Result<()> {
    let (thread, gateway) = (exchange.step.conversation.thread.clone(), exchange.gateway());
    exchange.commit().await?;
    let found = match (gateway.goals(), &thread) {
        (Some(goals), Some(thread)) => goals.get(&thread.on_gateway).await,
        _ => Ok(None),
    };
    let mut exchange = worker.exchange().await?;
    let Ok(found) = found else {
        exchange.say(t!(exchange.lang(), "gateway-no-answer"));
        return exchange.end(worker.journal, Finish::Refused).await;
    };
    if let (Some(found), Some(read)) = (found, thread) {
        let thread = exchange.step.thread(&read.id).await?;
        let is_known = thread.goal.as_ref().is_some_and(|goal| found.has_objective(&goal.plan.objective));
        if !is_known && thread.goal_revision == read.goal_revision {
            Goals::of(&mut exchange).put(&read.id, &GoalOrder::new(Plan::of(&found.objective), false)).await?;
        }
    }
    Goals::of(&mut exchange).tell();
    exchange.end(worker.journal, Finish::Stop).await
}
