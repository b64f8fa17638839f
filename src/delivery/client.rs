//! A channel together with its budgets.

use super::{Budget, Priority};
use crate::{
    channel::{Capabilities, Channel, SendError},
    chat::{Address, MessageId},
};
use std::{
    sync::{Arc, atomic::AtomicBool},
    time::Duration,
};
use tokio::time::{Instant, sleep};

/// A longer wait than this is not believed.
const LONGEST_HOLD: Duration = Duration::from_secs(86_400);
/// An acknowledgement looks for room in the budgets this often, and this many times.
const ACKNOWLEDGE_EVERY: Duration = Duration::from_millis(100);
const ACKNOWLEDGE_TRIES: usize = 50;

pub struct ChannelClient {
    pub channel: Arc<dyn Channel>,
    pub capabilities: Capabilities,
    pub budget: Budget,
    /// Cleared once the server has said that it has none.
    pub has_drafts: AtomicBool,
}

impl ChannelClient {
    pub fn new(channel: Arc<dyn Channel>) -> Self {
        let capabilities = channel.capabilities();
        Self { channel, capabilities, budget: Budget::new(capabilities), has_drafts: capabilities.has_drafts.into() }
    }

    /// Waits until a call that must be made fits both budgets.
    pub async fn wait_turn(&self, address: &Address) {
        pause(self.budget.book_chat(address, Instant::now())).await;
        pause(self.budget.book_bot(Instant::now())).await;
        // Another topic of the chat may have been told to wait meanwhile.
        pause(self.budget.held_for(address, Instant::now())).await;
    }

    /// Passes a call's outcome on, and holds the chat if the platform asked for that.
    pub fn heed<T>(&self, address: &Address, outcome: Result<T, SendError>) -> Result<T, SendError> {
        if let Err(SendError::RateLimited(wait)) = outcome {
            self.budget.hold(address, Instant::now() + wait.min(LONGEST_HOLD));
        }
        outcome
    }

    pub async fn acknowledge(self: Arc<Self>, address: Address, message: MessageId) {
        for _ in 0..ACKNOWLEDGE_TRIES {
            if self.budget.try_spend(&address, Priority::Preview, Instant::now()) {
                if let Err(error) = self.heed(&address, self.channel.acknowledge(&address, &message).await) {
                    tracing::debug!(%error, "a waiting message was not marked");
                }
                return;
            }
            sleep(ACKNOWLEDGE_EVERY).await;
        }
    }

    /// Deletes a message of ours that has no use any more, in the background.
    pub fn discard(self: &Arc<Self>, address: &Address, message: MessageId) {
        let (client, address) = (self.clone(), address.clone());
        tokio::spawn(async move {
            client.wait_turn(&address).await;
            if let Err(error) = client.heed(&address, client.channel.delete(&address, &message).await) {
                tracing::debug!(%error, "a stale message was not deleted");
            }
        });
    }
}

/// Even a sleep of no length would wait for the timer's next tick.
async fn pause(wait: Duration) {
    if !wait.is_zero() {
        sleep(wait).await;
    }
}
