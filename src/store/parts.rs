//! What ties together the messages that a platform has made of one: an album, or a cut paste.

use super::{Result, Step, Store, decode_all, encode};
use crate::chat::{Address, Message, MessageId, Time, UserId};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// An album's parts come within seconds, and nobody has addressed these to the bot. `/privacy` states this time.
const HELD_FOR: Duration = Duration::from_secs(60);
/// The note of a mention holds nothing that was said, so it can wait for a part that is delivered late.
const MENTION_LASTS: Duration = Duration::from_secs(3600);

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MessagePart {
    pub event_id: String,
    pub message_id: Option<MessageId>,
    /// Rises with each message of the chat.
    pub number: i64,
    pub sent_at: Time,
    pub album: Option<String>,
    /// What a part says that waits for its album's mention. `None` for the part that has the mention.
    pub held: Option<Message>,
}

impl Store {
    pub async fn keep_part(&self, address: &Address, sender: &UserId, part: &MessagePart) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO message_parts (conversation, sender, number, expires_at, body) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT DO NOTHING",
        );
        let query = query.bind(address.conversation().to_string()).bind(&**sender).bind(part.number);
        let expires_at = Time::now() + if part.held.is_some() { HELD_FOR } else { MENTION_LASTS };
        self.write(query.bind(expires_at.0).bind(encode(part)?)).await.map(drop)
    }

    pub async fn has_expired_parts(&self) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM message_parts WHERE expires_at < $1 LIMIT 1").bind(Time::now().0);
        Ok(query.fetch_optional(self.reader()).await?.is_some())
    }

    /// The sender's latest there, oldest first.
    pub async fn parts(&self, address: &Address, sender: &UserId) -> Result<Vec<MessagePart>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT body FROM message_parts WHERE conversation = $1 AND sender = $2 ORDER BY number DESC LIMIT 256",
        );
        let mut rows = query.bind(address.conversation().to_string()).bind(&**sender).fetch_all(self.reader()).await?;
        rows.reverse();
        decode_all(rows)
    }
}

impl Step {
    pub(super) async fn forget_parts(&mut self) -> Result<()> {
        // The two differ in a group that has a new id.
        let (first, present) = (self.conversation.id.to_string(), self.conversation.address.conversation().to_string());
        let query = sqlx::query("DELETE FROM message_parts WHERE conversation IN ($1, $2)").bind(first).bind(present);
        query.execute(self.connection().await?).await?;
        Ok(())
    }

    /// In every conversation. False if there were none.
    pub(super) async fn forget_parts_of(&mut self, sender: &UserId) -> Result<bool> {
        let query = sqlx::query("DELETE FROM message_parts WHERE sender = $1").bind(&**sender);
        Ok(query.execute(self.connection().await?).await?.rows_affected() > 0)
    }
}
