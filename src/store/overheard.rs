//! The window of what a group's members said to each other, and of what was forwarded.

use super::{Result, Step, Store, decode_all, encode};
use crate::chat::*;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Overheard {
    pub message_id: Option<MessageId>,
    pub speaker: String,
    /// Who wrote or forwarded it, where that was recorded.
    pub sender: Option<Sender>,
    pub text: String,
    pub attachments: Vec<Attachment>,
    /// Its author may use the bot.
    pub is_trusted: bool,
}

impl Overheard {
    /// Each message is cut, so that the window is bounded in size too. Who wrote a forward is not known for sure.
    pub fn of(message: &Message, message_id: Option<MessageId>, sender: &Sender, may_use_bot: bool) -> Self {
        Self {
            message_id,
            speaker: message.forwarded_from.clone().unwrap_or_else(|| sender.name.clone()),
            sender: Some(sender.clone()),
            text: clip(&message.text, 4096),
            attachments: message.attachments.clone(),
            is_trusted: may_use_bot && message.forwarded_from.is_none(),
        }
    }
}

impl Store {
    /// Oldest first.
    pub async fn overheard(&self, conversation: &ConversationId, since: Time) -> Result<Vec<Overheard>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM overheard WHERE conversation = $1 AND created_at >= $2 ORDER BY position",
        );
        decode_all(query.bind(&**conversation).bind(since.0).fetch_all(self.reader()).await?)
    }
}

impl Step {
    /// Adds to the window, which keeps the newest `limit` messages. `false` if `request` was overheard before.
    pub async fn overhear(
        &mut self,
        request: &RequestId,
        speaker: &UserId,
        message: &Overheard,
        limit: usize,
    ) -> Result<bool> {
        // Apart from the request's own id, since a part of an album may come again once its mention has arrived.
        if !self.is_first(&format!("overheard:{request}")).await? {
            return Ok(false);
        }
        self.conversation.messages_heard += 1;
        let id = self.conversation.id.to_string();
        let query = sqlx::query(
            "INSERT INTO overheard (conversation, position, speaker, created_at, body) VALUES ($1, $2, $3, $4, $5)",
        );
        let query = query.bind(&id).bind(self.conversation.messages_heard).bind(&**speaker).bind(Time::now().0);
        query.bind(encode(message)?).execute(self.connection().await?).await?;
        let trim = sqlx::query(
            "DELETE FROM overheard WHERE conversation = $1 AND position <=
             (SELECT position FROM overheard WHERE conversation = $1 ORDER BY position DESC LIMIT 1 OFFSET $2)",
        );
        trim.bind(id).bind(limit as i64).execute(self.connection().await?).await?;
        Ok(true)
    }

    /// False if the window was empty.
    pub async fn clear_overheard(&mut self) -> Result<bool> {
        let query = sqlx::query("DELETE FROM overheard WHERE conversation = $1").bind(self.conversation.id.to_string());
        if query.execute(self.connection().await?).await?.rows_affected() == 0 {
            return Ok(false);
        }
        self.wipe_traces_later().await.map(|()| true)
    }

    /// In every conversation.
    pub async fn unhear(&mut self, speaker: &UserId) -> Result<()> {
        let had_parts = self.forget_parts_of(speaker).await?;
        let query = sqlx::query("DELETE FROM overheard WHERE speaker = $1").bind(&**speaker);
        if query.execute(self.connection().await?).await?.rows_affected() == 0 && !had_parts {
            return Ok(());
        }
        self.wipe_traces().await
    }
}
