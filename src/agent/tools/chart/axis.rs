//! The axis of values: its range, its ticks, and how numbers are written.

use super::{Data, Kind};

/// At most, before the range is widened to whole steps.
const STEPS: f64 = 6.0;

pub struct Axis {
    low: f64,
    high: f64,
    pub ticks: Vec<(f64, String)>,
}

impl Axis {
    /// Bars start at zero. A line's axis hugs its values.
    pub fn of(data: &Data) -> Self {
        let values = || data.values().chain((data.kind == Kind::Bar).then_some(0.0));
        let (mut low, mut high) = (values().fold(f64::MAX, f64::min), values().fold(f64::MIN, f64::max));
        let size = low.abs().max(high.abs());
        if size < 1e-290 {
            (low, high) = (0.0, 1.0);
        } else if high - low < size * 1e-9 {
            (low, high) = (low - size / 10.0, high + size / 10.0);
        }

        // A step is 1, 2 or 5 times a power of ten. Read from decimal text, a tick has no stray last digit.
        let decimal = |digits: i64, power: i32| format!("{digits}e{power}").parse::<f64>().unwrap_or(0.0);
        let least = (high - low) / STEPS;
        let power = least.log10().floor() as i32;
        let fitting = [1, 2, 5].into_iter().find(|digit| decimal(*digit, power) >= least);
        let (digit, power) = fitting.map_or((1, power + 1), |digit| (digit, power));
        let step = decimal(digit, power);
        let (first, last) = ((low / step + 1e-6).floor() as i64, (high / step - 1e-6).ceil() as i64);
        let at = |index: i64| decimal(index * digit, power);
        let is_extreme = size >= 1e15 || power < -9;
        let label = |value: f64| match usize::try_from(-power) {
            _ if value == 0.0 => "0".to_owned(),
            _ if is_extreme => format!("{value:e}"),
            decimals => grouped(&format!("{value:.*}", decimals.unwrap_or(0))),
        };
        Self { low: at(first), high: at(last), ticks: (first..=last).map(at).map(|at| (at, label(at))).collect() }
    }

    /// From 0 at the low end to 1 at the high end.
    pub fn share(&self, value: f64) -> f32 {
        ((value - self.low) / (self.high - self.low)) as f32
    }
}

/// A value as it is written by its bar: to two decimals, or to three digits if it is below 1.
pub fn caption(value: f64) -> String {
    if value == 0.0 {
        return "0".to_owned();
    }
    if !(1e-6..1e15).contains(&value.abs()) {
        return format!("{value:.2e}");
    }
    let rounded = if value.abs() < 1.0 { format!("{value:.2e}") } else { format!("{value:.2}") };
    grouped(&rounded.parse().unwrap_or(value).to_string())
}

/// With commas between the thousands.
fn grouped(number: &str) -> String {
    let (start, end) = (usize::from(number.starts_with('-')), number.find('.').unwrap_or(number.len()));
    let mut grouped = number.to_owned();
    for at in (start + 1..=end).rev().step_by(3).skip(1) {
        grouped.insert(at, ',');
    }
    grouped
}
