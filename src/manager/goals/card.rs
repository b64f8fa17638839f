//! A goal's card: the one message that shows how it stands.

use super::Goals;
use crate::{
    chat::*,
    i18n::{Lang, t},
    manager::exchange::{Then, button},
    store::Thread,
};
use std::time::Duration;

/// A card is edited in place, so it must fit in one message on every platform. `/goal` shows all of it.
const CARD_CHARS: usize = 1800;
const OBJECTIVE_CHARS: usize = 300;
/// For the criteria and checks together.
const ITEMS_CHARS: usize = 800;
const LINE_CHARS: usize = 110;
const SHOWN_AMENDMENTS: usize = 3;

impl Goals<'_> {
    /// A session has nothing to edit, and asks with `/goal` instead.
    pub(super) fn update_card(&mut self, goal: &Goal) {
        if self.exchange.origin.address.is_session() {
            return;
        }
        let text = match goal.state {
            GoalState::Cleared => {
                t!(self.exchange.lang(), "goal-card-cleared", objective = clip(&goal.plan.objective, OBJECTIVE_CHARS))
            }
            _ => clip(&self.describe(goal, false), CARD_CHARS),
        };
        let (buttons, card, pin) = (self.buttons(goal), Some(CardId::new(&goal.id)), Some(goal.state.is_active()));
        self.exchange.send(Outbound { buttons, card, pin, is_silent: true, ..self.exchange.compose(text) });
    }

    /// The answer to `/goal`.
    pub fn tell(&mut self) -> Then {
        let Some(goal) = self.exchange.step.conversation.goal() else {
            return self.exchange.whisper(t!(self.exchange.lang(), "goal-none"));
        };
        let (text, buttons) = (self.describe(goal, true), self.buttons(goal));
        if self.exchange.can_whisper { self.exchange.whisper(text) } else { self.exchange.offer(text, buttons) }
    }

    fn is_unattended(&self) -> bool {
        self.exchange.step.conversation.thread.as_ref().is_some_and(Thread::is_unattended)
    }

    fn describe(&self, goal: &Goal, is_whole: bool) -> String {
        let lang = self.exchange.lang();
        let shown = |text: &str, limit: usize| if is_whole { text.to_owned() } else { clip(text, limit) };
        let objective = shown(&goal.plan.objective, OBJECTIVE_CHARS);
        let mut lines = vec![t!(lang, "goal-card", objective = objective, state = state_text(goal, lang))];
        match goal.state {
            GoalState::Waiting(until, Wait::Asked) => lines.push(self.describe_wait(goal, until)),
            GoalState::Waiting(until, _) => {
                lines.push(t!(lang, "goal-card-outage", time = self.zone(goal).show(until)))
            }
            GoalState::NeedsYou(Need::Reply) => lines.extend(goal.note.iter().map(|note| shown(note, LINE_CHARS))),
            _ => {}
        }
        lines.extend(items(&goal.plan, if is_whole { usize::MAX } else { ITEMS_CHARS }, lang));
        let amendments = &goal.steering.amendments;
        let skipped = if is_whole { 0 } else { amendments.len().saturating_sub(SHOWN_AMENDMENTS) };
        lines.extend(amendments.iter().skip(skipped).map(|Amendment { by, change, text }| {
            t!(lang, &format!("goal-amendment-{}", <&str>::from(change)), name = clip(by, 30), text = shown(text, 70))
        }));
        if goal.state.is_pursued() && !goal.work.latest.is_empty() {
            lines.push(t!(lang, "goal-card-latest", text = &*goal.work.latest));
        }
        lines.extend(self.describe_spending(goal));
        if self.is_unattended() {
            let others: Vec<_> = goal.steered_by.iter().chain(&goal.written_by).map(|other| &*other.name).collect();
            lines.push(t!(lang, "goal-card-unattended"));
            lines.extend((!others.is_empty()).then(|| t!(lang, "goal-card-steered", names = others.join(", "))));
        }
        lines.join("\n")
    }

    /// The criteria with their ticks, and what is spent.
    pub fn describe_progress(&self, goal: &Goal) -> String {
        let lines =
            items(&goal.plan, ITEMS_CHARS, self.exchange.lang()).into_iter().chain(self.describe_spending(goal));
        lines.collect::<Vec<_>>().join("\n")
    }

    /// A gateway's own count of continuations vanishes with a goal that is met.
    fn describe_spending(&self, goal: &Goal) -> Option<String> {
        let is_known = self.exchange.gateway().goals().is_none() || goal.state != GoalState::Met;
        is_known.then(|| self.describe_budget(goal.budget, goal.spent))
    }

    pub fn describe_budget(&self, budget: Budget, spent: Spent) -> String {
        let budget = budget.within(self.exchange.settings().goals.ceiling());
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
        if goal.state == GoalState::Met && self.exchange.step.conversation.scheduled.is_none() {
            return vec![button(t!(self.exchange.lang(), "button-repeat"), Action::Repeat(goal.id.clone(), None))];
        }
        let press = |(key, action): (&str, GoalAction)| {
            button(t!(self.exchange.lang(), key), Action::Goal(goal.id.clone(), action))
        };
        goal_moves(goal, self.is_unattended()).into_iter().map(press).collect()
    }
}

/// The buttons of a goal's card, each with the key of its label.
pub fn goal_moves(goal: &Goal, is_unattended: bool) -> Vec<(&'static str, GoalAction)> {
    let moves: &[_] = match goal.state {
        state if state.is_ended() => return Vec::new(),
        GoalState::Waiting(..) => &[("button-go-on", GoalAction::Resume), ("button-pause", GoalAction::Pause)],
        state if state.is_pursued() => &[("button-pause", GoalAction::Pause)],
        GoalState::Saved => &[("button-start", GoalAction::Resume)],
        _ => &[("button-resume", GoalAction::Resume)],
    };
    let unattended = (!is_unattended).then_some(("button-unattended", GoalAction::Unattended));
    moves.iter().copied().chain([("button-clear", GoalAction::Clear)]).chain(unattended).collect()
}

/// What the locales call its state, which is finer than what the API does.
pub fn state_key(goal: &Goal) -> String {
    match (goal.state, &goal.closure) {
        (_, Some(Closure::Accepted(_))) => "accepted",
        (_, Some(Closure::Replaced)) => "replaced",
        (GoalState::Checking, _) => "checking",
        (GoalState::NeedsYou(Need::Approval | Need::Answer), _) => "asking",
        (GoalState::NeedsYou(Need::Opinion), _) => "needs-opinion",
        (GoalState::NeedsYou(Need::Reason), _) => "needs-reason",
        (state, _) => state.name(),
    }
    .replace('_', "-")
}

pub(in crate::manager) fn state_text(goal: &Goal, lang: Lang) -> String {
    t!(lang, &format!("goal-state-{}", state_key(goal)))
}

pub(in crate::manager) fn clock(time: Duration) -> String {
    format!("{}:{:02}:{:02}", time.as_secs() / 3600, time.as_secs() / 60 % 60, time.as_secs() % 60)
}

/// The numbered criteria and checks, each with its tick, in about `room` characters.
pub(super) fn items(plan: &Plan, room: usize, lang: Lang) -> Vec<String> {
    let each = room / plan.items().max(1);
    let criteria = plan.criteria.iter().map(|criterion| {
        let text =
            if criterion.text == plan.objective { t!(lang, "goal-card-objective") } else { criterion.text.clone() };
        (criterion.is_met(), text, criterion.reason.as_deref().filter(|_| !criterion.is_met()))
    });
    let checks = plan.checks.iter().map(|check| {
        let failure = check.result.as_ref().filter(|result| !result.has_passed);
        (check.has_passed(), check.describe(lang), failure.and_then(|it| it.output.lines().last()))
    });
    let lines = (1..).zip(criteria.chain(checks)).map(|(number, (is_met, text, reason))| {
        let line = clip(&format!("{number}. {} {text}", if is_met { "✅" } else { "⬜" }), each);
        let left = each - line.chars().count();
        reason
            .filter(|_| left >= 40)
            .map_or(line.clone(), |reason| format!("{line}\n    ↳ {}", clip(reason, left.min(400))))
    });
    let says_nothing =
        plan.is_bare() && plan.criteria.iter().all(|criterion| criterion.is_met() || criterion.reason.is_none());
    lines.filter(|_| !says_nothing).collect()
}
