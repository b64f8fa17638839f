//! Files that people type, such as the settings, and the slips in them that are hard to see.

use crate::i18n::{Lang, t};
use anyhow::{Result, bail};

/// UTF-8, or what a byte order mark says. Nothing is detected: a wrong guess would change a prompt or a path unseen.
pub fn decode_typed(bytes: &[u8]) -> Result<String> {
    let (text, _, is_malformed) = encoding_rs::UTF_8.decode(bytes);
    // Few parsers take a carriage return alone for a line's end.
    let text = if text.contains('\n') { text.into_owned() } else { text.replace('\r', "\n") };
    // UTF-16 without its mark can pass for UTF-8 that is full of NULs.
    let is_sound = |line: &str| !(line.contains('\0') || is_malformed && line.contains(char::REPLACEMENT_CHARACTER));
    if let Some(index) = text.lines().position(|line| !is_sound(line)) {
        bail!(t!(Lang::of_system(), "text-not-utf8", line = (index + 1).to_string()));
    }
    Ok(text)
}

/// What to type instead, if `found` is what an input method or a word processor puts in place of an ASCII character.
pub fn name_look_alike(found: char, lang: Lang) -> Option<String> {
    /// From the full-width forms down to ASCII.
    const WIDTH_OFFSET: u32 = 0xFEE0;
    let code = format!("U+{:04X}", u32::from(found));
    let wanted = match found {
        '“' | '”' | '„' | '‘' | '’' | '「' | '」' => {
            return Some(t!(lang, "text-curly-quote", found = found.to_string()));
        }
        '\u{AD}' | '\u{200B}'..='\u{200F}' | '\u{202A}'..='\u{202E}' | '\u{2060}' | '\u{FEFF}' => {
            return Some(t!(lang, "text-invisible", code = code));
        }
        _ if found.is_whitespace() && !found.is_ascii() => return Some(t!(lang, "text-odd-space", code = code)),
        '\u{FF01}'..='\u{FF5E}' => char::from_u32(u32::from(found) - WIDTH_OFFSET)?,
        '。' => '.',
        '、' => ',',
        '【' => '[',
        '】' => ']',
        '\u{2010}'..='\u{2015}' | '\u{2212}' => '-',
        _ => return None,
    };
    Some(t!(lang, "text-look-alike", found = found.to_string(), code = code, wanted = wanted.to_string()))
}

/// What to do, if `line` is the edge of a block that was copied from a chat or a manual.
pub fn name_fence(line: &str, lang: Lang) -> Option<String> {
    line.trim_start().starts_with("```").then(|| t!(lang, "text-fence"))
}
