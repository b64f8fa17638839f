//! XLSX. Its cells are streamed: calamine's grid would be as large as the farthest one is far.

use super::{
    Cell, Grid, Notation, Package, Sheet, each_sheet, value,
    xlsx_parts::{Contents, Extras},
};
use anyhow::{Context, Result};
use calamine::{DataRef, Reader, Style, Xlsx};
use std::io::Cursor;

type Workbook<'a> = Xlsx<Cursor<&'a [u8]>>;

pub fn read(bytes: &[u8], package: &mut Package<'_>) -> Result<Vec<Sheet>> {
    let mut workbook = Workbook::new(Cursor::new(bytes))?;
    let contents = Contents::read(package)?;
    let listed = workbook.sheets_metadata().to_vec();
    each_sheet(listed, |_, name, grid| {
        let part = contents.parts.get(name).with_context(|| format!("It lacks the sheet {name:?}"))?;
        let extras = Extras::read(package, part)?;
        let has_gaps = put_values(&mut workbook, name, &extras, grid)?;
        if extras.has_formulas && (has_gaps || contents.uncalculated) {
            put_formulas(&mut workbook, name, contents.uncalculated, grid)?;
        }
        grid.fill_merged(&extras.merged)
    })
}

/// Says whether any cell is there without a value.
fn put_values(workbook: &mut Workbook<'_>, name: &str, extras: &Extras, grid: &mut Grid) -> Result<bool> {
    let mut cells = workbook.worksheet_cells_reader(name)?;
    let notations: Vec<_> = cells.styles().iter().map(notation).collect();
    let mut has_gaps = false;
    while let Some((found, style)) = cells.next_cell_with_style_id()? {
        let (at, data) = (found.get_position(), found.get_value());
        has_gaps |= matches!(data, DataRef::Empty);
        let cell = match extras.long_integers.get(&at) {
            Some(digits) => Cell::Text(digits.clone()),
            None => value::cell(data.clone().into(), notations.get(style).and_then(Option::as_ref)),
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

fn notation(style: &Style) -> Option<Notation> {
    let format = style.number_format.as_ref()?;
    match format.format_code.as_str() {
        // Also what calamine calls the built-in formats that it does not know.
        "General" => Notation::built_in(format.format_id?),
        code => Notation::parse(code),
    }
}
