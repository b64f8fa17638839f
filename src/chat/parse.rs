//! Reads commands as people type them.

use super::{COMMANDS, Command, Verb, goal_words};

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
        return goal_words::read(argument);
    }
    // "/tmp is full" begins with a path, and is a message.
    if TOP_FOLDERS.contains(&name.as_str()) && !argument.is_empty() {
        return Parsed::Message;
    }
    if let Some(spec) = COMMANDS.iter().find(|spec| spec.name == name) {
        return command(spec.verb, argument);
    }
    if let Some(verb) = name.strip_prefix("goal-").and_then(goal_words::subcommand) {
        return command(verb, argument);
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
    // No name is near so long, and each comparison takes time and memory by the product of the lengths.
    const LONGEST_SLIP: usize = 100;
    if word.len() > LONGEST_SLIP {
        return None;
    }
    let scored = candidates.into_iter().map(|candidate| (strsim::damerau_levenshtein(word, candidate), candidate));
    let (distance, best) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= (best.len() / 3).max(1) || word.len() > 2 && best.starts_with(word)).then_some(best)
}

pub(super) fn command(verb: Verb, argument: &str) -> Parsed {
    Parsed::Command(Command { verb, argument: argument.to_owned() })
}

/// Splits at the first space of any width.
pub fn first_word(text: &str) -> (&str, &str) {
    text.split_once(char::is_whitespace).map_or((text, ""), |(word, rest)| (word, rest.trim()))
}

/// As [`first_word`], but a number may follow with no space, as it does in Chinese.
pub fn word_before_number(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| c.is_whitespace() || c.is_numeric() || c == '#');
    let (word, rest) = text.split_at(end.unwrap_or(text.len()));
    (word, rest.trim())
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

pub(super) fn is_dash(c: char) -> bool {
    matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}' | '−' | '－' | '＿')
}
