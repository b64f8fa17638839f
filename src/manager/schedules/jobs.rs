//! What passes between a chat and the conversations of its schedules. A step has one conversation, so each is a turn.

use super::fire::{Trigger, fire};
use crate::{
    channel::Channels,
    chat::*,
    manager::{commands::Commands, erase::erase, exchange::Exchange, queue::Queue, worker::Worker},
    store::*,
};

/// Each is safe to repeat.
pub(in crate::manager) async fn carry_out(
    worker: Worker<'_>,
    mut exchange: Exchange,
    channels: &Channels,
    job: ScheduleJob,
) -> Result<()> {
    let (journal, services) = (worker.journal, exchange.services());
    let orphans = if matches!(job, ScheduleJob::Erase) { exchange.step.orphaned_runs().await? } else { Vec::new() };
    exchange.commit().await?;
    match job {
        ScheduleJob::Run(id) => fire(&journal.store, services, &id, Trigger::Person(journal.key.clone())).await?,
        ScheduleJob::Stop(id) => stop(worker, channels, &journal.conversation.home().of_runs(&id)).await?,
        ScheduleJob::Erase => {
            for run in &orphans {
                erase_run(worker, run).await?;
            }
        }
        ScheduleJob::Relay(message) => relay(worker, *message).await?,
    }
    worker.exchange().await?.end(journal, Finish::Stop).await
}

/// The person acts there as they would in the chat, with the rights that they have now.
pub(in crate::manager) async fn forward(
    worker: Worker<'_>,
    exchange: Exchange,
    channels: &Channels,
    run: ConversationId,
    input: RunInput,
) -> Result<()> {
    exchange.commit().await?;
    let mut refusal = None;
    if let Some(mut there) = enter_once(worker, &run).await? {
        let actor = there.identify(&worker.journal.origin.sender).await?;
        let then = Box::pin(Commands::new(&mut there, actor, channels).take_forwarded(input)).await?;
        there.settle(then);
        refusal = there.commit().await?;
    }
    let mut exchange = worker.exchange().await?;
    let finish = if refusal.is_some() { Finish::Refused } else { Finish::Stop };
    if let Some(refusal) = refusal {
        exchange.say(refusal);
    }
    exchange.end(worker.journal, finish).await
}

/// A step in another conversation for this turn's sender, unless the turn has taken it before a crash.
async fn enter_once(worker: Worker<'_>, id: &ConversationId) -> Result<Option<Exchange>> {
    let Some(mut step) = worker.journal.store.step(id).await? else { return Ok(None) };
    let request = RequestId::new(format!("schedule:{id}:{}", worker.journal.key));
    if !step.is_first(&request).await? {
        return step.abandon().await.map(|()| None);
    }
    let mut exchange = Exchange::new(step, Origin { request, ..worker.journal.origin.clone() }, worker.services.now());
    exchange.can_whisper = true;
    Ok(Some(exchange))
}

async fn stop(worker: Worker<'_>, channels: &Channels, run: &ConversationId) -> Result<()> {
    let Some(mut there) = enter_once(worker, run).await? else { return Ok(()) };
    // Whoever asked has been checked against the schedule.
    let actor = there.identify(&Sender::operator(None)).await?;
    if let Some(run) = &mut there.step.conversation.scheduled {
        run.outcome = Some(ScheduleOutcome::Stopped);
    }
    there.is_quiet = true;
    Queue::of(&mut there).discard(i64::MAX, |_| true).await?;
    Commands::new(&mut there, actor, channels).stop().await?;
    there.commit().await.map(drop)
}

async fn erase_run(worker: Worker<'_>, run: &ConversationId) -> Result<()> {
    let Some(mut there) = enter_once(worker, run).await? else { return Ok(()) };
    there.step.conversation.scheduled = None;
    Box::pin(erase(&mut there, true)).await?;
    there.step.unregister_run().await?;
    there.commit().await.map(drop)
}

async fn relay(worker: Worker<'_>, message: Outbound) -> Result<()> {
    let Some(mut home) = enter_once(worker, &worker.journal.conversation.home()).await? else { return Ok(()) };
    home.step.send(&worker.journal.origin.request, message);
    home.commit().await.map(drop)
}
