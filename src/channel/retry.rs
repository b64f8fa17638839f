//! Trying an adapter's own calls to the store again. Sends are delivery's to retry.

use super::Health;
use crate::{
    chat::{ChannelId, doubling},
    i18n::{Lang, t},
    store::StoreError,
};
use backon::Retryable;
use std::time::Duration;

const FAILURES_TO_REPORT: u32 = 3;

/// Waits out a failing database, and tells the operator.
pub async fn until_stored<T, F>(channel: &ChannelId, lang: Lang, health: &Health, attempt: impl FnMut() -> F) -> T
where
    F: Future<Output = Result<T, StoreError>>,
{
    let mut failures = 0_u32;
    let report = |error: &StoreError, _: Duration| {
        let problem = t!(lang, "channel-store-failed", cause = error.to_string());
        failures += 1;
        // Thousands of chats may be waiting, so each is logged ever more rarely.
        if failures.is_power_of_two() {
            tracing::warn!(%channel, failures, "{problem}");
        }
        if failures >= FAILURES_TO_REPORT {
            health.report(problem);
        }
    };
    let stored = attempt.retry(doubling(Duration::from_millis(250), Duration::from_secs(5))).notify(report).await;
    stored.expect("the retries never run out")
}
