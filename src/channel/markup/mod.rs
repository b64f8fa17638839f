//! How a platform writes styled text. Delivery reads the model's Markdown and cuts it up; a dialect only spells it.

mod markdown;

pub use markdown::{Markdown, address_length};

use std::{fmt::Debug, panic::RefUnwindSafe, rc::Rc};

pub type Markup = &'static dyn Dialect;

pub trait Dialect: Debug + Sync + RefUnwindSafe {
    fn syntax(&self) -> Syntax;

    /// Adds text within one line, so that nothing in it is read as markup.
    fn write_span(&self, out: &mut String, text: &str, style: &Style);

    /// Adds a line of a code block.
    fn write_code(&self, out: &mut String, code: &str) {
        self.write_span(out, code, &Style::default());
    }

    /// The most units that escaping adds to a character.
    fn escape_size(&self, c: char) -> usize;

    fn joint(&self, joint: &Joint<'_>) -> String;
}

#[derive(Clone, Copy, Debug)]
pub struct Syntax {
    /// What `text_limit` counts.
    pub unit: Unit,
    /// The platform has no plain mode, so our own words are escaped too.
    pub parses_all_text: bool,
    /// Deeper headings are bold lines.
    pub heading_levels: u8,
    /// `- ` begins an item. Otherwise a bullet is drawn.
    pub has_lists: bool,
    /// Without them, code is escaped text and every table is a list of records.
    pub has_code_blocks: bool,
    /// In one message.
    pub most_styles: usize,
}

impl Syntax {
    pub const BASIC: Self = Self {
        unit: Unit::Utf16,
        parses_all_text: false,
        heading_levels: 0,
        has_lists: false,
        has_code_blocks: true,
        most_styles: usize::MAX,
    };
}

impl Default for Syntax {
    fn default() -> Self {
        Self::BASIC
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Utf16,
    Chars,
    /// Of UTF-8.
    Bytes,
}

impl Unit {
    pub fn of_char(self, c: char) -> usize {
        match self {
            Self::Utf16 => c.len_utf16(),
            Self::Chars => 1,
            Self::Bytes => c.len_utf8(),
        }
    }

    pub fn of(self, text: &str) -> usize {
        text.chars().map(|c| self.of_char(c)).sum()
    }

    /// The most that a text of `utf16` UTF-16 units can take.
    pub fn room_for(self, utf16: usize) -> usize {
        if self == Self::Bytes { utf16 * 3 } else { utf16 }
    }
}

/// All that stands between two lines, or between a line and the edge of its message.
pub struct Joint<'a> {
    /// Nothing at an edge, one newline, or two between paragraphs.
    pub gap: &'static str,
    pub was_quoted: bool,
    pub is_quoted: bool,
    pub changes_quote: bool,
    /// One of the two lines is in a code block.
    pub touches_code: bool,
    /// The languages, which may be empty, of the code blocks that end and begin here.
    pub closed: Option<&'a str>,
    pub opened: Option<&'a str>,
}

#[derive(Clone, Default, PartialEq)]
pub struct Style {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_struck: bool,
    /// Code has no other style, since Telegram allows none around it.
    pub is_code: bool,
    pub link: Option<Rc<str>>,
}

impl Style {
    pub fn entities(&self) -> usize {
        [self.is_bold, self.is_italic, self.is_struck, self.is_code, self.link.is_some()].map(usize::from).iter().sum()
    }
}
