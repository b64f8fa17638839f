//! Keeps a model's private reasoning out of what people see.

use super::Progress;
use std::mem::take;

const OPENING_TAGS: [&str; 4] = ["<think>", "<thinking>", "<thought>", "<reasoning>"];
const CLOSING_TAGS: [&str; 4] = ["</think>", "</thinking>", "</thought>", "</reasoning>"];

/// `text` without its reasoning and leading space. Tags in code and in JSON strings are part of the answer.
pub fn strip_reasoning(text: &str) -> String {
    let mut answer = String::with_capacity(text.len());
    let mut collect = |progress| match progress {
        Progress::Text(text) => answer.push_str(&text),
        _ => answer.clear(),
    };
    let mut filter = ReasoningFilter::default();
    filter.push(text, &mut collect);
    filter.finish(&mut collect);
    answer
}

/// [`strip_reasoning`] for a stream. It gives the same text wherever the deltas are cut.
#[derive(Debug, Default)]
pub struct ReasoningFilter {
    quoting: Quoting,
    /// What may be the start of a tag.
    held: String,
    block: Option<Block>,
    ready: String,
    has_answer: bool,
    has_sent: bool,
    is_mid_line: bool,
    has_reasoned: bool,
}

/// Reasoning that has been opened and not closed.
#[derive(Debug)]
struct Block {
    text: String,
    began_mid_line: bool,
}

impl ReasoningFilter {
    pub fn push(&mut self, delta: &str, out: &mut dyn FnMut(Progress)) {
        delta.chars().for_each(|c| self.read(c, out));
        self.flush(out);
    }

    pub fn finish(mut self, out: &mut dyn FnMut(Progress)) {
        self.release();
        if let Some(Block { text, began_mid_line }) = self.block.take() {
            let lower = text.to_ascii_lowercase();
            let end = CLOSING_TAGS.iter().filter_map(|tag| Some(lower.rfind(tag)? + tag.len())).max();
            // A stray backtick hid the closing tag; or a sentence merely mentioned the opening one.
            if let Some(start) = end.or(began_mid_line.then_some(0)) {
                text[start..].chars().for_each(|c| self.keep(c));
            }
        }
        self.flush(out);
    }

    fn read(&mut self, c: char, out: &mut dyn FnMut(Progress)) {
        self.quoting.read(c);
        if c == '<' {
            self.release();
        }
        if self.held.is_empty() && (c != '<' || self.quoting.is_open()) {
            return self.keep(c);
        }
        self.held.push(c);
        let held = self.held.to_ascii_lowercase();
        if CLOSING_TAGS.contains(&held.as_str()) {
            self.close(out);
        } else if OPENING_TAGS.contains(&held.as_str()) && self.block.is_none() {
            self.block = Some(Block { text: take(&mut self.held), began_mid_line: self.is_mid_line });
        } else if !OPENING_TAGS.iter().chain(&CLOSING_TAGS).any(|tag| tag.starts_with(&held)) {
            self.release();
        }
    }

    fn close(&mut self, out: &mut dyn FnMut(Progress)) {
        self.held.clear();
        self.quoting = Quoting::default();
        // Some chat templates put the opening tag in the prompt, so all that came so far was reasoning.
        if self.block.take().is_none() && !self.has_reasoned {
            if self.has_sent {
                out(Progress::Restart);
            }
            *self = Self::default();
        }
        self.has_reasoned = true;
    }

    fn release(&mut self) {
        take(&mut self.held).chars().for_each(|c| self.keep(c));
    }

    fn keep(&mut self, c: char) {
        if let Some(block) = &mut self.block {
            block.text.push(c);
        } else if self.has_answer || !c.is_whitespace() {
            self.has_answer = true;
            self.is_mid_line = c != '\n' && (self.is_mid_line || !c.is_whitespace());
            self.ready.push(c);
        }
    }

    fn flush(&mut self, out: &mut dyn FnMut(Progress)) {
        if !self.ready.is_empty() {
            self.has_sent = true;
            out(Progress::Text(take(&mut self.ready)));
        }
    }
}

/// Follows whether the text is inside code or a JSON string.
#[derive(Debug, Default)]
struct Quoting {
    /// The run of backticks or tildes being read, and the one that opened the code.
    run: Option<(char, usize)>,
    code: Option<(char, usize)>,
    brackets: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Quoting {
    const FENCE: usize = 3;

    fn is_open(&self) -> bool {
        self.in_string || self.code.is_some()
    }

    fn read(&mut self, c: char) {
        if self.in_string {
            self.in_string = self.is_escaped || !matches!(c, '"' | '\n');
            self.is_escaped = c == '\\' && !self.is_escaped;
            return;
        }
        if let Some((_, length)) = self.run.as_mut().filter(|(mark, _)| *mark == c) {
            *length += 1;
            return;
        }
        if let Some((mark, length)) = self.run.take() {
            self.code = match self.code {
                None => (mark == '`' || length >= Self::FENCE).then_some((mark, length)),
                Some(open) if open.0 == mark && (length == open.1 || open.1 >= Self::FENCE && length > open.1) => None,
                open => open,
            };
        }
        match c {
            '`' | '~' => self.run = Some((c, 1)),
            '\n' => self.code = self.code.filter(|(_, length)| *length >= Self::FENCE),
            _ if self.code.is_some() => {}
            '{' | '[' => self.brackets += 1,
            '}' | ']' => self.brackets = self.brackets.saturating_sub(1),
            '"' => self.in_string = self.brackets > 0,
            _ => {}
        }
    }
}
