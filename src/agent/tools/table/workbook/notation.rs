//! The number formats that change what a number means. All others are ignored, so that no amount is rounded.

use super::Cell;
use std::collections::HashMap;

/// Excel's own limit for a format. Far past it, padding a number panics.
const MOST_PLACES: usize = 255;

/// Those of a workbook's cell styles. Each format is parsed once: a long one may be that of very many styles.
#[derive(Default)]
pub struct Notations {
    formats: Vec<u32>,
    by_format: HashMap<u32, Option<Notation>>,
}

impl Notations {
    /// From each style's format: its number, and its code where the workbook spells that out.
    pub fn of<'a>(styles: impl Iterator<Item = (u32, Option<&'a str>)>) -> Self {
        let mut notations = Self::default();
        for (id, code) in styles {
            notations.formats.push(id);
            notations
                .by_format
                .entry(id)
                .or_insert_with(|| code.map_or_else(|| Notation::built_in(id), Notation::parse));
        }
        notations
    }

    pub fn get(&self, style: usize) -> Option<&Notation> {
        self.by_format.get(self.formats.get(style)?)?.as_ref()
    }
}

pub enum Notation {
    /// `0.0%`
    Percent,
    /// `0.0"%"`: the number is in hundredths already.
    PercentSign,
    /// `00000`, `000-0000` or `"No. "0000`: the text around each digit.
    Code(Vec<String>),
}

impl Notation {
    /// For a format that the workbook names by its number and does not spell out. The last two are Thai.
    fn built_in(id: u32) -> Option<Self> {
        matches!(id, 9 | 10 | 67 | 68).then_some(Self::Percent)
    }

    /// Goes by the format's first section, which is for positive numbers.
    fn parse(format: &str) -> Option<Self> {
        let (mut around, mut literal, mut is_amount) = (Vec::new(), String::new(), false);
        let mut chars = format.chars();
        while let Some(c) = chars.next() {
            match c {
                ';' => break,
                '%' => return Some(Self::Percent),
                '"' => literal.extend(chars.by_ref().take_while(|c| *c != '"')),
                '\\' => literal.extend(chars.next()),
                // Padding, then colours, conditions and locales.
                '_' | '*' => _ = chars.next(),
                '[' => _ = chars.find(|c| *c == ']'),
                '0' => around.push(std::mem::take(&mut literal)),
                '.' | ',' | '#' | '?' | '/' | '@' | 'E' | 'e' => is_amount = true,
                other => literal.push(other),
            }
        }
        if literal.trim() == "%" {
            return Some(Self::PercentSign);
        }
        let is_code = (2..=MOST_PLACES).contains(&around.len()) && !is_amount;
        around.push(literal);
        is_code.then_some(Self::Code(around))
    }

    /// None where the format would round the value.
    pub fn show(&self, value: f64) -> Option<Cell> {
        match self {
            Self::Percent => Some(Cell::percentage(value)),
            Self::PercentSign => Some(Cell::Formatted { value, shown: format!("{value}%") }),
            Self::Code(around) => {
                (value.is_sign_positive() && value.fract() == 0.0).then(|| Cell::Text(code(around, value)))
            }
        }
    }
}

/// Digits that the format has no place for go before its first.
fn code(around: &[String], value: f64) -> String {
    let places = around.len() - 1;
    let digits = format!("{value:0places$}");
    let (extra, placed) = digits.split_at(digits.len() - places);
    let mut code = format!("{}{extra}", around[0]);
    for (digit, after) in placed.chars().zip(&around[1..]) {
        code.push(digit);
        code.push_str(after);
    }
    code.trim().to_owned()
}
