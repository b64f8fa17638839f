//! Each user's rate, and the daily token limits.

use super::{Manager, desk::Desk};
use crate::{
    chat::{ConversationId, Time, UserId},
    i18n::t,
    store::{Allowance, Journal, Origin, Result},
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

impl Manager {
    pub(super) async fn is_over_budget(&self, origin: &Origin, chat: &ConversationId) -> Result<bool> {
        self.store.is_over_budget(&self.settings.limits, &origin.sender.id, chat).await
    }

    /// Tells the admins, once a day, of each limit that is 80% used.
    pub(super) async fn warn_of_spending(&self, journal: &Journal) -> Result<()> {
        let allowances = self.store.allowances(&self.settings.limits, &journal.origin.sender.id, &journal.conversation);
        for Allowance { scope, used, limit } in allowances.await? {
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
