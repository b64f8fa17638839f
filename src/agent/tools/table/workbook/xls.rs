//! XLS. calamine keeps no number formats but those of dates, so they are taken from the records ([MS-XLS] 2.4).

use super::{Notation, Notations, Position, Refusal, Sheet, each_sheet, grid::MAX_CELLS, put_ranges};
use anyhow::{Context, Result};
use calamine::{Reader, Xls, XlsError, XlsOptions};
use cfb::CompoundFile;
use std::{
    collections::HashMap,
    io::{Cursor, Read},
};

const FORMULA: u16 = 0x0006;
const EOF: u16 = 0x000A;
const FILE_PASS: u16 = 0x002F;
const BOUND_SHEET: u16 = 0x0085;
const MUL_RK: u16 = 0x00BD;
const XF: u16 = 0x00E0;
const NUMBER: u16 = 0x0203;
const RK: u16 = 0x027E;
const FORMAT: u16 = 0x041E;
const BOF: u16 = 0x0809;
const EXCEL_95: u16 = 0x0500;

pub fn read(bytes: &[u8]) -> Result<Vec<Sheet>> {
    let stream = workbook_stream(bytes)?;
    let globals = Globals::read(&stream)?;
    let mut options = XlsOptions::default();
    options.max_cells = MAX_CELLS;
    let mut workbook = match Xls::new_with_options(Cursor::new(bytes), options) {
        Err(XlsError::CellLimitExceeded { .. }) => return Err(Refusal::TooLarge.into()),
        opened => opened?,
    };
    let listed = workbook.sheets_metadata().to_vec();
    each_sheet(listed, |index, name, grid| {
        let sheet = globals.sheet_offsets.get(index).and_then(|offset| stream.get(*offset..));
        let notations = globals.notations_in(sheet.unwrap_or_default());
        let (values, formulas) = (workbook.worksheet_range(name)?, workbook.worksheet_formula(name)?);
        put_ranges(grid, &values, &formulas, |at| notations.get(&at).copied())?;
        grid.fill_merged(&workbook.merge_cells_by_sheet_name(name)?)
    })
}

fn workbook_stream(bytes: &[u8]) -> Result<Vec<u8>> {
    let mut file = CompoundFile::open(Cursor::new(bytes))?;
    // An XLSX with a password is wrapped in the same container as an XLS.
    if file.exists("EncryptedPackage") {
        return Err(Refusal::Locked.into());
    }
    let name = if file.exists("Workbook") { "Workbook" } else { "Book" };
    let mut stream = Vec::new();
    file.open_stream(name).context("It is some other Office file")?.read_to_end(&mut stream)?;
    Ok(stream)
}

struct Globals {
    notations: Notations,
    sheet_offsets: Vec<usize>,
}

impl Globals {
    fn read(stream: &[u8]) -> Result<Self> {
        let is_old = word(stream, 4) == Some(EXCEL_95);
        let mut formats = HashMap::<u16, String>::new();
        let (mut styles, mut sheet_offsets) = (Vec::new(), Vec::<usize>::new());
        for (kind, data) in records(stream) {
            match kind {
                FILE_PASS => return Err(Refusal::Locked.into()),
                FORMAT => formats.extend(word(data, 0).zip(format_code(data, is_old))),
                XF => styles.push(word(data, 2).unwrap_or(0)),
                BOUND_SHEET => sheet_offsets.extend(data.first_chunk().map(|at| u32::from_le_bytes(*at) as usize)),
                _ => {}
            }
        }
        let styles = styles.into_iter().map(|id: u16| (u32::from(id), formats.get(&id).map(String::as_str)));
        Ok(Self { notations: Notations::of(styles), sheet_offsets })
    }

    fn notations_in(&self, sheet: &[u8]) -> HashMap<Position, &Notation> {
        let mut found = HashMap::new();
        for (kind, data) in records(sheet) {
            // Each record has a row and a column, and then a style and a value for each of its cells.
            let cells = match kind {
                NUMBER | RK | FORMULA => 1,
                MUL_RK => data.len().saturating_sub(6) / 6,
                _ => 0,
            };
            found.extend((0..cells).filter_map(|index| {
                let notation = self.notations.get(usize::from(word(data, 4 + 6 * index)?))?;
                Some(((u32::from(word(data, 0)?), u32::from(word(data, 2)?) + index as u32), notation))
            }));
        }
        found
    }
}

/// The records after the one that begins a section, up to its end or to a chart inside it.
fn records(mut rest: &[u8]) -> impl Iterator<Item = (u16, &[u8])> {
    let all = std::iter::from_fn(move || {
        let (kind, length) = (word(rest, 0)?, word(rest, 2)?);
        let (data, after) = rest[4..].split_at_checked(length.into())?;
        rest = after;
        Some((kind, data))
    });
    all.skip(1).take_while(|(kind, _)| ![BOF, EOF].contains(kind))
}

fn format_code(data: &[u8], is_old: bool) -> Option<String> {
    let latin = |bytes: &[u8]| bytes.iter().copied().map(char::from).collect::<String>();
    if is_old {
        return Some(crate::text::decode(data.get(3..)?));
    }
    let (flags, text) = data.get(4..)?.split_first()?;
    let is_wide = flags & 1 == 1;
    Some(if is_wide { encoding_rs::UTF_16LE.decode_without_bom_handling(text).0.into_owned() } else { latin(text) })
}

fn word(data: &[u8], at: usize) -> Option<u16> {
    data.get(at..)?.first_chunk().copied().map(u16::from_le_bytes)
}
