//! One run for each turn: requested once, and looked up by its key whenever its fate is unknown.

use super::{
    Manager,
    desk::Desk,
    live::{LiveText, report_goal},
    scheduler::persist,
};
use crate::{chat::*, delivery::Preview, gateway::*, i18n::t, store::*};
use std::{sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

const MAX_REQUESTS: u32 = 4;

/// How an attempt to get hold of the run came out.
enum Attempt {
    Running(RunId),
    /// It does not exist, and never will.
    NotStarted(Refusal),
    Stopped,
    /// It may exist. The flag says whether the user should hear that.
    InDoubt(bool),
}

impl Manager {
    /// Commits `desk`, then sees the run through. `is_fresh`: its key is being committed now, so it cannot exist yet.
    pub(super) async fn drive(
        &self,
        mut desk: Desk<'_>,
        journal: &Journal,
        mut run: Run,
        is_fresh: bool,
        stop: &CancellationToken,
    ) -> Result<()> {
        if self.is_local() {
            // Our own agent stands still while the process is down, so that time does not count against the run.
            run.started_at = Time::now();
        }
        let thread = desk.step.thread(&run.thread).await?.clone();
        let preferences = desk.step.conversation.preferences.clone();
        let is_for_goal = matches!(run.mode, RunMode::GoalStart { .. } | RunMode::Continuation { .. });
        let standing = thread.goal.as_ref().filter(|_| is_for_goal).map(|goal| desk.describe_progress(goal).join("\n"));
        desk.step.commit().await?;
        standing.inspect(|text| report_goal(journal, text));

        let origin = &journal.origin;
        if let Some(orphan) = run.preview.take() {
            self.delivery.discard(&origin.address, orphan);
        }
        let mut preview = self.delivery.preview(&journal.conversation, &origin.address, origin.reply_to(), origin.lang);
        let live = origin.address.is_session().then(|| Arc::new(LiveText::new(journal)));
        let progress = match live.clone() {
            Some(live) => Arc::new(move |progress| live.publish(progress)),
            None => preview.feed(),
        };
        let mut request =
            RunRequest { journal: journal.clone(), run, thread, preferences, progress, stop: stop.clone() };
        let attempt = if is_fresh {
            Box::pin(self.request(&mut request)).await?
        } else {
            Box::pin(self.look_up(&mut request)).await?
        };
        let end = match attempt {
            Attempt::Running(id) => match self.follow_noting(&request, &id, &mut preview).await {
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
        persist(|| Box::pin(self.finish(&request, end.clone(), preview.clone()))).await
    }

    /// Follows the run, and stores its preview's id as soon as there is one.
    async fn follow_noting(
        &self,
        request: &RunRequest,
        id: &RunId,
        preview: &mut Preview,
    ) -> Result<RunEnd, FollowError> {
        let ended = CancellationToken::new();
        let following = async {
            let _ends = ended.drop_guard_ref();
            self.follow(request, id).await
        };
        let noting = async {
            if let Some(message) = ended.run_until_cancelled(preview.sent()).await.flatten()
                && let Err(error) = Box::pin(request.journal.note_preview(message)).await
            {
                tracing::debug!(%error, "a preview was not noted");
            }
        };
        tokio::join!(following, noting).0
    }

    /// Follows the run, and stops it when the goal's time or the gateway's `run_timeout` is up.
    async fn follow(&self, request: &RunRequest, id: &RunId) -> Result<RunEnd, FollowError> {
        let goal = request.thread.goal.as_ref().filter(|goal| goal.state == GoalState::Running);
        let goal_time = goal.and_then(|goal| Some(goal.budget.time?.saturating_sub(goal.spent.time)));
        let allowed = goal_time.unwrap_or(Duration::MAX).min(self.settings.gateway.run_timeout.0);
        let mut following = self.gateway.follow(request, id);
        tokio::select! {
            end = &mut following => return end,
            () = tokio::time::sleep(allowed.saturating_sub(request.run.took())) => request.stop.cancel(),
        }
        following.await
    }

    async fn request(&self, request: &mut RunRequest) -> Result<Attempt> {
        if request.stop.is_cancelled() {
            return Ok(Attempt::Stopped);
        }
        let mut outcome = self.start(request).await?;
        if matches!(outcome, Outcome::Refused(Refusal::ThreadMissing)) {
            let mut desk = self.desk_for(&request.journal).await?;
            request.thread.backend = desk.replace_lost_thread(&request.run.thread).await?;
            desk.step.commit().await?;
            outcome = self.start(request).await?;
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
                match self.gateway.find(&request.thread.backend, &request.journal.key).await {
                    Ok(Lookup::Found(id)) => Attempt::Running(id),
                    _ => Attempt::InDoubt(true),
                }
            }
        })
    }

    async fn start(&self, request: &mut RunRequest) -> Result<Outcome<RunId>> {
        match Box::pin(self.prepare(request)).await? {
            Ok(()) => self.gateway.start(request).await,
            Err(refusal) => Ok(Outcome::Refused(refusal)),
        }
    }

    /// The run is requested again only once it has stayed absent, on an idle thread, for `request_timeout`.
    async fn look_up(&self, request: &mut RunRequest) -> Result<Attempt> {
        let is_idle = match self.gateway.find(&request.thread.backend, &request.journal.key).await {
            Ok(Lookup::Found(id)) => {
                request.thread.backend.exists = true;
                return Ok(Attempt::Running(id));
            }
            Ok(Lookup::Absent { is_thread_idle }) => is_thread_idle,
            Err(Refusal::ThreadMissing) => true,
            Err(_) => return Ok(Attempt::InDoubt(true)),
        };
        if !is_idle || Time::now().since(request.run.asked_at) < self.settings.gateway.request_timeout.0 {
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
        self.request(request).await
    }

    /// Lets go of the turn, to look again later, and less often as time goes by.
    async fn doubt(&self, request: &RunRequest, tell: bool, preview: Option<MessageId>) -> Result<()> {
        let (journal, lang) = (&request.journal, request.journal.origin.lang);
        let mut desk = self.desk_for(journal).await?;
        desk.preview = preview;
        desk.step.thread(&request.run.thread).await?.backend = request.thread.backend.clone();
        // Someone who has stopped the run must not be kept waiting for a gateway that is down.
        if request.run.took() > self.settings.gateway.run_timeout.0 || tell && request.stop.is_cancelled() {
            desk.say(t!(lang, "run-abandoned"));
            desk.halt_goal(&request.run.thread, Halt::RunFailed, None).await?;
            return desk.end(journal, Finish::Unknown).await;
        }
        let run = journal.run(&mut desk.step)?;
        (run.asked_at, run.preview) = (request.run.asked_at, None);
        if tell && !std::mem::replace(&mut run.is_doubted, true) {
            desk.say(t!(lang, "run-unknown"));
        }
        if let Some(unused) = desk.preview.take() {
            self.delivery.discard(&journal.origin.address, unused);
        }
        let wait =
            (Time::now().since(request.run.asked_at) / 4).clamp(Duration::from_millis(250), Duration::from_secs(15));
        desk.put_off(journal, Time::now() + wait).await
    }

    async fn not_started(&self, request: &RunRequest, refusal: Refusal) -> Result<()> {
        let (journal, run) = (&request.journal, &request.run);
        tracing::warn!(%refusal, "a run did not start");
        let mut desk = self.desk_for(journal).await?;
        desk.step.thread(&run.thread).await?.backend = request.thread.backend.clone();
        if matches!(run.mode, RunMode::GoalStart { .. }) {
            desk.move_goal(&run.thread, GoalState::Saved).await?;
            desk.say(t!(desk.lang(), "goal-not-started"));
            return desk.end(journal, Finish::Refused).await;
        }
        let finish = desk.fail(match refusal {
            Refusal::Unreachable => Failure::GatewayUnreachable,
            Refusal::Denied => Failure::GatewayDenied,
            Refusal::Busy => Failure::GatewayBusy,
            _ => Failure::GatewayRefused,
        });
        desk.halt_goal(&run.thread, Halt::RunFailed, Some(t!(desk.lang(), "goal-ended-run-failed"))).await?;
        desk.end(journal, finish).await
    }
}

impl Desk<'_> {
    /// Binds a thread that the backend has forgotten to a new one there.
    pub async fn replace_lost_thread(&mut self, id: &ThreadId) -> Result<BackendThread> {
        self.say(t!(self.lang(), "thread-lost"));
        // The backend's goal went with its thread, and a vanished goal would be read as met.
        if self.manager.gateway.goals().is_some() {
            self.end_goal(id, GoalState::Halted(Halt::Paused)).await?;
        }
        let backend = &mut self.step.thread(id).await?.backend;
        (backend.id, backend.exists) = (fresh_id(), false);
        Ok(backend.clone())
    }
}
