//! Models write paths, names, sums and globs outside backticks, where Markdown would eat some of their characters.

use super::{
    emphasis::{Run, unpaired},
    shield::{shield, unshield_char},
};
use std::ops::Range;

/// `text`, with a shield on each character that only looks like markup.
pub fn shield_literals(text: &str) -> String {
    let text = shield_backslashes(text);
    let mut scanner = Scanner::default();
    let mut line_end = 0;
    for line in text.split_inclusive('\n') {
        line_end += line.len();
        scanner.read_line(line.trim_start_matches(['>', ' ']), line_end);
    }
    let mut is_literal = vec![false; text.len()];
    for range in scanner.literals.into_iter().chain(unpaired(&scanner.runs)) {
        is_literal[range].fill(true);
    }
    text.char_indices().map(|(index, c)| if is_literal[index] { shield(c) } else { c }).collect()
}

/// A word with one backslash that is no escape is a path or a pattern, and its other backslashes are none either.
fn shield_backslashes(text: &str) -> String {
    let mut shielded = String::with_capacity(text.len());
    for word in text.split_inclusive(char::is_whitespace) {
        let is_no_escape = |(index, _): (usize, &str)| {
            let (before, after) = (&word[..index], &word[index + 1..]);
            // `1\.` keeps a number from starting a list. A shell's line goes on after a lone backslash.
            let is_before_dot = after.starts_with('.') && !before.ends_with(|c: char| c.is_ascii_digit());
            after.starts_with(char::is_alphanumeric) || before.ends_with(':') || is_before_dot
        };
        if word.trim_end() != "\\" && !word.match_indices('\\').any(is_no_escape) {
            shielded.push_str(word);
            continue;
        }
        // Tables and code keep their escapes, and LaTeX's brackets read better without.
        let is_escape = |index: usize| word[index + 1..].starts_with(['|', '`', '(', ')', '[', ']']);
        shielded.extend(word.char_indices().map(|(at, c)| if c == '\\' && !is_escape(at) { shield(c) } else { c }));
    }
    shielded
}

#[derive(Default)]
struct Scanner<'a> {
    literals: Vec<Range<usize>>,
    runs: Vec<Run<'a>>,
    paragraph: usize,
    word: usize,
}

impl<'a> Scanner<'a> {
    fn read_line(&mut self, line: &'a str, line_end: usize) {
        self.paragraph += usize::from(line.trim().is_empty());
        let (mut rest, mut before, mut is_in_index) = (line, ' ', false);
        while let Some(c) = rest.chars().next() {
            let (start, after) = (line_end - rest.len(), &rest[c.len_utf8()..]);
            let mut length = c.len_utf8();
            match c {
                '\\' => length += usize::from(after.starts_with(|c: char| c.is_ascii_punctuation())),
                '`' => length = code_length(rest),
                '_' if before.is_alphanumeric() && rest.trim_start_matches('_').starts_with(char::is_alphanumeric) => {
                    length = run_length(rest, c);
                }
                '*' | '_' => length = self.read_marks(&line[..line.len() - rest.len()], rest, start, before),
                // The tildes of two ranges would pair up, and break any emphasis that one of them is in.
                '~' if before.is_alphanumeric() && after.starts_with(char::is_alphanumeric) => {
                    self.literals.push(start..start + 1);
                }
                '[' => is_in_index = before.is_ascii_alphanumeric() || before == ']',
                // `handlers[0](event)` is no link.
                ']' if is_in_index && after.starts_with('(') && !after.starts_with("(http") => {
                    self.literals.push(start..start + 1);
                }
                '<' if opens_type(after) => self.literals.push(start..start + 1),
                _ => self.word += usize::from(c.is_whitespace()),
            }
            before = rest[..length].chars().next_back().map_or(' ', unshield_char);
            rest = &rest[length..];
        }
    }

    /// Reads the name, or the run of stars or underscores, that `rest` begins with, and gives its length.
    fn read_marks(&mut self, earlier: &str, rest: &'a str, start: usize, before: char) -> usize {
        if let Some(length) = name_length(rest) {
            self.literals.push(start..start + length);
            return length;
        }
        let mark = if rest.starts_with('*') { '*' } else { '_' };
        // To underscores, the star of `*_test.go` is the letters that it stands for.
        let before = if mark == '_' && before == '*' && !earlier.ends_with("**") { 'a' } else { before };
        let (length, paragraph, word) = (run_length(rest, mark), self.paragraph, self.word);
        self.runs.push(Run { mark, start, length, before, rest: &rest[length..], paragraph, word });
        length
    }
}

fn run_length(text: &str, mark: char) -> usize {
    text.len() - text.trim_start_matches(mark).len()
}

/// Of the code span that `text` begins with, or else of its backticks.
fn code_length(text: &str) -> usize {
    let ticks = run_length(text, '`');
    let mut end = ticks;
    while let Some(gap) = text[end..].find('`') {
        let closing = run_length(&text[end + gap..], '`');
        end += gap + closing;
        if closing == ticks {
            return end;
        }
    }
    ticks
}

/// Of the name that `text` begins with, such as `__init__`, `__FILE__`, `_my_var_` or the `_x_` of `_x_.py`.
fn name_length(text: &str) -> Option<usize> {
    let after = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '_');
    let name = &text[..text.len() - after.len()];
    let core = name.trim_matches('_');
    let has_one_case = core == core.to_ascii_lowercase() || core == core.to_ascii_uppercase();
    let is_dunder = name.starts_with("__") && name.ends_with("__") && has_one_case;
    let has_extension = after.strip_prefix('.').is_some_and(|rest| rest.starts_with(char::is_alphanumeric));
    let goes_on = has_extension || after.starts_with(['(', '/']);
    (!core.is_empty() && (core.contains('_') || is_dunder || name.ends_with('_') && goes_on)).then_some(name.len())
}

/// Whether the parser would take what follows a `<` for an address, as it does in `Vec<std::string::String>`.
fn opens_type(after: &str) -> bool {
    let rest = after.trim_start_matches(|c: char| c.is_ascii_alphanumeric());
    rest.starts_with(':') && !rest.starts_with("://")
}
