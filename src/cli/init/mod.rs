//! `goalpost init`

mod agent;
mod choices;
mod first_run;
mod interview;
mod more;
mod project;
mod questions;
mod tools;

pub use first_run::settle_model;

use super::output::say;
use crate::{
    channel::Kind,
    config::{Home, STARTER_GIGABYTES, Sandbox, SearchProvider, write_private},
    i18n::{Lang, t},
};
use agent::AgentChoice;
use anyhow::{Result, ensure};
use choices::{ChannelChoice, ModelChoice, Platform, Preset, with_groups};
use project::ProjectChoice;
use std::{io::IsTerminal, process::ExitCode};
use tools::{SearchChoice, check_shell};

#[derive(clap::Args)]
pub struct InitArgs {
    #[command(flatten)]
    answers: Answers,
    #[arg(long)]
    no_check: bool,
    #[arg(long)]
    force: bool,
}

#[derive(Default, PartialEq, clap::Args)]
struct Answers {
    #[arg(long, ignore_case = true)]
    channel: Option<Platform>,
    #[arg(long, requires = "channel")]
    token: Vec<String>,
    #[arg(long, requires = "channel", value_name = "ID")]
    admin: Vec<String>,
    #[arg(long, requires = "channel", value_name = "URL")]
    api_url: Option<String>,
    #[arg(long, requires = "channel", value_name = "URL")]
    proxy: Option<String>,
    // Telegram's begin with a minus.
    #[arg(long, requires = "channel", value_name = "ID", allow_negative_numbers = true)]
    group: Vec<String>,
    #[arg(long, ignore_case = true)]
    agent: Option<AgentChoice>,
    #[arg(long, ignore_case = true)]
    provider: Option<Preset>,
    #[arg(long, requires = "provider", value_name = "NAME")]
    model: Option<String>,
    #[arg(long, requires = "provider", value_name = "URL")]
    base_url: Option<String>,
    #[arg(long, requires = "provider", value_name = "KEY")]
    api_key: Option<String>,
    #[arg(long, requires = "provider", value_name = "URL")]
    model_proxy: Option<String>,
    #[arg(long, conflicts_with = "agent", ignore_case = true, value_name = "PROVIDER")]
    search: Option<SearchProvider>,
    #[arg(long, requires = "search", value_name = "URL")]
    search_url: Option<String>,
    #[arg(long, requires = "search", value_name = "KEY")]
    search_key: Option<String>,
    #[arg(long, requires = "search", value_name = "URL")]
    search_proxy: Option<String>,
    #[arg(long, conflicts_with = "agent")]
    shell: bool,
    #[arg(long, requires = "shell", ignore_case = true)]
    sandbox: Option<Sandbox>,
    #[arg(long, value_name = "DIR")]
    project: Option<String>,
    #[arg(long, requires = "project", value_name = "NAME")]
    project_name: Option<String>,
    #[arg(long)]
    audit: bool,
}

/// The tables of the file to be, each checked.
#[derive(Default)]
struct Tables {
    channel: Option<(&'static Kind, String)>,
    gateway: Option<String>,
    model: Option<String>,
    shell: Option<String>,
    search: Option<String>,
    project: Option<String>,
    audit: bool,
}

pub async fn run(args: InitArgs, home: &Home, lang: Lang) -> Result<ExitCode> {
    let (path, is_live) = (home.settings_file(), !args.no_check);
    let (file, is_in_the_way) = (path.display().to_string(), path.exists() && !args.force);
    let tables = if args.answers == Answers::default() {
        ensure!(std::io::stdin().is_terminal(), t!(lang, "cli-init-needs-flags"));
        let answered = interview::hold(is_in_the_way.then_some(file.as_str()), home, is_live, lang).await?;
        let Some(tables) = answered else { return Ok(ExitCode::FAILURE) };
        tables
    } else {
        ensure!(!is_in_the_way, t!(lang, "cli-init-exists", file = file));
        args.answers.check(home, is_live, lang).await?
    };

    if path.exists() {
        let kept = home.keep_old_settings()?;
        say(&t!(lang, "cli-init-kept", file = kept.display().to_string()));
    }
    let next = if tables.channel.is_some() { t!(lang, "cli-init-next-serve") } else { t!(lang, "cli-init-next-chat") };
    let may_fetch_starter = cfg!(feature = "starter") && tables.model.is_none() && tables.gateway.is_none();
    let locale = format!("locale = \"{}\"\n", lang.tag());
    let audit = format!("[audit]\nenabled = {}\n", tables.audit);
    let Tables { channel, gateway, model, shell, search, project, .. } = tables;
    let parts = [Some(locale), channel.map(|(_, table)| table), gateway, model, shell, search, project, Some(audit)];
    let parts: Vec<_> = parts.into_iter().flatten().collect();
    write_private(&path, &parts.join("\n"))?;
    say(&t!(lang, "cli-init-done", file = file));
    if may_fetch_starter {
        say(&t!(lang, "cli-init-no-model", gigabytes = STARTER_GIGABYTES));
    }
    say(&next);
    Ok(ExitCode::SUCCESS)
}

impl Answers {
    async fn check(self, home: &Home, is_live: bool, lang: Lang) -> Result<Tables> {
        let mut tables = Tables { audit: self.audit, ..Tables::default() };
        let has_lists = [&self.token, &self.admin, &self.group].iter().any(|list| !list.is_empty());
        let is_for_a_platform = has_lists || self.api_url.is_some() || self.proxy.is_some();
        ensure!(self.channel != Some(Platform(None)) || !is_for_a_platform, t!(lang, "cli-init-no-platform"));
        if let Some(Platform(Some(kind))) = self.channel {
            let keys: Vec<_> = kind.credentials.iter().map(|credential| credential.key).collect();
            ensure!(self.token.len() <= keys.len(), t!(lang, "cli-init-spare-token", keys = keys.join(", ")));
            let credentials = self.token.into_iter().map(Some).collect();
            let choice =
                ChannelChoice { kind, credentials, admins: self.admin, api_url: self.api_url, proxy: self.proxy };
            let table = choice.check(is_live, lang).await?;
            tables.channel = Some((kind, with_groups(kind, &table, &self.group, lang)?));
        }
        if let Some(agent) = self.agent {
            tables.gateway = Some(agent.check(is_live, lang).await?);
        }
        if let Some(preset) = self.provider {
            let (name, proxy) = (self.model, self.model_proxy);
            let choice = ModelChoice { preset, name, base_url: self.base_url, api_key: self.api_key, proxy };
            tables.model = Some(choice.check(is_live, lang).await?);
        }
        if let Some(provider) = self.search {
            let choice =
                SearchChoice { provider, url: self.search_url, api_key: self.search_key, proxy: self.search_proxy };
            tables.search = Some(choice.check(is_live, lang).await?);
        }
        if self.shell {
            tables.shell = Some(check_shell(self.sandbox.unwrap_or(Sandbox::Bubblewrap), is_live, lang).await?);
        }
        if let Some(folder) = self.project {
            tables.project = Some(ProjectChoice { folder, name: self.project_name }.check(home, is_live, lang)?);
        }
        Ok(tables)
    }
}
