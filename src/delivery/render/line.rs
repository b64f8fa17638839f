//! A document as a flat list of lines.

pub use crate::channel::markup::Style;
use std::rc::Rc;

pub struct Span {
    pub text: String,
    pub style: Style,
}

/// What lies between a line and the one before it.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Gap {
    #[default]
    Line,
    Paragraph,
    /// The two are halves of one line that was too long, so they never share a message.
    Cut,
}

/// The blocks around a line. Their numbers tell neighbouring blocks apart.
#[derive(Clone, Default)]
pub struct Frame {
    pub quote: Option<usize>,
    pub code: Option<Fence>,
}

#[derive(Clone, PartialEq)]
pub struct Fence {
    pub number: usize,
    pub language: Rc<str>,
}

#[derive(Default)]
pub struct Line {
    pub gap: Gap,
    pub frame: Frame,
    /// Indentation and a list's or heading's marker, written as they are.
    pub lead: String,
    pub spans: Vec<Span>,
}

impl Line {
    pub fn push(&mut self, text: &str, style: &Style) {
        match self.spans.last_mut() {
            _ if text.is_empty() => {}
            Some(last) if last.style == *style => last.text.push_str(text),
            _ => self.spans.push(Span { text: text.to_owned(), style: style.clone() }),
        }
    }

    pub fn entities(&self) -> usize {
        self.spans.iter().map(|span| span.style.entities()).sum()
    }
}

/// Text in which nothing is markup.
pub fn verbatim(text: &str) -> impl Iterator<Item = Line> {
    let mut gap = Gap::Line;
    text.lines().filter_map(move |text| {
        if text.is_empty() && gap == Gap::Line {
            gap = Gap::Paragraph;
            return None;
        }
        let mut line = Line { gap: std::mem::take(&mut gap), ..Line::default() };
        line.push(text, &Style::default());
        Some(line)
    })
}
