//! One gateway's processes: their cap, and those that are kept between turns.

use super::{fault::Fault, session::Session};
use crate::config::GatewaySettings;
use parking_lot::Mutex;
use std::{
    path::Path,
    sync::{Arc, Weak},
    time::Duration,
};
use tokio::{
    sync::Semaphore,
    time::{sleep, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

/// How long a process that was closed to make room may take to go, and how often a full pool is looked at.
const CLOSING: Duration = Duration::from_secs(3);
const LOOK_AGAIN: Duration = Duration::from_millis(100);

pub struct Pool {
    pub settings: GatewaySettings,
    slots: Arc<Semaphore>,
    /// Oldest first.
    kept: Mutex<Vec<Kept>>,
}

/// Whom a process serves.
#[derive(Clone, PartialEq, Eq)]
pub enum Tenant {
    Thread(String),
    /// A goal's writer and verifier.
    Advisor,
}

struct Kept {
    tenant: Tenant,
    session: Session,
    /// Ends the task that would close it.
    _watch: DropGuard,
}

impl Pool {
    pub fn new(settings: &GatewaySettings) -> Arc<Self> {
        let slots = Arc::new(Semaphore::new(settings.max_processes.get().into()));
        Arc::new(Self { settings: settings.clone(), slots, kept: Mutex::default() })
    }

    /// At the cap, a kept process makes room, and an idle one before one that waits for a person.
    pub async fn start(&self, folder: &Path) -> Result<Session, Fault> {
        let mut acquiring = std::pin::pin!(self.slots.clone().acquire_owned());
        let mut patience = Duration::ZERO;
        let slot = loop {
            if let Ok(slot) = timeout(patience, &mut acquiring).await {
                break slot.map_err(|error| Fault::NotStarted(error.to_string()))?;
            }
            let mut kept = self.kept.lock();
            let spare = (0..kept.len()).min_by_key(|index| kept[*index].session.waiting.is_some());
            patience = spare.map(|index| kept.remove(index)).map_or(LOOK_AGAIN, |_| CLOSING);
        };
        Session::start(&self.settings, folder, slot).await
    }

    pub fn take(&self, tenant: &Tenant) -> Option<Session> {
        let kept = self.kept.lock().extract_if(.., |kept| kept.tenant == *tenant).next();
        kept.map(|kept| kept.session).filter(|session| session.connection.is_alive())
    }

    pub fn keep_while_idle(self: &Arc<Self>, tenant: Tenant, session: Session) {
        self.keep_until(tenant, session, sleep(self.settings.idle_timeout.0));
    }

    /// Closes the process once `end` has come, unless it is taken before.
    pub fn keep_until(
        self: &Arc<Self>,
        tenant: Tenant,
        session: Session,
        end: impl Future<Output = ()> + Send + 'static,
    ) {
        let (taken, pool) = (CancellationToken::new(), Arc::downgrade(self));
        let mut kept = self.kept.lock();
        kept.retain(|kept| kept.tenant != tenant);
        kept.push(Kept { tenant: tenant.clone(), session, _watch: taken.clone().drop_guard() });
        tokio::spawn(async move {
            if let Some(pool) = taken.run_until_cancelled(end).await.and_then(|()| Weak::upgrade(&pool)) {
                pool.take(&tenant);
            }
        });
    }
}
