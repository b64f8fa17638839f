//! How far a session's events are stored. QQ has no acknowledgement: a resume replays what follows this number.

use crate::{
    channel::intake::Intake,
    chat::{ChannelId, ChatId, MessageId},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::{
    Arc,
    atomic::{AtomicU64, Ordering},
};

/// Clones share the number.
#[derive(Clone)]
pub struct Cursor {
    pub session: String,
    intents: u32,
    seq: Arc<AtomicU64>,
}

#[derive(Deserialize, Serialize)]
struct Saved {
    session: String,
    intents: u32,
    seq: u64,
}

impl Cursor {
    pub fn new(session: String, intents: u32, seq: u64) -> Self {
        Self { session, intents, seq: Arc::new(AtomicU64::new(seq)) }
    }

    /// Where the last process to listen left off, unless its session asked for other events.
    pub async fn load(intake: &Intake<'_>, channel: &ChannelId, intents: u32) -> Option<Self> {
        let saved = intake.until_stored(|| intake.inlet.heard_until(channel)).await?;
        let saved: Saved = serde_json::from_str(&saved).ok()?;
        (saved.intents == intents).then(|| Self::new(saved.session, intents, saved.seq))
    }

    pub fn seq(&self) -> u64 {
        self.seq.load(Ordering::Relaxed)
    }

    /// Moves to `seq` once its event is `stored`, and every earlier one. Chats do not wait for each other meanwhile.
    pub async fn advance<'a>(
        self,
        intake: &Intake<'a>,
        channel: &'a ChannelId,
        seq: u64,
        stored: impl Future<Output = ()> + Send + 'a,
    ) {
        let saver = intake.clone();
        let job = async move {
            stored.await;
            let seq = seq.max(self.seq());
            let saved = Saved { session: self.session.clone(), intents: self.intents, seq };
            let saved = MessageId::new(json!(saved).to_string());
            saver.until_stored(|| saver.inlet.note_heard(channel, &saved)).await;
            self.seq.store(seq, Ordering::Relaxed);
        };
        drop(intake.queue(ChatId::new("moving the cursor"), job).await);
    }
}
