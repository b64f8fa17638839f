//! Fills messages with lines, closing code blocks and quotes at each cut and opening them again after it.

use super::{
    Part, Writer,
    line::{Gap, Line},
    wrap::wrap,
};

/// A quote, and a code block with its language.
const FRAME_ENTITIES: usize = 3;

struct Written {
    line: Line,
    text: String,
}

/// At most `count` parts. It takes no more of `lines` than those need.
pub fn pack(lines: impl Iterator<Item = Line>, writer: Writer, limit: usize, count: usize) -> Vec<Part> {
    let mut lines = lines.flat_map(|line| write(line, writer, limit)).fuse();
    let least_room = |written: &Written| writer.size(&written.text) + 1;
    let (mut parts, mut ahead, mut room_ahead) = (Vec::new(), Vec::new(), 0);
    while parts.len() < count {
        // To choose its cut, a message must see the first line that it cannot hold.
        while room_ahead <= limit + 1 || ahead.len() < 2 {
            let Some(written) = lines.next() else { break };
            room_ahead += least_room(&written);
            ahead.push(written);
        }
        if ahead.is_empty() {
            break;
        }
        let fitting = lines_that_fit(&ahead, writer, limit);
        let taken: Vec<Written> = ahead.drain(..fitting).collect();
        room_ahead -= taken.iter().map(least_room).sum::<usize>();
        let plain = join(&taken, writer.plain(), |written| writer.plain().line(&written.line));
        // A platform refuses a message that shows nothing.
        if !plain.trim().is_empty() {
            let text = join(&taken, writer, |written| written.text.clone());
            parts.push(Part { text, is_marked_up: writer.is_marked_up(), plain });
        }
    }
    parts
}

/// The line in its markup, cut up if no message could hold it.
fn write(line: Line, writer: Writer, limit: usize) -> Vec<Written> {
    let written = |line: Line| Written { text: writer.line(&line), line };
    let whole = written(line);
    let frame =
        writer.size(&writer.joint(None, Some(&whole.line))) + writer.size(&writer.joint(Some(&whole.line), None));
    let (room, most_entities) = (limit.saturating_sub(frame), writer.syntax.most_styles - FRAME_ENTITIES);
    if writer.size(&whole.text) <= room && whole.line.entities() <= most_entities {
        vec![whole]
    } else {
        wrap(whole.line, writer, room, most_entities).into_iter().map(written).collect()
    }
}

/// At least one. A cut between paragraphs is preferred if it leaves the message half full.
fn lines_that_fit(lines: &[Written], writer: Writer, limit: usize) -> usize {
    let (mut size, mut entities, mut paragraph, mut before) = (0, 0, None, None::<&Line>);
    for (index, Written { line, text }) in lines.iter().enumerate() {
        if line.gap == Gap::Paragraph && (size > limit / 2 || entities > writer.syntax.most_styles / 2) {
            paragraph = Some(index);
        }
        let opens_quote =
            line.frame.quote.is_some() && before.is_none_or(|before| before.frame.quote != line.frame.quote);
        let opens_code = line.frame.code.is_some() && before.is_none_or(|before| before.frame.code != line.frame.code);
        entities += line.entities() + usize::from(opens_quote) + 2 * usize::from(opens_code);
        size += writer.size(&writer.joint(before, Some(line))) + writer.size(text);
        let is_full =
            size + writer.size(&writer.joint(Some(line), None)) > limit || entities > writer.syntax.most_styles;
        if index > 0 && line.gap == Gap::Cut {
            return index;
        } else if index > 0 && is_full {
            return paragraph.unwrap_or(index);
        }
        before = Some(line);
    }
    lines.len()
}

fn join(lines: &[Written], writer: Writer, text_of: impl Fn(&Written) -> String) -> String {
    let (mut out, mut before) = (String::new(), None);
    for written in lines {
        out.extend([writer.joint(before, Some(&written.line)), text_of(written)]);
        before = Some(&written.line);
    }
    out + &writer.joint(before, None)
}
