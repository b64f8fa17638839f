//! Finds the model's files: in a folder that the settings name, in the Hugging Face cache, or on the hub.

use super::download::download;
use crate::{
    config::{ModelSettings, environment},
    net,
};
use anyhow::{Context, Result};
use reqwest::redirect::Policy;
use std::{
    fs,
    path::{Path, PathBuf},
    time::Duration,
};
use tokio::task::spawn_blocking;

pub const CONFIG: &str = "config.json";
pub const TOKENIZER: &str = "tokenizer.json";
pub const WEIGHTS: &str = "model.safetensors";
const FILES: [&str; 3] = [CONFIG, TOKENIZER, WEIGHTS];

/// The folder that holds all the files. The network is used only for those that are missing.
pub async fn locate(settings: &ModelSettings) -> Result<PathBuf> {
    let name = settings.model_name().to_owned();
    let (folder, missing) = spawn_blocking(move || search(&name)).await??;
    if missing.is_empty() {
        return Ok(folder);
    }
    let hub = environment("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".to_owned());
    let source = format!("{}/{}/resolve/main", hub.trim_end_matches('/'), settings.model_name());
    let proxy = settings.proxy.clone();
    let client = spawn_blocking(move || {
        let builder = net::client(&hub, proxy.as_ref())?;
        builder.redirect(Policy::limited(10)).read_timeout(Duration::from_secs(60)).build()
    });
    let client = client.await??;
    tracing::info!(model = settings.model_name(), folder = %folder.display(), "fetching the starter model");
    for file in missing {
        download(&client, &format!("{source}/{file}"), &folder.join(file)).await.with_context(|| {
            let name = settings.model_name();
            format!("cannot fetch {file} of {name}; check the network, set HF_ENDPOINT to a mirror, or set [model]")
        })?;
    }
    Ok(folder)
}

fn search(name: &str) -> Result<(PathBuf, Vec<&'static str>)> {
    let missing = |folder: &Path| FILES.into_iter().filter(|file| !folder.join(file).is_file()).collect::<Vec<_>>();
    if Path::new(name).is_dir() {
        return Ok((name.into(), Vec::new()));
    }
    let repository = cache()?.join(format!("models--{}", name.replace(['/', '\\'], "--")));
    let snapshots = repository.join("snapshots");
    let by_other_tools = fs::read_to_string(repository.join("refs/main")).map(|commit| snapshots.join(commit.trim()));
    if let Some(folder) = by_other_tools.ok().filter(|folder| missing(folder).is_empty()) {
        return Ok((folder, Vec::new()));
    }
    // Mirrors often do not say which commit they serve, so our snapshot is named for the branch.
    let folder = snapshots.join("main");
    fs::create_dir_all(&folder).with_context(|| {
        format!("cannot create {}; set HF_HOME to a folder that you can write to", folder.display())
    })?;
    let missing = missing(&folder);
    Ok((folder, missing))
}

fn cache() -> Result<PathBuf> {
    let folder = |name| environment(name).map(PathBuf::from);
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    folder("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))).context("this system has no home folder; set HF_HOME")
}
