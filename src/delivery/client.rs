//! A channel together with its budgets.

use super::{Budget, Priority};
use crate::{
    channel::{Capabilities, Caveat, Channel, Post, SendError, prefix},
    chat::{Address, MessageId, Outbound},
    i18n::t,
};
use backon::{ConstantBuilder, ExponentialBuilder, Retryable};
use std::{
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};
use tokio::time::{Instant, sleep};

/// A longer wait than this is not believed.
const LONGEST_HOLD: Duration = Duration::from_secs(86_400);
/// How an acknowledgement looks for room in the budgets.
const ACKNOWLEDGE_RETRIES: ConstantBuilder =
    ConstantBuilder::new().with_delay(Duration::from_millis(100)).with_max_times(50);
/// About a minute in all.
const TRACE_RETRIES: ExponentialBuilder =
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(250)).with_max_times(8);

pub struct ChannelClient {
    pub channel: Arc<dyn Channel>,
    pub capabilities: Capabilities,
    pub budget: Budget,
    /// Set once the platform has said that this bot may not use them.
    lacks_buttons: AtomicBool,
}

impl ChannelClient {
    pub fn new(channel: Arc<dyn Channel>) -> Self {
        let capabilities = channel.capabilities();
        Self { channel, capabilities, budget: Budget::new(capabilities), lacks_buttons: AtomicBool::new(false) }
    }

    /// The channel's, less what its platform has refused since.
    pub fn present_capabilities(&self) -> Capabilities {
        let most_buttons = if self.lacks_buttons.load(Ordering::Relaxed) { 0 } else { self.capabilities.most_buttons };
        Capabilities { most_buttons, ..self.capabilities }
    }

    pub fn give_up_buttons(&self) {
        self.lacks_buttons.store(true, Ordering::Relaxed);
    }

    /// Our own words as they hold on this platform: with its caveats, and with the commands that work there.
    pub fn reword(&self, mut message: Arc<Outbound>) -> Arc<Outbound> {
        let Capabilities { command_prefix, can_edit, .. } = self.capabilities;
        if message.announces_work {
            let no_card = (!can_edit).then(|| t!(message.lang, "delivery-no-card"));
            let caveat = self.channel.caveat(Caveat::LongWork, &message.address, message.lang);
            for paragraph in no_card.into_iter().chain(caveat) {
                Arc::make_mut(&mut message).text.extend(["\n\n", paragraph.as_str()]);
            }
        }
        if command_prefix != '/' && !message.is_markdown {
            let text = prefix::in_phrases(&message.text, command_prefix);
            Arc::make_mut(&mut message).text = text;
        }
        message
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

    /// Whether the platform answers at all, by calls that post nothing. The caller has waited for the first one's turn.
    ///
    /// An empty message takes a send's own route, but is refused at the door. The typing sign goes as far as the chat.
    pub async fn probe(&self, address: &Address) -> Result<(), SendError> {
        let answered = |outcome: Result<(), SendError>| match self.heed(address, outcome) {
            Err(error) if is_transient(&error) => Err(error),
            _ => Ok(()),
        };
        answered(self.channel.send(address, &Post::default()).await.map(drop))?;
        self.wait_turn(address).await;
        answered(self.channel.show_typing(address).await)
    }

    pub async fn acknowledge(self: Arc<Self>, address: Address, message: MessageId) {
        let spend =
            || ready(self.budget.try_spend(&address, Priority::Preview, Instant::now()).then_some(()).ok_or(()));
        if spend.retry(ACKNOWLEDGE_RETRIES).await.is_ok()
            && let Err(error) = self.heed(&address, self.channel.acknowledge(&address, &message).await)
        {
            tracing::debug!(%error, "a waiting message was not marked");
        }
    }

    /// The message that a post has become, if its send began at `sent_at` and had no answer. It never makes a second.
    pub async fn trace(&self, address: &Address, post: &Post, sent_at: Instant) -> Result<MessageId, SendError> {
        let ask = move || async move {
            self.wait_turn(address).await;
            // Half, which leaves time for the call itself.
            let is_nonce_known = sent_at.elapsed() < self.capabilities.nonce_lasts / 2;
            let call = if is_nonce_known { self.channel.send(address, post) } else { self.channel.find(address, post) };
            self.heed(address, call.await)
        };
        ask.retry(TRACE_RETRIES).when(is_transient).await
    }
}

/// Whether the same call may succeed later.
pub fn is_transient(error: &SendError) -> bool {
    matches!(error, SendError::RateLimited(_) | SendError::NotSent(_) | SendError::Unknown(_))
}

/// Even a sleep of no length would wait for the timer's next tick.
async fn pause(wait: Duration) {
    if !wait.is_zero() {
        sleep(wait).await;
    }
}
