//! What a piece of work costs, over as many runs as fit in a quarter of a second.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use tokio::time::{sleep, timeout};

use crate::{figures::median, rig::Rig, usage};

/// Enough for the quickest work to span many ticks of the CPU clock.
pub const MANY: usize = 200;
/// The whole table spends this some three hundred times.
const ENOUGH: Duration = Duration::from_millis(250);
const DEADLINE: Duration = Duration::from_secs(20);
/// For the work that follows an answer.
const REST: Duration = Duration::from_millis(25);

pub struct Cost {
    /// The median.
    pub wall_ms: f64,
    /// The mean, of the server, its children and the subcommands together.
    pub cpu_ms: f64,
}

/// Runs `work` up to `most` times. It takes the run's number, and gives the milliseconds that count.
pub async fn measure(rig: &Rig, most: usize, mut work: impl AsyncFnMut(usize) -> Result<f64>) -> Result<Cost> {
    let cpu_ms = || rig.gateway.usage().cpu_ms + usage::ended_children_ms();
    sleep(REST).await;
    let (before, began, mut times) = (cpu_ms(), Instant::now(), Vec::new());
    while times.len() < most && began.elapsed() < ENOUGH {
        let run = times.len();
        let outcome = timeout(DEADLINE, work(run)).await;
        let late = || anyhow!("what was expected did not come within {DEADLINE:?}.\n{}", rig.gateway.last_words());
        times.push(outcome.map_err(|_| late())??);
    }
    sleep(REST).await;
    Ok(Cost { wall_ms: median(&times), cpu_ms: (cpu_ms() - before) / times.len() as f64 })
}
