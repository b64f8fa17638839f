//! Cuts a line that no message could hold.

use super::{
    Writer,
    line::{Gap, Line},
};
use unicode_width::UnicodeWidthChar;

/// Each of the lines returned takes at most `room` units and has at most `most_entities` styles.
pub fn wrap(line: Line, writer: Writer, room: usize, most_entities: usize) -> Vec<Line> {
    let Line { gap, frame, lead, spans } = line;
    let (mut used, mut entities) = (writer.size(&lead), 0);
    let mut current = Line { gap, frame: frame.clone(), lead, spans: Vec::new() };
    let mut lines = Vec::new();
    for span in spans {
        let (overhead, mut rest) = (writer.overhead(&span.style), span.text.as_str());
        loop {
            let has_entities_left = entities + span.style.entities() <= most_entities;
            let free = if has_entities_left { room.saturating_sub(used + overhead) } else { 0 };
            let (fits, cost) = fitting(rest, free, writer);
            if fits == rest.len() {
                current.push(rest, &span.style);
                (used, entities) = (used + overhead + cost, entities + span.style.entities());
                break;
            }
            let end = match last_pause(&rest[..fits]) {
                Some(end) if end > fits / 2 || used > room / 2 => end,
                _ if used > room / 2 => 0,
                _ => between_symbols(rest, fits),
            };
            // An empty line takes at least one character, so that this ends even if the room is absurdly small.
            let end = if used == 0 { end.max(rest.ceil_char_boundary(1)) } else { end };
            current.push(&rest[..end], &span.style);
            let next = Line { gap: Gap::Cut, frame: frame.clone(), ..Line::default() };
            lines.push(std::mem::replace(&mut current, next));
            (rest, used, entities) = (&rest[end..], 0, 0);
        }
    }
    lines.push(current);
    lines
}

/// How many bytes of `text` fit into `room`, and what they cost.
fn fitting(text: &str, room: usize, writer: Writer) -> (usize, usize) {
    let mut cost = 0;
    for (index, c) in text.char_indices() {
        if cost + writer.cost(c) > room {
            return (index, cost);
        }
        cost += writer.cost(c);
    }
    (text.len(), cost)
}

/// The position after the last space, or after the last stop of a script that has no spaces.
fn last_pause(text: &str) -> Option<usize> {
    let (index, c) = text.char_indices().rfind(|(_, c)| c.is_whitespace() || "。！？；，、".contains(*c))?;
    Some(index + c.len_utf8())
}

/// `end`, moved back a little if it would part a letter from its accent, or the pieces of one emoji.
fn between_symbols(text: &str, end: usize) -> usize {
    let clings = |c: char| c.width() == Some(0) || matches!(c, '\u{1F3FB}'..='\u{1F3FF}');
    let is_clean = |index: &usize| !text[*index..].starts_with(clings) && !text[..*index].ends_with('\u{200D}');
    let earlier = text[..end].char_indices().rev().map(|(index, _)| index);
    [end].into_iter().chain(earlier).take(16).find(is_clean).unwrap_or(end)
}
