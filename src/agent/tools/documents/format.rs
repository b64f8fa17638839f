//! Telling formats apart. The content decides, and the name only where the content cannot.

use super::{NEEDS_PASSWORD, archive::Archive, table};
use crate::agent::tools::extension::has_extension;
use anyhow::{Context, Result, bail, ensure};
use cfb::CompoundFile;
use encoding_rs::{Encoding, UTF_8};
use std::io::Cursor;

const READABLE: &str = "Text, HTML, PDF, Word, PowerPoint, spreadsheets, EPUB and zip can be read";
/// Viewers look this far for a PDF's header.
const PDF_HEADER_BYTES: usize = 1024;

/// What can be told without a parser.
pub enum Container {
    Pdf {
        start: usize,
    },
    Zip,
    /// Office before 2007, and any Office file that has a password.
    Compound,
    Text,
    Other,
}

pub enum Format {
    Text,
    Html,
    Csv,
    Workbook,
    Pdf {
        start: usize,
    },
    Docx,
    Pptx,
    /// doc or ppt.
    LegacyOffice,
    Epub,
    Zip,
}

/// Whether the file is stored as text, as HTML and CSV are too.
pub fn is_plain_text(name: &str, content: &[u8]) -> bool {
    matches!(Container::of(name, content), Container::Text)
}

pub fn table_format(name: &str, content: &[u8]) -> Option<table::Format> {
    match Format::of(name, content) {
        Ok(Format::Csv) => Some(table::Format::Csv),
        Ok(Format::Workbook) => Some(table::Format::Workbook),
        // Reading it will say what is wrong.
        Err(_) if is_named_workbook(name) => Some(table::Format::Workbook),
        _ => None,
    }
}

pub fn needs_parser(name: &str, content: &[u8]) -> bool {
    match Container::of(name, content) {
        Container::Text => !matches!(Format::of_text(name, content), Format::Text),
        Container::Other => false,
        Container::Pdf { .. } | Container::Zip | Container::Compound => true,
    }
}

fn is_named_workbook(name: &str) -> bool {
    has_extension(name, &["xlsx", "xlsm", "xls", "ods"])
}

impl Container {
    pub fn of(name: &str, content: &[u8]) -> Self {
        match content {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => Self::Zip,
            [0xD0, 0xCF, 0x11, 0xE0, 0xA1, 0xB1, 0x1A, 0xE1, ..] => Self::Compound,
            _ => match pdf_start(name, content) {
                Some(start) => Self::Pdf { start },
                None if has_nul(content) => Self::Other,
                None => Self::Text,
            },
        }
    }
}

fn pdf_start(name: &str, content: &[u8]) -> Option<usize> {
    let start = content.windows(5).take(PDF_HEADER_BYTES).position(|window| window == b"%PDF-")?;
    // A text may only mention the header.
    let is_pdf = content[..start].trim_ascii().is_empty()
        || has_extension(name, &["pdf"])
        || content.trim_ascii_end().ends_with(b"%%EOF");
    is_pdf.then_some(start)
}

fn has_nul(content: &[u8]) -> bool {
    match Encoding::for_bom(content) {
        Some((encoding, _)) if encoding != UTF_8 => content.as_chunks::<2>().0.contains(&[0, 0]),
        _ => content.contains(&0),
    }
}

impl Format {
    /// The error says why the file cannot be read.
    pub fn of(name: &str, content: &[u8]) -> Result<Self> {
        match Container::of(name, content) {
            Container::Pdf { start } => Ok(Self::Pdf { start }),
            Container::Zip => Self::of_zip(Archive::open(content)?),
            Container::Compound => Self::of_compound(content),
            Container::Text => Ok(Self::of_text(name, content)),
            Container::Other => match mime_guess::from_path(name.trim()).first_or_octet_stream().type_().as_str() {
                "image" => bail!("This is a picture, not text, so it cannot be read"),
                "audio" | "video" => bail!("This is a recording, not text, so it cannot be read"),
                _ => bail!("This is not text, and its format is unknown. {READABLE}"),
            },
        }
    }

    fn of_text(name: &str, content: &[u8]) -> Self {
        // Many sites export a web page or a CSV under the name of an Office file.
        let unmarked = content.strip_prefix(b"\xEF\xBB\xBF").unwrap_or(content);
        let is_exported_page =
            (is_named_workbook(name) || has_extension(name, &["doc"])) && unmarked.trim_ascii_start().starts_with(b"<");
        if is_exported_page || has_extension(name, &["html", "htm", "xhtml", "shtml"]) {
            Self::Html
        } else if is_named_workbook(name) || has_extension(name, &["csv", "tsv"]) {
            Self::Csv
        } else {
            Self::Text
        }
    }

    fn of_zip(mut archive: Archive<'_>) -> Result<Self> {
        let marks = [
            ("word/document.xml", Self::Docx),
            ("word/document2.xml", Self::Docx),
            ("ppt/presentation.xml", Self::Pptx),
            ("xl/workbook.xml", Self::Workbook),
            ("META-INF/container.xml", Self::Epub),
        ];
        if let Some((_, format)) = marks.into_iter().find(|(entry, _)| archive.has(entry)) {
            return Ok(format);
        }
        ensure!(!archive.has("xl/workbook.bin"), "An XLSB workbook cannot be read. Ask for it as XLSX");
        let media_type = archive.optional_text("mimetype")?.unwrap_or_default();
        let Some(kind) = media_type.strip_prefix("application/vnd.oasis.opendocument.") else { return Ok(Self::Zip) };
        let manifest = archive.optional_text("META-INF/manifest.xml")?.unwrap_or_default();
        ensure!(!manifest.contains(":encryption-data"), NEEDS_PASSWORD);
        ensure!(
            kind.starts_with("spreadsheet"),
            "Of OpenDocument files, only spreadsheets can be read. Ask for this one as DOCX, PPTX or PDF"
        );
        Ok(Self::Workbook)
    }

    fn of_compound(content: &[u8]) -> Result<Self> {
        let file = CompoundFile::open(Cursor::new(content)).context("The Office file is damaged")?;
        ensure!(!file.exists("/EncryptedPackage"), NEEDS_PASSWORD);
        if file.exists("/WordDocument") || file.exists("/PowerPoint Document") {
            return Ok(Self::LegacyOffice);
        }
        let is_workbook = file.exists("/Workbook") || file.exists("/Book");
        ensure!(is_workbook, "This is not text, and no Word, PowerPoint or Excel file. {READABLE}");
        Ok(Self::Workbook)
    }
}
