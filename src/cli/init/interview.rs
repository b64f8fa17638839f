//! What `init` asks everyone in a terminal.

use super::{
    Tables,
    agent::AgentChoice,
    choices::{ChannelChoice, ModelChoice, Platform, Preset, reference},
    more,
    questions::{Menu, Proxies, confirm, guarded, secret, settle, text},
};
use crate::{
    cli::output::note,
    config::{Home, Provider},
    i18n::{Lang, t},
};
use anyhow::Result;
use clap::ValueEnum;

/// How a platform is reached.
#[derive(Clone, Copy, PartialEq)]
enum Route {
    Direct,
    Proxy,
    Mirror,
}

/// `None` if the user backs out. `existing` is a settings file that needs their consent to be replaced.
pub async fn hold(existing: Option<&str>, home: &Home, is_live: bool, lang: Lang) -> Result<Option<Tables>> {
    guarded(ask_all(existing, home, is_live, lang)).await
}

async fn ask_all(existing: Option<&str>, home: &Home, is_live: bool, lang: Lang) -> Result<Option<Tables>> {
    if let Some(file) = existing
        && !confirm(t!(lang, "cli-init-ask-replace", file = file))?
    {
        return Ok(None);
    }
    let (mut platform, mut route, mut worker, mut provider) = <(Menu, Menu, Menu, Menu)>::default();
    let (mut tables, mut proxies) = (Tables::default(), Proxies::default());
    tables.channel = loop {
        let Some(choice) = ask_channel(&mut platform, &mut route, &mut proxies, lang)? else { break None };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some((choice.kind, table));
        }
    };
    tables.gateway = loop {
        let Some(choice) = AgentChoice::ask(&mut worker, lang)? else { break None };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    let mut has_failed = false;
    while tables.gateway.is_none() && tables.model.is_none() {
        let choice = ask_model(&mut provider, &mut proxies, has_failed, is_live, lang).await?;
        tables.model = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await?;
        has_failed = tables.model.is_none();
    }
    tables.audit = confirm(t!(lang, "cli-init-ask-audit"))?;
    more::offer(&mut tables, &mut proxies, home, is_live, lang).await?;
    Ok(Some(tables))
}

fn ask_channel(menu: &mut Menu, routes: &mut Menu, proxies: &mut Proxies, lang: Lang) -> Result<Option<ChannelChoice>> {
    let label =
        |platform: Platform| platform.0.map_or_else(|| t!(lang, "cli-init-no-channel"), |kind| kind.label.to_owned());
    let Platform(Some(kind)) = menu.choose(t!(lang, "cli-init-ask-channel"), Platform::value_variants(), label)? else {
        return Ok(None);
    };
    note(&(kind.advice)(lang));
    let mut credentials = Vec::new();
    for credential in kind.credentials {
        let (question, variable) = ((credential.question)(lang), credential.variable);
        credentials.push(if credential.is_secret {
            secret(question, Some(variable), lang)?
        } else {
            text(question, reference(variable).as_deref())?
        });
    }
    let label = |route: Route| match route {
        Route::Direct => t!(lang, "cli-init-direct"),
        Route::Proxy => t!(lang, "cli-init-through-proxy"),
        Route::Mirror => t!(lang, "cli-init-through-mirror"),
    };
    let question = t!(lang, "cli-init-ask-route", platform = kind.label);
    let route = routes.choose(question, &[Route::Direct, Route::Proxy, Route::Mirror], label)?;
    let api_url = if route == Route::Mirror { text(t!(lang, "cli-init-ask-mirror"), None)? } else { None };
    let proxy = if route == Route::Direct { None } else { proxies.ask(t!(lang, "cli-init-ask-proxy"))? };
    Ok(Some(ChannelChoice { kind, credentials, admins: Vec::new(), api_url, proxy }))
}

async fn ask_model(
    menu: &mut Menu,
    proxies: &mut Proxies,
    has_failed: bool,
    is_live: bool,
    lang: Lang,
) -> Result<ModelChoice> {
    let preset =
        menu.choose(t!(lang, "cli-init-ask-provider"), Preset::value_variants(), |preset| preset.label(lang))?;
    let facts = preset.facts();
    let base_url = match preset {
        Preset::Known(Provider::Azure) => {
            text(t!(lang, "cli-init-ask-endpoint"), facts.url_variable.and_then(reference).as_deref())?
        }
        Preset::Known(Provider::Ollama) | Preset::Custom => text(t!(lang, "cli-init-ask-base-url"), facts.base_url)?,
        Preset::Known(_) => None,
    };
    let api_key = match preset {
        Preset::Known(Provider::Ollama | Provider::Starter) => None,
        _ => secret(t!(lang, "cli-init-ask-key"), facts.key_variable, lang)?,
    };
    let proxy = proxies.ask_if_likely(t!(lang, "cli-init-ask-model-proxy"), base_url.as_deref(), has_failed)?;
    let mut choice = ModelChoice { preset, name: None, base_url, api_key, proxy };
    if preset != Preset::Known(Provider::Starter) {
        // Why there is no list shows in the check that follows.
        let served = if is_live { choice.served(lang).await.unwrap_or_default() } else { Vec::new() };
        choice.name = ask_name(preset, served, lang)?.filter(|name| Some(name.as_str()) != facts.model);
    }
    Ok(choice)
}

fn ask_name(preset: Preset, mut served: Vec<String>, lang: Lang) -> Result<Option<String>> {
    let (usual, is_azure) = (preset.facts().model, preset == Preset::Known(Provider::Azure));
    let question = if is_azure { t!(lang, "cli-init-ask-deployment") } else { t!(lang, "cli-init-ask-model") };
    if served.is_empty() {
        return text(question, usual);
    }
    served.sort_by_key(|name| Some(name.as_str()) != usual);
    let options: Vec<_> = served.iter().map(Some).chain([None]).collect();
    let label = |name: Option<&String>| name.cloned().unwrap_or_else(|| t!(lang, "cli-init-other-model"));
    match Menu::default().choose(question.clone(), &options, label)? {
        Some(name) => Ok(Some(name.clone())),
        None => text(question, None),
    }
}
