//! Each person's messages by the minute in which they were sent. A rate limiter would go by when they arrive.

use crate::chat::{Time, UserId};
use lru::LruCache;
use parking_lot::Mutex;

/// Forgetting a count only lets a few more messages through.
const MOST_COUNTS: usize = 10_000;

pub struct Rates(Mutex<LruCache<(UserId, i64), u32>>);

impl Default for Rates {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl Rates {
    /// Counts a message, and tells whether it is over `limit`.
    pub(super) fn count(&self, user: &UserId, sent_at: Time, limit: u32) -> bool {
        let mut counts = self.0.lock();
        if counts.len() >= MOST_COUNTS {
            counts.pop_lru();
        }
        let count = counts.get_or_insert_mut((user.clone(), sent_at.0 / 60_000), || 0);
        *count = count.saturating_add(1);
        *count > limit
    }
}
