//! A folder inside another as a root of its own, and what tells whether its files have changed.

use super::{Root, explain, is_missing};
use anyhow::Result;
use cap_std::{ambient_authority, fs::Dir};
use std::{io, path::Path, time::SystemTime};

impl Root {
    /// Through any links on the way, so it is only for a path that no command can change.
    pub fn follow(folder: &Path) -> io::Result<Self> {
        Dir::open_ambient_dir(folder, ambient_authority()).map(Self)
    }

    pub fn enter(&self, folder: &str) -> io::Result<Self> {
        self.0.open_dir(folder).map(Self)
    }

    /// Of up to `most` of its entries, in order.
    pub fn names(&self, most: usize) -> io::Result<Vec<String>> {
        let entries = self.0.entries()?.flatten().take(most);
        let mut names: Vec<_> = entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
        names.sort();
        Ok(names)
    }

    /// A file's size and time. `None` if there is no such file.
    pub fn stamp(&self, path: &str) -> Result<Option<(u64, SystemTime)>> {
        match self.0.metadata(path) {
            Ok(metadata) => Ok(Some((metadata.len(), metadata.modified()?.into_std()))),
            Err(error) if is_missing(&error) => Ok(None),
            Err(error) => Err(explain(path, error)),
        }
    }
}
