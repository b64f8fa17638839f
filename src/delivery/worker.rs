//! Works off one conversation's replies in order. This is the only place where a send is tried again.

use super::{
    Delivery,
    sender::{ReplySender, SendFailure},
};
use crate::{
    channel::SendError,
    chat::{ConversationId, Time, backoff},
    config::scrub,
    store::{OwedReply, Result},
};
use std::time::Duration;
use tokio::time::{Instant, sleep};

const FIRST_RETRY: Duration = Duration::from_millis(250);
const SLOWEST_RETRY: Duration = Duration::from_secs(60);
/// About a day of failures parks a reply.
const MOST_ATTEMPTS: i64 = 1440;
/// So does about half an hour of attempts that may each have posted a copy.
const MOST_UNCONFIRMED: i64 = 36;
/// A longer wait is left to the sweep, and holds no task.
const LONGEST_SLEEP: Duration = Duration::from_secs(2);
/// How often the store is asked to note a part that has landed, since forgetting it would repeat the part.
const NOTE_TRIES: u32 = 6;

enum Outcome {
    Delivered,
    /// Read the outbox again.
    Changed,
    /// The sweep, or the replica that has the reply, goes on from here.
    Left,
}

impl Delivery {
    pub(super) async fn deliver_all(&self, conversation: &ConversationId) -> Result<()> {
        while let Some(mut reply) = self.store.next_reply(conversation).await? {
            match self.deliver(&mut reply).await? {
                // A reply that was stored since has woken this worker again.
                Outcome::Delivered if reply.is_last => break,
                Outcome::Delivered | Outcome::Changed => {}
                Outcome::Left => break,
            }
        }
        Ok(())
    }

    async fn deliver(&self, reply: &mut OwedReply) -> Result<Outcome> {
        let message = match &reply.message {
            Ok(message) => message.clone(),
            Err(error) => return self.park(reply, &error.to_string()).await,
        };
        let Some(client) = self.clients.get(&message.address.channel) else {
            return self.park(reply, &format!("[channels.{}] is not in the settings", message.address.channel)).await;
        };
        let held_for = || client.budget.held_for(&message.address, Instant::now());
        let wait = reply.due.since(Time::now()).max(held_for());
        if !wait.is_zero() {
            let is_over = wait <= LONGEST_SLEEP && self.stopping.run_until_cancelled(sleep(wait)).await.is_some();
            return Ok(if is_over { Outcome::Changed } else { Outcome::Left });
        }

        let mut sender = ReplySender::prepare(&self.store, client, reply, &message).await?;
        while reply.parts_sent < sender.pieces() {
            // Waiting comes before the claim, so that a crash during the wait leaves no doubt.
            client.wait_turn(&message.address).await;
            if !self.store.begin_attempt(reply).await? {
                return Ok(Outcome::Left);
            }
            let nonce_may_be_forgotten = Time::now().since(reply.created_at) >= client.capabilities.nonce_lasts;
            match sender.send(reply.parts_sent as usize, reply.unconfirmed > 0 && nonce_may_be_forgotten).await {
                Ok(()) => (reply.parts_sent, reply.attempts, reply.unconfirmed) = (reply.parts_sent + 1, 0, 0),
                Err(failure) => return self.fall_back(reply, failure, held_for()).await,
            }
            insist(|| sender.save_card()).await?;
            if reply.parts_sent < sender.pieces() {
                insist(|| self.store.end_attempt(reply)).await?;
            }
        }
        insist(|| self.store.remove_reply(reply)).await?;
        sender.tidy_up();
        Ok(Outcome::Delivered)
    }

    async fn fall_back(&self, reply: &mut OwedReply, failure: SendFailure, held_for: Duration) -> Result<Outcome> {
        let SendFailure { error, may_have_posted } = failure;
        reply.attempts += 1;
        reply.unconfirmed += i64::from(may_have_posted);
        let may_pass = matches!(error, SendError::RateLimited(_) | SendError::NotSent(_) | SendError::Unknown(_));
        if !may_pass || reply.attempts >= MOST_ATTEMPTS || reply.unconfirmed >= MOST_UNCONFIRMED {
            return self.park(reply, &error.to_string()).await;
        }
        let wait = backoff(FIRST_RETRY, reply.attempts as u32, SLOWEST_RETRY).max(held_for);
        tracing::info!(conversation = %reply.conversation, %error, ?wait, "a reply will be tried again");
        reply.due = Time::now() + wait;
        self.store.end_attempt(reply).await?;
        Ok(Outcome::Changed)
    }

    async fn park(&self, reply: &OwedReply, reason: &str) -> Result<Outcome> {
        let (conversation, reason) = (&reply.conversation, scrub(reason));
        self.store.park_reply(reply, &reason).await?;
        tracing::warn!(%conversation, %reason, "a reply cannot be delivered and is parked; see `goalpost outbox`");
        Ok(Outcome::Changed)
    }
}

async fn insist<F: Future<Output = Result<()>>>(write: impl Fn() -> F) -> Result<()> {
    for failures in 1..NOTE_TRIES {
        if write().await.is_ok() {
            return Ok(());
        }
        sleep(backoff(FIRST_RETRY, failures, SLOWEST_RETRY)).await;
    }
    write().await
}
