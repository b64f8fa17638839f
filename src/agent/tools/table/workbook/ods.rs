//! ODS. calamine tells neither its formats nor its merged cells, and builds each grid whole, however large.
//! So the content is looked through first, by the same whole names that calamine goes by.

use super::{
    Cell, Package, Position, Refusal, Sheet, each_sheet, grid::ensure_fits, package::attribute, put_ranges,
    value::is_long_integer,
};
use anyhow::{Result, ensure};
use calamine::{Dimensions, Ods, Reader};
use quick_xml::events::{BytesStart, Event};
use std::io::Cursor;

pub const MANIFEST: &str = "META-INF/manifest.xml";

const TABLE: u8 = 1;
const ROW: u8 = 2;
const CELL: u8 = 3;

pub fn read(bytes: &[u8], package: &mut Package<'_>) -> Result<Vec<Sheet>> {
    let mut is_locked = false;
    package.tags(MANIFEST, |name, _| is_locked |= name == "encryption-data")?;
    if is_locked {
        return Err(Refusal::Locked.into());
    }
    let mut scan = Scan::default();
    package.walk("content.xml", |event| scan.visit(event))?;
    // calamine loses its place in those, so its grid would not be the one that was measured.
    ensure!(!scan.is_tangled, "It has a table or a row inside another, or a cell outside a row");
    ensure_fits(scan.sheets.iter().map(Extras::cells).fold(0, usize::saturating_add))?;

    let mut workbook = Ods::new(Cursor::new(bytes))?;
    let listed = workbook.sheets_metadata().to_vec();
    each_sheet(listed, |_, name, grid| {
        put_ranges(grid, &workbook.worksheet_range(name)?, &workbook.worksheet_formula(name)?, |_| None)?;
        let Some(extras) = scan.sheets.iter().find(|extras| extras.name == name) else { return Ok(()) };
        for (Dimensions { start, end }, cell) in &extras.formatted {
            for row in start.0..=end.0 {
                for column in start.1..=end.1 {
                    grid.put((row, column), cell.clone())?;
                }
            }
        }
        grid.fill_merged(&extras.merged)
    })
}

#[derive(Default)]
struct Extras {
    name: String,
    merged: Vec<Dimensions>,
    /// Equal neighbours are stored once, so each has a range.
    formatted: Vec<(Dimensions, Cell)>,
    /// The first row with a value, and the last row and column.
    extent: Option<(u32, Position)>,
}

impl Extras {
    fn cells(&self) -> usize {
        let Some((top, (bottom, right))) = self.extent else { return 0 };
        (bottom.saturating_sub(top) as usize + 1).saturating_mul(right as usize + 1)
    }
}

#[derive(Default)]
struct Scan {
    sheets: Vec<Extras>,
    /// The level of the innermost open table, row or cell.
    depth: u8,
    is_tangled: bool,
    next: Position,
    /// How often the row is repeated.
    height: u32,
    /// The number whose cell is open, and the text that it is shown as.
    number: Option<(Dimensions, String)>,
    shown: String,
}

impl Scan {
    fn visit(&mut self, event: &Event<'_>) {
        match event {
            // A comment's paragraphs come before the cell's own.
            Event::Start(tag) if tag.local_name().into_inner() == "p" => self.shown.clear(),
            Event::Start(tag) => {
                let Some(level) = level(tag.name().into_inner()) else { return };
                self.is_tangled |= self.depth + 1 != level;
                self.depth = level;
                match level {
                    TABLE => {
                        let name = attribute(tag, "table:name").unwrap_or_default();
                        self.sheets.push(Extras { name, ..Extras::default() });
                        self.next = (0, 0);
                    }
                    ROW => self.height = count(tag, "table:number-rows-repeated"),
                    _ => self.open_cell(tag),
                }
            }
            Event::Text(text) if self.number.is_some() => self.shown.push_str(text.trim()),
            Event::End(tag) => {
                let Some(level) = level(tag.name().into_inner()) else { return };
                self.is_tangled |= self.depth != level;
                self.depth = level - 1;
                match level {
                    ROW => self.next = (self.next.0.saturating_add(self.height), 0),
                    CELL => self.close_cell(),
                    _ => {}
                }
            }
            _ => {}
        }
    }

    fn open_cell(&mut self, tag: &BytesStart<'_>) {
        let (start, width) = (self.next, count(tag, "table:number-columns-repeated"));
        self.next.1 = start.1.saturating_add(width);
        self.shown.clear();
        // A value counts even without its type.
        let is_content = |name: &str| name.starts_with("office:") || name == "table:formula";
        let is_filled = tag.attributes().flatten().any(|found| is_content(found.key.into_inner()));
        let Some(sheet) = self.sheets.last_mut().filter(|_| is_filled) else { return };

        let end = (start.0.saturating_add(self.height.saturating_sub(1)), self.next.1 - 1);
        let (top, (_, right)) = sheet.extent.unwrap_or((start.0, end));
        sheet.extent = Some((top, (end.0, right.max(end.1))));
        let below = count(tag, "table:number-rows-spanned") - 1;
        if below > 0 {
            sheet.merged.push(Dimensions { start, end: (start.0.saturating_add(below), start.1) });
        }
        let range = Dimensions { start, end };
        match (attribute(tag, "office:value-type").as_deref(), attribute(tag, "office:value")) {
            (Some("percentage"), Some(value)) => {
                sheet.formatted.extend(value.parse().ok().map(|value| (range, Cell::percentage(value))));
            }
            (Some("float"), Some(value)) => self.number = Some((range, value)),
            _ => {}
        }
    }

    fn close_cell(&mut self) {
        if let (Some((range, value)), Some(sheet)) = (self.number.take(), self.sheets.last_mut()) {
            sheet.formatted.extend(code(value, &self.shown).map(|code| (range, Cell::Text(code))));
        }
    }
}

fn level(name: &str) -> Option<u8> {
    match name {
        "table:table" => Some(TABLE),
        "table:table-row" => Some(ROW),
        "table:table-cell" | "table:covered-table-cell" => Some(CELL),
        _ => None,
    }
}

fn count(tag: &BytesStart<'_>, name: &str) -> u32 {
    let count = attribute(tag, name).and_then(|count| count.parse::<u64>().ok()).unwrap_or(1);
    u32::try_from(count).unwrap_or(u32::MAX).max(1)
}

/// The number as text, if it is too long for a float, or is shown with zeros before it or hyphens in it.
fn code(value: String, shown: &str) -> Option<String> {
    if is_long_integer(&value) {
        return Some(value);
    }
    let is_code = shown != value
        && shown.starts_with(|c: char| c.is_ascii_digit())
        && shown.replace('-', "").parse::<u64>().is_ok_and(|digits| value.parse::<u64>() == Ok(digits));
    is_code.then(|| shown.to_owned())
}
