//! Reading a page at a time, for the API and the console.

use super::{Checkpoint, Conversation, Result, Store, Thread, decode, decode_all, paging::page_by, titles::containing};
use crate::chat::*;
use sqlx::AssertSqlSafe;

/// A place in the list of conversations, which runs from the most recently active to the least.
#[derive(Clone, Debug)]
pub struct Bookmark {
    pub updated_at: Time,
    pub id: ConversationId,
}

impl Store {
    /// The conversations after `from`, of one channel or of all, each with its place. With `named`, only those that
    /// have it in a name or in their id.
    pub async fn conversations_after(
        &self,
        channel: Option<&str>,
        named: Option<&str>,
        from: Option<&Bookmark>,
        limit: i64,
    ) -> Result<Vec<(Bookmark, Conversation)>> {
        let (updated_at, id) = from.map_or((i64::MAX, ""), |from| (from.updated_at.0, &*from.id));
        // One statement for all would use no index.
        let of_channel = if channel.is_some() { "channel = $1" } else { "$1 = ''" };
        let of_name = if named.is_some() {
            "(LOWER(id) LIKE $5 ESCAPE '!'
              OR id IN (SELECT conversation FROM conversation_names WHERE folded LIKE $5 ESCAPE '!'))"
        } else {
            "$5 = ''"
        };
        let sql = format!(
            "SELECT updated_at, id FROM conversations WHERE {of_channel} AND {of_name} AND {}",
            page_by("updated_at")
        );
        let query = sqlx::query_as::<_, (i64, String)>(AssertSqlSafe(sql))
            .bind(channel.unwrap_or_default())
            .bind(updated_at)
            .bind(id)
            .bind(limit)
            .bind(named.map(containing).unwrap_or_default());
        let mut page = Vec::new();
        for (updated_at, id) in query.fetch_all(self.reader()).await? {
            let bookmark = Bookmark { updated_at: Time(updated_at), id: ConversationId::new(id) };
            page.extend(self.conversation(&bookmark.id).await?.map(|conversation| (bookmark, conversation)));
        }
        Ok(page)
    }

    /// The checkpoints after number `after`, oldest first, each with the entry that was written last before it.
    pub async fn checkpoints_after(&self, thread: &Thread, after: i64, limit: i64) -> Result<Vec<(i64, Checkpoint)>> {
        let sql = "SELECT body FROM checkpoints WHERE thread = $1 AND number > $2 ORDER BY number LIMIT $3";
        let query = sqlx::query_scalar(sql).bind(&*thread.id).bind(after).bind(limit);
        let checkpoints: Vec<Checkpoint> = decode_all(query.fetch_all(self.reader()).await?)?;
        let mut placed = Vec::with_capacity(checkpoints.len());
        for checkpoint in checkpoints {
            placed.push((self.entry_before(thread, &checkpoint).await?, checkpoint));
        }
        Ok(placed)
    }

    async fn entry_before(&self, thread: &Thread, checkpoint: &Checkpoint) -> Result<i64> {
        if let Some(seq) = checkpoint.last_seq {
            return Ok(seq);
        }
        let sql = "SELECT seq FROM messages WHERE thread = $1 AND seq > $2 AND created_at >= $3 ORDER BY seq LIMIT 1";
        let query =
            sqlx::query_scalar::<_, i64>(sql).bind(&*thread.id).bind(checkpoint.view.head).bind(checkpoint.at.0);
        Ok(query.fetch_optional(self.reader()).await?.map_or(thread.last_seq, |next| next - 1))
    }

    /// The newest checkpoint that was taken before entry `seq` was written; 0 if there was none.
    pub async fn checkpoint_before(&self, thread: &Thread, seq: i64) -> Result<i64> {
        let (mut low, mut high) = (0, thread.last_checkpoint);
        while low < high {
            let middle = low + (high - low) / 2;
            let next = self.checkpoints_after(thread, middle, 1).await?;
            if next.first().is_some_and(|(written, _)| *written < seq) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        Ok(low)
    }

    /// The newest entry that had been written by `time`; 0 if there was none.
    pub async fn newest_entry_at(&self, thread: &ThreadId, time: Time) -> Result<i64> {
        let sql = "SELECT seq FROM messages WHERE thread = $1 AND created_at <= $2 ORDER BY seq DESC LIMIT 1";
        Ok(sqlx::query_scalar(sql).bind(&**thread).bind(time.0).fetch_optional(self.reader()).await?.unwrap_or(0))
    }

    pub async fn approval(&self, conversation: &ConversationId, id: &str) -> Result<Option<Approval>> {
        let query = sqlx::query_scalar::<_, String>("SELECT body FROM approvals WHERE id = $1 AND conversation = $2");
        let body = query.bind(id).bind(&**conversation).fetch_optional(self.reader()).await?;
        body.as_deref().map(decode).transpose()
    }

    /// The approval that was asked for last before `since`, and all later ones, oldest first.
    pub async fn approvals(&self, conversation: &ConversationId, since: Time) -> Result<Vec<Approval>> {
        self.approvals_until(conversation, since, Time(i64::MAX)).await
    }

    /// As [`Self::approvals`], without those that were asked for after `until`.
    pub async fn approvals_until(
        &self,
        conversation: &ConversationId,
        since: Time,
        until: Time,
    ) -> Result<Vec<Approval>> {
        let query = sqlx::query_scalar(
            "SELECT body FROM approvals WHERE conversation = $1 AND created_at >= COALESCE(
                (SELECT MAX(created_at) FROM approvals WHERE conversation = $1 AND created_at < $2), $2)
             AND created_at <= $3 ORDER BY created_at, id",
        );
        decode_all(query.bind(&**conversation).bind(since.0).bind(until.0).fetch_all(self.reader()).await?)
    }

    /// The `size` approvals after a time and an id, oldest first; and the last one's time and id, if more follow.
    pub async fn approvals_after(
        &self,
        conversation: &ConversationId,
        only_pending: bool,
        after: (Time, String),
        size: u16,
    ) -> Result<(Vec<Approval>, Option<(Time, String)>)> {
        let sql = if only_pending {
            "SELECT created_at, id, body FROM approvals WHERE conversation = $1 AND pending = 1
             AND (created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT $4"
        } else {
            "SELECT created_at, id, body FROM approvals WHERE conversation = $1
             AND (created_at, id) > ($2, $3) ORDER BY created_at, id LIMIT $4"
        };
        let query = sqlx::query_as(sql).bind(&**conversation).bind(after.0.0).bind(after.1).bind(i64::from(size) + 1);
        let mut rows: Vec<(i64, String, String)> = query.fetch_all(self.reader()).await?;
        let has_more = rows.len() > usize::from(size);
        rows.truncate(usize::from(size));
        let next = rows.last().filter(|_| has_more).map(|(at, id, _)| (Time(*at), id.clone()));
        Ok((decode_all(rows.into_iter().map(|(_, _, body)| body).collect())?, next))
    }

    /// Oldest first.
    pub async fn pending_approvals_in(&self, conversation: &ConversationId) -> Result<Vec<Approval>> {
        let sql = "SELECT body FROM approvals WHERE conversation = $1 AND pending = 1 ORDER BY created_at, id";
        decode_all(sqlx::query_scalar(sql).bind(&**conversation).fetch_all(self.reader()).await?)
    }

    /// The conversation of each approval that waits, oldest first.
    pub async fn awaiting_approval(&self, limit: i64) -> Result<Vec<ConversationId>> {
        let sql = "SELECT conversation FROM approvals WHERE pending = 1 ORDER BY created_at, id LIMIT $1";
        let ids: Vec<String> = sqlx::query_scalar(sql).bind(limit).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }

    /// The audit chains after the one named, as their conversations and names, in that order.
    pub async fn chains_after(&self, conversation: &str, chain: &str, limit: i64) -> Result<Vec<(String, String)>> {
        let query = sqlx::query_as(
            "SELECT conversation, chain FROM audit_chains WHERE (conversation, chain) > ($1, $2)
             ORDER BY conversation, chain LIMIT $3",
        );
        Ok(query.bind(conversation).bind(chain).bind(limit).fetch_all(self.reader()).await?)
    }

    /// Turns that are running or waiting to, in all conversations.
    pub async fn queue_depth(&self) -> Result<i64> {
        let sql = "SELECT CAST(COALESCE(SUM(queued), 0) AS BIGINT) FROM conversations WHERE queued > 0";
        Ok(sqlx::query_scalar(sql).fetch_one(self.reader()).await?)
    }
}
