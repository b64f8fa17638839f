//! What lies on top of the pages: the values of a form, and notes. unpdf's list of fields lacks radio buttons, and any
//! field that is shown twice or that a merge of files left unlisted.

use super::{characters::text_string, source::Pdf};
use unpdf::parser::{
    backend::PageId,
    raw::{PdfDict, PdfObject, stream::decompress},
};

const PUSH_BUTTON: i64 = 1 << 16;

/// A line for each field and note.
pub fn of_page(pdf: &Pdf, page: PageId) -> Vec<String> {
    let listed = pdf.objects.get_dict(page).ok().and_then(|page| pdf.get(page, &[b"Annots"])?.as_array());
    let mut lines = Vec::new();
    for annotation in listed.unwrap_or_default().iter().filter_map(|item| pdf.objects.resolve(item).as_dict()) {
        let line = match pdf.get(annotation, &[b"Subtype"]).and_then(PdfObject::as_name).unwrap_or_default() {
            b"Widget" => field(pdf, annotation),
            b"Link" | b"Popup" => None,
            b"FileAttachment" => Some("[Attached file, not read]".to_owned()),
            b"Ink" => Some("[Handwriting, not read]".to_owned()),
            kind => match pdf.get(annotation, &[b"Contents"]).map(|note| show(pdf, note)) {
                Some(note) if !note.is_empty() => Some(format!("[Note] {note}")),
                _ => (kind == b"Stamp").then(|| "[Stamp, not read]".to_owned()),
            },
        };
        // The buttons of one group all give the same line.
        if let Some(line) = line.filter(|line| !lines.contains(line)) {
            lines.push(line);
        }
    }
    lines
}

/// A line for each part of the file that is on no page.
pub fn unread_parts(pdf: &Pdf) -> Vec<String> {
    let find = |path: &[&[u8]]| pdf.objects.catalog().ok().and_then(|catalog| pdf.get(catalog, path));
    let mut lines = Vec::new();
    if matches!(find(&[b"NeedsRendering"]), Some(PdfObject::Bool(true))) {
        lines.push("[This is an XFA form, whose content was not read. Ask for it printed to a new PDF.]".to_owned());
    }
    let attached = |key: &[u8]| find(&[b"Names", b"EmbeddedFiles", key]).and_then(PdfObject::as_array);
    if attached(b"Names").or(attached(b"Kids")).is_some_and(|files| !files.is_empty()) {
        lines.push("[The PDF has attached files, which were not read.]".to_owned());
    }
    lines
}

fn field(pdf: &Pdf, widget: &PdfDict) -> Option<String> {
    let lineage = pdf.lineage(widget);
    let inherited = |key: &[u8]| lineage.iter().copied().find_map(|dict| pdf.get(dict, &[key]));
    if inherited(b"Ff").and_then(PdfObject::as_i64).is_some_and(|flags| flags & PUSH_BUTTON != 0) {
        return None;
    }
    let parts = lineage.iter().rev().filter_map(|dict| pdf.get(dict, &[b"T"]));
    let name = parts.map(|part| show(pdf, part)).collect::<Vec<_>>().join(".");
    // The name is often a code, and the tooltip the question.
    let tooltip = inherited(b"TU").map(|tooltip| show(pdf, tooltip)).filter(|tip| !tip.is_empty() && *tip != name);
    let tooltip = tooltip.map(|tooltip| format!(" ({tooltip})")).unwrap_or_default();
    let value = inherited(b"V").map(|value| show(pdf, value)).filter(|value| !value.is_empty());
    let value = value.unwrap_or_else(|| "(empty)".to_owned());
    // A list may store a code for the choice that it shows.
    let choices = inherited(b"Opt").and_then(PdfObject::as_array).unwrap_or_default();
    let shown = choices.iter().find_map(|choice| match pdf.objects.resolve(choice).as_array()? {
        [code, shown] if show(pdf, code) == value => Some(show(pdf, shown)),
        _ => None,
    });
    Some(format!("[Form field] {name}{tooltip}: {}", shown.unwrap_or(value)))
}

fn show(pdf: &Pdf, value: &PdfObject) -> String {
    match pdf.objects.resolve(value) {
        PdfObject::Name(state) if state == b"Off" => "(not selected)".to_owned(),
        PdfObject::Str(text) | PdfObject::Name(text) => text_string(text),
        PdfObject::Stream(stream) => {
            decompress(stream).map_or_else(|_| "(not read)".to_owned(), |text| text_string(&text))
        }
        PdfObject::Array(choices) => {
            let texts = choices.iter().filter_map(|choice| pdf.objects.resolve(choice).as_str_bytes());
            texts.map(text_string).collect::<Vec<_>>().join(", ")
        }
        PdfObject::Dict(_) => "(signed; the signature was not checked)".to_owned(),
        PdfObject::Integer(number) => number.to_string(),
        PdfObject::Real(number) => number.to_string(),
        PdfObject::Null | PdfObject::Bool(_) | PdfObject::Reference(..) => String::new(),
    }
}
