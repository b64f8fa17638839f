//! Gets replies to their chats: in order, within each platform's limits, and at least once.

mod budget;
mod choices;
mod client;
mod pin;
mod plan;
mod preview;
mod render;
mod ring;
mod sender;
mod stale;
mod submit;
mod undelivered;
mod updater;
mod worker;

pub use budget::{Budget, Priority};
pub use preview::Preview;
pub use render::{Part, Piece, markdown_tree, render};

use crate::{
    channel::Channels,
    chat::{Address, ChannelId, ConversationId, MessageId, Outbound},
    i18n::Lang,
    store::{OwedReply, Store, Wake, Workers},
};
use client::ChannelClient;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio::{
    sync::oneshot,
    time::{Instant, MissedTickBehavior, interval, timeout},
};
use tokio_util::sync::CancellationToken;

/// Finds what no wake-up announced: retries that fell due, and the replies of a replica that died.
const SWEEP: Duration = Duration::from_secs(1);
/// The same for deletions, which can wait longer.
const STALE_SWEEP: Duration = Duration::from_secs(5);
/// How long the last replies get at shutdown. The rest stay owed.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(10);

pub struct Delivery {
    store: Store,
    clients: HashMap<ChannelId, Arc<ChannelClient>>,
    workers: Workers<ConversationId>,
    deleters: Workers<ConversationId>,
    stopping: CancellationToken,
}

impl Delivery {
    pub fn new(store: Store, channels: Channels) -> Arc<Self> {
        channels.values().filter_map(|channel| channel.notes()).for_each(|notes| notes.attach(&store));
        let clients = channels.into_iter().map(|(id, channel)| (id, Arc::new(ChannelClient::new(channel)))).collect();
        let (workers, deleters) = (Workers::default(), Workers::default());
        Arc::new(Self { store, clients, workers, deleters, stopping: CancellationToken::new() })
    }

    /// Delivers until `stop`, then tries what is due once more.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        // A process without channels, such as a terminal chat, leaves the platforms' replies to the next server.
        if self.clients.is_empty() {
            return stop.cancelled().await;
        }
        let (mut wakes, weak) = (self.store.bus().wakes(), Arc::downgrade(&self));
        self.store.hand_replies_to(Box::new(move |id, reply| weak.upgrade()?.reserve_worker(id, reply)));
        let (mut sweeps, mut stale_sweeps) = (interval(SWEEP), interval(STALE_SWEEP));
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        stale_sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        // Only previews and cards go stale. Without them, one look finds what earlier settings have left.
        let can_edit = self.clients.values().any(|client| client.capabilities.can_edit);
        let mut may_have_stale = true;
        loop {
            tokio::select! {
                () = stop.cancelled() => break,
                _ = sweeps.tick() => self.sweep().await,
                _ = stale_sweeps.tick(), if may_have_stale => {
                    self.sweep_stale().await;
                    may_have_stale = can_edit;
                }
                wake = wakes.recv() => match wake {
                    Ok(Wake::Reply(conversation)) => self.dispatch(conversation),
                    Ok(Wake::Stale(conversation)) => self.dispatch_stale(conversation),
                    _ => {}
                },
            }
        }
        self.stopping.cancel();
        let last_round = async {
            self.due().await.into_iter().for_each(|conversation| self.dispatch(conversation));
            self.workers.finished().await;
            self.sweep_stale().await;
            self.deleters.finished().await;
        };
        if timeout(SHUTDOWN_GRACE, last_round).await.is_err() {
            tracing::warn!("some replies are still owed, and will be sent after the next start");
        }
    }

    /// Shares each bot's budget out equally among `count` replicas.
    pub fn set_replicas(&self, count: usize) {
        self.clients.values().for_each(|client| client.budget.share_among(count));
    }

    /// Marks a message as waiting its turn, in the background, if the budgets allow it soon.
    pub fn acknowledge(self: &Arc<Self>, address: &Address, message: &MessageId) {
        if let Some(client) = self.clients.get(&address.channel) {
            tokio::spawn(client.clone().acknowledge(address.clone(), message.clone()));
        }
    }

    /// Shows a turn's progress until it is finished or dropped. Where there is no channel, it does nothing.
    pub fn preview(
        &self,
        conversation: &ConversationId,
        address: &Address,
        reply_to: Option<MessageId>,
        lang: Lang,
    ) -> Preview {
        match self.clients.get(&address.channel) {
            Some(client) => Preview::start(&self.store, client, conversation, address, reply_to, lang),
            None => Preview::default(),
        }
    }

    async fn sweep(self: &Arc<Self>) {
        for client in self.clients.values() {
            client.budget.forget_idle(Instant::now());
        }
        let unattended = self.due().await.into_iter().filter(|conversation| !self.workers.is_busy(conversation));
        unattended.for_each(|conversation| self.dispatch(conversation));
    }

    async fn due(&self) -> Vec<ConversationId> {
        let due = self.store.due_replies().await;
        due.inspect_err(|error| tracing::warn!(%error, "cannot look for owed replies")).unwrap_or_default()
    }

    fn dispatch(self: &Arc<Self>, conversation: ConversationId) {
        self.workers.wake(conversation.clone(), self.worker(conversation, None));
    }

    /// A claim is a doubt after a crash, so only a reply that will wait for no budget, card or upload slot gets one.
    fn reserve_worker(self: &Arc<Self>, id: &ConversationId, reply: &Outbound) -> Option<oneshot::Sender<OwedReply>> {
        let is_plain = reply.card.is_none() && reply.files.is_empty() && !self.stopping.is_cancelled();
        let client = self.clients.get(&reply.address.channel).filter(|_| is_plain)?;
        let (handover, handed) = oneshot::channel();
        let book = || client.budget.try_book(&reply.address, Instant::now());
        self.workers.start(id.clone(), book, self.worker(id.clone(), Some(handed))).then_some(handover)
    }

    fn worker(
        self: &Arc<Self>,
        conversation: ConversationId,
        handed: Option<oneshot::Receiver<OwedReply>>,
    ) -> impl Fn() -> BoxFuture<'static, ()> + Send + use<> {
        let (delivery, handed) = (self.clone(), Mutex::new(handed));
        move || {
            let (delivery, conversation, handed) = (delivery.clone(), conversation.clone(), handed.lock().take());
            Box::pin(async move {
                if let Err(error) = delivery.deliver_all(&conversation, handed).await {
                    tracing::warn!(%conversation, %error, "delivery was interrupted, and will go on");
                }
            })
        }
    }
}
