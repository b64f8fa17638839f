//! Puts cells in their places, within a limit: a small file can name a cell that is very far away.

use super::{Cell, Refusal, records};
use anyhow::Result;
use calamine::Dimensions;

/// For all the sheets of a file.
pub const MAX_CELLS: usize = 5_000_000;

/// Row and column, from 0.
pub type Position = (u32, u32);

#[derive(Default)]
pub struct Grid {
    rows: Vec<Vec<Cell>>,
    /// The room taken so far, in cells.
    used: usize,
}

impl Grid {
    pub fn put(&mut self, (row, column): Position, cell: Cell) -> Result<()> {
        let text_bytes = match &cell {
            Cell::Empty => return Ok(()),
            Cell::Text(text) | Cell::Formatted { shown: text, .. } => text.len(),
            _ => 0,
        };
        let (row, column) = (row as usize, column as usize);
        let new_rows = (row + 1).saturating_sub(self.rows.len());
        let new_cells = (column + 1).saturating_sub(self.rows.get(row).map_or(0, Vec::len));
        // A workbook stores a text once, however many cells hold it.
        self.used += new_rows + new_cells + text_bytes / size_of::<Cell>();
        ensure_fits(self.used)?;
        if new_rows > 0 {
            let likely_width = self.rows.last().map_or(0, Vec::len);
            self.rows.reserve(new_rows);
            self.rows.resize_with(row, Vec::new);
            self.rows.push(Vec::with_capacity(likely_width));
        }
        let cells = &mut self.rows[row];
        if new_cells > 0 {
            cells.resize_with(column + 1, Cell::default);
        }
        cells[column] = cell;
        Ok(())
    }

    /// Repeats each range's value on the rows that it covers, where they hold anything else.
    /// It is not repeated sideways, or a title would pass for a header.
    pub fn fill_merged(&mut self, ranges: &[Dimensions]) -> Result<()> {
        for &Dimensions { start: (top, left), end: (bottom, _) } in ranges {
            let repeated = match self.rows.get(top as usize).and_then(|row| row.get(left as usize)) {
                // Marked, so that an amount is not taken for several.
                Some(cell @ (Cell::Number(value) | Cell::Formatted { value, .. })) => {
                    Cell::Formatted { value: *value, shown: format!("{cell} (merged)") }
                }
                Some(cell) => cell.clone(),
                None => continue,
            };
            for row in top + 1..=bottom.min(self.rows.len() as u32 - 1) {
                if !self.rows[row as usize].is_empty() {
                    self.put((row, left), repeated.clone())?;
                }
            }
        }
        Ok(())
    }

    /// Ends a sheet. The next one has what room is left.
    pub fn take_rows(&mut self) -> Result<Vec<Vec<Cell>>> {
        let rows = std::mem::take(&mut self.rows);
        // As records, every row is as long as the header.
        let height = rows.iter().filter(|row| !row.is_empty()).count();
        ensure_fits(height.saturating_mul(records::used_columns(&rows).len()))?;
        Ok(rows)
    }
}

pub fn ensure_fits(cells: usize) -> Result<()> {
    if cells > MAX_CELLS { Err(Refusal::TooLarge.into()) } else { Ok(()) }
}
