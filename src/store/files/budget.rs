//! The bounds on what files take of this process's memory.

use super::{CHUNK_BYTES, FileStream};
use futures_util::StreamExt;
use tokio::sync::{Semaphore, SemaphorePermit};

const MEMORY_KIB: u32 = 96 << 10;

static MEMORY: Semaphore = Semaphore::const_new(MEMORY_KIB as usize);
/// A file that streams takes about a megabyte, with its connection's buffers.
static TRANSFERS: Semaphore = Semaphore::const_new(32);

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
pub async fn transfer_slot() -> SemaphorePermit<'static> {
    TRANSFERS.acquire().await.expect("the semaphore is never closed")
}

/// Waits for a slot, which an upload then holds until it has read `content`, not until it is answered.
pub async fn in_transfer_slot(content: FileStream) -> FileStream {
    holding(content, transfer_slot().await)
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
