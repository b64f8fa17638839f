//! A row of the table.

use std::{panic::AssertUnwindSafe, time::Duration};

use anyhow::{Context, Result, anyhow};
use futures_util::{FutureExt, future::LocalBoxFuture};
use tokio::time::timeout;

use super::cost::Cost;
use crate::figures::{number, row};

pub const COLUMNS: [&str; 9] = [
    "Feature",
    "Way in",
    "Sizes",
    "Wall, usual (ms)",
    "Wall, large (ms)",
    "Wall growth",
    "CPU, usual (ms)",
    "CPU, large (ms)",
    "CPU growth",
];
const GROWTH: usize = 10;
/// For one size, with all that has to be arranged for it.
const DEADLINE: Duration = Duration::from_secs(50);
const FAILURE_CHARS: usize = 160;

/// The usual one, and its unit.
pub type Size = (usize, &'static str);

pub struct Line {
    name: String,
    usual: usize,
    unit: &'static str,
    measure: Box<dyn Fn(usize) -> LocalBoxFuture<'static, Result<Cost>>>,
}

impl Line {
    pub fn new<M, F>(feature: &str, way: &str, (usual, unit): Size, measure: M) -> Self
    where
        M: Fn(usize) -> F + 'static,
        F: Future<Output = Result<Cost>> + 'static,
    {
        let name = format!("{feature} | {way}");
        Self { name, usual, unit, measure: Box::new(move |size| measure(size).boxed_local()) }
    }

    pub fn is_named(&self, part: &str) -> bool {
        self.name.to_lowercase().contains(&part.to_lowercase())
    }

    /// Measures both sizes. A failure is printed in the row, and given back whole.
    pub async fn print(&self) -> Result<()> {
        let label = format!("{} | {} and {} {}", self.name, self.usual, self.usual * GROWTH, self.unit);
        match self.figures().await {
            Ok(figures) => {
                row(&label, &figures);
                Ok(())
            }
            Err(error) => {
                let reason = format!("{error:#}").replace('|', "/");
                let start: String = reason.chars().take_while(|c| *c != '\n').take(FAILURE_CHARS).collect();
                println!("| {label} | FAILED: {start} | | | | | |");
                Err(error.context(label))
            }
        }
    }

    async fn figures(&self) -> Result<[f64; 6]> {
        let (size, unit) = (self.usual * GROWTH, self.unit);
        let usual = self.cost(self.usual).await.with_context(|| format!("with {} {unit}", self.usual))?;
        let large = self.cost(size).await;
        let large =
            large.with_context(|| format!("with {size} {unit}, after {} ms for the usual", number(usual.wall_ms)))?;
        let (wall_growth, cpu_growth) = (large.wall_ms / usual.wall_ms, large.cpu_ms / usual.cpu_ms);
        Ok([usual.wall_ms, large.wall_ms, wall_growth, usual.cpu_ms, large.cpu_ms, cpu_growth])
    }

    /// The tests' stand-ins fail by panicking.
    async fn cost(&self, size: usize) -> Result<Cost> {
        let measuring = AssertUnwindSafe((self.measure)(size)).catch_unwind();
        let outcome = timeout(DEADLINE, measuring).await.map_err(|_| anyhow!("not done within {DEADLINE:?}"))?;
        outcome.map_err(|_| anyhow!("a stand-in panicked"))?
    }
}
