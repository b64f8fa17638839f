//! Lists of the rows in which two sources disagree.

use super::{Column, listed};
use std::collections::{HashMap, HashSet};

/// A column in which no text stands twice, with each text's row.
struct Key<'a> {
    table: &'a [Column<'a>],
    column: &'a Column<'a>,
    rows: HashMap<&'a str, usize>,
}

fn keys<'a>(table: &'a [Column<'a>]) -> Vec<Key<'a>> {
    let keys = table.iter().map(|column| {
        let rows = column.texts.iter().enumerate().map(|(row, text)| (*text, row)).collect();
        Key { table, column, rows }
    });
    keys.filter(|key| key.rows.len() == key.column.texts.len() && key.rows.len() > 2).collect()
}

/// What a delivered list lacks, where all that it has is of a kind that it should have in full.
pub(super) fn left_out(delivered: &[Vec<Column>], sources: &[Vec<Column>]) -> Option<String> {
    let file = delivered.first()?.first()?.file;
    let cells: HashSet<&str> = delivered.iter().flatten().flat_map(|column| column.texts.iter().copied()).collect();
    let keys: Vec<_> = sources.iter().map(|table| keys(table)).collect();
    let pairs = keys.iter().enumerate().flat_map(|(index, ones)| {
        ones.iter()
            .flat_map(|one| keys[index + 1..].iter().flatten().map(move |other| (one, other)))
            .collect::<Vec<_>>()
    });
    // An amount can be unique by chance, and is further right than an id.
    let (one, other) = pairs.into_iter().find(|(one, other)| {
        one.rows.keys().filter(|text| other.rows.contains_key(*text)).count() * 2
            >= one.rows.len().min(other.rows.len())
    })?;
    let only_in = |key: &Key<'_>, not_in: &Key<'_>| -> Vec<String> {
        key.column.texts.iter().filter(|text| !not_in.rows.contains_key(*text)).map(|text| (*text).to_owned()).collect()
    };
    let (one_file, other_file) = (one.column.file, other.column.file);
    let kinds = [
        (format!("whose figures differ between {one_file} and {other_file}"), differing(one, other)),
        (format!("that are in {one_file} and not in {other_file}"), only_in(one, other)),
        (format!("that are in {other_file} and not in {one_file}"), only_in(other, one)),
    ];
    let odd: HashSet<&str> = kinds.iter().flat_map(|(_, texts)| texts).map(String::as_str).collect();
    let named = one.rows.keys().chain(other.rows.keys()).filter(|text| cells.contains(*text));
    let (odd_named, others): (HashSet<&str>, HashSet<&str>) = named.copied().partition(|text| odd.contains(text));
    if odd_named.len() < 2 || others.len() * 10 > odd_named.len() {
        return None;
    }
    let findings = kinds.iter().filter_map(|(kind, texts)| {
        let missing: Vec<_> = texts.iter().filter(|text| !cells.contains(text.as_str())).cloned().collect();
        let (all, has) = (texts.len(), texts.len() - missing.len());
        (has > 0 && has < all)
            .then(|| format!("{file} has {has} of the {all} rows {kind}. It lacks {}.", listed(&missing)))
    });
    Some(findings.collect::<Vec<_>>().join(" ")).filter(|findings| !findings.is_empty())
}

/// By the pair of columns that agrees most often without always doing so.
fn differing(one: &Key, other: &Key) -> Vec<String> {
    let rows = one.column.texts.iter().enumerate().filter_map(|(row, text)| Some((*text, row, *other.rows.get(text)?)));
    let common: Vec<_> = rows.collect();
    let pairs = one.table.iter().flat_map(|ours| other.table.iter().map(move |theirs| (ours, theirs)));
    let lists = pairs.filter(|(ours, theirs)| ours.is_numeric() && theirs.is_numeric()).map(|(ours, theirs)| {
        let differs = |(_, our_row, their_row): &&(&str, usize, usize)| match (
            ours.numbers[*our_row],
            theirs.numbers[*their_row],
        ) {
            (Some(ours), Some(theirs)) => (ours - theirs).abs() > 1e-6,
            (ours, theirs) => ours != theirs,
        };
        common.iter().filter(differs).map(|(text, ..)| *text).collect::<Vec<_>>()
    });
    let plausible = lists.filter(|list| !list.is_empty() && (common.len() - list.len()) * 3 >= common.len());
    plausible.min_by_key(Vec::len).unwrap_or_default().into_iter().map(str::to_owned).collect()
}
