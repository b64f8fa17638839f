//! `/goal list`, and taking a listed goal up again.

use super::Commands;
use crate::{
    access,
    chat::*,
    i18n::t,
    manager::{
        exchange::{DONE, Then, button},
        goals::{clock, state_text},
        queue::label,
    },
    store::{GoalOrder, Result},
};

const LISTED_GOALS: i64 = 15;

impl Commands<'_> {
    pub(super) async fn list_goals(&mut self) -> Result<Then> {
        let (lang, zone, goals) = (self.lang(), self.exchange.zone(), self.exchange.step.goals(LISTED_GOALS).await?);
        if goals.is_empty() {
            return Ok(self.exchange.whisper(t!(lang, "goal-none")));
        }
        let (mut lines, mut buttons) = (vec![t!(lang, "goal-list")], Vec::new());
        for (number, (_, goal)) in (1..).zip(&goals) {
            let (objective, usage) = (label(&goal.plan.objective), goal.cost.usage);
            let line = t!(
                lang,
                "goal-list-item",
                number = number,
                objective = &*objective,
                state = state_text(goal, lang),
                date = zone.show(goal.updated_at),
                time = clock(goal.time()),
                tokens = goal.tokens().to_string(),
            );
            let cost = (usage.cost > 0.0).then(|| t!(lang, "goal-list-cost", cost = format!("{:.4}", usage.cost)));
            lines.push(line + &cost.unwrap_or_default());
            let take_up = Action::Goal(goal.id.clone(), GoalAction::TakeUp);
            buttons.extend(
                (!goal.state.is_pursued()).then(|| button(format!("{number}. {}", clip(&objective, 24)), take_up)),
            );
        }
        Ok(self.exchange.offer(lines.join("\n"), buttons))
    }

    pub(super) async fn take_up_listed(&mut self, number: &str) -> Result<Then> {
        if !self.may_use(Verb::GoalSet) {
            return self.refuse_non_admin().await;
        }
        let wanted = read_numbers(number);
        self.take_up(|index, _| wanted.as_deref() == Some(&[index + 1])).await
    }

    /// In its own thread, where its files are. One that has ended begins anew, as the sender's.
    pub(super) async fn take_up(&mut self, is_wanted: impl Fn(usize, &Goal) -> bool) -> Result<Then> {
        let mut goals = self.exchange.step.goals(LISTED_GOALS).await?.into_iter().enumerate();
        let Some((_, (thread, goal))) = goals.find(|(index, (_, goal))| is_wanted(*index, goal)) else {
            return Ok(self.exchange.refuse(t!(self.lang(), "goal-list-unknown")));
        };
        if self.exchange.thread_id().as_ref() != Some(&thread) {
            if let Some(refusal) = self.refuse_goal_change(false) {
                return Ok(refusal);
            }
            if !self.may_use(Verb::Threads) {
                return self.refuse_non_admin().await;
            }
            let thread = self.exchange.step.thread(&thread).await?.clone();
            let then = self.enter_thread(thread).await?;
            if then != DONE {
                return Ok(then);
            }
        }
        if self.conversation().goal().is_some_and(|current| current.id == goal.id && !current.state.is_ended()) {
            return self.resume_goal().await;
        }
        // An admin set them for another owner's goal.
        let mut plan = goal.plan.afresh();
        let is_vouched = self.may(access::Action::SetCheck) || goal.owner.id == self.actor.sender.id;
        plan.checks.iter_mut().filter(|_| !is_vouched).for_each(|check| check.set_by = None);
        let authors = goal.steered_by.into_iter().chain([goal.owner]).collect();
        self.set_goal(GoalOrder { authors, speakers: goal.written_by, ..GoalOrder::new(plan, true) }).await
    }
}
