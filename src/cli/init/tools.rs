//! Search and the shell: their tables in the settings, and their live checks.

use super::choices::{reach, read, reference, table};
use crate::{
    agent,
    cli::{doctor, output::say},
    config::{Sandbox, SearchProvider},
    i18n::{Lang, t},
};
use anyhow::{Context, Result, ensure};
use clap::ValueEnum;

pub struct SearchChoice {
    pub provider: SearchProvider,
    pub url: Option<String>,
    pub api_key: Option<String>,
    pub proxy: Option<String>,
}

/// `None` for the one that takes no key.
pub fn key_variable(provider: SearchProvider) -> Option<&'static str> {
    match provider {
        SearchProvider::Searxng => None,
        SearchProvider::Brave => Some("BRAVE_API_KEY"),
        SearchProvider::Tavily => Some("TAVILY_API_KEY"),
    }
}

impl SearchChoice {
    /// Gives the table, if it works.
    pub async fn check(&self, is_live: bool, lang: Lang) -> Result<String> {
        let (provider, url) = (name_of(self.provider), self.url.as_deref());
        ensure!(self.provider != SearchProvider::Searxng || url.is_some(), t!(lang, "cli-init-search-needs-url"));
        let api_key = match key_variable(self.provider).filter(|_| self.api_key.is_none()) {
            Some(variable) => {
                ensure!(url.is_none(), t!(lang, "cli-init-search-needs-key"));
                Some(reference(variable).with_context(|| t!(lang, "cli-init-no-key", variable = variable))?)
            }
            None => self.api_key.clone(),
        };
        let keys = [
            ("provider", provider.as_deref()),
            ("url", url),
            ("api_key", api_key.as_deref()),
            ("proxy", self.proxy.as_deref()),
        ];
        let table = table("tools.search", &keys);
        let settings = read(&table)?;
        if is_live {
            reach(settings.tools.search.as_ref().and_then(|search| search.proxy.as_ref()), lang).await?;
            agent::inspect_tools(&settings).await?.search.transpose()?;
            say(&t!(lang, "cli-init-search-works"));
        }
        Ok(table)
    }
}

/// Gives the table, if it works.
pub async fn check_shell(sandbox: Sandbox, is_live: bool, lang: Lang) -> Result<String> {
    ensure!(cfg!(unix), t!(lang, "cli-init-shell-needs-unix"));
    if is_live && sandbox == Sandbox::Bubblewrap {
        doctor::try_sandbox(lang).await?;
        say(&t!(lang, "cli-init-sandbox-works"));
    }
    Ok(table("tools", &[("sandbox", name_of(sandbox).as_deref())]) + "shell = true\n")
}

/// The settings spell it as its flag does.
fn name_of(value: impl ValueEnum) -> Option<String> {
    Some(value.to_possible_value()?.get_name().to_owned())
}
