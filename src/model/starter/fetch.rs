//! Downloading and quantizing the model, in a process of its own, since quantizing could not be stopped on a thread.

use super::{files::gguf_path, hub, progress::bar};
use crate::{
    config::{ModelSettings, Proxy},
    i18n::{Lang, t},
    net, process,
};
use anyhow::{Context, Result, ensure};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{ExitCode, Stdio},
};
use tokio::{runtime::Runtime, task::spawn_blocking};

/// The first argument of a fetcher, before the model's name.
const ROLE: &str = "--internal-model-fetcher";

/// The model as a GGUF file. The network is used only for what is missing. Dropping the future ends the work.
pub async fn gguf(settings: &ModelSettings) -> Result<PathBuf> {
    let name = settings.model_name().to_owned();
    let (gguf, is_made) = spawn_blocking(move || gguf_path(&name).map(|gguf| (gguf.clone(), gguf.is_file()))).await??;
    if is_made {
        return Ok(gguf);
    }
    tracing::info!(model = settings.model_name(), file = %gguf.display(), "fetching the starter model");
    let mut fetcher = process::in_role(ROLE)?;
    fetcher.arg(settings.model_name()).stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::inherit());
    if let Some(Proxy(address)) = &settings.proxy {
        let address = net::resolving_names(address);
        fetcher.envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|variable| (variable, &address)));
    }
    let output = fetcher.spawn()?.wait_with_output().await?;
    let problem = String::from_utf8_lossy(&output.stdout);
    ensure!(problem.is_empty(), "{problem}");
    ensure!(output.status.success(), "fetching the model was cut short ({}); try again", output.status);
    Ok(gguf)
}

/// Does a fetcher's work if [`gguf`] started this process. `None` if it did not.
pub fn act_as_fetcher() -> Option<ExitCode> {
    let made = make(process::role_argument(ROLE)?.to_str()?).inspect_err(|error| print!("{error:#}"));
    Some(if made.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn make(name: &str) -> Result<()> {
    let gguf = gguf_path(name)?;
    let lock =
        gguf.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| File::create(gguf.with_extension("lock")));
    let lock = lock
        .with_context(|| format!("cannot write {}; set HF_HOME to a folder that you can write to", gguf.display()))?;
    // Another goalpost may be at the same work.
    lock.lock()?;
    if gguf.is_file() {
        return Ok(());
    }
    let folder = if Path::new(name).is_dir() { name.into() } else { Runtime::new()?.block_on(hub::download(name))? };
    let bar = bar(t!(Lang::of_system(), "cli-quantizing"), "{percent}%");
    let made = goalpost_engine::quantize(&folder, &gguf, &|done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    made.with_context(|| format!("cannot quantize the model in {}", folder.display()))
}
