//! Text becomes a flat list of styled lines, and the lines are packed into messages in a platform's markup.
//!
//! No style outlives its line and nothing nests, so a message is well formed wherever it is cut.

mod dialect;
mod discord;
mod emphasis;
mod line;
mod literals;
mod markdown;
mod pack;
mod sections;
mod shield;
mod table;
mod wrap;

use crate::channel::Markup;
use dialect::Dialect;
use std::panic::catch_unwind;

/// One platform message.
#[derive(Clone, Debug)]
pub struct Part {
    pub text: String,
    pub is_marked_up: bool,
    /// The same without markup, in case the platform refuses it.
    pub plain: String,
}

/// Each part is at most `limit` UTF-16 units long, markup included. Blank text has no parts.
pub fn render(text: &str, is_markdown: bool, markup: Markup, limit: usize) -> Vec<Part> {
    render_first(usize::MAX, text, is_markdown, markup, limit)
}

/// The first `count` parts of [`render`]. The text behind them is not read.
pub fn render_first(count: usize, text: &str, is_markdown: bool, markup: Markup, limit: usize) -> Vec<Part> {
    if is_markdown {
        let dialect = Dialect::from(markup);
        let parts = catch_unwind(|| pack::pack(sections::lines(text, dialect, limit), dialect, limit, count));
        // Markdown that shows nothing is shown as it was written. So is any that breaks the parser, since its reply
        // would otherwise block its chat for good.
        let parts = parts.unwrap_or_default();
        if !parts.is_empty() {
            return parts;
        }
    }
    // Discord parses every message, so plain text needs escapes there, and they count towards the limit.
    let dialect = if markup == Markup::Markdown { Dialect::Discord } else { Dialect::Plain };
    pack::pack(line::verbatim(text), dialect, limit, count)
}

/// One line of text, as markup that shows just that text.
pub fn escape(text: &str, markup: Markup) -> String {
    let mut escaped = String::new();
    Dialect::from(markup).write_span(&mut escaped, text, &line::Style::default());
    escaped
}

fn units(text: &str) -> usize {
    text.chars().map(char::len_utf16).sum()
}
