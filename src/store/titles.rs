//! What conversations are called, and looking for a name.

use super::Step;
use crate::chat::{Inbound, clip, fold};
use serde::{Deserialize, Serialize};

pub const LONGEST_NAME: usize = 100;
const NAMED_MEMBERS: usize = 3;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ConversationNames {
    /// Its person's, or a group's on its platform.
    pub own: Option<String>,
    /// The operator's choice.
    pub given: Option<String>,
    /// The first who spoke in a group whose platform does not name it.
    pub members: Vec<String>,
}

impl ConversationNames {
    pub fn shown(&self) -> Option<String> {
        let members = (!self.members.is_empty()).then(|| self.members.join(", "));
        self.given.clone().or_else(|| self.own.clone()).or(members)
    }

    /// Takes what a message shows.
    pub fn learn(&mut self, inbound: &Inbound) {
        let speaker = tidy_name(&inbound.sender.name);
        if !inbound.address.is_group {
            self.own = speaker;
        } else if let Some(name) = inbound.chat_name.as_deref().and_then(tidy_name) {
            self.own = Some(name);
        } else if self.own.is_none() && self.members.len() < NAMED_MEMBERS {
            let newcomer = speaker.filter(|name| !self.members.contains(name));
            self.members.extend(newcomer);
        }
    }
}

/// On one line, and of a length that a list can show. `None` if nothing is left.
pub fn tidy_name(name: &str) -> Option<String> {
    Some(clip(name.replace(char::is_control, " ").trim(), LONGEST_NAME)).filter(|name| !name.is_empty())
}

/// For `LIKE … ESCAPE '!'`: any folded text that has `words` in it.
pub(super) fn containing(words: &str) -> String {
    format!("%{}%", fold(words).replace('!', "!!").replace('%', "!%").replace('_', "!_"))
}

impl Step {
    /// Once in a step at most. It writes nothing if they are as they were.
    pub fn set_names(&mut self, names: ConversationNames) {
        if names == self.conversation.names {
            return;
        }
        let folded: Vec<_> =
            names.own.iter().chain(&names.given).chain(&names.members).map(|name| fold(name)).collect();
        self.conversation.names = names;
        let sql = "INSERT INTO conversation_names (conversation, folded) VALUES (?, ?)
                   ON CONFLICT (conversation) DO UPDATE SET folded = excluded.folded";
        self.writes.add(sql).bind(&*self.conversation.id).bind(folded.join("\n"));
    }
}
