//! Permits to reply that come with a message, and run out.
//!
//! `/forget` leaves a chat's ticket: it holds nothing that was said, and the answer to `/forget` needs it.

use super::{Result, Step, Store, Wake, Writes, decode, encode};
use crate::chat::{ConversationId, Time};
use serde::{Deserialize, Serialize};
use std::fmt;

#[derive(Clone)]
pub struct Ticket {
    /// Whatever the channel needs to reply with it. It may be a secret.
    pub value: String,
    /// The same on a redelivery. Of two tickets, the one that expires later is kept.
    pub expires_at: Time,
    /// How many messages it is good for.
    pub uses: u32,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct TicketUse {
    pub value: String,
    /// Counts the ticket's messages, from 1.
    pub number: i64,
}

impl fmt::Debug for TicketUse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "use {} of a ticket", self.number)
    }
}

#[derive(Serialize, Deserialize)]
struct Pinned {
    nonce: String,
    ticket: TicketUse,
    expires_at: Time,
}

impl Store {
    pub async fn keep_ticket(&self, chat: &ConversationId, ticket: &Ticket) -> Result<()> {
        let (mut tx, mut writes) = (self.transaction().await?, Writes::default());
        write_ticket(&mut writes, chat, ticket);
        writes.flush(&mut tx, self.0.dialect).await?;
        tx.commit().await
    }

    /// A use for the message with this nonce: the one that it had before, while that lasts, or else the next.
    pub async fn take_ticket(&self, chat: &ConversationId, nonce: &str) -> Result<Option<TicketUse>> {
        loop {
            let query = sqlx::query_as::<_, (String, i64, i64, i64, Option<String>)>(
                "SELECT ticket, expires_at, uses, used, pinned FROM tickets WHERE conversation = $1",
            );
            let row = query.bind(&**chat).fetch_optional(self.reader()).await?;
            let Some((value, expires_at, uses, used, pinned)) = row else { return Ok(None) };
            let (now, expires_at) = (Time::now(), Time(expires_at));
            let pinned = pinned.and_then(|json| decode::<Pinned>(&json).ok());
            if let Some(pinned) = pinned.filter(|pinned| pinned.nonce == nonce && pinned.expires_at > now) {
                return Ok(Some(pinned.ticket));
            }
            if used >= uses || expires_at <= now {
                return Ok(None);
            }
            let pinned = Pinned { nonce: nonce.to_owned(), ticket: TicketUse { value, number: used + 1 }, expires_at };
            let query = sqlx::query(
                "UPDATE tickets SET used = used + 1, pinned = $4 WHERE conversation = $1 AND ticket = $2 AND used = $3",
            );
            let query = query.bind(&**chat).bind(pinned.ticket.value.as_str()).bind(used).bind(encode(&pinned)?);
            // Otherwise a newer ticket has just come.
            if self.write(query).await? > 0 {
                return Ok(Some(pinned.ticket));
            }
        }
    }

    /// The platform has refused it.
    pub async fn spend_ticket(&self, chat: &ConversationId, ticket: &TicketUse) -> Result<()> {
        let query = sqlx::query(
            "UPDATE tickets SET pinned = NULL, used = CASE WHEN ticket = $2 THEN uses ELSE used END
             WHERE conversation = $1",
        );
        self.write(query.bind(&**chat).bind(ticket.value.as_str())).await.map(drop)
    }

    /// Makes the chat's waiting replies due, if it has a ticket for them.
    pub async fn release_held_replies(&self, chat: &ConversationId) -> Result<()> {
        if !self.owes_reply(chat).await? {
            return Ok(());
        }
        let query = sqlx::query(
            "UPDATE outbox SET due = 0, waiting_since = NULL WHERE conversation = $1 AND parked IS NULL AND due > 0
             AND EXISTS (SELECT 1 FROM tickets WHERE conversation = $3 AND used < uses AND expires_at > $2)",
        );
        if self.write(query.bind(&**chat).bind(Time::now().0).bind(chat.home().to_string())).await? > 0 {
            self.bus().wake(Wake::Reply(chat.clone()));
        }
        Ok(())
    }
}

impl Step {
    pub fn keep_ticket(&mut self, chat: &ConversationId, ticket: &Ticket) {
        write_ticket(&mut self.writes, chat, ticket);
    }
}

fn write_ticket(writes: &mut Writes, chat: &ConversationId, ticket: &Ticket) {
    let sql = "INSERT INTO tickets (conversation, ticket, expires_at, uses, used) VALUES (?, ?, ?, ?, 0)
               ON CONFLICT (conversation) DO UPDATE SET
                   ticket = excluded.ticket, expires_at = excluded.expires_at, uses = excluded.uses,
                   used = CASE WHEN tickets.ticket = excluded.ticket THEN tickets.used ELSE 0 END
               WHERE tickets.expires_at <= excluded.expires_at";
    writes.add(sql).bind(&**chat).bind(ticket.value.as_str()).bind(ticket.expires_at.0).bind(i64::from(ticket.uses));
}
