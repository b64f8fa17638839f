//! Plain text, on a platform that reads everything as Markdown.

use super::{TEXT_LIMIT, common::utf16_length};
use crate::channel::markup::address_length;

pub fn escape(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    let mut opens_line = true;
    let mut address_end = 0;
    for (index, c) in text.char_indices() {
        if index >= address_end {
            address_end = index + address_length(&text[index..]);
        }
        let is_markup = matches!(c, '\\' | '*' | '_' | '~' | '`' | '|' | '[' | '<');
        if is_markup && index >= address_end || opens_line && matches!(c, '#' | '>' | '-') {
            escaped.push('\\');
        }
        escaped.push(c);
        opens_line = c == '\n' || opens_line && c == ' ';
    }
    escaped
}

/// `text`, escaped, in parts that each fit a message. They are cut between lines where that is possible.
pub fn parts(text: &str) -> Vec<String> {
    let mut parts: Vec<String> = Vec::new();
    for line in text.split_inclusive('\n') {
        // A character takes two units at most, with its backslash.
        for piece in line.chars().collect::<Vec<_>>().chunks(TEXT_LIMIT / 2) {
            let piece = escape(&String::from_iter(piece));
            match parts.last_mut().filter(|part| utf16_length(part) + utf16_length(&piece) <= TEXT_LIMIT) {
                Some(part) => part.push_str(&piece),
                None => parts.push(piece),
            }
        }
    }
    parts.retain(|part| !part.trim().is_empty());
    parts
}
