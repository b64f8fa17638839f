//! Adding a file to its thread, and making room for it among the old versions.

use super::{CHUNK_BYTES, ManifestEntry, insert_chunk};
use crate::{
    chat::{BlobId, ThreadId},
    store::{Result, Step, StoreError, Wake, encode},
};
use std::{collections::HashSet, sync::atomic::Ordering};

/// Old manifests keep one part in this many of the quota, so that a restore can still name the files that are gone.
const MANIFESTS_PART: u64 = 8;
const DIGEST_CHARS: usize = 64;

/// The number for a use, now, of a file of thread `$1`.
macro_rules! next_use {
    () => {
        "(SELECT COALESCE(MAX(last_use), 0) + 1 FROM files WHERE thread = $1)"
    };
}

pub(super) struct NewFile<'a> {
    pub row: &'a str,
    pub entry: &'a ManifestEntry,
    /// The end of its content, which is not stored yet. If that is all of it, the row is not either.
    pub tail: &'a [u8],
    pub is_manifest: bool,
}

struct Kept {
    row: String,
    size: u64,
    is_manifest: bool,
    is_needed: bool,
}

impl Step {
    /// False if it does not fit beside the files that are needed and those in `keep`. A manifest is always taken.
    pub(super) async fn add_file(&mut self, thread: &ThreadId, file: NewFile<'_>, keep: &[BlobId]) -> Result<bool> {
        let ManifestEntry { blob, size } = file.entry;
        if self.note_use(thread, blob).await? {
            return Ok(true);
        }
        if !self.make_room(thread, &file, keep).await? {
            return Ok(false);
        }
        let mut start = size - file.tail.len() as u64;
        let sql = if start == 0 {
            concat!(
                "INSERT INTO files (thread, conversation, id, digest, size, is_manifest, last_use)
                 VALUES ($1, $2, $3, $4, $5, $6, ",
                next_use!(),
                ")"
            )
        } else {
            concat!(
                "UPDATE files SET writer = NULL, digest = $4, size = $5, is_manifest = $6, last_use = ",
                next_use!(),
                " WHERE thread = $1 AND conversation = $2 AND id = $3"
            )
        };
        let query = sqlx::query(sql).bind(&**thread).bind(self.conversation.id.to_string()).bind(file.row);
        let query = query.bind(&**blob).bind(size.cast_signed()).bind(i64::from(file.is_manifest));
        // Another replica has taken this one for dead, and its chunks for garbage.
        if query.execute(self.connection().await?).await?.rows_affected() == 0 {
            return Err(StoreError::ClaimLost);
        }
        for chunk in file.tail.chunks(CHUNK_BYTES) {
            insert_chunk(file.row, start, chunk).execute(self.connection().await?).await?;
            start += chunk.len() as u64;
        }
        Ok(true)
    }

    /// Makes a file the last that the quota takes. False if the thread does not have it.
    pub(super) async fn note_use(&mut self, thread: &ThreadId, blob: &BlobId) -> Result<bool> {
        let sql = concat!(
            "UPDATE files SET last_use = ",
            next_use!(),
            " WHERE conversation = $2 AND digest = $3 AND thread = $1"
        );
        let query = sqlx::query(sql).bind(&**thread).bind(self.conversation.id.to_string()).bind(&**blob);
        Ok(query.execute(self.connection().await?).await?.rows_affected() > 0)
    }

    async fn make_room(&mut self, thread: &ThreadId, new: &NewFile<'_>, keep: &[BlobId]) -> Result<bool> {
        let quota = self.store.0.files.quota.load(Ordering::Relaxed);
        let query = sqlx::query_scalar("SELECT CAST(COALESCE(SUM(size), 0) AS BIGINT) FROM files WHERE thread = $1");
        let used: i64 = query.bind(&**thread).fetch_one(self.connection().await?).await?;
        if used.unsigned_abs() + new.entry.size <= quota {
            return Ok(true);
        }
        let mut needed = self.needed_files(thread).await?;
        needed.extend(keep.iter().cloned());
        let query = sqlx::query_as(
            "SELECT id, digest, size, is_manifest FROM files WHERE thread = $1 AND digest IS NOT NULL
             ORDER BY last_use DESC",
        );
        let rows: Vec<(String, String, i64, i64)> = query.bind(&**thread).fetch_all(self.connection().await?).await?;
        let Some(surplus) = surplus(&describe(rows, &needed), new, quota) else { return Ok(false) };
        for row in surplus {
            let query = sqlx::query("UPDATE files SET thread = '', digest = NULL WHERE id = $1").bind(row);
            query.execute(self.connection().await?).await?;
        }
        self.wake(Wake::Collect);
        Ok(true)
    }

    /// The workspace, and each file that a turn, a draft, the goal or an owed reply names.
    async fn needed_files(&mut self, thread: &ThreadId) -> Result<HashSet<BlobId>> {
        let query =
            sqlx::query_scalar(r#"SELECT body FROM outbox_bodies WHERE conversation = $1 AND body LIKE '%"blob"%'"#);
        let query = query.bind(self.conversation.id.to_string());
        let mut records: Vec<String> = query.fetch_all(self.connection().await?).await?;
        records.extend([encode(&self.conversation)?, encode(&self.conversation.turns)?]);
        let deliverables = self.conversation.goal().into_iter().flat_map(|goal| &goal.work.files);
        let mut needed: HashSet<_> = deliverables.map(|deliverable| deliverable.file.blob.clone()).collect();
        let current = self.current_manifest(thread).await?;
        if let Some((id, manifest)) = current {
            needed.extend(manifest.into_values().map(|entry| entry.blob).chain([id]));
        }
        for record in &records {
            needed.extend(digests_in(record));
        }
        Ok(needed)
    }
}

/// Read from the JSON's text, since only a run's gateway knows the shape of its notes.
fn digests_in(record: &str) -> impl Iterator<Item = BlobId> {
    let is_digest = |text: &&str| text.len() == DIGEST_CHARS && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    record.split('"').filter(is_digest).map(BlobId::new)
}

fn describe(rows: Vec<(String, String, i64, i64)>, needed: &HashSet<BlobId>) -> Vec<Kept> {
    let kept = rows.into_iter().map(|(row, digest, size, is_manifest)| Kept {
        row,
        size: size.unsigned_abs(),
        is_manifest: is_manifest != 0,
        is_needed: needed.contains(&BlobId::new(digest)),
    });
    kept.collect()
}

/// The rows that must go for `new` to fit, or `None` if it cannot. `files` has the most recently used first.
fn surplus(files: &[Kept], new: &NewFile<'_>, quota: u64) -> Option<Vec<String>> {
    let needed = |is_manifest: bool| -> u64 {
        files.iter().filter(|file| file.is_needed && file.is_manifest == is_manifest).map(|file| file.size).sum()
    };
    let content = needed(false) + new.entry.size;
    if content > quota && !new.is_manifest {
        return None;
    }
    let (mut room, mut surplus) = (quota.saturating_sub(content + needed(true)), Vec::new());
    for (is_manifest, most) in [(true, quota / MANIFESTS_PART), (false, quota)] {
        let (limit, mut total) = (room.min(most), 0);
        for file in files.iter().filter(|file| !file.is_needed && file.is_manifest == is_manifest) {
            total += file.size;
            if total <= limit {
                room -= file.size;
            } else {
                surplus.push(file.row.clone());
            }
        }
    }
    Some(surplus)
}
