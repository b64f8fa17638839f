//! Downloads one large file, going on where an earlier try stopped.

use crate::{chat::backoff, net};
use anyhow::{Result, anyhow, bail, ensure};
use reqwest::{Client, StatusCode, header::RANGE};
use std::{
    fs::TryLockError,
    io::{IsTerminal, Write, stderr},
    path::Path,
    time::Duration,
};
use tokio::{
    fs::{self, File},
    io::AsyncWriteExt,
};

const TRIES: u32 = 4;
const MAX_BYTES: u64 = 16 << 30;
/// How long to wait for another process that is fetching the same file.
const LOCK_SECONDS: u32 = 3600;

/// `path` appears only once it is whole.
pub async fn download(client: &Client, url: &str, path: &Path) -> Result<()> {
    let _lock = lock(&path.with_file_name(".lock")).await?;
    if fs::try_exists(path).await? {
        return Ok(());
    }
    let partial = path.with_added_extension("part");
    let mut file = File::options().create(true).append(true).open(&partial).await?;
    let mut bar = Bar { name: path.file_name().unwrap_or_default().display().to_string(), percent: None };
    let mut failures = 0;
    while let Err(error) = fetch_rest(client, url, &mut file, &mut bar).await {
        failures += 1;
        match error.downcast::<reqwest::Error>() {
            Ok(_) if failures < TRIES => {
                tokio::time::sleep(backoff(Duration::from_millis(250), failures, Duration::from_secs(5))).await;
            }
            Ok(network) => return Err(anyhow!(net::describe(network))),
            Err(lasting) => return Err(lasting),
        }
    }
    file.sync_all().await?;
    Ok(fs::rename(partial, path).await?)
}

async fn lock(path: &Path) -> Result<std::fs::File> {
    let file = File::create(path).await?.into_std().await;
    for _ in 0..LOCK_SECONDS {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::WouldBlock) => tokio::time::sleep(Duration::from_secs(1)).await,
            Err(TryLockError::Error(error)) => return Err(error.into()),
        }
    }
    bail!("another process is still fetching it")
}

async fn fetch_rest(client: &Client, url: &str, file: &mut File, bar: &mut Bar) -> Result<()> {
    file.flush().await?;
    let mut have = file.metadata().await?.len();
    let mut response = client.get(url).header(RANGE, format!("bytes={have}-")).send().await?;
    if response.status() == StatusCode::RANGE_NOT_SATISFIABLE {
        response = client.get(url).send().await?;
    }
    match response.status() {
        StatusCode::PARTIAL_CONTENT => {}
        StatusCode::OK => {
            file.set_len(0).await?;
            have = 0;
        }
        status if status.is_server_error() => return Ok(response.error_for_status().map(drop)?),
        status => bail!("the hub answered {status}"),
    }
    let total = response.content_length().map(|rest| rest.saturating_add(have));
    while let Some(chunk) = response.chunk().await? {
        have += chunk.len() as u64;
        ensure!(have <= MAX_BYTES, net::ReadError::TooLarge(MAX_BYTES as usize));
        file.write_all(&chunk).await?;
        bar.show(have, total.unwrap_or(0));
    }
    Ok(file.flush().await?)
}

/// A progress bar on a terminal, for files large enough to be waited for.
struct Bar {
    name: String,
    percent: Option<u64>,
}

impl Bar {
    const WIDTH: usize = 25;

    fn show(&mut self, have: u64, total: u64) {
        let percent = have * 100 / total.max(1);
        if total < 10_000_000 || self.percent == Some(percent) || !stderr().is_terminal() {
            return;
        }
        self.percent = Some(percent);
        let filled = "#".repeat(percent.min(100) as usize * Self::WIDTH / 100);
        let (name, have, total, width) = (&self.name, have / 1_000_000, total / 1_000_000, Self::WIDTH);
        let _ = write!(stderr(), "\r{name} [{filled:width$}] {have}/{total} MB");
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        if self.percent.is_some() {
            let _ = writeln!(stderr());
        }
    }
}
