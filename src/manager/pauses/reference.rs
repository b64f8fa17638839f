//! Names a pause inside a reply, for a client that keeps no session and only sends the history back.

use crate::chat::PauseId;
use std::fmt;

const PREFIX: &str = "goalpost:";

/// Two clients can have the very same history, so its words alone do not say whose pause it holds.
pub struct Reference {
    pub session: String,
    pub pause: PauseId,
}

impl Reference {
    pub fn last_in(text: &str) -> Option<Self> {
        text.split_whitespace().rev().find_map(|word| {
            let (session, pause) = word.strip_prefix(PREFIX)?.split_once('/')?;
            let is_ours = uuid::Uuid::try_parse(session).is_ok() && pause.bytes().all(|byte| byte.is_ascii_hexdigit());
            is_ours.then(|| Self { session: session.to_owned(), pause: PauseId::new(pause) })
        })
    }

    /// `text` without the lines that hold one, which a model would imitate.
    pub fn strip(text: &str) -> String {
        text.split_inclusive('\n').filter(|line| Self::last_in(line).is_none()).collect()
    }
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{PREFIX}{}/{}", self.session, self.pause)
    }
}
