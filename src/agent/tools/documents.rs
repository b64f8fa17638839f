//! Text out of files and pages.

use super::offload::offload;
use crate::config::decode;
use anyhow::{Context, Result, ensure};
use calamine::{Data, Reader, Xlsx};
use encoding_rs::Encoding;
use std::io::Cursor;

/// A small spreadsheet can unpack into any amount of text.
const MAX_SHEET_BYTES: usize = 16 << 20;
const MAX_COLUMNS: u32 = 16_384;

/// Wide enough that paragraphs stay on one line.
const HTML_WIDTH: usize = 10_000;

/// Room for the line that says how to read on.
const FOOTER_CHARS: usize = 100;

#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub is_html: bool,
    pub encoding: Option<&'static Encoding>,
}

pub async fn to_text(content: Vec<u8>, hints: Hints) -> Result<String> {
    offload(move || {
        if content.starts_with(b"%PDF-") {
            let text = pdf_extract::extract_text_from_mem(&content).context("The PDF cannot be read")?;
            ensure!(!text.trim().is_empty(), "The PDF has no text; it may be a scan");
            return Ok(text.trim().to_owned());
        }
        if content.starts_with(b"PK\x03\x04") {
            return spreadsheet(&content).context("This is an archive, and no readable XLSX workbook");
        }
        let text = plain(&content, hints.encoding)?;
        if !hints.is_html {
            return Ok(text);
        }
        let config = html2text::config::plain().no_table_borders().no_link_wrapping().allow_width_overflow();
        config.string_from_read(text.as_bytes(), HTML_WIDTH).context("The HTML cannot be read")
    })
    .await
}

pub fn plain(content: &[u8], encoding: Option<&'static Encoding>) -> Result<String> {
    let text = encoding.map_or_else(|| decode(content), |encoding| encoding.decode(content).0.into_owned());
    ensure!(!text.contains('\0'), "This is not text, HTML, PDF, XLSX or CSV, so it cannot be read");
    Ok(text)
}

/// Each sheet as rows of tab-separated cells. Cells are streamed: a grid would be as large as its farthest cell.
fn spreadsheet(content: &[u8]) -> Result<String> {
    let mut workbook = Xlsx::new(Cursor::new(content))?;
    let mut text = String::new();
    for name in workbook.sheet_names() {
        // A sheet that holds only a chart has no cells.
        let Ok(mut cells) = workbook.worksheet_cells_reader(&name) else { continue };
        text += &format!("\n\n## {name}");
        let mut last = None;
        while let Some(cell) = cells.next_cell()? {
            let value = cell_text(cell.get_value().clone().into());
            if value.is_empty() {
                continue;
            }
            let (row, column) = cell.get_position();
            let from = last.filter(|(last_row, _)| *last_row == row).map(|(_, last_column)| last_column);
            text.extend(from.is_none().then_some('\n'));
            text.extend((from.unwrap_or(0)..column.min(MAX_COLUMNS)).map(|_| '\t'));
            text += &value;
            last = Some((row, column));
            if text.len() > MAX_SHEET_BYTES {
                return Ok(text + "\n[The workbook is too large; the rest is left out.]");
            }
        }
    }
    Ok(text.trim_start().to_owned())
}

fn cell_text(value: Data) -> String {
    match value {
        Data::DateTime(time) if time.is_datetime() => {
            let (year, month, day, hour, minute, second, _) = time.to_ymd_hms_milli();
            let (date, clock) = (format!("{year}-{month:02}-{day:02}"), format!("{hour:02}:{minute:02}:{second:02}"));
            match time.as_f64() {
                days if days < 1.0 => clock,
                days if days.fract() == 0.0 => date,
                _ => format!("{date} {clock}"),
            }
        }
        other => other.to_string().replace(['\t', '\r', '\n'], " "),
    }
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
