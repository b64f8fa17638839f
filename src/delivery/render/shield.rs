//! A mark is hidden from the parser behind a noncharacter, which Unicode keeps for uses such as this.
//!
//! A backslash would not do: in code it is no escape, and only the parser knows where code is.

const MARKS: [char; 7] = ['|', '*', '_', '~', '\\', '<', ']'];
const SHIELDS: [char; 7] = ['\u{FDD0}', '\u{FDD1}', '\u{FDD2}', '\u{FDD3}', '\u{FDD4}', '\u{FDD5}', '\u{FDD6}'];

/// Any other character stays as it is.
pub fn shield(c: char) -> char {
    MARKS.iter().position(|mark| *mark == c).map_or(c, |index| SHIELDS[index])
}

pub fn unshield(text: &str) -> String {
    text.chars().map(unshield_char).collect()
}

pub fn unshield_char(c: char) -> char {
    if (SHIELDS[0]..=SHIELDS[SHIELDS.len() - 1]).contains(&c) { MARKS[c as usize - SHIELDS[0] as usize] } else { c }
}
