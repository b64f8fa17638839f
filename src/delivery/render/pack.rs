//! Fills messages with lines, closing code blocks and quotes at each cut and opening them again after it.

use super::{
    Dialect, Part,
    line::{Gap, Line},
    units,
    wrap::wrap,
};

/// Telegram drops the formatting after about a hundred entities.
const MOST_ENTITIES: usize = 90;
/// A quote, and a code block with its language.
const FRAME_ENTITIES: usize = 3;

struct Written {
    line: Line,
    text: String,
}

pub fn pack(lines: Vec<Line>, dialect: Dialect, limit: usize) -> Vec<Part> {
    let write = |line: Line| Written { text: dialect.line(&line), line };
    let mut written = Vec::with_capacity(lines.len());
    for whole in lines.into_iter().map(write) {
        let frame = units(&dialect.joint(None, Some(&whole.line))) + units(&dialect.joint(Some(&whole.line), None));
        let (room, most_entities) = (limit.saturating_sub(frame), MOST_ENTITIES - FRAME_ENTITIES);
        if units(&whole.text) <= room && whole.line.entities() <= most_entities {
            written.push(whole);
        } else {
            written.extend(wrap(whole.line, dialect, room, most_entities).into_iter().map(write));
        }
    }

    let (mut parts, mut rest) = (Vec::new(), written.as_slice());
    while !rest.is_empty() {
        let (taken, left) = rest.split_at(lines_that_fit(rest, dialect, limit));
        let plain = join(taken, Dialect::Plain, |written| Dialect::Plain.line(&written.line));
        // A platform refuses a message that shows nothing.
        if !plain.trim().is_empty() {
            let text = join(taken, dialect, |written| written.text.clone());
            parts.push(Part { text, is_marked_up: dialect != Dialect::Plain, plain });
        }
        rest = left;
    }
    parts
}

/// At least one. A cut between paragraphs is preferred if it leaves the message half full.
fn lines_that_fit(lines: &[Written], dialect: Dialect, limit: usize) -> usize {
    let (mut size, mut entities, mut paragraph, mut before) = (0, 0, None, None::<&Line>);
    for (index, Written { line, text }) in lines.iter().enumerate() {
        if line.gap == Gap::Paragraph && (size > limit / 2 || entities > MOST_ENTITIES / 2) {
            paragraph = Some(index);
        }
        let opens_quote =
            line.frame.quote.is_some() && before.is_none_or(|before| before.frame.quote != line.frame.quote);
        let opens_code = line.frame.code.is_some() && before.is_none_or(|before| before.frame.code != line.frame.code);
        entities += line.entities() + usize::from(opens_quote) + 2 * usize::from(opens_code);
        size += units(&dialect.joint(before, Some(line))) + units(text);
        let is_full = size + units(&dialect.joint(Some(line), None)) > limit || entities > MOST_ENTITIES;
        if index > 0 && line.gap == Gap::Cut {
            return index;
        } else if index > 0 && is_full {
            return paragraph.unwrap_or(index);
        }
        before = Some(line);
    }
    lines.len()
}

fn join(lines: &[Written], dialect: Dialect, text_of: impl Fn(&Written) -> String) -> String {
    let (mut out, mut before) = (String::new(), None);
    for written in lines {
        out.extend([dialect.joint(before, Some(&written.line)), text_of(written)]);
        before = Some(&written.line);
    }
    out + &dialect.joint(before, None)
}
