//! Logs on stderr, free of secrets.

use crate::{
    config::{LogFormat, LogSettings, scrub},
    i18n::{Lang, t},
};
use anyhow::{Context, Result};
use std::{
    backtrace::{Backtrace, BacktraceStatus},
    io::{self, IsTerminal, Write},
};
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt, layer::SubscriberExt, util::SubscriberInitExt};

/// The formatter writes each event whole, so no secret is split between two writes.
struct Scrubbed;

impl Write for Scrubbed {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        // A log that nobody reads any more must not stop the bot.
        let _ = io::stderr().write_all(scrub(&String::from_utf8_lossy(event)).as_bytes());
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Only `serve` follows `[log] level`: the other subcommands speak for themselves unless `RUST_LOG` is set.
pub fn start_logs(settings: &LogSettings, is_server: bool) -> Result<()> {
    let configured = log_filter(settings)?;
    let asked = std::env::var("RUST_LOG").ok().filter(|asked| !asked.is_empty()).and_then(|asked| asked.parse().ok());
    let filter: Targets = asked.or(is_server.then_some(configured)).unwrap_or_default();
    let filter = filter.with_target("panic", LevelFilter::ERROR).with_target("upgrade", LevelFilter::INFO);
    let logs = tracing_subscriber::registry().with(filter);
    let layer = fmt::layer().with_writer(|| Scrubbed);
    match settings.format {
        LogFormat::Text if io::stderr().is_terminal() => logs.with(layer).try_init()?,
        LogFormat::Text => logs.with(layer.with_ansi(false)).try_init()?,
        LogFormat::Json => logs.with(layer.json().flatten_event(true).with_current_span(false)).try_init()?,
    }
    std::panic::set_hook(Box::new(|panic| {
        let trace = Some(Backtrace::capture()).filter(|trace| trace.status() == BacktraceStatus::Captured);
        tracing::error!(target: "panic", backtrace = trace.map(tracing::field::display), "{panic}");
    }));
    Ok(())
}

/// A level alone is goalpost's own; its libraries stay at warnings.
pub fn log_filter(settings: &LogSettings) -> Result<Targets> {
    let written = settings.level.as_deref().unwrap_or("info").replace(' ', "");
    let filter = match written.parse::<LevelFilter>() {
        Ok(level) => Some(Targets::new().with_default(level.min(LevelFilter::WARN)).with_target("goalpost", level)),
        // Any other lone word would be taken for a module's name, and silence the log.
        Err(_) => written.parse().ok().filter(|_| written.contains('=')),
    };
    filter.with_context(|| t!(Lang::of_system(), "cli-bad-log-level", level = written.as_str()))
}
