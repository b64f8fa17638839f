//! `goalpost serve`

use super::{
    output,
    signals::{Hangups, Stops},
};
use crate::{
    app::{self, Options, Running},
    chat::Time,
    config::{Home, LogFormat, Settings},
    i18n::{Lang, t},
    manager::People,
};
use anyhow::Result;
use std::process::ExitCode;

pub async fn run((home, settings): (Home, Settings), lang: Lang) -> Result<ExitCode> {
    let (mut stops, mut hangups) = (Stops::listen()?, Hangups::listen()?);
    let mut running = tokio::select! {
        started = app::start(home, settings.clone(), Options { listen: None, channels: true }) => started?,
        () = stops.next() => return Ok(ExitCode::SUCCESS),
    };
    advise(&running, &settings, lang).await?;
    // Scripts wait for this line, so it is the same in every language.
    output::say(&format!("listening on http://{}", running.address));
    tokio::spawn(async move {
        for problem in app::unreachable_servers(&settings, lang).await {
            tracing::warn!("{problem}");
        }
    });

    let reloader = running.reloader.clone();
    tokio::spawn(async move {
        loop {
            hangups.next().await;
            // It logs how it went.
            let _ = reloader.reload().await;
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
    let services = running.manager.services();
    if settings.channels.iter().next().is_none() {
        tracing::info!("{}", t!(lang, "cli-no-channel"));
    }
    if services.models.get(None).is_some_and(|model| model.is_starter()) {
        tracing::info!("{}", t!(lang, "cli-starter"));
    }
    if let Some(code) = People::new(&running.store, &services.audit).admin_code(settings).await? {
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
