//! Reads commands as people type them.

use super::{Argument, COMMANDS, Command, Verb};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parsed {
    Command(Command),
    /// Shaped like a command, but none of ours.
    Unknown {
        name: String,
        suggestion: Option<String>,
    },
    Message,
}

/// Channels have already taken off the bot's mention and its `@name` suffix.
pub fn parse(text: &str) -> Parsed {
    let text = text.trim();
    let Some(rest) = text.strip_prefix(['/', '／', '、']) else { return Parsed::Message };
    let typed_slash = text.starts_with('/');
    let (word, argument) = first_word(if typed_slash { rest } else { rest.trim_start() });
    let name = fold(word);
    if name == "goal" {
        return goal(argument);
    }
    // "/tmp is full" begins with a path, and is a message.
    if TOP_FOLDERS.contains(&name.as_str()) && !argument.is_empty() {
        return Parsed::Message;
    }
    if let Some(spec) = COMMANDS.iter().find(|spec| spec.name == name) {
        return command(spec.verb, argument);
    }
    if let Some(sub) = name.strip_prefix("goal-").filter(|sub| subcommand(sub).is_some()) {
        return goal(&format!("{sub} {argument}"));
    }
    let is_a_name = !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    if !typed_slash || !is_a_name {
        return Parsed::Message;
    }
    let suggestion = nearest(&name, COMMANDS.iter().map(|spec| spec.name)).map(str::to_owned);
    Parsed::Unknown { name, suggestion }
}

const TOP_FOLDERS: &[&str] = &[
    "bin", "boot", "data", "dev", "etc", "home", "lib", "media", "mnt", "opt", "proc", "root", "run", "sbin", "srv",
    "sys", "tmp", "users", "usr", "var",
];

/// The candidate that `word` is most likely a slip for.
pub fn nearest<'a>(word: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let scored = candidates.into_iter().map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate));
    let (distance, best) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= (best.len() / 3).max(1) || word.len() > 2 && best.starts_with(word)).then_some(best)
}

fn goal(text: &str) -> Parsed {
    if text.is_empty() {
        return command(Verb::GoalStatus, "");
    }
    let (first, mut rest) = first_word(text);
    let mut word = fold(first).trim_start_matches('-').to_owned();
    if word == "from" {
        let (second, after) = first_word(rest.trim_start_matches(|c: char| is_dash(c) || c.is_whitespace()));
        if fold(second) == "chat" {
            (word, rest) = ("from-chat".to_owned(), after);
        }
    }
    match subcommand(&word) {
        // "/goal clear the backlog" is an objective, and must not clear anything.
        Some((_, Argument::None)) if !rest.is_empty() => command(Verb::GoalSet, text),
        Some((verb, _)) => command(verb, rest),
        None => match nearest(&word, COMMANDS.iter().filter_map(|spec| spec.sub)) {
            Some(sub) if rest.is_empty() || sub == "from-chat" && word.len() > 6 => {
                Parsed::Unknown { name: format!("goal {word}"), suggestion: Some(format!("goal {sub}")) }
            }
            _ => command(Verb::GoalSet, text),
        },
    }
}

fn subcommand(word: &str) -> Option<(Verb, Argument)> {
    let word = match word {
        "reset" | "off" => "clear",
        "fromchat" => "from-chat",
        other => other,
    };
    COMMANDS.iter().find(|spec| spec.sub == Some(word)).map(|spec| (spec.verb, spec.argument))
}

fn command(verb: Verb, argument: &str) -> Parsed {
    Parsed::Command(Command { verb, argument: argument.to_owned() })
}

/// Splits at the first space of any width.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// Lower case and half width, with one kind of dash and without the full stop that a phone adds.
pub fn fold(word: &str) -> String {
    let mut folded = String::with_capacity(word.len());
    for c in word.trim_end_matches(['.', '。', '!', '！', ':', '：']).chars() {
        match c {
            _ if is_dash(c) && folded.ends_with('-') => {}
            _ if is_dash(c) => folded.push('-'),
            '！'..='～' => folded.extend(char::from_u32(u32::from(c) - 0xFEE0).map(|c| c.to_ascii_lowercase())),
            _ => folded.extend(c.to_lowercase()),
        }
    }
    folded
}

fn is_dash(c: char) -> bool {
    matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}' | '−' | '－' | '＿')
}
