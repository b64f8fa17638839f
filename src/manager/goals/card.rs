//! How a goal, a draft and a refusal to write one are shown.

use super::Goals;
use crate::{
    chat::*,
    i18n::{Lang, t},
    manager::exchange::{Then, button},
    store::Thread,
};
use std::time::Duration;

/// A card is edited in place, so it must fit in one message on every platform.
const CARD_CHARS: usize = 1800;
const OBJECTIVE_CHARS: usize = 600;
const CRITERION_CHARS: usize = 110;

impl Goals<'_> {
    /// A session has nothing to edit, and asks with `/goal` instead.
    pub(super) fn update_card(&mut self, goal: &Goal) {
        if self.exchange.origin.address.is_session() {
            return;
        }
        let text = match goal.state {
            GoalState::Cleared => t!(self.exchange.lang(), "goal-card-cleared", objective = &*goal.plan.objective),
            _ => self.describe(goal, OBJECTIVE_CHARS),
        };
        let (buttons, card) = (self.buttons(goal), Some(CardId::new(&goal.id)));
        self.exchange.send(Outbound { buttons, card, ..self.exchange.compose(clip(&text, CARD_CHARS)) });
    }

    pub(super) fn announce(&mut self, goal: &Goal) {
        let lang = self.exchange.lang();
        if goal.state != GoalState::Met {
            self.exchange.say(t!(lang, &key("goal-ended", goal.state)));
            return;
        }
        let evidence = goal.plan.criteria.iter().filter_map(|criterion| {
            let quote = criterion.evidence.as_deref()?;
            Some(t!(lang, "goal-evidence", criterion = clip(&criterion.text, 120), quote = quote))
        });
        let lines: Vec<_> =
            [t!(lang, "goal-met", objective = &*goal.plan.objective)].into_iter().chain(evidence).collect();
        self.exchange.say(lines.join("\n"));
    }

    /// The answer to `/goal`.
    pub fn tell(&mut self) -> Then {
        let Some(goal) = self.exchange.step.conversation.goal() else {
            return self.exchange.whisper(t!(self.exchange.lang(), "goal-none"));
        };
        let (text, buttons) = (self.describe(goal, MAX_OBJECTIVE_CHARS), self.buttons(goal));
        if self.exchange.can_whisper { self.exchange.whisper(text) } else { self.exchange.offer(text, buttons) }
    }

    fn is_unattended(&self) -> bool {
        self.exchange.step.conversation.thread.as_ref().is_some_and(Thread::is_unattended)
    }

    fn describe(&self, goal: &Goal, objective_chars: usize) -> String {
        let (lang, objective) = (self.exchange.lang(), clip(&goal.plan.objective, objective_chars));
        let state = t!(lang, &key("goal-state", goal.state));
        let mut lines = vec![t!(lang, "goal-card", objective = objective, state = state)];
        lines.extend(self.describe_progress(goal));
        if self.is_unattended() {
            let others: Vec<_> = goal.steered_by.iter().chain(&goal.written_by).map(|other| &*other.name).collect();
            lines.push(t!(lang, "goal-card-unattended"));
            lines.extend((!others.is_empty()).then(|| t!(lang, "goal-card-steered", names = others.join(", "))));
        }
        lines.join("\n")
    }

    /// The criteria with their ticks, and what is spent.
    pub fn describe_progress(&self, goal: &Goal) -> Vec<String> {
        // A gateway's own loop reports no criteria, and its count of continuations vanishes with a goal that is met.
        let is_ours = self.exchange.gateway().goals().is_none();
        let mut lines: Vec<_> = criteria(&goal.plan).filter(|_| is_ours).collect();
        if is_ours || goal.state != GoalState::Met {
            lines.push(self.describe_budget(goal.budget, goal.spent));
        }
        lines
    }

    pub fn describe_budget(&self, budget: Budget, spent: Spent) -> String {
        let budget = budget.within(self.exchange.settings().goals.ceiling());
        let clock = |time: Duration| {
            format!("{}:{:02}:{:02}", time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60)
        };
        let out_of =
            |used: String, limit: Option<String>| limit.map_or(used.clone(), |limit| format!("{used}/{limit}"));
        t!(
            self.exchange.lang(),
            "goal-budget",
            turns = format!("{}/{}", spent.continuations, budget.continuations),
            tokens = out_of(spent.tokens.to_string(), budget.tokens.map(|tokens| tokens.to_string())),
            time = out_of(clock(spent.time), budget.time.map(clock)),
        )
    }

    pub fn buttons(&self, goal: &Goal) -> Vec<Button> {
        let lang = self.exchange.lang();
        let first = match goal.state {
            state if state.is_ended() => return Vec::new(),
            state if state.is_pursued() => (t!(lang, "button-pause"), GoalAction::Pause),
            GoalState::Saved => (t!(lang, "button-start"), GoalAction::Resume),
            _ => (t!(lang, "button-resume"), GoalAction::Resume),
        };
        let unattended = (!self.is_unattended()).then(|| (t!(lang, "button-unattended"), GoalAction::Unattended));
        let choices = [first, (t!(lang, "button-clear"), GoalAction::Clear)].into_iter().chain(unattended);
        choices.map(|(label, action)| button(label, Action::Goal(goal.id.clone(), action))).collect()
    }

    /// Offers the conversation's draft, under `heading`.
    pub fn offer_draft(&mut self, heading: String) -> Then {
        let lang = self.exchange.lang();
        let Some(draft) = &self.exchange.step.conversation.draft else {
            return self.exchange.refuse(t!(lang, "draft-gone"));
        };
        let lines = [heading, draft.plan.objective.clone()]
            .into_iter()
            .chain(criteria(&draft.plan))
            .chain([t!(lang, "draft-help")]);
        let buttons = vec![
            button(t!(lang, "button-start"), Action::Draft(draft.id.clone(), true)),
            button(t!(lang, "button-cancel"), Action::Draft(draft.id.clone(), false)),
        ];
        self.exchange.offer(lines.collect::<Vec<_>>().join("\n"), buttons)
    }
}

fn key(prefix: &str, state: GoalState) -> String {
    format!("{prefix}-{}", state.name().replace('_', "-"))
}

/// A criterion that only repeats the objective is not listed.
fn criteria(plan: &Plan) -> impl Iterator<Item = String> {
    plan.criteria.iter().filter(|criterion| criterion.text != plan.objective).map(|criterion| {
        format!("{} {}", if criterion.evidence.is_some() { "✅" } else { "⬜" }, clip(&criterion.text, CRITERION_CHARS))
    })
}

pub(in crate::manager) fn refusal_text(refusal: GoalRefusal, lang: Lang) -> String {
    match refusal {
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
    }
}
