//! Tables: CSV and workbooks, read as people save them and written so that Excel opens them right.
//! All of it blocks, and belongs in a child process.

mod delimited;
mod escape;
mod grid;
mod records;
mod text;
mod workbook;
mod write;

pub use records::{Records, Table};
pub use text::{shape, to_text};
pub use write::{with_bom_if_csv, write};

use anyhow::Result;
use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// With any separator, in any encoding.
    Csv,
    /// XLSX, XLS or ODS, whichever the content is.
    Workbook,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sheet {
    /// Empty for a CSV. A hidden sheet's ends in ` (hidden)`.
    pub name: String,
    /// From A1 on, so that an index is a position. Each row ends at its last value.
    pub rows: Vec<Vec<Cell>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Cell {
    #[default]
    Empty,
    /// Also dates, times, errors, zero-padded codes, and integers too long for a float.
    Text(String),
    Number(f64),
    Bool(bool),
    /// A number that would mislead if it were shown bare, such as a percentage.
    Formatted {
        value: f64,
        shown: String,
    },
}

impl Cell {
    fn from_text(text: String) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text(text) }
    }

    /// The decimal point is moved in the text, since 0.07 times 100 is not 7.
    fn percentage(value: f64) -> Self {
        let hundredfold = format!("{value}e2").parse().unwrap_or(value);
        Self::Formatted { value, shown: format!("{hundredfold}%") }
    }

    fn is_blank(&self) -> bool {
        match self {
            Self::Empty => true,
            Self::Text(text) => text.trim_start().is_empty(),
            _ => false,
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Empty => Ok(()),
            Self::Text(text) | Self::Formatted { shown: text, .. } => f.write_str(text),
            Self::Number(number) => write!(f, "{number}"),
            Self::Bool(truth) => f.write_str(if *truth { "TRUE" } else { "FALSE" }),
        }
    }
}

/// Why a sound file is not read.
#[derive(Debug, thiserror::Error)]
enum Refusal {
    #[error("The workbook needs a password. Ask for a copy that is saved without one")]
    Locked,
    #[error(
        "The table is too large: it spans more than {} cells, counting the empty ones between its values. \
         Ask for a smaller export",
        grid::MAX_CELLS
    )]
    TooLarge,
}

/// The sheets in their order, hidden ones last. There is at least one.
pub fn read(bytes: &[u8], format: Format) -> Result<Vec<Sheet>> {
    match format {
        Format::Csv => Ok(vec![Sheet { name: String::new(), rows: delimited::read(&crate::text::decode(bytes))? }]),
        Format::Workbook => workbook::read(bytes),
    }
}
