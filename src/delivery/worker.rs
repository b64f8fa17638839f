//! Works off one conversation's replies in order. This is the only place where a send is tried again.

use super::{
    Delivery,
    client::{ChannelClient, is_transient},
    pin::CardPin,
    sender::{ReplySender, SendFailure},
    undelivered::Cause,
};
use crate::{
    channel::SendError,
    chat::{Address, ConversationId, Time, backoff},
    store::{OwedReply, Result},
};
use backon::{ExponentialBuilder, Retryable};
use std::time::Duration;
use tokio::{
    sync::oneshot,
    time::{Instant, sleep},
};

const FIRST_RETRY: Duration = Duration::from_millis(250);
/// With a call that hangs to its deadline before it, a reply still follows an outage's end within a minute.
const SLOWEST_RETRY: Duration = Duration::from_secs(30);
/// About two days of failures park a reply. They are counted, since neither our downtime nor a clock's jump is one.
const MOST_ATTEMPTS: i64 = 5760;
/// After this many sends that may each have posted a copy, the next waits until the platform answers a probe.
const PROBE_AFTER: i64 = 3;
/// This many such sends park a reply: the platform answers the probes, so the fault lies with this one message.
const MOST_UNCONFIRMED: i64 = 20;
/// A held reply is tried this often without end, since a quota or a switch may change with no event to say so.
const HELD_RETRY: Duration = Duration::from_secs(300);
/// A longer wait is left to the sweep, and holds no task.
pub(super) const LONGEST_SLEEP: Duration = Duration::from_secs(2);
/// For noting a part that has landed, since forgetting it would repeat the part.
const STORE_RETRIES: ExponentialBuilder = ExponentialBuilder::new().with_min_delay(FIRST_RETRY).with_max_times(5);

enum Outcome {
    Delivered,
    /// It is parked, dropped, or owed to another address.
    GivenUp,
    /// It has to be laid out anew.
    Again,
    /// The sweep, or the replica that has the reply, goes on from here.
    Left,
}

impl Delivery {
    pub(super) async fn deliver_all(
        &self,
        conversation: &ConversationId,
        handover: Option<oneshot::Receiver<OwedReply>>,
    ) -> Result<()> {
        let mut handed = None;
        if let Some(handover) = handover {
            match handover.await {
                Ok(reply) => handed = Some(reply),
                Err(_) => Box::pin(self.store.withdraw_claim(conversation)).await?,
            }
        }
        while let Some(mut reply) = match handed.take() {
            None => self.store.next_reply(conversation).await?,
            reply => reply,
        } {
            let outcome = self.deliver(&mut reply).await;
            if outcome.is_err() && reply.is_claimed {
                // Nothing was sent, so the claim must not count as a send.
                (|| self.store.end_attempt(&reply, Duration::ZERO)).retry(STORE_RETRIES).await?;
            }
            match outcome? {
                // A reply that was stored since has woken this worker again.
                Outcome::Delivered if reply.is_last => break,
                Outcome::Delivered | Outcome::GivenUp | Outcome::Again => {}
                Outcome::Left => break,
            }
        }
        Ok(())
    }

    async fn deliver(&self, reply: &mut OwedReply) -> Result<Outcome> {
        let message = match &reply.message {
            Ok(message) => message.clone(),
            Err(error) => return self.abandon(reply, Cause::Unsendable(error.to_string())).await,
        };
        let Some(client) = self.clients.get(&message.address.channel) else {
            let reason = format!("[channels.{}] is not in the settings", message.address.channel);
            return self.abandon(reply, Cause::Unsendable(reason)).await;
        };
        let held_for = || client.budget.held_for(&message.address, Instant::now());
        if !reply.is_claimed && reply.wait.is_zero() && held_for() > LONGEST_SLEEP {
            // Otherwise every sweep would read the reply again.
            return self.store.postpone_reply(reply, held_for()).await.map(|()| Outcome::Left);
        }
        if !reply.is_claimed && !self.sleep_if_short(reply.wait.max(held_for())).await {
            return Ok(Outcome::Left);
        }

        let message = client.reword(message.clone());
        let mut sender = ReplySender::prepare(&self.store, client, reply, &message).await?;
        let pin = CardPin::load(&self.store, client, &reply.conversation, &message).await?;
        let is_card_update = sender.card_start().is_some();
        while reply.parts_sent < sender.pieces() {
            let mut slot = None;
            if !std::mem::take(&mut reply.is_claimed) {
                // Waiting comes before the claim, so that a crash during the wait leaves no doubt.
                client.wait_turn(&message.address).await;
                slot = sender.slot_for(reply.parts_sent as usize).await;
                if !self.store.begin_attempt(reply).await? {
                    return Ok(Outcome::Left);
                }
            }
            let sent = attempt(client, &message.address, &mut sender, reply).await;
            drop(slot);
            if let Err(failure) = sent {
                match &failure.error {
                    SendError::ButtonsRefused if sender.has_buttons() => {
                        client.give_up_buttons();
                        return self.store.end_attempt(reply, Duration::ZERO).await.map(|()| Outcome::Again);
                    }
                    error @ (SendError::AwaitsMessage | SendError::TicketSpent | SendError::Suspended(_)) => {
                        return self.hold(reply, client, error).await.map(|()| Outcome::Left);
                    }
                    _ => {}
                }
                match self.back_off(reply, failure, held_for(), is_card_update).await? {
                    Some(outcome) => return Ok(outcome),
                    None => continue,
                }
            }
            (reply.parts_sent, reply.attempts, reply.unconfirmed) = (reply.parts_sent + 1, 0, 0);
            sender.discard_unused().await?;
            (|| sender.save_card()).retry(STORE_RETRIES).await?;
            if reply.parts_sent < sender.pieces() || pin.as_ref().is_some_and(|pin| pin.is_due(sender.card_start())) {
                (|| self.store.end_attempt(reply, Duration::ZERO)).retry(STORE_RETRIES).await?;
            }
        }
        // A reply may have had nothing to send.
        sender.discard_unused().await?;
        // The parts are noted as sent, so a crash from here on repeats the pin alone.
        if let Some(pin) = pin.as_ref().filter(|pin| pin.is_due(sender.card_start())) {
            // The claim keeps another replica from unpinning the card before this one has pinned it.
            if !self.store.begin_attempt(reply).await? {
                return Ok(Outcome::Left);
            }
            pin.update(sender.card_start()).await;
        }
        if !message.buttons.is_empty() {
            (|| Box::pin(self.store.note_shown(reply, &message))).retry(STORE_RETRIES).await?;
        }
        (|| self.store.remove_reply(reply)).retry(STORE_RETRIES).await?;
        Ok(Outcome::Delivered)
    }

    /// Keeps the reply owed, with those behind it. No attempt is counted, so it is never parked.
    async fn hold(&self, reply: &OwedReply, client: &ChannelClient, error: &SendError) -> Result<()> {
        self.store.end_attempt(reply, HELD_RETRY).await?;
        if let SendError::Suspended(problem) = error {
            tracing::warn!(conversation = %reply.conversation, "a reply is held: {problem}");
            client.channel.health().report_obstacle(problem.clone());
            return Ok(());
        }
        tracing::info!(conversation = %reply.conversation, "a reply is held until someone writes in its chat");
        // Someone may have, during the attempt.
        self.store.release_held_replies(&reply.conversation).await
    }

    /// Stores a failed attempt. `None` if the wait after it is over, and this worker is to try again.
    async fn back_off(
        &self,
        reply: &mut OwedReply,
        failure: SendFailure,
        held_for: Duration,
        is_card_update: bool,
    ) -> Result<Option<Outcome>> {
        let SendFailure { error, may_have_posted } = failure;
        reply.attempts += 1;
        reply.unconfirmed += i64::from(may_have_posted);
        let is_one_copy_too_many = may_have_posted && reply.unconfirmed >= MOST_UNCONFIRMED;
        if !is_transient(&error) || reply.attempts >= MOST_ATTEMPTS || is_one_copy_too_many {
            return self.abandon(reply, Cause::Send { error, is_card_update }).await.map(Some);
        }
        let wait = backoff(FIRST_RETRY, reply.attempts as u32, SLOWEST_RETRY).max(held_for);
        self.store.end_attempt(reply, wait).await?;
        tracing::info!(conversation = %reply.conversation, %error, ?wait, "a reply will be tried again");
        Ok(if self.sleep_if_short(wait).await { None } else { Some(Outcome::Left) })
    }

    async fn abandon(&self, reply: &OwedReply, cause: Cause) -> Result<Outcome> {
        // Boxed, so that a reply that arrives does not pay for the size of a step.
        Box::pin(self.give_up(reply, cause)).await.map(|()| Outcome::GivenUp)
    }

    /// Whether the wait is over.
    async fn sleep_if_short(&self, wait: Duration) -> bool {
        wait.is_zero() || wait <= LONGEST_SLEEP && self.stopping.run_until_cancelled(sleep(wait)).await.is_some()
    }
}

async fn attempt(
    client: &ChannelClient,
    address: &Address,
    sender: &mut ReplySender<'_>,
    reply: &OwedReply,
) -> Result<(), SendFailure> {
    if reply.unconfirmed >= PROBE_AFTER {
        client.probe(address).await.map_err(|error| SendFailure { error, may_have_posted: false })?;
        client.wait_turn(address).await;
    }
    let now = Time::now();
    // Once the clock has been set back, the reply's age is unknown.
    let nonce_may_be_forgotten =
        now < reply.created_at || now.since(reply.created_at) >= client.capabilities.nonce_lasts;
    sender.send(reply.parts_sent as usize, reply.unconfirmed > 0 && nonce_may_be_forgotten).await
}
