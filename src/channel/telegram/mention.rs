//! Whom a text is meant for: `@name` mentions, and the `@name` suffix of commands.

use super::common::{is_our_command, without_mention};

pub enum Meant {
    /// With the mention or the suffix taken off.
    Us(String),
    AnotherBot,
    Anyone,
}

pub fn meant_for(text: &str, username: &str) -> Meant {
    let (rest, is_mentioned) = match find_mention(text, username) {
        Some(at) => (without_mention(text, at..at + 1 + username.len()), true),
        None => (text, false),
    };
    match split_suffix(rest) {
        Some((command, name, argument)) if name.eq_ignore_ascii_case(username) => {
            Meant::Us(format!("{command}{argument}"))
        }
        Some(_) => Meant::AnotherBot,
        None if is_mentioned => Meant::Us(rest.to_owned()),
        None => Meant::Anyone,
    }
}

/// An address such as `desk@name` is no mention, but people do type `/goal clear@name`.
fn find_mention(text: &str, username: &str) -> Option<usize> {
    text.match_indices('@').map(|(at, _)| at).find(|&at| {
        let (name, after) = split_name(&text[at + 1..]);
        let stands_alone = !text[..at].ends_with(is_name_character);
        name.eq_ignore_ascii_case(username) && (stands_alone || after.is_empty() && is_our_command(&text[..at]))
    })
}

/// Splits `/new@name rest` into `/new`, `name` and ` rest`.
fn split_suffix(text: &str) -> Option<(&str, &str, &str)> {
    let (command, rest) = text.split_once('@')?;
    let word = command.strip_prefix(['/', '／', '、'])?;
    let (name, argument) = split_name(rest);
    let is_a_command = !word.is_empty() && word.chars().all(|c| is_name_character(c) || c == '-');
    let ends_there = !argument.starts_with(['.', '/', '-']);
    (is_a_command && !name.is_empty() && ends_there).then_some((command, name, argument))
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c| !is_name_character(c)).unwrap_or(text.len()))
}

fn is_name_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}
