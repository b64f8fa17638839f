//! Finding the skills in one place. All of it blocks.

use super::{Skill, SkillFault, SkillManifest};
use crate::agent::project::Root;
use anyhow::{Error, Result};
use std::{
    io::{self, ErrorKind},
    path::PathBuf,
    sync::Arc,
    time::{Duration, SystemTime},
};

pub const PROJECT_FOLDER: &str = ".agents/skills";
pub const MANIFESTS: [&str; 3] = ["SKILL.md", "skill.md", "Skill.md"];
/// Their bodies are held in memory.
const MOST_SKILLS: usize = 200;
const MANIFEST_BYTES: u64 = 128 << 10;
const MOST_ENTRIES: usize = 1000;
/// A skill may lie in a folder for its category.
const MAX_DEPTH: usize = 2;
/// A file's time is coarse, so one this young could change again without showing it.
const SETTLING: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Source {
    /// `skills/` in the home.
    Home(PathBuf),
    /// A project's own folder.
    Project(PathBuf),
}

pub struct Found {
    /// Below the source's folder of skills.
    pub folder: String,
    /// Of its manifest, if that can be relied on.
    stamp: Option<(u64, SystemTime)>,
    pub skill: Result<Arc<Skill>, SkillFault>,
}

impl Source {
    pub fn path(&self, folder: &str) -> PathBuf {
        match self {
            Self::Home(skills) => skills.join(folder),
            Self::Project(project) => project.join(PROJECT_FOLDER).join(folder),
        }
    }

    /// The operator's links may lead anywhere, as installers make them. A project's must stay inside it.
    pub fn open(&self, folder: &str) -> Result<Root> {
        Ok(match self {
            Self::Home(_) => Root::follow(&self.path(folder))?,
            Self::Project(project) => {
                Root::open(project)?.enter(format!("{PROJECT_FOLDER}/{folder}").trim_end_matches('/'))?
            }
        })
    }

    /// Reads only the manifests that have changed since `earlier`.
    pub fn scan(&self, earlier: &[Found]) -> Vec<Found> {
        let mut scan = Scan { source: self, earlier, found: Vec::new() };
        scan.visit("", 0);
        scan.found
    }
}

struct Scan<'a> {
    source: &'a Source,
    earlier: &'a [Found],
    found: Vec<Found>,
}

impl Scan<'_> {
    fn visit(&mut self, folder: &str, depth: usize) {
        let before = self.found.len();
        let fault = match self.look_in(folder, depth) {
            Ok(()) if depth == 1 && self.found.len() == before => SkillFault::NoFile,
            Ok(()) => return,
            Err(error) => match error.downcast_ref::<io::Error>().map(io::Error::kind) {
                Some(ErrorKind::NotADirectory) => return,
                Some(ErrorKind::NotFound) if depth == 0 => return,
                _ => unreadable(error),
            },
        };
        self.found.push(Found { folder: folder.to_owned(), stamp: None, skill: Err(fault) });
    }

    fn look_in(&mut self, folder: &str, depth: usize) -> Result<()> {
        let root = self.source.open(folder)?;
        for file in MANIFESTS.into_iter().filter(|_| depth > 0) {
            if let Some(stamp) = root.stamp(file)? {
                self.take(&root, folder, file, stamp);
                return Ok(());
            }
        }
        // A cloned collection has a folder of that name.
        if depth < MAX_DEPTH || depth == MAX_DEPTH && folder.ends_with("/skills") {
            for name in root.names(MOST_ENTRIES)?.into_iter().filter(|name| !name.starts_with('.')) {
                self.visit(&if depth == 0 { name } else { format!("{folder}/{name}") }, depth + 1);
            }
        }
        Ok(())
    }

    fn take(&mut self, root: &Root, folder: &str, file: &str, stamp: (u64, SystemTime)) {
        let known = self.earlier.iter().find(|found| found.folder == folder && found.stamp == Some(stamp));
        let read = || -> Result<Arc<Skill>, SkillFault> {
            let content = root.read(file, MANIFEST_BYTES).map_err(unreadable)?;
            let manifest = SkillManifest::read(&content, folder.rsplit('/').next().unwrap_or(folder))?;
            Ok(Arc::new(Skill { manifest, source: self.source.clone(), folder: folder.to_owned() }))
        };
        let skill = match known {
            _ if self.found.len() >= MOST_SKILLS => Err(SkillFault::TooMany(MOST_SKILLS)),
            Some(known) => known.skill.clone(),
            None => read(),
        };
        // Mending a file's permissions does not change its time.
        let is_lasting = !matches!(skill, Err(SkillFault::Unreadable(_) | SkillFault::TooMany(_)));
        let stamp = (is_lasting && stamp.1.elapsed().is_ok_and(|age| age > SETTLING)).then_some(stamp);
        self.found.push(Found { folder: folder.to_owned(), stamp, skill });
    }
}

fn unreadable(error: Error) -> SkillFault {
    SkillFault::Unreadable(format!("{error:#}"))
}
