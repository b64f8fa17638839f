//! What a call wants to write. Tools only say so; here it is approved where it must be, and committed together.

use super::{
    project::{Destination, Root},
    run::Runner,
    tools::Output,
    workspace::{Location, Workspace, put},
};
use crate::{
    access::Ruling,
    chat::*,
    config::scrub,
    gateway::Ending,
    store::{self, ManifestEntry, reserve_memory},
};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};
use std::{path::PathBuf, time::Instant};

/// What a call is known to change outside the store.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Stakes {
    Nothing,
    ProjectFiles,
    /// Hooks and configuration there are run by whoever next uses git.
    GitFolder,
}

#[derive(Serialize, Deserialize)]
enum Target {
    Stored(String),
    Project(Destination),
}

/// A call's writes, and the result that it has once they are made.
#[derive(Serialize, Deserialize)]
pub struct Writes<Content> {
    pub stakes: Stakes,
    /// The project's, when they were planned. A reload can change it.
    folder: Option<PathBuf>,
    text: String,
    files: Vec<(Target, Content)>,
}

/// Kept while they wait for an approval. A script that ran again could write something else.
pub type Held = Writes<ManifestEntry>;
type Planned = Writes<Vec<u8>>;

impl Runner<'_> {
    /// An approval of the call alone is not enough: its arguments do not show which files it writes.
    pub async fn write(
        &mut self,
        mut call: ToolCall,
        output: Output,
        started: Instant,
    ) -> store::Result<Option<Ending>> {
        let planned = match plan(&self.workspace(), output).await {
            Ok(planned) => planned,
            Err(error) => return self.fail(call, &error, started).await,
        };
        if planned.stakes != Stakes::Nothing {
            match self.rule_on(&call.name, planned.stakes).await? {
                Ruling::Allowed => {}
                Ruling::NeedsApproval(approver) => {
                    let workspace = self.workspace();
                    let names: Vec<_> = planned.files.iter().map(|(target, _)| name(&workspace, target)).collect();
                    let held = match hold(&workspace, planned).await {
                        Ok(held) => held,
                        Err(error) => return self.fail(call, &error, started).await,
                    };
                    (self.notes.has_begun, self.notes.held) = (false, Some(held));
                    call.arguments[WRITES_ARGUMENT] = names.into();
                    return self.ask(call, approver);
                }
                Ruling::Refused(reason) => return self.refuse(call, reason).await,
            }
        }
        self.make(call, planned, started).await
    }

    /// Makes the writes that have been approved.
    pub async fn release(&mut self, call: ToolCall, held: Held) -> store::Result<Option<Ending>> {
        let (started, bytes) = (Instant::now(), held.files.iter().map(|(_, entry)| entry.size).sum::<u64>());
        let _share = reserve_memory(bytes).await;
        let loaded = load(&self.workspace(), held).await;
        match loaded {
            Ok(planned) => self.make(call, planned, started).await,
            Err(error) => self.fail(call, &error, started).await,
        }
    }

    async fn make(&mut self, call: ToolCall, planned: Planned, started: Instant) -> store::Result<Option<Ending>> {
        if planned.stakes != Stakes::Nothing {
            self.notes.has_begun = true;
            self.save_notes().await?;
        }
        let output = commit(&self.workspace(), planned).await.or_else(|error| self.report(&error))?;
        self.settle(call, output, started.elapsed(), None).await.map(|()| None)
    }

    async fn fail(&mut self, call: ToolCall, error: &anyhow::Error, started: Instant) -> store::Result<Option<Ending>> {
        let output = self.report(error)?;
        self.settle(call, output, started.elapsed(), None).await.map(|()| None)
    }
}

async fn plan(workspace: &Workspace<'_>, Output { text, writes, sources, .. }: Output) -> Result<Planned> {
    let (folder, text) = (workspace.thread.project.as_ref().map(|it| it.folder.clone()), scrub(&text).into_owned());
    let mut planned = Planned { stakes: Stakes::Nothing, folder, text, files: Vec::new() };
    for (path, content) in writes {
        let target = match workspace.locate(&path)? {
            Location::Stored(path) => Target::Stored(path),
            Location::Project(project, path) => {
                let is_named_git = is_under_git(&path);
                let destination = Root::with(project, move |root| root.destination(&path)).await?;
                if let Some(source) = sources.iter().find(|source| source.path == destination.path) {
                    source.check_unchanged(Some(&destination))?;
                }
                let is_git = is_named_git || is_under_git(&destination.path);
                planned.stakes = planned.stakes.max(if is_git { Stakes::GitFolder } else { Stakes::ProjectFiles });
                Target::Project(destination)
            }
        };
        planned.files.push((target, content));
    }
    Ok(planned)
}

/// As a file system reads names that ignores case, and dots and spaces at their ends.
fn is_under_git(path: &str) -> bool {
    path.split('/').any(|part| part.trim_end_matches(['.', ' ']).eq_ignore_ascii_case(".git"))
}

fn name(workspace: &Workspace<'_>, target: &Target) -> String {
    match target {
        Target::Stored(path) => workspace.shown(path),
        Target::Project(destination) => destination.path.clone(),
    }
}

async fn hold(workspace: &Workspace<'_>, Writes { stakes, folder, text, files }: Planned) -> Result<Held> {
    let (mut held, mut writer) = (Held { stakes, folder, text, files: Vec::new() }, workspace.writer());
    for (target, content) in files {
        held.files.push((target, put(&mut writer, content).await?));
    }
    Ok(held)
}

async fn load(workspace: &Workspace<'_>, Writes { stakes, folder, text, files }: Held) -> Result<Planned> {
    ensure!(
        folder.as_ref() == workspace.thread.project.as_ref().map(|project| &project.folder),
        "The project has been given another folder since this was asked, so nothing was written. Tell the user"
    );
    let mut planned = Planned { stakes, folder, text, files: Vec::new() };
    for (target, entry) in files {
        let file =
            workspace.open(&entry.blob).await?.context("Nothing was written: the content is no longer stored")?;
        planned.files.push((target, file.read_reserved().await?));
    }
    Ok(planned)
}

async fn commit(workspace: &Workspace<'_>, Writes { text, files, .. }: Planned) -> Result<Output> {
    let (mut stored, mut real) = (Vec::new(), Vec::new());
    for (target, content) in files {
        match target {
            Target::Stored(path) => stored.push((path, content)),
            Target::Project(destination) => real.push((destination, content)),
        }
    }
    // These first: they take effect only with the result, so a failure after them changes nothing.
    let manifest = if stored.is_empty() { None } else { Some(workspace.store_all(stored).await?) };
    let written: Vec<_> = real.iter().map(|(destination, _)| destination.path.clone()).collect();
    if let Some(project) = workspace.thread.project.as_ref().filter(|_| !written.is_empty()) {
        Root::with(project, move |root| root.write_all(&real)).await?;
    }
    Ok(Output { manifest, written, ..text.into() })
}
