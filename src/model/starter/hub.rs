//! Downloading a repository into the Hugging Face cache. It blocks on the disk, so only a fetcher's process uses it.
//!
//! hf-hub 1 cannot resume a file, and 0.5 fails on a mirror that names the commit only in answer to `HEAD`.

use super::{files::hub_cache, progress::bar};
use crate::{chat::doubling, config::environment, net};
use anyhow::{Context, Result, anyhow, ensure};
use backon::BackoffBuilder;
use reqwest::{Client, StatusCode, header::RANGE, redirect::Policy};
use std::{
    fs::{self, File},
    io::Write,
    path::{Path, PathBuf},
    time::Duration,
};

/// Retries in a row that bring nothing.
const RETRIES: usize = 3;
const LONGEST_SILENCE: Duration = Duration::from_secs(300);
const ADVICE: &str = "check the network, set HF_ENDPOINT to a mirror, or set [model]";

/// The folder that has the model's files. The network is used only if one is missing.
pub async fn download(name: &str) -> Result<PathBuf> {
    let repository = hub_cache()?.join(format!("models--{}", name.replace(['/', '\\'], "--")));
    let snapshot = |commit: &str| repository.join("snapshots").join(commit.trim());
    if let Ok(commit) = fs::read_to_string(repository.join("refs/main"))
        && first_missing(name, &snapshot(&commit))?.is_none()
    {
        return Ok(snapshot(&commit));
    }
    let hub = Hub::of(name)?;
    let commit = persist(|| hub.commit(), || 0).await.with_context(|| format!("cannot fetch {name}; {ADVICE}"))?;
    // Each commit has its own folder, so a file is never resumed with another version's bytes.
    let folder = snapshot(&commit);
    fs::create_dir_all(&folder)?;
    while let Some(file) = first_missing(name, &folder)? {
        let partial = folder.join(format!("{file}.incomplete"));
        let fetched = persist(|| hub.fetch_rest(&file, &partial), || length(&partial)).await;
        fetched.with_context(|| format!("cannot fetch {file} of {name}; {ADVICE}"))?;
        fs::rename(&partial, folder.join(file))?;
    }
    fs::create_dir_all(repository.join("refs"))?;
    fs::write(repository.join("refs/main"), commit)?;
    Ok(folder)
}

fn first_missing(name: &str, folder: &Path) -> Result<Option<String>> {
    let files = goalpost_engine::source_files(folder);
    let files = files.with_context(|| format!("cannot use {name}; check [model] name"))?;
    Ok(files.into_iter().find(|file| !folder.join(file).exists()))
}

fn length(file: &Path) -> u64 {
    file.metadata().map_or(0, |metadata| metadata.len())
}

struct Hub {
    client: Client,
    /// The address of the repository's files.
    files: String,
}

impl Hub {
    fn of(name: &str) -> Result<Self> {
        let endpoint = environment("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
        let client = net::client(&endpoint, None)?.redirect(Policy::default()).read_timeout(LONGEST_SILENCE).build()?;
        Ok(Self { client, files: format!("{}/{name}/resolve/main", endpoint.trim_end_matches('/')) })
    }

    async fn commit(&self) -> Result<String> {
        let response = self.client.head(format!("{}/config.json", self.files)).send().await?.error_for_status()?;
        let commit = response.headers().get("x-repo-commit").context("the hub names no commit")?.to_str()?;
        ensure!(!commit.is_empty() && commit.chars().all(|c| c.is_ascii_hexdigit()), "the hub names no valid commit");
        Ok(commit.to_owned())
    }

    async fn fetch_rest(&self, file: &str, partial: &Path) -> Result<()> {
        // The last byte is fetched again: a range that begins at the file's end would be refused.
        let wanted = length(partial).saturating_sub(1);
        let request = self.client.get(format!("{}/{file}", self.files)).header(RANGE, format!("bytes={wanted}-"));
        let mut response = request.send().await?.error_for_status()?;
        let start = if response.status() == StatusCode::PARTIAL_CONTENT { wanted } else { 0 };
        File::options().create(true).write(true).truncate(false).open(partial)?.set_len(start)?;
        let mut output = File::options().append(true).open(partial)?;
        let bar = bar(file.to_owned(), "{decimal_bytes}/{decimal_total_bytes}, {eta}").with_position(start);
        response.content_length().inspect(|rest| bar.set_length(start.saturating_add(*rest)));
        bar.reset_eta();
        while let Some(chunk) = response.chunk().await? {
            output.write_all(&chunk)?;
            bar.inc(chunk.len() as u64);
        }
        Ok(output.sync_all()?)
    }
}

/// The waits start afresh whenever a try gets further, which backon's own loop cannot do.
async fn persist<T, F: Future<Output = Result<T>>>(attempt: impl Fn() -> F, progress: impl Fn() -> u64) -> Result<T> {
    let schedule = doubling(Duration::from_millis(250), Duration::from_secs(5)).with_max_times(RETRIES);
    let (mut waits, mut furthest) = (schedule.build(), 0);
    loop {
        let outcome = attempt().await;
        if progress() > furthest {
            (waits, furthest) = (schedule.build(), progress());
        }
        match (outcome, waits.next()) {
            (Err(error), Some(wait)) if !is_refusal(&error) => tokio::time::sleep(wait).await,
            (outcome, _) => return outcome.map_err(explain),
        }
    }
}

fn is_refusal(error: &anyhow::Error) -> bool {
    let status = error.downcast_ref().and_then(reqwest::Error::status);
    status.is_some_and(|status| status.is_client_error() && status != StatusCode::TOO_MANY_REQUESTS)
}

fn explain(error: anyhow::Error) -> anyhow::Error {
    error.downcast().map_or_else(|other| other, |error| anyhow!(net::describe(error)))
}
