//! The bounds on what files take of this process's memory.

use super::{CHUNK_BYTES, FileStream};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};

const MEMORY_KIB: u32 = 96 << 10;

static MEMORY: Semaphore = Semaphore::const_new(MEMORY_KIB as usize);
/// A file that streams takes about a megabyte, with its connection's buffers.
const SLOTS: usize = 32;
/// Each kind of transfer has slots of its own, so that a peer which hangs holds up no other kind.
static DOWNLOADS: Semaphore = Semaphore::const_new(SLOTS);
static UPLOADS: Semaphore = Semaphore::const_new(SLOTS);
static REPLIES: Semaphore = Semaphore::const_new(SLOTS);

/// A part of the budget for files that are in memory whole. It is returned when this is dropped.
pub struct MemoryShare {
    _permit: Option<SemaphorePermit<'static>>,
}

/// Waits for room for `bytes`. More than the whole budget waits to be alone, and one chunk's worth does not wait.
///
/// Whoever holds a share must not ask for another, or two of them could wait for each other: ask for the sum.
pub async fn reserve_memory(bytes: u64) -> MemoryShare {
    let kib = u32::try_from(bytes >> 10).unwrap_or(u32::MAX).min(MEMORY_KIB);
    MemoryShare { _permit: if bytes > CHUNK_BYTES as u64 { MEMORY.acquire_many(kib).await.ok() } else { None } }
}

/// To be taken before a download is requested, and held until the file is stored.
pub async fn download_slot() -> SemaphorePermit<'static> {
    slot_of(&DOWNLOADS).await
}

/// To be held while a file is sent to a chat.
pub async fn reply_slot() -> SemaphorePermit<'static> {
    slot_of(&REPLIES).await
}

/// Waits for a slot, which an upload to a model or a gateway holds until it has read `content`, not until it is answered.
pub async fn in_upload_slot(content: FileStream) -> FileStream {
    holding(content, slot_of(&UPLOADS).await)
}

async fn slot_of(slots: &'static Semaphore) -> SemaphorePermit<'static> {
    slots.acquire().await.expect("the semaphore is never closed")
}

fn holding(content: FileStream, slot: SemaphorePermit<'static>) -> FileStream {
    let pass = move |piece| {
        let _held = &slot;
        piece
    };
    content.map(pass).boxed()
}

/// Once glibc has freed one large buffer, it takes later ones of that size from each thread's own heap and keeps them
/// there, outside any budget. A fixed threshold stops that. To be called before the process has threads.
pub fn return_large_buffers() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: it takes no pointer, and only sets a number that later allocations read.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 1 << 20);
    }
}
