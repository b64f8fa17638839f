//! Reads Markdown one section at a time. Its tree can take hundreds of times the text's size, and a long answer's end
//! is never shown. An ordinary answer is one section.

use super::{
    Writer,
    line::{Gap, Line, verbatim},
    markdown,
};
use comrak::{Arena, Node, nodes::NodeValue};
use std::{
    iter::{from_fn, successors},
    mem::take,
};

const MOST_BYTES: usize = 256 << 10;
/// Punctuation, line ends and table cells: all that can become a node of the tree.
const MOST_MARKS: usize = 8192;
/// A longer fence line or table head is not repeated in the next section.
const LONGEST_OPENING: usize = 1024;
/// Later sections are shown as they were written, so that markup which fills no message still costs bounded time.
const MOST_PARSED: usize = 64;

pub fn lines(text: &str, writer: Writer, limit: usize) -> impl Iterator<Item = Line> {
    let (mut rest, mut opening, mut gap) = (text, String::new(), Gap::Line);
    let (mut parsed, mut lines_before) = (0, 0);
    let sections = from_fn(move || {
        if rest.is_empty() {
            return None;
        }
        let (section, after) = rest.split_at(cut(rest, room(&opening, rest)));
        let source = take(&mut opening) + section;
        let mut lines: Vec<Line> = if parsed < MOST_PARSED {
            parsed += 1;
            let arena = Arena::new();
            let document = markdown::parse(&arena, &source);
            opening = last_opening(document, &source).unwrap_or_default();
            markdown::lines(document, lines_before, writer, limit)
        } else {
            verbatim(&source).collect()
        };
        if let Some(first) = lines.first_mut() {
            first.gap = gap;
        }
        gap = if ends_with_blank_line(section) { Gap::Paragraph } else { Gap::Line };
        (rest, lines_before) = (after, lines_before + lines.len());
        Some(lines)
    });
    sections.flatten()
}

/// How many bytes of `text` fit into a section after `opening`. At least one character does.
fn room(opening: &str, text: &str) -> usize {
    let (mut marks, mut pipes, mut columns, mut before) = (0, 0_usize, 0_usize, b' ');
    let full_at = opening.bytes().chain(text.bytes()).take(MOST_BYTES).position(|byte| {
        marks += usize::from(byte.is_ascii_punctuation());
        pipes += usize::from(byte == b'|');
        if matches!(byte, b'\n' | b'\r') {
            // The parser fills every row up to its table's width, until a blank line ends the table.
            columns = if [before, byte] == *b"\n\n" { 0 } else { columns.max(pipes) };
            marks += 1 + columns;
            pipes = 0;
        }
        before = byte;
        marks > MOST_MARKS
    });
    text.floor_char_boundary(full_at.unwrap_or(MOST_BYTES).saturating_sub(opening.len()))
        .max(text.ceil_char_boundary(1))
}

/// The best end for a section in the second half of `room`. An indented line may belong to the block above it.
fn cut(text: &str, room: usize) -> usize {
    if room == text.len() {
        return room;
    }
    let after = |mark: &'static str| {
        text[..room].rmatch_indices(mark).map(move |(at, _)| at + mark.len()).take_while(move |at| *at > room / 2)
    };
    let unindented = after("\n\n").chain(after("\n")).filter(|at| !text[*at..].starts_with(char::is_whitespace));
    unindented.chain(after("\n")).chain(after(" ")).next().unwrap_or(room)
}

/// The lines that began the code block or the table which `source` leaves unfinished.
fn last_opening(document: Node<'_>, source: &str) -> Option<String> {
    let (first, count) = successors(Some(document), |node| node.last_child()).find_map(|node| {
        let data = node.data();
        match &data.value {
            NodeValue::CodeBlock(code) if code.fenced && !code.closed => Some((data.sourcepos.start.line, 1)),
            NodeValue::Table(_) if !ends_with_blank_line(source) => Some((data.sourcepos.start.line, 2)),
            _ => None,
        }
    })?;
    let opening: String = source.split_inclusive('\n').skip(first.saturating_sub(1)).take(count).collect();
    (opening.len() <= LONGEST_OPENING).then_some(opening)
}

fn ends_with_blank_line(text: &str) -> bool {
    text.lines().next_back().is_some_and(|line| line.trim().is_empty())
}
