//! What a search has found and left out so far, and how that is told.

use crate::{agent::tools::documents, text};
use anyhow::{Result, ensure};
use regex::{Regex, RegexBuilder};
use std::{collections::BTreeMap, fmt::Write};

const MAX_LINES: usize = 100;
/// So that one log or table does not crowd the other files out.
const MAX_LINES_PER_FILE: usize = 20;
const CHARS_BEFORE: usize = 60;
const LINE_CHARS: usize = 200;
const NAMED_SKIPS: usize = 5;
/// Room for the remarks after the lines.
const FOOTER_CHARS: usize = 1000;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::IntoStaticStr)]
pub enum Skip {
    #[strum(serialize = "not text")]
    Binary,
    #[strum(serialize = "too large")]
    TooLarge,
    #[strum(serialize = "unreadable")]
    Unreadable,
    #[strum(serialize = "too many documents for one search, so give a path")]
    TooManyDocuments,
    #[strum(serialize = "out of time, so give a path")]
    OutOfTime,
}

pub struct Findings {
    pattern: Regex,
    lines: Vec<String>,
    /// The characters that further lines may take.
    room: usize,
    pub is_full: bool,
    /// Files that need a parser. They come last, since they are slow.
    pub documents: Vec<String>,
    skipped: BTreeMap<Skip, Vec<String>>,
    pub remarks: Vec<String>,
}

impl Findings {
    /// A query in lower case matches any case.
    pub fn new(query: &str, is_regex: bool, output_chars: usize) -> Result<Self> {
        ensure!(!query.is_empty() && !query.contains('\n'), "Give a query of one line");
        let build = |pattern: &str| {
            let ignores_case = !query.contains(char::is_uppercase);
            RegexBuilder::new(pattern).case_insensitive(ignores_case).build()
        };
        let (pattern, remarks) = match is_regex.then(|| build(query)) {
            Some(Ok(pattern)) => (pattern, Vec::new()),
            broken => {
                let remark = broken.map(|_| "The query is no valid regex, so it was taken as plain text.".to_owned());
                (build(&regex::escape(query))?, Vec::from_iter(remark))
            }
        };
        let room = output_chars.saturating_sub(FOOTER_CHARS).max(output_chars / 2);
        let (lines, documents, skipped) = Default::default();
        Ok(Self { pattern, lines, room, is_full: false, documents, skipped, remarks })
    }

    pub fn search_name(&mut self, path: &str) {
        if self.pattern.is_match(path.rsplit('/').next().unwrap_or(path)) {
            self.add(format!("{path} (its name matches)"));
        }
    }

    /// It blocks.
    pub fn search_content(&mut self, path: &str, content: &[u8]) {
        if documents::is_plain_text(path, content) {
            self.search_text(path, &text::decode(content));
        } else {
            self.skip(path, Skip::Binary);
        }
    }

    /// It blocks.
    pub fn search_text(&mut self, path: &str, text: &str) {
        let mut count = 0;
        for (number, line) in (1_usize..).zip(text.lines()) {
            let Some(at) = self.pattern.find(line).map(|found| found.start()) else { continue };
            count += 1;
            if count <= MAX_LINES_PER_FILE {
                self.add(format!("{path}:{number}: {}", excerpt(line, at)));
            }
        }
        if count > MAX_LINES_PER_FILE {
            self.add(format!("{path}: {count} lines match in all"));
        }
    }

    pub fn skip(&mut self, path: &str, why: Skip) {
        self.skipped.entry(why).or_default().push(path.to_owned());
    }

    fn add(&mut self, line: String) {
        match self.room.checked_sub(line.chars().count() + 1) {
            Some(left) if !self.is_full && self.lines.len() < MAX_LINES => {
                self.room = left;
                self.lines.push(line);
            }
            _ => self.is_full = true,
        }
    }

    pub fn report(self) -> String {
        let mut text =
            if self.lines.is_empty() && !self.is_full { "No matches.".to_owned() } else { self.lines.join("\n") };
        if self.is_full {
            text += "\n[There are more matches. Narrow the query, or give a path.]";
        }
        for (why, paths) in self.skipped {
            let (why, count) = (<&str>::from(why), paths.len());
            let more = if count > NAMED_SKIPS { format!(" and {} more", count - NAMED_SKIPS) } else { String::new() };
            let _ = write!(text, "\n[Not searched, {why}: {}{more}]", paths[..count.min(NAMED_SKIPS)].join(", "));
        }
        for remark in self.remarks {
            let _ = write!(text, "\n[{remark}]");
        }
        text
    }
}

/// The line, or of a long one the part around byte `at`.
fn excerpt(line: &str, at: usize) -> String {
    if line.chars().nth(LINE_CHARS).is_none() {
        return line.trim().to_owned();
    }
    let start = line[..at].char_indices().rev().take(CHARS_BEFORE).last().map_or(0, |(start, _)| start);
    let lead = if start > 0 { "…" } else { "" };
    format!("{lead}{}", crate::chat::clip(&line[start..], LINE_CHARS))
}
