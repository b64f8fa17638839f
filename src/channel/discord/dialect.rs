//! Discord's Markdown.

use crate::channel::markup::{Markdown, Markup, Syntax};

pub const MARKUP: Markup = &Markdown {
    syntax: Syntax { parses_all_text: true, most_styles: 90, ..Markdown::COMMON.syntax },
    line_break: "\n",
    has_flanking_rule: false,
    // Each message says whom it may notify.
    tags: &[],
    is_markup: opens_tag,
};

fn opens_tag(_before: &str, c: char, after: &str) -> bool {
    c == '<' && ["@", "#", ":", "/", "a:", "t:", "id:", "http"].iter().any(|start| after.starts_with(start))
}
