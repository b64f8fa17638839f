//! From the file and the environment to checked settings.

use super::{
    Home, ModelSettings, Settings, Source,
    values::{environment, variable_in},
};
use crate::chat::{COMMANDS, nearest};
use anyhow::{Context, Result, anyhow, ensure};
use std::io::ErrorKind;

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        Self::parse(&read(home)?).with_context(|| home.settings_file().display().to_string())
    }

    /// For a subcommand that uses the tables in `needed`, and may run without the service's environment.
    pub fn load_for(home: &Home, needed: &[&str]) -> Result<Self> {
        let without_unset = || {
            let text = read(home).ok()?;
            let mut file: toml::Table = text.parse().ok()?;
            file.iter_mut()
                .filter(|(name, _)| !needed.contains(&name.as_str()))
                .for_each(|(_, table)| drop_unset(table));
            let mut settings: Self = file.try_into().ok()?;
            settings.channels.note_lines(&text);
            Some(settings)
        };
        let mut settings = Self::load(home).or_else(|error| without_unset().ok_or(error))?;
        settings.channels.drop_unset();
        Ok(settings)
    }

    pub fn parse(text: &str) -> Result<Self> {
        let mut settings: Self = toml::from_str(text).map_err(|error| explain(text, &error))?;
        settings.channels.note_lines(text);
        settings.source = Source::of(text)?;
        settings.fill_from_environment()?;
        settings.check()?;
        Ok(settings)
    }

    fn fill_from_environment(&mut self) -> Result<()> {
        if self.model.is_none() {
            self.model = ModelSettings::from_environment(self.has_builtin_gateway());
        }
        self.model.iter_mut().chain(self.models.values_mut()).try_for_each(ModelSettings::fill_from_environment)
    }

    fn check(&self) -> Result<()> {
        for (name, channel) in self.channels.iter() {
            let mut rates = [channel.messages_per_second, channel.chat_messages_per_second].into_iter().flatten();
            ensure!(
                rates.all(|rate| rate.is_finite() && rate >= 0.01),
                "[channels.{name}] needs rates of 0.01 or more"
            );
        }
        self.check_gateways()?;
        ensure!(
            self.server.token.as_ref().is_none_or(|token| !token.expose().is_empty()),
            "[server] token is empty; remove it to have one made"
        );
        for fallback in self.model.iter().chain(self.models.values()).filter_map(|model| model.fallback.as_ref()) {
            ensure!(
                self.models.contains_key(fallback),
                "the fallback \"{fallback}\" needs a [models.{fallback}] table"
            );
        }
        for model in self.model.iter().chain(self.models.values()) {
            model.check()?;
            let Some((name, fallback)) = model.fallback.as_ref().and_then(|name| self.models.get_key_value(name))
            else {
                continue;
            };
            let is_as_open = (fallback.allow.is_none() || fallback.allow == model.allow)
                && (model.admins_only || !fallback.admins_only);
            ensure!(
                is_as_open,
                "[models.{name}] is a fallback, so it needs the same allow and admins_only as the model that it stands in for"
            );
        }
        for (name, server) in &self.mcp {
            ensure!(server.command.is_some() != server.url.is_some(), "[mcp.{name}] needs either command or url");
        }
        for command in &self.access.admin_commands {
            let words = command.trim_start_matches('/');
            let exists = COMMANDS.iter().any(|spec| spec.name == words || spec.words() == words);
            ensure!(exists, "[access] admin_commands names \"{command}\", which is no command");
        }
        Ok(())
    }
}

fn read(home: &Home) -> Result<String> {
    let path = home.settings_file();
    match std::fs::read(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(String::new()),
        read => Ok(decode(&read.with_context(|| format!("cannot read {}", path.display()))?)),
    }
}

/// Removes the values that name a variable which is not set.
fn drop_unset(value: &mut toml::Value) {
    match value {
        toml::Value::Table(table) => table.retain(|_, value| is_kept(value)),
        toml::Value::Array(list) => list.retain_mut(is_kept),
        _ => {}
    }
}

pub(super) fn is_kept(value: &mut toml::Value) -> bool {
    drop_unset(value);
    value.as_str().and_then(variable_in).is_none_or(|name| environment(name).is_some())
}

/// Text as editors save it: UTF-8 or UTF-16 by its byte order mark, and GBK where it is not UTF-8.
pub fn decode(bytes: &[u8]) -> String {
    let (mut sound, mut broken) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        broken += usize::from(!chunk.invalid().is_empty());
    }
    // A stray byte or a cut character must not garble the rest. GBK passes for UTF-8 only here and there.
    let encoding = if sound >= 4 * broken { encoding_rs::UTF_8 } else { encoding_rs::GB18030 };
    encoding.decode(bytes).0.into_owned()
}

/// Names the line without quoting it, since it may hold a secret.
fn explain(text: &str, error: &toml::de::Error) -> anyhow::Error {
    let line = line_at(text, error.span().map_or(0, |span| span.start));
    let has_curly_quotes = text.lines().nth(line - 1).is_some_and(|line| line.contains(['“', '”', '‘', '’']));
    let hint = if has_curly_quotes { "; use straight quotes (\")" } else { "" };
    anyhow!("line {line}: {}{hint}", reword(error.message(), &[]))
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// serde's `message` in plain words. `other_keys` are those that the table takes beyond the ones that it lists.
pub(super) fn reword(message: &str, other_keys: &[&str]) -> String {
    let message = message.trim();
    let mut names = message.split('`').skip(1).step_by(2);
    if let Some(key) = names.next().filter(|_| message.starts_with("unknown field")) {
        let mut known: Vec<&str> = names.collect();
        known.extend_from_slice(other_keys);
        return match nearest(key, known.iter().copied()) {
            Some(meant) => format!("unknown key \"{key}\"; did you mean \"{meant}\"?"),
            None => format!("unknown key \"{key}\"; this table takes {}", known.join(", ")),
        };
    }
    // serde quotes the text that it found, which may be a secret in the wrong place.
    match message.strip_prefix("invalid type: string").and_then(|rest| rest.rsplit_once(", expected ")) {
        Some((_, expected)) => format!("expected {expected}, found text"),
        None => message.to_owned(),
    }
}
