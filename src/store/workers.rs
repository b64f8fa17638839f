//! At most one worker for each key in this process.

use futures_util::FutureExt;
use parking_lot::Mutex;
use std::{collections::HashMap, hash::Hash, panic::AssertUnwindSafe, sync::Arc};
use tokio_util::task::TaskTracker;

#[derive(Clone)]
pub struct Workers<K> {
    /// For each key that has a worker: whether it was woken since it last began.
    busy: Arc<Mutex<HashMap<K, bool>>>,
    tasks: TaskTracker,
}

impl<K> Default for Workers<K> {
    fn default() -> Self {
        Self { busy: Arc::default(), tasks: TaskTracker::new() }
    }
}

impl<K: Clone + Eq + Hash + Send + 'static> Workers<K> {
    pub fn is_busy(&self, key: &K) -> bool {
        self.busy.lock().contains_key(key)
    }

    /// Runs `work` for `key`. If it is running already, it runs once more when it ends, so no wake-up is missed.
    pub fn wake<F: Future<Output = ()> + Send>(&self, key: K, work: impl Fn() -> F + Send + 'static) {
        if self.busy.lock().insert(key.clone(), true).is_none() {
            self.spawn(key, work);
        }
    }

    /// As [`Self::wake`], but only if `key` has no worker and `may_start` agrees.
    pub fn start<F: Future<Output = ()> + Send>(
        &self,
        key: K,
        may_start: impl FnOnce() -> bool,
        work: impl Fn() -> F + Send + 'static,
    ) -> bool {
        let mut busy = self.busy.lock();
        if busy.contains_key(&key) || !may_start() {
            return false;
        }
        busy.insert(key.clone(), true);
        drop(busy);
        self.spawn(key, work);
        true
    }

    fn spawn<F: Future<Output = ()> + Send>(&self, key: K, work: impl Fn() -> F + Send + 'static) {
        let busy = self.busy.clone();
        let was_woken = move || {
            let mut busy = busy.lock();
            let was_woken = busy.insert(key.clone(), false) == Some(true);
            if !was_woken {
                busy.remove(&key);
            }
            was_woken
        };
        self.tasks.spawn(async move {
            while was_woken() {
                // The panic hook has logged it, and the store still holds the work.
                let _ = AssertUnwindSafe(work()).catch_unwind().await;
            }
        });
    }

    /// Waits until no worker is left.
    pub async fn finished(&self) {
        self.tasks.close();
        self.tasks.wait().await;
    }
}
