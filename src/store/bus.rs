//! Wake-ups and live progress. Losing any of it only delays work.

use super::Lane;
use crate::{
    chat::{ConversationId, Progress, RequestId, RunKey, fresh_id},
    config::Secret,
};
use anyhow::Context;
use futures_util::StreamExt;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use std::{
    collections::HashMap,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};
use tokio::sync::{Notify, broadcast, mpsc};

const SUBJECT: &str = "goalpost.signals";

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Wake {
    Turn(ConversationId, Lane),
    Reply(ConversationId),
    /// A message there is to be deleted.
    Stale(ConversationId),
    Stop(RunKey),
    /// Something was erased, evicted or abandoned.
    Collect,
    /// A schedule's next time may have changed.
    Schedules,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Live {
    /// Events up to this number are in the store.
    Stored(i64),
    Progress(RequestId, Progress),
}

#[derive(Serialize, Deserialize)]
enum Signal {
    Wake(Wake),
    Live(ConversationId, Live),
}

#[derive(Clone, Default)]
pub struct Bus(Arc<Hub>);

struct Hub {
    wakes: broadcast::Sender<Wake>,
    watchers: Mutex<HashMap<ConversationId, broadcast::Sender<Live>>>,
    replicas: OnceLock<mpsc::Sender<Signal>>,
    is_draining: AtomicBool,
    garbage: Notify,
    schedules: Notify,
}

impl Default for Hub {
    fn default() -> Self {
        let (watchers, replicas, is_draining, garbage, schedules) = Default::default();
        Self { wakes: broadcast::Sender::new(2048), watchers, replicas, is_draining, garbage, schedules }
    }
}

/// One conversation's live feed. A reader that falls behind gets `Lagged`, and reads the store.
pub struct Watch {
    pub feed: broadcast::Receiver<Live>,
    conversation: ConversationId,
    bus: Bus,
}

impl Drop for Watch {
    fn drop(&mut self) {
        let mut watchers = self.bus.0.watchers.lock();
        // Unsubscribed under the lock, so that of two watches that end together one is the last.
        self.feed = broadcast::channel(1).1;
        if watchers.get(&self.conversation).is_some_and(|feed| feed.receiver_count() == 0) {
            watchers.remove(&self.conversation);
        }
    }
}

impl Bus {
    pub fn wakes(&self) -> broadcast::Receiver<Wake> {
        self.0.wakes.subscribe()
    }

    /// Waits for [`Wake::Collect`]. It is kept apart, so that the other wake-ups cost the collector nothing.
    pub(super) async fn garbage_left(&self) {
        self.0.garbage.notified().await;
    }

    pub async fn schedules_changed(&self) {
        self.0.schedules.notified().await;
    }

    pub fn watch(&self, conversation: &ConversationId) -> Watch {
        let mut watchers = self.0.watchers.lock();
        let feed = watchers.entry(conversation.clone()).or_insert_with(|| broadcast::Sender::new(1024)).subscribe();
        Watch { feed, conversation: conversation.clone(), bus: self.clone() }
    }

    /// From now on this process takes no new work, so its wake-ups go to the other replicas.
    pub fn drain(&self) {
        self.0.is_draining.store(true, Ordering::Relaxed);
    }

    pub fn is_draining(&self) -> bool {
        self.0.is_draining.load(Ordering::Relaxed)
    }

    pub fn wake(&self, wake: Wake) {
        if matches!(wake, Wake::Stop(_)) || self.is_draining() {
            self.forward(|| Signal::Wake(wake.clone()));
        }
        self.receive(Signal::Wake(wake));
    }

    pub fn publish(&self, conversation: &ConversationId, live: Live) {
        self.forward(|| Signal::Live(conversation.clone(), live.clone()));
        self.receive(Signal::Live(conversation.clone(), live));
    }

    fn forward(&self, signal: impl FnOnce() -> Signal) {
        if let Some(replicas) = self.0.replicas.get() {
            let _ = replicas.try_send(signal());
        }
    }

    fn receive(&self, signal: Signal) {
        match signal {
            Signal::Wake(Wake::Collect) => self.0.garbage.notify_one(),
            Signal::Wake(Wake::Schedules) => self.0.schedules.notify_one(),
            Signal::Wake(wake) => drop(self.0.wakes.send(wake)),
            Signal::Live(conversation, live) => {
                drop(self.0.watchers.lock().get(&conversation).map(|feed| feed.send(live)))
            }
        }
    }

    /// Joins the other replicas through NATS. The server need not be up yet.
    pub async fn join(&self, url: &Secret) -> anyhow::Result<()> {
        let address = url::Url::parse(url.expose()).context("[storage] nats_url must look like nats://host:4222")?;
        let mut options = async_nats::ConnectOptions::new().retry_on_initial_connect().no_echo().name(fresh_id());
        if let Some(password) = address.password() {
            options = options.user_and_password(address.username().to_owned(), password.to_owned());
        }
        let client = options.connect(url.expose()).await.context("[storage] nats_url cannot be used")?;
        let mut incoming = client.subscribe(SUBJECT).await.context("cannot subscribe on NATS")?;
        let (sender, mut outgoing) = mpsc::channel(4096);
        let _ = self.0.replicas.set(sender);
        tokio::spawn(async move {
            while let Some(signal) = outgoing.recv().await {
                let _ = client.publish(SUBJECT, serde_json::to_vec(&signal).unwrap_or_default().into()).await;
            }
        });
        let bus = self.clone();
        tokio::spawn(async move {
            while let Some(message) = incoming.next().await {
                if let Ok(signal) = serde_json::from_slice(&message.payload) {
                    bus.receive(signal);
                }
            }
        });
        Ok(())
    }
}
