//! Small numbers, as people write them.

/// What Chinese numbers below a hundred are made of.
pub const NUMERALS: &str = "一二两三四五六七八九十";

const ENGLISH: [&str; 12] =
    ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve"];
const CHINESE: [&str; 9] = ["一", "二", "三", "四", "五", "六", "七", "八", "九"];

/// Digits, a lower-case English word up to twelve, or Chinese up to 99.
pub fn read_count(word: &str) -> Option<u32> {
    if let Some((tens, ones)) = word.split_once('十') {
        let digit = |text: &str, absent: u32| if text.is_empty() { Some(absent) } else { value_in(&CHINESE, text) };
        return Some(digit(tens, 1)? * 10 + digit(ones, 0)?);
    }
    match word {
        "a" | "an" => Some(1),
        "两" => Some(2),
        _ => value_in(&ENGLISH, word).or_else(|| value_in(&CHINESE, word)).or_else(|| word.parse().ok()),
    }
}

fn value_in(names: &[&str], word: &str) -> Option<u32> {
    (1..).zip(names).find_map(|(value, name)| (*name == word).then_some(value))
}
