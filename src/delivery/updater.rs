//! What a chat sees while a turn runs: the typing sign, then a message that grows.

use super::{Priority, client::ChannelClient, preview::PreviewState, render, ring};
use crate::{
    channel::{Capabilities, Post, SendError, Stage},
    chat::{Address, ConversationId, MessageId, short_id},
    i18n::{Lang, t},
    store::{PreviewRing, Store, persist},
};
use parking_lot::Mutex;
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{oneshot, watch},
    time::{Instant, sleep},
};
use tokio_util::sync::CancellationToken;

const TICK: Duration = Duration::from_millis(250);
/// How often it looks whether the replies before it have gone.
const OUTBOX_POLL: Duration = Duration::from_millis(750);
/// Kept free for the status line, in UTF-16 units.
const ROOM_FOR_STATUS: usize = 128;

enum Surface {
    /// A message, once there is something to put in it.
    Unsent,
    Message(MessageId),
    /// A message that takes no more edits, until its deletion is stored.
    Spoilt(MessageId),
    /// The typing sign alone.
    Nothing,
}

pub struct PreviewUpdater {
    client: Arc<ChannelClient>,
    address: Address,
    reply_to: Option<MessageId>,
    lang: Lang,
    state: Arc<Mutex<PreviewState>>,
    stop: CancellationToken,
    sent: watch::Sender<Option<MessageId>>,
    surface: Surface,
    shown: String,
    shown_version: u64,
    updated_at: Option<Instant>,
    typed_at: Option<Instant>,
    can_type: bool,
    /// Of a message that has notified, until it is stored.
    ring: Option<PreviewRing>,
}

impl PreviewUpdater {
    pub fn new(
        client: Arc<ChannelClient>,
        address: Address,
        reply_to: Option<MessageId>,
        lang: Lang,
        state: Arc<Mutex<PreviewState>>,
        stop: CancellationToken,
        sent: watch::Sender<Option<MessageId>>,
    ) -> Self {
        let (surface, shown, updated_at, typed_at) = (Surface::Nothing, String::new(), None, None);
        Self {
            client,
            address,
            reply_to,
            lang,
            state,
            stop,
            sent,
            surface,
            shown,
            shown_version: 0,
            updated_at,
            typed_at,
            can_type: true,
            ring: None,
        }
    }

    /// Runs until the turn ends, then hands the message over, or deletes it if nobody takes it.
    pub async fn run(mut self, store: Store, conversation: ConversationId, hand_over: oneshot::Sender<MessageId>) {
        let earlier_finals = async {
            while !matches!(store.owes_reply(&conversation).await, Ok(false)) {
                sleep(OUTBOX_POLL).await;
            }
        };
        if self.stop.run_until_cancelled(earlier_finals).await.is_none() {
            return;
        }
        let Capabilities { can_edit, preview_every, .. } = self.client.capabilities;
        self.surface = if can_edit && preview_every.is_some() { Surface::Unsent } else { Surface::Nothing };
        while self.can_type || !matches!(self.surface, Surface::Nothing) {
            self.keep_typing().await;
            if self.stop.run_until_cancelled(sleep(TICK)).await.is_none() {
                break;
            }
            // Never cancelled: a call that was dropped could still land after the answer.
            self.update().await;
            if let Surface::Spoilt(id) = &self.surface {
                self.discard(&store, &conversation, id).await;
                self.surface = Surface::Nothing;
            }
            if let Some(ring) = self.ring.take()
                && let Err(error) = store.save_preview_ring(&conversation, &ring).await
            {
                tracing::debug!(%error, "cannot note that a preview has notified, so its answer will be a new message");
            }
        }
        if let Surface::Message(id) = &self.surface
            && hand_over.send(id.clone()).is_err()
        {
            self.discard(&store, &conversation, id).await;
        }
    }

    async fn discard(&self, store: &Store, conversation: &ConversationId, id: &MessageId) {
        if let Err(error) = persist(|| store.discard_message(conversation, &self.address, id)).await {
            tracing::warn!(%conversation, %error, "a preview may stay in its chat");
        }
    }

    async fn keep_typing(&mut self) {
        let (client, address) = (&self.client, &self.address);
        let renew_after = client.capabilities.typing_lasts.saturating_sub(2 * TICK);
        let looks_idle =
            self.can_type && self.typed_at.max(self.updated_at).is_none_or(|at| at.elapsed() >= renew_after);
        if looks_idle && !self.stop.is_cancelled() && client.budget.try_spend(address, Priority::Typing, Instant::now())
        {
            self.typed_at = Some(Instant::now());
            let outcome = self.stop.run_until_cancelled(client.channel.show_typing(address)).await;
            if let Some(Err(error)) = outcome.map(|outcome| client.heed(address, outcome)) {
                self.can_type = !matches!(error, SendError::Unsupported);
                tracing::debug!(%error, "the typing sign was not shown");
            }
        }
    }

    async fn update(&mut self) {
        let age = self.updated_at.map(|at| at.elapsed());
        let is_wanted = self.state.lock().version != self.shown_version;
        let pace = self.client.capabilities.preview_every.unwrap_or_default();
        let is_possible = !matches!(self.surface, Surface::Nothing) && age.is_none_or(|age| age >= pace);
        if !(is_wanted && is_possible && self.client.budget.try_spend(&self.address, Priority::Preview, Instant::now()))
        {
            return;
        }
        let (post, words, version) = self.compose();
        let would_ring_for_nothing =
            post.is_silent && matches!(self.surface, Surface::Unsent) && !self.client.capabilities.can_be_silent;
        if would_ring_for_nothing {
            self.shown_version = version;
            return;
        }
        if post.text != self.shown {
            self.updated_at = Some(Instant::now());
            let outcome = self.show(&post, &words).await;
            if let Err(error) = self.client.heed(&self.address, outcome) {
                return self.recover(error);
            }
        }
        (self.shown, self.shown_version) = (post.text, version);
    }

    /// The post, the answer's words in it, and their version. Its text is empty while there has been nothing to show.
    fn compose(&self) -> (Post, String, u64) {
        let state = self.state.lock();
        let (text, tool, version) = (state.safe_text(), state.tool.clone(), state.version);
        let plan = Some(state.plan.clone()).filter(|plan| !plan.is_empty());
        drop(state);
        let Capabilities { markup, text_limit, .. } = self.client.capabilities;
        let limit = text_limit - markup.syntax().unit.room_for(ROOM_FOR_STATUS);
        let plan = plan.map(|plan| render::escape(&plan, markup)).filter(|plan| plan.len() < limit / 2);
        let limit = limit - plan.as_ref().map_or(0, String::len);
        let answer = render::render_first(1, &text, true, markup, limit).into_iter().next();
        let is_silent = answer.is_none();
        let words = answer.as_ref().map(|part| part.plain.clone()).unwrap_or_default();
        // Always marked as unfinished, since a crash can leave it behind.
        let has_more = !is_silent || plan.is_some() || !self.shown.is_empty();
        let status = match tool {
            Some(tool) => Some(t!(self.lang, "delivery-using-tool", tool = tool)),
            None => has_more.then(|| "…".to_owned()),
        };
        let status = status.map(|line| render::escape(&line, markup));
        let answer = answer.map(|part| if part.is_marked_up { part.text } else { render::escape(&part.text, markup) });
        let text = answer.into_iter().chain(plan).chain(status).collect::<Vec<_>>().join("\n\n");
        let (reply_to, nonce, stage) = (self.reply_to.clone(), short_id(), Stage::Preview);
        (Post { text, is_marked_up: true, reply_to, nonce, is_silent, stage, ..Post::default() }, words, version)
    }

    async fn show(&mut self, post: &Post, words: &str) -> Result<(), SendError> {
        let (channel, address) = (&self.client.channel, &self.address);
        match &self.surface {
            Surface::Message(id) => channel.edit(address, id, post).await?,
            Surface::Unsent => {
                let sent_at = Instant::now();
                let id = match channel.send(address, post).await {
                    // It may be in the chat, where only its id can end it.
                    Err(lost @ SendError::Unknown(_)) => {
                        self.client.trace(address, post, sent_at).await.or(Err(lost))?
                    }
                    outcome => outcome?,
                };
                if !id.is_known() {
                    return Err(SendError::Unsupported);
                }
                self.sent.send_replace(Some(id.clone()));
                self.ring = ring::record(&id, words);
                self.surface = Surface::Message(id);
            }
            Surface::Spoilt(_) | Surface::Nothing => {}
        }
        Ok(())
    }

    fn recover(&mut self, error: SendError) {
        tracing::debug!(%error, "a preview was not shown");
        match (&self.surface, error) {
            (_, SendError::RateLimited(_) | SendError::NotSent(_) | SendError::BadMarkup) => {}
            // An edit without an answer may yet land, so the answer must not go into this message.
            (Surface::Message(id) | Surface::Spoilt(id), _) => self.surface = Surface::Spoilt(id.clone()),
            (Surface::Unsent | Surface::Nothing, _) => self.surface = Surface::Nothing,
        }
    }
}
