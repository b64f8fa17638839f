//! Goals: written, saved, checked and shown. `goal::advance` decides every change; its effects are carried out here.

mod card;
mod check;
mod commands;
mod ending;
mod follow_up;
mod offers;
mod remote;
mod revise;
mod save;
mod synthesize;
mod timeline;
mod wait;

pub(super) use card::{clock, state_text};
pub use card::{goal_moves, state_key};
pub(super) use check::check;
pub(super) use commands::try_check;
pub(super) use offers::refusal_text;
pub(super) use remote::{drop_remote_copy, show_remote};
pub(super) use revise::revise;
pub(super) use save::GoalWriter;
pub(super) use wait::wake;

use super::{exchange::Exchange, queue::Queue};
use crate::{
    audit::Record,
    chat::*,
    goal::{self, Edit, Effect, Event, Rules},
    store::*,
};

pub(super) struct Goals<'a> {
    exchange: &'a mut Exchange,
}

impl<'a> Goals<'a> {
    pub fn of(exchange: &'a mut Exchange) -> Self {
        Self { exchange }
    }

    /// The budget that this conversation's next goal gets.
    pub fn next_budget(&self) -> Budget {
        let (settings, chosen) = (&self.exchange.settings().goals, self.exchange.step.conversation.preferences.budget);
        chosen.map_or(settings.default_budget(), |budget| budget.within(settings.ceiling()))
    }

    /// Puts a new goal of the sender's in the thread, saved but not started.
    pub async fn put(&mut self, id: &ThreadId, order: &GoalOrder) -> Result<()> {
        self.remove(id, Event::Replaced).await?;
        let (usual, owner) = (self.next_budget(), self.exchange.origin.sender.clone());
        let budget = Budget { continuations: order.continuations.unwrap_or(usual.continuations), ..usual };
        let mut goal = Goal::new(order.plan.clone(), owner, budget.within(self.exchange.settings().goals.ceiling()));
        add_others(&mut goal.written_by, &goal.owner, &order.speakers);
        add_others(&mut goal.steered_by, &goal.owner, &order.authors);
        goal.zone.clone_from(&self.exchange.origin.zone);
        goal.lang = Some(self.exchange.lang());
        let thread = self.exchange.step.thread(id).await?;
        (goal.after, goal.talk_after) = (thread.view.head, thread.view.finished);
        thread.goal = Some(goal.clone());
        self.note_set(&goal)?;
        self.record(id, "set", &order.plan).await
    }

    /// Also has it tried at once, to see whether it already passes.
    pub async fn set_check(&mut self, by: Sender, command: String) -> Result<()> {
        let origin = Origin { sender: by.clone(), ..self.exchange.origin.clone() };
        self.exchange.step.enqueue(Lane::Background, &origin, Job::TryCheck { command: command.clone() });
        self.apply_here(Event::Amended(by, vec![Edit::SetCheck(command)])).await.map(drop)
    }

    /// Takes the goal out of the thread, with its grant. False if there was none.
    pub async fn clear(&mut self, id: &ThreadId) -> Result<bool> {
        self.remove(id, Event::Cleared).await
    }

    async fn remove(&mut self, id: &ThreadId, ending: Event) -> Result<bool> {
        self.apply(id, ending).await?;
        let thread = self.exchange.step.thread(id).await?;
        // Also without a goal, since a late one must not come after this.
        thread.goal_revision += 1;
        thread.grants.retain(|grant| !matches!(grant.scope, GrantScope::Goal(_)));
        let Some(goal) = thread.goal.take() else { return Ok(false) };
        self.exchange.step.keep_past_goal(id, goal);
        Ok(true)
    }

    /// As [`Self::apply`], in the current thread.
    pub async fn apply_here(&mut self, event: Event) -> Result<Vec<Effect>> {
        match self.exchange.thread_id() {
            Some(thread) => self.apply(&thread, event).await,
            None => Ok(Vec::new()),
        }
    }

    /// Moves the thread's goal on, if it has one, and gives the effects. `Check` is the caller's to carry out.
    pub async fn apply(&mut self, id: &ThreadId, event: Event) -> Result<Vec<Effect>> {
        let settings = &self.exchange.settings().goals;
        let rules = Rules { ceiling: settings.ceiling(), max_stalls: settings.stalls, now: Time::now() };
        let thread = self.exchange.step.thread(id).await?;
        let Some(earlier) = thread.goal.take().map(Box::new) else { return Ok(Vec::new()) };
        let was_met = earlier.state == GoalState::Met;
        let (goal, effects) = goal::advance(Goal::clone(&earlier), event.clone(), &rules);
        thread.goal = Some(goal.clone());
        if goal.state == GoalState::Met && !was_met {
            thread.view.finished = thread.view.head;
            self.exchange.step.conversation.discussion_finished = goal.created_at;
        }
        self.note_change(&earlier, &goal, event)?;
        for effect in &effects {
            Box::pin(self.carry_out(id, &goal, *effect)).await?;
        }
        Ok(effects)
    }

    async fn carry_out(&mut self, id: &ThreadId, goal: &Goal, effect: Effect) -> Result<()> {
        let revision = self.exchange.step.thread(id).await?.goal_revision;
        let speakers_lang = self.exchange.lang();
        self.exchange.origin.lang = goal.lang.unwrap_or(speakers_lang);
        match effect {
            Effect::VoidWork | Effect::HoldWork => {
                self.exchange.step.thread(id).await?.goal_revision += u64::from(effect == Effect::VoidWork);
                if self.exchange.thread_id().as_ref() == Some(id) {
                    Queue::of(self.exchange).discard_turns(|turn| turn.job.is_continuation());
                    self.drop_timer();
                }
            }
            Effect::UpdateCard => self.update_card(goal),
            Effect::Record(change) => self.record(id, change, &goal.plan).await?,
            Effect::DropRemoteCopy => self.drop_remote_copy(id).await?,
            Effect::Release => self.release(id, goal).await?,
            Effect::Announce => self.announce(goal),
            Effect::Continue => self.queue_continuation(goal, RunMode::Continuation { revision }),
            Effect::ContinueAfterWait => self.queue_continuation(goal, RunMode::AfterWait { revision }),
            Effect::QueueCheck => drop(self.queue(goal, Lane::Work, Job::Judge { goal_revision: revision })),
            Effect::SetTimer => self.set_timer(goal),
            Effect::Check => {}
        }
        self.exchange.origin.lang = speakers_lang;
        Ok(())
    }

    /// Its words are written when it begins, from the goal as it then stands.
    fn queue_continuation(&mut self, goal: &Goal, mode: RunMode) {
        let job = Job::Ask { input: Input::Prompt(Prompt { hidden: true, ..Prompt::default() }), mode };
        // If someone's message went before a continuation, that one is still waiting.
        match self.exchange.step.conversation.turns.iter_mut().find(|turn| turn.job.is_continuation()) {
            Some(waiting) => waiting.job = job,
            None => drop(self.queue(goal, Lane::Work, job)),
        }
    }

    /// A turn of the goal's owner, which carries on what the request has used.
    fn queue(&mut self, goal: &Goal, lane: Lane, job: Job) -> &mut Turn {
        let Exchange { step, origin, .. } = &mut *self.exchange;
        let same_request = step.conversation.turns.iter().filter(|turn| turn.origin.request == origin.request);
        let usage = same_request.map(|turn| turn.usage).max_by_key(Usage::total).unwrap_or_default();
        let turn =
            step.enqueue(lane, &Origin { sender: goal.owner.clone(), zone: goal.zone.clone(), ..origin.clone() }, job);
        turn.usage = usage;
        turn
    }

    /// Has a gateway that keeps goals remove its copy, before any other work.
    pub async fn drop_remote_copy(&mut self, id: &ThreadId) -> Result<()> {
        let services = self.exchange.services();
        if services.gateways.get(&self.exchange.step.thread(id).await?.on_gateway.gateway).goals().is_some() {
            let origin = Origin { admitted_at: Time::now(), ..self.exchange.origin.clone() };
            self.exchange.step.enqueue(Lane::Work, &origin, Job::DropGoal { thread: id.clone() });
        }
        Ok(())
    }

    /// Any turn and any open request ends in a step that asks this again.
    pub async fn pause_if_stranded(&mut self) -> Result<()> {
        let conversation = &self.exchange.step.conversation;
        let Some(state) = conversation.goal().map(|goal| goal.state).filter(|state| state.is_pursued()) else {
            return Ok(());
        };
        let has_timer = state.is_waiting() && conversation.has_turn(Job::is_wake);
        if !has_timer && !conversation.has_work() && conversation.pauses().is_empty() {
            Box::pin(self.apply_here(Event::Stranded)).await?;
        }
        Ok(())
    }

    /// Lets the current goal use, without asking, the gated tools that both the sender and its people could approve.
    pub async fn grant_unattended(&mut self, vouches_for_objective: bool) -> Result<()> {
        let Exchange { step, origin, .. } = &mut *self.exchange;
        let thread = step.conversation.bind();
        let Some(goal) = &mut thread.goal else { return Ok(()) };
        if vouches_for_objective {
            goal.written_by.clear();
        }
        let goal = goal.clone();
        thread.grant(Grant::new(&origin.sender, Some(goal.owner.id.clone()), GrantScope::Goal(goal.id.clone()), true));
        let id = thread.id.clone();
        Box::pin(self.carry_out(&id, &goal, Effect::UpdateCard)).await?;
        self.record(&id, "unattended", &goal.plan).await
    }

    /// For what the card of a goal that has not ended shows of its thread.
    pub async fn refresh_card(&mut self, id: &ThreadId) -> Result<()> {
        let goal = self.exchange.step.thread(id).await?.goal.clone();
        let Some(goal) = goal.filter(|goal| !goal.state.is_ended()) else { return Ok(()) };
        Box::pin(self.carry_out(id, &goal, Effect::UpdateCard)).await
    }

    /// That of its owner.
    fn zone(&self, goal: &Goal) -> Zone {
        goal.zone.clone().unwrap_or_else(|| self.exchange.settings().zone())
    }

    async fn record(&mut self, id: &ThreadId, change: &str, plan: &Plan) -> Result<()> {
        let record = Record::Goal { change: change.to_owned(), objective: plan.objective.clone() };
        self.exchange.audit(Some(id), None, record).await
    }
}
