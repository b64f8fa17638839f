//! Tables and charts: bytes in, cells out, and back.

mod charts;
mod delimited;
mod headers;
mod ods;
mod writing;
mod xls;
mod xlsx;

use goalpost::internals::tables::{Cell, Format, Sheet, read, to_text};
use std::io::{Cursor, Write};
use zip::{ZipWriter, write::SimpleFileOptions};

fn text(text: &str) -> Cell {
    Cell::Text(text.to_owned())
}

fn formatted(value: f64, shown: &str) -> Cell {
    Cell::Formatted { value, shown: shown.to_owned() }
}

fn csv_sheet(source: &str) -> Sheet {
    read(source.as_bytes(), Format::Csv).unwrap().remove(0)
}

/// The rows, with `¦` between the cells.
fn lines(rows: &[Vec<Cell>]) -> Vec<String> {
    rows.iter().map(|row| row.iter().map(Cell::to_string).collect::<Vec<_>>().join("¦")).collect()
}

fn sheets(workbook: &[u8]) -> Vec<Sheet> {
    read(workbook, Format::Workbook).unwrap()
}

fn workbook_text(workbook: &[u8]) -> String {
    to_text(&sheets(workbook))
}

#[track_caller]
fn assert_fails<T>(result: anyhow::Result<T>, cause: &str) {
    let error = format!("{:#}", result.err().expect(cause));
    assert!(error.contains(cause), "{error}");
}

fn zipped(entries: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in entries {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
