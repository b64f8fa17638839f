//! Work shared among the cores.

use candle_core::utils::barrier_pool;
use parking_lot::Mutex;

/// Calls `work` with each chunk and its number. It uses candle's threads, since two pools would fight for the cores.
pub fn for_each_chunk<T: Send>(items: &mut [T], length: usize, work: impl Fn(usize, &mut [T]) + Sync) {
    if items.len() <= length {
        return work(0, items);
    }
    let chunks = Mutex::new(items.chunks_mut(length).enumerate());
    let next = || chunks.lock().next();
    barrier_pool().execute(|_| {
        while let Some((number, chunk)) = next() {
            work(number, chunk);
        }
    });
}
