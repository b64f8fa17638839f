//! Giving up on a reply. It is one commit with the turn that reports it, so that no crash leaves it unreported.

use super::{Job, Lane, Origin, OwedReply, Result, Store, encode, outbox::this_reply};
use crate::chat::{Address, CardId, ConversationId, Outbound, Time, UserId};
use serde::{Deserialize, Serialize};

pub enum Fate {
    /// Kept for the operator, with the reason.
    Parked(String),
    /// This message is owed in its place, from its first part on.
    Moved(Box<Outbound>),
    Dropped,
}

/// What could not be reached. It holds nothing of what was to be said.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Undelivered {
    /// A reply was parked. Its chat may still take a notice.
    Reply { is_filtered: bool, asker: Option<UserId>, card: Option<CardId>, is_silent: bool },
    /// The chat did not take that notice.
    Chat { asker: Option<UserId> },
    /// Nor did the asker's private chat, which is the conversation that has this turn.
    Asker { about: ConversationId },
    /// The conversation's topic takes no more messages.
    Topic { instead: Address },
}

impl Store {
    pub async fn give_up_reply(&self, reply: &OwedReply, fate: &Fate, report: Option<Undelivered>) -> Result<()> {
        let id = &reply.conversation;
        let mut step = self.step_at(id, &Address::of(id)).await?;
        let query = match fate {
            Fate::Parked(reason) => {
                let sql = concat!(
                    "UPDATE outbox SET owner = NULL, waiting_since = NULL, unconfirmed = $4, parked = $5",
                    this_reply!(),
                    " AND parked IS NULL"
                );
                Self::about(sql, reply).bind(reply.unconfirmed).bind(reason.replace('\0', ""))
            }
            Fate::Moved(_) => {
                let sql = concat!(
                    "UPDATE outbox SET owner = NULL, waiting_since = NULL, due = 0, parts_sent = 0, attempts = 0,
                     unconfirmed = 0, created_at = $4",
                    this_reply!()
                );
                // A new time makes it another reply, with nonces that the platform has not seen.
                Self::about(sql, reply).bind(Time::now().0.max(reply.created_at.0 + 1))
            }
            Fate::Dropped => Self::about(concat!("DELETE FROM outbox", this_reply!()), reply),
        };
        // It has been erased meanwhile, or another replica has dealt with it.
        if query.execute(step.connection().await?).await?.rows_affected() == 0 {
            return step.abandon().await;
        }
        let previewed = reply.message.as_deref().ok().filter(|it| it.replaces.is_some() && reply.parts_sent == 0);
        if let Some(Outbound { address, replaces: Some(preview), .. }) = previewed {
            step.discard_message(address, preview).await?;
        }
        let rewritten = match fate {
            // Tried again, it must not go into a message that is about to be deleted.
            Fate::Parked(_) => previewed.map(|message| Outbound { replaces: None, ..message.clone() }),
            Fate::Moved(message) => Some(Outbound::clone(message)),
            Fate::Dropped => None,
        };
        if let Some(message) = &rewritten {
            let sql = "UPDATE outbox_bodies SET body = ? WHERE conversation = ? AND position = ?";
            step.writes.add(sql).bind(encode(message)?).bind(&**id).bind(reply.position);
        }
        if let Some(report) = report {
            let origin = match &reply.message {
                Ok(message) => {
                    Origin { message_id: message.reply_to.clone(), ..Origin::operator(&message.address, message.lang) }
                }
                Err(_) => Origin::operator(&step.conversation.address, step.conversation.lang),
            };
            step.enqueue(Lane::Background, &origin, Job::ReportUndelivered(report));
        }
        step.commit().await
    }
}
