//! Replies that are owed, and how far each has got.

use super::{Dialect, Result, Store, StoreError, Wake};
use crate::chat::{ConversationId, Outbound, Time, clip};
use futures_util::TryStreamExt;
use sqlx::{Any, AssertSqlSafe, any::AnyArguments, query::Query};
use std::{sync::Arc, time::Duration};

/// How many characters of a parked reply are listed.
const EXCERPT: usize = 1000;
const COUNTS: &str = "SELECT (SELECT COUNT(*) FROM outbox WHERE parked IS NULL) AS owed,
                             (SELECT COUNT(*) FROM outbox WHERE parked IS NOT NULL) AS parked";

/// The row that [`Store::about`] binds. A conversation that is erased and begun again uses its positions again.
macro_rules! this_reply {
    () => {
        " WHERE conversation = $1 AND position = $2 AND created_at = $3"
    };
}
pub(super) use this_reply;

/// The reply that a conversation is owed next.
pub struct OwedReply {
    pub conversation: ConversationId,
    pub position: i64,
    pub created_at: Time,
    pub message: Result<Arc<Outbound>>,
    pub parts_sent: i64,
    /// Failed attempts at the next part.
    pub attempts: i64,
    /// Those of them that may have landed.
    pub unconfirmed: i64,
    /// What was left of its wait when it was read.
    pub wait: Duration,
    /// Nothing waited behind it when it was read.
    pub is_last: bool,
    /// Its step has booked and claimed the first attempt.
    pub is_claimed: bool,
}

#[derive(Clone, Debug)]
pub struct ParkedReply {
    pub conversation: ConversationId,
    pub position: i64,
    pub created_at: Time,
    /// Only its start.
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
            "SELECT conversation FROM (
                 SELECT conversation, position, owner FROM outbox WHERE parked IS NULL AND due <= $1
                 UNION SELECT conversation, position, owner FROM outbox WHERE waiting_since > $1
             ) AS ready
             WHERE position =
                 (SELECT MIN(position) FROM outbox WHERE conversation = ready.conversation AND parked IS NULL)
             AND COALESCE(owner, '') NOT IN (SELECT id FROM replicas WHERE id <> $2)",
        );
        let ids = query.bind(Time::now().0).bind(self.replica()).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }

    pub async fn owes_reply(&self, conversation: &ConversationId) -> Result<bool> {
        let query = sqlx::query(
            "SELECT position FROM outbox WHERE conversation = $1 AND parked IS NULL ORDER BY position LIMIT 1",
        );
        Ok(query.bind(&**conversation).fetch_optional(self.reader()).await?.is_some())
    }

    pub async fn next_reply(&self, conversation: &ConversationId) -> Result<Option<OwedReply>> {
        let sql = format!(
            "SELECT position, created_at, parts_sent, attempts, unconfirmed, COALESCE(waiting_since, 0), due,
                    (SELECT MAX(position) FROM outbox WHERE conversation = $1 AND parked IS NULL), {body}
             FROM outbox AS reply WHERE conversation = $1
             AND position = (SELECT MIN(position) FROM outbox WHERE conversation = $1 AND parked IS NULL)",
            body = self.reply_body()
        );
        let query = sqlx::query_as::<_, (i64, i64, i64, i64, i64, i64, i64, i64, Option<Vec<u8>>)>(AssertSqlSafe(sql));
        let Some((position, created_at, parts_sent, attempts, unconfirmed, waiting_since, due, last, body)) =
            query.bind(&**conversation).fetch_optional(self.reader()).await?
        else {
            return Ok(None);
        };
        let now = Time::now();
        Ok(Some(OwedReply {
            conversation: conversation.clone(),
            position,
            created_at: Time(created_at),
            message: decode_body(body.as_deref()).map(Arc::new),
            parts_sent,
            attempts,
            unconfirmed,
            // A wait that has yet to begin means that the clock was set back.
            wait: if Time(waiting_since) > now { Duration::ZERO } else { Time(due).since(now) },
            is_last: position == last,
            is_claimed: false,
        }))
    }

    /// The body of the row called `reply`. It is read as bytes, since damaged text would fail the whole query.
    pub(super) fn reply_body(&self) -> String {
        let bytes = match self.0.dialect {
            Dialect::Sqlite => "CAST(body AS BLOB)",
            Dialect::Postgres => "convert_to(body, 'UTF8')",
        };
        format!(
            "(SELECT {bytes} FROM outbox_bodies WHERE conversation = reply.conversation AND position = reply.position)"
        )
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

    /// Writes the reply's progress back, makes it due after `wait`, and gives up the claim.
    pub async fn end_attempt(&self, reply: &OwedReply, wait: Duration) -> Result<()> {
        let sql = concat!(
            "UPDATE outbox SET owner = NULL, parts_sent = $5, attempts = $6, unconfirmed = $7,
             waiting_since = NULLIF($8, 0), due = $9",
            this_reply!(),
            " AND owner = $4"
        );
        let (since, due) = span(wait);
        let query = Self::about(sql, reply).bind(self.replica()).bind(reply.parts_sent);
        self.write(query.bind(reply.attempts).bind(reply.unconfirmed).bind(since).bind(due)).await.map(drop)
    }

    /// Makes the reply due after `wait`, without an attempt.
    pub async fn postpone_reply(&self, reply: &OwedReply, wait: Duration) -> Result<()> {
        let sql =
            concat!("UPDATE outbox SET waiting_since = NULLIF($4, 0), due = $5", this_reply!(), " AND parked IS NULL");
        let (since, due) = span(wait);
        self.write(Self::about(sql, reply).bind(since).bind(due)).await.map(drop)
    }

    pub async fn remove_reply(&self, reply: &OwedReply) -> Result<()> {
        self.write(Self::about(concat!("DELETE FROM outbox", this_reply!()), reply)).await.map(drop)
    }

    pub(super) fn about(sql: &'static str, reply: &OwedReply) -> Query<'static, Any, AnyArguments> {
        sqlx::query(sql).bind(reply.conversation.to_string()).bind(reply.position).bind(reply.created_at.0)
    }

    /// The counts, and the newest thousand parked replies, oldest first. One statement reads both, so that they agree.
    pub async fn survey_outbox(&self) -> Result<(OutboxCounts, Vec<ParkedReply>)> {
        let sql = format!(
            "SELECT counts.owed, counts.parked, COALESCE(conversation, ''), COALESCE(position, 0),
                    COALESCE(created_at, 0), reply.parked, {body}
             FROM ({COUNTS}) AS counts LEFT JOIN (
                 SELECT conversation, position, created_at, parked FROM outbox WHERE parked IS NOT NULL
                 ORDER BY created_at DESC, position DESC LIMIT 1000
             ) AS reply ON TRUE",
            body = self.reply_body()
        );
        let query =
            sqlx::query_as::<_, (i64, i64, String, i64, i64, Option<String>, Option<Vec<u8>>)>(AssertSqlSafe(sql));
        // Row by row and sorted afterwards, so that the bodies are not all held at once.
        let mut rows = query.fetch(self.reader());
        let (mut counts, mut replies) = (OutboxCounts { owed: 0, parked: 0 }, Vec::new());
        while let Some((owed, parked, conversation, position, created_at, reason, body)) = rows.try_next().await? {
            counts = OutboxCounts { owed, parked };
            // With nothing parked, the one row has only the counts.
            let Some(reason) = reason else { continue };
            let text = match decode_body(body.as_deref()) {
                Ok(message) => clip(&message.text, EXCERPT),
                Err(_) => clip(&String::from_utf8_lossy(&body.unwrap_or_default()), EXCERPT),
            };
            let (conversation, created_at) = (ConversationId::new(conversation), Time(created_at));
            replies.push(ParkedReply { conversation, position, created_at, text, reason });
        }
        replies.sort_by_key(|reply| (reply.created_at, reply.position));
        Ok((counts, replies))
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
        let (owed, parked) = sqlx::query_as(COUNTS).fetch_one(self.reader()).await?;
        Ok(OutboxCounts { owed, parked })
    }
}

pub(super) fn decode_body(body: Option<&[u8]>) -> Result<Outbound> {
    Ok(serde_json::from_slice(body.ok_or(StoreError::Missing("the reply's text"))?)?)
}

/// The start and the end of a wait that begins now. Both are 0 for none, so that no clock can hold it up.
fn span(wait: Duration) -> (i64, i64) {
    let now = Time::now();
    if wait.is_zero() { (0, 0) } else { (now.0, (now + wait).0) }
}
