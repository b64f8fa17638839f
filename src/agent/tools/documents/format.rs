//! The formats that need a parser.

use anyhow::{Context, Result, ensure};
use calamine::{Data, Reader, Xlsx};
use std::io::Cursor;

/// A small spreadsheet can unpack into any amount of text.
const MAX_SHEET_BYTES: usize = 16 << 20;
const MAX_COLUMNS: u32 = 16_384;

/// Wide enough that paragraphs stay on one line.
const HTML_WIDTH: usize = 10_000;

#[derive(Clone, Copy, strum::Display, strum::EnumString)]
#[strum(serialize_all = "UPPERCASE")]
pub enum Format {
    Pdf,
    Xlsx,
    /// In UTF-8.
    Html,
}

impl Format {
    /// The format, where the first bytes show it.
    pub fn of(content: &[u8]) -> Option<Self> {
        match content {
            [b'%', b'P', b'D', b'F', b'-', ..] => Some(Self::Pdf),
            [b'P', b'K', 3, 4, ..] => Some(Self::Xlsx),
            _ => None,
        }
    }

    pub fn parse(self, content: &[u8]) -> Result<String> {
        match self {
            Self::Pdf => {
                let text = pdf_extract::extract_text_from_mem(content).context("The PDF cannot be read")?;
                ensure!(!text.trim().is_empty(), "The PDF has no text; it may be a scan");
                Ok(text.trim().to_owned())
            }
            Self::Xlsx => spreadsheet(content).context("This is an archive, and no readable XLSX workbook"),
            Self::Html => {
                let config = html2text::config::plain().no_table_borders().no_link_wrapping().allow_width_overflow();
                config.string_from_read(content, HTML_WIDTH).context("The HTML cannot be read")
            }
        }
    }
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
