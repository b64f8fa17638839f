//! Whose rights an old run has. Its records say whether its people were admins, not who they were.

use crate::chat::Sender;
use serde_json::{Value, json};

pub(super) struct OldRun<'a> {
    pub requester: &'a Value,
    pub is_admin: &'a Value,
    /// What the built-in agent noted while it ran, and at its last pause.
    pub notes: [&'a Value; 2],
    pub has_answer: bool,
    /// Of its thread, in the old shape.
    pub goal: &'a Value,
}

impl OldRun<'_> {
    pub fn authority(&self, unknown_member: Option<&Sender>) -> Value {
        let steered_by = unknown_member.filter(|_| self.may_be_steered());
        json!({"requester": self.requester, "steered_by": steered_by.as_slice(), "serves_goal": self.serves_goal()})
    }

    /// A member's answer took an admin's rights from a run, and left its requester as it was.
    fn may_be_steered(&self) -> bool {
        let flags = [self.is_admin, &self.notes[0]["is_admin"], &self.notes[1]["is_admin"]].map(Value::as_bool);
        // Other members could not answer an unattended goal.
        let has_anyones_answer = self.has_answer && self.goal["unattended"].is_null();
        flags.contains(&Some(false)) && (flags.contains(&Some(true)) || has_anyones_answer)
    }

    /// A goal's grant held only while the goal was running.
    fn serves_goal(&self) -> bool {
        let noted = self.notes.iter().find_map(|notes| notes["serves_goal"].as_bool());
        self.goal["state"] == "running" && noted.unwrap_or(self.goal["owner"]["id"] == self.requester["id"])
    }
}
