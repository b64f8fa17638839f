//! A thread's files. They are a manifest in the store, so no path and no link can lead out of them.

use crate::{
    chat::{BlobId, ConversationId},
    config::ToolSettings,
    store::{self, FileWriter, Manifest, ManifestEntry, Store, StoredFile, Thread},
};
use anyhow::{Context, Result, bail, ensure};
use bytes::Bytes;
use futures_util::stream;
use std::convert::Infallible;

/// Where the sandbox shows the workspace, and so what a model may put before a path.
pub const MOUNT: &str = "/workspace";

const MAX_PATH_BYTES: usize = 1024;
const MAX_NAME_BYTES: usize = 255;

pub struct Workspace<'a> {
    pub store: &'a Store,
    pub conversation: &'a ConversationId,
    pub limits: &'a ToolSettings,
    pub thread: &'a Thread,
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

    pub async fn open(&self, blob: &BlobId) -> store::Result<Option<StoredFile>> {
        self.store.open_file(self.conversation, blob).await
    }

    pub fn writer(&self) -> FileWriter<'_> {
        self.store.file_writer(self.conversation, &self.thread.id)
    }

    pub async fn entry(&self, path: &str) -> Result<ManifestEntry> {
        let entry = self.manifest().await?.remove(&normalise(path)?);
        entry.with_context(|| format!("There is no file {path}. list_files shows what there is"))
    }

    /// With memory for one copy, its text.
    pub async fn read(&self, path: &str) -> Result<Bytes> {
        let file = self.open(&self.entry(path).await?.blob).await?;
        Ok(file.with_context(|| format!("{path} is no longer stored"))?.read(1).await?)
    }

    /// Returns the new manifest.
    pub async fn write(&self, path: &str, content: Vec<u8>) -> Result<BlobId> {
        let (path, mut manifest) = (normalise(path)?, self.manifest().await?);
        self.check_room(&manifest, &path, content.len() as u64)?;
        let mut writer = self.writer();
        manifest.insert(path, put(&mut writer, content).await?);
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
