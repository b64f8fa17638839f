//! What is stored of catching up: how far all is heard, and the gaps that new messages have overtaken.

use super::MARGIN;
use crate::{
    channel::{Channel, ChatCursor, intake::Intake},
    chat::{Address, ChannelId, MessageId, Time},
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use std::sync::Arc;
use tokio::sync::Mutex;
use tokio_util::task::TaskTracker;

/// What a conversation may have missed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Gap {
    pub address: Address,
    /// What is older was heard, even if it was not admitted.
    pub since: Time,
    /// The last message that was admitted before it. After a long downtime the ids of those are pruned.
    pub after: Option<MessageId>,
}

/// A moment as the platform writes it, with no space.
pub struct TimeFormat {
    pub write: fn(Time) -> String,
    pub read: fn(&str) -> Option<Time>,
}

#[derive(Default)]
struct Record {
    heard: Time,
    /// A new message moves its conversation's cursor past the gap, so that only this still tells of it.
    overtaken: Vec<Gap>,
}

/// It outlasts connections, since the events of one may still be stored during the next.
pub struct Ledger<'a> {
    /// Has a token for each event that is not stored yet.
    pub in_hand: TaskTracker,
    channel: &'a dyn Channel,
    intake: Intake<'a>,
    format: TimeFormat,
    record: Mutex<Record>,
}

impl<'a> Ledger<'a> {
    pub fn new(channel: &'a dyn Channel, intake: Intake<'a>, format: TimeFormat) -> Arc<Self> {
        Arc::new(Self { in_hand: TaskTracker::new(), channel, intake, format, record: Mutex::default() })
    }

    pub(super) fn channel(&self) -> ChannelId {
        self.channel.id()
    }

    pub(super) async fn cursors(&self) -> Vec<ChatCursor> {
        let (id, inlet) = (self.channel(), self.intake.inlet);
        self.intake.until_stored(|| inlet.cursors(&id)).await
    }

    /// How far all was heard. `None` at the first start, which is noted as heard, so that nothing earlier is ever run.
    pub(super) async fn load(&self) -> Option<Time> {
        let mut record = self.record.lock().await;
        let (id, inlet) = (self.channel(), self.intake.inlet);
        let stored = self.intake.until_stored(|| inlet.heard_until(&id)).await;
        let text = stored.as_deref().unwrap_or_default();
        let (time, gaps) = text.split_once(' ').unwrap_or((text, ""));
        let heard = (self.format.read)(time);
        record.heard = heard.unwrap_or_else(Time::now);
        record.overtaken = serde_json::from_str(gaps).unwrap_or_default();
        if heard.is_none() {
            self.save(&record).await;
        }
        heard
    }

    /// Notes that the socket has worked until lately, unless an event is still in hand.
    pub(super) async fn note_heard(&self) {
        let Some(at) = self.channel.health().now().last_heard.filter(|_| self.in_hand.is_empty()) else { return };
        let mut record = self.record.lock().await;
        record.heard = record.heard.max(at - MARGIN);
        self.save(&record).await;
    }

    pub(super) async fn overtaken(&self, address: &Address) -> Option<Gap> {
        self.record.lock().await.overtaken.iter().find(|gap| gap.address == *address).cloned()
    }

    pub(super) async fn all_overtaken(&self) -> Vec<Address> {
        self.record.lock().await.overtaken.iter().map(|gap| gap.address.clone()).collect()
    }

    /// False if its conversation has such a gap already, which then covers this one.
    pub(super) async fn overtake(&self, gap: Gap) -> bool {
        let mut record = self.record.lock().await;
        let is_new = record.overtaken.iter().all(|open| open.address != gap.address);
        if is_new {
            record.overtaken.push(gap);
            self.save(&record).await;
        }
        is_new
    }

    pub(super) async fn close(&self, gap: &Gap) {
        let mut record = self.record.lock().await;
        if record.overtaken.contains(gap) {
            record.overtaken.retain(|open| open != gap);
            self.save(&record).await;
        }
    }

    async fn save(&self, record: &Record) {
        let (id, inlet) = (self.channel(), self.intake.inlet);
        let text = MessageId::new(format!("{} {}", (self.format.write)(record.heard), json!(record.overtaken)));
        self.intake.until_stored(|| inlet.note_heard(&id, &text)).await;
    }
}
