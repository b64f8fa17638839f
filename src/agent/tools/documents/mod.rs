//! Text out of files and pages.

mod format;
mod reader;

pub use reader::act_as_reader;

use crate::config::decode;
use anyhow::{Result, ensure};
use bytes::Bytes;
use encoding_rs::Encoding;
use format::Format;

const NOT_TEXT: &str = "This is not text, HTML, PDF, XLSX or CSV, so it cannot be read";

/// Room for the line that says how to read on.
const FOOTER_CHARS: usize = 100;

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub is_html: bool,
    pub encoding: Option<&'static Encoding>,
}

pub async fn to_text(content: Bytes, hints: Hints) -> Result<String> {
    if let Some(format) = Format::of(&content) {
        return reader::read(format, &content).await;
    }
    let text = tokio::task::spawn_blocking(move || plain(&content, hints.encoding)).await??;
    if hints.is_html { reader::read(Format::Html, text.as_bytes()).await } else { Ok(text) }
}

pub fn plain(content: &[u8], encoding: Option<&'static Encoding>) -> Result<String> {
    // Decoding would take up to three times the size of a binary file, only to refuse it.
    ensure!(encoding.is_some() || Encoding::for_bom(content).is_some() || !content.contains(&0), NOT_TEXT);
    let text = encoding.map_or_else(|| decode(content), |encoding| encoding.decode(content).0.into_owned());
    ensure!(!text.contains('\0'), NOT_TEXT);
    Ok(text)
}

/// The part of `text` from character `offset` that fits in `limit`, and how to get the next.
pub fn page(text: &str, offset: Option<usize>, limit: usize) -> Result<String> {
    let (offset, length) = (offset.unwrap_or(0), text.chars().count());
    if length == 0 {
        return Ok("(empty)".to_owned());
    }
    ensure!(offset < length, "The text has only {length} characters");
    let end = length.min(offset.saturating_add(limit.saturating_sub(FOOTER_CHARS).max(1)));
    let mut page: String = text.chars().take(end).skip(offset).collect();
    if end < length {
        page += &format!("\n[{length} characters in all. Read on with offset {end}.]");
    }
    Ok(page)
}
