//! A CSV has no types, so Excel guesses them. These marks keep text from being run or rounded.
//! Text that has a mark already gets one more, so that reading gives back just what was written.

use std::borrow::Cow;

/// From this length on, Excel shows a number as 1.23457E+11, and saves it so.
const LONG_NUMBER: usize = 12;

/// A formula gets an apostrophe before it. A code gets a tab after it, which does not show, and which other
/// programs trim.
pub fn escape(text: &str) -> Cow<'_, str> {
    if is_formula(text) {
        format!("'{text}").into()
    } else if is_code(text) {
        format!("{text}\t").into()
    } else {
        text.into()
    }
}

/// Also takes off `="007"`, with which many exports keep a code whole.
pub fn unescape(field: &str) -> &str {
    let formula = || field.strip_prefix('\'').filter(|text| is_formula(text));
    let code = || field.strip_suffix('\t').filter(|text| is_code(text));
    let constant = || field.strip_prefix("=\"")?.strip_suffix('"').filter(|text| !text.contains('"'));
    formula().or_else(code).or_else(constant).unwrap_or(field)
}

fn is_formula(text: &str) -> bool {
    match text.trim_start_matches('\'').as_bytes() {
        [b'-', number @ ..] => !number.iter().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b',' | b'%')),
        [b'=' | b'+' | b'@' | b'\t' | b'\r', ..] => true,
        _ => false,
    }
}

fn is_code(text: &str) -> bool {
    let digits = text.trim_end_matches('\t');
    (digits.len() >= LONG_NUMBER || (digits.len() > 1 && digits.starts_with('0')))
        && digits.bytes().all(|byte| byte.is_ascii_digit())
}
