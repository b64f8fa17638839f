//! Totals, and columns that are worked out from others.

use super::{Column, figure, listed};
use std::collections::{HashMap, HashSet};

const TOTAL_WORDS: [&str; 6] = ["total", "grand total", "sum", "合计", "总计", "总额"];
/// A formula is looked for in so many rows, and then tried on all.
const SAMPLE_ROWS: usize = 30;

fn numeric<'a, 'b>(table: &'a [Column<'b>]) -> impl Iterator<Item = &'a Column<'b>> + Clone {
    table.iter().filter(|column| column.is_numeric())
}

/// A column most of whose figures are a source's totals for each label.
pub(super) fn against_sources(table: &[Column], sources: &[Vec<Column>]) -> Vec<String> {
    let Some(labels) = table.first() else { return Vec::new() };
    let known: HashSet<_> = labels.texts.iter().filter(|label| !label.is_empty()).collect();
    let mut candidates = Vec::new();
    for source in sources.iter().filter(|_| known.len() == labels.texts.len()) {
        for group in source.iter().filter(|group| group.texts.iter().any(|text| known.contains(text))) {
            for amount in numeric(source).filter(|amount| amount.name != group.name) {
                let mut sums = HashMap::<_, (f64, usize)>::new();
                for (label, value) in group.texts.iter().zip(&amount.numbers).filter(|(label, _)| known.contains(label))
                {
                    let (sum, rows) = sums.entry(*label).or_default();
                    (*sum, *rows) = (*sum + value.unwrap_or_default(), *rows + 1);
                }
                candidates.push((amount, sums));
            }
        }
    }
    let check = |column: &Column| {
        let tried = candidates.iter().filter_map(|(amount, sums)| {
            let rows = labels.texts.iter().enumerate().filter_map(|(row, label)| Some((row, *sums.get(label)?)));
            let (right, wrong): (Vec<_>, Vec<_>) = rows.partition(|(row, (sum, _))| column.shows(*row, *sum));
            let is_a_total = right.iter().any(|(_, (sum, rows))| *rows > 1 && *sum != 0.0);
            (is_a_total && right.len() >= wrong.len()).then_some((amount, wrong))
        });
        let (amount, wrong) = tried.min_by_key(|(_, wrong)| wrong.len()).filter(|(_, wrong)| !wrong.is_empty())?;
        let wrong = wrong
            .iter()
            .map(|(row, (sum, _))| format!("{} has {}, not {}", labels.texts[*row], column.texts[*row], figure(*sum)));
        let wrong = listed(&wrong.collect::<Vec<_>>());
        Some(format!(
            "In {}, {:?} adds up {:?} of {}, but {wrong}.",
            column.file, column.name, amount.name, amount.file
        ))
    };
    numeric(&table[1..]).filter_map(check).collect()
}

/// A last row that calls itself the total. A figure there that is below another in its column may be an average.
pub(super) fn total_row(table: &[Column]) -> Vec<String> {
    let is_total = |text: &&str| TOTAL_WORDS.contains(&&*text.trim_end_matches([':', '：']).to_lowercase());
    let is_subtotal = |text: &&str| is_total(text) || text.to_lowercase().contains("total") || text.contains("小计");
    let Some((last, above)) = table.first().and_then(|labels| labels.texts.split_last()) else { return Vec::new() };
    if !is_total(last) || above.iter().any(is_subtotal) {
        return Vec::new();
    }
    let check = |column: &Column| {
        let (row, values) = (above.len(), column.numbers[..above.len()].iter().flatten());
        let (found, sum) = (column.numbers[row]?, values.clone().sum::<f64>());
        // Each figure above may have been rounded.
        let is_near = (found - sum).abs() <= 0.005 * row as f64;
        (!column.shows(row, sum) && !is_near && values.into_iter().all(|value| *value < found)).then(|| {
            format!(
                "In {}, the total of {:?} is {}, but the rows add up to {}.",
                column.file,
                column.name,
                column.texts[row],
                figure(sum)
            )
        })
    };
    numeric(table).filter_map(check).collect()
}

#[derive(Clone, Copy)]
enum Operation {
    Times,
    Plus,
    Minus,
}

/// A column that is, in most rows, the product, the sum or the difference of columns before it.
pub(super) fn row_formulas(table: &[Column]) -> Vec<String> {
    let columns: Vec<_> = numeric(table).collect();
    let check = |(index, column): (usize, &&Column)| {
        let before = &columns[..index];
        let pairs = (0..index)
            .flat_map(|first| (0..index).map(move |second| (first, second)))
            .filter(|(one, other)| one != other);
        let pairs = pairs.flat_map(|(one, other)| {
            [Operation::Times, Operation::Plus, Operation::Minus]
                .map(|operation| (operation, vec![before[one], before[other]]))
        });
        let runs = (0..index.saturating_sub(2)).map(|first| (Operation::Plus, before[first..].to_vec()));
        let tried = pairs.chain(runs).filter_map(|(operation, operands)| {
            breaches(column, operation, &operands, SAMPLE_ROWS)?;
            Some((breaches(column, operation, &operands, usize::MAX)?, operation, operands))
        });
        let (wrong, operation, operands) =
            tried.min_by_key(|(wrong, ..)| wrong.len()).filter(|(wrong, ..)| !wrong.is_empty())?;
        let sign = [" times ", " plus ", " minus "][operation as usize];
        let formula = operands.iter().map(|operand| format!("{:?}", operand.name)).collect::<Vec<_>>().join(sign);
        let wrong = wrong
            .iter()
            .map(|(row, value)| format!("{} has {}, not {}", table[0].texts[*row], column.texts[*row], figure(*value)));
        Some(format!("In {}, {:?} is {formula}, but {}.", column.file, column.name, listed(&wrong.collect::<Vec<_>>())))
    };
    columns.iter().enumerate().filter_map(check).collect()
}

/// The rows that break the formula, with what it gives there. `None` unless it clearly is the column's rule.
fn breaches(column: &Column, operation: Operation, operands: &[&Column], rows: usize) -> Option<Vec<(usize, f64)>> {
    let (mut telling, mut wrong) = (0, Vec::new());
    for row in (0..column.numbers.len().min(rows)).filter(|row| column.numbers[*row].is_some()) {
        let Some(values) = operands.iter().map(|operand| operand.numbers[row]).collect::<Option<Vec<_>>>() else {
            continue;
        };
        let expected = match operation {
            Operation::Times => values.iter().product(),
            Operation::Plus => values.iter().sum(),
            Operation::Minus => values[0] - values[1],
        };
        if !column.shows(row, expected) {
            wrong.push((row, expected));
        } else if values.iter().all(|value| !column.shows(row, *value)) {
            // Adding nothing, or multiplying by one, fits any copy.
            telling += 1;
        }
    }
    (telling >= 3 && telling >= 2 * wrong.len()).then_some(wrong)
}
