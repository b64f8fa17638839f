//! The docs cover what exists, and name only what exists.

mod examples;

use std::{collections::BTreeSet, fs, path::Path};

use clap::error::ErrorKind;
use goalpost::internals::{COMMANDS, Lang, command_line};
use regex::Regex;

use crate::support::*;

fn page(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name))
        .unwrap_or_else(|error| panic!("{name}: {error}"))
}

/// The READMEs and docs/, by name.
fn pages() -> Vec<(String, String)> {
    let names = |folder: &'static str| {
        let entries = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(folder)).unwrap();
        entries.map(move |entry| format!("{folder}{}", entry.unwrap().file_name().display()))
    };
    let all = names("").filter(|name| name.starts_with("README")).chain(names("docs/"));
    all.filter(|name| name.ends_with(".md")).map(|name| (name.clone(), page(&name))).collect()
}

fn captures(pattern: &str, text: &str) -> Vec<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found[1].to_owned()).collect()
}

/// Every subcommand at any depth, with the words that call it.
fn subcommands(words: &str, command: &clap::Command) -> Vec<(String, clap::Command)> {
    let own = command.get_subcommands().filter(|sub| sub.get_name() != "help" && !sub.is_hide_set());
    own.flat_map(|sub| {
        let words = format!("{words} {}", sub.get_name());
        subcommands(&words, sub).into_iter().chain([(words, sub.clone())])
    })
    .collect()
}

#[test]
fn every_subcommand_and_flag_is_described() {
    let manual = page("docs/cli.md");
    for (words, command) in subcommands("goalpost", &command_line(Lang::En)) {
        assert!(manual.contains(&words), "docs/cli.md lacks `{words}`");
        let heading = format!("{}\n", words.split(' ').nth(1).unwrap());
        let section = manual.split("\n## ").find(|section| section.starts_with(&heading)).expect(&words);
        for flag in command.get_arguments().filter_map(clap::Arg::get_long).filter(|flag| *flag != "help") {
            assert!(section.contains(&format!("--{flag}")), "docs/cli.md lacks `{words} --{flag}`");
        }
    }
}

#[test]
fn all_help_exists_in_both_languages() {
    for lang in [Lang::En, Lang::Zh] {
        for (words, command) in subcommands("goalpost", &command_line(lang)) {
            let arguments = command.get_arguments().map(|argument| (argument.get_id().as_str(), argument.get_help()));
            for (name, help) in arguments.chain([("itself", command.get_about())]) {
                let help = help.unwrap_or_else(|| panic!("{words}: {name} has no help")).to_string();
                assert_eq!(help.is_ascii(), lang == Lang::En, "{words}: {name}: {help}");
            }
        }
    }
}

#[test]
fn every_chat_command_is_described() {
    let manual = page("docs/commands.md");
    for command in COMMANDS {
        assert!(manual.contains(&format!("/{}", command.words())), "docs/commands.md lacks /{}", command.words());
    }
}

/// `send` reads the settings, and then stops for want of a server, so it reaches nothing that they name.
async fn complaint_about(settings: &str) -> String {
    let home = Home::empty();
    home.write("goalpost.toml", settings);
    let tokens = ["TELEGRAM_BOT_TOKEN", "DISCORD_BOT_TOKEN"].map(str::to_owned);
    for variable in captures(r#""\$\{?(\w+)"#, settings).into_iter().chain(tokens) {
        home.env(&variable, "http://127.0.0.1:1");
    }
    home.run(&["send", "hello"]).await.failure()
}

/// The keys that goalpost says a table takes.
async fn keys_of(table: &str) -> BTreeSet<String> {
    let header = if table.is_empty() { String::new() } else { format!("[{table}]\n") };
    let complaint = complaint_about(&format!("{header}zzzzzzzzzzzzzzzzzzzzzzzz = 1")).await;
    let (_, keys) = complaint.trim().split_once("this table takes ").expect(&complaint);
    keys.split(", ").map(str::to_owned).collect()
}

#[tokio::test]
async fn the_settings_page_lists_exactly_the_keys_of_each_table() {
    let manual = page("docs/settings.md");
    let tables_in = |section: &str| captures(r"`\[([\w.]+)\]`", section.lines().next().unwrap());
    let mut sections: Vec<_> = manual.split("\n## ").map(|section| (tables_in(section), section)).collect();
    sections[0].0.push(String::new());
    // The keys that every kind of channel takes have a section of their own.
    let common = sections.iter().position(|(tables, _)| *tables == ["channels.NAME"]).unwrap();
    let (_, every_channel) = sections.remove(common);
    let all_tables: Vec<_> = sections.iter().flat_map(|(tables, _)| tables.clone()).collect();
    for (tables, section) in &sections {
        for table in tables {
            let prefix = if table.is_empty() { String::new() } else { format!("{table}.") };
            let inner = all_tables.iter().filter_map(|other| other.strip_prefix(&prefix)?.split('.').next());
            let mut described: BTreeSet<_> = inner.filter(|name| !name.is_empty()).map(str::to_owned).collect();
            let shared = if table.starts_with("channels.") { every_channel } else { "" };
            described.extend(captures(r"(?m)^\| `(\w+)` \|", &format!("{section}\n{shared}")));
            assert_eq!(described, keys_of(table).await, "[{table}]");
        }
    }
}

#[tokio::test]
async fn every_example_of_settings_loads() {
    let mut loaded = 0;
    for (name, text) in pages() {
        for example in captures(r"(?s)```toml\n(.*?)```", &text) {
            let is_acceptance_plan = example.contains("[[scenario");
            if !is_acceptance_plan {
                let complaint = complaint_about(&example).await;
                assert!(says("cli-no-server").matches(&complaint), "{name}:\n{example}\n{complaint}");
                loaded += 1;
            }
        }
    }
    assert!(loaded >= 5);
}

/// The arguments of each call of goalpost on a line of shell.
fn calls(line: &str) -> Vec<Vec<String>> {
    let words = captures(r#"("[^"]*"|'[^']*'|\S+)"#, line);
    let words: Vec<_> = words.into_iter().take_while(|word| !word.starts_with('#')).collect();
    let commands = words.split(|word| matches!(word.as_str(), "|" | "&&" | ";" | "&"));
    let call = |command: &[String]| {
        let mut words = command.iter().skip_while(|word| word.contains('=') || *word == "$");
        let is_ours = words.next().is_some_and(|program| program.rsplit('/').next() == Some("goalpost"));
        let arguments = words.take_while(|word| !word.starts_with(['>', '<']) && !word.starts_with("2>"));
        is_ours.then(|| arguments.map(|word| word.trim_matches(['"', '\'']).to_owned()).collect())
    };
    commands.filter_map(call).collect()
}

#[test]
fn every_example_of_the_command_line_parses() {
    let mut parsed = 0;
    for (name, text) in pages() {
        let blocks = captures(r"(?s)```(?:sh|bash|console)\n(.*?)```", &text).concat().replace("\\\n", " ");
        let mentions = captures(r"`(goalpost [^`\[\n]*)[^`\n]*`", &text);
        let lines = blocks.lines().map(|line| (line, true)).chain(mentions.iter().map(|line| (line.as_str(), false)));
        for (line, is_whole) in lines {
            for call in calls(line) {
                parsed += 1;
                let Err(error) = command_line(Lang::En).no_binary_name(true).try_get_matches_from(call) else {
                    continue;
                };
                let is_fine = match error.kind() {
                    ErrorKind::DisplayHelp | ErrorKind::DisplayVersion => true,
                    ErrorKind::MissingRequiredArgument | ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand => {
                        !is_whole
                    }
                    // A sentence may name a flag without its value.
                    _ => !is_whole && error.to_string().contains("none was supplied"),
                };
                assert!(is_fine, "{name}: {line}\n{error}");
            }
        }
    }
    assert!(parsed >= 30);
}
