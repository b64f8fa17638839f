//! Whether a file opens as what its name says. Reading is more lenient: it takes a CSV that is named like a workbook.

use super::{
    Document, archive, extract,
    format::Format,
    reader::{self, Mode},
    table::{self, Table},
    table_format,
};
use crate::{agent::tools::extension::extension, text};
use anyhow::{Context, Result, ensure};
use bytes::Bytes;

const CHECKED: [&str; 17] = [
    "xlsx", "xlsm", "xls", "ods", "docx", "doc", "pptx", "ppt", "pdf", "epub", "zip", "png", "jpg", "jpeg", "gif",
    "webp", "json",
];
const NOT_READ: &str = "[Its content is not text, and was not read.]";

/// Its text, or a big table's shape. An error says why it does not open.
pub async fn examine(name: &str, content: Bytes) -> Result<String> {
    let document = if CHECKED.contains(&&*extension(name)) {
        reader::read_as(Mode::Strict, name, &content).await?
    } else {
        let unread = |_| Document { text: NOT_READ.to_owned(), shape: None };
        super::read(name, content, None).await.unwrap_or_else(unread)
    };
    Ok(document.shape.unwrap_or(document.text))
}

/// The first few sheets of a CSV or a workbook.
pub async fn tables(name: &str, content: Bytes) -> Result<Vec<Table>> {
    let document = reader::read_as(Mode::Tables, name, &content).await?;
    Ok(tokio::task::spawn_blocking(move || serde_json::from_str(&document.text)).await??)
}

/// In the reader's process.
pub(super) fn open_tables(name: &str, content: &[u8]) -> Result<Document> {
    const SHEETS: usize = 5;
    let format = table_format(name, content).context("It is no table")?;
    if format == table::Format::Workbook {
        archive::verify(content)?;
    }
    let sheets = table::read(content, format)?.into_iter().take(SHEETS);
    let tables: Vec<_> = sheets.map(|sheet| Table::from(sheet.into_records(None))).collect();
    Ok(Document { text: serde_json::to_string(&tables)?, shape: None })
}

/// In the reader's process.
pub(super) fn open_strictly(name: &str, content: &[u8]) -> Result<Document> {
    let kind = extension(name);
    let complaint = || format!("it does not open as a .{kind} file");
    let is_picture = match &*kind {
        "png" => tiny_skia::Pixmap::decode_png(content).is_ok(),
        "jpg" | "jpeg" => content.starts_with(&[0xFF, 0xD8, 0xFF]),
        "gif" => content.starts_with(b"GIF8"),
        "webp" => content.starts_with(b"RIFF") && content.get(8..12) == Some(b"WEBP"),
        "json" => {
            let text = text::decode(content);
            // Settings files often have comments.
            if !text.lines().any(|line| line.trim_start().starts_with('/')) {
                serde_json::from_str::<serde::de::IgnoredAny>(&text).with_context(complaint)?;
            }
            return Ok(Document { text, shape: None });
        }
        _ => {
            let is_its_format = match Format::of(name, content).with_context(complaint)? {
                Format::Workbook => matches!(&*kind, "xlsx" | "xlsm" | "xls" | "ods"),
                Format::Docx => kind == "docx",
                Format::Pptx => kind == "pptx",
                Format::LegacyOffice => matches!(&*kind, "doc" | "ppt"),
                Format::Pdf { .. } => kind == "pdf",
                Format::Epub => kind == "epub",
                Format::Zip => kind == "zip",
                Format::Text | Format::Html | Format::Csv => false,
            };
            ensure!(is_its_format, complaint());
            return extract(name, content, None).with_context(complaint);
        }
    };
    ensure!(is_picture, complaint());
    Ok(Document { text: "[A picture that opens. What it shows was not read.]".to_owned(), shape: None })
}
