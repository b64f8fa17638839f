//! Text becomes a flat list of styled lines, and the lines are packed into messages in a platform's markup.
//!
//! No style outlives its line and nothing nests, so a message is well formed wherever it is cut.

mod emphasis;
mod line;
mod literals;
mod markdown;
mod pack;
mod sections;
mod shield;
mod table;
mod tree;
mod wrap;
mod writer;

pub use tree::{Piece, markdown_tree};

use crate::channel::Markup;
use std::panic::catch_unwind;
use writer::Writer;

/// One platform message.
#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
    pub is_marked_up: bool,
    /// The same without markup, in case the platform refuses it.
    pub plain: String,
}

/// Each part is at most `limit` of the markup's units long, markup included. Blank text has no parts.
pub fn render(text: &str, is_markdown: bool, markup: Markup, limit: usize) -> Vec<Part> {
    render_first(usize::MAX, text, is_markdown, markup, limit)
}

/// The first `count` parts of [`render`]. The text behind them is not read.
pub fn render_first(count: usize, text: &str, is_markdown: bool, markup: Markup, limit: usize) -> Vec<Part> {
    let writer = Writer::new(markup);
    if is_markdown {
        let parts = catch_unwind(|| pack::pack(sections::lines(text, writer, limit), writer, limit, count));
        // Markdown that shows nothing is shown as it was written. So is any that breaks the parser, since its reply
        // would otherwise block its chat for good.
        let parts = parts.unwrap_or_default();
        if !parts.is_empty() {
            return parts;
        }
    }
    let writer = if writer.syntax.parses_all_text { writer } else { writer.plain() };
    pack::pack(line::verbatim(text), writer, limit, count)
}

/// Adds plain text as a last paragraph: within the last part, if there is room.
pub fn append(parts: &mut Vec<Part>, text: &str, markup: Markup, limit: usize) {
    let writer = Writer::new(markup);
    let is_marked_up = parts.last().map_or(writer.syntax.parses_all_text, |last| last.is_marked_up);
    let added = pack::pack(line::verbatim(text), if is_marked_up { writer } else { writer.plain() }, limit, usize::MAX);
    match (parts.last_mut(), &added[..]) {
        (Some(last), [only]) if writer.size(&last.text) + 2 + writer.size(&only.text) <= limit => {
            last.text = format!("{}\n\n{}", last.text, only.text);
            last.plain = format!("{}\n\n{}", last.plain, only.plain);
        }
        _ => parts.extend(added),
    }
}

/// One line of text, as markup that shows just that text.
pub fn escape(text: &str, markup: Markup) -> String {
    let mut escaped = String::new();
    markup.write_span(&mut escaped, text, &line::Style::default());
    escaped
}
