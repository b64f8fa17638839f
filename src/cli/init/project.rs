//! A project: its table in the settings, and its checks.

use super::choices::read;
use crate::{
    cli::{doctor, output::say},
    config::Home,
    i18n::{Lang, t},
};
use anyhow::Result;
use std::path::{self, Path};
use toml::{Table, Value};

pub struct ProjectChoice {
    /// As it was typed.
    pub folder: String,
    pub name: Option<String>,
}

impl ProjectChoice {
    /// Gives the table, if it works.
    pub fn check(&self, home: &Home, is_live: bool, lang: Lang) -> Result<String> {
        let name = self.name.clone().unwrap_or_else(|| usual_name(&self.folder));
        let is_whole = self.folder.starts_with('$') || Path::new(&self.folder).starts_with("~");
        // The server may be started in another folder.
        let folder = if is_whole { self.folder.clone() } else { path::absolute(&self.folder)?.display().to_string() };
        let nest = |key: &str, value: Value| Table::from_iter([(key.to_owned(), value)]);
        let table = nest("projects", nest(&name, nest("path", folder.into()).into()).into()).to_string();
        let settings = read(&table)?;
        settings.check_folders(home)?;
        if let Some(project) = settings.projects.get(&name).filter(|_| is_live) {
            let path = doctor::try_folder(&project.path.real, lang)?;
            say(&t!(lang, "cli-init-project-found", name = name.as_str(), path = path));
        }
        Ok(table)
    }
}

/// The folder's own, with a dash for each gap between its words.
pub fn usual_name(folder: &str) -> String {
    let folder = Path::new(folder).canonicalize().unwrap_or_else(|_| folder.into());
    let name = folder.file_name().unwrap_or_default().to_string_lossy();
    let words: Vec<_> =
        name.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    if words.is_empty() { "main".to_owned() } else { words.join("-") }
}
