//! From the file and the environment to checked settings.

use super::{
    Home, Mistake, ModelSettings, NamedZone, Settings, Source,
    project::check_variables,
    values::{environment, variable_in},
};
use crate::{
    chat::{COMMANDS, Zone},
    i18n::Lang,
};
use anyhow::{Context, Result, anyhow, ensure};

impl Settings {
    pub fn load(home: &Home) -> Result<Self> {
        Self::parse(&home.read_settings()?).with_context(|| home.settings_file().display().to_string())
    }

    /// For a subcommand that uses the tables in `needed`, and may run without the service's environment.
    pub fn load_for(home: &Home, needed: &[&str]) -> Result<Self> {
        let without_unset = || {
            let text = home.read_settings().ok()?;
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
        let mut settings: Self = toml::from_str(text).map_err(|error| {
            let Mistake { line, problem } = Mistake::of(text, &error, Lang::of_system());
            anyhow!("line {line}: {problem}")
        })?;
        settings.channels.note_lines(text);
        settings.source = Source::of(text)?;
        settings.fill_from_environment()?;
        settings.check()?;
        Ok(settings)
    }

    fn fill_from_environment(&mut self) -> Result<()> {
        self.timezone.get_or_insert_with(|| NamedZone(Zone::of_machine()));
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
        self.check_projects()?;
        ensure!(
            self.server.token.as_ref().is_none_or(|token| !token.expose().is_empty()),
            "[server] token is empty; remove it to have one made"
        );
        if let Some(name) = &self.goals.verifier {
            ensure!(self.models.contains_key(name), "[goals] verifier \"{name}\" needs a [models.{name}] table");
        }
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
            check_variables(&format!("[mcp.{name}]"), &server.env)?;
        }
        for command in &self.access.admin_commands {
            let words = command.trim_start_matches('/');
            let exists = COMMANDS.iter().any(|spec| spec.name == words || spec.words() == words);
            ensure!(exists, "[access] admin_commands names \"{command}\", which is no command");
        }
        Ok(())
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
