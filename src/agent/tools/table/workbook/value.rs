//! What a stored value means.

use super::{Cell, Notation};
use calamine::{Data, ExcelDateTime};
use jiff::SignedDuration;

/// From 2^53 on, a float no longer holds every integer.
pub const INEXACT: f64 = 9_007_199_254_740_992.0;
/// From here on, a number is a measure and not an account's.
const ASTRONOMICAL: f64 = 1e21;
/// The day after 9999-12-31.
const END_OF_DAYS: f64 = 2_958_466.0;

pub fn cell(data: Data, notation: Option<&Notation>) -> Cell {
    match data {
        Data::Empty => Cell::Empty,
        Data::String(text) => Cell::from_text(text),
        Data::Bool(truth) => Cell::Bool(truth),
        Data::Int(integer) => number(integer as f64, notation),
        Data::Float(float) => number(float, notation),
        Data::Error(error) => Cell::Text(error.to_string()),
        Data::DateTime(time) => serial_time(time),
        Data::DateTimeIso(text) => Cell::from_text(text.trim_end_matches("T00:00:00").replace('T', " ")),
        Data::DurationIso(text) => {
            Cell::from_text(text.parse::<SignedDuration>().map_or(text, |length| clock(length.as_secs_f64())))
        }
    }
}

/// A formula that no spreadsheet program has worked out yet.
pub fn uncalculated(formula: &str) -> Cell {
    Cell::Text(format!("={} (no stored value)", formula.trim_start_matches("of:").trim_start_matches('=')))
}

/// An integer that a float may have changed. Its digits are kept as text.
pub fn is_long_integer(text: &str) -> bool {
    text.len() > 15
        && text.trim_start_matches('-').bytes().all(|byte| byte.is_ascii_digit())
        && text.parse::<f64>().is_ok_and(|value| value.abs() >= INEXACT)
}

fn number(value: f64, notation: Option<&Notation>) -> Cell {
    match notation.and_then(|notation| notation.show(value)) {
        Some(cell) => cell,
        None if (INEXACT..ASTRONOMICAL).contains(&value.abs()) => Cell::Text(value.to_string()),
        None => Cell::Number(value),
    }
}

fn serial_time(time: ExcelDateTime) -> Cell {
    let days = time.as_f64();
    if time.is_duration() || (0.0..1.0).contains(&days) {
        return Cell::Text(clock(days * 86_400.0));
    }
    if !(1.0..END_OF_DAYS).contains(&days) {
        return number(days, None);
    }
    let (year, month, day, hour, minute, second, milli) = time.to_ymd_hms_milli();
    let date = format!("{year}-{month:02}-{day:02}");
    let seconds = f64::from(hour) * 3_600.0 + f64::from(minute) * 60.0 + f64::from(second) + f64::from(milli) / 1e3;
    Cell::Text(if seconds == 0.0 { date } else { format!("{date} {}", clock(seconds)) })
}

/// A time of day, or a length of time with as many hours as it takes.
fn clock(seconds: f64) -> String {
    let millis = (seconds.abs() * 1e3).round() as u64;
    let sign = if seconds < 0.0 && millis > 0 { "-" } else { "" };
    let clock = format!("{sign}{:02}:{:02}:{:02}", millis / 3_600_000, millis / 60_000 % 60, millis / 1_000 % 60);
    match millis % 1_000 {
        0 => clock,
        fraction => format!("{clock}.{fraction:03}"),
    }
}
