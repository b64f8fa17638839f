//! Messages of ours that are to be deleted on their platform. A row stays until that is done, so no crash forgets one.

use super::{Result, Step, Store, Wake, decode, encode, outbox::decode_body};
use crate::chat::{Address, ConversationId, MessageId, Outbound, Time};
use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::Query};
use std::time::Duration;

/// No deletion is put off for longer. One that seems to be has seen the clock set back, and is due.
pub const LONGEST_DELETION_WAIT: Duration = Duration::from_secs(300);

pub struct StaleMessage {
    pub id: MessageId,
    /// `None` if it cannot be read.
    pub address: Option<Address>,
    pub attempts: i64,
}

fn insert(
    conversation: &ConversationId,
    address: &Address,
    message: &MessageId,
) -> Result<Query<'static, Any, AnyArguments>> {
    let sql = "INSERT INTO stale_messages (conversation, message, address) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING";
    Ok(sqlx::query(sql).bind(conversation.to_string()).bind(message.to_string()).bind(encode(address)?))
}

impl Store {
    /// Has the message deleted. Nothing may be written into it afterwards.
    pub async fn discard_message(
        &self,
        conversation: &ConversationId,
        address: &Address,
        message: &MessageId,
    ) -> Result<()> {
        let query = insert(conversation, address, message)?;
        self.write(query).await?;
        self.bus().wake(Wake::Stale(conversation.clone()));
        Ok(())
    }

    /// Those that have a deletion due.
    pub async fn conversations_with_stale_messages(&self) -> Result<Vec<ConversationId>> {
        let sql = "SELECT DISTINCT conversation FROM stale_messages WHERE due <= $1 OR due > $2";
        let now = Time::now();
        let query = sqlx::query_scalar::<_, String>(sql).bind(now.0).bind((now + LONGEST_DELETION_WAIT).0);
        Ok(query.fetch_all(self.reader()).await?.into_iter().map(ConversationId::new).collect())
    }

    /// Those whose deletion is due.
    pub async fn stale_messages(&self, conversation: &ConversationId) -> Result<Vec<StaleMessage>> {
        let sql = "SELECT message, address, attempts FROM stale_messages
                   WHERE (due <= $1 OR due > $2) AND conversation = $3";
        let now = Time::now();
        let query = sqlx::query_as::<_, (String, String, i64)>(sql).bind(now.0).bind((now + LONGEST_DELETION_WAIT).0);
        let rows = query.bind(&**conversation).fetch_all(self.reader()).await?;
        let stale = rows.into_iter().map(|(id, address, attempts)| StaleMessage {
            id: MessageId::new(id),
            address: decode(&address).ok(),
            attempts,
        });
        Ok(stale.collect())
    }

    /// Counts a failed attempt.
    pub async fn postpone_deletion(&self, conversation: &ConversationId, id: &MessageId, wait: Duration) -> Result<()> {
        let sql =
            "UPDATE stale_messages SET attempts = attempts + 1, due = $3 WHERE conversation = $1 AND message = $2";
        self.write(sqlx::query(sql).bind(&**conversation).bind(&**id).bind((Time::now() + wait).0)).await.map(drop)
    }

    pub async fn end_deletion(&self, conversation: &ConversationId, id: &MessageId) -> Result<()> {
        let sql = "DELETE FROM stale_messages WHERE conversation = $1 AND message = $2";
        self.write(sqlx::query(sql).bind(&**conversation).bind(&**id)).await.map(drop)
    }
}

impl Step {
    /// As [`Store::discard_message`], in the step that lets go of the message.
    pub async fn discard_message(&mut self, address: &Address, message: &MessageId) -> Result<()> {
        let id = self.conversation.id.clone();
        let query = insert(&id, address, message)?;
        query.execute(self.connection().await?).await?;
        self.wake(Wake::Stale(id));
        Ok(())
    }

    /// For the step that erases the replies which were to end them.
    pub(super) async fn discard_previews_of_replies(&mut self) -> Result<()> {
        let sql = format!(
            "SELECT {} FROM outbox AS reply WHERE conversation = $1 AND parts_sent = 0 AND parked IS NULL",
            self.store.reply_body()
        );
        let query = sqlx::query_as::<_, (Option<Vec<u8>>,)>(AssertSqlSafe(sql)).bind(self.conversation.id.to_string());
        let bodies = query.fetch_all(self.connection().await?).await?;
        for (body,) in bodies {
            let reply = decode_body(body.as_deref()).ok();
            if let Some(Outbound { address, replaces: Some(preview), .. }) = &reply {
                self.discard_message(address, preview).await?;
            }
        }
        Ok(())
    }
}
