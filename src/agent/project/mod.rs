//! A project's folder. Every path is opened beneath a handle on it, so neither `..` nor a link leads out.

mod named;
mod nested;
mod walk;
mod write;

pub use named::{changed_since, goal_files};
pub use write::Destination;

use super::workspace::normalise;
use crate::store::ThreadProject;
use anyhow::{Context, Error, Result, anyhow, ensure};
use cap_std::{
    ambient_authority,
    fs::{Dir, DirEntry, Metadata, OpenOptions},
};
use std::{
    io::{self, ErrorKind, Read},
    path::Path,
};

const LISTED_ENTRIES: usize = 300;

/// Its methods block. They take paths as [`normalise`] writes them.
pub struct Root(Dir);

/// A path as the model or a compiler wrote it, from the project's folder.
pub fn relative(project: &ThreadProject, written: &str) -> Result<String> {
    let inside = Path::new(written.trim()).strip_prefix(&project.folder).ok().and_then(Path::to_str);
    normalise(inside.unwrap_or(written))
}

impl Root {
    /// Does `work` off the runtime's threads.
    pub async fn with<T: Send + 'static>(
        project: &ThreadProject,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let folder = project.folder.clone();
        let open = move || Self::open(&folder).context("The project's folder cannot be opened. Tell the user");
        tokio::task::spawn_blocking(move || work(&open()?)).await?
    }

    pub fn open(folder: &Path) -> Result<Self> {
        // A command in a project above this one could have put a link in its place.
        ensure!(folder.canonicalize()? == folder, "it has become a link since the settings were read; reload them");
        Ok(Self(Dir::open_ambient_dir(folder, ambient_authority())?))
    }

    /// Of a regular file, through links.
    fn metadata(&self, path: &str) -> Result<Metadata> {
        let metadata = self.0.metadata(or_here(path)).map_err(|error| explain(path, error))?;
        check_regular(path, &metadata).map(|()| metadata)
    }

    pub fn size(&self, path: &str) -> Result<u64> {
        Ok(self.metadata(path)?.len())
    }

    pub fn read(&self, path: &str, max_bytes: u64) -> Result<Vec<u8>> {
        let size = self.size(path)?;
        ensure!(size <= max_bytes, "{path} has {size} bytes, and the limit is {max_bytes}");
        let mut options = OpenOptions::new();
        // It may have become a pipe since, and opening that would wait for a writer.
        #[cfg(unix)]
        cap_std::fs::OpenOptionsExt::custom_flags(&mut options, rustix::fs::OFlags::NONBLOCK.bits().cast_signed());
        let file = self.0.open_with(path, options.read(true)).map_err(|error| explain(path, error))?;
        check_regular(path, &file.metadata()?)?;
        let mut content = Vec::with_capacity(usize::try_from(size)?);
        file.take(size).read_to_end(&mut content).map_err(|error| explain(path, error))?;
        Ok(content)
    }

    /// One folder's entries, a line each. A large folder is not read to its end.
    pub fn list(&self, folder: &str) -> Result<Vec<String>> {
        if let Ok(size) = self.size(folder) {
            return Ok(vec![format!("{folder} ({size} bytes)")]);
        }
        let mut entries = self.0.read_dir(or_here(folder)).map_err(|error| explain(folder, error))?.flatten();
        let describe = |entry: DirEntry| self.describe(folder, &entry);
        let mut lines: Vec<_> = entries.by_ref().take(LISTED_ENTRIES).map(describe).collect();
        lines.sort();
        if entries.next().is_some() {
            lines.push(format!("[Only {LISTED_ENTRIES} of its entries are shown. search_files finds others by name.]"));
        }
        Ok(lines)
    }

    fn describe(&self, folder: &str, entry: &DirEntry) -> String {
        let path = join(folder, &entry.file_name().to_string_lossy());
        match entry.metadata() {
            Ok(found) if found.is_dir() => format!("{path}/"),
            Ok(found) if found.is_file() => format!("{path} ({} bytes)", found.len()),
            Ok(found) if found.is_symlink() => {
                format!("{path} -> {}", self.0.read_link_contents(&path).unwrap_or_default().display())
            }
            _ => format!("{path} (not a regular file)"),
        }
    }
}

fn check_regular(path: &str, metadata: &Metadata) -> Result<()> {
    ensure!(!metadata.is_dir(), "{} is a folder. list_files shows what it holds", or_here(path));
    ensure!(metadata.is_file(), "{path} is a pipe, a socket or a device, not a regular file");
    Ok(())
}

fn or_here(path: &str) -> &str {
    if path.is_empty() { "." } else { path }
}

fn join(folder: &str, name: &str) -> String {
    if folder.is_empty() { name.to_owned() } else { format!("{folder}/{name}") }
}

fn is_missing(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn explain(path: &str, error: io::Error) -> Error {
    if is_missing(&error) {
        anyhow!("There is no file {path}. list_files shows what there is")
    } else if error.kind() == ErrorKind::PermissionDenied && error.raw_os_error().is_none() {
        // Only cap-std's own refusal has no number.
        anyhow!("{path} goes through a link that is absolute or leads outside the workspace, and is not followed")
    } else {
        Error::from(error).context(format!("Cannot use {path}"))
    }
}
