//! Deleting a conversation's data: here at once, and on its gateways in the background.

use super::{
    exchange::Exchange,
    pauses::Pauses,
    queue::Queue,
    worker::{Worker, is_settled},
};
use crate::{chat::*, gateway::*, i18n::t, store::*};
use std::{collections::BTreeSet, time::Duration};

/// DeerFlow writes down what it learnt from a run about half a minute later, even if its memory was emptied meanwhile.
const MEMORY_SETTLES: Duration = Duration::from_secs(120);

/// `is_promised`: the chat is told that its data is gone. Gives what each of its gateways remembers beyond its threads.
pub(super) async fn erase(exchange: &mut Exchange, is_promised: bool) -> Result<Vec<Memory>> {
    let services = exchange.services();
    let mut threads = exchange.step.earlier_threads(i64::MAX).await?;
    threads.extend(exchange.step.conversation.thread.clone());
    let has_run_unowned = |thread: &Thread| thread.on_gateway.owner.is_none() && thread.last_seq > 0;
    exchange.step.conversation.has_shared_memory |= threads.iter().any(has_run_unowned);
    let mut threads: Vec<_> = threads.into_iter().map(|thread| thread.on_gateway).collect();
    let mut gateways: BTreeSet<_> = threads.iter().map(|thread| thread.gateway.clone()).collect();
    gateways.insert(exchange.step.conversation.gateway());

    Queue::of(exchange).stop_work();
    let relayed = Pauses::of(exchange).relayed();
    for queued in exchange.step.unqueue(i64::MAX, |_| true).await? {
        exchange.end_request(&queued.origin, Finish::Cancelled, Usage::default());
    }
    services.audit.forget(&mut exchange.step, Some(&exchange.origin)).await?;
    exchange.step.erase().await?;
    exchange.step.conversation.reset_preferences();
    for turn in std::mem::take(&mut exchange.step.conversation.turns) {
        // Its run can take no further step, and so cannot end its preview.
        if let Job::Run(run) = &turn.job
            && let Some(preview) = &run.preview
        {
            exchange.step.discard_message(&turn.origin.address, preview).await?;
        }
        match turn.job {
            Job::Erase { threads: earlier } => threads.extend(earlier),
            Job::EraseMemory { gateway, .. } => drop(gateways.insert(gateway)),
            _ => exchange.conclude(&turn, Finish::Cancelled),
        }
    }
    for job in relayed.into_iter().chain((!threads.is_empty()).then_some(Job::Erase { threads })) {
        exchange.enqueue(Lane::Background, job);
    }
    let mut memories = Vec::new();
    for gateway in gateways {
        let memory = services.gateways.get(&gateway).memory();
        // A scheduled run shares its chat's memory, which does not expire with the run's transcripts.
        if memory == Memory::PerOwner && (is_promised || exchange.step.conversation.id.schedule().is_none()) {
            exchange.enqueue(Lane::Background, Job::EraseMemory { gateway: gateway.clone(), is_promised });
            let again = Job::EraseMemory { gateway, is_promised: false };
            exchange.enqueue(Lane::Background, again).due = Time::now() + MEMORY_SETTLES;
        }
        memories.push(memory);
    }
    Ok(memories)
}

pub(super) async fn erase_threads(worker: Worker<'_>, exchange: Exchange, threads: Vec<GatewayThread>) -> Result<()> {
    let (owner, services) = (exchange.step.conversation.owner(), exchange.services());
    exchange.commit().await?;
    let (mut is_done, mut is_all_gone) = (true, true);
    for thread in threads {
        let outcome = erase_thread(&services.gateways.get(&thread.gateway), thread, &owner).await;
        is_done &= is_settled(&outcome);
        is_all_gone &= matches!(outcome, Outcome::Done(()) | Outcome::Refused(Refusal::ThreadMissing));
    }
    let mut exchange = worker.exchange().await?;
    if is_done && !is_all_gone {
        exchange.say(t!(exchange.lang(), "gateway-removal-failed"));
    }
    worker.end_removal(exchange, is_done).await
}

async fn erase_thread(gateway: &NamedGateway, mut thread: GatewayThread, owner: &str) -> Outcome<()> {
    // An imported thread's files are kept under the chat's user, and are deleted only in that name.
    if thread.owner.is_none() {
        match gateway.hand_over(&thread, owner).await {
            Outcome::Done(()) => thread.owner = Some(owner.to_owned()),
            failed => return failed,
        }
    }
    gateway.delete_thread(&thread).await
}

pub(super) async fn erase_memory(
    worker: Worker<'_>,
    exchange: Exchange,
    gateway: GatewayId,
    is_promised: bool,
) -> Result<()> {
    let (owner, gateway) = (exchange.step.conversation.owner(), exchange.services().gateways.get(&gateway));
    exchange.commit().await?;
    let outcome = gateway.delete_memory(&owner).await;
    let is_done = is_settled(&outcome);
    let mut exchange = worker.exchange().await?;
    if let (true, Outcome::Refused(refusal)) = (is_done, outcome) {
        tracing::warn!(%refusal, "the gateway's memory of a conversation was not deleted");
        if is_promised {
            exchange.say(t!(exchange.lang(), "forget-memory-kept"));
        }
    }
    worker.end_removal(exchange, is_done).await
}
