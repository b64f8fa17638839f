//! How lines, and the blocks around them, are written for each platform.

use super::{
    discord,
    line::{Frame, Gap, Line, Style},
    units,
};
use crate::channel::Markup;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Dialect {
    #[default]
    Plain,
    Html,
    Discord,
}

impl From<Markup> for Dialect {
    fn from(markup: Markup) -> Self {
        match markup {
            Markup::Html => Self::Html,
            Markup::Markdown => Self::Discord,
        }
    }
}

impl Dialect {
    pub fn line(self, line: &Line) -> String {
        let mut out = line.lead.clone();
        for span in &line.spans {
            if self == Self::Discord && line.frame.code.is_some() {
                discord::write_fenced(&mut out, &span.text);
            } else {
                self.write_span(&mut out, &span.text, &span.style);
            }
        }
        out
    }

    pub fn write_span(self, out: &mut String, text: &str, style: &Style) {
        match self {
            Self::Html => write_html(out, text, style),
            Self::Discord => discord::write_span(out, text, style),
            Self::Plain => {
                out.push_str(text);
                out.extend(style.link.iter().flat_map(|link| [" (", link, ")"]));
            }
        }
    }

    /// The most units that a character can take.
    pub fn cost(self, c: char) -> usize {
        match self {
            Self::Html => html_entity(c).map_or(c.len_utf16(), str::len),
            Self::Discord => c.len_utf16() + usize::from(c.is_ascii_punctuation()),
            Self::Plain => c.len_utf16(),
        }
    }

    /// The most units that a style adds to its text.
    pub fn overhead(self, style: &Style) -> usize {
        // A backtick gets the longest marks, and a mark before it a separator.
        let mut sample = String::from("*");
        self.write_span(&mut sample, "`", style);
        units(&sample) - 2
    }

    /// All that stands between two lines. `None` is the edge of the message.
    pub fn joint(self, before: Option<&Line>, after: Option<&Line>) -> String {
        let edge = Frame::default();
        let (from, to) = (before.map_or(&edge, |line| &line.frame), after.map_or(&edge, |line| &line.frame));
        let (changes_code, changes_quote) = (from.code != to.code, from.quote != to.quote);
        let (closed, opened) = (from.code.as_ref().filter(|_| changes_code), to.code.as_ref().filter(|_| changes_code));
        let gap = match before.and(after).map(|line| line.gap) {
            None => "",
            Some(Gap::Paragraph) if self == Self::Discord && to.quote.is_some() && !changes_quote => "\n> \n",
            Some(Gap::Paragraph) => "\n\n",
            Some(Gap::Line | Gap::Cut) => "\n",
        };
        let when = |condition: bool, text: &'static str| if condition { text } else { "" };
        match self {
            Self::Plain => gap.to_owned(),
            Self::Html => {
                let close =
                    closed.map_or("", |fence| if fence.language.is_empty() { "</pre>" } else { "</code></pre>" });
                let open = opened.map(|fence| match &*fence.language {
                    "" => "<pre>".to_owned(),
                    language => format!("<pre><code class=\"language-{language}\">"),
                });
                let unquote = when(changes_quote && from.quote.is_some(), "</blockquote>");
                let quote = when(changes_quote && to.quote.is_some(), "<blockquote>");
                [close, unquote, gap, quote, &open.unwrap_or_default()].concat()
            }
            Self::Discord => {
                let (quoted_before, quoted) = (when(from.quote.is_some(), "> "), when(to.quote.is_some(), "> "));
                let close = closed.map(|_| format!("\n{quoted_before}```"));
                let open = opened.map(|fence| format!("```{}\n{quoted}", fence.language));
                [&close.unwrap_or_default(), gap, quoted, &open.unwrap_or_default()].concat()
            }
        }
    }
}

fn html_entity(c: char) -> Option<&'static str> {
    match c {
        '&' => Some("&amp;"),
        '<' => Some("&lt;"),
        '>' => Some("&gt;"),
        _ => None,
    }
}

fn write_html(out: &mut String, text: &str, style: &Style) {
    let tags = [(style.is_bold, "b"), (style.is_italic, "i"), (style.is_struck, "s"), (style.is_code, "code")];
    let tags = tags.iter().filter(|(is_set, _)| *is_set).map(|(_, tag)| *tag);
    if let Some(link) = &style.link {
        out.extend(["<a href=\"", &link.replace('&', "&amp;").replace('"', "%22"), "\">"]);
    }
    out.extend(tags.clone().flat_map(|tag| ["<", tag, ">"]));
    for c in text.chars() {
        match html_entity(c) {
            Some(entity) => out.push_str(entity),
            None => out.push(c),
        }
    }
    out.extend(tags.rev().flat_map(|tag| ["</", tag, ">"]));
    out.extend(style.link.as_ref().map(|_| "</a>"));
}
