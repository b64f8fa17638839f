//! Replies that are owed, how far each has got, and the messages that cards live in.

use super::{Result, Store, Wake, decode, encode};
use crate::chat::{CardId, ConversationId, MessageId, Outbound, Time};
use sqlx::{Any, any::AnyArguments, query::Query};

/// The row that [`Store::about`] binds. A conversation that is erased and begun again uses its positions again.
macro_rules! this_reply {
    () => {
        " WHERE conversation = $1 AND position = $2 AND created_at = $3"
    };
}

/// The reply that a conversation is owed next.
pub struct OwedReply {
    pub conversation: ConversationId,
    pub position: i64,
    pub created_at: Time,
    pub message: Result<Outbound>,
    pub parts_sent: i64,
    /// Failed attempts at the next part.
    pub attempts: i64,
    /// Those of them that may have landed.
    pub unconfirmed: i64,
    pub due: Time,
    /// Nothing waited behind it when it was read.
    pub is_last: bool,
}

#[derive(Clone, Debug)]
pub struct ParkedReply {
    pub conversation: ConversationId,
    pub position: i64,
    pub created_at: Time,
    pub text: String,
    pub reason: String,
}

#[derive(Clone, Copy, Debug)]
pub struct OutboxCounts {
    pub owed: i64,
    pub parked: i64,
}

impl Store {
    /// Conversations whose next reply is due, and that no other live replica is sending.
    pub async fn due_replies(&self) -> Result<Vec<ConversationId>> {
        let query = sqlx::query_scalar::<_, String>(
            "SELECT conversation FROM outbox WHERE (conversation, position) IN
                 (SELECT conversation, MIN(position) FROM outbox WHERE parked IS NULL GROUP BY conversation)
             AND due <= $1 AND COALESCE(owner, '') NOT IN (SELECT id FROM replicas WHERE id <> $2)",
        );
        let ids = query.bind(Time::now().0).bind(self.replica()).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }

    pub async fn next_reply(&self, conversation: &ConversationId) -> Result<Option<OwedReply>> {
        let query = sqlx::query_as::<_, (i64, i64, String, i64, i64, i64, i64)>(
            "SELECT position, created_at, body, parts_sent, attempts, unconfirmed, due FROM outbox
             WHERE conversation = $1 AND parked IS NULL ORDER BY position LIMIT 2",
        );
        let mut rows = query.bind(&**conversation).fetch_all(self.reader()).await?.into_iter();
        Ok(rows.next().map(|(position, created_at, body, parts_sent, attempts, unconfirmed, due)| OwedReply {
            conversation: conversation.clone(),
            position,
            created_at: Time(created_at),
            message: decode(&body),
            parts_sent,
            attempts,
            unconfirmed,
            due: Time(due),
            is_last: rows.len() == 0,
        }))
    }

    /// Claims the reply for one attempt at its next part, which counts as unconfirmed until its outcome is stored.
    /// False if another replica has the reply, or has moved it on since it was read.
    pub async fn begin_attempt(&self, reply: &OwedReply) -> Result<bool> {
        let sql = concat!(
            "UPDATE outbox SET owner = $4, unconfirmed = unconfirmed + 1",
            this_reply!(),
            " AND parts_sent = $5 AND attempts = $6 AND unconfirmed = $7 AND parked IS NULL
              AND COALESCE(owner, '') NOT IN (SELECT id FROM replicas WHERE id <> $4)"
        );
        let query = Self::about(sql, reply).bind(self.replica());
        let query = query.bind(reply.parts_sent).bind(reply.attempts).bind(reply.unconfirmed);
        Ok(self.write(query).await? > 0)
    }

    /// Writes the reply's progress and due time back, and gives up the claim.
    pub async fn end_attempt(&self, reply: &OwedReply) -> Result<()> {
        let sql = concat!(
            "UPDATE outbox SET owner = NULL, parts_sent = $5, attempts = $6, unconfirmed = $7, due = $8",
            this_reply!(),
            " AND owner = $4"
        );
        let query = Self::about(sql, reply).bind(self.replica()).bind(reply.parts_sent);
        self.write(query.bind(reply.attempts).bind(reply.unconfirmed).bind(reply.due.0)).await.map(drop)
    }

    pub async fn remove_reply(&self, reply: &OwedReply) -> Result<()> {
        self.write(Self::about(concat!("DELETE FROM outbox", this_reply!()), reply)).await.map(drop)
    }

    pub async fn park_reply(&self, reply: &OwedReply, reason: &str) -> Result<()> {
        let sql = concat!("UPDATE outbox SET owner = NULL, unconfirmed = $4, parked = $5", this_reply!());
        self.write(Self::about(sql, reply).bind(reply.unconfirmed).bind(reason.replace('\0', ""))).await.map(drop)
    }

    fn about(sql: &'static str, reply: &OwedReply) -> Query<'static, Any, AnyArguments> {
        sqlx::query(sql).bind(reply.conversation.to_string()).bind(reply.position).bind(reply.created_at.0)
    }

    /// The counts, and the newest thousand parked replies, oldest first. One statement reads both, so that they agree.
    pub async fn survey_outbox(&self) -> Result<(OutboxCounts, Vec<ParkedReply>)> {
        let query = sqlx::query_as::<_, (i64, i64, String, i64, i64, String, Option<String>)>(
            "SELECT counts.owed, counts.parked, COALESCE(conversation, ''), COALESCE(position, 0),
                    COALESCE(created_at, 0), COALESCE(body, ''), outbox.parked
             FROM (SELECT COUNT(*) - COUNT(parked) AS owed, COUNT(parked) AS parked FROM outbox) AS counts
             LEFT JOIN outbox ON outbox.parked IS NOT NULL
             ORDER BY created_at DESC, position DESC LIMIT 1000",
        );
        let rows = query.fetch_all(self.reader()).await?;
        let (owed, parked) = rows.first().map_or((0, 0), |row| (row.0, row.1));
        let replies = rows.into_iter().rev().filter_map(|(_, _, conversation, position, created_at, body, reason)| {
            Some(ParkedReply {
                conversation: ConversationId::new(conversation),
                position,
                created_at: Time(created_at),
                text: decode::<Outbound>(&body).map_or(body, |message| message.text),
                // With nothing parked, the one row has only the counts.
                reason: reason?,
            })
        });
        Ok((OutboxCounts { owed, parked }, replies.collect()))
    }

    /// Owes one parked reply again, or all of them, and counts them.
    pub async fn retry_parked(&self, only: Option<(&ConversationId, i64)>) -> Result<u64> {
        let (conversation, position) = only.map_or(("", 0), |(conversation, position)| (&**conversation, position));
        let query = sqlx::query_scalar::<_, String>(
            "UPDATE outbox SET parked = NULL, attempts = 0, due = 0, unconfirmed = CASE WHEN unconfirmed > 0 THEN 1 ELSE 0 END
             WHERE parked IS NOT NULL AND ($1 = '' OR conversation = $1 AND position = $2) RETURNING conversation",
        );
        let revived = query.bind(conversation).bind(position).fetch_all(self.writer()).await?;
        revived.iter().for_each(|id| self.bus().wake(Wake::Reply(ConversationId::new(id))));
        Ok(revived.len() as u64)
    }

    pub async fn outbox_counts(&self) -> Result<OutboxCounts> {
        let query = sqlx::query_as("SELECT COUNT(*) - COUNT(parked), COUNT(parked) FROM outbox");
        let (owed, parked) = query.fetch_one(self.reader()).await?;
        Ok(OutboxCounts { owed, parked })
    }

    /// One message for each part of the card; none if it has not been sent.
    pub async fn card_messages(&self, conversation: &ConversationId, card: &CardId) -> Result<Vec<MessageId>> {
        let query = sqlx::query_scalar::<_, String>("SELECT message FROM cards WHERE conversation = $1 AND id = $2");
        let stored = query.bind(&**conversation).bind(&**card).fetch_optional(self.reader()).await?;
        stored.as_deref().map_or(Ok(Vec::new()), decode)
    }

    pub async fn save_card(&self, conversation: &ConversationId, card: &CardId, messages: &[MessageId]) -> Result<()> {
        let query = sqlx::query(
            "INSERT INTO cards (conversation, id, message) VALUES ($1, $2, $3)
             ON CONFLICT (conversation, id) DO UPDATE SET message = excluded.message",
        );
        self.write(query.bind(&**conversation).bind(&**card).bind(encode(&messages)?)).await.map(drop)
    }
}
