//! `goalpost serve`

use super::{output, signals::Stops};
use crate::{
    app::{self, Options, Running},
    chat::Time,
    config::{Home, LogFormat, Settings},
    i18n::{Lang, t},
    model::Profile,
};
use anyhow::Result;
use std::process::ExitCode;

pub async fn run((home, settings): (Home, Settings), lang: Lang) -> Result<ExitCode> {
    let mut stops = Stops::listen()?;
    let mut running = tokio::select! {
        started = app::start(home, settings.clone(), Options { listen: None, channels: true }) => started?,
        () = stops.next() => return Ok(ExitCode::SUCCESS),
    };
    advise(&running, &settings, lang).await?;
    // Scripts wait for this line, so it is the same in every language.
    output::say(&format!("listening on http://{}", running.address));
    tokio::spawn(async move {
        for problem in app::unreachable_backends(&settings, lang).await {
            tracing::warn!("{problem}");
        }
    });

    let outcome = tokio::select! {
        fault = running.fault() => Err(fault),
        () = stops.next() => {
            tracing::info!("draining; a second signal stops at once");
            Ok(ExitCode::SUCCESS)
        }
    };
    tokio::select! {
        () = running.stop() => {}
        () = stops.next() => tracing::warn!("stopped at once; unfinished turns go on after the next start"),
    }
    outcome
}

async fn advise(running: &Running, settings: &Settings, lang: Lang) -> Result<()> {
    if settings.channels.iter().next().is_none() {
        tracing::info!("{}", t!(lang, "cli-no-channel"));
    }
    if running.models.get(None).is_some_and(Profile::is_starter) {
        tracing::info!("{}", t!(lang, "cli-starter"));
    }
    if let Some(code) = running.manager.admin_code().await? {
        let advice = t!(lang, "cli-admin-code", code = code);
        // It must show at any log level, and a JSON log must stay JSON.
        output::note(&match settings.log.format {
            LogFormat::Text => advice,
            LogFormat::Json => {
                let now = Time::now().rfc3339();
                serde_json::json!({"timestamp": now, "level": "INFO", "message": advice}).to_string()
            }
        });
    }
    Ok(())
}
