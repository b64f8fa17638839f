//! Claude Code reads the file behind an `@path` in a prompt, wherever it is and without asking.

use serde_json::Value;
use std::path::Path;

/// A longer word is not read to its end, and counts as leading anywhere.
const LONGEST_PATH: usize = 1024;

/// The texts of a prompt, embedded files included. It blocks.
pub fn defuse_blocks(mut blocks: Vec<Value>, folder: &Path) -> Vec<Value> {
    for block in &mut blocks {
        for place in ["/text", "/resource/text"] {
            if let Some(Value::String(text)) = block.pointer_mut(place) {
                *text = defuse_mentions(text, folder);
            }
        }
    }
    blocks
}

/// Puts a backslash before each mention that may lead out of `folder`. Code such as `@property` stays as it is.
pub fn defuse_mentions(text: &str, folder: &Path) -> String {
    let mut defused = String::with_capacity(text.len());
    for (at, c) in text.char_indices() {
        if c == '@' && !defused.ends_with(|before: char| before.is_ascii_graphic()) {
            let rest = &text[at + 1..];
            let word = rest.chars().take_while(|c| !c.is_ascii_whitespace());
            let quoted = rest.strip_prefix('"').map(|inside| inside.chars().take_while(|c| *c != '"'));
            if leads_out(word, folder) || quoted.is_some_and(|path| leads_out(path, folder)) {
                defused.push('\\');
            }
        }
        defused.push(c);
    }
    defused
}

fn leads_out(path: impl Iterator<Item = char>, folder: &Path) -> bool {
    let written: String = path.take(LONGEST_PATH).collect();
    let path = written.trim_start_matches(is_space);
    written.chars().count() == LONGEST_PATH
        || path.starts_with(['/', '\\', '~'])
        || ["..", ":/", ":\\"].into_iter().any(|part| path.contains(part))
        || beginnings(path).any(|start| is_link_out(&folder.join(start), folder))
}

/// Each folder on the way, and each place where the agent may take the path to end, as in `@link,` or `@link#L2`.
fn beginnings(path: &str) -> impl Iterator<Item = &str> {
    let is_in_word = |c: char| c.is_ascii_alphanumeric() || c == '_';
    let ends = path.char_indices().filter(move |&(at, c)| {
        matches!(c, '/' | '\\' | '#') || is_space(c) || !is_in_word(c) && path[..at].ends_with(is_in_word)
    });
    ends.map(move |(at, _)| &path[..at]).chain([path])
}

fn is_link_out(path: &Path, folder: &Path) -> bool {
    path.is_symlink()
        && !matches!((path.canonicalize(), folder.canonicalize()), (Ok(target), Ok(top)) if target.starts_with(&top))
}

fn is_space(c: char) -> bool {
    c.is_whitespace() || c == '\u{feff}'
}
