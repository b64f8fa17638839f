//! How far a session's events have been shown, from one `chat` to the next.

use crate::config::{Home, write_private};
use sha2::{Digest, Sha256};
use std::{fs, path::PathBuf};

pub struct Bookmark {
    path: PathBuf,
    last_event: Option<String>,
    has_moved: bool,
}

impl Bookmark {
    pub async fn open(home: &Home, session: &str) -> Self {
        // A session's id is no file name on every system.
        let path = home.file("seen").join(hex::encode(Sha256::digest(session)));
        let last_event = tokio::fs::read_to_string(&path).await.ok().filter(|id| !id.is_empty());
        Self { path, last_event, has_moved: false }
    }

    pub fn last_event(&self) -> Option<&str> {
        self.last_event.as_deref()
    }

    /// The file may lag behind events that print nothing. It takes the first, so that a turn which is cut off is found.
    pub async fn move_to(&mut self, event: Option<&str>, is_printed: bool) {
        let Some(id) = event.filter(|id| self.last_event() != Some(*id)).map(str::to_owned) else { return };
        self.last_event = Some(id.clone());
        let is_first = !std::mem::replace(&mut self.has_moved, true);
        if is_printed || is_first {
            self.save(id).await;
        }
    }

    /// A full disk must not end a chat. At worst, something is shown again next time.
    async fn save(&self, id: String) {
        let path = self.path.clone();
        let save = move || {
            path.parent().map_or(Ok(()), fs::create_dir_all)?;
            write_private(&path, &id)
        };
        let _ = tokio::task::spawn_blocking(save).await;
    }
}
