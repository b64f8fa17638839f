//! Downloading and quantizing the model, in a process of its own: hf-hub takes its proxy only from the environment,
//! and neither job could be stopped on a thread.

use super::files::{gguf_path, hub_cache};
use crate::{
    chat::doubling,
    config::{ModelSettings, Proxy, environment},
    i18n::{Lang, t},
    net, process,
};
use anyhow::{Context, Result, bail, ensure};
use backon::BackoffBuilder;
use hf_hub::{Cache, api::tokio::ApiBuilder};
use indicatif::{ProgressBar, ProgressStyle};
use std::{
    fs::{self, File},
    path::{Path, PathBuf},
    process::{ExitCode, Stdio},
    time::Duration,
};
use tokio::task::spawn_blocking;

/// The first argument of a fetcher, before the model's name.
const ROLE: &str = "--internal-model-fetcher";
/// Retries in a row that bring nothing.
const RETRIES: usize = 3;
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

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
    match &settings.proxy {
        Some(Proxy(address)) => {
            let address = net::resolving_names(address);
            fetcher.envs(["HTTPS_PROXY", "HTTP_PROXY"].map(|variable| (variable, &address)));
        }
        None if net::is_local(&endpoint()) => drop(fetcher.env("NO_PROXY", "*")),
        None => {}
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
    let folder = if Path::new(name).is_dir() { name.into() } else { download_all(name)? };
    let bar = bar(t!(Lang::of_system(), "cli-quantizing"), "{percent}%");
    let made = goalpost_engine::quantize(&folder, &gguf, &|done, all| {
        bar.set_length(all as u64);
        bar.set_position(done as u64);
    });
    bar.finish_and_clear();
    made.with_context(|| format!("cannot quantize the model in {}", folder.display()))
}

fn download_all(name: &str) -> Result<PathBuf> {
    let (cache, mut folder) = (Cache::new(hub_cache()?), None::<PathBuf>);
    loop {
        let files = goalpost_engine::source_files(folder.as_deref())
            .with_context(|| format!("cannot use {name}; check [model] name"))?;
        let missing = files.iter().find(|file| folder.as_ref().is_none_or(|folder| !folder.join(file).exists()));
        let Some(file) = missing else { return folder.context("the model has no files") };
        let path = cache.model(name.to_owned()).get(file).map_or_else(|| download(&cache, name, file), Ok);
        let advice = "check the network, set HF_ENDPOINT to a mirror, or set [model]";
        folder = path.with_context(|| format!("cannot fetch {file} of {name}; {advice}"))?.parent().map(PathBuf::from);
    }
}

fn download(cache: &Cache, name: &str, file: &str) -> Result<PathBuf> {
    // The waits start afresh whenever a try gets further, which backon's own loop cannot do.
    let schedule = doubling(Duration::from_millis(250), Duration::from_secs(5)).with_max_times(RETRIES);
    let (mut waits, mut furthest) = (schedule.build(), 0);
    loop {
        let bar = bar(file.to_owned(), "{decimal_bytes}/{decimal_total_bytes}, {eta}");
        // hf-hub's tasks outlive a failure, so each try has a runtime that ends with it.
        let outcome = tokio::runtime::Runtime::new()?.block_on(async {
            let hub = ApiBuilder::from_cache(cache.clone()).with_endpoint(endpoint()).build()?.model(name.to_owned());
            tokio::select! {
                path = hub.download_with_progress(file, Bar(bar.clone())) => Ok(path?),
                () = silence(&bar) => bail!("the hub has stopped sending"),
            }
        });
        bar.finish_and_clear();
        if bar.position() > furthest {
            (waits, furthest) = (schedule.build(), bar.position());
        }
        let is_refused = |error: &anyhow::Error| {
            error
                .chain()
                .filter_map(|cause| cause.downcast_ref::<reqwest::Error>()?.status())
                .any(|status| status.is_client_error() && status != 429)
        };
        match (outcome, waits.next()) {
            (Err(error), Some(wait)) if !is_refused(&error) => std::thread::sleep(wait),
            (outcome, _) => return outcome.map_err(|error| anyhow::anyhow!("{}", error.root_cause())),
        }
    }
}

async fn silence(bar: &ProgressBar) {
    let mut seen = None;
    while seen.replace(bar.position()) != Some(bar.position()) {
        tokio::time::sleep(LONGEST_SILENCE).await;
    }
}

fn endpoint() -> String {
    environment("HF_ENDPOINT").as_deref().unwrap_or("https://huggingface.co").trim_end_matches('/').to_owned()
}

/// It is drawn only on a terminal.
fn bar(label: String, figures: &str) -> ProgressBar {
    let style = ProgressStyle::with_template(&format!("{{msg}} {{wide_bar}} {figures}"));
    ProgressBar::no_length().with_message(label).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}

/// hf-hub's own use of a bar would replace its style.
#[derive(Clone)]
struct Bar(ProgressBar);

impl hf_hub::api::tokio::Progress for Bar {
    async fn init(&mut self, size: usize, _file: &str) {
        self.0.set_length(size as u64);
    }

    async fn update(&mut self, size: usize) {
        self.0.inc(size as u64);
    }

    async fn finish(&mut self) {}
}
