//! What a run leaves for the user: the files that it names, and a goal's diff.

use super::{changes::Snapshots, turn::Turn};
use crate::{
    agent::{CHAT_FOLDER, Root, Workspace, changed_since, goal_files, outgoing_file, put},
    chat::*,
    config::scrub,
    gateway::{Ending, Notice},
    store::Result,
};
use std::collections::HashSet;

/// An answer that lists a whole project must not flood the chat.
const MAX_FILES: usize = 10;
const MOST_LOOKED_AT: usize = 10_000;

impl Turn<'_> {
    /// Only in a git project.
    async fn snapshots(&self) -> Option<Snapshots> {
        Snapshots::of(&self.thread.project.as_ref()?.folder, &self.folders.own).await
    }

    /// Notes how the project stands before a goal's first run in it.
    pub(super) async fn note_baseline(&self) {
        if let Some(goal) = self.served_goal()
            && let Some(snapshots) = self.snapshots().await
            && let Err(error) = snapshots.begin(&goal.id).await
        {
            tracing::warn!("the goal will have no diff: {error:#}");
        }
    }

    pub(super) async fn hand_in(&mut self, ending: &Ending) -> Result<Vec<File>> {
        let (settings, journal) = (self.request.settings.now(), &self.request.journal);
        let project = self.agent.project_of(&self.thread);
        let thread = &mut self.thread.clone();
        thread.project = Some(project.clone());
        let workspace =
            Workspace { store: &journal.store, conversation: &journal.conversation, limits: &settings.tools, thread };
        let changes = self.note_changes(&workspace).await?;
        let Ending::Answered(Answer { text, .. }) = ending else { return Ok(Vec::new()) };

        let known: Vec<_> = self.served_goal().iter().flat_map(|goal| &goal.work.files).map(|it| &it.file).collect();
        let mut paths: Vec<_> = known.iter().filter_map(|file| file.source.clone()).collect();
        let most = paths.len() + MAX_FILES;
        if let Some(goal) = self.served_goal() {
            // The diff has those.
            let in_diff = |path: &String| changes.iter().any(|change| change.path == *path && !change.is_new);
            paths
                .extend(goal_files(&project, goal).await.unwrap_or_default().into_iter().filter(|path| !in_diff(path)));
        }
        // A project's files are the user's own already.
        if self.thread.project.is_none() {
            let (answer, since) = (text.clone(), self.record.prompted_at);
            let named = move |root: &Root| {
                let is_news = |path: &String| names_file(&answer, path) && changed_since(root, path, since);
                let paths = root.paths("", MOST_LOOKED_AT)?.into_iter().filter(|path| !path.starts_with(CHAT_FOLDER));
                Ok(paths.filter(is_news).collect::<Vec<_>>())
            };
            paths.extend(Root::with(&project, named).await.unwrap_or_default());
        }
        // The goal and the answer may both name a file, and one that was sent before.
        let mut listed = HashSet::new();
        paths.retain(|path| listed.insert(path.clone()));
        let (left_out, mut files) = (paths.len().saturating_sub(most), Vec::new());
        for path in paths.into_iter().take(most) {
            match outgoing_file(&workspace, &path, settings.limits.file_bytes).await {
                Ok(file) if files.contains(&file) || known.contains(&&file) => {}
                Ok(file) => files.push(file),
                Err(error) => tracing::debug!("a file is not sent: {error:#}"),
            }
        }
        self.notices.extend((left_out > 0).then_some(Notice::FilesLeftOut(left_out)));
        Ok(files)
    }

    /// The diff goes out with the goal's other files, when work on it stops.
    async fn note_changes(&self, workspace: &Workspace<'_>) -> Result<Vec<FileChange>> {
        let (Some(goal), journal) = (self.served_goal(), &self.request.journal) else { return Ok(Vec::new()) };
        let Some(snapshots) = self.snapshots().await else { return Ok(Vec::new()) };
        let compared = async {
            let (changes, patch) = snapshots.compare(&goal.id).await?;
            let Some(patch) = patch else { return anyhow::Ok((changes, None)) };
            let patch =
                String::from_utf8(patch).map_or_else(|raw| raw.into_bytes(), |text| scrub(&text).into_owned().into());
            let entry = put(&mut workspace.writer(), patch).await?;
            let (name, mime) = (DIFF_FILE.to_owned(), "text/x-diff".to_owned());
            Ok((changes, Some(File { blob: entry.blob, size: entry.size, name, mime, source: None })))
        };
        let Ok((changes, diff)) = compared.await.inspect_err(|error| tracing::warn!("the goal has no diff: {error:#}"))
        else {
            return Ok(Vec::new());
        };
        let mut step = journal.step().await?;
        if let Some(stored) = step.thread(&self.thread.id).await?.goal.as_mut().filter(|stored| stored.id == goal.id) {
            stored.work.note_changes(&changes, diff);
        }
        step.commit().await.map(|()| changes)
    }
}
