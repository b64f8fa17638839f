//! Gets replies to their chats: in order, within each platform's limits, and at least once.

mod budget;
mod courier;
mod outlet;
mod plan;
mod preview;
mod render;
mod shipment;
mod stage;

pub use budget::{Budget, Priority};
pub use preview::Preview;
pub use render::{Part, render};

use crate::{
    channel::Channels,
    chat::{Address, ChannelId, ConversationId, MessageId},
    i18n::Lang,
    store::{Crew, Store, Wake},
};
use outlet::Outlet;
use std::{collections::HashMap, sync::Arc, time::Duration};
use tokio::time::{Instant, MissedTickBehavior, interval, timeout};
use tokio_util::sync::CancellationToken;

/// Finds what no wake-up announced: retries that fell due, and the replies of a replica that died.
const SWEEP: Duration = Duration::from_secs(1);
/// How long the last replies get at shutdown. The rest stay owed.
const LAST_CALL: Duration = Duration::from_secs(10);

pub struct Delivery {
    store: Store,
    outlets: HashMap<ChannelId, Arc<Outlet>>,
    couriers: Crew<ConversationId>,
    stopping: CancellationToken,
}

impl Delivery {
    pub fn new(store: Store, channels: Channels) -> Arc<Self> {
        let outlets = channels.into_iter().map(|(id, channel)| (id, Arc::new(Outlet::new(channel)))).collect();
        Arc::new(Self { store, outlets, couriers: Crew::default(), stopping: CancellationToken::new() })
    }

    /// Delivers until `stop`, then tries what is due once more.
    pub async fn run(self: Arc<Self>, stop: CancellationToken) {
        // A process without channels, such as a terminal chat, leaves the platforms' replies to the next server.
        if self.outlets.is_empty() {
            return stop.cancelled().await;
        }
        let mut wakes = self.store.bus().wakes();
        let mut sweeps = interval(SWEEP);
        sweeps.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                () = stop.cancelled() => break,
                _ = sweeps.tick() => self.sweep().await,
                wake = wakes.recv() => if let Ok(Wake::Reply(conversation)) = wake {
                    self.dispatch(conversation);
                },
            }
        }
        self.stopping.cancel();
        let last_round = async {
            self.due().await.into_iter().for_each(|conversation| self.dispatch(conversation));
            self.couriers.finished().await;
        };
        if timeout(LAST_CALL, last_round).await.is_err() {
            tracing::warn!("some replies are still owed, and will be sent after the next start");
        }
    }

    /// Shares each bot's budget out equally among `count` replicas.
    pub fn set_replicas(&self, count: usize) {
        self.outlets.values().for_each(|outlet| outlet.budget.share_among(count));
    }

    /// Marks a message as waiting its turn, in the background, if the budgets allow it soon.
    pub fn acknowledge(self: &Arc<Self>, address: &Address, message: &MessageId) {
        if let Some(outlet) = self.outlets.get(&address.channel) {
            tokio::spawn(outlet.clone().acknowledge(address.clone(), message.clone()));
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
        match self.outlets.get(&address.channel) {
            Some(outlet) => Preview::start(&self.store, outlet, conversation, address, reply_to, lang),
            None => Preview::default(),
        }
    }

    /// Deletes a preview that nothing will take the place of, in the background.
    pub fn discard(&self, address: &Address, preview: MessageId) {
        self.outlets.get(&address.channel).inspect(|outlet| outlet.discard(address, preview));
    }

    async fn sweep(self: &Arc<Self>) {
        for outlet in self.outlets.values() {
            outlet.budget.forget_idle(Instant::now());
        }
        let unattended = self.due().await.into_iter().filter(|conversation| !self.couriers.is_busy(conversation));
        unattended.for_each(|conversation| self.dispatch(conversation));
    }

    async fn due(&self) -> Vec<ConversationId> {
        let due = self.store.due_replies().await;
        due.inspect_err(|error| tracing::warn!(%error, "cannot look for owed replies")).unwrap_or_default()
    }

    fn dispatch(self: &Arc<Self>, conversation: ConversationId) {
        let delivery = self.clone();
        self.couriers.wake(conversation.clone(), move || {
            let (delivery, conversation) = (delivery.clone(), conversation.clone());
            async move {
                if let Err(error) = delivery.deliver_all(&conversation).await {
                    tracing::warn!(%conversation, %error, "delivery was interrupted, and will go on");
                }
            }
        });
    }
}
