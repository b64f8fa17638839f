//! Goals: written, saved, checked and shown. `goal::advance` decides every change; its effects are carried out here.

mod card;
mod check;
mod follow_up;
mod remote;
mod save;
mod synthesize;

pub(super) use card::refusal_text;
pub(super) use check::check;
pub(super) use remote::{drop_remote_copy, show_remote};
pub(super) use save::GoalWriter;

use super::{exchange::Exchange, queue::Queue};
use crate::{
    audit::Record,
    chat::*,
    goal::{self, Effect, Event, Rules},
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
        self.clear(id).await?;
        let (usual, owner, now) = (self.next_budget(), self.exchange.origin.sender.clone(), Time::now());
        let budget = Budget { continuations: order.continuations.unwrap_or(usual.continuations), ..usual };
        let budget = budget.within(self.exchange.settings().goals.ceiling());
        let (mut steered_by, mut written_by) = (Vec::new(), Vec::new());
        add_others(&mut written_by, &owner, &order.speakers);
        add_others(&mut steered_by, &owner, &order.authors);
        let thread = self.exchange.step.thread(id).await?;
        thread.goal = Some(Goal {
            id: short_id(),
            plan: order.plan.clone(),
            state: GoalState::Saved,
            owner,
            steered_by,
            written_by,
            budget,
            spent: Spent::default(),
            stalls: 0,
            after: thread.view.head,
            created_at: now,
            updated_at: now,
        });
        self.record(id, "set", &order.plan).await
    }

    /// Takes the goal out of the thread, with its grant. False if there was none.
    pub async fn clear(&mut self, id: &ThreadId) -> Result<bool> {
        self.apply(id, Event::Cleared).await?;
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
        let Some(goal) = thread.goal.take() else { return Ok(Vec::new()) };
        let (goal, effects) = goal::advance(goal, event, &rules);
        thread.goal = Some(goal.clone());
        for effect in &effects {
            Box::pin(self.carry_out(id, &goal, *effect)).await?;
        }
        Ok(effects)
    }

    async fn carry_out(&mut self, id: &ThreadId, goal: &Goal, effect: Effect) -> Result<()> {
        match effect {
            Effect::VoidWork | Effect::HoldWork => {
                self.exchange.step.thread(id).await?.goal_revision += u64::from(effect == Effect::VoidWork);
                if self.exchange.thread_id().as_ref() == Some(id) {
                    Queue::of(self.exchange).discard_turns(|turn| turn.job.is_continuation());
                }
            }
            Effect::UpdateCard => self.update_card(goal),
            Effect::Record(change) => self.record(id, change, &goal.plan).await?,
            Effect::DropRemoteCopy => self.drop_remote_copy(id).await?,
            Effect::Announce => self.announce(goal),
            Effect::Continue => self.queue_continuation(id, goal).await?,
            Effect::Check => {}
        }
        Ok(())
    }

    async fn queue_continuation(&mut self, id: &ThreadId, goal: &Goal) -> Result<()> {
        let Exchange { step, origin, .. } = &mut *self.exchange;
        let mode = RunMode::Continuation { revision: step.thread(id).await?.goal_revision };
        let job = Job::Ask { input: Input::Prompt(goal::continuation(goal)), mode };
        let usage = step.conversation.running().map(|turn| turn.usage).unwrap_or_default();
        // If someone's message went before a continuation, that one is still waiting, and is brought up to date.
        match step.conversation.turns.iter_mut().find(|turn| turn.job.is_continuation()) {
            Some(waiting) => waiting.job = job,
            None => {
                step.enqueue(Lane::Work, &Origin { sender: goal.owner.clone(), ..origin.clone() }, job).usage = usage
            }
        }
        Ok(())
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
        let is_pursued = conversation.goal().is_some_and(|goal| goal.state.is_pursued());
        if is_pursued && !conversation.has_work() && conversation.pauses().is_empty() {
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
        self.update_card(&goal);
        self.record(&id, "unattended", &goal.plan).await
    }

    async fn record(&mut self, id: &ThreadId, change: &str, plan: &Plan) -> Result<()> {
        let record = Record::Goal { change: change.to_owned(), objective: plan.objective.clone() };
        self.exchange.audit(Some(id), None, record).await
    }
}
