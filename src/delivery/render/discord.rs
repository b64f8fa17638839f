//! Text within a line of Discord's Markdown.

use super::line::Style;
use crate::channel::discord::address_length;

/// Keeps marks apart that Discord would read as one. It is the only escape that works inside code.
const ZERO_WIDTH_SPACE: char = '\u{200B}';

pub fn write_span(out: &mut String, text: &str, style: &Style) {
    // A mark does not work next to a space on its inner side.
    let body = if style.is_code { text } else { text.trim() };
    if style.entities() == 0 || body.is_empty() {
        return write_text(out, text);
    }
    let start = if style.is_code { 0 } else { text.len() - text.trim_start().len() };
    out.push_str(&text[..start]);
    if out.ends_with(['*', '~', '`']) {
        out.push(ZERO_WIDTH_SPACE);
    }
    let marks = [(style.is_struck, "~~"), (style.is_bold, "**"), (style.is_italic, "*")];
    let marks = marks.iter().filter(|(is_set, _)| *is_set).map(|(_, mark)| *mark);
    out.extend(marks.clone());
    match &style.link {
        Some(link) => {
            out.push('[');
            write_escaped(out, body, |c| matches!(c, '[' | ']'));
            out.extend(["](", &link.replace('(', "%28").replace(')', "%29"), ")"]);
        }
        None if style.is_code => {
            let (open, close) = if body.contains('`') { ("`` ", " ``") } else { ("`", "`") };
            out.push_str(open);
            write_code(out, body, "`");
            out.push_str(close);
        }
        None => write_text(out, body),
    }
    out.extend(marks.rev());
    out.push_str(&text[start + body.len()..]);
}

pub fn write_fenced(out: &mut String, code: &str) {
    write_code(out, code, "``");
}

/// `longest_run` is the most backticks in a row that do not end the code.
fn write_code(out: &mut String, code: &str, longest_run: &str) {
    for c in code.chars() {
        if c == '`' && out.ends_with(longest_run) {
            out.push(ZERO_WIDTH_SPACE);
        }
        out.push(c);
    }
}

fn write_text(out: &mut String, text: &str) {
    write_escaped(out, text, |_| false);
}

/// Escapes only what Discord would act on, so that text stays readable in notifications and can be searched.
fn write_escaped(out: &mut String, text: &str, is_special: impl Fn(char) -> bool) {
    let marker = block_marker(text);
    let mut address_end = 0;
    for (index, c) in text.char_indices() {
        let (before, rest) = text.split_at(index);
        let after = &rest[c.len_utf8()..];
        if index >= address_end {
            address_end = index + address_length(rest);
        }
        let in_word = |c: char| c.is_ascii_alphanumeric();
        let is_markup = match c {
            '\\' | '*' | '~' | '`' | '|' => true,
            '_' => !(before.ends_with(in_word) && after.starts_with(in_word)),
            '(' => before.ends_with(']'),
            '<' => ["@", "#", ":", "/", "a:", "t:", "id:", "http"].iter().any(|start| after.starts_with(start)),
            _ => Some(index) == marker || is_special(c),
        };
        if is_markup && index >= address_end {
            out.push('\\');
        }
        out.push(c);
    }
}

/// Where the character is that would make a heading, a quote or a list of `text`, if it began a line.
fn block_marker(text: &str) -> Option<usize> {
    let body = text.trim_start();
    let after_number = body.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_marker = if after_number.len() < body.len() {
        after_number.starts_with(". ")
    } else {
        body.starts_with(['#', '>']) || body.starts_with("- ") || body.starts_with("-#")
    };
    is_marker.then_some(text.len() - after_number.len())
}
