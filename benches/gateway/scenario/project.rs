//! Whether a turn in a project costs more as its folder grows.

use std::{fs, path::Path};

use anyhow::{Result, ensure};

use super::join::run_code;
use crate::{
    figures::{heading, median, row},
    gateway::{Gateway, QUESTION, Subject, state_folder},
    telegram::ADMIN,
};

const TURNS: usize = 50;
const FILES_PER_FOLDER: usize = 50;
const CHANGE: &str = "writeText('0/0.txt', readText('0/0.txt') + '.')";

pub async fn run() -> Result<()> {
    heading(&["Files in the project", "A plain turn (ms)", "A turn that changes a file (ms)", "CPU per turn (ms)"]);
    let (small, large) = (measure(50).await?, measure(50_000).await?);
    row("50", &small);
    row("50,000", &large);
    row("50,000 ÷ 50", &[0, 1, 2].map(|column| large[column] / small[column]));
    Ok(())
}

async fn measure(files: usize) -> Result<[f64; 3]> {
    let (state, folder) = (state_folder()?, state_folder()?);
    fill(folder.path(), files)?;
    let gateway = Subject::goalpost().with("BENCH_PROJECT", folder.path().display()).start(state.path()).await?;
    gateway.command(ADMIN, "/project bench").await?;
    let before = gateway.usage().cpu_ms;
    let (plain, changing) = (turns(&gateway, None).await?, turns(&gateway, Some(CHANGE)).await?);
    ensure!(fs::read_to_string(folder.path().join("0/0.txt"))?.ends_with(&".".repeat(TURNS)), "a change is missing");
    Ok([plain, changing, (gateway.usage().cpu_ms - before) / (2 * TURNS) as f64])
}

fn fill(folder: &Path, files: usize) -> Result<()> {
    for number in 0..files {
        let inner = folder.join((number / FILES_PER_FOLDER).to_string());
        fs::create_dir_all(&inner)?;
        fs::write(inner.join(format!("{number}.txt")), QUESTION)?;
    }
    // Or the first commits would wait for these to reach the disk.
    rustix::fs::sync();
    Ok(())
}

/// The median.
async fn turns(gateway: &Gateway, script: Option<&str>) -> Result<f64> {
    let mut times = Vec::new();
    for _ in 0..TURNS {
        gateway.model.script.lock().extend(script.map(run_code));
        times.push(gateway.ask(ADMIN, QUESTION).await?);
    }
    Ok(median(&times))
}
