//! Recomputing a delivered table without a model: finding the rule that most of it follows, and the rows that break it.

mod lists;
mod sums;

use crate::{agent::table::Table, chat::clip};

/// Each pair of columns is tried, so wider tables are looked at only this far.
const MOST_COLUMNS: usize = 16;
const NAMED_ROWS: usize = 20;

/// A file's name, and one of its sheets.
pub type Named = (String, Table);

struct Column<'a> {
    file: &'a str,
    name: &'a str,
    texts: Vec<&'a str>,
    /// Empty unless nearly all of its cells are numbers.
    numbers: Vec<Option<f64>>,
}

/// One sentence for each finding. It takes time in proportion to the rows.
pub fn discrepancies(sources: &[Named], delivered: &[Named]) -> Vec<String> {
    let [sources, delivered] = [sources, delivered].map(|tables| tables.iter().map(columns).collect::<Vec<_>>());
    let in_each = delivered.iter().flat_map(|table| {
        [sums::against_sources(table, &sources), sums::total_row(table), sums::row_formulas(table)].concat()
    });
    in_each.chain(lists::left_out(&delivered, &sources)).collect()
}

fn columns((file, table): &Named) -> Vec<Column<'_>> {
    let columns = table.columns.iter().take(MOST_COLUMNS).enumerate().map(|(index, name)| {
        let texts: Vec<_> = table.rows.iter().map(|row| row.get(index).map_or("", |cell| cell.trim())).collect();
        let mut numbers: Vec<_> = texts.iter().map(|text| number(text)).collect();
        let (filled, read) = (texts.iter().filter(|text| !text.is_empty()).count(), numbers.iter().flatten().count());
        if read == 0 || read * 5 < filled * 4 {
            numbers.clear();
        }
        Column { file, name, texts, numbers }
    });
    columns.collect()
}

/// A decimal comma is not read, rather than misread.
fn number(text: &str) -> Option<f64> {
    let text = text.trim_matches(['$', '€', '£', '¥', '￥', '元', ' ']);
    let is_grouped = text.split('.').next()?.split(',').skip(1).all(|group| group.len() == 3);
    let is_plain = text.chars().all(|c| c.is_ascii_digit() || "-+.,".contains(c))
        && !text.rsplit_once('.').is_some_and(|(_, end)| end.contains(','));
    (is_grouped && is_plain).then(|| text.replace(',', "").parse().ok()).flatten()
}

impl Column<'_> {
    fn is_numeric(&self) -> bool {
        !self.numbers.is_empty()
    }

    /// Whether its figure in `row` is `expected`, as far as its own decimals go.
    fn shows(&self, row: usize, expected: f64) -> bool {
        let decimals =
            self.texts[row].rsplit_once('.').map_or(0, |(_, end)| end.chars().filter(char::is_ascii_digit).count());
        let slack = 0.5 / 10_f64.powi(decimals.min(2) as i32);
        self.numbers[row].is_some_and(|found| (found - expected).abs() <= slack + 1e-6)
    }
}

fn figure(value: f64) -> String {
    ((value * 1e4).round() / 1e4).to_string()
}

fn listed(items: &[String]) -> String {
    let named: Vec<_> = items.iter().take(NAMED_ROWS).map(|item| clip(item, 120)).collect();
    let more = items.len().saturating_sub(NAMED_ROWS);
    named.join("; ") + &if more > 0 { format!("; and {more} more") } else { String::new() }
}
