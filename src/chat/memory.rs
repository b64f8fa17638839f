//! What the agent changes in a chat's memory.

use super::without_unseen;
use serde::{Deserialize, Serialize};

pub const REMEMBER_TOOL: &str = "remember";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum MemoryChange {
    Keep(String),
    Correct { old: String, new: String },
    Drop(String),
}

impl MemoryChange {
    /// What a call of `remember` asks for, with each fact on one line and nothing hidden in it. `None` if it names no fact.
    pub fn asked(fact: &str, replaces: &str, forgets: bool) -> Option<Self> {
        let one_line = |text: &str| {
            without_unseen(&text.replace(char::is_control, " ")).split_whitespace().collect::<Vec<_>>().join(" ")
        };
        let [new, old] = [fact, replaces].map(one_line);
        match (new.is_empty(), old.is_empty()) {
            (true, true) => None,
            (true, false) => Some(Self::Drop(old)),
            _ if forgets => Some(Self::Drop(new)),
            // Small models fill in every argument.
            _ if old.is_empty() || old == new => Some(Self::Keep(new)),
            _ => Some(Self::Correct { old, new }),
        }
    }

    pub fn added(&self) -> Option<&str> {
        match self {
            Self::Keep(new) | Self::Correct { new, .. } => Some(new),
            Self::Drop(_) => None,
        }
    }

    pub fn dropped(&self) -> Option<&str> {
        match self {
            Self::Drop(old) | Self::Correct { old, .. } => Some(old),
            Self::Keep(_) => None,
        }
    }
}
