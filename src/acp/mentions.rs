//! Claude Code reads the file behind an `@path` in a prompt, wherever it is and without asking.

/// A longer word is not read to its end, and counts as leading anywhere.
const LONGEST_PATH: usize = 1024;

/// Puts a backslash before each mention that may lead out of the agent's folder. Code such as `@property` stays as it is.
pub fn defuse_mentions(text: &str) -> String {
    let mut defused = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c == '@' && !defused.ends_with(|before: char| before.is_ascii_graphic()) {
            let rest = &text[at + 1..];
            let word = rest.chars().take_while(|c| !c.is_ascii_whitespace());
            let quoted = rest.strip_prefix('"').map(|inside| inside.chars().take_while(|c| *c != '"'));
            if leads_out(word) || quoted.is_some_and(leads_out) {
                defused.push('\\');
            }
        }
        defused.push(c);
    }
    defused
}

fn leads_out(path: impl Iterator<Item = char>) -> bool {
    let path: String = path.take(LONGEST_PATH).collect();
    path.chars().count() == LONGEST_PATH
        || path.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}').starts_with(['/', '\\', '~'])
        || ["..", ":/", ":\\"].into_iter().any(|part| path.contains(part))
}
