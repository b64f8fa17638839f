//! The one question of a first chat that has no model.

use super::{
    choices::{ModelChoice, Preset},
    questions::{Menu, guarded, hidden},
};
use crate::{
    app,
    cli::output::{explain, note},
    config::{GatewayKind, Home, Provider, STARTER_GIGABYTES, Settings, write_private},
    i18n::{Lang, t},
    model::Models,
};
use anyhow::Result;
use std::io::{IsTerminal, stderr, stdin};

/// The settings to go on with; `None` if the user backs out.
pub async fn settle_model(home: &Home, settings: Settings, lang: Lang) -> Result<Option<Settings>> {
    let has_no_model = settings.model.is_none() && settings.gateway.kind == GatewayKind::Builtin;
    if !has_no_model || !stdin().is_terminal() || !stderr().is_terminal() {
        return Ok(Some(settings));
    }
    let is_at_hand = Models::new(&settings).ok().map(|models| models.get(None).is_some_and(|model| model.is_at_hand()));
    if is_at_hand == Some(true) && home.database_file().exists() {
        return Ok(Some(settings));
    }
    note(&match is_at_hand {
        Some(true) => t!(lang, "cli-first-run-at-hand"),
        Some(false) => t!(lang, "cli-first-run", gigabytes = STARTER_GIGABYTES),
        None => t!(lang, "cli-first-run-key-only"),
    });
    let table = match guarded(async { ask(lang).await.map(Some) }).await? {
        None => return Ok(None),
        Some(None) => return Ok(Some(settings)),
        Some(Some(table)) => table,
    };
    let path = home.settings_file();
    let earlier = if path.exists() { home.read_settings()? + "\n" } else { String::new() };
    write_private(&path, &(earlier + &table))?;
    note(&t!(lang, "cli-init-done", file = path.display().to_string()));
    app::load_settings(home).map(Some)
}

/// A `[model]` table that works, or `None` for the starter.
async fn ask(lang: Lang) -> Result<Option<String>> {
    let mut menu = Menu::default();
    while let Some(key) = hidden(t!(lang, "cli-init-ask-key"))? {
        let provider = match Provider::of_key(&key) {
            Some(provider) => provider,
            None => {
                let hosted = Provider::ALL
                    .into_iter()
                    .filter(|provider| provider.facts().key_variable.and(provider.facts().base_url).is_some());
                let hosted: Vec<_> = hosted.collect();
                menu.choose(t!(lang, "cli-first-run-whose-key"), &hosted, |provider| provider.facts().label.to_owned())?
            }
        };
        let choice = ModelChoice {
            preset: Preset::Known(provider),
            name: None,
            base_url: None,
            api_key: Some(key),
            proxy: None,
        };
        match choice.check(true, lang).await {
            Ok(table) => return Ok(Some(table)),
            Err(error) => note(&explain(&error)),
        }
    }
    Ok(None)
}
