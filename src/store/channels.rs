//! What a channel must remember across restarts: chats that moved, topics, how far it has heard, and deferred updates.

use super::{Origin, Result, Step, Store};
use crate::chat::{Address, ChannelId, ChatId, ConversationId, MessageId, RequestId, UserId};

/// For each channel.
const MOST_DEFERRED: i64 = 10_000;
const MOST_DEFERRED_IN_CHAT: i64 = MOST_DEFERRED / 2;

/// An update that is about to be deferred.
pub struct Deferral {
    pub conversation: Option<ConversationId>,
    pub request: Option<RequestId>,
    /// Who said it, if it was not said to the bot.
    pub speaker: Option<UserId>,
    pub body: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DeferOutcome {
    Stored,
    /// The chat has its share of the channel's places.
    ChatFull,
    ChannelFull,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeferredUpdate {
    pub position: i64,
    pub body: String,
}

impl Store {
    /// False if the move was known.
    pub async fn record_move(&self, channel: &ChannelId, former: &ChatId, chat: &ChatId) -> Result<bool> {
        let mut tx = self.transaction().await?;
        let insert =
            sqlx::query("INSERT INTO moved_chats (channel, chat, former) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        if insert.bind(&**channel).bind(&**chat).bind(&**former).execute(&mut *tx).await?.rows_affected() == 0 {
            return tx.abandon().await.map(|()| false);
        }
        // Messages stay behind, so a card's number would name another message in the new chat.
        let group = Address { channel: channel.clone(), chat: former.clone(), topic: None, is_group: true };
        let delete = sqlx::query(
            "DELETE FROM cards
             WHERE conversation IN (SELECT id FROM run_conversations WHERE home = $1 UNION ALL SELECT $1)",
        );
        delete.bind(group.conversation().to_string()).execute(&mut *tx).await?;
        tx.commit().await.map(|()| true)
    }

    pub async fn former_chat(&self, address: &Address) -> Result<Option<ChatId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT former FROM moved_chats WHERE channel = $1 AND chat = $2");
        Ok(query.bind(&*address.channel).bind(&*address.chat).fetch_optional(self.reader()).await?.map(ChatId::new))
    }

    pub async fn note_topic(&self, address: &Address) -> Result<()> {
        if self.knows_topic(address).await? {
            return Ok(());
        }
        let query = sqlx::query("INSERT INTO topics (id) VALUES ($1) ON CONFLICT DO NOTHING");
        self.write(query.bind(address.conversation().to_string())).await.map(drop)
    }

    pub async fn knows_topic(&self, address: &Address) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM topics WHERE id = $1").bind(address.conversation().to_string());
        Ok(query.fetch_optional(self.reader()).await?.is_some())
    }

    pub async fn heard_until(&self, channel: &ChannelId) -> Result<Option<MessageId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT message FROM heard WHERE channel = $1").bind(&**channel);
        Ok(query.fetch_optional(self.reader()).await?.map(MessageId::new))
    }

    pub async fn note_heard(&self, channel: &ChannelId, until: &MessageId) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO heard (channel, message) VALUES ($1, $2) ON CONFLICT (channel) DO UPDATE SET message = $2",
        );
        self.write(query.bind(&**channel).bind(&**until)).await.map(drop)
    }

    /// Stores all of them behind the chat's earlier ones, or none if there is no room.
    /// What someone says to others after their `/forget me` is left out.
    pub async fn defer(&self, channel: &ChannelId, chat: &ChatId, updates: Vec<Deferral>) -> Result<DeferOutcome> {
        self.check_format().await?;
        let mut tx = self.transaction().await?;
        let query = sqlx::query_as::<_, (i64, i64, i64)>(
            "SELECT (SELECT COUNT(*) FROM deferred_updates WHERE channel = $1), COUNT(*), COALESCE(MAX(position), 0)
             FROM deferred_updates WHERE channel = $1 AND chat = $2",
        );
        let (count, in_chat, last) = query.bind(&**channel).bind(&**chat).fetch_one(&mut *tx).await?;
        if in_chat + updates.len() as i64 > MOST_DEFERRED_IN_CHAT {
            return Ok(DeferOutcome::ChatFull);
        }
        if count + updates.len() as i64 > MOST_DEFERRED {
            return Ok(DeferOutcome::ChannelFull);
        }
        for (position, Deferral { conversation, request, speaker, body }) in (last + 1..).zip(updates) {
            let insert = sqlx::query(
                "INSERT INTO deferred_updates (channel, chat, position, conversation, request, body, speaker)
                 SELECT $1, $2, $3, $4, $5, $6, $7
                 WHERE NOT EXISTS (SELECT 1 FROM users WHERE id = $7 AND is_unheard <> 0)",
            );
            let (conversation, request) = (conversation.map(|id| id.to_string()), request.map(|id| id.to_string()));
            let insert = insert.bind(&**channel).bind(&**chat).bind(position).bind(conversation).bind(request);
            insert.bind(body).bind(speaker.map(|id| id.to_string())).execute(&mut *tx).await?;
        }
        tx.commit().await.map(|()| DeferOutcome::Stored)
    }

    pub async fn deferred_chats(&self, channel: &ChannelId) -> Result<Vec<ChatId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT DISTINCT chat FROM deferred_updates WHERE channel = $1");
        let chats = query.bind(&**channel).fetch_all(self.reader()).await?;
        Ok(chats.into_iter().map(ChatId::new).collect())
    }

    /// The oldest, a page of them at most.
    pub async fn deferred(&self, channel: &ChannelId, chat: &ChatId) -> Result<Vec<DeferredUpdate>> {
        let query = sqlx::query_as::<_, (i64, String)>(
            "SELECT position, body FROM deferred_updates WHERE channel = $1 AND chat = $2 ORDER BY position LIMIT 32",
        );
        let rows = query.bind(&**channel).bind(&**chat).fetch_all(self.reader()).await?;
        Ok(rows.into_iter().map(|(position, body)| DeferredUpdate { position, body }).collect())
    }

    /// The body is compared too: if `/forget` or another replica has removed the row, its position may be in use again.
    pub async fn remove_deferred(&self, channel: &ChannelId, chat: &ChatId, update: &DeferredUpdate) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM deferred_updates WHERE channel = $1 AND chat = $2 AND position = $3 AND body = $4",
        );
        let query = query.bind(&**channel).bind(&**chat).bind(update.position).bind(update.body.as_str());
        self.write(query).await.map(drop)
    }
}

impl Step {
    /// Deletes the conversation's deferred updates. If `origin` is one of them, those behind it are new, and stay.
    pub async fn forget_deferred(&mut self, origin: &Origin) -> Result<()> {
        let query = sqlx::query(
            "DELETE FROM deferred_updates WHERE conversation IN ($1, $2) AND NOT (conversation = $2 AND position >
             COALESCE((SELECT MIN(position) FROM deferred_updates WHERE request = $3), $4))",
        );
        // The two differ in a group that has a new id.
        let query = query.bind(self.conversation.id.to_string()).bind(origin.address.conversation().to_string());
        query.bind(&*origin.request).bind(i64::MAX).execute(self.connection().await?).await?;
        Ok(())
    }

    /// What they said to others, in every chat. False if there was nothing.
    pub(super) async fn forget_deferred_talk_of(&mut self, speaker: &UserId) -> Result<bool> {
        let query = sqlx::query("DELETE FROM deferred_updates WHERE speaker = $1").bind(&**speaker);
        Ok(query.execute(self.connection().await?).await?.rows_affected() > 0)
    }
}
