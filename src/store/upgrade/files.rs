//! Moves the table `blobs`, which has each file in one row, into `files` and `file_chunks`.

use crate::{
    chat::fresh_id,
    store::{
        Result,
        files::{CHUNK_BYTES, insert_chunk},
    },
};
use sqlx::{AnyConnection, Connection};

/// SQLite loads a whole value for any part of it, so a part is many chunks long.
const PART_BYTES: u64 = 32 * CHUNK_BYTES as u64;

/// Each blob's move is one transaction, so that it goes on after a kill, and beside another replica's.
pub(super) async fn move_blobs(connection: &mut AnyConnection, progress: &mut impl FnMut(u64)) -> Result<()> {
    let mut after = (String::new(), String::new());
    loop {
        let query = sqlx::query_as(
            "SELECT conversation, id, CAST(length(content) AS BIGINT) FROM blobs WHERE (conversation, id) > ($1, $2)
             ORDER BY conversation, id LIMIT 1",
        );
        let next: Option<(String, String, i64)> =
            query.bind(after.0).bind(after.1).fetch_optional(&mut *connection).await?;
        let Some((conversation, digest, size)) = next else { return Ok(()) };
        let mut tx = connection.begin().await?;
        if move_blob(&mut tx, &conversation, &digest, size.unsigned_abs()).await? {
            tx.commit().await?;
            progress(1);
        } else {
            tx.rollback().await?;
        }
        after = (conversation, digest);
    }
}

/// False if another process has moved it.
async fn move_blob(tx: &mut AnyConnection, conversation: &str, digest: &str, size: u64) -> Result<bool> {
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
        let part: Option<Vec<u8>> = query.fetch_optional(&mut *tx).await?;
        let Some(part) = part else { return Ok(false) };
        for chunk in part.chunks(CHUNK_BYTES) {
            insert_chunk(&row, start, chunk).execute(&mut *tx).await?;
            start += chunk.len() as u64;
        }
    }
    let query = sqlx::query("DELETE FROM blobs WHERE conversation = $1 AND id = $2");
    Ok(query.bind(conversation).bind(digest).execute(tx).await?.rows_affected() > 0)
}
