//! Samples, and how they are printed.

use std::time::Duration;

pub fn millis(span: Duration) -> f64 {
    span.as_secs_f64() * 1000.0
}

/// The least sample that `share` of the samples do not exceed.
pub fn percentile(samples: &[f64], share: f64) -> f64 {
    let mut sorted = samples.to_vec();
    sorted.sort_by(f64::total_cmp);
    let rank = (sorted.len() as f64 * share).ceil() as usize;
    sorted.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

pub fn median(samples: &[f64]) -> f64 {
    percentile(samples, 0.5)
}

/// About three significant digits.
pub fn number(value: f64) -> String {
    let decimals = [10.0, 100.0].iter().filter(|limit| value.abs() < **limit).count();
    format!("{value:.decimals$}")
}

/// Begins a Markdown table.
pub fn heading(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn row(label: &str, values: &[f64]) {
    let cells: Vec<_> = values.iter().copied().map(number).collect();
    println!("| {label} | {} |", cells.join(" | "));
}
