//! Reads a text from its start, a phrase at a time.

use regex::{Captures, Regex};

/// What patterns share. `%END` ends an English word, also before Chinese, which has no spaces.
const PARTS: [(&str, &str); 8] = [
    ("%END", r"(?-u:\b)"),
    (
        "%WEEKDAY",
        "(?:mon(?:day)?|tue(?:sday|s)?|wed(?:nesday)?|thu(?:rsday|rs|r)?|fri(?:day)?|sat(?:urday)?|sun(?:day)?)",
    ),
    (
        "%MONTH",
        "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:tember|t)?\
         |oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)",
    ),
    ("%TENS", "(?:fifteen|twenty|thirty|forty[ -]five|forty|fifty|ninety)"),
    ("%COUNT", "(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)"),
    ("%UNIT", "(?:seconds?|secs?|minutes?|mins?|hours?|hrs?|days?|weeks?|[smhdw])"),
    ("%MINUTES", "(?:[0-9]{2}|[二三四五]?十[一二三四五六七八九]?)"),
    ("%NUMBER", "(?:[0-9]{1,2}|[二三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"),
];
/// What `%TENS` matches.
const TENS: [(&str, &str); 8] = [
    ("fifteen", "15"),
    ("twenty", "20"),
    ("thirty", "30"),
    ("forty-five", "45"),
    ("forty five", "45"),
    ("forty", "40"),
    ("fifty", "50"),
    ("ninety", "90"),
];
/// The traditional characters that times are written with, and their simplified forms.
const TRADITIONAL: (&str, &str) = ("週點鐘後時個號兩禮這過請", "周点钟后时个号两礼这过请");

pub(super) fn tens_in_digits(text: &str) -> String {
    TENS.iter().fold(text.to_owned(), |text, (word, digits)| text.replace(word, digits))
}

pub(super) fn compile(pattern: &str) -> Regex {
    let pattern = PARTS.iter().fold(pattern.to_owned(), |pattern, (name, part)| pattern.replace(name, part));
    Regex::new(&format!("^ *(?:{pattern})")).expect("a valid pattern")
}

/// A pattern for what comes next, compiled on first use.
macro_rules! phrase {
    ($pattern:expr) => {{
        static PHRASE: std::sync::LazyLock<regex::Regex> = std::sync::LazyLock::new(|| super::words::compile($pattern));
        &PHRASE
    }};
}
pub(super) use phrase;

/// Lower case, half width and simplified, character for character, so that a place in it is a place in `text`.
pub(super) fn simplify(text: &str) -> String {
    let simple = |c: char| match c {
        '！'..='～' => char::from_u32(u32::from(c) - 0xFEE0).unwrap_or(c),
        '’' => '\'',
        '“' | '”' => '"',
        _ if c.is_whitespace() => ' ',
        _ if c.is_ascii() => c,
        _ => TRADITIONAL.0.chars().zip(TRADITIONAL.1.chars()).find(|(old, _)| *old == c).map_or(c, |(_, new)| new),
    };
    text.chars().map(|c| simple(c).to_ascii_lowercase()).collect()
}

/// What is left of a simplified text.
#[derive(Clone, Copy)]
pub(super) struct Words<'a>(pub &'a str);

impl<'a> Words<'a> {
    pub fn take(&mut self, phrase: &Regex) -> Option<Captures<'a>> {
        let found = phrase.captures(self.0)?;
        // "today's news" is a task.
        self.0 = Some(&self.0[found[0].len()..]).filter(|rest| !rest.starts_with("'s"))?;
        Some(found)
    }

    pub fn skip(&mut self, phrase: &Regex) -> bool {
        self.take(phrase).is_some()
    }

    pub fn begins_with(mut self, phrase: &Regex) -> bool {
        self.skip(phrase)
    }
}
