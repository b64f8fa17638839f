//! Commands on a platform whose client keeps `/` for itself.

use super::common::is_our_command;
use crate::{chat::COMMANDS, i18n};
use std::{cmp::Reverse, sync::LazyLock};

/// A command with fewer characters around it could be anyone's.
const SHORTEST_PHRASE: usize = 8;

/// The locales' runs of text that name a command, longest first. Arguments lie between such runs, never in them.
static PHRASES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let mut phrases = i18n::literals(|text| {
        text.chars().count() >= SHORTEST_PHRASE && text.contains(' ') && in_own_text(text, '!') != text
    });
    phrases.sort_by_key(|phrase| Reverse(phrase.len()));
    phrases
});

/// `text` with a slash, if it is one of our commands behind `prefix`, of either width.
pub fn read(text: &str, prefix: char) -> Option<String> {
    let is_prefix = |c: char| c == prefix || u32::from(c) == u32::from(prefix) + 0xFEE0;
    let rest = text.trim_start().strip_prefix(is_prefix).filter(|_| prefix != '/')?;
    Some(format!("/{rest}")).filter(|command| is_our_command(command))
}

/// Shows `prefix` in what the locales say. What they quote, from a person or a model, stays as it is.
pub fn in_phrases(text: &str, prefix: char) -> String {
    let mut shown = text.to_owned();
    if prefix != '/' && text.contains('/') {
        for phrase in PHRASES.iter().filter(|phrase| text.contains(phrase.as_str())) {
            shown = shown.replace(phrase, &in_own_text(phrase, prefix));
        }
    }
    shown
}

/// Shows `prefix` on every command, in a text that quotes nobody. A slash at its end awaits a command's name.
pub fn in_own_text(text: &str, prefix: char) -> String {
    let begins_command = |at: usize| {
        let (before, after) = (&text[..at], &text[at + 1..]);
        let name = after.split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
        !before.ends_with(|c: char| c.is_ascii_alphanumeric() || "/.".contains(c))
            && (after.is_empty() || COMMANDS.iter().any(|spec| spec.name == name))
    };
    text.char_indices().map(|(at, c)| if c == '/' && begins_command(at) { prefix } else { c }).collect()
}
