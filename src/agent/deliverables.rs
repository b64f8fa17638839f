//! The files that a goal asks for reach the user, whether or not the model remembers to send them.

use super::{run::Runner, tools::outgoing_file};
use crate::{
    chat::*,
    store::{Manifest, Result, StoreError},
};

impl Runner<'_> {
    /// Those that the goal or the answer names, if they are new to the user.
    pub async fn add_deliverables(&mut self, answer: &str) -> Result<()> {
        let Some(Goal { plan, .. }) = self.goal().filter(|_| self.thread.view.manifest != self.notes.delivered) else {
            return Ok(());
        };
        let conversation = &self.request.journal.conversation;
        let before = match self.agent.store.manifest(conversation, self.notes.delivered.as_ref()).await {
            Err(StoreError::Missing(_)) => Manifest::new(),
            before => before?,
        };
        let mut files = Vec::new();
        for (path, entry) in self.workspace().manifest().await? {
            let is_known = before.get(&path).is_some_and(|old| old.blob == entry.blob)
                || uploads(&self.history).chain(&self.notes.files).any(|file| file.blob == entry.blob);
            let Ok(file) = outgoing_file(&path, entry, self.agent.settings.limits.file_bytes) else { continue };
            if !is_known && (plan.names_file(&path) || names_file(answer, &path)) {
                files.push(file);
            }
        }
        files.truncate(MAX_FILES);
        self.notes.files.extend(files);
        Ok(())
    }
}

/// An answer that lists a whole project must not flood the chat.
const MAX_FILES: usize = 10;
