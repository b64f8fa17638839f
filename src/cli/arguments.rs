//! The command line. Its help is in locales/*/cli.ftl, under `cli-help-<subcommand>-<argument>`.

use super::{accept, audit, chat, eval, goals, import, init, outbox, output, pair, send};
use crate::i18n::{Lang, t};
use clap::{CommandFactory, Parser};
use clap_complete::Shell;
use std::{path::PathBuf, process::ExitCode};

#[derive(Parser)]
#[command(name = "goalpost", version)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(clap::Subcommand)]
pub enum Command {
    Chat(chat::ChatArgs),
    Serve,
    Reload,
    Init(Box<init::InitArgs>),
    Doctor,
    Send(send::SendArgs),
    Goals(goals::GoalsArgs),
    Pair {
        #[command(subcommand)]
        command: Option<pair::PairCommand>,
    },
    Outbox {
        #[command(subcommand)]
        command: Option<outbox::OutboxCommand>,
    },
    #[command(subcommand)]
    Audit(audit::AuditCommand),
    Backup {
        file: PathBuf,
    },
    Migrate {
        #[arg(long, value_name = "URL")]
        to: String,
    },
    #[command(subcommand)]
    Import(import::ImportCommand),
    Accept(accept::AcceptArgs),
    Eval(eval::EvalArgs),
    Completions {
        #[arg(ignore_case = true)]
        shell: Shell,
    },
}

/// Exits if the arguments ask for help or make no sense. Only then is the help put together.
pub fn parse(lang: Lang) -> Command {
    match Arguments::try_parse() {
        Ok(arguments) => arguments.command.unwrap_or_else(|| Command::Chat(chat::ChatArgs::default())),
        Err(plain) => command_line(lang).try_get_matches().err().unwrap_or(plain).exit(),
    }
}

pub fn print_completions(shell: Shell, lang: Lang) -> ExitCode {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut command_line(lang), "goalpost", &mut script);
    output::say(String::from_utf8_lossy(&script).trim_end());
    ExitCode::SUCCESS
}

/// The whole command line, with its help in `lang`.
pub fn command_line(lang: Lang) -> clap::Command {
    let mut command = Arguments::command();
    // This adds clap's own `help` and `version`, so that they are translated too.
    command.build();
    translate(command, "cli-help", lang).after_help(t!(lang, "cli-more-help"))
}

fn translate(mut command: clap::Command, key: &str, lang: Lang) -> clap::Command {
    let find = |key: &str| Some(t!(lang, key)).filter(|text| text != key);
    let key_of = |name: &str| match name {
        "help" | "version" => format!("cli-help-{name}"),
        _ => format!("{key}-{}", name.replace('_', "-")),
    };
    for subcommand in command.get_subcommands_mut() {
        let key = key_of(subcommand.get_name());
        *subcommand = translate(std::mem::take(subcommand), &key, lang);
    }
    if let Some(about) = find(key) {
        command = command.about(about).long_about(None);
    }
    let (operands, options) = (t!(lang, "cli-heading-arguments"), t!(lang, "cli-heading-options"));
    let usage = t!(lang, "cli-heading-usage");
    command
        .help_template(format!("{{about-with-newline}}\n{usage} {{usage}}\n\n{{all-args}}{{after-help}}"))
        .subcommand_help_heading(lasting(t!(lang, "cli-heading-commands")))
        .mut_args(|argument| {
            let heading = lasting(if argument.is_positional() { operands.clone() } else { options.clone() });
            match find(&key_of(argument.get_id().as_str())) {
                Some(help) => argument.help(help).long_help(None).help_heading(heading),
                None => argument.help_heading(heading),
            }
        })
}

/// clap wants its headings to last for ever. The process ends once the help is printed.
fn lasting(text: String) -> &'static str {
    text.leak()
}
