//! The formatting that carries meaning in a person's message, as Markdown for the model.
//!
//! Nothing is escaped: a model reads `a\_b` as it stands, so what was typed must stay as it was typed.

use std::ops::Range;

const LAYERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style<'a> {
    Quote,
    /// With its language, which may be empty.
    CodeBlock(&'a str),
    Link(&'a str),
    Struck,
    Spoiler,
    Code,
}

#[derive(Clone, Debug)]
pub struct Span<'a> {
    /// In UTF-16 units. It may overlap others, and reach past the text's end.
    pub units: Range<usize>,
    pub style: Style<'a>,
}

struct Styled<'a> {
    character: char,
    styles: [Option<Style<'a>>; LAYERS],
}

pub fn to_markdown(text: &str, spans: &[Span<'_>]) -> String {
    if spans.is_empty() {
        return text.to_owned();
    }
    let (mut styled, mut unit) = (Vec::new(), 0);
    for character in text.chars() {
        let mut styles = [None; LAYERS];
        for span in spans.iter().filter(|span| span.units.contains(&unit)) {
            styles[span.style.layer()] = Some(span.style);
        }
        styled.push(Styled { character, styles });
        unit += character.len_utf16();
    }
    write(&styled, 0)
}

/// Each layer cuts the text into runs for the next, so the markers nest however the spans overlap.
fn write(text: &[Styled<'_>], layer: usize) -> String {
    if layer == LAYERS {
        return text.iter().map(|styled| styled.character).collect();
    }
    let (mut whole, mut follows_block) = (String::new(), false);
    for run in text.chunk_by(|one, next| one.styles[layer] == next.styles[layer]) {
        let style = run[0].styles[layer];
        let piece = match style {
            Some(block @ Style::CodeBlock(_)) => block.apply(&write(run, LAYERS)),
            Some(other) => other.apply(&write(run, layer + 1)),
            None => write(run, layer + 1),
        };
        let is_block = matches!(style, Some(Style::Quote | Style::CodeBlock(_)));
        if is_block || follows_block {
            whole = paragraphs([whole.trim_end_matches('\n'), piece.trim_start_matches('\n')]);
        } else {
            whole.push_str(&piece);
        }
        follows_block = is_block;
    }
    whole
}

/// The pieces that are not empty, with blank lines between them.
pub fn paragraphs<S: AsRef<str>>(pieces: impl IntoIterator<Item = S>) -> String {
    let mut whole = String::new();
    for piece in pieces {
        if !whole.is_empty() && !piece.as_ref().is_empty() {
            whole.push_str("\n\n");
        }
        whole.push_str(piece.as_ref());
    }
    whole
}

impl Style<'_> {
    pub fn apply(self, text: &str) -> String {
        match self {
            Self::Quote => {
                text.trim_matches('\n').lines().map(|line| format!("> {line}")).collect::<Vec<_>>().join("\n")
            }
            Self::CodeBlock(language) => {
                let (fence, language) = (backticks(text, 3), language.replace(['`', '\n'], ""));
                format!("{fence}{language}\n{}\n{fence}", text.trim_matches('\n'))
            }
            Self::Link(url) if url.trim_end_matches('/') == text.trim_end_matches('/') => text.to_owned(),
            Self::Link(url) if url.contains([' ', '(', ')']) => each_line(text, |words| format!("[{words}](<{url}>)")),
            Self::Link(url) => each_line(text, |words| format!("[{words}]({url})")),
            Self::Struck => each_line(text, |words| format!("~~{words}~~")),
            Self::Spoiler => each_line(text, |words| format!("||{words}||")),
            Self::Code => each_line(text, |code| {
                let (ticks, gap) = (backticks(code, 1), if code.contains('`') { " " } else { "" });
                format!("{ticks}{gap}{code}{gap}{ticks}")
            }),
        }
    }

    /// From the outside in.
    fn layer(self) -> usize {
        match self {
            Self::Quote => 0,
            Self::CodeBlock(_) => 1,
            Self::Link(_) => 2,
            Self::Struck => 3,
            Self::Spoiler => 4,
            Self::Code => 5,
        }
    }
}

/// Markdown's inline markers must touch their words, and cannot span paragraphs.
fn each_line(text: &str, mark: impl Fn(&str) -> String) -> String {
    let lines = text.split('\n').map(|line| match line.trim() {
        "" => line.to_owned(),
        words => line.replacen(words, &mark(words), 1),
    });
    lines.collect::<Vec<_>>().join("\n")
}

/// More of them in a row than `code` has.
fn backticks(code: &str, at_least: usize) -> String {
    let longest = code.split(|c: char| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}
