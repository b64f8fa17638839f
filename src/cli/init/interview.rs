//! The questions that `init` asks in a terminal. They block, and nothing else runs meanwhile.

use super::{
    Tables,
    choices::{ChannelChoice, ModelChoice, Platform, Preset, reference},
};
use crate::{
    cli::{
        output::{explain, note},
        signals::Interrupts,
    },
    i18n::{Lang, t},
};
use anyhow::Result;
use clap::ValueEnum;
use dialoguer::{Confirm, Input, Password, Select, console::Term};
use std::io::ErrorKind;

/// `None` if the user backs out. `existing` is a settings file that needs their consent to be replaced.
pub async fn hold(existing: Option<&str>, is_live: bool, lang: Lang) -> Result<Option<Tables>> {
    // Left to end the process, Ctrl-C in a menu would leave the terminal without its cursor.
    let mut interrupts = Interrupts::listen()?;
    let answers = tokio::select! {
        answers = ask_all(existing, is_live, lang) => answers,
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
    let (mut platform, mut provider) = (Menu::default(), Menu::default());
    let channel = loop {
        let Some(choice) = ask_channel(&mut platform, lang)? else { break None };
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    let model = loop {
        let choice = ask_model(&mut provider, lang)?;
        if let Some(table) = settle(async |is_live| choice.check(is_live, lang).await, is_live, lang).await? {
            break Some(table);
        }
    };
    Ok(Some(Tables { channel, model, audit: confirm(t!(lang, "cli-init-ask-audit"))? }))
}

/// `None` if the question is to be asked again. An answer that fails only its live check may be kept.
async fn settle(check: impl AsyncFn(bool) -> Result<String>, is_live: bool, lang: Lang) -> Result<Option<String>> {
    let Ok(table) = check(false).await.inspect_err(|error| note(&explain(error))) else { return Ok(None) };
    let works = !is_live || check(true).await.inspect_err(|error| note(&explain(error))).is_ok();
    Ok((works || confirm(t!(lang, "cli-init-ask-keep"))?).then_some(table))
}

fn ask_channel(menu: &mut Menu, lang: Lang) -> Result<Option<ChannelChoice>> {
    let platform = menu.choose(t!(lang, "cli-init-ask-channel"), |platform| match platform {
        Platform::Telegram => "Telegram".to_owned(),
        Platform::Discord => "Discord".to_owned(),
        Platform::None => t!(lang, "cli-init-no-channel"),
    })?;
    note(&match platform {
        Platform::Telegram => t!(lang, "cli-init-telegram-token"),
        Platform::Discord => t!(lang, "cli-init-discord-token"),
        Platform::None => return Ok(None),
    });
    let token = secret(t!(lang, "cli-init-ask-token"), Some(&platform.variable()), lang)?;
    let proxy = text(t!(lang, "cli-init-ask-proxy"), None)?;
    Ok(Some(ChannelChoice { platform, token, admins: Vec::new(), api_url: None, proxy }))
}

fn ask_model(menu: &mut Menu, lang: Lang) -> Result<ModelChoice> {
    let preset = menu.choose(t!(lang, "cli-init-ask-provider"), |preset: Preset| preset.facts(lang).label)?;
    let (facts, mut choice) = (preset.facts(lang), ModelChoice { preset, name: None, base_url: None, api_key: None });
    if matches!(preset, Preset::Ollama | Preset::Custom) {
        choice.base_url = text(t!(lang, "cli-init-ask-base-url"), facts.base_url)?;
    }
    if preset != Preset::Starter {
        choice.name = text(t!(lang, "cli-init-ask-model"), facts.model)?;
    }
    if !matches!(preset, Preset::Ollama | Preset::Starter) {
        choice.api_key = secret(t!(lang, "cli-init-ask-key"), facts.variable, lang)?;
    }
    Ok(choice)
}

fn confirm(question: String) -> Result<bool> {
    Ok(Confirm::new().with_prompt(question).default(false).wait_for_newline(true).interact()?)
}

/// Asked again, it opens on the last choice, so that a retyped key does not go to another service.
#[derive(Default)]
struct Menu {
    chosen: usize,
}

impl Menu {
    fn choose<T: ValueEnum + Copy>(&mut self, question: String, label: impl Fn(T) -> String) -> Result<T> {
        let options = T::value_variants();
        let labels = options.iter().copied().map(label);
        self.chosen = Select::new().with_prompt(question).items(labels).default(self.chosen).interact()?;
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
    Ok(filled(&Password::new().with_prompt(question).with_mask('*').allow_empty_password(true).interact()?))
}

fn filled(answer: &str) -> Option<String> {
    Some(answer.trim().to_owned()).filter(|answer| !answer.is_empty())
}
