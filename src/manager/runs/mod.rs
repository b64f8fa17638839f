//! One run for each turn: requested once, and looked up by its key whenever its fate is unknown.

mod begin;
mod compact;
mod doubt;
mod finish;
mod host;
mod live;
mod prepare;
mod project;

pub(super) use begin::{gateway_refusal, refusal};
pub(super) use host::leave_to_host;
pub(super) use live::report_goal;
pub(super) use prepare::ensure_thread;

use super::{
    exchange::Exchange,
    goals::{self, Goals},
    worker::Worker,
};
use crate::{
    chat::*,
    config::{Reloadable, Settings},
    delivery::{Delivery, Preview},
    gateway::*,
    store::*,
};
use live::LiveText;
use std::{sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

const MAX_REQUESTS: u32 = 4;

#[derive(Clone, Copy)]
pub(super) struct Runs<'a> {
    pub worker: Worker<'a>,
    pub delivery: &'a Delivery,
    pub settings: &'a Reloadable<Settings>,
}

/// How an attempt to get hold of the run came out.
enum Attempt {
    Running(RunId),
    /// It does not exist, and never will.
    NotStarted(Refusal),
    Stopped,
    /// It may exist. The flag says whether the user should hear that.
    InDoubt(bool),
}

impl Runs<'_> {
    /// Commits `exchange`, then sees the run through. `is_fresh`: its key is being committed now, so it cannot exist yet.
    pub async fn drive(self, mut exchange: Exchange, mut run: Run, is_fresh: bool) -> Result<()> {
        let Worker { journal, stop, .. } = self.worker;
        let mut thread = exchange.step.thread(&run.thread).await?.clone();
        let gateway = self.worker.gateway_of(&thread);
        if gateway.is_elsewhere(&thread.on_gateway) {
            return Box::pin(leave_to_host(self.worker, exchange, run.asked_at)).await;
        }
        if thread.pursued_goal().is_some_and(Goal::needs_writer) && (is_fresh || gateway.works_here()) {
            exchange = Box::pin(goals::revise(self.worker, exchange, &run.thread)).await?;
            (thread, run.started_at) = (exchange.step.thread(&run.thread).await?.clone(), Time::now());
        }
        if !gateway.is_local() {
            add_brief(&mut run, &thread);
        }
        if gateway.works_here() {
            // An agent on this host stands still while the process is down, so that time does not count against the run.
            run.started_at = Time::now();
        }
        let (preferences, place) = (exchange.step.conversation.preferences.clone(), exchange.step.conversation.place());
        let (memory_chat, has_earlier_threads) =
            (exchange.step.conversation.memory_chat(), exchange.step.conversation.epoch > 0);
        run.authority.add_steerers(&preferences.instructed_by);
        journal.run(&mut exchange.step)?.authority.add_steerers(&preferences.instructed_by);
        if let Some(goal) = &mut thread.goal {
            goal.budget = goal.budget.within(exchange.settings().goals.ceiling());
        }
        let goal = thread.goal.as_ref().filter(|_| run.mode.goal_revision().is_some());
        let standing = goal.map(|goal| Goals::of(&mut exchange).describe_progress(goal));
        // That of an attempt which was cut short.
        exchange.discard_previews(journal).await?;
        exchange.step.commit().await?;
        standing.inspect(|text| report_goal(journal, text));

        let origin = &journal.origin;
        // Nobody is waiting for a scheduled run, which may end with nothing to say. A session is shown no previews.
        let watched = if journal.conversation.schedule().is_some() { &Address::session("") } else { &origin.address };
        let mut preview = self.delivery.preview(&journal.conversation, watched, origin.reply_to(), origin.lang);
        let live = origin.address.is_session().then(|| Arc::new(LiveText::new(journal)));
        let progress: Arc<dyn Fn(Progress) + Send + Sync> = match live.clone() {
            Some(live) => Arc::new(move |progress| live.publish(progress)),
            // The card shows its progress, and the preview only that the bot is at work.
            None if keeps_quiet(&run, &thread, &origin.address) => Arc::new(drop),
            None => preview.feed(),
        };
        let (journal, settings, stop) = (journal.clone(), self.settings.clone(), stop.clone());
        let mut request = RunRequest {
            journal,
            run,
            thread,
            preferences,
            place,
            memory_chat,
            has_earlier_threads,
            settings,
            progress,
            stop,
        };
        let attempt = if is_fresh {
            Box::pin(self.request(&gateway, &mut request)).await?
        } else {
            Box::pin(self.look_up(&gateway, &mut request)).await?
        };
        let end = match attempt {
            Attempt::Running(id) => match follow_noting(&gateway, &request, &id, &mut preview).await {
                Ok(end) => end,
                Err(FollowError::Store(error)) => return Err(error),
                Err(FollowError::Model(failure)) => Ending::Failed(failure).into(),
                Err(FollowError::Unreachable) => {
                    return Box::pin(self.doubt(&request, true, preview.finish().await)).await;
                }
            },
            Attempt::Stopped => Ending::Cancelled.into(),
            Attempt::NotStarted(refusal) => return Box::pin(self.not_started(&request, refusal)).await,
            Attempt::InDoubt(tell) => return Box::pin(self.doubt(&request, tell, None)).await,
        };
        live.inspect(|live| live.flush());
        let preview = preview.finish().await;
        persist(|| Box::pin(self.finish(&gateway, &request, end.clone(), preview.clone()))).await
    }

    async fn request(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<Attempt> {
        if request.stop.is_cancelled() {
            return Ok(Attempt::Stopped);
        }
        let mut outcome = self.start(gateway, request).await?;
        if matches!(outcome, Outcome::Refused(Refusal::ThreadMissing)) {
            self.replace_lost_thread(gateway, request).await?;
            outcome = self.start(gateway, request).await?;
        }
        Ok(match outcome {
            Outcome::Done(id) => Attempt::Running(id),
            // A person's decision cannot be sent again with /retry, so it gets further tries.
            Outcome::Refused(Refusal::Unreachable | Refusal::Busy)
                if matches!(request.run.input, Input::Resume { .. }) =>
            {
                Attempt::InDoubt(false)
            }
            Outcome::Refused(refusal) => Attempt::NotStarted(refusal),
            Outcome::Unknown => {
                request.run.asked_at = Time::now();
                match gateway.find(&request.thread.on_gateway, &request.journal.key).await {
                    Ok(Lookup::Found(id)) => Attempt::Running(id),
                    _ => Attempt::InDoubt(true),
                }
            }
        })
    }

    async fn start(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<Outcome<RunId>> {
        match Box::pin(self.prepare(gateway, request)).await? {
            Ok(()) => gateway.start(request).await,
            Err(refusal) => Ok(Outcome::Refused(refusal)),
        }
    }

    /// The run is requested again only once it has stayed absent, on an idle thread, for `request_timeout`.
    async fn look_up(self, gateway: &NamedGateway, request: &mut RunRequest) -> Result<Attempt> {
        let is_idle = match gateway.find(&request.thread.on_gateway, &request.journal.key).await {
            Ok(Lookup::Found(id)) => {
                request.thread.on_gateway.exists = true;
                return Ok(Attempt::Running(id));
            }
            Ok(Lookup::Absent { is_thread_idle }) => is_thread_idle,
            Err(Refusal::ThreadMissing) => true,
            Err(_) => return Ok(Attempt::InDoubt(true)),
        };
        if !is_idle || Time::now().since(request.run.asked_at) < gateway.settings.request_timeout.0 {
            return Ok(Attempt::InDoubt(false));
        }
        if request.run.requests >= MAX_REQUESTS {
            return Ok(Attempt::NotStarted(Refusal::Unreachable));
        }
        let mut step = request.journal.step().await?;
        let run = request.journal.run(&mut step)?;
        (run.asked_at, run.requests) = (Time::now(), run.requests + 1);
        request.run = run.clone();
        step.commit().await?;
        self.request(gateway, request).await
    }
}

/// A goal's own turn sends no answer to a chat. A session's reader is watching it.
fn keeps_quiet(run: &Run, thread: &Thread, address: &Address) -> bool {
    run.authority.serves_goal && !run.authority.owes_answer && thread.pursued_goal().is_some() && !address.is_session()
}

/// A remote agent has no system prompt of ours, so it reads the criteria with the objective.
fn add_brief(run: &mut Run, thread: &Thread) {
    let plan = thread.pursued_goal().map(|goal| &goal.plan).filter(|plan| !plan.is_bare());
    if let (Some(plan), Input::Prompt(prompt), RunMode::GoalStart { .. }) = (plan, &mut run.input, run.mode) {
        prompt.text = format!("{}\n\n{}", prompt.text, crate::agent::goal_brief(plan));
    }
}

/// Follows the run, and stores its preview's id as soon as there is one.
async fn follow_noting(
    gateway: &NamedGateway,
    request: &RunRequest,
    id: &RunId,
    preview: &mut Preview,
) -> Result<RunEnd, FollowError> {
    let ended = CancellationToken::new();
    let following = async {
        let _ends = ended.drop_guard_ref();
        follow(gateway, request, id).await
    };
    let noting = async {
        if let Some(message) = ended.run_until_cancelled(preview.sent()).await.flatten()
            && let Err(error) = Box::pin(persist(|| request.journal.note_preview(message.clone()))).await
        {
            tracing::debug!(%error, "a preview was not noted");
        }
    };
    tokio::join!(following, noting).0
}

/// Follows the run, and stops it when the goal's time or the gateway's `run_timeout` is up.
async fn follow(gateway: &NamedGateway, request: &RunRequest, id: &RunId) -> Result<RunEnd, FollowError> {
    let goal_time = request.thread.pursued_goal().and_then(Goal::time_left);
    let allowed = goal_time.unwrap_or(Duration::MAX).min(gateway.settings.run_timeout.0);
    let mut following = gateway.follow(request, id);
    tokio::select! {
        end = &mut following => return end,
        () = tokio::time::sleep(allowed.saturating_sub(request.run.took())) => request.stop.cancel(),
    }
    following.await
}
