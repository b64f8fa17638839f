//! Moves the table `blobs`, which has each file in one row, into `files` and `file_chunks`.

use super::progress::Progress;
use crate::{
    chat::fresh_id,
    i18n::{Lang, t},
    store::{
        Result,
        files::{CHUNK_BYTES, insert_chunk},
    },
};
use sqlx::{AnyConnection, Connection};

/// SQLite loads a whole value for any part of it, so a part is many chunks long.
const PART_BYTES: u64 = 32 * CHUNK_BYTES as u64;
/// A transaction takes no further file once it has this many, or a part's worth of bytes.
const PAGE: i64 = 100;

pub(super) async fn move_all(connection: &mut AnyConnection) -> Result<()> {
    let total: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM blobs").fetch_one(&mut *connection).await?;
    let (mut after, mut done, mut progress) = ((String::new(), String::new()), 0_u64, Progress::default());
    loop {
        let query = sqlx::query_as(
            "SELECT conversation, id, CAST(length(content) AS BIGINT) FROM blobs WHERE (conversation, id) > ($1, $2)
             ORDER BY conversation, id LIMIT $3",
        );
        let query = query.bind(after.0.as_str()).bind(after.1.as_str()).bind(PAGE);
        let blobs: Vec<(String, String, i64)> = query.fetch_all(&mut *connection).await?;
        if blobs.is_empty() {
            return Ok(());
        }
        let (mut tx, mut bytes) = (connection.begin().await?, 0);
        for (conversation, digest, size) in blobs {
            move_blob(&mut tx, &conversation, &digest, size.unsigned_abs()).await?;
            (after, done, bytes) = ((conversation, digest), done + 1, bytes + size.unsigned_abs());
            if bytes >= PART_BYTES {
                break;
            }
        }
        tx.commit().await?;
        progress.report(&t!(Lang::of_system(), "upgrade-files", done = done, total = total));
    }
}

async fn move_blob(tx: &mut AnyConnection, conversation: &str, digest: &str, size: u64) -> Result<()> {
    let row = fresh_id();
    let query = sqlx::query("INSERT INTO files (id, conversation, thread, digest, size) VALUES ($1, $2, $2, $3, $4)");
    query.bind(&row).bind(conversation).bind(digest).bind(size.cast_signed()).execute(&mut *tx).await?;
    let mut start = 0;
    while start < size {
        let query = sqlx::query_scalar(
            "SELECT substr(content, CAST($3 AS INTEGER), CAST($4 AS INTEGER)) FROM blobs
             WHERE conversation = $1 AND id = $2",
        );
        let query = query.bind(conversation).bind(digest).bind(start.cast_signed() + 1).bind(PART_BYTES.cast_signed());
        let part: Vec<u8> = query.fetch_one(&mut *tx).await?;
        for chunk in part.chunks(CHUNK_BYTES) {
            insert_chunk(&row, start, chunk).execute(&mut *tx).await?;
            start += chunk.len() as u64;
        }
    }
    let query = sqlx::query("DELETE FROM blobs WHERE conversation = $1 AND id = $2");
    query.bind(conversation).bind(digest).execute(tx).await?;
    Ok(())
}
