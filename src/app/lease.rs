//! This replica's lease, and the roles that hang on it.

use crate::{
    delivery::Delivery,
    store::{LEASE, Store},
};
use anyhow::Result;
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tokio::time::{Instant, sleep, sleep_until, timeout, timeout_at};

const HEARTBEAT: Duration = Duration::from_secs(2);
const ROLE_CHECK: Duration = Duration::from_secs(1);

#[derive(Clone)]
pub struct Lease {
    store: Store,
    /// Counted from when the last renewal was asked for, so it runs out here before it does in the database.
    good_until: Arc<Mutex<Instant>>,
}

impl Lease {
    /// Takes the lease, which must come before any claim, and gives the work that keeps it.
    pub async fn take(store: &Store, delivery: Arc<Delivery>) -> Result<(Self, impl Future<Output = ()> + use<>)> {
        let lease = Self { store: store.clone(), good_until: Arc::new(Mutex::new(Instant::now())) };
        lease.renew(&delivery).await?;
        Ok((lease.clone(), lease.keep(delivery)))
    }

    async fn keep(self, delivery: Arc<Delivery>) {
        while self.store.is_shared() {
            sleep(HEARTBEAT).await;
            if let Err(error) = self.renew(&delivery).await {
                tracing::warn!(%error, "cannot renew this replica's lease");
            }
        }
    }

    async fn renew(&self, delivery: &Delivery) -> Result<()> {
        let asked_at = Instant::now();
        delivery.set_replicas(timeout(LEASE / 2, self.store.heartbeat()).await??);
        *self.good_until.lock() = asked_at + LEASE;
        Ok(())
    }

    fn good_until(&self) -> Instant {
        *self.good_until.lock()
    }

    /// Takes `role` if it is free.
    pub async fn wins(&self, role: &str) -> bool {
        !self.store.is_shared()
            || (Instant::now() < self.good_until() && self.store.hold_role(role).await.unwrap_or(false))
    }

    /// Waits until `role` is this replica's.
    pub async fn win(&self, role: &str) {
        while !self.wins(role).await {
            sleep(ROLE_CHECK).await;
        }
    }

    /// Waits until another replica has `role`, or may have it.
    pub async fn lose(&self, role: &str) {
        if !self.store.is_shared() {
            return std::future::pending().await;
        }
        loop {
            sleep_until(self.good_until().min(Instant::now() + HEARTBEAT)).await;
            let good_until = self.good_until();
            if good_until <= Instant::now() {
                return;
            }
            // While the database gives no answer, the role is ours for as long as the lease is.
            if let Ok(Ok(false)) = timeout_at(good_until, self.store.hold_role(role)).await {
                return;
            }
        }
    }
}
