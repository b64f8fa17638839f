//! Text out of files and pages. What cannot be read is named in the text, in square brackets, or in the error.

mod archive;
mod epub;
mod examine;
mod format;
mod html;
mod office;
mod pdf;
mod reader;
mod word;
mod xml;

pub use archive::{split_entry, unpack};
pub use examine::{examine, tables};
pub use format::{is_plain_text, table_format};
pub use reader::act_as_reader;

use super::table;
use crate::text;
use anyhow::{Result, ensure};
use archive::Archive;
use bytes::Bytes;
use encoding_rs::Encoding;
use format::{Container, Format};
use tokio::task::spawn_blocking;

const NEEDS_PASSWORD: &str = "This file needs a password, so it cannot be read. Ask for a copy without one";
const PICTURE: &str = "[Picture, not read]";

/// Room for the line that says how to read on.
const FOOTER_CHARS: usize = 100;

pub struct Document {
    pub text: String,
    /// For a big table: what to show before its rows are asked for.
    pub shape: Option<String>,
}

/// What a web server says of a page.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub is_html: bool,
    pub encoding: Option<&'static Encoding>,
}

/// Reads a file, or `entry` of a zip. Whatever needs a parser is read in a child process.
pub async fn read(name: &str, content: Bytes, entry: Option<&str>) -> Result<Document> {
    if entry.is_none() {
        let (name, content) = (name.to_owned(), content.clone());
        let unparsed = move || (!format::needs_parser(&name, &content)).then(|| extract(&name, &content, None));
        if let Some(outcome) = spawn_blocking(unparsed).await? {
            return outcome;
        }
    }
    reader::read(name, &content, entry).await
}

/// [`read`], for a process that is itself a limited child.
pub fn extract(name: &str, content: &[u8], entry: Option<&str>) -> Result<Document> {
    match entry {
        Some(entry) => parse(&format!("{name}/{entry}"), &unpack(content, entry)?),
        None => parse(name, content),
    }
}

fn parse(name: &str, content: &[u8]) -> Result<Document> {
    let text = match Format::of(name, content)? {
        Format::Text => text::decode(content),
        Format::Html => html::to_text(&text::decode_page(content, None))?,
        Format::Csv => {
            // A CSV that is no table is still text.
            let shape = table::read(content, table::Format::Csv).ok().and_then(|sheets| table::shape(&sheets));
            return Ok(Document { text: text::decode(content), shape });
        }
        Format::Workbook => {
            archive::verify(content)?;
            let sheets = table::read(content, table::Format::Workbook)?;
            return Ok(Document { text: table::to_text(&sheets), shape: table::shape(&sheets) });
        }
        Format::Pdf { start } => pdf::to_text(&content[start..])?,
        Format::Docx => word::to_text(Archive::open(content)?)?,
        Format::Pptx => office::presentation(content)?,
        Format::LegacyOffice => office::to_text(content)?,
        Format::Epub => epub::to_text(Archive::open(content)?)?,
        Format::Zip => Archive::open(content)?.listing(name),
    };
    Ok(Document { text, shape: None })
}

/// Reads what was fetched.
pub async fn to_text(content: Bytes, hints: Hints) -> Result<String> {
    let name = if hints.is_html { "page.html" } else { "" };
    // The header's charset outranks all but a BOM, so it is passed on as one.
    let with_bom = move || match (hints.encoding, Container::of(name, &content)) {
        (Some(encoding), Container::Text | Container::Other) => {
            Bytes::from(format!("\u{feff}{}", encoding.decode(&content).0))
        }
        _ => content,
    };
    Ok(read(name, spawn_blocking(with_bom).await?, None).await?.text)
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

/// A table's row as one line, with its empty cells.
fn row(cells: &[String]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.trim().replace('|', "\\|").replace('\n', "<br>")).collect();
    format!("| {} |\n", cells.join(" | "))
}
