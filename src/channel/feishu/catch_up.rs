//! Reads what was said in known conversations while no socket heard it.

use super::{Feishu, api::may_pass, events::Event, wire::Message};
use crate::{
    channel::{http::CallError, intake::Intake},
    chat::{Address, ChatId, MessageId, Time, backoff},
};
use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};
use tokio::{sync::Semaphore, time::sleep};

const CHATS_AT_ONCE: usize = 4;
/// Of 50 messages each.
const MOST_PAGES: usize = 20;
/// How far Feishu's clock may be behind ours.
const SKEW: Duration = Duration::from_secs(120);
/// About an hour of them, and no more, since each counts against the monthly quota.
const RETRIES: u32 = 19;
const FIRST_RETRY: Duration = Duration::from_secs(2);
const SLOWEST_RETRY: Duration = Duration::from_secs(300);

pub struct CatchUp<'a> {
    feishu: &'a Feishu,
    intake: Intake<'a>,
    /// Each job holds a clone until it is done.
    gate: Arc<Semaphore>,
}

pub struct Gap {
    address: Address,
    /// The conversation's last message that was admitted.
    after: MessageId,
    /// What is older was heard, even if it was not admitted.
    since: Time,
}

impl<'a> CatchUp<'a> {
    pub fn new(feishu: &'a Feishu, intake: Intake<'a>) -> Self {
        Self { feishu, intake, gate: Arc::new(Semaphore::new(CHATS_AT_ONCE)) }
    }

    pub async fn gaps(&self) -> Vec<Gap> {
        let (feishu, inlet) = (self.feishu, self.intake.inlet);
        let heard = self.intake.until_stored(|| inlet.heard_until(&feishu.id)).await;
        let since = Time(heard.and_then(|millis| millis.parse().ok()).unwrap_or_default()) - SKEW;
        let cursors = self.intake.until_stored(|| inlet.cursors(&feishu.id)).await;
        // Feishu refuses a group's history to a bot that may not hear its discussion.
        let is_deaf = feishu.is_deaf.load(Ordering::Relaxed);
        let readable = cursors.into_iter().filter(|chat| !(chat.address.is_group && is_deaf));
        let gaps = readable.map(|chat| Gap { address: chat.address, after: chat.last, since });
        gaps.take(feishu.catch_up_chats).collect()
    }

    /// Each gap goes ahead of what the new socket brings for its chat. One that fails is tried again beside that.
    pub async fn begin(&self, gaps: Vec<Gap>) {
        for gap in gaps {
            let (feishu, intake, gate) = (self.feishu, self.intake.clone(), self.gate.clone());
            let (chat, beside) = (gap.address.chat.clone(), ChatId::new(format!("{} again", gap.address.chat)));
            let first = async move {
                let is_settled = fill(feishu, &intake, &gate, &gap).await;
                (!is_settled).then_some(gap)
            };
            let failed = self.intake.queue(chat, first).await;
            let (intake, gate) = (self.intake.clone(), self.gate.clone());
            let again = async move {
                let Ok(Some(gap)) = failed.await else { return };
                for failures in 1..=RETRIES {
                    sleep(backoff(FIRST_RETRY, failures, SLOWEST_RETRY)).await;
                    if fill(feishu, &intake, &gate, &gap).await {
                        break;
                    }
                }
            };
            drop(self.intake.queue(beside, again).await);
        }
    }

    /// Notes that the socket has worked until now, unless a gap is still open. An event that is not stored yet is not
    /// confirmed either, and so comes again.
    pub async fn note_heard(&self) {
        if Arc::strong_count(&self.gate) > 1 {
            return;
        }
        let (channel, inlet, now) = (&self.feishu.id, self.intake.inlet, MessageId::new(Time::now().0.to_string()));
        // After a failure, the next catching up only looks further back.
        drop(self.intake.queue(ChatId::new(""), async move { inlet.note_heard(channel, &now).await.ok() }).await);
    }
}

/// False after a fault that may pass.
async fn fill(feishu: &Feishu, intake: &Intake<'_>, gate: &Semaphore, gap: &Gap) -> bool {
    let _permit = gate.acquire().await;
    let missed = match read_back(feishu, gap).await {
        Ok(missed) => missed,
        Err(error) => {
            tracing::warn!(channel = %feishu.id, chat = %gap.address.chat, %error, "cannot catch up on a chat");
            return !may_pass(&error);
        }
    };
    for message in missed.into_iter().rev() {
        if let Some(event) = Event::of_message(&feishu.id, message, gap.address.is_group, true) {
            feishu.admit(intake, event).await;
        }
    }
    true
}

/// Newest first, since a message's id does not tell its time and a topic cannot be read from a given one.
async fn read_back(feishu: &Feishu, gap: &Gap) -> Result<Vec<Message>, CallError> {
    let (kind, container) = match &gap.address.topic {
        Some(root) => {
            let opening = feishu.page(&format!("im/v1/messages/{root}"), &[]).await?.items.into_iter().next();
            ("thread", opening.map(|message| message.thread_id).unwrap_or_default())
        }
        None => ("chat", gap.address.chat.to_string()),
    };
    let (mut missed, mut token) = (Vec::new(), String::new());
    for _ in 0..MOST_PAGES {
        let mut query = vec![("container_id_type", kind), ("container_id", container.as_str())];
        query.extend([("sort_type", "ByCreateTimeDesc"), ("page_size", "50")]);
        query.extend((!token.is_empty()).then_some(("page_token", token.as_str())));
        let page = feishu.page("im/v1/messages", &query).await?;
        for message in page.items {
            if message.message_id == *gap.after || message.sent_at().is_some_and(|sent_at| sent_at < gap.since) {
                return Ok(missed);
            }
            missed.push(message);
        }
        if !page.has_more {
            return Ok(missed);
        }
        token = page.page_token;
    }
    tracing::warn!(channel = %feishu.id, chat = %gap.address.chat, "caught up on only the newest of a chat's messages");
    Ok(missed)
}
