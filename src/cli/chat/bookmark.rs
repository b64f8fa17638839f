//! How far a session's events have been shown, from one `chat` to the next.

use crate::config::Home;
use sha2::{Digest, Sha256};
use std::{fs, path::PathBuf};

pub struct Bookmark {
    path: PathBuf,
    last_event: Option<String>,
}

impl Bookmark {
    pub async fn open(home: &Home, session: &str) -> Self {
        // A session's id is no file name on every system.
        let path = home.file("seen").join(hex::encode(Sha256::digest(session)));
        let last_event = tokio::fs::read_to_string(&path).await.ok().filter(|id| !id.is_empty());
        Self { path, last_event }
    }

    pub fn last_event(&self) -> Option<&str> {
        self.last_event.as_deref()
    }

    /// A full disk must not end a chat. At worst, something is shown again next time.
    pub async fn move_to(&mut self, event: Option<&str>) {
        let Some(id) = event.filter(|id| self.last_event() != Some(*id)).map(str::to_owned) else { return };
        self.last_event = Some(id.clone());
        let path = self.path.clone();
        let save = move || path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(&path, id));
        let _ = tokio::task::spawn_blocking(save).await;
    }
}
