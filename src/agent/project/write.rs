//! Writing files in a project: each beside its place first, then all renamed.

use super::{Root, check_regular, explain, is_missing, or_here};
use crate::chat::fresh_id;
use anyhow::{Context, Result, anyhow, ensure};
use cap_std::fs::{Dir, Metadata, OpenOptions};
use serde::{Deserialize, Serialize};
use std::{
    fs::File,
    io::{self, Write},
    path::{Component, Path, PathBuf},
    time::{Duration, UNIX_EPOCH},
};

/// Where a write lands, and what was there when it was planned.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Destination {
    /// With its links followed.
    pub path: String,
    /// The size and the time of its last change. `None`: there is no such file.
    stamp: Option<(u64, Duration)>,
}

impl Destination {
    pub fn check_unchanged(&self, now: Option<&Self>) -> Result<()> {
        ensure!(
            now == Some(self),
            "{} was changed meanwhile, so nothing was written. Read it again, then make the change again",
            self.path
        );
        Ok(())
    }
}

/// New content under a name of its own. It is deleted unless it has been renamed.
struct Staged<'a> {
    dir: &'a Dir,
    path: PathBuf,
}

impl Drop for Staged<'_> {
    fn drop(&mut self) {
        let _ = self.dir.remove_file(&self.path);
    }
}

impl Root {
    pub fn destination(&self, path: &str) -> Result<Destination> {
        ensure!(!path.is_empty(), "The path needs a file name");
        let is_there = |part: &&str| !self.0.symlink_metadata(or_here(part)).is_err_and(|error| is_missing(&error));
        let existing = Path::new(path).ancestors().filter_map(Path::to_str).find(is_there).unwrap_or_default();
        let real = self.0.canonicalize(or_here(existing)).map_err(|error| match is_missing(&error) {
            true => anyhow!("{existing} is a link to nothing. Write to the path that it names"),
            false => explain(path, error),
        })?;
        let (found, rest) = (self.0.metadata(&real)?, &path[existing.len()..]);
        let stamp = if rest.is_empty() {
            check_regular(path, &found)?;
            ensure!(!found.permissions().readonly(), "{path} is read-only");
            Some((found.len(), found.modified()?.into_std().duration_since(UNIX_EPOCH).unwrap_or_default()))
        } else {
            ensure!(found.is_dir(), "{existing} is a file, not a folder");
            None
        };
        let parts = real.components().chain(Path::new(rest).components()).filter_map(|part| match part {
            Component::Normal(name) => Some(name.to_str()),
            _ => None,
        });
        let parts: Vec<_> = parts.collect::<Option<_>>().context("The link leads to a name that is not UTF-8")?;
        Ok(Destination { path: parts.join("/"), stamp })
    }

    /// Writes nothing if one of the files has changed since its write was planned.
    pub fn write_all(&self, files: &[(Destination, Vec<u8>)]) -> Result<()> {
        let mut staged = Vec::new();
        for (destination, content) in files {
            let path = &destination.path;
            destination.check_unchanged(self.destination(path).ok().as_ref())?;
            staged
                .push(self.stage(path, content).with_context(|| format!("Cannot write {path}. Nothing was written"))?);
        }
        for (done, (file, (Destination { path, .. }, _))) in staged.iter().zip(files).enumerate() {
            let renamed = self.0.rename(&file.path, &self.0, path);
            renamed.with_context(|| format!("Cannot replace {path}. The {done} files before it were written"))?;
            // Makes the new name last, on the systems that can.
            let _ = self.0.open(or_here(folder_of(path))).and_then(|folder| folder.sync_all());
        }
        Ok(())
    }

    fn stage(&self, path: &str, content: &[u8]) -> io::Result<Staged<'_>> {
        self.0.create_dir_all(folder_of(path))?;
        let name = format!(".goalpost-{}.tmp", fresh_id());
        let staged = Staged { dir: &self.0, path: Path::new(path).with_file_name(name) };
        let mut file = self.0.open_with(&staged.path, OpenOptions::new().write(true).create_new(true))?.into_std();
        if let Ok(old) = self.0.metadata(path) {
            inherit(&file, &old)?;
        }
        file.write_all(content)?;
        file.sync_all()?;
        Ok(staged)
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn inherit(file: &File, old: &Metadata) -> io::Result<()> {
    #[cfg(unix)]
    {
        use cap_std::fs::MetadataExt;
        use std::os::unix::fs::{PermissionsExt, fchown};
        // Only root may give a file away, and only a group's members may give it to that group.
        let _ = fchown(file, Some(old.uid()), Some(old.gid())).or_else(|_| fchown(file, None, Some(old.gid())));
        // As any write does, this drops the set-user-id and set-group-id bits.
        file.set_permissions(std::fs::Permissions::from_mode(old.mode() & 0o777))
    }
    #[cfg(not(unix))]
    file.set_permissions(old.permissions().into_std(file)?)
}
