//! Hands a claimed turn to the part that does its job.

use super::{
    catalog::Catalog,
    commands,
    downloads::Downloads,
    erase,
    exchange::Exchange,
    goals::{self, GoalWriter, Goals},
    pauses::{self, Pauses},
    people,
    prompt::Prompts,
    queue::Queue,
    runs::Runs,
    schedules, skills, undelivered,
    worker::Worker,
};
use crate::{
    channel::Channels,
    chat::*,
    config::{Reloadable, Settings},
    delivery::Delivery,
    goal::Event,
    store::*,
};
use futures_util::FutureExt;

/// A turn that was being worked on at this many deaths in a row is taken for their cause.
const MAX_CRASHES: u32 = 6;

#[derive(Clone, Copy)]
pub(super) struct Jobs<'a> {
    pub worker: Worker<'a>,
    pub channels: &'a Channels,
    pub delivery: &'a Delivery,
    pub settings: &'a Reloadable<Settings>,
}

impl Jobs<'_> {
    /// `exchange` holds the step that makes the claim.
    pub async fn advance(self, mut exchange: Exchange) -> Result<()> {
        let Self { worker, channels, delivery, settings } = self;
        let journal = worker.journal;
        let turn = journal.turn(&mut exchange.step)?;
        if turn.crashes >= MAX_CRASHES {
            return Box::pin(self.set_aside(exchange)).await;
        }
        // A run that begins in this step is checked there.
        if journal.lane == Lane::Work && !turn.job.is_housekeeping() && !turn.job.begins_run_at_once() {
            let requester = turn.requester().clone();
            Box::pin(people::end_work_if_shut_out(&mut exchange, &requester)).await?;
        }
        let Turn { job, is_stopped, epoch, .. } = journal.turn(&mut exchange.step)?.clone();
        if is_stopped {
            worker.stop.cancel();
        }
        let needs_its_binding = journal.lane == Lane::Work && !job.is_housekeeping() && !matches!(job, Job::Run(_));
        if needs_its_binding && (is_stopped || epoch != exchange.step.conversation.epoch) {
            return exchange.end(journal, Finish::Cancelled).await;
        }
        let runs = Runs { worker, delivery, settings };
        let downloads = Downloads { worker, channel: channels.get(&journal.origin.address.channel).map(AsRef::as_ref) };
        let (writer, catalog) = (GoalWriter { worker, runs, downloads }, Catalog { worker });
        // Boxed one by one, so that a turn holds the memory of its own job only.
        let job = match job {
            Job::Chat { messages, mode } => {
                Prompts { worker, runs, downloads, channels }.take_up(exchange, messages, mode).boxed()
            }
            Job::Ask { input, mode } => runs.begin(exchange, input, mode).boxed(),
            Job::Run(run) => runs.drive(exchange, *run, false).boxed(),
            Job::Compact => runs.compact(exchange).boxed(),
            Job::Judge { goal_revision } => {
                let upload_limit = downloads.channel.map_or(u64::MAX, |channel| channel.capabilities().upload_limit);
                goals::check(worker, exchange, goal_revision, upload_limit).boxed()
            }
            Job::Wake { .. } => goals::wake(worker, exchange).boxed(),
            Job::TryCheck { command } => goals::try_check(worker, exchange, command).boxed(),
            Job::WriteCriteria => async move {
                if let Some(thread) = exchange.thread_id() {
                    exchange = goals::revise(worker, exchange, &thread).await?;
                }
                exchange.end(journal, Finish::Stop).await
            }
            .boxed(),
            Job::Synthesize { brief } => writer.synthesize(exchange, brief).boxed(),
            Job::SaveGoal(order) => writer.save(exchange, order).boxed(),
            Job::DropGoal { thread } => goals::drop_remote_copy(worker, exchange, thread).boxed(),
            Job::ShowGoal => goals::show_remote(worker, exchange).boxed(),
            Job::AwaitGoal(late) => writer.await_late(exchange, late).boxed(),
            Job::Expire { pause } => async move {
                Pauses::of(&mut exchange).expire(&pause).await?;
                exchange.end(journal, Finish::Stop).await
            }
            .boxed(),
            Job::RelayApproval { pause, requester } => {
                pauses::relay_approval(worker, exchange, pause, requester).boxed()
            }
            Job::RelayDecision(decision) => pauses::relay_decision(worker, exchange, decision).boxed(),
            Job::Schedule(job) => schedules::carry_out(worker, exchange, channels, job).boxed(),
            Job::ToScheduledRun(run, input) => schedules::forward(worker, exchange, channels, run, input).boxed(),
            Job::Inquire { topic: Topic::Skills } if exchange.gateway().is_local() => {
                skills::list(worker, exchange).boxed()
            }
            Job::Inquire { topic } => catalog.inquire(exchange, topic).boxed(),
            Job::Choose { topic, name, is_new } => catalog.choose(exchange, channels, topic, name, is_new).boxed(),
            Job::Skill { name, text, suggestion } => catalog.skill(exchange, name, text, suggestion).boxed(),
            Job::Erase { threads } => erase::erase_threads(worker, exchange, threads).boxed(),
            Job::EraseMemory { gateway, is_promised } => {
                erase::erase_memory(worker, exchange, gateway, is_promised).boxed()
            }
            Job::Pair { code, approve } => people::pair(worker, exchange, code, approve).boxed(),
            Job::Revoke { user } => people::revoke(worker, exchange, user).boxed(),
            Job::CheckAccess => people::check_access(worker, exchange).boxed(),
            Job::Greet { text } => commands::send_greeting(exchange, journal, text).boxed(),
            Job::ReportSkipped { count } => Queue::report_skipped(exchange, journal, count).boxed(),
            Job::ReportUnreadable => people::report_unreadable(worker, exchange).boxed(),
            Job::ReportUndelivered(what) => undelivered::report(worker, exchange, what).boxed(),
        };
        job.await
    }

    pub async fn set_aside(self, mut exchange: Exchange) -> Result<()> {
        let journal = self.worker.journal;
        tracing::error!(turn = %journal.key, "a turn was set aside: it failed, or kept crashing the process");
        let finish = exchange.fail(Failure::Internal);
        if journal.lane == Lane::Work {
            Goals::of(&mut exchange).apply_here(Event::Halted(Halt::RunFailed)).await?;
        }
        exchange.end(journal, finish).await
    }
}
