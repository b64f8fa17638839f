//! A goal as a row of a list, and as a card with an admin's buttons.

use super::views::{Control, PersonRef, clean};
use crate::{
    api::Api,
    chat::*,
    i18n::{Lang, t},
    manager::{goal_moves, state_key},
    store::{GoalGroup, Thread},
};
use serde::Serialize;
use utoipa::ToSchema;

/// A chat's words for a state, but for those in which it waits for a person.
pub fn state_text(key: &str, lang: Lang) -> String {
    let source = if matches!(key, "asking" | "needs-user" | "needs-opinion") { "console" } else { "goal" };
    t!(lang, &format!("{source}-state-{key}"))
}

#[derive(Serialize, ToSchema)]
pub struct GoalSummary {
    id: String,
    objective: String,
    /// As in the session API.
    state: &'static str,
    /// `working`, `needs_user`, `stopped`, `met` or `cleared`. A run that waits for a person is in `needs_user`.
    #[schema(value_type = String)]
    group: GoalGroup,
    state_text: String,
    owner: PersonRef,
    /// Of its criteria and checks.
    items_met: usize,
    items: usize,
    /// The time that its runs took.
    seconds: u64,
    tokens: u64,
    cost: f64,
    created_at: String,
    updated_at: String,
}

impl GoalSummary {
    pub fn of(goal: &Goal, lang: Lang) -> Self {
        Self {
            id: goal.id.clone(),
            objective: clean(&goal.plan.objective),
            state: goal.state.name(),
            group: GoalGroup::of(goal.state),
            state_text: state_text(&state_key(goal), lang),
            owner: PersonRef::of(&goal.owner),
            items_met: goal.plan.items_met(),
            items: goal.plan.items(),
            seconds: goal.time().as_secs(),
            tokens: goal.tokens(),
            cost: goal.cost.usage.cost,
            created_at: goal.created_at.rfc3339(),
            updated_at: goal.updated_at.rfc3339(),
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct GoalCard {
    #[serde(flatten)]
    summary: GoalSummary,
    /// Its criteria, and then its checks.
    criteria: Vec<GoalItem>,
    /// What is missing, needed, in the way or waited for, and what code found suspect.
    notes: Vec<String>,
    /// The start of the agent's latest answer, while work goes on.
    latest: Option<String>,
    waiting_until: Option<String>,
    continuations: u32,
    max_continuations: u32,
    unattended: bool,
}

#[derive(Serialize, ToSchema)]
struct GoalItem {
    text: String,
    met: bool,
    /// The quote that shows it met, and where that is from.
    evidence: Option<String>,
    /// Why the verifier last found it met, or not.
    reason: Option<String>,
    /// The end of what a check printed.
    output: Option<String>,
}

impl GoalCard {
    /// `thread` is the one that has it as its goal now, if any.
    pub fn of(api: &Api, goal: &Goal, thread: Option<&Thread>, lang: Lang) -> Self {
        let criteria = goal.plan.criteria.iter().map(|criterion| GoalItem::of_criterion(criterion, lang));
        let checks = goal.plan.checks.iter().map(|check| GoalItem::of_check(check, lang));
        let has_latest = goal.state.is_pursued() && !goal.work.latest.is_empty();
        Self {
            summary: GoalSummary::of(goal, lang),
            criteria: criteria.chain(checks).collect(),
            notes: goal.note.iter().chain(&goal.work.doubts).map(|note| clean(note)).collect(),
            latest: has_latest.then(|| clean(&goal.work.latest)),
            waiting_until: if let GoalState::Waiting(until, _) = goal.state { Some(until.rfc3339()) } else { None },
            continuations: goal.spent.continuations,
            max_continuations: goal.budget.within(api.manager.settings().goals.ceiling()).continuations,
            unattended: thread.is_some_and(Thread::is_unattended),
        }
    }
}

impl GoalItem {
    fn of_criterion(criterion: &Criterion, lang: Lang) -> Self {
        let describe = |quote: &str| criterion.describe_evidence(&clean(quote), lang);
        Self {
            text: clean(&criterion.text),
            met: criterion.is_met(),
            evidence: criterion.evidence.as_deref().map(describe),
            reason: criterion.reason.as_deref().map(clean),
            output: None,
        }
    }

    fn of_check(check: &Check, lang: Lang) -> Self {
        let output = check.result.as_ref().map(|result| clean(&result.output));
        Self { text: clean(&check.describe(lang)), met: check.has_passed(), evidence: None, reason: None, output }
    }
}

/// Those of its card in a chat, and before them the answers to what only a person can tell.
pub fn goal_buttons(thread: Option<&Thread>, lang: Lang) -> Vec<Control> {
    let Some((thread, goal)) = thread.and_then(|thread| Some((thread, thread.goal.as_ref()?))) else {
        return Vec::new();
    };
    let mut moves = Vec::new();
    if goal.state == GoalState::NeedsYou(Need::Opinion) {
        moves.extend([("button-confirm", GoalAction::Confirm), ("button-not-right", GoalAction::NotRight)]);
    }
    moves.extend(goal_moves(goal, thread.is_unattended()));
    moves.into_iter().map(|(key, action)| Control::named(key, &Action::Goal(goal.id.clone(), action), lang)).collect()
}
