//! The input is files, with a line of `--` between them, and each begins with its name on a line. They are read one by
//! one, and zipped, which makes a docx, xlsx, ods or epub of its parts. A PDF is given as what its page draws.
//! The whole is also a cell that may hold an amount.
#![no_main]

use goalpost::internals::{
    goals::discrepancies,
    tables::{Cell, Format, Records, Sheet, Table, extract_document, read, read_amount, write},
};
use std::{
    collections::HashSet,
    io::{Cursor, Write},
};
use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let files: Vec<_> = text.split("\n--\n").filter_map(|file| file.split_once('\n')).collect();
    let mut tables = Vec::new();
    for &(name, content) in &files {
        let content = if name.ends_with(".pdf") { pdf(content) } else { content.to_owned() };
        let _ = extract_document(name, content.as_bytes(), None);
        if name.ends_with(".csv") {
            let sheets = read(content.as_bytes(), Format::Csv).unwrap_or_default();
            tables.extend(sheets.into_iter().map(|sheet| (name.to_owned(), table(sheet))));
        }
    }
    if let Some((delivered, sources)) = tables.split_last() {
        let findings = discrepancies(sources, std::slice::from_ref(delivered));
        assert!(findings.iter().all(|finding| finding.contains(&delivered.0)), "{findings:?}");
    }
    if let Some(zip) = zipped(&files) {
        let _ = extract_document("files.zip", &zip, None);
        read(&zip, Format::Workbook).into_iter().flatten().for_each(|sheet| drop(table(sheet)));
    }
    if !text.is_empty() {
        assert_survives_csv(text);
    }
    if let Some(amount) = read_amount(text) {
        assert_eq!(read_amount(&amount.to_plain_string()), Some(amount));
    }
});

/// A script finds each value under a name of its own.
fn table(sheet: Sheet) -> Table {
    let records = sheet.into_records(None);
    let names: HashSet<_> = records.columns.iter().filter(|name| !name.is_empty()).collect();
    assert_eq!(names.len(), records.columns.len(), "{:?}", records.columns);
    assert!(records.rows.iter().all(|row| row.len() == names.len()));
    records.into()
}

fn assert_survives_csv(text: &str) {
    let rows = vec![vec![Cell::Text(text.to_owned()); 2]];
    let sheets = [(String::new(), Records { columns: vec!["a".to_owned(), "b".to_owned()], rows: rows.clone() })];
    for name in ["table.csv", "table.tsv"] {
        assert_eq!(read(&write(name, &sheets).unwrap(), Format::Csv).unwrap()[0].rows[1..], rows[..]);
    }
}

/// `None` if a name is refused.
fn zipped(files: &[(&str, &str)]) -> Option<Vec<u8>> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in files {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Stored)).ok()?;
        zip.write_all(content.as_bytes()).ok()?;
    }
    Some(zip.finish().ok()?.into_inner())
}

/// One page, whose font is `/F`.
fn pdf(drawing: &str) -> String {
    let stream = format!("<< /Length {} >>\nstream\n{drawing}\nendstream", drawing.len());
    let objects = [
        "<< /Type /Catalog /Pages 2 0 R >>",
        "<< /Type /Pages /Kids [3 0 R] /Count 1 >>",
        "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 600 800] /Resources << /Font << /F 4 0 R >> >> /Contents 5 0 R >>",
        "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica >>",
        stream.as_str(),
    ];
    let (mut body, mut offsets) = ("%PDF-1.4\n".to_owned(), String::new());
    for (number, object) in (1..).zip(objects) {
        offsets += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("trailer\n<< /Size 6 /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", body.len());
    format!("{body}xref\n0 6\n0000000000 65535 f \n{offsets}{trailer}")
}
