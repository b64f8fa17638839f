//! Prose that is set in columns. It differs from a table in that its lines are long, and most of them fill their column.

use super::lines::{Cell, Line};
use std::{collections::BTreeSet, ops::Range};

/// A newspaper's columns are wider than this.
const PROSE_EM: f32 = 11.0;
/// The share of its column that a line of ragged text reaches.
const FULL: f32 = 0.75;
const MIN_FULL_LINES: usize = 3;

/// The parts of a page that are each read from top to bottom.
pub fn in_reading_order(mut lines: Vec<Line>) -> Vec<Vec<Line>> {
    lines.retain(|line| !line.cells.is_empty());
    let Some((gutter, run)) = longest_gutter(&lines) else {
        return if lines.is_empty() { Vec::new() } else { vec![lines] };
    };
    let below = lines.split_off(run.end);
    let mut left = lines.split_off(run.start);
    let mut right = Vec::new();
    for line in &mut left {
        let at = count_left_of(line, gutter);
        right.push(Line { cells: line.cells.split_off(at), baseline: line.baseline, size: line.size });
    }
    [lines, left, right, below].into_iter().flat_map(in_reading_order).collect()
}

/// Where a gap runs down between two columns of prose, and through which lines.
fn longest_gutter(lines: &[Line]) -> Option<(f32, Range<usize>)> {
    let long = lines.iter().flat_map(|line| line.cells.iter().filter(move |cell| is_long(cell, line)));
    let gutters: BTreeSet<_> = long.map(|cell| cell.extent.left as i32 - 1).collect();
    let mut found = Vec::new();
    for gutter in gutters.into_iter().map(|gutter| gutter as f32) {
        let mut start = 0;
        for run in lines.split(|line| interrupts(line, gutter)) {
            let (left, right): (Vec<_>, Vec<_>) = run
                .iter()
                .map(|line| {
                    let (left, right) = line.cells.split_at(count_left_of(line, gutter));
                    ((line, left), (line, right))
                })
                .unzip();
            if is_prose(&left) && is_prose(&right) {
                found.push((gutter, start..start + run.len()));
            }
            start += run.len() + 1;
        }
    }
    found.into_iter().max_by_key(|(_, run)| run.len())
}

fn count_left_of(line: &Line, gutter: f32) -> usize {
    line.cells.partition_point(|cell| cell.extent.left < gutter)
}

fn is_long(cell: &Cell, line: &Line) -> bool {
    cell.extent.width() >= PROSE_EM * line.size && !cell.is_number()
}

/// Whether the line's text crosses the gutter, or it is the row of a table that does.
fn interrupts(line: &Line, gutter: f32) -> bool {
    let (left, right) = line.cells.split_at(count_left_of(line, gutter));
    let is_row = line.cells.len() > 2 && line.is_row() && !line.cells.iter().any(|cell| is_long(cell, line));
    left.last().is_some_and(|last| last.extent.right > gutter || is_row && !right.is_empty())
}

/// `side` has each line, with those of its cells that are on one side of a gutter.
fn is_prose(side: &[(&Line, &[Cell])]) -> bool {
    let widest = side.iter().flat_map(|(_, cells)| cells.iter()).map(|cell| cell.extent.width()).fold(0.0, f32::max);
    let (mut written, mut full) = (0, 0);
    for (line, cells) in side.iter().filter(|(line, cells)| !cells.is_empty() && !line.are_words(cells)) {
        written += 1;
        full += usize::from(cells.iter().all(|cell| is_long(cell, line) && cell.extent.width() >= FULL * widest));
    }
    full >= MIN_FULL_LINES && full * 2 >= written
}
