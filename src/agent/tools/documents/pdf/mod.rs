//! PDFs. unpdf finds the text and where it stands. The layout is ours: its own reads a table that has no lines a column
//! at a time, and drops a number near the edge of a page.

mod annotations;
mod characters;
mod columns;
mod lines;
mod source;
mod tables;

use super::NEEDS_PASSWORD;
use anyhow::{Result, anyhow, ensure};
use lines::Extent;
use source::{Pdf, Source};
use std::panic::{AssertUnwindSafe, catch_unwind};
use unpdf::parser::{LayoutAnalyzer, PageFacts, TextSpan, backend::PdfBackend};

const MAX_PAGES: usize = 2_000;
/// Shares of a page that pictures cover. Below the first there is only a logo.
const PICTURE_COVERAGE: f32 = 0.02;
const SCAN_COVERAGE: f32 = 0.5;
/// A scan may bear this much typed text, such as a stamp.
const STAMP_CHARS: u32 = 200;

pub fn to_text(content: &[u8]) -> Result<String> {
    let pdf = Pdf::load(content).map_err(|error| match error {
        unpdf::Error::Encrypted => anyhow!(NEEDS_PASSWORD),
        other => anyhow!("The PDF cannot be read: {other}"),
    })?;
    let count = pdf.pages.len();
    ensure!(count > 0, "The PDF cannot be read: it has no pages, and may have been cut short");
    ensure!(count <= MAX_PAGES, "The PDF has {count} pages, and at most {MAX_PAGES} can be read. Ask for a part of it");
    let (mut parts, mut last_columns) = (Vec::new(), Vec::new());
    if pdf.backend.integrity().pages_incomplete() {
        parts.push("[The PDF is damaged, and some of its pages are missing.]".to_owned());
    }
    parts.extend(annotations::unread_parts(&pdf));
    for (&number, &id) in &pdf.pages {
        let read = catch_unwind(AssertUnwindSafe(|| page(&pdf, number, &mut last_columns)));
        let mut lines = match read {
            Ok(Ok(lines)) => lines,
            Ok(Err(error)) => vec![format!("[Page {number} could not be read: {error}]")],
            Err(_) => vec![format!("[Page {number} was not read: the reader crashed on it.]")],
        };
        lines.extend(annotations::of_page(&pdf, id));
        if count > 1 {
            lines.insert(0, format!("[Page {number}]"));
        }
        parts.push(lines.join("\n"));
    }
    Ok(characters::normalise(&parts.join("\n\n")))
}

/// The page's text, with a line for each thing that it lacks.
fn page(pdf: &Pdf, number: u32, last_columns: &mut Vec<Extent>) -> Result<Vec<String>> {
    let source = Source { pdf, turn: None };
    let analyzer = LayoutAnalyzer::new(&source).with_ocr_suppression(false);
    let mut spans = analyzer.extract_page_spans(number)?;
    let length = |span: &TextSpan| span.text.len();
    let sideways = spans.iter().filter(|span| span.is_rotated());
    if sideways.clone().map(length).sum::<usize>() * 2 > spans.iter().map(length).sum::<usize>() {
        let turned = Source { pdf, turn: sideways.max_by_key(|span| span.text.len()).map(|span| span.direction) };
        spans = LayoutAnalyzer::new(&turned).with_ocr_suppression(false).extract_page_spans(number)?;
    }
    let (sideways, upright): (Vec<_>, Vec<_>) = spans.into_iter().partition(TextSpan::is_rotated);
    let regions = columns::in_reading_order(lines::from_spans(upright));
    let regions = regions.iter().map(|region| tables::write(region, last_columns));
    let text = regions.chain(sideways.into_iter().map(|span| span.text)).collect::<Vec<_>>().join("\n\n");

    let (facts, mut parts) = (analyzer.page_facts(), Vec::new());
    parts.extend(pictures(facts, text.is_empty()).map(|gap| format!("[Page {number} {gap}.]")));
    if analyzer.suppressed_text_runs() > 0 || facts.undecoded_text_codes > 0 || text.contains('\u{fffd}') {
        parts.push(format!("[Some text of page {number} is missing: its font could not be decoded.]"));
    }
    if analyzer.undecodable_content_streams() > 0 {
        parts.push(format!("[Some of page {number} is missing: it is damaged.]"));
    }
    parts.extend(Some(text).filter(|text| !text.is_empty()));
    Ok(parts)
}

/// What to say of a page's pictures, if anything.
fn pictures(facts: PageFacts, has_no_text: bool) -> Option<&'static str> {
    let is_covered = facts.image_coverage >= SCAN_COVERAGE && facts.painted_text_chars <= STAMP_CHARS;
    if is_covered && facts.invisible_text_chars > facts.painted_text_chars {
        Some("is a scan. Its text was recognised by a machine, and may have mistakes")
    } else if is_covered || has_no_text && facts.image_coverage > 0.0 {
        Some("is a scan or a picture, and what it shows was not read")
    } else if facts.image_coverage >= PICTURE_COVERAGE {
        Some("has pictures, which were not read")
    } else {
        (has_no_text && facts.fill_op_count > 1).then_some("has only drawings, which were not read")
    }
}
