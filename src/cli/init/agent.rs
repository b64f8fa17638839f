//! A coding agent as the default gateway.

use super::{choices::read, questions::Menu};
use crate::{
    acp::{KNOWN_AGENTS, KnownAgent},
    cli::{
        doctor,
        output::{note, say},
    },
    i18n::{Lang, t},
};
use anyhow::{Result, ensure};
use clap::{ValueEnum, builder::PossibleValue};
use std::sync::LazyLock;
use toml::Value;

#[derive(Clone, Copy, PartialEq)]
pub struct AgentChoice(&'static KnownAgent);

impl ValueEnum for AgentChoice {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<AgentChoice>> = LazyLock::new(|| KNOWN_AGENTS.iter().map(AgentChoice).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.id))
    }
}

impl AgentChoice {
    /// Offers those on the PATH, if there are any. `None` is the built-in agent.
    pub fn ask(menu: &mut Menu, lang: Lang) -> Result<Option<Self>> {
        let (found, missing): (Vec<Self>, Vec<_>) = Self::value_variants().iter().partition(|it| it.is_installed());
        // Claude Code and Codex speak the protocol through an adapter.
        missing.iter().filter(|it| which::which(it.0.id).is_ok()).for_each(|it| note(&it.how_to_install(lang)));
        if found.is_empty() {
            return Ok(None);
        }
        let options: Vec<_> = [None].into_iter().chain(found.into_iter().map(Some)).collect();
        let label = |option: Option<Self>| match option {
            Some(Self(agent)) => t!(lang, "cli-init-coding-agent", label = agent.label),
            None => t!(lang, "cli-init-own-agent"),
        };
        menu.choose(t!(lang, "cli-init-ask-agent"), &options, label)
    }

    fn is_installed(self) -> bool {
        which::which(self.0.command).is_ok()
    }

    fn how_to_install(self, lang: Lang) -> String {
        t!(lang, "cli-init-agent-missing", label = self.0.label, command = self.0.command, package = self.0.package)
    }

    /// Gives the table, if it works.
    pub async fn check(self, is_live: bool, lang: Lang) -> Result<String> {
        let (command, args) = (Value::from(self.0.command), Value::from(self.0.args.to_vec()));
        let table = format!("[gateway]\nkind = \"acp\"\ncommand = {command}\nargs = {args}\n");
        if is_live {
            ensure!(self.is_installed(), self.how_to_install(lang));
            say(&doctor::try_agent(&read(&table)?.gateway, lang).await?.0);
        }
        Ok(table)
    }
}
