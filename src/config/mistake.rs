//! What is wrong with a TOML file, in plain words. No line is quoted, since it may hold a secret.

use crate::{
    chat::nearest,
    i18n::{Lang, t},
    text::{name_fence, name_look_alike},
};
use toml_parser::{Source, lexer::TokenKind};

pub struct Mistake {
    pub line: usize,
    pub problem: String,
}

impl Mistake {
    pub fn of(text: &str, error: &toml::de::Error, lang: Lang) -> Self {
        let span = error.span().unwrap_or(0..0);
        let line = line_at(text, span.start);
        let look_alike = if text.parse::<toml::Table>().is_ok() {
            // Such as a full-width colon in an address.
            let value = text.get(span).filter(|value| value.starts_with(['"', '\'']));
            let value = value.filter(|_| !error.message().starts_with("invalid type"));
            value.and_then(|value| value.chars().find_map(|c| name_look_alike(c, lang)))
        } else if let Some(slip) = first_slip(text, lang).filter(|slip| slip.line <= line) {
            return slip;
        } else {
            // A string that is closed with the wrong quote runs on to the next string on its line.
            text.lines().nth(line - 1).and_then(|line| name_wrong_quote(line, lang))
        };
        let hint = look_alike.map(|hint| format!("; {hint}")).unwrap_or_default();
        Self { line, problem: reword(error.message(), &[]) + &hint }
    }
}

/// The first slip of a kind that the parser's own message would not lead anyone to.
fn first_slip(text: &str, lang: Lang) -> Option<Mistake> {
    // For each bracket or brace that is open, whether it began a list.
    let (mut open, mut expects_value) = (Vec::new(), false);
    for token in Source::new(text).lex() {
        let start = token.span().start();
        let written = text.get(start..token.span().end())?;
        let is_in_list = open.last() == Some(&true);
        let problem = match token.kind() {
            TokenKind::Atom | TokenKind::Dot if expects_value => in_bare_value(text.get(start..)?, is_in_list, lang),
            TokenKind::Atom => in_bare_word(written, lang),
            TokenKind::BasicString | TokenKind::LiteralString => in_string(written.trim_end_matches('\r'), lang),
            TokenKind::MlBasicString if written.ends_with("\"\"\"") => in_string(written, lang),
            _ => None,
        };
        if let Some(problem) = problem {
            return Some(Mistake { line: line_at(text, start), problem });
        }
        match token.kind() {
            TokenKind::LeftSquareBracket => open.push(expects_value),
            TokenKind::LeftCurlyBracket => open.push(false),
            TokenKind::RightSquareBracket | TokenKind::RightCurlyBracket => open.truncate(open.len().saturating_sub(1)),
            _ => {}
        }
        expects_value = match token.kind() {
            TokenKind::Equals => true,
            TokenKind::Comma => is_in_list,
            TokenKind::Newline => expects_value && is_in_list,
            TokenKind::Whitespace | TokenKind::Comment | TokenKind::LeftSquareBracket => expects_value,
            _ => false,
        };
    }
    None
}

/// Only the first character beyond ASCII counts: after a Chinese word, a full-width comma is meant.
fn in_bare_word(word: &str, lang: Lang) -> Option<String> {
    name_fence(word, lang).or_else(|| name_look_alike(word.chars().find(|c| !c.is_ascii())?, lang))
}

/// `rest` is the file from the value on.
fn in_bare_value(rest: &str, is_in_list: bool, lang: Lang) -> Option<String> {
    let (word, after) = rest.split_at(rest.find([' ', '\t', '\r', '\n', ',', ']', '}', '#']).unwrap_or(rest.len()));
    let follows_unclosed_list = is_in_list && after.trim_start().starts_with('=');
    in_bare_word(word, lang).or_else(|| (!follows_unclosed_list && !is_value(word)).then(|| t!(lang, "text-unquoted")))
}

fn in_string(string: &str, lang: Lang) -> Option<String> {
    if is_value(string) {
        return None;
    }
    let quote = string.chars().next()?;
    // In "C:\tools\" the last backslash hides the quote.
    if !string.ends_with("\\\"") && is_value(&format!("{string}{quote}")) {
        return name_wrong_quote(string, lang).or_else(|| Some(t!(lang, "text-unclosed")));
    }
    (quote == '"' && string.contains('\\')).then(|| t!(lang, "text-backslash"))
}

fn name_wrong_quote(text: &str, lang: Lang) -> Option<String> {
    name_look_alike(text.chars().rfind(|c| "“”‘’＂＇".contains(*c))?, lang)
}

fn is_value(written: &str) -> bool {
    written.parse::<toml::Value>().is_ok()
}

pub(super) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|byte| *byte == b'\n').count() + 1
}

/// serde's `message` in plain words. `other_keys` are those that the table takes beyond the ones that it lists.
pub(super) fn reword(message: &str, other_keys: &[&str]) -> String {
    let message = message.trim();
    let mut names = message.split('`').skip(1).step_by(2);
    if let Some(key) = names.next().filter(|_| message.starts_with("unknown field")) {
        let mut known: Vec<&str> = names.collect();
        known.extend_from_slice(other_keys);
        return match nearest(key, known.iter().copied()) {
            Some(meant) => format!("unknown key \"{key}\"; did you mean \"{meant}\"?"),
            None => format!("unknown key \"{key}\"; this table takes {}", known.join(", ")),
        };
    }
    // serde quotes the text that it found, which may be a secret in the wrong place.
    let Some((_, expected)) =
        message.strip_prefix("invalid type: string").and_then(|rest| rest.rsplit_once(", expected "))
    else {
        return message.to_owned();
    };
    let expected = match expected {
        "u32" | "u64" | "usize" | "a nonzero usize" => "a whole number without quotes",
        "f64" => "a number without quotes",
        "a boolean" => "a boolean (true or false, without quotes)",
        "a sequence" => "a list in square brackets",
        other => other,
    };
    format!("expected {expected}, found text")
}
