//! How skills are named, and called on in a message.

use super::{Parsed, first_word, fold, parse};

pub const SKILL_TOOL: &str = "skill";
const NAME_CHARS: usize = 64;

#[derive(Clone, Debug)]
pub struct SkillSummary {
    pub name: String,
    pub description: String,
}

#[derive(Clone, Debug)]
pub struct LoadedSkill {
    pub name: String,
    /// Its body, as the model is to read it.
    pub instructions: String,
}

/// A name as it can be typed after a slash: `PDF Tools` is `pdf-tools`.
pub fn skill_name(written: &str) -> String {
    let folded = fold(written);
    let words: Vec<_> = folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    words.join("-").chars().take(NAME_CHARS).collect()
}

/// The name and the rest of a message that begins as `/name` does, unless that is one of our commands.
pub fn skill_command(text: &str) -> Option<(String, &str)> {
    let (word, rest) = first_word(text.trim().strip_prefix(['/', '／'])?);
    let name = fold(word);
    let is_a_name = !name.is_empty() && name == skill_name(&name);
    (is_a_name && !matches!(parse(text), Parsed::Command(_))).then_some((name, rest))
}
