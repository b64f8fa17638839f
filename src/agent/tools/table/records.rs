//! Finds a sheet's header, and turns the rows below it into records.

use super::{Cell, Sheet};
use rust_xlsxwriter::utility::column_number_to_name;
use serde::{Deserialize, Serialize};
use std::collections::{HashMap, HashSet};

/// A bank's export can have dozens of lines above its header.
const SAMPLE_ROWS: usize = 100;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Records {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<Cell>>,
}

/// Records with each cell as it is shown.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Table {
    pub columns: Vec<String>,
    pub rows: Vec<Vec<String>>,
}

impl From<Records> for Table {
    fn from(Records { columns, rows }: Records) -> Self {
        Self { columns, rows: rows.into_iter().map(|row| row.iter().map(Cell::to_string).collect()).collect() }
    }
}

impl Sheet {
    /// The row that is taken for the header, from 0, if one above it is not blank.
    pub fn header_below_text(&self) -> Option<usize> {
        find_header(&self.rows).filter(|header| self.rows[..*header].iter().any(|row| !is_blank(row)))
    }

    /// `header_row` counts from 0. Every record has one cell for each column. Rows and columns with nothing in
    /// them are left out; a row of totals is a record like any other.
    pub fn into_records(self, header_row: Option<usize>) -> Records {
        let header = Header::of(&self.rows, header_row);
        let has_gaps = header.positions.last().is_some_and(|last| *last >= header.positions.len());
        let record = |mut row: Vec<Cell>| {
            if has_gaps {
                let take = |at: &usize| row.get_mut(*at).map(std::mem::take).unwrap_or_default();
                return header.positions.iter().map(take).collect();
            }
            row.resize_with(header.positions.len(), Cell::default);
            row
        };
        let rows = self.rows.into_iter().skip(header.row).skip(1).filter(|row| !is_blank(row)).map(record).collect();
        Records { columns: header.names, rows }
    }
}

pub struct Header {
    pub row: usize,
    /// Where each column is in the sheet.
    pub positions: Vec<usize>,
    pub names: Vec<String>,
}

impl Header {
    pub fn of(rows: &[Vec<Cell>], row: Option<usize>) -> Self {
        let row = row.or_else(|| find_header(rows)).unwrap_or(0);
        let table = rows.get(row..).unwrap_or_default();
        let positions = used_columns(table);
        let written = |at: &usize| table[0].get(*at).map(|cell| cell.to_string().trim().to_owned()).unwrap_or_default();
        let mut names: Vec<String> = positions.iter().map(written).collect();
        let mut taken: HashSet<String> = names.iter().cloned().collect();
        let (mut seen, mut counts) = (HashSet::new(), HashMap::<String, usize>::new());
        for (name, &at) in names.iter_mut().zip(&positions) {
            let base = match (name.is_empty(), u16::try_from(at)) {
                (false, _) if seen.insert(name.clone()) => continue,
                (false, _) => name.clone(),
                (true, Ok(at)) if at < u16::MAX => format!("Column {}", column_number_to_name(at)),
                (true, _) => format!("Column {}", at + 1),
            };
            let count = counts.entry(base.clone()).or_insert(1);
            name.clone_from(&base);
            while !taken.insert(name.clone()) {
                *count += 1;
                *name = format!("{base} {count}");
            }
        }
        Self { row, positions, names }
    }
}

pub fn is_blank(row: &[Cell]) -> bool {
    row.iter().all(Cell::is_blank)
}

pub fn used_columns(rows: &[Vec<Cell>]) -> Vec<usize> {
    let mut used = vec![false; rows.iter().map(Vec::len).max().unwrap_or(0)];
    for row in rows {
        for (used, cell) in used.iter_mut().zip(row) {
            *used = *used || !cell.is_blank();
        }
    }
    (0..used.len()).filter(|at| used[*at]).collect()
}

/// What tells a header from a title and from a record.
struct Outline {
    row: usize,
    filled: usize,
    length: usize,
    has_figures: bool,
}

/// The first row that fills more than half of the table's width, but for three cases.
fn find_header(rows: &[Vec<Cell>]) -> Option<usize> {
    let outline = |(row, cells): (usize, &Vec<Cell>)| Outline {
        row,
        filled: cells.iter().filter(|cell| !cell.is_blank()).count(),
        length: cells.len(),
        has_figures: cells.iter().any(is_figure),
    };
    let sample: Vec<_> = rows.iter().enumerate().map(outline).filter(|row| row.filled > 0).take(SAMPLE_ROWS).collect();
    let mut widths: Vec<_> = sample.iter().map(|row| row.filled).collect();
    widths.sort_unstable();
    // One overlong row does not set the width.
    let width = *widths.iter().nth_back(usize::from(widths.len() > 2))?;
    let at = sample.iter().position(|row| row.filled * 2 > width)?;
    let first = &sample[at];

    // It is a record, below a header with a blank corner.
    if let Some(above) = sample[..at].last()
        && first.has_figures
        && (above.length, above.filled + 1) == (first.length, first.filled)
    {
        return Some(above.row);
    }
    // It is a record, below a header with fewer names than the records have values.
    let heads = |pair: &&[Outline]| pair[0].filled > 1 && !pair[0].has_figures && pair[1].row == pair[0].row + 1;
    if let Some(pair) = sample[..=at].windows(2).rfind(heads).filter(|_| first.has_figures) {
        return Some(pair[0].row);
    }
    // It is a line of particulars or of headings for groups, above a wider row of words that has figures below it.
    let wider = sample[at..].windows(2).find(|pair| pair[0].length > first.length);
    let header = wider.filter(|pair| pair[0].filled >= width && !pair[0].has_figures && pair[1].has_figures);
    Some(header.filter(|_| first.filled < width).map_or(first.row, |pair| pair[0].row))
}

/// A number, an amount or a date.
fn is_figure(cell: &Cell) -> bool {
    match cell {
        Cell::Text(text) => text.contains(|c: char| c.is_ascii_digit()) && !text.contains(char::is_alphabetic),
        Cell::Number(_) | Cell::Formatted { .. } => true,
        Cell::Empty | Cell::Bool(_) => false,
    }
}
