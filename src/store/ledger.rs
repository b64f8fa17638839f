//! Tokens spent, by day.

use super::{Result, Step, Store};
use crate::{
    chat::{ConversationId, Time, Usage, UserId},
    config::Limits,
};
use std::sync::atomic::Ordering;

/// Today's tokens. A day is a UTC day.
#[derive(Clone, Copy, Debug, Default)]
pub struct DailyTokens {
    pub user: u64,
    pub chat: u64,
    pub bot: u64,
}

/// A daily limit that is set, and today's tokens under it.
pub struct Allowance {
    pub scope: String,
    pub used: u64,
    pub limit: u64,
}

/// In the order in which their rows are locked.
fn scopes(user: &UserId, chat: &ConversationId) -> [String; 3] {
    [format!("chat {}", chat.home()), format!("user {user}"), "bot".to_owned()]
}

impl Store {
    /// All zero while no daily limit is set, since nothing is counted then.
    pub async fn daily_tokens(&self, user: &UserId, chat: &ConversationId) -> Result<DailyTokens> {
        if !self.0.counts_daily_tokens.load(Ordering::Relaxed) {
            return Ok(DailyTokens::default());
        }
        let scopes = scopes(user, chat);
        let query = sqlx::query_as("SELECT scope, tokens FROM daily_tokens WHERE day = $1 AND scope IN ($2, $3, $4)");
        let query = query.bind(Time::now().day()).bind(&scopes[0]).bind(&scopes[1]).bind(&scopes[2]);
        let rows: Vec<(String, i64)> = query.fetch_all(self.reader()).await?;
        let [chat, user, bot] =
            scopes.map(|wanted| rows.iter().find(|row| row.0 == wanted).map_or(0, |row| row.1.unsigned_abs()));
        Ok(DailyTokens { user, chat, bot })
    }

    pub async fn allowances(&self, limits: &Limits, user: &UserId, chat: &ConversationId) -> Result<Vec<Allowance>> {
        let used = self.daily_tokens(user, chat).await?;
        let standings = [
            (used.chat, limits.daily_tokens_per_chat),
            (used.user, limits.daily_tokens_per_user),
            (used.bot, limits.daily_tokens),
        ];
        let all = scopes(user, chat).into_iter().zip(standings);
        Ok(all.filter_map(|(scope, (used, limit))| Some(Allowance { scope, used, limit: limit? })).collect())
    }

    pub async fn is_over_budget(&self, limits: &Limits, user: &UserId, chat: &ConversationId) -> Result<bool> {
        Ok(self.allowances(limits, user, chat).await?.iter().any(|allowance| allowance.used >= allowance.limit))
    }
}

impl Step {
    pub(super) async fn book(&mut self, user: &UserId, usage: Usage) -> Result<()> {
        self.conversation.usage += usage;
        let goal = self.conversation.thread.as_mut().and_then(|thread| thread.goal.as_mut());
        if let Some(goal) = goal.filter(|goal| goal.state.is_pursued() && !goal.state.is_waiting()) {
            goal.cost.usage += usage;
            goal.spent.tokens = goal.spent.tokens.saturating_add(usage.total());
        }
        if usage == Usage::default() {
            return Ok(());
        }
        let figures = self.figures_of(user);
        figures.tokens = figures.tokens.saturating_add(usage.total());
        figures.cost += usage.cost;
        if !self.store.0.counts_daily_tokens.load(Ordering::Relaxed) {
            return Ok(());
        }
        for scope in scopes(user, &self.conversation.id) {
            let query = sqlx::query(
                "INSERT INTO daily_tokens (day, scope, tokens) VALUES ($1, $2, $3)
                 ON CONFLICT (day, scope) DO UPDATE SET tokens = daily_tokens.tokens + excluded.tokens",
            );
            let tokens = i64::from(u32::try_from(usage.total()).unwrap_or(u32::MAX));
            query.bind(Time::now().day()).bind(scope).bind(tokens).execute(self.connection().await?).await?;
        }
        Ok(())
    }
}
