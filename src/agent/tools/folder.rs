//! A workspace as a real folder, for the shell. It is a cache: the manifest is the truth before and after.

use crate::{
    agent::workspace::{Workspace, check_quota, normalise},
    config::ToolSettings,
    store::{GatewayThread, Manifest, ManifestEntry, blob_id, blob_id_of},
};
use anyhow::{Result, ensure};
use futures_util::TryStreamExt;
use std::{
    fs,
    io::{ErrorKind, Read, Seek},
    path::{Path, PathBuf},
};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio_util::io::ReaderStream;
use walkdir::{DirEntry, WalkDir};

const READ_BYTES: usize = 256 << 10;

#[derive(Clone)]
pub struct Folder(PathBuf);

/// What a command left behind.
pub struct Contents {
    pub manifest: Manifest,
    /// Links, devices, and files whose names a manifest cannot hold.
    pub skipped: usize,
}

impl Folder {
    pub fn of(workspaces: &Path, thread: &GatewayThread) -> Self {
        // An imported thread's id can be any text.
        Self(workspaces.join(&blob_id(thread.id.as_bytes())[..32]))
    }

    /// A second copy of the same workspace.
    pub fn beside(&self, name: &str) -> Self {
        Self(self.0.with_extension(name))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    async fn blocking<T: Send + 'static>(&self, work: impl FnOnce(&Path) -> Result<T> + Send + 'static) -> Result<T> {
        let root = self.0.clone();
        tokio::task::spawn_blocking(move || work(&root)).await?
    }

    pub async fn remove(&self) -> Result<()> {
        self.blocking(|root| {
            unlock(root);
            match fs::remove_dir_all(root) {
                Err(error) if error.kind() != ErrorKind::NotFound => Err(error.into()),
                _ => Ok(()),
            }
        })
        .await
    }

    /// Makes the folder hold exactly the manifest's files.
    pub async fn fill(&self, workspace: &Workspace<'_>, manifest: &Manifest) -> Result<()> {
        let wanted = manifest.clone();
        for (path, entry) in self.blocking(|root| prune(root, wanted)).await? {
            let Some(stored) = workspace.open(&entry.blob).await? else { continue };
            let create = move |root: &Path| {
                let file = root.join(path);
                fs::create_dir_all(file.parent().unwrap_or(root))?;
                Ok(fs::File::create(file)?)
            };
            let mut file = tokio::fs::File::from_std(self.blocking(create).await?);
            let mut chunks = stored.stream();
            while let Some(chunk) = chunks.try_next().await? {
                file.write_all(&chunk).await?;
            }
            file.flush().await?;
        }
        Ok(())
    }

    pub async fn check_quota(&self, limits: &ToolSettings) -> Result<()> {
        let limits = limits.clone();
        self.blocking(move |root| {
            let (mut files, mut folders, mut bytes) = (0, 0, 0u64);
            // The command may still be running, so an entry can vanish.
            for metadata in WalkDir::new(root).min_depth(1).into_iter().flatten().flat_map(|entry| entry.metadata()) {
                if metadata.is_dir() {
                    folders += 1;
                } else {
                    (files, bytes) = (files + 1, bytes.saturating_add(metadata.len()));
                }
                check_quota(&limits, files.max(folders), bytes)?;
            }
            Ok(())
        })
        .await
    }

    /// Stores the files that differ from `before`, one at a time.
    pub async fn read_back(&self, workspace: &Workspace<'_>, before: &Manifest) -> Result<Contents> {
        let list = |root: &Path| {
            let entries = WalkDir::new(root).into_iter().collect::<Result<Vec<_>, _>>()?;
            let others = entries.iter().filter(|entry| !entry.file_type().is_dir());
            Ok(others.map(|entry| keepable(root, entry)).collect::<Vec<_>>())
        };
        let mut writer = workspace.writer();
        let mut contents = Contents { manifest: Manifest::new(), skipped: 0 };
        for path in self.blocking(list).await? {
            let Some(path) = path else {
                contents.skipped += 1;
                continue;
            };
            let (name, known, limit) = (path.clone(), before.get(&path).cloned(), workspace.limits.workspace_bytes);
            let look = move |root: &Path| {
                let mut file = open(root, &name)?;
                ensure!(file.metadata()?.len() <= limit, "{name} is too large");
                let unchanged = known.filter(|known| holds(known, &file));
                file.rewind()?;
                Ok((unchanged, file))
            };
            let entry = match self.blocking(look).await? {
                (Some(unchanged), _) => unchanged,
                (None, file) => {
                    let content = tokio::fs::File::from_std(file).take(limit);
                    writer.save(ReaderStream::with_capacity(content, READ_BYTES)).await??
                }
            };
            contents.manifest.insert(path, entry);
        }
        Ok(contents)
    }
}

fn holds(entry: &ManifestEntry, file: &fs::File) -> bool {
    file.metadata().is_ok_and(|metadata| metadata.len() == entry.size)
        && blob_id_of(file.take(entry.size)).is_ok_and(|id| id == entry.blob)
}

/// The manifest's path for a regular file.
fn keepable(root: &Path, entry: &DirEntry) -> Option<String> {
    let path = entry.path().strip_prefix(root).ok()?.to_str()?;
    normalise(path).ok().filter(|normal| normal == path && entry.file_type().is_file())
}

/// Deletes all but folders and the files that are right already, and returns the files that are missing.
fn prune(root: &Path, mut wanted: Manifest) -> Result<Manifest> {
    fs::create_dir_all(root)?;
    unlock(root);
    for entry in WalkDir::new(root).min_depth(1).contents_first(true) {
        let entry = entry?;
        if entry.file_type().is_dir() {
            let path = entry.path().strip_prefix(root)?.to_string_lossy();
            if wanted.contains_key(&*path) {
                fs::remove_dir_all(entry.path())?;
            }
            continue;
        }
        let is_right = |path: &String| {
            wanted.get(path).is_some_and(|known| open(root, path).is_ok_and(|file| holds(known, &file)))
        };
        match keepable(root, &entry).filter(is_right) {
            Some(path) => drop(wanted.remove(&path)),
            None => fs::remove_file(entry.path())?,
        }
    }
    Ok(wanted)
}

/// Gives us back the folders that a command closed. What stays closed fails where it is next used.
#[cfg(unix)]
fn unlock(root: &Path) {
    use std::os::unix::fs::PermissionsExt;
    let mut folders = vec![root.to_owned()];
    while let Some(folder) = folders.pop() {
        let _ = fs::set_permissions(&folder, fs::Permissions::from_mode(0o700));
        let entries = fs::read_dir(folder).into_iter().flatten().flatten();
        folders.extend(
            entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir())).map(|entry| entry.path()),
        );
    }
}

#[cfg(not(unix))]
fn unlock(_root: &Path) {}

fn open(root: &Path, path: &str) -> Result<fs::File> {
    let expected = root.canonicalize()?.join(path);
    let file = fs::File::open(&expected)?;
    // A dying process of the sandbox could have put a link there since the folder was listed.
    #[cfg(target_os = "linux")]
    if let Ok(opened) = fs::read_link(format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(&file))) {
        ensure!(opened == expected, "{path} changed while it was read");
    }
    Ok(file)
}
