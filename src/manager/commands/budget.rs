//! `/goal budget turns 12 tokens 200k time 30m`.

use crate::{
    chat::*,
    i18n::t,
    manager::desk::{Desk, Then},
};
use std::time::Duration;

impl Desk<'_> {
    /// Sets the budget of the current goal and of later ones.
    pub(super) fn set_budget(&mut self, argument: &str) -> Then {
        let (lang, ceiling) = (self.lang(), &self.manager.settings.goals);
        let (old, spent) =
            self.step.conversation.goal().map_or((self.budget(), Spent::default()), |goal| (goal.budget, goal.spent));
        let Some(budget) = read_budget(argument, old).filter(|_| !argument.is_empty()) else {
            return self.whisper(format!("{}\n{}", self.describe_budget(&old, &spent), t!(lang, "budget-help")));
        };
        if !self.may_change_goal() {
            return self.refuse(t!(lang, "not-yours"));
        }
        let most = Budget {
            continuations: ceiling.max_continuations,
            tokens: ceiling.max_tokens,
            time: ceiling.max_time.map(|span| span.0),
        };
        let is_over = budget.continuations > most.continuations
            || most.tokens.is_some_and(|most| budget.tokens > Some(most))
            || most.time.is_some_and(|most| budget.time > Some(most));
        if is_over {
            return self.refuse(t!(lang, "budget-over", ceiling = self.describe_budget(&most, &spent)));
        }
        self.step.conversation.preferences.budget = Some(budget);
        if let Some(goal) = self.step.conversation.thread.as_mut().and_then(|thread| thread.goal.as_mut()) {
            goal.budget = budget;
            let goal = goal.clone();
            self.refresh_card(&goal);
        }
        self.say(t!(lang, "budget-set", budget = self.describe_budget(&budget, &spent)))
    }
}

/// Reads pairs in either order: `turns 12`, `turns=12` or `12 turns`.
fn read_budget(text: &str, mut budget: Budget) -> Option<Budget> {
    let words = text.split(|c: char| c.is_whitespace() || "=,，:：".contains(c)).filter(|word| !word.is_empty());
    for pair in words.map(fold).collect::<Vec<_>>().chunks(2) {
        let [first, second] = pair else { return None };
        let (name, value) =
            if first.starts_with(|c: char| c.is_ascii_digit()) { (second, first) } else { (first, second) };
        match &**name {
            "turns" | "turn" | "轮数" | "轮" => budget.continuations = value.parse().ok()?,
            "tokens" | "token" => budget.tokens = Some(read_count(value)?),
            "time" | "时间" => {
                budget.time = Some(humantime::parse_duration(&value.replace("分钟", "m").replace("小时", "h")).ok()?)
            }
            "minutes" | "min" | "分钟" => {
                budget.time = Some(Duration::from_secs(read_count(value)?.checked_mul(60)?))
            }
            _ => return None,
        }
    }
    Some(budget)
}

fn read_count(text: &str) -> Option<u64> {
    let scaled = [('k', 1000), ('万', 10_000), ('m', 1_000_000)]
        .into_iter()
        .find_map(|(suffix, scale)| Some((text.strip_suffix(suffix)?, scale)));
    let (digits, scale) = scaled.unwrap_or((text, 1));
    digits.parse::<u64>().ok()?.checked_mul(scale)
}
