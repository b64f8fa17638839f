//! The language that a goal is written in. Told only to follow the conversation's, small models write English.

use crate::{chat::clip, i18n::Lang};

/// A request stands at the start of a message. What follows may be pasted, in any language.
const OPENING_CHARS: usize = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Language {
    Chinese,
    Other(whatlang::Lang),
    /// There is too little to tell by.
    Unknown,
}

impl Language {
    /// The language of most of `messages`.
    pub fn of<'a>(messages: impl IntoIterator<Item = &'a str>) -> Self {
        let is_chinese = |text: &&str| {
            let opening = clip(text.split(['\n', '：']).next().unwrap_or_default(), OPENING_CHARS);
            Lang::written_in(&opening).or(Lang::written_in(text)).is_some()
        };
        let (chinese, others): (Vec<_>, Vec<_>) = messages.into_iter().partition(is_chinese);
        // "ok" and a pasted link belong to no language.
        if !chinese.is_empty()
            && chinese.len() >= others.iter().filter(|text| text.split_whitespace().count() > 2).count()
        {
            return Self::Chinese;
        }
        let text = others.iter().map(|text| clip(text, 4 * OPENING_CHARS)).collect::<Vec<_>>().join(" ");
        let is_english = |word: &str| ENGLISH_WORDS.split(' ').any(|known| word.eq_ignore_ascii_case(known));
        match whatlang::detect(&text) {
            Some(found) if found.is_reliable() && found.lang() != whatlang::Lang::Cmn => Self::Other(found.lang()),
            _ if text.split(|c: char| !c.is_alphabetic()).any(is_english) => Self::Other(whatlang::Lang::Eng),
            _ => Self::Unknown,
        }
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Chinese => "Chinese",
            Self::Other(language) => language.eng_name(),
            Self::Unknown => "the language that the people write in",
        }
    }

    /// False only if `text` is surely in another language.
    pub fn fits(self, text: &str) -> bool {
        match (self, Self::of([text])) {
            (Self::Unknown, _) | (Self::Other(_), Self::Unknown) => true,
            (wanted, found) => wanted == found,
        }
    }
}

/// Common in English alone. They settle a text that is too short for statistics.
const ENGLISH_WORDS: &str = "the and with please my you it this that need write make find what how";
