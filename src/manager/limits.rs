//! Each user's rate, and the daily token limits.

use super::{Manager, desk::Desk};
use crate::{
    chat::{ConversationId, Time, UserId},
    i18n::t,
    store::{Journal, Origin, Result},
};
use parking_lot::Mutex;
use std::collections::HashMap;

/// Messages in the current minute. The map is emptied each minute, so an idle user costs nothing.
#[derive(Default)]
pub(super) struct Rates(Mutex<(i64, HashMap<UserId, u32>)>);

impl Rates {
    /// Counts a message, and returns how many are over `limit` with it.
    pub fn excess(&self, user: &UserId, limit: u32) -> u32 {
        let (minute, counts) = &mut *self.0.lock();
        let now = Time::now().0 / 60_000;
        if *minute != now {
            (*minute, *counts) = (now, HashMap::new());
        }
        let count = counts.entry(user.clone()).or_default();
        *count = count.saturating_add(1);
        count.saturating_sub(limit)
    }
}

struct Allowance {
    scope: String,
    used: u64,
    limit: u64,
}

impl Manager {
    async fn allowances(&self, origin: &Origin, chat: &ConversationId) -> Result<impl Iterator<Item = Allowance>> {
        let (user, limits) = (&origin.sender.id, &self.settings.limits);
        let used = self.store.daily_tokens(user, chat).await?;
        let all = [
            (user.to_string(), "user", used.user, limits.daily_tokens_per_user),
            (chat.to_string(), "chat", used.chat, limits.daily_tokens_per_chat),
            ("*".to_owned(), "bot", used.bot, limits.daily_tokens),
        ];
        Ok(all.into_iter().filter_map(|(id, kind, used, limit)| {
            Some(Allowance { limit: limit?, scope: format!("{kind} {id}"), used })
        }))
    }

    pub(super) async fn is_over_budget(&self, origin: &Origin, chat: &ConversationId) -> Result<bool> {
        Ok(self.allowances(origin, chat).await?.any(|allowance| allowance.used >= allowance.limit))
    }

    /// Tells the admins, once a day, of each limit that is 80% used.
    pub(super) async fn warn_of_spending(&self, journal: &Journal) -> Result<()> {
        for Allowance { scope, used, limit } in self.allowances(&journal.origin, &journal.conversation).await? {
            if used >= limit - limit / 5 {
                tracing::warn!(scope, used, limit, "a daily token limit is nearly used up");
                let once = format!("spending:{}:{scope}", Time::now().day());
                let warn = |desk: &mut Desk| {
                    desk.say(t!(desk.lang(), "spending-warning", scope = &*scope, used = used, limit = limit))
                };
                self.tell_admins(&once, warn).await?;
            }
        }
        Ok(())
    }
}
