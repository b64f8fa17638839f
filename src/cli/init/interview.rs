//! The questions that `init` asks in a terminal. They block, and nothing else runs meanwhile.

use super::{
    Tables,
    agent::AgentChoice,
    choices::{ChannelChoice, ModelChoice, Platform, Preset, reference},
};
use crate::{
    cli::{
        output::{explain, note},
        signals::Interrupts,
    },
    config::Provider,
    i18n::{Lang, t},
};
use anyhow::Result;
use clap::ValueEnum;
use dialoguer::{Confirm, Input, Password, Select, console::Term};
use std::io::ErrorKind;

const MENU_ROWS: usize = 15;

/// `None` if the user backs out. `existing` is a settings file that needs their consent to be replaced.
pub async fn hold(existing: Option<&str>, is_live: bool, lang: Lang) -> Result<Option<Tables>> {
    guarded(ask_all(existing, is_live, lang)).await
}

/// Ctrl-C during `questions` gives `None`.
pub async fn guarded<T>(questions: impl Future<Output = Result<Option<T>>>) -> Result<Option<T>> {
    // Left to end the process, Ctrl-C in a menu would leave the terminal without its cursor.
    let mut interrupts = Interrupts::listen()?;
    let answers = tokio::select! {
        answers = questions => answers,
        () = interrupts.next() => Ok(None),
    };
    Term::stderr().show_cursor()?;
    answers.or_else(|error| match error.downcast_ref() {
        Some(dialoguer::Error::IO(cause)) if cause.kind() == ErrorKind::Interrupted => {
            note("");
            Ok(None)
        }
        _ => Err(error),
    })
}

async fn ask_all(existing: Option<&str>, is_live: bool, lang: Lang) -> Result<Option<Tables>> {
    if let Some(file) = existing
        && !confirm(t!(lang, "cli-init-ask-replace", file = file))?
    {
        return Ok(None);
    }
    let (mut platform, mut worker, mut provider) = <(Menu, Menu, Menu)>::default();
    let channel = loop {
        let Some(choice) = ask_channel(&mut platform, lang)? else { break None };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    let gateway = loop {
        let Some(choice) = AgentChoice::ask(&mut worker, lang)? else { break None };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    let model = loop {
        if gateway.is_some() {
            break None;
        }
        let choice = ask_model(&mut provider, is_live, lang).await?;
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    Ok(Some(Tables { channel, gateway, model, audit: confirm(t!(lang, "cli-init-ask-audit"))? }))
}

/// `None` if the question is to be asked again. An answer that fails only its live check may be kept.
async fn settle(check: impl AsyncFn(bool) -> Result<String>, is_live: bool, lang: Lang) -> Result<Option<String>> {
    let Ok(table) = check(false).await.inspect_err(|error| note(&explain(error))) else { return Ok(None) };
    let works = !is_live || check(true).await.inspect_err(|error| note(&explain(error))).is_ok();
    Ok((works || confirm(t!(lang, "cli-init-ask-keep"))?).then_some(table))
}

fn ask_channel(menu: &mut Menu, lang: Lang) -> Result<Option<ChannelChoice>> {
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
    let proxy = text(t!(lang, "cli-init-ask-proxy"), None)?;
    Ok(Some(ChannelChoice { kind, credentials, admins: Vec::new(), api_url: None, proxy }))
}

async fn ask_model(menu: &mut Menu, is_live: bool, lang: Lang) -> Result<ModelChoice> {
    let preset =
        menu.choose(t!(lang, "cli-init-ask-provider"), Preset::value_variants(), |preset| preset.label(lang))?;
    let (facts, mut choice) = (preset.facts(), ModelChoice { preset, name: None, base_url: None, api_key: None });
    match preset {
        Preset::Known(Provider::Starter) => return Ok(choice),
        Preset::Known(Provider::Azure) => {
            choice.base_url =
                text(t!(lang, "cli-init-ask-endpoint"), facts.url_variable.and_then(reference).as_deref())?;
        }
        Preset::Known(Provider::Ollama) | Preset::Custom => {
            choice.base_url = text(t!(lang, "cli-init-ask-base-url"), facts.base_url)?;
        }
        Preset::Known(_) => {}
    }
    if preset != Preset::Known(Provider::Ollama) {
        choice.api_key = secret(t!(lang, "cli-init-ask-key"), facts.key_variable, lang)?;
    }
    // Why there is no list shows in the check that follows.
    let served = if is_live { choice.served(lang).await.unwrap_or_default() } else { Vec::new() };
    choice.name = ask_name(preset, served, lang)?.filter(|name| Some(name.as_str()) != facts.model);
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

fn confirm(question: String) -> Result<bool> {
    Ok(Confirm::new().with_prompt(question).default(false).wait_for_newline(true).interact()?)
}

/// Asked again, it opens on the last choice, so that a retyped key does not go to another service.
#[derive(Default)]
pub struct Menu {
    chosen: usize,
}

impl Menu {
    pub fn choose<T: Copy>(&mut self, question: String, options: &[T], label: impl Fn(T) -> String) -> Result<T> {
        let labels = options.iter().copied().map(label);
        self.chosen =
            Select::new().with_prompt(question).items(labels).default(self.chosen).max_length(MENU_ROWS).interact()?;
        Ok(options[self.chosen])
    }
}

fn text(question: String, default: Option<&str>) -> Result<Option<String>> {
    let input = Input::<String>::new().with_prompt(question).allow_empty(true);
    let input = if let Some(default) = default { input.default(default.to_owned()) } else { input };
    Ok(filled(&input.interact_text()?))
}

fn secret(question: String, variable: Option<&str>, lang: Lang) -> Result<Option<String>> {
    let question = match variable.and_then(reference) {
        Some(variable) => t!(lang, "cli-init-or-variable", question = question, variable = variable),
        None => question,
    };
    hidden(question)
}

pub fn hidden(question: String) -> Result<Option<String>> {
    Ok(filled(&Password::new().with_prompt(question).with_mask('*').allow_empty_password(true).interact()?))
}

fn filled(answer: &str) -> Option<String> {
    Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
}
