//! Storing a step's replies. One that can go at once is stored with its claim, which spares it a read and a commit.

use super::{OwedReply, Result, Step, Store, encode};
use crate::chat::{ConversationId, Outbound, Time};
use std::{sync::Arc, time::Duration};
use tokio::sync::oneshot;

/// Gives a worker that will attempt this reply as soon as it gets it, if there is one to be had.
pub type FindSender = dyn Fn(&ConversationId, &Outbound) -> Option<oneshot::Sender<OwedReply>> + Send + Sync;

/// If it is dropped, its worker calls [`Store::withdraw_claim`] and looks in the store.
pub(super) struct Handover {
    worker: oneshot::Sender<OwedReply>,
    reply: OwedReply,
}

impl Handover {
    /// Once the step is committed.
    pub fn complete(self) {
        let _ = self.worker.send(self.reply);
    }
}

impl Store {
    pub fn hand_replies_to(&self, find_sender: Box<FindSender>) {
        *self.0.find_sender.write() = Some(find_sender);
    }

    /// A step that was dropped as it committed may have stored its claim, which would count as a send.
    pub async fn withdraw_claim(&self, conversation: &ConversationId) -> Result<()> {
        // The lock waits for a commit that is still under way.
        let Some(mut step) = self.step(conversation).await? else { return Ok(()) };
        let sql = "UPDATE outbox SET owner = NULL, unconfirmed = 0 WHERE conversation = ? AND owner = ?";
        step.writes.add(sql).bind(&**conversation).bind(self.replica());
        step.commit().await
    }
}

impl Step {
    pub(super) fn write_replies(&mut self, replies: Vec<Outbound>) -> Result<Option<Handover>> {
        let Self { conversation, writes, store, stored, .. } = self;
        let (now, is_only, mut handover) = (Time::now(), replies.len() == 1, None);
        for (index, reply) in replies.into_iter().enumerate() {
            conversation.last_reply += 1;
            let (id, position) = (&conversation.id, conversation.last_reply);
            if reply.is_markdown {
                (conversation.first_open_offer, conversation.offers_closed_at) = (position, now);
            }
            let is_next = index == 0 && !stored.owes_reply && !store.bus().is_draining();
            let worker = store.0.find_sender.read().as_ref().filter(|_| is_next).and_then(|find| find(id, &reply));
            let owner = worker.as_ref().map(|_| store.replica().to_owned());
            let sql =
                "INSERT INTO outbox (conversation, position, created_at, unconfirmed, owner) VALUES (?, ?, ?, ?, ?)";
            writes.add(sql).bind(&**id).bind(position).bind(now.0).bind(i64::from(owner.is_some())).bind(owner);
            let sql = "INSERT INTO outbox_bodies (conversation, position, body) VALUES (?, ?, ?)";
            writes.add(sql).bind(&**id).bind(position).bind(encode(&reply)?);
            if let Some(worker) = worker {
                let reply = OwedReply {
                    conversation: id.clone(),
                    position,
                    created_at: now,
                    message: Ok(Arc::new(reply)),
                    parts_sent: 0,
                    attempts: 0,
                    unconfirmed: 0,
                    wait: Duration::ZERO,
                    is_last: is_only,
                    is_claimed: true,
                };
                handover = Some(Handover { worker, reply });
            }
        }
        Ok(handover)
    }
}
