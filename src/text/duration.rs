//! Lengths of time, such as `90s` or `1h 30m`.

use std::time::Duration;

/// So many years still fit a `Duration`.
const LARGEST_SUM: f64 = 5e11;

/// humantime panics on a length just past the longest `Duration`, so it is given no numbers that could add up to one.
pub fn read_duration(text: &str) -> Option<Duration> {
    let size = |number: &str| number.replace(char::is_whitespace, "").parse::<f64>().map_or(0.0, f64::abs);
    let sum: f64 = text.split(char::is_alphabetic).map(size).sum();
    if sum <= LARGEST_SUM { humantime::parse_duration(text).ok() } else { None }
}
