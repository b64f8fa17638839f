//! State that a test can wait on without sleeping.

use std::{fmt::Debug, sync::Arc, time::Duration};

use parking_lot::Mutex;
use tokio::sync::Notify;

/// How long any wait may take. It is generous, because only a failing test ever reaches it.
pub const DEADLINE: Duration = Duration::from_secs(60);

/// Awaits `future`, and panics with `complaint` at the deadline, or after `GOALPOST_TEST_DEADLINE` seconds.
pub async fn in_time<R>(future: impl Future<Output = R>, complaint: impl FnOnce() -> String) -> R {
    let seconds = std::env::var("GOALPOST_TEST_DEADLINE").ok().and_then(|seconds| seconds.parse().ok());
    match tokio::time::timeout(seconds.map_or(DEADLINE, Duration::from_secs), future).await {
        Ok(value) => value,
        Err(_) => panic!("timed out waiting for {}", complaint()),
    }
}

/// A shared value whose changes wake those who wait on it. Clones share the value.
pub struct Watched<T>(Arc<(Mutex<T>, Notify)>);

impl<T> Watched<T> {
    pub fn new(value: T) -> Self {
        Self(Arc::new((Mutex::new(value), Notify::new())))
    }

    pub fn read<R>(&self, read: impl FnOnce(&T) -> R) -> R {
        read(&self.0.0.lock())
    }

    pub fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let result = change(&mut self.0.0.lock());
        self.0.1.notify_waiters();
        result
    }

    /// Runs `check` after every change until it gives a value. It has no deadline: tests wrap it in [`in_time`].
    pub async fn until<R>(&self, mut check: impl FnMut(&T) -> Option<R>) -> R {
        loop {
            let changed = self.0.1.notified();
            if let Some(value) = self.read(&mut check) {
                return value;
            }
            changed.await;
        }
    }
}

impl<T> Clone for Watched<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T: Default> Default for Watched<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

/// What has been seen, in order. Clones share the entries.
#[derive(Clone)]
pub struct Log<T>(Watched<Vec<T>>);

impl<T> Default for Log<T> {
    fn default() -> Self {
        Self(Watched::default())
    }
}

impl<T: Clone + Debug> Log<T> {
    pub fn push(&self, entry: T) {
        self.0.update(|entries| entries.push(entry));
    }

    pub fn all(&self) -> Vec<T> {
        self.0.read(|entries| entries.clone())
    }

    pub fn matching(&self, wanted: impl Fn(&T) -> bool) -> Vec<T> {
        self.0.read(|entries| entries.iter().filter(|entry| wanted(entry)).cloned().collect())
    }

    /// The first entry, past or future, that is `wanted`.
    pub async fn wait_for(&self, wanted: impl Fn(&T) -> bool) -> T {
        self.wait_for_count(1, wanted).await.remove(0)
    }

    /// The first `count` entries, past or future, that are `wanted`.
    pub async fn wait_for_count(&self, count: usize, wanted: impl Fn(&T) -> bool) -> Vec<T> {
        let mut found = Vec::new();
        let mut looked_at = 0;
        let enough = self.0.until(|entries| {
            found.extend(entries[looked_at..].iter().filter(|entry| wanted(entry)).cloned());
            looked_at = entries.len();
            (found.len() >= count).then(|| found[..count].to_vec())
        });
        in_time(enough, || format!("{count} matching entries. The latest seen:\n{}", self.latest())).await
    }

    fn latest(&self) -> String {
        self.0.read(|entries| {
            let lines: Vec<_> =
                entries[entries.len().saturating_sub(60)..].iter().map(|e| format!("  {e:?}")).collect();
            lines.join("\n")
        })
    }
}
