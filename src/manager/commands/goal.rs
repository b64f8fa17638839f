//! `/goal` and its buttons. A write is checked here, and then done as work.

use crate::{
    audit::Record,
    chat::*,
    i18n::t,
    manager::desk::{DONE, Desk, Then},
    store::*,
};

impl Desk<'_> {
    /// The refusal, if the goal cannot be written now.
    fn refuse_goal_write(&mut self) -> Option<Then> {
        let refusal = if !self.may_change_goal() {
            return Some(self.refuse(t!(self.lang(), "not-yours")));
        } else if self.step.conversation.pause().is_some_and(Pause::is_approval) {
            GoalRefusal::ApprovalPending
        } else if self.running().is_some_and(|turn| !turn.job.is_chore() && !turn.is_stopped)
            || self.step.conversation.work.turns.iter().any(|turn| turn.job.is_continuation())
        {
            GoalRefusal::Busy
        } else {
            return self.refuse_if_full();
        };
        Some(Then::Done(self.refuse_goal(refusal)))
    }

    pub async fn write_goal(&mut self, write: GoalWrite) -> Result<Then> {
        Ok(match write {
            GoalWrite::Set { objective, continuations } => {
                let continuations = continuations.map(|turns| turns.min(self.manager.settings.goals.max_continuations));
                self.set_goal(GoalOrder {
                    continuations,
                    ..GoalOrder::new(Plan::of(objective.trim()), Vec::new(), false)
                })
            }
            GoalWrite::FromChat { guidance } => {
                self.goal_from_chat(guidance.as_deref().unwrap_or_default(), None, false, false)
            }
            GoalWrite::Clear => self.clear_goal().await?,
        })
    }

    pub(super) fn goal_status(&mut self) -> Then {
        let conversation = &self.step.conversation;
        let is_awaited = conversation.errands.turns.iter().any(|turn| matches!(turn.job, Job::AwaitGoal(_)));
        let is_on_backend = self.manager.gateway.goals().is_some()
            && conversation.thread.as_ref().is_some_and(|thread| thread.backend.exists);
        let is_being_dropped = conversation.work.turns.iter().any(|turn| matches!(turn.job, Job::DropGoal { .. }));
        let is_pursued = conversation.goal().is_some_and(|goal| goal.state == GoalState::Running);
        if is_on_backend && !is_being_dropped && (is_awaited || !is_pursued) {
            self.errand(Job::ShowGoal)
        } else {
            self.tell_goal()
        }
    }

    pub(super) fn set_goal(&mut self, order: GoalOrder) -> Then {
        match order.plan.objective.chars().count() {
            0 => self.refuse(t!(self.lang(), "goal-usage")),
            1..=MAX_OBJECTIVE_CHARS => self.queue_goal_write(Job::SaveGoal(order)),
            _ => self.refuse(t!(self.lang(), "goal-too-long", limit = MAX_OBJECTIVE_CHARS)),
        }
    }

    fn queue_goal_write(&mut self, job: Job) -> Then {
        self.refuse_goal_write().unwrap_or_else(|| {
            self.enqueue_work(job);
            Then::Later
        })
    }

    pub(super) fn goal_from_chat(&mut self, hint: &str, from: Option<Box<Quote>>, as_draft: bool, start: bool) -> Then {
        if hint.chars().count() > MAX_HINT_CHARS {
            return self.refuse(t!(self.lang(), "goal-hint-too-long", limit = MAX_HINT_CHARS));
        }
        let hint = Some(hint.to_owned()).filter(|hint| !hint.is_empty());
        let draft = self.step.conversation.draft.as_ref().filter(|_| as_draft && hint.is_some());
        let (amends, from) =
            (draft.map(|draft| draft.plan.objective.clone()), draft.map_or(from, |draft| draft.brief.from.clone()));
        self.queue_goal_write(Job::Synthesize {
            brief: Brief { hint, from, amends, as_draft, start, files: Vec::new() },
        })
    }

    pub(super) async fn pause_goal(&mut self) -> Result<Then> {
        let lang = self.lang();
        if !self.may_change_goal() {
            return Ok(self.refuse(t!(lang, "not-yours")));
        }
        if self.step.conversation.pause().is_some_and(Pause::is_approval) {
            return Ok(Then::Done(self.refuse_goal(GoalRefusal::ApprovalPending)));
        }
        let Some(thread) = self.thread_id() else { return Ok(self.refuse(t!(lang, "goal-none"))) };
        if !self.halt_goal(&thread, Halt::Paused, Some(t!(lang, "goal-ended-paused"))).await? {
            return Ok(self.refuse(t!(lang, "goal-not-running")));
        }
        if self.running().is_some() {
            self.stop_work();
        }
        Ok(DONE)
    }

    pub(super) fn resume_goal(&mut self) -> Then {
        let (lang, conversation) = (self.lang(), &self.step.conversation);
        let is_ordered = conversation.work.turns.iter().any(|turn| matches!(turn.job, Job::SaveGoal(_)));
        match conversation.goal().filter(|goal| goal.state != GoalState::Met) {
            None => self.refuse(t!(lang, "goal-none")),
            Some(goal) if goal.state == GoalState::Running || is_ordered => {
                self.refuse(t!(lang, "goal-already-running"))
            }
            Some(goal) => {
                self.set_goal(GoalOrder { is_resumed: true, ..GoalOrder::new(goal.plan.clone(), Vec::new(), true) })
            }
        }
    }

    pub(super) async fn clear_goal(&mut self) -> Result<Then> {
        let lang = self.lang();
        if let Some(refusal) = self.refuse_goal_write() {
            return Ok(refusal);
        }
        let Some(thread) = self.thread_id() else { return Ok(self.whisper(t!(lang, "goal-none"))) };
        let had_goal = self.remove_goal(&thread).await?.is_some();
        self.drop_backend_goal(&thread);
        Ok(if had_goal || self.manager.gateway.goals().is_some() {
            self.say(t!(lang, "goal-cleared"))
        } else {
            self.whisper(t!(lang, "goal-none"))
        })
    }

    pub(super) async fn press_goal(&mut self, id: &str, action: GoalAction) -> Result<Then> {
        if self.step.conversation.goal().is_none_or(|goal| goal.id != id) {
            return Ok(self.refuse(t!(self.lang(), "goal-stale")));
        }
        match action {
            GoalAction::Pause => self.pause_goal().await,
            GoalAction::Resume => Ok(self.resume_goal()),
            // The button is on the card of a running goal too, so it pauses first.
            GoalAction::Clear if self.running().is_some() && self.may_change_goal() => {
                if let Some(thread) = self.thread_id()
                    && self.halt_goal(&thread, Halt::Paused, None).await?
                {
                    self.stop_work();
                }
                self.clear_goal().await
            }
            GoalAction::Clear => self.clear_goal().await,
            GoalAction::Unattended => self.run_unattended().await,
        }
    }

    async fn run_unattended(&mut self) -> Result<Then> {
        let (lang, grant) = (self.lang(), if self.origin.is_admin { Grant::All } else { Grant::User });
        if !self.may_change_goal() || !self.may_use(Verb::Approve) {
            return Ok(self.refuse(t!(lang, "not-yours")));
        }
        let thread = self.step.conversation.bind();
        let Some(goal) = &mut thread.goal else { return Ok(self.refuse(t!(lang, "goal-none"))) };
        goal.unattended = Some(grant);
        let (id, goal) = (thread.id.clone(), goal.clone());
        self.refresh_card(&goal);
        self.audit(Some(&id), None, Record::Goal { change: "unattended".to_owned(), objective: goal.plan.objective })
            .await?;
        self.say(t!(lang, "goal-unattended", name = &*self.origin.sender.name));
        let is_covered = |pause: &Pause| pause.is_approval() && pause.requester.id == goal.owner.id;
        if goal.state == GoalState::Running && self.step.conversation.pause().is_some_and(is_covered) {
            return self.decide(None, Decision::Approve, None).await;
        }
        Ok(DONE)
    }
}
