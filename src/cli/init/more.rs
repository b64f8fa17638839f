//! The questions behind "Set up more?". Enter passes each, and turns nothing on.

use super::{
    Tables,
    choices::with_groups,
    project::{ProjectChoice, usual_name},
    questions::{Menu, Proxies, confirm, secret, settle, text},
    tools::{SearchChoice, check_shell, key_variable},
};
use crate::{
    channel::Kind,
    cli::output::{explain, note},
    config::{Home, Sandbox, SearchProvider},
    i18n::{Lang, t},
};
use anyhow::Result;
use clap::ValueEnum;

pub async fn offer(tables: &mut Tables, proxies: &mut Proxies, home: &Home, is_live: bool, lang: Lang) -> Result<()> {
    // A coding agent brings its own tools.
    let has_tools = tables.gateway.is_none();
    let has_shell = has_tools && cfg!(unix);
    let topics = [
        tables.channel.is_some().then(|| t!(lang, "cli-init-topic-groups")),
        has_tools.then(|| t!(lang, "cli-init-topic-search")),
        has_shell.then(|| t!(lang, "cli-init-topic-shell")),
        Some(t!(lang, "cli-init-topic-project")),
    ];
    let topics: Vec<_> = topics.into_iter().flatten().collect();
    if !confirm(t!(lang, "cli-init-ask-more", topics = topics.join(if lang == Lang::Zh { "、" } else { ", " })))? {
        return Ok(());
    }
    if let Some((kind, table)) = tables.channel.take() {
        tables.channel = Some((kind, ask_groups(kind, &table, lang)?));
    }
    if has_tools {
        tables.search = ask_search(proxies, is_live, lang).await?;
    }
    if has_shell {
        tables.shell = ask_shell(is_live, lang).await?;
    }
    tables.project = ask_project(home, is_live, lang).await?;
    Ok(())
}

fn ask_groups(kind: &Kind, table: &str, lang: Lang) -> Result<String> {
    loop {
        let typed = text(t!(lang, "cli-init-ask-groups", example = kind.group_example), None)?.unwrap_or_default();
        let ids = typed.split(|c: char| c.is_whitespace() || matches!(c, ',' | '，' | '、'));
        let ids: Vec<_> = ids.filter(|id| !id.is_empty()).map(str::to_owned).collect();
        match with_groups(kind, table, &ids, lang) {
            Ok(table) => return Ok(table),
            Err(error) => note(&explain(&error)),
        }
    }
}

async fn ask_search(proxies: &mut Proxies, is_live: bool, lang: Lang) -> Result<Option<String>> {
    let (mut menu, mut has_failed, options) = (Menu::default(), false, off_or::<SearchProvider>());
    let label = |option: Option<SearchProvider>| match option {
        None => t!(lang, "cli-init-off"),
        Some(SearchProvider::Searxng) => t!(lang, "cli-init-searxng"),
        Some(SearchProvider::Brave) => "Brave Search".to_owned(),
        Some(SearchProvider::Tavily) => "Tavily".to_owned(),
    };
    while let Some(provider) = menu.choose(t!(lang, "cli-init-ask-search"), &options, label)? {
        let (url, api_key) = match key_variable(provider) {
            None => (text(t!(lang, "cli-init-ask-search-url"), None)?, None),
            variable => (None, secret(t!(lang, "cli-init-ask-key"), variable, lang)?),
        };
        let proxy = proxies.ask_if_likely(t!(lang, "cli-init-ask-search-proxy"), url.as_deref(), has_failed)?;
        let choice = SearchChoice { provider, url, api_key, proxy };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            return Ok(Some(table));
        }
        has_failed = true;
    }
    Ok(None)
}

async fn ask_shell(is_live: bool, lang: Lang) -> Result<Option<String>> {
    let options = off_or::<Sandbox>();
    let label = |option: Option<Sandbox>| match option {
        None => t!(lang, "cli-init-off"),
        Some(Sandbox::Bubblewrap) => t!(lang, "cli-init-sandboxed"),
        Some(Sandbox::None) => t!(lang, "cli-init-unsandboxed"),
    };
    while let Some(sandbox) = Menu::default().choose(t!(lang, "cli-init-ask-shell"), &options, label)? {
        if let Some(table) = settle(async |is_live| check_shell(sandbox, is_live, lang).await, is_live, lang).await? {
            return Ok(Some(table));
        }
    }
    Ok(None)
}

async fn ask_project(home: &Home, is_live: bool, lang: Lang) -> Result<Option<String>> {
    while let Some(folder) = text(t!(lang, "cli-init-ask-project"), None)? {
        let name = text(t!(lang, "cli-init-ask-project-name"), Some(&usual_name(&folder)))?;
        let choice = ProjectChoice { folder, name };
        if let Some(table) = settle(async |is_live| choice.check(home, is_live, lang), is_live, lang).await? {
            return Ok(Some(table));
        }
    }
    Ok(None)
}

fn off_or<T: ValueEnum + Copy>() -> Vec<Option<T>> {
    [None].into_iter().chain(T::value_variants().iter().copied().map(Some)).collect()
}
