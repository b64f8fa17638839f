//! Writes and measures lines, in a channel's dialect or as plain text.

use super::line::{Frame, Gap, Line, Style};
use crate::channel::markup::{Joint, Markup, Syntax};

#[derive(Clone, Copy, Default)]
pub struct Writer {
    /// `None` for plain text.
    dialect: Option<Markup>,
    pub syntax: Syntax,
}

impl Writer {
    pub fn new(markup: Markup) -> Self {
        Self { dialect: Some(markup), syntax: markup.syntax() }
    }

    pub fn plain(self) -> Self {
        Self { dialect: None, ..self }
    }

    pub fn is_marked_up(self) -> bool {
        self.dialect.is_some()
    }

    pub fn size(self, text: &str) -> usize {
        self.syntax.unit.of(text)
    }

    pub fn line(self, line: &Line) -> String {
        let mut out = line.lead.clone();
        for span in &line.spans {
            match self.dialect.filter(|_| line.frame.code.is_some()) {
                Some(dialect) => dialect.write_code(&mut out, &span.text),
                None => self.write_span(&mut out, &span.text, &span.style),
            }
        }
        out
    }

    fn write_span(self, out: &mut String, text: &str, style: &Style) {
        match self.dialect {
            Some(dialect) => dialect.write_span(out, text, style),
            None => {
                out.push_str(text);
                // Markdown writes no link around a blank piece of a label, and so has left no room for one.
                let link = style.link.iter().filter(|_| !text.trim().is_empty());
                out.extend(link.flat_map(|link| [" (", link, ")"]));
            }
        }
    }

    /// The most units that a character can take.
    pub fn cost(self, c: char) -> usize {
        self.syntax.unit.of_char(c) + self.dialect.map_or(0, |dialect| dialect.escape_size(c))
    }

    /// The most units that a style adds to its text.
    pub fn overhead(self, style: &Style) -> usize {
        // A backtick gets the longest marks, and a mark before it a separator.
        let mut sample = String::from("*");
        self.write_span(&mut sample, "`", style);
        self.size(&sample) - 2
    }

    /// All that stands between two lines. `None` is the edge of the message.
    pub fn joint(self, before: Option<&Line>, after: Option<&Line>) -> String {
        let gap = match before.and(after).map(|line| line.gap) {
            None => "",
            Some(Gap::Paragraph) => "\n\n",
            Some(Gap::Line | Gap::Cut) => "\n",
        };
        let Some(dialect) = self.dialect else { return gap.to_owned() };
        let edge = Frame::default();
        let (from, to) = (before.map_or(&edge, |line| &line.frame), after.map_or(&edge, |line| &line.frame));
        let changes_code = from.code != to.code;
        dialect.joint(&Joint {
            gap,
            was_quoted: from.quote.is_some(),
            is_quoted: to.quote.is_some(),
            changes_quote: from.quote != to.quote,
            touches_code: from.code.is_some() || to.code.is_some(),
            closed: from.code.as_ref().filter(|_| changes_code).map(|fence| &*fence.language),
            opened: to.code.as_ref().filter(|_| changes_code).map(|fence| &*fence.language),
        })
    }
}
