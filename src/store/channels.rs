//! What a channel must remember across restarts: chats that moved, and how far it has heard.

use super::{Result, Store};
use crate::chat::{Address, ChannelId, ChatId, MessageId};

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
        let delete = sqlx::query("DELETE FROM cards WHERE conversation = $1").bind(group.conversation().to_string());
        delete.execute(&mut *tx).await?;
        tx.commit().await.map(|()| true)
    }

    pub async fn former_chat(&self, address: &Address) -> Result<Option<ChatId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT former FROM moved_chats WHERE channel = $1 AND chat = $2");
        Ok(query.bind(&*address.channel).bind(&*address.chat).fetch_optional(self.reader()).await?.map(ChatId::new))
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
}
