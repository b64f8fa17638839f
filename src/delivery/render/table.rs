//! A narrow table becomes a monospace grid, and a wide one a record for each row.

use super::shield::shield;
use crate::chat::clip;
use comrak::nodes::TableAlignment;
use unicode_width::UnicodeWidthStr;

/// In columns of a monospace font. A phone would wrap a wider grid.
const WIDEST_GRID: usize = 56;
/// A longer heading is written out in the first record only.
const LONGEST_LABEL: usize = 40;
const DIVIDER: &str = " | ";

pub struct Table {
    alignments: Vec<TableAlignment>,
    /// The headings come first.
    rows: Vec<Vec<String>>,
}

pub enum Layout {
    Grid(String),
    /// For each row, its labels and what follows each on its line.
    Records(Vec<Vec<(String, String)>>),
}

impl Table {
    pub fn new(alignments: Vec<TableAlignment>) -> Self {
        Self { alignments, rows: Vec::new() }
    }

    pub fn begin_row(&mut self) {
        self.rows.push(Vec::new());
    }

    pub fn begin_cell(&mut self) {
        if let Some(row) = self.rows.last_mut() {
            row.push(String::new());
        }
    }

    pub fn write(&mut self, text: &str) {
        if let Some(cell) = self.rows.last_mut().and_then(|row| row.last_mut()) {
            cell.push_str(&text.replace(char::is_control, " "));
        }
    }

    pub fn lay_out(self, may_be_grid: bool) -> Layout {
        let width_of =
            |column| self.rows.iter().filter_map(|row| row.get(column)).map(|cell: &String| cell.width()).max();
        let widths: Vec<usize> = (0..self.alignments.len()).map(|column| width_of(column).unwrap_or(0)).collect();
        if may_be_grid && widths.iter().map(|width| width + DIVIDER.len()).sum::<usize>() <= WIDEST_GRID + DIVIDER.len()
        {
            Layout::Grid(self.grid(&widths))
        } else {
            Layout::Records(self.records())
        }
    }

    fn grid(&self, widths: &[usize]) -> String {
        let draw = |row: &Vec<String>| {
            let cells = row.iter().zip(widths).zip(&self.alignments).map(|((cell, width), alignment)| {
                let spare = width - cell.width();
                let left = match alignment {
                    TableAlignment::Right => spare,
                    TableAlignment::Center => spare / 2,
                    TableAlignment::Left | TableAlignment::None => 0,
                };
                " ".repeat(left) + cell + &" ".repeat(spare - left)
            });
            cells.collect::<Vec<_>>().join(DIVIDER).trim_end().to_owned()
        };
        let mut lines: Vec<String> = self.rows.iter().map(draw).collect();
        let rule = widths.iter().map(|width| "-".repeat(*width)).collect::<Vec<_>>().join("-+-");
        lines.insert(lines.len().min(1), rule);
        lines.join("\n")
    }

    fn records(&self) -> Vec<Vec<(String, String)>> {
        let Some((headings, rows)) = self.rows.split_first() else { return Vec::new() };
        if rows.is_empty() {
            return vec![headings.iter().map(|heading| (heading.clone(), String::new())).collect()];
        }
        let record = |(index, row): (usize, &Vec<String>)| {
            let fields = headings.iter().zip(row).filter(|(_, value)| index == 0 || !value.is_empty());
            let field = |(heading, value): (&String, &String)| {
                let label = if index == 0 { heading.clone() } else { clip(heading, LONGEST_LABEL) };
                (label, if heading.is_empty() { value.clone() } else { format!(": {value}") })
            };
            fields.map(field).collect()
        };
        rows.iter().enumerate().map(record).collect()
    }
}

/// Models leave a `|` unescaped in a cell's code, where it would end the cell and push the last one out of the row.
pub fn shield_pipes(text: &str) -> String {
    let mut shielded = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        let is_row = line.trim_start().starts_with('|') && line.matches('`').count().is_multiple_of(2);
        let mut is_code = false;
        for c in line.chars() {
            is_code ^= c == '`';
            shielded.push(if c == '|' && is_row && is_code && !shielded.ends_with('\\') { shield(c) } else { c });
        }
    }
    shielded
}
