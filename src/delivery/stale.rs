//! Deletes the messages that have no use any more. It holds up no reply.

use super::{Delivery, client::is_transient, worker::LONGEST_SLEEP};
use crate::{
    channel::SendError,
    chat::{Address, ConversationId, MessageId, backoff},
    store::{LONGEST_DELETION_WAIT, Result, StaleMessage},
};
use std::{sync::Arc, time::Duration};
use tokio::time::Instant;

const FIRST_RETRY: Duration = Duration::from_secs(1);
/// About two days, after which Telegram deletes nothing.
const MOST_ATTEMPTS: i64 = 600;

impl Delivery {
    pub(super) async fn sweep_stale(self: &Arc<Self>) {
        match self.store.conversations_with_stale_messages().await {
            Ok(due) => due.into_iter().for_each(|conversation| self.dispatch_stale(conversation)),
            Err(error) => tracing::warn!(%error, "cannot look for stale messages"),
        }
    }

    /// Deleting twice does no harm, so replicas need no claim.
    pub(super) fn dispatch_stale(self: &Arc<Self>, conversation: ConversationId) {
        let delivery = self.clone();
        self.deleters.wake(conversation.clone(), move || {
            let (delivery, conversation) = (delivery.clone(), conversation.clone());
            async move {
                if let Err(error) = delivery.delete_all(&conversation).await {
                    tracing::warn!(%conversation, %error, "deleting stale messages was interrupted, and will go on");
                }
            }
        });
    }

    async fn delete_all(&self, conversation: &ConversationId) -> Result<()> {
        for StaleMessage { id, address, attempts } in self.store.stale_messages(conversation).await? {
            if let Some(address) = &address
                && let Err(error) = self.delete(address, &id).await
            {
                tracing::debug!(%conversation, %error, "a stale message was not deleted");
                if (is_transient(&error) || matches!(error, SendError::Suspended(_))) && attempts < MOST_ATTEMPTS {
                    let wait = backoff(FIRST_RETRY, attempts as u32 + 1, LONGEST_DELETION_WAIT);
                    self.store.postpone_deletion(conversation, &id, wait).await?;
                    continue;
                }
            }
            self.store.end_deletion(conversation, &id).await?;
        }
        Ok(())
    }

    async fn delete(&self, address: &Address, message: &MessageId) -> Result<(), SendError> {
        let client = self.clients.get(&address.channel).ok_or(SendError::Unsupported)?;
        let held_for = client.budget.held_for(address, Instant::now());
        if held_for > LONGEST_SLEEP {
            return Err(SendError::RateLimited(held_for));
        }
        client.wait_turn(address).await;
        client.heed(address, client.channel.delete(address, message).await)
    }
}
