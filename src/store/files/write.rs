//! Saving a file as it arrives: a commit for each full chunk, and a step that makes it the thread's.

use super::{CHUNK_BYTES, Manifest, ManifestEntry, id_of, insert_chunk, quota::NewFile};
use crate::{
    chat::{BlobId, ConversationId, File, ThreadId, fresh_id, mime_of},
    store::{Result, Step, Store, StoreError, Wake},
};
use bytes::Bytes;
use futures_util::{Stream, StreamExt};
use sha2::{Digest, Sha256};
use std::{pin::pin, sync::atomic::Ordering};

#[derive(Debug, thiserror::Error)]
pub enum SaveError<E> {
    #[error("{0}")]
    Source(E),
    #[error("the thread's quota is taken up by files that are still needed")]
    OverQuota,
    #[error("the disk is nearly full")]
    DiskFull,
}

/// Saves files that belong together, such as one message's: none of them makes room for a later one.
///
/// If the thread is erased meanwhile, a save keeps nothing and gives [`StoreError::ClaimLost`].
pub struct FileWriter<'a> {
    store: &'a Store,
    conversation: &'a ConversationId,
    thread: &'a ThreadId,
    saved: Vec<BlobId>,
}

/// A file under way. What has been stored of it is collected unless it is finished.
struct Partial {
    store: Store,
    row: String,
    hasher: Sha256,
    stored: u64,
    /// What comes after the stored chunks.
    tail: Vec<u8>,
}

impl Store {
    /// The thread must have been committed.
    pub fn file_writer<'a>(&'a self, conversation: &'a ConversationId, thread: &'a ThreadId) -> FileWriter<'a> {
        FileWriter { store: self, conversation, thread, saved: Vec::new() }
    }
}

impl FileWriter<'_> {
    /// Saves a file under a name that is safe as one part of a path.
    pub async fn save_file<E>(
        &mut self,
        name: &str,
        mime: Option<&str>,
        content: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<Result<File, SaveError<E>>> {
        let last_part = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
        let name = if last_part.trim_matches(['.', ' ']).is_empty() { "file".to_owned() } else { last_part };
        let mime = mime_of(&name, mime.map(str::to_owned));
        Ok(self.save(content).await?.map(|ManifestEntry { blob, size }| File { blob, name, mime, size, source: None }))
    }

    /// It holds one chunk, and no connection while it waits for more.
    pub async fn save<E>(
        &mut self,
        content: impl Stream<Item = Result<Bytes, E>>,
    ) -> Result<Result<ManifestEntry, SaveError<E>>> {
        let (store, row) = (self.store.clone(), fresh_id());
        let mut file = Partial { store, row, hasher: Sha256::new(), stored: 0, tail: Vec::new() };
        let mut content = pin!(content);
        while let Some(piece) = content.next().await {
            let mut piece = match piece {
                Ok(piece) => piece,
                Err(error) => return Ok(Err(SaveError::Source(error))),
            };
            while !piece.is_empty() {
                if file.tail.len() == CHUNK_BYTES {
                    if let Some(refusal) = self.refusal(&file).await {
                        return Ok(Err(refusal));
                    }
                    self.store_tail(&mut file).await?;
                }
                let part = piece.split_to(piece.len().min(CHUNK_BYTES - file.tail.len()));
                file.hasher.update(&part);
                file.tail.extend_from_slice(&part);
            }
        }
        if let Some(refusal) = self.refusal(&file).await {
            return Ok(Err(refusal));
        }
        Ok(self.finish(file).await?.ok_or(SaveError::OverQuota))
    }

    /// The manifest takes effect only when a step makes it the thread's.
    pub async fn save_manifest(&self, manifest: &Manifest) -> Result<BlobId> {
        let mut step = self.step().await?;
        let id = step.add_manifest(self.thread, manifest).await?;
        step.commit().await.map(|()| id)
    }

    async fn refusal<E>(&self, file: &Partial) -> Option<SaveError<E>> {
        if file.size() > self.store.0.files.quota.load(Ordering::Relaxed) {
            return Some(SaveError::OverQuota);
        }
        let disk = self.store.0.disk.as_ref()?;
        (!disk.has_room_for(0).await).then_some(SaveError::DiskFull)
    }

    async fn store_tail(&self, file: &mut Partial) -> Result<()> {
        let store = self.store;
        let _place = store.0.files.writes.acquire().await;
        if file.stored == 0 {
            store.0.files.unfinished.lock().insert(file.row.clone());
            let query = sqlx::query("INSERT INTO files (id, conversation, thread, writer) VALUES ($1, $2, $3, $4)");
            let query = query.bind(&file.row).bind(&**self.conversation).bind(&**self.thread).bind(store.replica());
            store.write(query).await?;
        }
        if store.write(insert_chunk(&file.row, file.stored, &file.tail)).await? == 0 {
            return Err(StoreError::ClaimLost);
        }
        file.stored = file.size();
        file.tail.clear();
        Ok(())
    }

    /// `None` if no room can be made for it.
    async fn finish(&mut self, file: Partial) -> Result<Option<ManifestEntry>> {
        let (store, entry) = (self.store, ManifestEntry { blob: id_of(file.hasher.clone()), size: file.size() });
        let _place = store.0.files.writes.acquire().await;
        let mut step = self.step().await?;
        let new = NewFile { row: &file.row, entry: &entry, tail: &file.tail, is_manifest: false };
        if !step.add_file(self.thread, new, &self.saved).await? {
            return Ok(None);
        }
        step.commit().await?;
        self.saved.push(entry.blob.clone());
        Ok(Some(entry))
    }

    /// The conversation's lock orders a save and an erasure.
    async fn step(&self) -> Result<Step> {
        let mut step = self.store.step(self.conversation).await?.ok_or(StoreError::ClaimLost)?;
        let found = step.thread(self.thread).await.map(|_| ());
        match found {
            Err(StoreError::Missing(_)) => Err(StoreError::ClaimLost),
            found => found.map(|()| step),
        }
    }
}

impl Partial {
    fn size(&self) -> u64 {
        self.stored + self.tail.len() as u64
    }
}

impl Drop for Partial {
    fn drop(&mut self) {
        // After a file that was finished, the collector has SQLite's log to empty.
        if self.store.0.files.unfinished.lock().remove(&self.row) {
            self.store.bus().wake(Wake::Collect);
        }
    }
}
