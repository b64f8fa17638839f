//! The folder that holds the settings, the database and the workspaces.

use super::{Secret, Settings, values::environment};
use crate::{chat::fresh_id, text::decode_typed};
use anyhow::{Context, Result, anyhow};
use std::{
    fs::{self, DirBuilder, File, TryLockError},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

/// Its methods block, and belong to start-up and subcommands.
#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    pub fn locate() -> Result<Self> {
        let chosen = environment("GOALPOST_HOME").map(PathBuf::from);
        let path = chosen.or_else(|| Some(dirs::data_dir()?.join("goalpost")));
        Self::at(path.context("this system has no data folder; set GOALPOST_HOME")?)
    }

    pub fn at(path: PathBuf) -> Result<Self> {
        let mut builder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
        builder.recursive(true).create(&path).with_context(|| {
            format!("cannot create {}; set GOALPOST_HOME to a folder that you can write to", path.display())
        })?;
        Ok(Self(std::path::absolute(path)?))
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.0.join(name)
    }

    pub fn settings_file(&self) -> PathBuf {
        self.file("goalpost.toml")
    }

    /// Empty if there is no file.
    pub fn read_settings(&self) -> Result<String> {
        let path = self.settings_file();
        let bytes = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => Vec::new(),
            read => read.with_context(|| format!("cannot read {}", path.display()))?,
        };
        decode_typed(&bytes).with_context(|| path.display().to_string())
    }

    /// Copies the settings file byte for byte, whatever is wrong with it, and gives the copy's path.
    pub fn keep_old_settings(&self) -> Result<PathBuf> {
        let (path, kept) = (self.settings_file(), self.file("goalpost.toml.old"));
        replace(&kept, &fs::read(&path).with_context(|| format!("cannot read {}", path.display()))?)?;
        Ok(kept)
    }

    pub fn database_file(&self) -> PathBuf {
        self.file("goalpost.db")
    }

    /// The home's lock, held until the file is dropped; `None` if another process has it.
    pub fn try_lock(&self) -> Result<Option<File>> {
        let path = self.file("lock");
        let file = File::create(&path).with_context(|| format!("cannot write to {}", path.display()))?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(TryLockError::WouldBlock) => Ok(None),
            Err(TryLockError::Error(error)) => Err(anyhow!("cannot lock {}: {error}", path.display())),
        }
    }

    /// The API's token: the configured one, or else one that is made once and kept here.
    pub fn api_token(&self, settings: &Settings) -> Result<Secret> {
        if let Some(token) = &settings.server.token {
            return Ok(token.clone());
        }
        self.kept_id("api-token").map(Secret::new)
    }

    /// Tells this home from those of other replicas.
    pub fn host_id(&self) -> Result<String> {
        self.kept_id("host-id")
    }

    /// Random, and made at its first use.
    fn kept_id(&self, name: &str) -> Result<String> {
        let path = self.file(name);
        if let Some(kept) = fs::read_to_string(&path).ok().filter(|kept| !kept.trim().is_empty()) {
            return Ok(kept.trim().to_owned());
        }
        let id = format!("{}{}", fresh_id(), fresh_id()).replace('-', "");
        write_private(&path, &id).map(|()| id)
    }
}

/// Replaces `path` in one step with a file that only its owner can read.
pub fn write_private(path: &Path, content: &str) -> Result<()> {
    replace(path, content.as_bytes())
}

fn replace(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let mut file = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(Path::new(".")))?;
        file.write_all(content)?;
        file.as_file().sync_all()?;
        file.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
