//! Where the model's files are kept. A name is a GGUF file, a folder, or a repository on the hub. All of this blocks.

use crate::config::environment;
use anyhow::{Context, Result, ensure};
use sha2::{Digest, Sha256};
use std::{
    fs,
    path::{Path, PathBuf},
    time::UNIX_EPOCH,
};

/// The Hugging Face cache, which other tools share.
pub fn hub_cache() -> Result<PathBuf> {
    let folder = |name| environment(name).map(PathBuf::from);
    let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(dirs::home_dir()?.join(".cache")));
    let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
    let cache = folder("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub")));
    Ok(std::path::absolute(cache.context("this system has no home folder; set HF_HOME")?)?)
}

/// The GGUF file that is run, whether or not it has been made yet.
pub fn gguf_path(name: &str) -> Result<PathBuf> {
    let path = Path::new(name);
    if path.is_file() {
        return Ok(path.into());
    }
    let stem = if path.is_dir() {
        // A folder whose files have changed is quantized again.
        let changes = fs::read_dir(path)?.filter_map(|entry| fs::metadata(entry.ok()?.path()).ok()?.modified().ok());
        let changed = changes.max().and_then(|time| time.duration_since(UNIX_EPOCH).ok()).unwrap_or_default();
        format!("folder-{:.16x}", Sha256::digest(format!("{} {changed:?}", path.canonicalize()?.display())))
    } else {
        let is_path = name.starts_with(['/', '.', '~']) || name.to_lowercase().ends_with(".gguf");
        ensure!(!is_path, "there is no file or folder {name}; check [model] name");
        name.replace(['/', '\\'], "--")
    };
    Ok(hub_cache()?.join("goalpost").join(format!("{stem}.q4_k.gguf")))
}
