//! Lines as text, and as a table's rows where their cells stand under each other. Most tables have no drawn grid, so
//! only the places of the cells count.

use super::lines::{Cell, Extent, Line};
use crate::agent::tools::documents::row;
use std::cmp::Reverse;

/// Distances between baselines.
const PARAGRAPH_EM: f32 = 1.7;
const MAX_ROW_EM: f32 = 3.5;
/// How often one cell's text may wrap between two rows.
const MAX_WRAPS: usize = 4;

/// `last_columns` are those of the table before, which may go on here without its headings.
pub fn write(lines: &[Line], last_columns: &mut Vec<Extent>) -> String {
    let (mut text, mut start) = (String::new(), 0);
    while start < lines.len() {
        if start > 0 && lines[start].distance_below(&lines[start - 1]) > PARAGRAPH_EM {
            text.push('\n');
        }
        let block = &lines[start..start + block_length(&lines[start..])];
        let own = columns(block);
        if let Some(columns) = continued(&own, last_columns) {
            text.extend(block.iter().map(|line| place(line, &columns)));
        } else if let [line] = block {
            text += &line.cells.iter().map(|cell| cell.text.as_str()).collect::<Vec<_>>().join("  ");
            text.push('\n');
        } else {
            text.extend(block.iter().map(|line| place(line, &own)));
            *last_columns = own;
        }
        start += block.len();
    }
    text.trim_end().to_owned()
}

/// How many lines the table at the start of `lines` has. Any other line is a block of its own.
fn block_length(lines: &[Line]) -> usize {
    let mut length = 1;
    for (index, (above, line)) in lines.iter().zip(&lines[1..]).enumerate() {
        let reach = if line.is_row() { MAX_ROW_EM } else { PARAGRAPH_EM };
        if !lines[0].is_row() || line.distance_below(above) > reach || index + 1 - length > MAX_WRAPS {
            break;
        }
        if line.is_row() {
            length = index + 2;
        }
    }
    length
}

/// From left to right. The fullest rows set them, so that a cell that spans two does not make them one.
fn columns(block: &[Line]) -> Vec<Extent> {
    let rows: Vec<_> = block.iter().filter(|line| line.is_row()).collect();
    let mut fullest = rows.clone();
    fullest.sort_by_key(|line| Reverse(line.cells.len()));
    let mut columns: Vec<Extent> = Vec::new();
    for cell in fullest.into_iter().flat_map(|line| &line.cells) {
        match overlapped(&columns, cell.extent)[..] {
            [] => columns.push(cell.extent),
            [only] => columns[only] = columns[only].union(cell.extent),
            _ => {}
        }
    }
    columns.sort_by(|one, other| one.left.total_cmp(&other.left));
    columns.dedup_by(|right, left| {
        let is_one = are_one_column(*left, *right, &rows);
        if is_one {
            *left = left.union(*right);
        }
        is_one
    });
    columns
}

fn overlapped(columns: &[Extent], extent: Extent) -> Vec<usize> {
    (0..columns.len()).filter(|index| columns[*index].overlaps(extent)).collect()
}

/// A heading is often aligned otherwise than its values, and then stands beside them: to the left of numbers, or to
/// the right of words.
fn are_one_column(left: Extent, right: Extent, rows: &[&Line]) -> bool {
    let (mut lefts, mut rights, mut is_bridged) = (Vec::new(), Vec::new(), false);
    for (index, line) in rows.iter().enumerate() {
        for cell in &line.cells {
            match (cell.extent.overlaps(left), cell.extent.overlaps(right)) {
                (true, true) => is_bridged = true,
                (true, false) => lefts.push((index, cell)),
                (false, true) => rights.push((index, cell)),
                (false, false) => {}
            }
        }
    }
    let share_a_row = lefts.iter().any(|(one, _)| rights.iter().any(|(other, _)| one == other));
    !share_a_row && (is_bridged || is_heading(&lefts, &rights, true) || is_heading(&rights, &lefts, false))
}

/// Each cell comes with the index of its row.
fn is_heading(cells: &[(usize, &Cell)], values: &[(usize, &Cell)], of_numbers: bool) -> bool {
    let ([(top, heading)], [(below, value), ..]) = (cells, values) else { return false };
    top < below && !heading.is_number() && value.is_number() == of_numbers
}

/// The `last` table's columns, if `own` are some of them: one that is empty all down a page must still be counted.
fn continued(own: &[Extent], last: &[Extent]) -> Option<Vec<Extent>> {
    let (mut columns, mut taken) = (last.to_vec(), Vec::new());
    for column in own {
        let [only] = overlapped(last, *column)[..] else { return None };
        columns[only] = columns[only].union(*column);
        taken.push(only);
    }
    taken.dedup();
    (!own.is_empty() && taken.len() == own.len()).then_some(columns)
}

fn place(line: &Line, columns: &[Extent]) -> String {
    let mut cells = vec![String::new(); columns.len().max(1)];
    for cell in &line.cells {
        let index = columns.iter().position(|column| column.right > cell.extent.left).unwrap_or(cells.len() - 1);
        cells[index] += &format!(" {}", cell.text);
    }
    row(&cells)
}
