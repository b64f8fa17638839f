//! Pins a card and unpins it, as far as the platform lets us. No outcome here fails a reply.

use super::client::ChannelClient;
use crate::{
    channel::SendError,
    chat::{Address, CardId, ConversationId, MessageId, Outbound},
    store::{self, PinRecord, Store},
};
use std::time::Duration;
use tokio::time::timeout;

/// How long the replies behind a card wait for the answer to one call.
const PATIENCE: Duration = Duration::from_secs(3);

pub struct CardPin<'a> {
    store: &'a Store,
    client: &'a ChannelClient,
    conversation: ConversationId,
    address: &'a Address,
    card: &'a CardId,
    is_wanted: bool,
    stored: Option<PinRecord>,
}

impl<'a> CardPin<'a> {
    /// `None` for a message that says nothing of a pin.
    pub async fn load(
        store: &'a Store,
        client: &'a ChannelClient,
        conversation: &ConversationId,
        message: &'a Outbound,
    ) -> store::Result<Option<Self>> {
        let (Some(card), Some(is_wanted)) = (&message.card, message.pin) else { return Ok(None) };
        let stored = store.card_pin(conversation, card).await?;
        let (conversation, address) = (conversation.clone(), &message.address);
        Ok(Some(Self { store, client, conversation, address, card, is_wanted, stored }))
    }

    /// Whether there is a call to make, now that the card begins in the message `first`.
    pub fn is_due(&self, first: Option<&MessageId>) -> bool {
        self.stale(first).is_some() || self.missing(first).is_some()
    }

    /// A call that never arrived leaves the record as it is, so the card's next update makes it again.
    pub async fn update(&self, first: Option<&MessageId>) {
        let channel = &self.client.channel;
        if let Some(message) = self.stale(first)
            && !never_arrived(&self.call(channel.unpin(self.address, message)).await)
        {
            self.save(None).await;
        }
        if let Some(message) = self.missing(first) {
            let outcome = self.call(channel.pin(self.address, message)).await;
            if !never_arrived(&outcome) {
                // A pin without an answer may have been made, and then has to be taken off in the end.
                let was_refused = !matches!(outcome, Ok(()) | Err(SendError::Unknown(_)));
                self.save(Some(PinRecord { message: message.clone(), was_refused })).await;
            }
        }
    }

    /// The message that we pinned, if its pin is no longer wanted or the card has left it.
    fn stale(&self, first: Option<&MessageId>) -> Option<&MessageId> {
        let pinned = self.stored.as_ref().filter(|record| !record.was_refused).map(|record| &record.message);
        pinned.filter(|pinned| !self.is_wanted || first != Some(*pinned))
    }

    fn missing<'m>(&self, first: Option<&'m MessageId>) -> Option<&'m MessageId> {
        first.filter(|first| self.is_wanted && self.stored.as_ref().is_none_or(|record| record.message != **first))
    }

    /// A rate limit does not hold the chat, as it does after other calls: replies must not wait out a limit on pins.
    async fn call(&self, call: impl Future<Output = Result<(), SendError>>) -> Result<(), SendError> {
        self.client.wait_turn(self.address).await;
        let outcome = timeout(PATIENCE, call).await.unwrap_or_else(|late| Err(SendError::Unknown(late.to_string())));
        if let Err(error) = &outcome {
            tracing::debug!(conversation = %self.conversation, %error, "a card was not pinned or unpinned");
        }
        outcome
    }

    async fn save(&self, record: Option<PinRecord>) {
        if let Err(error) = self.store.save_card_pin(&self.conversation, self.card, record.as_ref()).await {
            tracing::warn!(conversation = %self.conversation, %error, "cannot note a card's pin");
        }
    }
}

fn never_arrived(outcome: &Result<(), SendError>) -> bool {
    matches!(outcome, Err(SendError::RateLimited(_) | SendError::NotSent(_)))
}
