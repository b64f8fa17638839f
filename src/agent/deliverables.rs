//! The files that a goal asks for reach the user, whether or not the model remembers to send them.

use super::{project::goal_files, run::Runner, tools::outgoing_file};
use crate::{
    chat::*,
    store::{Manifest, Result, StoreError},
};

/// An answer that lists a whole project must not flood the chat.
const MAX_FILES: usize = 10;

impl Runner<'_> {
    /// Those that the goal or the answer names, if they are new to the user.
    pub async fn add_deliverables(&mut self, answer: &str) -> Result<()> {
        let Some(goal) = self.goal() else { return Ok(()) };
        let mut paths = self.new_stored_files(&goal.plan, answer).await?;
        // Not by the answer, which names every source file that it has changed.
        if let Some(project) = &self.thread.project {
            paths.extend(goal_files(project, goal).await.unwrap_or_default().into_iter().map(|(path, _)| path));
        }
        let most = self.notes.files.len() + MAX_FILES;
        for path in paths {
            if self.notes.files.len() == most {
                break;
            }
            let outgoing = outgoing_file(&self.workspace(), &path, self.agent.settings.limits.file_bytes).await;
            match outgoing {
                Ok(file) if self.was_sent(&file) => {}
                Ok(file) => self.notes.files.push(file),
                Err(error) => drop(self.report(&error)?),
            }
        }
        if self.thread.project.is_none() || self.notes.files.is_empty() {
            return Ok(());
        }
        let mut step = self.request.journal.step().await?;
        if let Some(project) = &mut step.thread(&self.thread.id).await?.project {
            self.notes.files.iter().for_each(|file| project.note_sent(file));
        }
        self.commit(step).await
    }

    fn was_sent(&self, file: &File) -> bool {
        self.notes.files.contains(file) || self.thread.project.as_ref().is_some_and(|project| project.has_sent(file))
    }

    async fn new_stored_files(&self, plan: &Plan, answer: &str) -> Result<Vec<String>> {
        if self.thread.view.manifest == self.notes.delivered {
            return Ok(Vec::new());
        }
        let workspace = self.workspace();
        let before = match self.agent.store.manifest(workspace.conversation, self.notes.delivered.as_ref()).await {
            Err(StoreError::Missing(_)) => Manifest::new(),
            before => before?,
        };
        let mut files = workspace.manifest().await?;
        files.retain(|path, entry| {
            let is_known = before.get(path).is_some_and(|old| old.blob == entry.blob)
                || uploads(&self.history).chain(&self.notes.files).any(|file| file.blob == entry.blob);
            !is_known && (plan.names_file(path) || names_file(answer, path))
        });
        Ok(files.keys().map(|path| workspace.shown(path)).collect())
    }
}
