//! A model's arguments as plain text, in which nothing is hidden and no value can pass for the text around it.

use crate::config::scrub;
use regex::{Captures, Regex};
use serde_json::Value;
use std::sync::LazyLock;

/// Begins each quoted line. None of our own lines does.
const BAR: char = '│';

/// What shows as nothing or as a plain space, breaks a line or turns the text round; and the bracket that marks those.
/// A space at a line's end counts, since after a backslash it changes what a shell does.
static UNSEEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\x{2800}⟨]--[ \t]]|[ \t]$").expect("the pattern is valid")
});

/// On one line. Secrets go first, since a mark inside one would disguise it.
pub fn visible(text: &str) -> String {
    let mark = |found: &Captures| found[0].chars().map(|c| format!("⟨U+{:04X}⟩", u32::from(c))).collect::<String>();
    UNSEEN.replace_all(&scrub(text), mark).into_owned()
}

/// For a path or an address, where a line break must not look like the start of another.
pub fn quote_line(text: &str) -> String {
    marked(BAR, text)
}

pub fn quote(text: &str) -> String {
    quoted_lines(text).join("\n")
}

/// The lines that both texts begin or end with are context.
pub fn diff(old: &str, new: &str) -> String {
    let (old, new) = (scrub(old), scrub(new));
    let [old, new] = [&old, &new].map(|text| text.split('\n').filter(|_| !text.is_empty()).collect::<Vec<_>>());
    let start = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let end = old[start..].iter().rev().zip(new[start..].iter().rev()).take_while(|(old, new)| old == new).count();
    let runs = [
        (BAR, &old[..start]),
        ('-', &old[start..old.len() - end]),
        ('+', &new[start..new.len() - end]),
        (BAR, &old[old.len() - end..]),
    ];
    let lines = runs.into_iter().flat_map(|(mark, lines)| lines.iter().map(move |line| marked(mark, line)));
    lines.collect::<Vec<_>>().join("\n")
}

/// A `name: value` line for each argument, with nested values indented.
pub fn list(arguments: &Value) -> String {
    match arguments {
        Value::String(text) => quote(text),
        other => lines(other).join("\n"),
    }
}

fn marked(mark: char, line: &str) -> String {
    if line.is_empty() { mark.to_string() } else { format!("{mark} {}", visible(line)) }
}

fn quoted_lines(text: &str) -> Vec<String> {
    scrub(text).split('\n').map(quote_line).collect()
}

fn lines(value: &Value) -> Vec<String> {
    match value {
        Value::Object(fields) if !fields.is_empty() => {
            fields.iter().flat_map(|(name, value)| field(name, value)).collect()
        }
        Value::Array(items) if !items.is_empty() => items.iter().flat_map(item).collect(),
        Value::String(text) if text.contains('\n') => quoted_lines(text),
        Value::String(text) if reads_as_other(text) => vec![in_quotes(text)],
        Value::String(text) => vec![visible(text)],
        other => vec![other.to_string()],
    }
}

fn field(name: &str, value: &Value) -> Vec<String> {
    let is_word = name.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '-' | '.'));
    let name = if is_word { visible(name) } else { Value::from(visible(name)).to_string() };
    let is_nested = match value {
        Value::Object(fields) => !fields.is_empty(),
        Value::Array(items) => !items.is_empty(),
        other => other.as_str().is_some_and(|text| text.contains('\n')),
    };
    if is_nested {
        [format!("{name}:")].into_iter().chain(lines(value).iter().map(|line| format!("  {line}"))).collect()
    } else {
        vec![format!("{name}: {}", lines(value).concat())]
    }
}

fn item(value: &Value) -> Vec<String> {
    let reads_as_nested = |text: &&str| !text.contains('\n') && (text.contains(": ") || text.starts_with("- "));
    let lines = value.as_str().filter(reads_as_nested).map_or_else(|| lines(value), |text| vec![in_quotes(text)]);
    lines.iter().enumerate().map(|(index, line)| format!("{} {line}", if index == 0 { '-' } else { ' ' })).collect()
}

/// Without quotes it would be taken for another type, or for a shorter text.
fn reads_as_other(text: &str) -> bool {
    matches!(text, "" | "true" | "false" | "null" | "[]" | "{}")
        || text.starts_with(['"', ' ', '\t', BAR])
        || text.parse::<f64>().is_ok()
}

fn in_quotes(text: &str) -> String {
    format!("\"{}\"", visible(text))
}
