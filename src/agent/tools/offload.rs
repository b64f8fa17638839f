//! Running other people's parsers on other people's input.

use anyhow::{Result, anyhow};
use std::thread;
use tokio::sync::Semaphore;

/// Work that outlives its call's timeout keeps its place, so that it cannot pile up.
static PLACES: Semaphore = Semaphore::const_new(4);

/// These parsers recurse, and a stack overflow ends the process. Pages that are never touched cost nothing.
const STACK_BYTES: usize = 256 << 20;

/// Runs `work` off the runtime. A panic in it is an error.
pub async fn offload<T: Send + 'static>(work: impl FnOnce() -> Result<T> + Send + 'static) -> Result<T> {
    let place = PLACES.acquire().await?;
    let (sender, result) = tokio::sync::oneshot::channel();
    thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
        // The caller may have timed out.
        let _ = sender.send(work());
        drop(place);
    })?;
    result.await.map_err(|_| anyhow!("The input is damaged and cannot be read"))?
}
