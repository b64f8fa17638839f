//! Each person's messages by the minute in which they were sent. A rate limiter would go by when they arrive.

use crate::{
    chat::{RequestId, Time, UserId},
    store::Origin,
};
use lru::LruCache;
use parking_lot::Mutex;

/// Forgetting a count only lets a few more messages through.
const MOST_COUNTS: usize = 10_000;

/// A person and a minute.
type Window = (UserId, i64);

/// Each count with the last message that it has.
pub struct Rates(Mutex<LruCache<Window, (u32, Option<RequestId>)>>);

impl Default for Rates {
    fn default() -> Self {
        Self(Mutex::new(LruCache::unbounded()))
    }
}

impl Rates {
    /// Counts a message, and tells whether it is over `limit`. One that is offered again after a failed step counts once.
    pub(super) fn count(&self, origin: &Origin, sent_at: Time, limit: u32) -> bool {
        let mut counts = self.0.lock();
        if counts.len() >= MOST_COUNTS {
            counts.pop_lru();
        }
        let (count, last) = counts.get_or_insert_mut((origin.sender.id.clone(), sent_at.0 / 60_000), || (0, None));
        if last.replace(origin.request.clone()).as_ref() != Some(&origin.request) {
            *count = count.saturating_add(1);
        }
        *count > limit
    }
}
