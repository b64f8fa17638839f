//! How a goal and a draft are shown.

use super::state::state_name;
use crate::{
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then, button},
};
use std::time::Duration;

/// A card is edited in place, so it must fit in one message on every platform.
const OBJECTIVE_CHARS: usize = 600;
const CRITERION_CHARS: usize = 110;

impl Desk<'_> {
    pub fn refresh_card(&mut self, goal: &Goal) {
        self.update_card(goal, self.describe_goal(goal, OBJECTIVE_CHARS), self.goal_buttons(goal));
    }

    /// A session has nothing to edit, and asks with `/goal` instead.
    pub fn update_card(&mut self, goal: &Goal, text: String, buttons: Vec<Button>) {
        if !self.origin.address.is_session() {
            self.send(Outbound { buttons, card: Some(CardId::new(&goal.id)), ..self.compose(clip(&text, 1800)) });
        }
    }

    /// The answer to `/goal`.
    pub fn tell_goal(&mut self) -> Then {
        let Some(goal) = self.step.conversation.goal() else { return self.whisper(t!(self.lang(), "goal-none")) };
        let (text, buttons) = (self.describe_goal(goal, MAX_OBJECTIVE_CHARS), self.goal_buttons(goal));
        if self.can_whisper { self.whisper(text) } else { self.offer(text, buttons) }
    }

    fn describe_goal(&self, goal: &Goal, objective_chars: usize) -> String {
        let lang = self.lang();
        let state = t!(lang, &format!("goal-state-{}", state_name(goal.state)));
        let mut lines =
            vec![t!(lang, "goal-card", objective = clip(&goal.plan.objective, objective_chars), state = state)];
        lines.extend(self.describe_progress(goal));
        lines.extend(goal.unattended.map(|_| t!(lang, "goal-card-unattended")));
        lines.join("\n")
    }

    /// The criteria with their ticks, and what is spent.
    pub fn describe_progress(&self, goal: &Goal) -> Vec<String> {
        let mut lines = Vec::new();
        // A backend's loop reports no criteria.
        if self.manager.gateway.goals().is_none() {
            lines.extend(criteria(&goal.plan));
        }
        // Its count of continuations vanishes with a goal that is met.
        if self.manager.gateway.goals().is_none() || goal.state != GoalState::Met {
            lines.push(self.describe_budget(&goal.budget, &goal.spent));
        }
        lines
    }

    pub fn describe_budget(&self, budget: &Budget, spent: &Spent) -> String {
        let clock = |time: Duration| {
            format!("{}:{:02}:{:02}", time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60)
        };
        let out_of =
            |used: String, limit: Option<String>| limit.map_or(used.clone(), |limit| format!("{used}/{limit}"));
        t!(
            self.lang(),
            "goal-budget",
            turns = format!("{}/{}", spent.continuations, budget.continuations),
            tokens = out_of(spent.tokens.to_string(), budget.tokens.map(|tokens| tokens.to_string())),
            time = out_of(clock(spent.time), budget.time.map(clock)),
        )
    }

    pub fn goal_buttons(&self, goal: &Goal) -> Vec<Button> {
        let lang = self.lang();
        let first = match goal.state {
            GoalState::Met => return Vec::new(),
            GoalState::Running => (t!(lang, "button-pause"), GoalAction::Pause),
            GoalState::Saved => (t!(lang, "button-start"), GoalAction::Resume),
            GoalState::Halted(_) => (t!(lang, "button-resume"), GoalAction::Resume),
        };
        let unattended = goal.unattended.is_none().then(|| (t!(lang, "button-unattended"), GoalAction::Unattended));
        let choices = [first, (t!(lang, "button-clear"), GoalAction::Clear)].into_iter().chain(unattended);
        choices.map(|(label, action)| button(label, Action::Goal(goal.id.clone(), action))).collect()
    }

    /// Offers the conversation's draft, under `heading`.
    pub fn offer_draft(&mut self, heading: String) -> Then {
        let lang = self.lang();
        let Some(draft) = &self.step.conversation.draft else { return self.refuse(t!(lang, "draft-gone")) };
        let lines = [heading, draft.plan.objective.clone()]
            .into_iter()
            .chain(criteria(&draft.plan))
            .chain([t!(lang, "draft-help")]);
        let buttons = vec![
            button(t!(lang, "button-start"), Action::Draft(draft.id.clone(), true)),
            button(t!(lang, "button-cancel"), Action::Draft(draft.id.clone(), false)),
        ];
        self.offer(lines.collect::<Vec<_>>().join("\n"), buttons)
    }
}

/// A criterion that only repeats the objective is not listed.
fn criteria(plan: &Plan) -> impl Iterator<Item = String> {
    plan.criteria.iter().filter(|criterion| criterion.text != plan.objective).map(|criterion| {
        format!("{} {}", if criterion.evidence.is_some() { "✅" } else { "⬜" }, clip(&criterion.text, CRITERION_CHARS))
    })
}
