//! XLSX. Its cells are streamed: calamine's grid would be as large as the farthest one is far.

use super::{
    Cell, Grid, Notations, Package, Sheet, each_sheet, value,
    xlsx_parts::{Contents, Extras},
};
use anyhow::{Context, Result};
use calamine::{DataRef, Reader, Style, Xlsx};
use std::io::Cursor;

/// Not 0, which a workbook may give a code of its own.
const NO_FORMAT: u32 = u32::MAX;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], package: &mut Package<'_>) -> Result<Vec<Sheet>> {
    let mut workbook = Workbook::new(Cursor::new(bytes))?;
    let contents = Contents::read(package)?;
    let listed = workbook.sheets_metadata().to_vec();
    let mut notations = None;
    each_sheet(listed, |_, name, grid| {
        let part = contents.parts.get(name).with_context(|| format!("It lacks the sheet {name:?}"))?;
        let extras = Extras::read(package, part)?;
        let has_gaps = put_values(&mut workbook, name, &extras, &mut notations, grid)?;
        if extras.has_formulas && (has_gaps || contents.uncalculated) {
            put_formulas(&mut workbook, name, contents.uncalculated, grid)?;
        }
        grid.fill_merged(&extras.merged)
    })
}

/// Says whether any cell is there without a value. The first sheet's reader gives the `notations` of them all.
fn put_values(
    workbook: &mut Workbook<'_>,
    name: &str,
    extras: &Extras,
    notations: &mut Option<Notations>,
    grid: &mut Grid,
) -> Result<bool> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let notations = notations.get_or_insert_with(|| Notations::of(cells.styles().iter().map(format_of)));
    let mut has_gaps = false;
    while let Some((found, style)) = cells.next_cell_with_style_id()? {
        let (at, data) = (found.get_position(), found.get_value());
        has_gaps |= matches!(data, DataRef::Empty);
        let cell = match extras.long_integers.get(&at) {
            Some(digits) => Cell::Text(digits.clone()),
            None => value::cell(data.clone().into(), notations.get(style)),
        };
        grid.put(at, cell)?;
    }
    Ok(has_gaps)
}

/// Shows the formulas that have no result. In a workbook that was never calculated, 0 stands in for one.
fn put_formulas(workbook: &mut Workbook<'_>, name: &str, uncalculated: bool, grid: &mut Grid) -> Result<()> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    while let Some(found) = cells.next_cell_with_formula()? {
        let lacks_result = match &found.value {
            DataRef::Empty => true,
            DataRef::Float(number) => uncalculated && *number == 0.0,
            DataRef::DateTime(time) => uncalculated && time.as_f64() == 0.0,
            DataRef::String(text) => uncalculated && text.is_empty(),
            _ => false,
        };
        if let Some(formula) = found.formula.as_deref().filter(|_| lacks_result) {
            grid.put(found.pos, value::uncalculated(formula))?;
        }
    }
    Ok(())
}

fn format_of(style: &Style) -> (u32, Option<&str>) {
    let format = style.number_format.as_ref();
    // "General" is also what calamine calls the built-in formats that it does not know.
    let code = format.map(|format| format.format_code.as_str()).filter(|code| *code != "General");
    (format.and_then(|format| format.format_id).unwrap_or(NO_FORMAT), code)
}
