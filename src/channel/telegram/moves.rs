//! The groups that have become supergroups.

use crate::{channel::Inlet, chat, store::StoreError};
use lru::LruCache;
use parking_lot::Mutex;
use std::{
    num::NonZeroUsize,
    sync::{Arc, Weak},
};
use teloxide::types::ChatId;

const MOVES_KEPT: NonZeroUsize = NonZeroUsize::new(1024).expect("it is not zero");

pub struct Moves {
    channel: chat::ChannelId,
    known: Mutex<LruCache<ChatId, ChatId>>,
    /// Weak, since the manager holds the channels.
    inlet: Mutex<Option<Weak<dyn Inlet>>>,
}

impl Moves {
    pub fn new(channel: chat::ChannelId) -> Self {
        Self { channel, known: Mutex::new(LruCache::new(MOVES_KEPT)), inlet: Mutex::default() }
    }

    pub fn report_to(&self, inlet: &Arc<dyn Inlet>) {
        *self.inlet.lock() = Some(Arc::downgrade(inlet));
    }

    pub async fn record(&self, inlet: &dyn Inlet, former: ChatId, chat: ChatId) -> Result<(), StoreError> {
        let ours = |id: ChatId| chat::ChatId::new(id.to_string());
        inlet.moved(&self.channel, &ours(former), &ours(chat)).await?;
        self.known.lock().put(former, chat);
        Ok(())
    }

    pub fn inlet(&self) -> Option<Arc<dyn Inlet>> {
        self.inlet.lock().as_ref()?.upgrade()
    }

    pub fn follow(&self, chat: ChatId) -> ChatId {
        self.known.lock().get(&chat).copied().unwrap_or(chat)
    }
}
