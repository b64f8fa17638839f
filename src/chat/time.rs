use backon::{BackoffBuilder, ExponentialBuilder};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use std::{ops, time::Duration};

/// A moment, in milliseconds since the Unix epoch. Unlike jiff's, it is stored as it is and its sums cannot fail.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Time(pub i64);

impl Time {
    /// Due whatever the clock says.
    pub const AT_ONCE: Self = Self(0);

    pub fn now() -> Self {
        Timestamp::now().into()
    }

    /// How long after `earlier` this is; zero if it is not after it.
    pub fn since(self, earlier: Self) -> Duration {
        Duration::from_millis(self.0.saturating_sub(earlier.0).max(0).unsigned_abs())
    }

    /// Always with milliseconds and `Z`. Audit records are hashed with it.
    pub fn rfc3339(self) -> String {
        format!("{:.3}", Timestamp::from_millisecond(self.0).unwrap_or_default())
    }

    /// Whole days since the epoch, in UTC.
    pub fn day(self) -> i64 {
        self.0 / 86_400_000
    }
}

impl From<Timestamp> for Time {
    fn from(timestamp: Timestamp) -> Self {
        Self(timestamp.as_millisecond())
    }
}

fn millis(duration: Duration) -> i64 {
    i64::try_from(duration.as_millis()).unwrap_or(i64::MAX)
}

impl ops::Add<Duration> for Time {
    type Output = Self;
    fn add(self, duration: Duration) -> Self {
        Self(self.0.saturating_add(millis(duration)))
    }
}

impl ops::Sub<Duration> for Time {
    type Output = Self;
    fn sub(self, duration: Duration) -> Self {
        Self(self.0.saturating_sub(millis(duration)))
    }
}

/// Waits without end: `first`, doubled each time, up to `ceiling`.
pub const fn doubling(first: Duration, ceiling: Duration) -> ExponentialBuilder {
    ExponentialBuilder::new().with_min_delay(first).with_max_delay(ceiling).without_max_times()
}

/// The wait after `failures` failures in a row, where the count is stored or starts afresh on progress.
pub fn backoff(first: Duration, failures: u32, ceiling: Duration) -> Duration {
    doubling(first, ceiling).build().nth(failures.saturating_sub(1).min(20) as usize).unwrap_or(ceiling)
}
