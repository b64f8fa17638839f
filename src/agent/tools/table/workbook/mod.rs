//! Reads workbooks. calamine gives the values; what it leaves out of each format is read beside it.

mod notation;
mod ods;
mod package;
mod value;
mod xls;
mod xlsx;
mod xlsx_parts;

use super::{
    Cell, Refusal, Sheet,
    grid::{self, Grid, Position},
};
use anyhow::{Result, bail, ensure};
use calamine::{Data, Range, SheetType, SheetVisible};
use notation::{Notation, Notations};
use package::Package;

pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let sheets = match bytes {
        [0xD0, 0xCF, 0x11, 0xE0, ..] => xls::read(bytes),
        [b'P', b'K', ..] => read_zipped(bytes),
        _ => bail!("This is not an XLSX, XLS or ODS workbook, whatever its name. Try it as text"),
    };
    sheets.map_err(|error| if error.is::<Refusal>() { error } else { error.context("The workbook cannot be read") })
}

fn read_zipped(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let mut package = Package::open(bytes)?;
    if package.has(ods::MANIFEST) { ods::read(bytes, &mut package) } else { xlsx::read(bytes, &mut package) }
}

/// Has `fill` put in each worksheet's cells, given its index and its name. Hidden sheets come last, so that
/// the first is one that people see.
fn each_sheet(
    listed: Vec<calamine::Sheet>,
    mut fill: impl FnMut(usize, &str, &mut Grid) -> Result<()>,
) -> Result<Vec<Sheet>> {
    let (mut grid, mut sheets, mut hidden) = (Grid::default(), Vec::new(), Vec::new());
    for (index, sheet) in listed.into_iter().enumerate().filter(|(_, sheet)| sheet.typ == SheetType::WorkSheet) {
        fill(index, &sheet.name, &mut grid)?;
        let rows = grid.take_rows()?;
        if sheet.visible == SheetVisible::Visible {
            sheets.push(Sheet { name: sheet.name, rows });
        } else {
            hidden.push(Sheet { name: format!("{} (hidden)", sheet.name), rows });
        }
    }
    sheets.append(&mut hidden);
    ensure!(!sheets.is_empty(), "It has no sheet with cells");
    Ok(sheets)
}

/// For the formats that calamine loads whole.
fn put_ranges<'a>(
    grid: &mut Grid,
    values: &Range<Data>,
    formulas: &Range<String>,
    notation: impl Fn(Position) -> Option<&'a Notation>,
) -> Result<()> {
    let place = |start: Option<Position>, row: usize, column: usize| {
        let (top, left) = start.unwrap_or_default();
        (top + row as u32, left + column as u32)
    };
    for (row, column, data) in values.used_cells() {
        let at = place(values.start(), row, column);
        grid.put(at, value::cell(data.clone(), notation(at)))?;
    }
    let formulas: Vec<_> =
        formulas.used_cells().map(|(row, column, text)| (place(formulas.start(), row, column), text)).collect();
    let result = |at: Position| values.get_value(at).unwrap_or(&Data::Empty);
    // Scripts store an empty text for want of a result. Among other results, it is a result too.
    let uncalculated = formulas.iter().all(|(at, _)| value::cell(result(*at).clone(), None) == Cell::Empty);
    for (at, formula) in formulas {
        if uncalculated || *result(at) == Data::Empty {
            grid.put(at, value::uncalculated(formula))?;
        }
    }
    Ok(())
}
