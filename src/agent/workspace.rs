//! The files that tools see: the thread's own, which are a manifest in the store, and its project's, if it has one.

use super::project::{self, Destination, Root};
use crate::{
    chat::{BlobId, ConversationId, File, uploads},
    config::ToolSettings,
    store::{self, FileWriter, Manifest, ManifestEntry, Store, StoredFile, Thread, ThreadProject, reserve_memory},
};
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use futures_util::stream;
use std::convert::Infallible;

/// Where the sandbox shows the workspace, and so what a model may put before a path.
pub const MOUNT: &str = "/workspace";

/// Where a thread in a project sees its own files. No such folder is made there.
pub const CHAT_FOLDER: &str = ".chat";

pub const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

pub struct Workspace<'a> {
    pub store: &'a Store,
    pub conversation: &'a ConversationId,
    pub limits: &'a ToolSettings,
    pub thread: &'a Thread,
}

/// Where a path leads, and what it is called there.
pub enum Location<'a> {
    Stored(String),
    Project(&'a ThreadProject, String),
}

/// A path as the manifest writes it; empty for the workspace itself.
pub fn normalise(written: &str) -> Result<String> {
    let path = written.trim().replace('\\', "/");
    let outside = || format!("{written} is outside the workspace. Use a relative path, such as notes/plan.md");
    let relative = match path.strip_prefix(MOUNT) {
        Some(rest) if rest.is_empty() || rest.starts_with('/') => rest,
        _ if path.starts_with('/') && path != "/" => bail!(outside()),
        _ => &path,
    };
    let mut parts = Vec::new();
    for part in relative.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().with_context(outside)?),
            name => parts.push(name),
        }
    }
    ensure!(!path.contains(char::is_control), "A path cannot hold control characters");
    ensure!(
        path.len() <= MAX_PATH_BYTES && parts.iter().all(|name| name.len() <= MAX_NAME_BYTES),
        "The path is too long"
    );
    Ok(parts.join("/"))
}

pub fn is_within(path: &str, folder: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.starts_with('/'))
}

pub fn check_quota(limits: &ToolSettings, files: usize, bytes: u64) -> Result<()> {
    ensure!(files <= limits.workspace_files, "The workspace is over its quota of {} files", limits.workspace_files);
    ensure!(bytes <= limits.workspace_bytes, "The workspace is over its quota of {} bytes", limits.workspace_bytes);
    Ok(())
}

/// Saves content that is in memory already.
pub async fn put(writer: &mut FileWriter<'_>, content: Vec<u8>) -> Result<ManifestEntry> {
    let saved = writer.save(stream::iter([Ok::<_, Infallible>(Bytes::from(content))])).await?;
    saved.context("Nothing was written")
}

impl Workspace<'_> {
    pub async fn manifest(&self) -> store::Result<Manifest> {
        self.store.manifest(self.conversation, self.thread.view.manifest.as_ref()).await
    }

    /// What people have sent, oldest first, as far back as a file is known for theirs.
    pub async fn uploads(&self) -> store::Result<Vec<File>> {
        const ENTRIES: i64 = 1000;
        Ok(uploads(&self.store.last_entries(&self.thread.id, self.thread.view.head, ENTRIES).await?).cloned().collect())
    }

    pub async fn open(&self, blob: &BlobId) -> store::Result<Option<StoredFile>> {
        self.store.open_file(self.conversation, blob).await
    }

    pub fn writer(&self) -> FileWriter<'_> {
        self.store.file_writer(self.conversation, &self.thread.id)
    }

    /// A path in the form in which the model is shown it.
    pub fn canonical(&self, written: &str) -> Result<String> {
        self.thread.project.as_ref().map_or_else(|| normalise(written), |entered| project::relative(entered, written))
    }

    pub fn locate(&self, written: &str) -> Result<Location<'_>> {
        let path = self.canonical(written)?;
        Ok(match &self.thread.project {
            None => Location::Stored(path),
            Some(_) if path == CHAT_FOLDER => Location::Stored(String::new()),
            Some(_) if is_within(&path, CHAT_FOLDER) => Location::Stored(path[CHAT_FOLDER.len() + 1..].to_owned()),
            Some(project) => Location::Project(project, path),
        })
    }

    /// What the model calls a path of the manifest.
    pub fn shown(&self, stored: &str) -> String {
        if self.thread.project.is_some() { format!("{CHAT_FOLDER}/{stored}") } else { stored.to_owned() }
    }

    pub async fn entry(&self, stored: &str) -> Result<ManifestEntry> {
        let entry = self.manifest().await?.remove(stored);
        entry.with_context(|| format!("There is no file {}. list_files shows what there is", self.shown(stored)))
    }

    pub async fn size(&self, path: &str) -> Result<u64> {
        match self.locate(path)? {
            Location::Stored(path) => Ok(self.entry(&path).await?.size),
            Location::Project(project, path) => Root::with(project, move |root| root.size(&path)).await,
        }
    }

    /// With memory for one copy, its text.
    pub async fn read(&self, written: &str) -> Result<Bytes> {
        match self.locate(written)? {
            Location::Stored(path) => {
                let file = self.open(&self.entry(&path).await?.blob).await?;
                Ok(file.with_context(|| format!("{written} is no longer stored"))?.read(1).await?)
            }
            Location::Project(project, path) => {
                let (size, limit) = (self.size(written).await?, self.limits.workspace_bytes);
                let share = reserve_memory(if size > limit { 0 } else { size.saturating_mul(2) }).await;
                let content = Root::with(project, move |root| root.read(&path, limit)).await?;
                Ok(share.spent_on(content))
            }
        }
    }

    /// For a tool that may write the file back: with how it stood before the read, if it is a project's and writable.
    pub async fn read_stamped(&self, written: &str) -> Result<(Bytes, Option<Destination>)> {
        let source = match self.locate(written)? {
            Location::Stored(_) => None,
            Location::Project(project, path) => Root::with(project, move |root| root.destination(&path)).await.ok(),
        };
        Ok((self.read(written).await?, source))
    }

    /// Up to `most` of the files under `folder`, the thread's own first. Of a project's, those that it does not ignore.
    pub async fn paths(&self, folder: &str, most: usize) -> Result<Vec<String>> {
        let location = self.locate(folder)?;
        let mut paths = Vec::new();
        let (Location::Stored(folder) | Location::Project(_, folder)) = &location;
        if matches!(location, Location::Stored(_)) || folder.is_empty() {
            let stored = self.manifest().await?.into_keys().filter(|path| path == folder || is_within(path, folder));
            paths.extend(stored.take(most).map(|path| self.shown(&path)));
        }
        if let Location::Project(project, folder) = location {
            let room = most - paths.len();
            let real = Root::with(project, move |root| root.paths(&folder, room)).await?;
            paths.extend(real.into_iter().filter(|path| !is_within(path, CHAT_FOLDER)).take(room));
        }
        Ok(paths)
    }

    /// Saves files of the thread's own, all or none, and returns the new manifest.
    pub async fn store_all(&self, files: Vec<(String, Vec<u8>)>) -> Result<BlobId> {
        let (mut manifest, mut writer) = (self.manifest().await?, self.writer());
        for (path, content) in files {
            self.check_room(&manifest, &path, content.len() as u64)?;
            manifest.insert(path, put(&mut writer, content).await?);
        }
        Ok(writer.save_manifest(&manifest).await?)
    }

    pub fn check_room(&self, manifest: &Manifest, path: &str, size: u64) -> Result<()> {
        ensure!(!path.is_empty(), "The path needs a file name");
        let (mut files, mut bytes) = (1, size);
        for (other, entry) in manifest.iter().filter(|(other, _)| *other != path) {
            ensure!(!is_within(other, path), "{path} is a folder");
            ensure!(!is_within(path, other), "{other} is a file, not a folder");
            (files, bytes) = (files + 1, bytes + entry.size);
        }
        check_quota(self.limits, files, bytes).context("Nothing was written")
    }
}
