//! Bar and line charts, as pictures that a phone shows well. The font is built in, so that they look the same
//! on a machine with none. Drawing blocks, and belongs in a child process.

mod axis;
mod font;
mod frame;
mod picture;
mod plot;

pub use picture::{Mark, Picture, WIDTH};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

/// More would be thinner than a pixel or two.
const MAX_BARS: usize = 400;
const MAX_LABELS: usize = 5_000;
/// The axis must be able to reach past every value.
const MAX_VALUE: f64 = 1e300;

#[derive(Debug, Deserialize)]
pub struct Chart {
    #[serde(rename = "type")]
    kind: Kind,
    title: Option<Scalar>,
    labels: Vec<Option<Scalar>>,
    series: Vec<Series>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    Bar,
    Line,
}

#[derive(Debug, Deserialize)]
struct Series {
    name: Option<Scalar>,
    values: Vec<Option<Scalar>>,
}

/// Years come as numbers, and the amounts in a CSV as strings.
#[derive(Debug, Deserialize)]
#[serde(untagged, expecting = "a chart's labels and values are strings, numbers or null")]
enum Scalar {
    Number(f64),
    Text(String),
}

/// A chart that can be drawn: each series has a value, or a gap, for each label.
struct Data {
    kind: Kind,
    title: String,
    labels: Vec<String>,
    names: Vec<String>,
    series: Vec<Vec<Option<f64>>>,
}

/// A PNG.
pub fn draw(chart: &Chart) -> Result<Vec<u8>> {
    lay_out(chart)?.to_png()
}

pub fn lay_out(chart: &Chart) -> Result<Picture> {
    let data = Data::of(chart)?;
    let mut picture = Picture::new()?;
    let top = frame::add_heading(&mut picture, &data);
    plot::add(&mut picture, &data, top);
    Ok(picture)
}

impl Data {
    fn of(Chart { kind, title, labels, series }: &Chart) -> Result<Self> {
        let (count, most) = (labels.len(), picture::PALETTE.len());
        ensure!((1..=most).contains(&series.len()), "A chart takes 1 to {most} series, not {}", series.len());
        ensure!((1..=MAX_LABELS).contains(&count), "A chart takes 1 to {MAX_LABELS} labels, not {count}");
        ensure!(
            *kind == Kind::Line || count * series.len() <= MAX_BARS,
            "A chart takes at most {MAX_BARS} bars. Group the values, keep the largest, or draw a line"
        );
        let mut data = Self {
            kind: *kind,
            title: text(title.as_ref()),
            labels: labels.iter().map(|label| text(label.as_ref())).collect(),
            names: series.iter().map(|series| text(series.name.as_ref())).collect(),
            series: Vec::new(),
        };
        for (place, Series { values, .. }) in (1..).zip(series) {
            let given = values.len();
            ensure!(given == count, "Series {place} has {given} values for {count} labels. Use null for a gap");
            data.series.push(values.iter().map(|value| number(value.as_ref())).collect::<Result<_>>()?);
        }
        ensure!(data.values().next().is_some(), "The chart has no numbers: every value is null, NaN or empty");
        Ok(data)
    }

    fn values(&self) -> impl Iterator<Item = f64> {
        self.series.iter().flatten().flatten().copied()
    }
}

/// On one line, and no longer than could ever be shown.
fn text(scalar: Option<&Scalar>) -> String {
    match scalar {
        Some(Scalar::Text(text)) => text.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(300).collect(),
        Some(Scalar::Number(number)) => number.to_string(),
        None => String::new(),
    }
}

fn number(scalar: Option<&Scalar>) -> Result<Option<f64>> {
    let number = match scalar {
        None => return Ok(None),
        Some(Scalar::Text(text)) if text.trim().is_empty() => return Ok(None),
        Some(Scalar::Text(text)) => text.trim().parse::<f64>().ok(),
        Some(Scalar::Number(number)) => Some(*number),
    };
    let number = number.filter(|number| number.abs() <= MAX_VALUE);
    number.map(Some).with_context(|| format!("{:?} cannot be drawn. Give plain numbers, or null", text(scalar)))
}
