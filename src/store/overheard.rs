//! The window of what a group's members said to each other, and of what was forwarded.

use super::{Inheritable, Result, Step, decode_all, encode};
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
    /// It was said to the bot, so its own conversation's history has it.
    #[serde(default)]
    pub is_addressed: bool,
    #[serde(default)]
    pub sent_at: Time,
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
            is_addressed: false,
            sent_at: Time::now(),
        }
    }
}

impl Step {
    /// Oldest first, beginning with what it has of its parent's.
    pub async fn discussion(&mut self, since: Time) -> Result<Vec<Overheard>> {
        let mut talk = self.inherited_talk(since).await?;
        talk.extend(self.window(self.conversation.id.clone(), since, 0).await?);
        Ok(talk)
    }

    /// The part of the discussion that the agent has not had, which from now on counts as told.
    pub async fn take_untold(&mut self, since: Time) -> Result<Vec<Overheard>> {
        let (id, told, heard) =
            (self.conversation.id.clone(), self.conversation.told_up_to, self.conversation.messages_heard);
        self.conversation.told_up_to = Some(heard);
        let mut talk = if told.is_none() { self.inherited_talk(since).await? } else { Vec::new() };
        let own = self.window(id, since, told.unwrap_or(0)).await?;
        talk.extend(own.into_iter().filter(|heard| !heard.is_addressed));
        Ok(talk)
    }

    async fn inherited_talk(&mut self, since: Time) -> Result<Vec<Overheard>> {
        let Some(branch) = self.conversation.branch.clone().filter(|_| self.conversation.is_listening) else {
            return Ok(Vec::new());
        };
        let mut talk = self.window(branch.parent, since, 0).await?;
        talk.retain(|heard| heard.sent_at <= branch.at);
        Ok(talk)
    }

    async fn window(&mut self, id: ConversationId, since: Time, after: i64) -> Result<Vec<Overheard>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT body FROM overheard WHERE conversation = $1 AND created_at >= $2 AND position > $3 ORDER BY position",
        );
        decode_all(query.bind(id.to_string()).bind(since.0).bind(after).fetch_all(self.connection().await?).await?)
    }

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
        let listener = self.conversation.source_of(Inheritable::Listening).filter(|_| self.conversation.is_listening);
        let listener = listener.map(|listener| listener.to_string());
        let query = sqlx::query(
            "INSERT INTO overheard (conversation, position, speaker, created_at, body, listener)
             VALUES ($1, $2, $3, $4, $5, $6)",
        );
        let query = query.bind(&id).bind(self.conversation.messages_heard).bind(&**speaker).bind(Time::now().0);
        query.bind(encode(message)?).bind(listener).execute(self.connection().await?).await?;
        let trim = sqlx::query(
            "DELETE FROM overheard WHERE conversation = $1 AND position <=
             (SELECT position FROM overheard WHERE conversation = $1 ORDER BY position DESC LIMIT 1 OFFSET $2)",
        );
        trim.bind(id).bind(limit as i64).execute(self.connection().await?).await?;
        Ok(true)
    }

    /// Also what its branches have kept because it was listening.
    pub async fn clear_overheard(&mut self) -> Result<()> {
        let query = sqlx::query("DELETE FROM overheard WHERE conversation = $1 OR listener = $1");
        let query = query.bind(self.conversation.id.to_string());
        if query.execute(self.connection().await?).await?.rows_affected() > 0 {
            self.wipe_traces();
        }
        Ok(())
    }

    /// In every conversation.
    pub async fn unhear(&mut self, speaker: &UserId) -> Result<()> {
        let had_parts = self.forget_parts_of(speaker).await?;
        let had_deferred = self.forget_deferred_talk_of(speaker).await?;
        let query = sqlx::query("DELETE FROM overheard WHERE speaker = $1").bind(&**speaker);
        if query.execute(self.connection().await?).await?.rows_affected() > 0 || had_parts || had_deferred {
            self.wipe_traces();
        }
        Ok(())
    }
}
