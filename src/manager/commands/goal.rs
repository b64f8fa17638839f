//! `/goal` and its buttons. A write is checked here, and then done as work.

use super::Commands;
use crate::{
    access,
    chat::*,
    goal::{Event, with_dates},
    i18n::t,
    manager::{
        exchange::{DONE, Then},
        goals::refusal_text,
        pauses::Pauses,
    },
    store::*,
};

impl Commands<'_> {
    fn refuse_goal(&mut self, refusal: GoalRefusal) -> Then {
        self.exchange.whisper(refusal_text(refusal, self.lang()));
        Then::Done(Finish::GoalRefused(refusal))
    }

    /// The refusal, if the goal cannot be changed now.
    pub(super) fn refuse_goal_change(&mut self, replaces_run: bool) -> Option<Then> {
        let conversation = self.conversation();
        let is_running =
            !replaces_run && conversation.running().is_some_and(|turn| !turn.job.is_housekeeping() && !turn.is_stopped);
        let is_in_the_way =
            |pause: &Pause| pause.holds(&self.actor.sender.id) || pause.is_approval() && pause.authority.serves_goal;
        if !self.may_change_goal() {
            Some(self.not_yours())
        } else if conversation.pauses().iter().any(is_in_the_way) {
            Some(self.refuse_goal(GoalRefusal::ApprovalPending))
        } else if is_running || conversation.has_turn(Job::is_continuation) {
            Some(self.refuse_goal(GoalRefusal::Busy))
        } else {
            None
        }
    }

    async fn queue_goal_write(&mut self, job: Job) -> Result<Then> {
        // Forwards are answered after a moment, but they were sent for this command.
        let is_for_this = |turn: &Turn| turn.answers_forwards && turn.origin.sender.id == self.actor.sender.id;
        let replaces_run = matches!(job, Job::Synthesize { .. })
            && self.conversation().running().is_some_and(is_for_this)
            && self.conversation().goal().is_none_or(|goal| !goal.state.is_pursued());
        if let Some(refusal) = self.refuse_goal_change(replaces_run).or_else(|| self.refuse_gateway()) {
            return Ok(refusal);
        }
        if let Some(refusal) = self.queue().refuse_if_full().await? {
            return Ok(refusal);
        }
        if replaces_run {
            self.queue().stop_work();
        }
        let is_resumed = matches!(&job, Job::SaveGoal(order) if order.is_resumed);
        let lang = self.conversation().goal().filter(|_| is_resumed).and_then(|goal| goal.lang).unwrap_or(self.lang());
        self.exchange.enqueue(Lane::Work, job).origin.lang = lang;
        Ok(Then::Later)
    }

    pub(super) async fn write_goal(&mut self, write: GoalWrite) -> Result<Then> {
        match write {
            GoalWrite::Set { objective, continuations } => {
                self.set_goal(GoalOrder { continuations, ..GoalOrder::new(Plan::of(objective.trim()), false) }).await
            }
            GoalWrite::FromChat { guidance } => {
                self.goal_from_chat(guidance.as_deref().unwrap_or_default(), None, false, false).await
            }
            GoalWrite::Clear => self.clear_goal().await,
        }
    }

    pub(super) fn goal_status(&mut self) -> Then {
        let conversation = self.conversation();
        let is_on_gateway = self.exchange.gateway().goals().is_some()
            && conversation.thread.as_ref().is_some_and(|thread| thread.on_gateway.exists)
            && !conversation.has_turn(|job| matches!(job, Job::DropGoal { .. }));
        let is_awaited = conversation.has_turn(|job| matches!(job, Job::AwaitGoal(_)));
        let is_pursued = conversation.goal().is_some_and(|goal| goal.state.is_pursued());
        if is_on_gateway && (is_awaited || !is_pursued) {
            self.in_background(Job::ShowGoal)
        } else {
            self.goals().tell()
        }
    }

    /// In the person's own words, with the date of any deadline in them.
    pub(super) async fn set_typed_goal(&mut self, objective: &str, message: Message) -> Result<Then> {
        // "/goal drop the second vendor" is more likely a correction than a new goal.
        let is_unfinished = self.conversation().goal().is_some_and(|goal| !goal.state.is_ended());
        if is_unfinished && may_be_correction(first_word(message.text.trim()).1) {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-replace-or-correct")));
        }
        let order = GoalOrder::new(Plan::of(&self.dated(objective)), true);
        self.set_goal(GoalOrder { attachments: message.attachments, ..order }).await
    }

    pub(super) fn dated(&self, text: &str) -> String {
        with_dates(text, self.exchange.zone().date(Time::now()))
    }

    pub(super) async fn set_goal(&mut self, order: GoalOrder) -> Result<Then> {
        match order.plan.objective.chars().count() {
            0 => Ok(self.exchange.refuse(t!(self.lang(), "goal-usage"))),
            1..=MAX_OBJECTIVE_CHARS => self.queue_goal_write(Job::SaveGoal(order)).await,
            _ => Ok(self.exchange.refuse(t!(self.lang(), "goal-too-long", limit = MAX_OBJECTIVE_CHARS))),
        }
    }

    pub(super) async fn goal_from_chat(
        &mut self,
        hint: &str,
        from: Option<Box<Quote>>,
        as_draft: bool,
        start: bool,
    ) -> Result<Then> {
        if hint.chars().count() > MAX_HINT_CHARS {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-hint-too-long", limit = MAX_HINT_CHARS)));
        }
        let hint = Some(hint.to_owned()).filter(|hint| !hint.is_empty());
        let draft = self.conversation().draft.as_ref().filter(|_| as_draft && hint.is_some());
        let (amends, from) =
            (draft.map(|draft| draft.plan.objective.clone()), draft.map_or(from, |draft| draft.brief.from.clone()));
        let mut authors = Vec::new();
        add_others(&mut authors, &self.actor.sender, draft.into_iter().flat_map(|draft| &draft.brief.authors));
        authors.push(self.actor.sender.clone());
        // The draft carries both on, even if the talk that it was written from is gone.
        let has_outside_text = draft.is_some_and(|draft| draft.brief.has_outside_text);
        let speakers = draft.map(|draft| draft.brief.speakers.clone()).unwrap_or_default();
        let brief =
            Brief { hint, from, amends, as_draft, start, files: Vec::new(), authors, speakers, has_outside_text };
        self.queue_goal_write(Job::Synthesize { brief }).await
    }

    pub(super) async fn pause_goal(&mut self) -> Result<Then> {
        if !self.may_change_goal() {
            return Ok(self.not_yours());
        }
        if self.conversation().pauses().iter().any(|pause| pause.is_approval() && pause.authority.serves_goal) {
            return Ok(self.refuse_goal(GoalRefusal::ApprovalPending));
        }
        if self.conversation().thread.is_none() {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-none")));
        }
        if self.goals().apply_here(Event::Halted(Halt::Requested)).await?.is_empty() {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-not-running")));
        }
        if self.conversation().running().is_some() {
            self.queue().stop_work();
        }
        Ok(DONE)
    }

    pub(super) async fn resume_goal(&mut self) -> Result<Then> {
        let is_ordered = self.conversation().has_turn(|job| matches!(job, Job::SaveGoal(_)));
        match self.conversation().goal().filter(|goal| !goal.state.is_ended()) {
            None => Ok(self.exchange.refuse(t!(self.lang(), "goal-none"))),
            Some(goal) if goal.state.is_waiting() => self.cut_wait_short().await,
            Some(goal) if goal.state.is_pursued() || is_ordered => {
                Ok(self.exchange.refuse(t!(self.lang(), "goal-already-running")))
            }
            Some(goal) => {
                let (owner, order) = (goal.owner.clone(), GoalOrder::new(goal.plan.clone(), true));
                let owner = self.exchange.identify(&owner).await?;
                if !self.exchange.allows(&owner, access::Action::Talk) {
                    return Ok(self.exchange.refuse(t!(self.lang(), "goal-owner-gone", name = &*owner.sender.name)));
                }
                self.set_goal(GoalOrder { is_resumed: true, ..order }).await
            }
        }
    }

    async fn cut_wait_short(&mut self) -> Result<Then> {
        if !self.may_change_goal() {
            return Ok(self.not_yours());
        }
        self.goals().apply_here(Event::Woken).await?;
        Ok(self.exchange.say(t!(self.lang(), "goal-resumed")))
    }

    /// In a chat, a goal that is at work is stopped first. The API refuses instead, as DeerFlow's does.
    pub(super) async fn cancel_goal(&mut self) -> Result<Then> {
        if self.conversation().running().is_some()
            && self.may_change_goal()
            && !self.goals().apply_here(Event::HaltedQuietly(Halt::Requested)).await?.is_empty()
        {
            self.queue().stop_work();
        }
        self.clear_goal().await
    }

    async fn clear_goal(&mut self) -> Result<Then> {
        let lang = self.lang();
        if let Some(refusal) = self.refuse_goal_change(false) {
            return Ok(refusal);
        }
        let Some(thread) = self.exchange.thread_id() else { return Ok(self.exchange.whisper(t!(lang, "goal-none"))) };
        let had_goal = self.goals().clear(&thread).await?;
        self.goals().drop_remote_copy(&thread).await?;
        Ok(if had_goal || self.exchange.gateway().goals().is_some() {
            self.exchange.say(t!(lang, "goal-cleared"))
        } else {
            self.exchange.whisper(t!(lang, "goal-none"))
        })
    }

    pub(super) async fn press_goal(&mut self, id: &str, action: GoalAction) -> Result<Then> {
        if action != GoalAction::TakeUp && self.conversation().goal().is_none_or(|goal| goal.id != id) {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-stale")));
        }
        match action {
            GoalAction::Pause => self.pause_goal().await,
            GoalAction::Resume => self.resume_goal().await,
            GoalAction::Clear => self.cancel_goal().await,
            GoalAction::Unattended => self.run_unattended().await,
            GoalAction::Confirm => self.confirm_goal().await,
            GoalAction::NotRight => self.doubt_goal().await,
            GoalAction::AcceptCheck => self.accept_check().await,
            GoalAction::TakeUp => self.take_up(|_, goal| goal.id == id).await,
        }
    }

    async fn run_unattended(&mut self) -> Result<Then> {
        if !self.may_change_goal() || !self.may_use(Verb::Approve) {
            return Ok(self.not_yours());
        }
        let vouches = self.may(access::Action::SpeakForAll);
        self.goals().grant_unattended(vouches).await?;
        self.exchange.say(t!(self.lang(), "goal-unattended", name = &*self.actor.sender.name));
        Pauses::of(self.exchange).approve_granted(&self.actor).await
    }
}
