//! The files that a goal asks for reach the user in their last version, whether or not the model remembers to send them.

use super::{project::goal_files, run::Runner, tools::outgoing_file};
use crate::{
    chat::*,
    gateway::Notice,
    store::{Manifest, Result, StoreError},
};

/// An answer that lists a whole project must not flood the chat.
const MAX_MENTIONED_FILES: usize = 10;
/// One name may fit a file in every folder.
const MAX_ASKED_FILES: usize = 100;

impl Runner<'_> {
    /// Those that the goal or the answer names, and those that were sent before, if they have changed.
    pub async fn add_deliverables(&mut self, answer: &str) -> Result<()> {
        // Another person's run may change the goal's files too.
        let Some(goal) = self.thread.pursued_goal().cloned() else { return Ok(()) };
        let known: Vec<_> = goal.work.files.iter().map(|deliverable| deliverable.file.clone()).collect();
        let mut paths: Vec<_> = known.iter().chain(&self.notes.files).filter_map(|file| file.source.clone()).collect();
        let mut named = match self.goal() {
            Some(_) => self.named_stored_files(&goal.plan, answer).await?,
            None => Vec::new(),
        };
        // Not by the answer, which names every source file that it has changed.
        if let Some(project) = self.goal().and(self.thread.project.as_ref()) {
            named.extend(goal_files(project, &goal).await.unwrap_or_default());
        }
        named.retain(|path| !paths.contains(path));
        let (asked_for, mentioned): (Vec<_>, Vec<_>) = named.into_iter().partition(|path| goal.plan.names_file(path));
        let left_out =
            asked_for.len().saturating_sub(MAX_ASKED_FILES) + mentioned.len().saturating_sub(MAX_MENTIONED_FILES);
        if left_out > 0 {
            self.notice(Notice::FilesLeftOut(left_out));
        }
        paths.extend(asked_for.into_iter().take(MAX_ASKED_FILES));
        paths.extend(mentioned.into_iter().take(MAX_MENTIONED_FILES));
        for path in paths {
            let outgoing = outgoing_file(&self.workspace(), &path, self.agent.settings.limits.file_bytes).await;
            match outgoing {
                Ok(file) if self.notes.files.contains(&file) || known.contains(&file) => {}
                Ok(file) => {
                    self.notes.files.retain(|earlier| earlier.source != file.source);
                    self.notes.files.push(file);
                }
                Err(error) => drop(self.report(&error)?),
            }
        }
        Ok(())
    }

    async fn named_stored_files(&self, plan: &Plan, answer: &str) -> Result<Vec<String>> {
        let workspace = self.workspace();
        let mut files = workspace.manifest().await?;
        files.retain(|path, _| plan.names_file(path) || names_file(answer, path));
        if files.is_empty() {
            return Ok(Vec::new());
        }
        let before = match self.agent.store.manifest(workspace.conversation, self.notes.delivered.as_ref()).await {
            Err(StoreError::Missing(_)) => Manifest::new(),
            before => before?,
        };
        let uploads = workspace.uploads().await?;
        files.retain(|path, entry| {
            let is_new = before.get(path).is_none_or(|old| old.blob != entry.blob);
            (is_new || plan.names_file(path)) && uploads.iter().all(|upload| upload.blob != entry.blob)
        });
        Ok(files.keys().map(|path| workspace.shown(path)).collect())
    }
}
