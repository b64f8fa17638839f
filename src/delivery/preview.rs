//! A turn's hold on its preview: what it feeds in, and what it gets back at the end.

use super::{client::ChannelClient, updater::PreviewUpdater};
use crate::{
    chat::{Address, ConversationId, MessageId, Progress, clip},
    config::{scrub, scrub_unfinished},
    i18n::Lang,
    store::Store,
};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{oneshot, watch},
    time::{Instant, sleep_until, timeout},
};
use tokio_util::sync::{CancellationToken, DropGuard};

/// A turn that ends sooner shows nothing but its answer.
const QUIET_START: Duration = Duration::from_millis(300);
/// An edit still under way could land on top of the answer. Past this wait, the answer is a new message instead.
const HANDOVER: Duration = Duration::from_millis(300);

const PLAN_CHARS: usize = 500;

/// Dropping it ends the preview and deletes what it showed.
#[derive(Default)]
pub struct Preview(Option<Running>);

struct Running {
    state: Arc<Mutex<PreviewState>>,
    opens_at: Instant,
    stop: DropGuard,
    sent: watch::Receiver<Option<MessageId>>,
    handover: oneshot::Receiver<MessageId>,
}

/// What there is to show.
#[derive(Default)]
pub(super) struct PreviewState {
    /// The start of the answer: no more than one message can hold.
    text: String,
    room: usize,
    is_cut: bool,
    pub tool: Option<String>,
    pub plan: String,
    pub version: u64,
}

impl PreviewState {
    fn take(&mut self, progress: Progress) {
        match progress {
            Progress::Text(_) if self.is_cut && self.tool.is_none() => return,
            Progress::Text(delta) => {
                let end = if self.is_cut { 0 } else { delta.floor_char_boundary(self.room - self.text.len()) };
                self.text.push_str(&delta[..end]);
                self.is_cut |= end < delta.len();
                self.tool = None;
            }
            Progress::Goal(_) => return,
            Progress::Plan(plan) => self.plan = clip(&plan, PLAN_CHARS),
            Progress::Restart => (self.text, self.is_cut) = (String::new(), false),
            Progress::Tool(name) => self.tool = Some(clip(&scrub(&name).replace(char::is_control, " "), 40)),
        }
        self.version += 1;
    }

    pub fn safe_text(&self) -> String {
        scrub_unfinished(&self.text)
    }
}

impl Preview {
    pub(super) fn start(
        store: &Store,
        client: &Arc<ChannelClient>,
        conversation: &ConversationId,
        address: &Address,
        reply_to: Option<MessageId>,
        lang: Lang,
    ) -> Self {
        // A UTF-16 unit takes three bytes at most.
        let state =
            Arc::new(Mutex::new(PreviewState { room: client.capabilities.text_limit * 3, ..PreviewState::default() }));
        let (opens_at, stop) = (Instant::now() + QUIET_START, CancellationToken::new());
        let ((hand_over, handover), (tell_sent, sent)) = (oneshot::channel(), watch::channel(None));
        let updater = PreviewUpdater::new(
            client.clone(),
            address.clone(),
            reply_to,
            lang,
            state.clone(),
            stop.clone(),
            tell_sent,
        );
        let (store, conversation, stopped) = (store.clone(), conversation.clone(), stop.clone());
        tokio::spawn(async move {
            if stopped.run_until_cancelled(sleep_until(opens_at)).await.is_some() {
                // Boxed, so that a quick turn does not pay for the size of this future.
                Box::pin(updater.run(store, conversation, hand_over)).await;
            }
        });
        Self(Some(Running { state, opens_at, stop: stop.drop_guard(), sent, handover }))
    }

    pub fn feed(&self) -> Arc<dyn Fn(Progress) + Send + Sync> {
        match self.0.as_ref().map(|running| running.state.clone()) {
            Some(state) => Arc::new(move |progress| state.lock().take(progress)),
            None => Arc::new(drop),
        }
    }

    /// Waits until the preview is a message. `None` if it never will be.
    pub async fn sent(&mut self) -> Option<MessageId> {
        self.0.as_mut()?.sent.wait_for(Option::is_some).await.ok()?.clone()
    }

    /// Ends the preview. The turn's first final is to name the message that this returns, in `replaces`.
    pub async fn finish(self) -> Option<MessageId> {
        let Running { opens_at, stop, mut handover, .. } = self.0?;
        drop(stop);
        if Instant::now() < opens_at {
            return None;
        }
        if let Ok(message) = timeout(HANDOVER, &mut handover).await {
            return message.ok();
        }
        handover.close();
        handover.try_recv().ok()
    }
}
