//! The subcommands. docs/cli.md describes them.

mod accept;
mod arguments;
mod audit;
mod backup;
mod chat;
mod client;
mod doctor;
mod eval;
mod goals;
pub mod import;
mod init;
mod migrate;
mod outbox;
mod output;
mod pair;
mod reload;
mod screen;
mod send;
mod serve;
mod signals;

pub use arguments::command_line;

use crate::{
    acp, agent, app,
    config::{Home, LogSettings, Settings},
    i18n::{Lang, t},
    store::Store,
};
use anyhow::{Result, ensure};
use arguments::Command;
use std::{num::NonZero, process::ExitCode, time::Duration};

/// Turns mostly wait, and each further worker costs idle memory.
const MAX_WORKERS: usize = 4;

pub fn main() -> ExitCode {
    if let Some(code) = agent::act_as_runner().or_else(agent::act_as_reader).or_else(acp::act_as_keeper) {
        return code;
    }
    #[cfg(feature = "starter")]
    if let Some(code) = crate::model::act_as_fetcher() {
        return code;
    }
    crate::store::return_large_buffers();
    crate::store::tune_sqlite();
    let lang = Lang::of_system();
    let command = arguments::parse(lang);
    #[expect(
        deprecated,
        reason = "ring lacks post-quantum key exchange, but is the provider that every client here uses"
    )]
    let _ = rustls::crypto::ring::default_provider().install_default();
    run_to_end(command, lang).unwrap_or_else(|error| {
        output::note(&t!(lang, "cli-error", problem = output::explain(&error)));
        ExitCode::FAILURE
    })
}

fn run_to_end(command: Command, lang: Lang) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(std::thread::available_parallelism().map_or(1, NonZero::get).min(MAX_WORKERS))
        // Unoptimised, a turn's nested futures outgrow the default. Pages that are never touched cost nothing.
        .thread_stack_size(8 << 20)
        .thread_keep_alive(Duration::from_secs(2))
        .enable_all()
        .build()?;
    let outcome = runtime.block_on(run(command, lang));
    // A thread that waits for the keyboard, or computes for the starter model, must not hold up the exit.
    runtime.shutdown_timeout(Duration::from_millis(200));
    outcome
}

async fn run(command: Command, lang: Lang) -> Result<ExitCode> {
    let is_server = matches!(command, Command::Serve);
    let home = || -> Result<Home> {
        app::start_logs(&LogSettings::default(), false)?;
        Home::locate()
    };
    let open = |load: fn(&Home) -> Result<Settings>| -> Result<(Home, Settings)> {
        let home = Home::locate()?;
        let settings = load(&home)?;
        app::start_logs(&settings.log, is_server)?;
        Ok((home, settings))
    };
    let configured = || open(app::load_settings);
    let for_store = || open(|home| app::load_settings_for(home, &["storage"]));
    match command {
        Command::Completions { shell } => Ok(arguments::print_completions(shell, lang)),
        Command::Init(args) => init::run(*args, &home()?, lang).await,
        Command::Doctor => Ok(doctor::run(&home()?, lang).await),
        Command::Import(command) => import::run(command, &home()?, lang).await,
        Command::Accept(args) => accept::run(args, &home()?, lang).await,
        Command::Eval(args) => eval::run(args, &configured()?.1, lang).await,
        Command::Serve => serve::run(configured()?, lang).await,
        Command::Reload => reload::run(&home()?, lang).await,
        Command::Chat(args) => chat::run(args, configured()?, lang).await,
        Command::Send(args) => {
            send::run(args, open(|home| app::load_settings_for(home, &["storage", "server"]))?, lang).await
        }
        Command::Backup { file } => backup::run(&file, for_store()?, lang).await,
        Command::Migrate { to } => migrate::run(&to, &for_store()?.0, lang).await,
        Command::Audit(command) => {
            with_store(for_store()?, lang, async |store, _| audit::run(command, store, lang).await).await
        }
        Command::Goals(args) => {
            with_store(for_store()?, lang, async |store, settings| goals::run(args, store, settings, lang).await).await
        }
        Command::Outbox { command } => {
            with_store(for_store()?, lang, async |store, _| outbox::run(command, store, lang).await).await
        }
        Command::Pair { command } => {
            with_store(for_store()?, lang, async |store, settings| pair::run(command, store, settings, lang).await)
                .await
        }
    }
}

/// Works on the database, beside a running server if there is one.
async fn with_store(
    (home, settings): (Home, Settings),
    lang: Lang,
    work: impl AsyncFnOnce(&Store, &Settings) -> Result<ExitCode>,
) -> Result<ExitCode> {
    if settings.storage.url.is_none() {
        require_database(&home, lang)?;
    }
    let store = Store::open(&home, &settings).await?;
    let outcome = work(&store, &settings).await;
    store.close().await;
    outcome
}

/// In the wrong home, an empty backup or a clean audit would pass for a good one.
fn require_database(home: &Home, lang: Lang) -> Result<()> {
    let file = home.database_file();
    ensure!(file.exists(), t!(lang, "cli-no-database", file = file.display().to_string()));
    Ok(())
}

fn exit_code(succeeded: bool) -> ExitCode {
    if succeeded { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
