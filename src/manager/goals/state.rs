//! Every change to a goal goes through here, so that its card and its audit record follow.

use crate::{audit::Record, chat::*, i18n::t, manager::desk::Desk, store::*};

impl Desk<'_> {
    /// Puts a new goal in the thread, saved but not started.
    pub async fn put_goal(&mut self, id: &ThreadId, plan: Plan, continuations: Option<u32>) -> Result<()> {
        self.remove_goal(id).await?;
        let (budget, owner, now) = (self.budget(), self.origin.sender.clone(), Time::now());
        let budget = Budget { continuations: continuations.unwrap_or(budget.continuations), ..budget };
        let objective = plan.objective.clone();
        let thread = self.step.thread(id).await?;
        thread.goal = Some(Goal {
            id: short_id(),
            plan,
            state: GoalState::Saved,
            owner,
            owner_is_admin: self.origin.is_admin,
            budget,
            spent: Spent::default(),
            stalls: 0,
            after: thread.view.head,
            unattended: None,
            created_at: now,
            updated_at: now,
        });
        self.audit(Some(id), None, Record::Goal { change: "set".to_owned(), objective }).await
    }

    /// The budget that this conversation's next goal gets.
    pub fn budget(&self) -> Budget {
        let settings = &self.manager.settings.goals;
        let continuations = settings.continuations.min(settings.max_continuations);
        let default = Budget { continuations, tokens: settings.max_tokens, time: settings.max_time.map(|span| span.0) };
        self.step.conversation.preferences.budget.unwrap_or(default)
    }

    /// Takes the goal out of the thread, and voids the work queued for it.
    pub async fn remove_goal(&mut self, id: &ThreadId) -> Result<Option<Goal>> {
        let thread = self.step.thread(id).await?;
        thread.goal_revision += 1;
        let goal = thread.goal.take();
        if let Some(goal) = goal.as_ref().filter(|goal| goal.state != GoalState::Met) {
            self.update_card(goal, t!(self.lang(), "goal-card-cleared", objective = &*goal.plan.objective), Vec::new());
            self.audit(
                Some(id),
                None,
                Record::Goal { change: "cleared".to_owned(), objective: goal.plan.objective.clone() },
            )
            .await?;
        }
        self.discard(|turn| turn.job.is_continuation());
        Ok(goal)
    }

    pub async fn move_goal(&mut self, id: &ThreadId, state: GoalState) -> Result<Option<Goal>> {
        let thread = self.step.thread(id).await?;
        let Some(goal) = thread.goal.as_mut() else { return Ok(None) };
        (goal.state, goal.updated_at) = (state, Time::now());
        let goal = goal.clone();
        if state != GoalState::Running {
            thread.goal_revision += 1;
            self.discard(|turn| turn.job.is_continuation());
        }
        self.refresh_card(&goal);
        let change = state_name(state).replace('-', "_");
        self.audit(Some(id), None, Record::Goal { change, objective: goal.plan.objective.clone() }).await?;
        Ok(Some(goal))
    }

    /// Stops a goal that is being pursued, and says `text` if there was one.
    pub async fn halt_goal(&mut self, id: &ThreadId, halt: Halt, text: Option<String>) -> Result<bool> {
        let state = self.step.thread(id).await?.goal.as_ref().map(|goal| goal.state);
        let waits_for_user = halt == Halt::Paused && state == Some(GoalState::Halted(Halt::NeedsUser));
        if state != Some(GoalState::Running) && !waits_for_user {
            return Ok(false);
        }
        self.move_goal(id, GoalState::Halted(halt)).await?;
        if halt != Halt::NeedsUser {
            self.drop_backend_goal(id);
        }
        if let Some(text) = text {
            self.say(text);
        }
        Ok(true)
    }

    /// A backend's own loop would take its copy up again with the next message.
    pub fn drop_backend_goal(&mut self, thread: &ThreadId) {
        if self.manager.gateway.goals().is_some() {
            let origin = Origin { admitted_at: Time::now(), ..self.origin.clone() };
            let first_free = usize::from(self.running().is_some());
            self.step.enqueue_at(Lane::Work, first_free, &origin, Job::DropGoal { thread: thread.clone() });
        }
    }

    /// Ends the pursuit of a goal with a new message, so that the phone rings. False if none was being pursued.
    pub async fn end_goal(&mut self, id: &ThreadId, state: GoalState) -> Result<bool> {
        let lang = self.lang();
        if let GoalState::Halted(halt) = state {
            return self.halt_goal(id, halt, Some(t!(lang, &format!("goal-ended-{}", state_name(state))))).await;
        }
        let Some(goal) = self.move_goal(id, state).await? else { return Ok(false) };
        let evidence = goal.plan.criteria.iter().filter_map(|criterion| {
            Some(t!(
                lang,
                "goal-evidence",
                criterion = clip(&criterion.text, 120),
                quote = criterion.evidence.as_deref()?
            ))
        });
        let lines: Vec<_> =
            [t!(lang, "goal-met", objective = &*goal.plan.objective)].into_iter().chain(evidence).collect();
        self.say(lines.join("\n"));
        Ok(true)
    }

    /// What the start of a run does to the goal.
    pub async fn take_up_goal(&mut self, id: &ThreadId, mode: RunMode) -> Result<()> {
        // There, as in DeerFlow's own API, any message sets a saved goal going.
        let starts_by_message = self.origin.address.is_session() || self.manager.gateway.goals().is_some();
        let Some(goal) = self.step.thread(id).await?.goal.as_mut() else { return Ok(()) };
        match (mode, goal.state) {
            (RunMode::Continuation { .. }, _) => goal.spent.continuations += 1,
            (RunMode::GoalStart { .. }, _) | (RunMode::Chat, GoalState::Halted(Halt::NeedsUser)) => {
                goal.stalls = 0;
                self.move_goal(id, GoalState::Running).await?;
            }
            (RunMode::Chat, GoalState::Saved) if starts_by_message => {
                drop(self.move_goal(id, GoalState::Running).await?)
            }
            _ => {}
        }
        Ok(())
    }

    pub fn refuse_goal(&mut self, refusal: GoalRefusal) -> Finish {
        let lang = self.lang();
        self.whisper(match refusal {
            GoalRefusal::NoThread | GoalRefusal::NoContext if self.origin.address.is_group => {
                let channel = self.manager.channels.get(&self.origin.address.channel);
                let deaf = channel.and_then(|channel| channel.why_deaf(lang)).map(|why| format!("\n\n{why}"));
                t!(lang, "goal-group-no-context") + &deaf.unwrap_or_default()
            }
            GoalRefusal::NoThread => t!(lang, "goal-no-thread"),
            GoalRefusal::NoContext => t!(lang, "goal-no-context"),
            GoalRefusal::Busy => t!(lang, "goal-busy"),
            GoalRefusal::PendingClarification => t!(lang, "goal-pending-question"),
            GoalRefusal::ApprovalPending => t!(lang, "goal-pending-approval"),
            GoalRefusal::Unclear => t!(lang, "goal-unclear"),
            GoalRefusal::GoalChanged => t!(lang, "goal-changed"),
            GoalRefusal::ModelDenied => t!(lang, "goal-model-denied"),
            GoalRefusal::SynthesisFailed => t!(lang, "goal-synthesis-failed"),
            GoalRefusal::NoModel => t!(lang, "goal-no-model"),
            GoalRefusal::Unreachable => t!(lang, "goal-unreachable"),
            GoalRefusal::Rejected => t!(lang, "goal-rejected"),
            GoalRefusal::OverBudget => t!(lang, "failure-budget-exceeded"),
        });
        Finish::GoalRefused(refusal)
    }

    /// Ends a turn that saved no goal.
    pub async fn end_refused(mut self, journal: &Journal, refusal: GoalRefusal) -> Result<()> {
        let finish = self.refuse_goal(refusal);
        self.end(journal, finish).await
    }
}

/// Part of the Fluent keys `goal-state-…` and `goal-ended-…`.
pub(super) fn state_name(state: GoalState) -> &'static str {
    match state {
        GoalState::Saved => "saved",
        GoalState::Running => "running",
        GoalState::Met => "met",
        GoalState::Halted(Halt::Paused) => "paused",
        GoalState::Halted(Halt::NeedsUser) => "needs-user",
        GoalState::Halted(Halt::Blocked) => "blocked",
        GoalState::Halted(Halt::OutOfBudget) => "out-of-budget",
        GoalState::Halted(Halt::NoProgress) => "no-progress",
        GoalState::Halted(Halt::Unjudged) => "unjudged",
        GoalState::Halted(Halt::RunFailed) => "run-failed",
        GoalState::Halted(Halt::ApprovalExpired) => "approval-expired",
    }
}
