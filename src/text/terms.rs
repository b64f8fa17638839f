//! Text as the terms that it is searched by. Neither database can split Chinese, so it is cut into pairs of characters.

use std::collections::HashSet;
use unicode_normalization::UnicodeNormalization;

/// A longer word is a hash or an encoded file, and its start is enough to find it.
const WORD_CHARS: usize = 40;

#[derive(PartialEq)]
enum Class {
    Gap,
    Spaced,
    /// Of a script that has no spaces between its words, or joins its particles to them.
    Unspaced,
}

/// With each single character too, so that a word of one is found.
pub fn indexed_terms(text: &str) -> Vec<String> {
    terms(text, true)
}

pub fn query_terms(query: &str) -> Vec<String> {
    terms(query, false)
}

/// Each once, in lower case.
fn terms(text: &str, with_characters: bool) -> Vec<String> {
    let characters: Vec<char> = text.nfkc().flat_map(char::to_lowercase).collect();
    let mut terms = Vec::<String>::new();
    for run in characters.chunk_by(|one, next| class(*one) == class(*next)) {
        match class(run[0]) {
            Class::Gap => {}
            Class::Spaced => terms.push(run.iter().take(WORD_CHARS).collect()),
            Class::Unspaced => {
                terms.extend(run.windows(2).map(|pair| pair.iter().collect::<String>()));
                if with_characters || run.len() == 1 {
                    terms.extend(run.iter().map(char::to_string));
                }
            }
        }
    }
    let mut seen = HashSet::new();
    terms.retain(|term| seen.insert(term.clone()));
    terms
}

fn class(character: char) -> Class {
    match character {
        // Thai, whose tone marks are no letters.
        '\u{0E01}'..='\u{0E4E}' => Class::Unspaced,
        _ if !character.is_alphanumeric() => Class::Gap,
        '\u{3005}'..='\u{9FFF}' | '\u{AC00}'..='\u{D7A3}' | '\u{20000}'..='\u{3FFFF}' => Class::Unspaced,
        _ => Class::Spaced,
    }
}
