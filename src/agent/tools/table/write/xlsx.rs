//! Writes XLSX. Rows are packed as they come, so that a big table is not held twice.

use super::super::{Cell, Records};
use anyhow::{Context, Result, ensure};
use parking_lot::Mutex;
use rust_xlsxwriter::{Format, Workbook, Worksheet, XlsxError, utility::check_sheet_name};
use std::{collections::HashSet, io, sync::Arc};
use unicode_width::UnicodeWidthStr;

/// Excel's limits. The header takes a row.
const MAX_RECORDS: usize = 1_048_575;
const MAX_COLUMNS: usize = 16_384;
const MAX_CELL_CHARS: usize = 32_767;

/// From here on, Excel shows a number without a format as 1.23457E+11.
const LONG_NUMBER: f64 = 1e11;
const MEASURED_ROWS: usize = 1_000;

pub fn write(sheets: &[(String, Records)]) -> Result<Vec<u8>> {
    let (mut workbook, output, mut names) = (Workbook::new(), Output::default(), HashSet::new());
    workbook.set_zip_compression_level(2);
    workbook.save_to_writer_start(output.clone())?;
    for (index, (name, records)) in sheets.iter().enumerate() {
        let name = if name.is_empty() { format!("Sheet{}", index + 1) } else { name.clone() };
        ensure!(
            check_sheet_name(&name).is_ok(),
            "A sheet cannot be named {name:?}. Use at most 31 characters, none of * ? : [ ] \\ /, and no ' at an end"
        );
        ensure!(names.insert(name.to_lowercase()), "Two sheets are named {name:?}. Give each its own name");
        fill(workbook.add_worksheet_with_low_memory_streaming()?.set_name(name)?, records)?;
    }
    workbook.save_to_writer_finish()?;
    let bytes = std::mem::take(&mut *output.0.lock());
    Ok(bytes)
}

fn fill(sheet: &mut Worksheet, Records { columns, rows }: &Records) -> Result<()> {
    let (height, width) = (rows.len(), rows.iter().map(Vec::len).fold(columns.len(), usize::max));
    ensure!(height <= MAX_RECORDS, "A sheet holds {MAX_RECORDS} rows, not {height}. Use more sheets, or write a .csv");
    ensure!(width <= MAX_COLUMNS, "A sheet holds {MAX_COLUMNS} columns, not {width}. Write a .csv");
    for (at, name) in columns.iter().enumerate() {
        let cells = rows.iter().take(MEASURED_ROWS).filter_map(|row| row.get(at));
        let widest = cells.map(|cell| cell.to_string().width()).fold(name.width(), usize::max);
        sheet.set_column_width(at as u16, (widest + 2).clamp(8, 60) as f64)?;
    }
    sheet.set_freeze_panes(1, 0)?;

    let formats = Formats::default();
    let bold = Format::new().set_bold();
    for (column, name) in columns.iter().enumerate() {
        explain(sheet.write_string_with_format(0, column as u16, name, &bold).map(drop), 0, column)?;
    }
    for (row, cells) in (1..).zip(rows) {
        for (column, cell) in cells.iter().enumerate() {
            explain(write_cell(sheet, row, column as u16, cell, &formats), row, column)?;
        }
    }
    Ok(())
}

struct Formats {
    integer: Format,
    decimal: Format,
    percent: Format,
}

impl Default for Formats {
    fn default() -> Self {
        let format = |code: &str| Format::new().set_num_format(code);
        Self { integer: format("0"), decimal: format("0.00##"), percent: format("0.0###%") }
    }
}

fn write_cell(sheet: &mut Worksheet, row: u32, column: u16, cell: &Cell, formats: &Formats) -> Result<(), XlsxError> {
    match cell {
        Cell::Empty => return Ok(()),
        Cell::Text(text) => sheet.write_string(row, column, text),
        Cell::Bool(truth) => sheet.write_boolean(row, column, *truth),
        Cell::Formatted { value, .. } if *cell == Cell::percentage(*value) => {
            sheet.write_number_with_format(row, column, *value, &formats.percent)
        }
        Cell::Number(value) if value.abs() >= LONG_NUMBER => {
            let format = if value.fract() == 0.0 { &formats.integer } else { &formats.decimal };
            sheet.write_number_with_format(row, column, *value, format)
        }
        Cell::Number(value) | Cell::Formatted { value, .. } => sheet.write_number(row, column, *value),
    }
    .map(drop)
}

fn explain(written: Result<(), XlsxError>, row: u32, column: usize) -> Result<()> {
    let place = || format!("row {}, column {}", row + 1, column + 1);
    ensure!(
        !matches!(written, Err(XlsxError::MaxStringLengthExceeded)),
        "A cell holds {MAX_CELL_CHARS} characters, and the text in {} is longer. Shorten it, or write a .csv",
        place()
    );
    written.with_context(|| format!("Cannot write {}", place()))
}

/// The workbook keeps the writer that it is given.
#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl io::Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().extend_from_slice(bytes);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
