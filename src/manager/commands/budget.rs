//! `/goal budget turns 12 tokens 200k time 30m`.

use super::Commands;
use crate::{
    chat::*,
    goal::Event,
    i18n::t,
    manager::exchange::Then,
    store::{Inheritable, Result},
    text::read_duration,
};
use std::time::Duration;

impl Commands<'_> {
    /// Sets the budget of the current goal and of later ones.
    pub(super) async fn set_budget(&mut self, argument: &str) -> Result<Then> {
        let (lang, ceiling, next) = (self.lang(), self.exchange.settings().goals.ceiling(), self.goals().next_budget());
        let (old, spent) =
            self.conversation().goal().map_or((next, Spent::default()), |goal| (goal.budget, goal.spent));
        let Some(budget) = read_budget(argument, old.within(ceiling)).filter(|_| !argument.is_empty()) else {
            let shown = self.goals().describe_budget(old, spent);
            return Ok(self.exchange.whisper(format!("{shown}\n{}", t!(lang, "budget-help"))));
        };
        if !self.may_change_goal() {
            return Ok(self.not_yours());
        }
        let shown = if budget.within(ceiling) == budget { budget } else { ceiling };
        let text = self.goals().describe_budget(shown, spent);
        if shown != budget {
            return Ok(self.exchange.refuse(t!(lang, "budget-over", ceiling = text)));
        }
        self.exchange.step.conversation.preferences.budget = Some(budget);
        self.exchange.step.conversation.keep_own(Inheritable::Budget);
        self.goals().apply_here(Event::Rebudgeted(budget)).await?;
        Ok(self.exchange.say(t!(lang, "budget-set", budget = text)))
    }
}

/// Reads pairs in either order: `turns 12`, `turns=12` or `12 turns`.
pub fn read_budget(text: &str, mut budget: Budget) -> Option<Budget> {
    for pair in budget_words(text).collect::<Vec<_>>().chunks(2) {
        let [first, second] = pair else { return None };
        let (name, value) =
            if first.starts_with(|c: char| c.is_ascii_digit()) { (second, first) } else { (first, second) };
        match &**name {
            "turns" | "turn" | "轮数" | "轮" => budget.continuations = value.parse().ok()?,
            "tokens" | "token" => budget.tokens = Some(read_count(value)?),
            "time" | "时间" => budget.time = Some(read_duration(&value.replace("分钟", "m").replace("小时", "h"))?),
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
