//! `goalpost import`: takes over another gateway's chats.

mod access;
mod bindings;
mod installation;
mod platforms;
mod tables;

pub use bindings::take_over;
pub use installation::Installation;
pub use tables::wanted as wanted_tables;

use super::output::say;
use crate::{
    config::{GatewayKind, GatewaySettings, Home, Settings, write_private},
    i18n::{Lang, t},
    store::Store,
};
use anyhow::{Context, Result, ensure};
use std::{path::PathBuf, process::ExitCode};
use toml::Table;

#[derive(clap::Subcommand)]
pub enum ImportCommand {
    /// Take over a DeerFlow installation's channels, model and chats
    Deerflow {
        /// The folder that holds DeerFlow's config.yaml
        dir: PathBuf,
        /// DeerFlow's data folder, if DEER_FLOW_HOME puts it elsewhere
        #[arg(long, value_name = "DIR")]
        data: Option<PathBuf>,
        /// Say what would happen, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
}

pub async fn run(command: ImportCommand, home: &Home, lang: Lang) -> Result<ExitCode> {
    let ImportCommand::Deerflow { dir, data, dry_run } = command;
    let source = Installation::read(&dir, data, lang)?;
    let path = home.settings_file();
    let file = path.display().to_string();
    let mut text = home.read_settings()?;
    // The parser's own words would quote a line, which may hold a secret.
    let existing: Table = text.parse().ok().with_context(|| t!(lang, "import-bad-settings", file = &*file))?;
    if let Some(gateway) = existing.get("gateway") {
        let kind = gateway.get("kind").and_then(|kind| kind.clone().try_into().ok());
        ensure!(
            kind.unwrap_or(GatewaySettings::default().kind) == GatewayKind::Deerflow,
            t!(lang, "import-other-gateway", file = &*file)
        );
    }

    let mut report = Vec::new();
    let unchanged = text.len();
    for wanted in wanted_tables(&source, lang) {
        let name = wanted.path.join(".");
        if wanted.is_in(&existing) {
            report.push(t!(lang, "import-table-kept", table = name));
        } else {
            report.push(t!(lang, "import-table-added", table = name));
            report.extend(wanted.remarks.iter().map(|remark| format!("  {remark}")));
            text = format!("{text}\n{}", wanted.into_toml());
        }
    }
    ensure!(text.parse::<Table>().is_ok(), t!(lang, "import-cannot-append", file = &*file));

    // Only `[storage]` is read, so that a variable which is not set yet stops nothing.
    let storage = existing.get("storage").map(|storage| storage.clone().try_into()).transpose();
    let settings = Settings { storage: storage.context("[storage]")?.unwrap_or_default(), ..Settings::default() };
    let has_database = settings.storage.url.is_some() || home.database_file().exists();
    let store = if has_database || !dry_run { Some(Store::open(home, &settings).await?) } else { None };
    if !dry_run && text.len() > unchanged {
        write_private(&path, text.trim_start())?;
    }
    report.extend(take_over(&source, store.as_ref(), dry_run, lang).await?);
    if let Some(store) = store {
        store.close().await;
    }

    report.extend(source.remarks(lang));
    report.push(t!(lang, "import-stop-poller"));
    report.push(if dry_run { t!(lang, "import-dry-run") } else { t!(lang, "import-done", file = file) });
    say(&report.join("\n"));
    Ok(ExitCode::SUCCESS)
}
