//! Writes records as the file that a name asks for.

mod delimited;
mod xlsx;

use super::{Cell, Records};
use crate::agent::tools::extension::extension;
use anyhow::{Result, bail, ensure};

const BOM: &str = "\u{feff}";

/// XLSX, CSV or TSV, by the extension. A sheet with an empty name is called `Sheet1`, `Sheet2` and so on.
pub fn write(path: &str, sheets: &[(String, Records)]) -> Result<Vec<u8>> {
    ensure!(!sheets.is_empty(), "There is no sheet to write");
    for (_, records) in sheets {
        ensure_finite(records)?;
    }
    match (separator(path), sheets) {
        (Some(separator), [(_, records)]) => Ok(with_bom_if_csv(path, delimited::write(records, separator).into())),
        (Some(_), _) => bail!("{path} can hold only one sheet. For several, end the name in .xlsx"),
        (None, _) if extension(path) == "xlsx" => xlsx::write(sheets),
        (None, _) => bail!("A table cannot be written as {path}. End the name in .xlsx, .csv or .tsv"),
    }
}

/// Without a BOM, Excel on Windows reads UTF-8 in the local code page. ASCII and other encodings stay as they are.
pub fn with_bom_if_csv(path: &str, mut content: Vec<u8>) -> Vec<u8> {
    if separator(path).is_some()
        && !content.is_ascii()
        && let Ok(text) = str::from_utf8(&content)
    {
        let marks = text.len() - text.trim_start_matches(BOM).len();
        content.splice(..marks, BOM.bytes());
    }
    content
}

fn separator(path: &str) -> Option<char> {
    match extension(path).as_str() {
        "csv" => Some(','),
        "tsv" => Some('\t'),
        _ => None,
    }
}

/// Such a value comes from a slip in the script, which the user should not be the one to find.
fn ensure_finite(records: &Records) -> Result<()> {
    for (index, row) in records.rows.iter().enumerate() {
        for (column, cell) in records.columns.iter().zip(row) {
            ensure!(
                !matches!(cell, Cell::Number(number) if !number.is_finite()),
                "{column:?} is {cell} in row {} below the header. Mend the calculation, or write null there",
                index + 1
            );
        }
    }
    Ok(())
}
