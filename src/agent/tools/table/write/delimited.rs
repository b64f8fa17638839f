//! Writes CSV and TSV.

use super::super::{Cell, Records, delimited::SEPARATORS, escape::escape};

pub fn write(records: &Records, separator: char) -> String {
    let header: Vec<_> = records.columns.iter().cloned().map(Cell::Text).collect();
    let mut output = String::new();
    for row in std::iter::once(&header).chain(&records.rows) {
        for at in 0..row.len().max(header.len()) {
            output.extend((at > 0).then_some(separator));
            match row.get(at) {
                Some(Cell::Text(text)) => push_text(&mut output, &escape(text)),
                Some(Cell::Formatted { shown, .. }) => push_text(&mut output, &escape(shown)),
                Some(cell) => output += &cell.to_string(),
                None => {}
            }
        }
        output += "\r\n";
    }
    output
}

/// Text that could pass for any separator or for `sep=` is quoted, so that a reader that guesses the separator
/// is not misled. The csv crate would mind only this file's.
fn push_text(output: &mut String, text: &str) {
    if text.contains(|c: char| matches!(c, '"' | '\r' | '\n' | '=') || SEPARATORS.contains(&c)) {
        output.push('"');
        output.push_str(&text.replace('"', "\"\""));
        output.push('"');
    } else {
        output.push_str(text);
    }
}
