//! Web pages.

use anyhow::{Context, Result};

/// Wide enough that paragraphs stay on one line.
const WIDTH: usize = 10_000;

pub fn to_text(html: &str) -> Result<String> {
    let config = html2text::config::plain().no_table_borders().no_link_wrapping().allow_width_overflow();
    config.string_from_read(html.as_bytes(), WIDTH).context("The HTML cannot be read")
}
