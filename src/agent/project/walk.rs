//! The files under a folder, as ripgrep would pick them. Its own walker opens paths by name, so only its rules are used.

use super::{Root, explain, is_missing, join, or_here};
use crate::agent::workspace::normalise;
use anyhow::Result;
use cap_std::fs::{DirEntry, FileType};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use std::{io, path::Path};

/// A later one goes before an earlier.
const IGNORE_FILES: [&str; 3] = [".git/info/exclude", ".gitignore", ".ignore"];
const MAX_IGNORE_BYTES: u64 = 1 << 20;

struct Walk<'a> {
    root: &'a Root,
    /// Of each folder on the way here, the outermost first.
    rules: Vec<(String, Gitignore)>,
    found: Vec<String>,
    most: usize,
}

impl Root {
    /// Without `.git`, links and what is ignored, unless `start` names it. It stops at `most`.
    pub fn paths(&self, start: &str, most: usize) -> Result<Vec<String>> {
        match self.0.metadata(or_here(start)) {
            Err(error) if is_missing(&error) => return Ok(Vec::new()),
            Err(error) => return Err(explain(start, error)),
            Ok(found) if !found.is_dir() => return Ok(vec![start.to_owned()]),
            Ok(_) => {}
        }
        let above = Path::new(start).ancestors().skip(1).filter_map(Path::to_str);
        let mut rules: Vec<_> = above.map(|folder| (folder.to_owned(), self.rules_in(folder))).collect();
        rules.reverse();
        let mut walk = Walk { root: self, rules, found: Vec::new(), most };
        walk.enter(start).map_err(|error| explain(start, error))?;
        Ok(walk.found)
    }

    fn rules_in(&self, folder: &str) -> Gitignore {
        let mut builder = GitignoreBuilder::new(".");
        for name in IGNORE_FILES {
            let Ok(content) = self.read(&join(folder, name), MAX_IGNORE_BYTES) else { continue };
            for line in String::from_utf8_lossy(&content).trim_start_matches('\u{feff}').lines() {
                // Git too passes over a line that is no pattern.
                let _ = builder.add_line(None, line);
            }
        }
        builder.build().unwrap_or_else(|_| Gitignore::empty())
    }
}

impl Walk<'_> {
    fn enter(&mut self, folder: &str) -> io::Result<()> {
        let entries = self.root.0.read_dir(or_here(folder))?.flatten();
        let mut entries: Vec<_> = entries.filter_map(|entry| name_and_kind(&entry)).collect();
        entries.sort_by(|(one, _), (other, _)| one.cmp(other));
        self.rules.push((folder.to_owned(), self.root.rules_in(folder)));
        for (name, kind) in entries {
            if self.found.len() >= self.most {
                break;
            }
            let path = join(folder, &name);
            // No tool could name such a path. Its limit on length also bounds the depth here.
            let is_usable = normalise(&path).is_ok_and(|normal| normal == path);
            if name == ".git" || !is_usable || self.is_ignored(&path, kind.is_dir()) {
                continue;
            }
            // A folder that cannot be read is listed, so that the gap shows.
            if kind.is_file() || kind.is_dir() && self.enter(&path).is_err() {
                self.found.push(path);
            }
        }
        self.rules.pop();
        Ok(())
    }

    fn is_ignored(&self, path: &str, is_folder: bool) -> bool {
        let mut verdicts = self.rules.iter().rev().map(|(folder, rules)| {
            let within = path[folder.len()..].trim_start_matches('/');
            rules.matched(within, is_folder)
        });
        verdicts.find(|verdict| !verdict.is_none()).is_some_and(|verdict| verdict.is_ignore())
    }
}

fn name_and_kind(entry: &DirEntry) -> Option<(String, FileType)> {
    // Some file systems do not give the kind with the name.
    let listed = entry.file_type().ok().filter(|kind| *kind != FileType::unknown());
    let kind = listed.or_else(|| Some(entry.metadata().ok()?.file_type()))?;
    Some((entry.file_name().into_string().ok()?, kind))
}
