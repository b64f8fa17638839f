//! Reads CSV, whatever its separator. Every cell stays a string.

use super::{Cell, escape, grid::Grid};
use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord};
use regex::Regex;

/// The later one wins a tie, since values often hold commas and seldom tabs.
pub const SEPARATORS: [char; 4] = [',', '|', ';', '\t'];
const SAMPLE_BYTES: usize = 64 << 10;
const SAMPLE_LINES: usize = 100;

pub fn read(text: &str) -> Result<Vec<Vec<Cell>>> {
    let (separator, text) = match declared_separator(text) {
        Some(declared) => declared,
        None => (likeliest_separator(text)?, text),
    };
    let mut reader =
        ReaderBuilder::new().delimiter(separator).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let (mut grid, mut record) = (Grid::default(), StringRecord::new());
    let (mut row, mut start, mut ends_in_quotes) = (0, 0, false);
    while reader.read_record(&mut record)? {
        row += blank_lines(text.as_bytes(), start);
        for (column, field) in (0..).zip(&record) {
            grid.put((row, column), Cell::from_text(escape::unescape(field).to_owned()))?;
        }
        row += 1;
        start = reader.position().byte() as usize;
        ends_in_quotes = record.iter().next_back().is_some_and(|field| field.contains('\n'));
    }
    ensure!(
        !ends_in_quotes || text.trim_end().ends_with('"'),
        "A quote opens in row {row} of the CSV and never closes. Read the file as text, and mend that row"
    );
    grid.take_rows()
}

/// Excel's first line `sep=;`, and the text after it.
fn declared_separator(text: &str) -> Option<(u8, &str)> {
    let (line, rest) = text.split_once('\n')?;
    match line.trim_end_matches('\r').as_bytes().split_at_checked(4)? {
        (key, [separator]) if key.eq_ignore_ascii_case(b"sep=") => Some((*separator, rest)),
        _ => None,
    }
}

/// The one that is in the most lines running. A decimal comma is in every row too, but not in the header.
fn likeliest_separator(text: &str) -> Result<u8> {
    let quoted = Regex::new(r#"(^|[,|;\t\r\n])"(?:[^"]|"")*""#)?;
    let sample = quoted.replace_all(&text[..text.floor_char_boundary(SAMPLE_BYTES)], "${1}_");
    let lines: Vec<_> = sample.split(['\r', '\n']).filter(|line| !line.is_empty()).take(SAMPLE_LINES).collect();
    let run = |separator: char| lines.split(|line| !line.contains(separator)).map(<[_]>::len).max().unwrap_or(0);
    let runs = SEPARATORS.into_iter().map(|separator| (separator, run(separator)));
    let best = runs.filter(|(_, run)| *run >= lines.len().clamp(1, 2)).max_by_key(|(_, run)| *run);
    Ok(best.map_or(b',', |(separator, _)| separator as u8))
}

/// The parser passes over these, but they count when a row is named by its number.
fn blank_lines(text: &[u8], start: usize) -> u32 {
    let (before, after) = text.split_at(start);
    let breaks = after.iter().take_while(|byte| matches!(byte, b'\r' | b'\n')).filter(|byte| **byte == b'\n');
    breaks.count() as u32 - u32::from(before.ends_with(b"\r") && after.starts_with(b"\n"))
}
