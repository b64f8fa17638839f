//! Reading a file: a chunk at a time, or whole within the memory budget.

use super::{Manifest, MemoryShare, reserve_memory};
use crate::{
    chat::{BlobId, ConversationId},
    store::{Result, Store, StoreError},
};
use bytes::Bytes;
use futures_util::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use sqlx::{Any, Executor};
use std::fmt;

const GONE: StoreError = StoreError::Missing("the file");

/// One row of conversation `$1` that has the content `$2`, and has not been erased.
macro_rules! readable {
    () => {
        " FROM files WHERE conversation = $1 AND digest = $2
          AND NOT EXISTS (SELECT 1 FROM erasures WHERE kind = 'files' AND owner = files.thread) LIMIT 1"
    };
}

pub type FileStream = BoxStream<'static, Result<Bytes>>;

/// A file that was there when it was opened. If it goes meanwhile, reading it gives [`StoreError::Missing`].
#[derive(Clone)]
pub struct StoredFile {
    pub size: u64,
    store: Store,
    row: String,
}

struct Budgeted {
    content: Vec<u8>,
    _share: MemoryShare,
}

impl Store {
    /// `None` if it was erased, or has made room for newer files.
    pub async fn open_file(&self, conversation: &ConversationId, id: &BlobId) -> Result<Option<StoredFile>> {
        let query = sqlx::query_as::<_, (String, i64)>(concat!("SELECT id, size", readable!()));
        let found = query.bind(&**conversation).bind(&**id).fetch_optional(self.reader()).await?;
        Ok(found.map(|(row, size)| StoredFile { size: size.unsigned_abs(), store: self.clone(), row }))
    }

    /// As [`Self::open_file`], for a file that the chat was sent: by its own turns, or by those of its schedules.
    pub async fn open_sent_file(&self, home: &ConversationId, id: &BlobId) -> Result<Option<StoredFile>> {
        let query = sqlx::query_scalar::<_, String>("SELECT id FROM run_conversations WHERE home = $1");
        let runs = query.bind(&**home).fetch_all(self.reader()).await?;
        for conversation in std::iter::once(home.to_string()).chain(runs) {
            if let Some(file) = self.open_file(&ConversationId::new(conversation), id).await? {
                return Ok(Some(file));
            }
        }
        Ok(None)
    }

    /// As [`StoredFile::read`], for a caller that makes no copy.
    pub async fn read_file(&self, conversation: &ConversationId, id: &BlobId) -> Result<Bytes> {
        self.open_file(conversation, id).await?.ok_or(GONE)?.read(0).await
    }

    pub async fn manifest(&self, conversation: &ConversationId, id: Option<&BlobId>) -> Result<Manifest> {
        let Some(id) = id else { return Ok(Manifest::new()) };
        manifest(self.reader(), conversation, id).await?.ok_or(GONE)
    }
}

/// A manifest is small, so it takes nothing of the budget.
pub(super) async fn manifest(
    from: impl Executor<'_, Database = Any>,
    conversation: &ConversationId,
    id: &BlobId,
) -> Result<Option<Manifest>> {
    let sql = concat!("SELECT content FROM file_chunks WHERE file = (SELECT id", readable!(), ") ORDER BY start");
    let chunks: Vec<Vec<u8>> = sqlx::query_scalar(sql).bind(&**conversation).bind(&**id).fetch_all(from).await?;
    if chunks.is_empty() { Ok(None) } else { Ok(Some(serde_json::from_slice(&chunks.concat())?)) }
}

impl StoredFile {
    /// It holds no connection between chunks. The length of each but the last is a multiple of three.
    pub fn stream(self) -> FileStream {
        stream::try_unfold((self, 0), |(file, start)| file.chunk_at(start)).boxed()
    }

    async fn chunk_at(self, start: u64) -> Result<Option<(Bytes, (Self, u64))>> {
        if start >= self.size {
            return Ok(None);
        }
        let chunk = {
            let _place = self.store.0.files.reads.acquire().await;
            let sql = "SELECT content FROM file_chunks WHERE file = $1 AND start = $2";
            let query = sqlx::query_scalar::<_, Vec<u8>>(sql).bind(&self.row).bind(start.cast_signed());
            query.fetch_optional(self.store.reader()).await?.ok_or(GONE)?
        };
        let next = start + chunk.len() as u64;
        Ok(Some((chunk.into(), (self, next))))
    }

    /// Waits for memory for the content and for the `copies` that the caller makes while it holds the content.
    ///
    /// Drop one file before reading the next. For several at once, reserve their sum and use [`Self::read_reserved`].
    pub async fn read(self, copies: u64) -> Result<Bytes> {
        let share = reserve_memory(self.size.saturating_mul(1 + copies)).await;
        Ok(share.spent_on(self.read_reserved().await?))
    }

    /// For a caller that has reserved the memory.
    pub async fn read_reserved(self) -> Result<Vec<u8>> {
        let mut content = Vec::with_capacity(usize::try_from(self.size).unwrap_or(0));
        let mut chunks = self.stream();
        while let Some(chunk) = chunks.try_next().await? {
            content.extend_from_slice(&chunk);
        }
        Ok(content)
    }
}

impl MemoryShare {
    /// The share is returned when the last clone of the content is dropped.
    pub fn spent_on(self, content: Vec<u8>) -> Bytes {
        Bytes::from_owner(Budgeted { content, _share: self })
    }
}

impl fmt::Debug for StoredFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("StoredFile").field("size", &self.size).finish_non_exhaustive()
    }
}

impl AsRef<[u8]> for Budgeted {
    fn as_ref(&self) -> &[u8] {
        &self.content
    }
}
