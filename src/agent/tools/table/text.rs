//! Tables as the model reads them: whole, or a big one by its shape.

use super::{
    Cell, Sheet,
    records::{Header, is_blank},
};

/// Past either, a table is for a script to read.
const BIG_ROWS: usize = 200;
const BIG_CHARS: usize = 20_000;

/// What a shape shows. It has to fit a small model's context.
const SHEETS: usize = 5;
const NAMES: usize = 60;
const FIRST_ROWS: usize = 5;
const CELL_CHARS: usize = 40;
const LINE_CHARS: usize = 300;

/// Each sheet under its name, a row on a line, with tabs between the cells.
pub fn to_text(sheets: &[Sheet]) -> String {
    let mut lines = Vec::new();
    for sheet in sheets {
        if !sheet.name.is_empty() {
            lines.extend((!lines.is_empty()).then(String::new));
            lines.push(format!("## {}", sheet.name));
        }
        let before = lines.len();
        lines.extend(filled(&sheet.rows).map(|row| row.iter().map(on_one_line).collect::<Vec<_>>().join("\t")));
        lines.extend((lines.len() == before).then(|| "(empty)".to_owned()));
    }
    lines.join("\n")
}

/// For a big table only: its columns, as `into_records` names them, its size, and its first and last rows.
pub fn shape(sheets: &[Sheet]) -> Option<String> {
    let rows = || sheets.iter().flat_map(|sheet| filled(&sheet.rows));
    let chars = || rows().flatten().map(|cell| cell.to_string().chars().count() + 1).sum::<usize>();
    if rows().count() <= BIG_ROWS && chars() <= BIG_CHARS {
        return None;
    }
    let (shown, others) = sheets.split_at(sheets.len().min(SHEETS));
    let mut parts: Vec<_> = shown.iter().map(sheet_shape).collect();
    if !others.is_empty() {
        parts.push(format!("Other sheets: {}", list(others.iter().map(|sheet| &sheet.name))));
    }
    parts.push(
        "This is only the table's shape. To count, add up, search or compare its rows, use run_code: \
         readTable(path) gives them all, as objects with these columns."
            .to_owned(),
    );
    Some(parts.join("\n\n"))
}

fn sheet_shape(sheet: &Sheet) -> String {
    let header = Header::of(&sheet.rows, None);
    let line = |row: &[Cell]| {
        let cell = |at: &usize| row.get(*at).map(|cell| clip(&on_one_line(cell), CELL_CHARS)).unwrap_or_default();
        clip(&header.positions.iter().map(cell).collect::<Vec<_>>().join("\t"), LINE_CHARS)
    };
    let records = || filled(sheet.rows.get(header.row + 1..).unwrap_or_default());
    let count = records().count();

    let mut lines = Vec::new();
    lines.extend((!sheet.name.is_empty()).then(|| format!("## {}", sheet.name)));
    if header.names.is_empty() {
        lines.push("(empty)".to_owned());
        return lines.join("\n");
    }
    for title in filled(&sheet.rows[..header.row]).take(FIRST_ROWS) {
        let words: Vec<_> = title.iter().filter(|cell| !cell.is_blank()).map(on_one_line).collect();
        lines.push(format!("Above the header: {}", clip(&words.join(" "), LINE_CHARS)));
    }
    lines.push(format!("{count} rows, below the header in row {}", header.row + 1));
    lines.push(format!("{} columns: {}", header.names.len(), list(header.names.iter())));
    lines.extend((count > 0).then(|| "First rows:".to_owned()));
    lines.extend(records().take(FIRST_ROWS).map(line));
    // It often holds the totals, which a script must not add in again.
    if let Some(last) = records().next_back().filter(|_| count > FIRST_ROWS) {
        lines.push(format!("Last row:\n{}", line(last)));
    }
    lines.join("\n")
}

fn filled(rows: &[Vec<Cell>]) -> impl DoubleEndedIterator<Item = &[Cell]> {
    rows.iter().map(Vec::as_slice).filter(|row| !is_blank(row))
}

/// In quotes, as a script has to spell them.
fn list<'a>(names: impl ExactSizeIterator<Item = &'a String>) -> String {
    let more = names.len().saturating_sub(NAMES);
    let mut quoted: Vec<_> = names.take(NAMES).map(|name| format!("{:?}", clip(name, LINE_CHARS))).collect();
    quoted.extend((more > 0).then(|| format!("and {more} more")));
    quoted.join(", ")
}

fn on_one_line(cell: &Cell) -> String {
    cell.to_string().replace(['\t', '\r', '\n'], " ")
}

fn clip(text: &str, chars: usize) -> String {
    text.char_indices().nth(chars).map_or_else(|| text.to_owned(), |(end, _)| format!("{}…", &text[..end]))
}
