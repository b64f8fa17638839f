//! Whether a text has a quote, as a model has copied it.

use regex::Regex;
use std::{iter::successors, sync::LazyLock};
use unicode_normalization::UnicodeNormalization;

/// A shorter quote is found almost anywhere, unless it is a whole word or number.
const SHORTEST_QUOTE: usize = 4;

static LINK_TARGET: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\]\([^)\s]*\)").expect("a valid pattern"));
static GAP: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"…|⋯|\.\s?\.\s?\.|\\n|\n").expect("a valid pattern"));

/// A quote may skip passages, with an ellipsis or a new line. Its parts must then stand in `text` in their order.
pub fn has_quote(text: &str, quote: &str) -> bool {
    let parts: Vec<_> = GAP.split(quote).map(|part| Bare::of(part).text).filter(|part| !part.is_empty()).collect();
    match &parts[..] {
        [] => !quote.trim().is_empty() && text.trim() == quote.trim(),
        [short] if short.chars().count() < SHORTEST_QUOTE && !short.contains('.') => {
            let is_apart = |c: char| if short.is_ascii() { !c.is_ascii_alphanumeric() } else { !c.is_alphanumeric() };
            text.lines().chain(text.split(is_apart)).any(|word| Bare::of(word).text == *short)
                && Bare::of(text).end_of(short, 0, false).is_some()
        }
        _ => {
            let has_all = |text: &str| {
                let text = Bare::of(text);
                let mut parts = parts.iter().zip(1..).map(|(part, n)| (part, n == parts.len() && quote.ends_with('…')));
                parts.try_fold(0, |from, (part, is_clipped)| text.end_of(part, from, is_clipped)).is_some()
            };
            has_all(text) || LINK_TARGET.is_match(text) && has_all(&LINK_TARGET.replace_all(text, ""))
        }
    }
}

/// A text without what a model changes in copying: white space, case, width, Markdown's marks, and all punctuation
/// but decimal points.
struct Bare {
    text: String,
    /// Where a number begins, in order.
    numbers: Vec<usize>,
}

impl Bare {
    fn of(text: &str) -> Self {
        let mut bare = Self { text: String::new(), numbers: Vec::new() };
        let (mut chars, mut is_in_number) = (text.nfkc().peekable(), false);
        while let Some(c) = chars.next() {
            let is_numeric =
                c.is_ascii_digit() || is_in_number && c == '.' && chars.peek().is_some_and(char::is_ascii_digit);
            if is_numeric && !is_in_number {
                bare.numbers.push(bare.text.len());
            }
            if is_numeric || c.is_alphanumeric() {
                bare.text.extend(c.to_lowercase());
            }
            is_in_number = is_numeric;
        }
        bare
    }

    /// Where `part` first ends after `from`. A piece of a number is another number, unless only decimals are missing.
    fn end_of(&self, part: &str, from: usize, is_clipped: bool) -> Option<usize> {
        let ends_in_decimals = part.trim_end_matches(|c: char| c.is_ascii_digit()).ends_with('.');
        // Matches may overlap: "1001" is in "100 1001" twice.
        let first_from = |at: usize| self.text[at..].find(part).map(|start| at + start);
        let step = part.chars().next()?.len_utf8();
        let mut starts = successors(first_from(from), |start| first_from(start + step));
        let start = starts.find(|start| {
            !self.splits_number(*start) && (is_clipped || ends_in_decimals || !self.splits_number(start + part.len()))
        })?;
        Some(start + part.len())
    }

    fn splits_number(&self, at: usize) -> bool {
        self.text.as_bytes().get(at).is_some_and(u8::is_ascii_digit) && self.numbers.binary_search(&at).is_err()
    }
}
