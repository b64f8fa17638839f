//! `goalpost init`

mod agent;
mod choices;
mod first_run;
mod interview;

pub use first_run::settle_model;

use super::output::say;
use crate::{
    config::{Home, write_private},
    i18n::{Lang, t},
};
use agent::AgentChoice;
use anyhow::{Result, ensure};
use choices::{ChannelChoice, ModelChoice, Platform, Preset};
use std::{io::IsTerminal, process::ExitCode};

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
    #[arg(long)]
    audit: bool,
}

/// The tables of the file to be, each checked.
struct Tables {
    channel: Option<String>,
    gateway: Option<String>,
    model: Option<String>,
    audit: bool,
}

pub async fn run(args: InitArgs, home: &Home, lang: Lang) -> Result<ExitCode> {
    let (path, is_live) = (home.settings_file(), !args.no_check);
    let (file, is_in_the_way) = (path.display().to_string(), path.exists() && !args.force);
    let tables = if args.answers == Answers::default() {
        ensure!(std::io::stdin().is_terminal(), t!(lang, "cli-init-needs-flags"));
        let answered = interview::hold(is_in_the_way.then_some(file.as_str()), is_live, lang).await?;
        let Some(tables) = answered else { return Ok(ExitCode::FAILURE) };
        tables
    } else {
        ensure!(!is_in_the_way, t!(lang, "cli-init-exists", file = file));
        args.answers.check(is_live, lang).await?
    };

    if path.exists() {
        let kept = home.keep_old_settings()?;
        say(&t!(lang, "cli-init-kept", file = kept.display().to_string()));
    }
    let next = if tables.channel.is_some() { t!(lang, "cli-init-next-serve") } else { t!(lang, "cli-init-next-chat") };
    let locale = format!("locale = \"{}\"\n", lang.tag());
    let audit = format!("[audit]\nenabled = {}\n", tables.audit);
    let parts: Vec<_> =
        [Some(locale), tables.channel, tables.gateway, tables.model, Some(audit)].into_iter().flatten().collect();
    write_private(&path, &parts.join("\n"))?;
    say(&t!(lang, "cli-init-done", file = file));
    say(&next);
    Ok(ExitCode::SUCCESS)
}

impl Answers {
    async fn check(self, is_live: bool, lang: Lang) -> Result<Tables> {
        let Self {
            channel,
            token,
            admin: admins,
            api_url,
            proxy,
            agent,
            provider,
            model: name,
            base_url,
            api_key,
            audit,
        } = self;
        let mut tables = Tables { channel: None, gateway: None, model: None, audit };
        if let Some(Platform(Some(kind))) = channel {
            let keys: Vec<_> = kind.credentials.iter().map(|credential| credential.key).collect();
            ensure!(token.len() <= keys.len(), t!(lang, "cli-init-spare-token", keys = keys.join(", ")));
            let choice =
                ChannelChoice { kind, credentials: token.into_iter().map(Some).collect(), admins, api_url, proxy };
            tables.channel = Some(choice.check(is_live, lang).await?);
        }
        if let Some(agent) = agent {
            tables.gateway = Some(agent.check(is_live, lang).await?);
        }
        if let Some(preset) = provider {
            tables.model = Some(ModelChoice { preset, name, base_url, api_key }.check(is_live, lang).await?);
        }
        Ok(tables)
    }
}
