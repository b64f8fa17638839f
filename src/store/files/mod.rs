//! Files. Each is a row with its chunks, belongs to a thread, and is named by the digest of its content.

mod budget;
mod quota;
mod read;
mod restore;
mod write;

pub use budget::{MemoryShare, download_slot, in_upload_slot, reply_slot, reserve_memory, return_large_buffers};
pub use read::{FileStream, StoredFile};
pub use restore::Restorable;
pub use write::{FileWriter, SaveError};

use super::Dialect;
use crate::chat::BlobId;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use sqlx::{Any, any::AnyArguments, query::Query};
use std::{
    collections::{BTreeMap, HashSet},
    io,
    sync::atomic::{AtomicU64, Ordering},
};
use tokio::sync::Semaphore;

/// A multiple of three, so that the Base64 of a file is that of its chunks in a row.
pub(super) const CHUNK_BYTES: usize = 255 << 10;

/// A thread's files, old versions included, may take this many times the size of its workspace.
const WORKSPACES_KEPT: u64 = 3;

/// A workspace: its files by their relative paths, written with `/`.
pub type Manifest = BTreeMap<String, ManifestEntry>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub blob: BlobId,
    pub size: u64,
}

/// What a store's files share.
pub(super) struct Files {
    /// The bytes that one thread may have.
    quota: AtomicU64,
    /// Chunks queue here, and not for a connection, where every step would wait behind them.
    writes: Semaphore,
    reads: Semaphore,
    /// The rows that this process is writing. Any other that names it as the writer was abandoned.
    pub unfinished: Mutex<HashSet<String>>,
}

impl Files {
    pub fn new(dialect: Dialect) -> Self {
        // Half of the readers.
        let reads = Semaphore::new(if dialect == Dialect::Sqlite { 1 } else { 2 });
        Self { quota: u64::MAX.into(), writes: Semaphore::new(3), reads, unfinished: Mutex::default() }
    }

    pub fn set_quota(&self, workspace_bytes: u64) {
        self.quota.store(workspace_bytes.saturating_mul(WORKSPACES_KEPT), Ordering::Relaxed);
    }
}

pub fn blob_id(content: &[u8]) -> BlobId {
    id_of(Sha256::new_with_prefix(content))
}

/// It blocks.
pub fn blob_id_of(mut content: impl io::Read) -> io::Result<BlobId> {
    let mut hasher = Sha256::new();
    io::copy(&mut content, &mut hasher)?;
    Ok(id_of(hasher))
}

fn id_of(hasher: Sha256) -> BlobId {
    BlobId::new(format!("{:x}", hasher.finalize()))
}

/// Changes no row if the file has become garbage.
pub(super) fn insert_chunk(file: &str, start: u64, content: &[u8]) -> Query<'static, Any, AnyArguments> {
    let sql =
        "INSERT INTO file_chunks (file, start, content) SELECT id, $2, $3 FROM files WHERE id = $1 AND thread <> ''";
    sqlx::query(sql).bind(file).bind(start.cast_signed()).bind(content)
}
