//! The turn after each run of a goal: finding out how it stands, by the strongest evidence first.

use super::{Goals, commands, revise};
use crate::{
    access::Rank,
    agent::Inspector,
    chat::*,
    gateway::{self, NamedGateway},
    goal::{Case, Event, Outcome, RunOutcome, Situation, Standing, Verdict, Verifier},
    i18n::t,
    manager::{
        exchange::Exchange,
        runs::{leave_to_host, report_goal},
        worker::Worker,
    },
    model::Profile,
    store::*,
};
use backon::Retryable;
use std::{sync::Arc, time::Duration};

/// The most entries that the verifier can read.
const RECORDED_ENTRIES: i64 = 2000;
/// Of the people's messages from before the goal.
const EARLIER_MESSAGES: usize = 20;
/// How often a gateway that is away is asked again how its goal ended.
const FURTHER_TRIES: usize = 4;

const YIELDED: Event = Event::RunEnded { outcome: RunOutcome::Yielded, took: Duration::ZERO };

struct Checker<'a> {
    worker: Worker<'a>,
    thread: &'a Thread,
    goal: &'a Goal,
    gateway: Arc<NamedGateway>,
    model: Option<Arc<Profile>>,
    situation: Situation,
    is_owner_admin: bool,
    may_run_checks: bool,
    is_over_budget: bool,
    upload_limit: u64,
}

pub(in crate::manager) async fn check(
    worker: Worker<'_>,
    mut exchange: Exchange,
    revision: u64,
    upload_limit: u64,
) -> Result<()> {
    let Worker { journal, stop, .. } = worker;
    let to_check = |exchange: &Exchange| {
        let thread = exchange.step.conversation.thread.as_ref().filter(|thread| thread.goal_revision == revision)?;
        Some((thread.clone(), thread.goal.clone().filter(|goal| goal.state == GoalState::Checking)?))
    };
    if let Some((thread, _)) = to_check(&exchange) {
        exchange = revise(worker, exchange, &thread.id).await?;
    }
    let Some((thread, goal)) = &to_check(&exchange) else { return exchange.end(journal, Finish::Stop).await };
    let (gateway, services) = (exchange.gateway(), exchange.services());
    if gateway.is_elsewhere(&thread.on_gateway) {
        let due = journal.turn(&mut exchange.step)?.due;
        return leave_to_host(worker, exchange, due).await;
    }
    let named = services.settings.goals.verifier.as_deref().and_then(|name| services.models.get(Some(name)).cloned());
    let checker = Checker {
        worker,
        thread,
        goal,
        model: named.or_else(|| exchange.model()),
        situation: exchange.situation(&goal.owner, goal.zone.clone()),
        is_owner_admin: exchange.identify(&goal.owner).await?.rank >= Rank::Admin,
        may_run_checks: commands::are_permitted(&mut exchange, &goal.plan).await?,
        is_over_budget: exchange.is_over_budget().await?,
        upload_limit,
        gateway: gateway.clone(),
    };
    exchange.commit().await?;
    let finding = stop.run_until_cancelled(Box::pin(checker.find())).await.transpose()?;

    let mut exchange = worker.exchange().await?;
    let Some((mut finding, (_, now))) = finding.zip(to_check(&exchange)) else {
        return exchange.end(journal, Finish::Cancelled).await;
    };
    if now.plan != goal.plan {
        return exchange.go_on(journal, Job::Judge { goal_revision: revision }).await;
    }
    // A correction that is already waiting must not come too late.
    let is_met = matches!(&finding, Event::Judged { verdict: Some(verdict), .. } if verdict.standing == Standing::Met);
    if is_met && gateway.goals().is_none() && exchange.step.has_steering_message(&services.settings).await? {
        finding = YIELDED;
    }
    Goals::of(&mut exchange).apply(&thread.id, finding).await?;
    exchange.end(journal, Finish::Stop).await
}

impl Checker<'_> {
    async fn find(&self) -> Result<Event> {
        let Some(goals) = self.gateway.goals() else { return self.verify().await };
        let settled = ask_gateway(goals, self.thread).await;
        if !matches!(settled, Event::Settled(GoalState::Met, _)) {
            return Ok(settled);
        }
        // Without a verdict of ours, the ending says that it rests on the gateway's word. That is not enough once we
        // have found fault with the work, or know of demands that the gateway does not.
        let is_doubted = self.goal.plan.criteria.iter().any(|criterion| criterion.reason.is_some())
            || self.goal.note.is_some()
            || !self.goal.work.doubts.is_empty()
            || !self.goal.steering.amendments.is_empty();
        Ok(match self.verify().await? {
            Event::Judged { verdict: None, .. } | Event::Halted(Halt::OutOfBudget) if !is_doubted => settled,
            verified => verified,
        })
    }

    async fn verify(&self) -> Result<Event> {
        let Self { worker: Worker { journal, .. }, thread, .. } = self;
        if self.is_over_budget {
            return Ok(Event::Halted(Halt::OutOfBudget));
        }
        report_goal(journal, &t!(journal.origin.lang, "goal-progress-checking"));
        let mut goal = self.goal.clone();
        if !self.may_run_checks || !commands::run_all(self.worker, thread, &mut goal.plan).await? {
            return Ok(Event::Halted(Halt::CheckBarred));
        }
        let mut history = journal.store.last_entries(&thread.id, thread.view.head, RECORDED_ENTRIES).await?;
        let uploads: Vec<_> = uploads(&history).cloned().collect();
        let since_set = history.split_off(history.partition_point(|recorded| recorded.seq <= goal.after));
        let entries: Vec<_> = since_set.into_iter().map(|recorded| recorded.entry).collect();
        let was_continuation = entries.iter().rev().find_map(as_prompt).is_some_and(|prompt| prompt.hidden);
        let judged = |verdict| Event::Judged { verdict, was_continuation };
        if goal.plan.checks.iter().any(|check| check.set_by.is_some() && !check.has_passed()) {
            return Ok(judged(Some(Verdict::not_yet(goal.plan, &entries))));
        }
        let Some(model) = &self.model else { return Ok(judged(None)) };

        let unfinished = history.iter().filter(|recorded| recorded.seq > goal.talk_after);
        let earlier = unfinished.filter_map(|recorded| as_prompt(&recorded.entry)).filter(|prompt| !prompt.hidden);
        let mut earlier: Vec<_> = earlier.rev().take(EARLIER_MESSAGES).cloned().collect();
        earlier.reverse();
        let settings = self.worker.services.now().settings.clone();
        let inspector = Inspector {
            store: &journal.store,
            conversation: &journal.conversation,
            thread: &self.with_files(uploads).await?,
            settings: &settings.tools,
            barred: if self.is_owner_admin { &[] } else { &settings.access.admin_tools },
            upload_limit: self.upload_limit,
            is_whole: self.gateway.is_local(),
        };
        let case = Case { goal: &goal, situation: &self.situation, earlier: &earlier, entries: &entries };
        Ok(match (Verifier { model, meter: &journal.meter, inspector: Some(&inspector) }).verify(&case).await? {
            Outcome::Verdict(verdict) => judged(Some(verdict)),
            Outcome::Unreadable => judged(None),
            Outcome::Away(retry_after) => Event::VerifierAway(retry_after),
        })
    }

    /// A remote gateway's workspace is out of reach, so what was sent to it and what it returned stand for that.
    async fn with_files(&self, uploads: Vec<File>) -> Result<Thread> {
        let (mut thread, journal) = (self.thread.clone(), self.worker.journal);
        let returned = self.goal.work.files.iter().filter(|_| !self.gateway.works_here());
        let files = uploads.iter().chain(returned.map(|deliverable| &deliverable.file));
        thread.project = self.gateway.folder(&thread).or(thread.project);
        let entries = files.map(|file| (file.name.clone(), ManifestEntry { blob: file.blob.clone(), size: file.size }));
        let manifest: Manifest = entries.collect();
        if !self.gateway.is_local() && !manifest.is_empty() {
            let writer = journal.store.file_writer(&journal.conversation, &self.thread.id);
            thread.view.manifest = Some(writer.save_manifest(&manifest).await?);
        }
        Ok(thread)
    }
}

fn as_prompt(entry: &Entry) -> Option<&Prompt> {
    if let Entry::User(prompt) = entry { Some(prompt) } else { None }
}

/// Only asked after a run that began with the goal and succeeded, so a goal that has vanished was met there.
async fn ask_gateway(goals: &dyn gateway::Goals, thread: &Thread) -> Event {
    let waits = doubling(Duration::from_millis(250), Duration::from_secs(4)).with_max_times(FURTHER_TRIES);
    let unjudged = GoalState::Paused(Halt::Unjudged);
    match (|| goals.get(&thread.on_gateway)).retry(waits).await {
        Ok(None) => Event::Settled(GoalState::Met, None),
        Ok(Some(goal)) => Event::Settled(goal.stood_down.unwrap_or(unjudged), Some(goal.continuations)),
        Err(_) => Event::Settled(unjudged, None),
    }
}
