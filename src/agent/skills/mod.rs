//! Skills: folders in the Agent Skills format, in the home and in projects.

mod manifest;
mod scan;
mod using;

pub use manifest::{SkillFault, SkillManifest};
pub use using::loaded_in;

use crate::{
    chat::skill_name,
    config::{Home, Sandbox, Settings, ToolSettings},
    store::ThreadProject,
};
use parking_lot::Mutex;
use scan::{Found, PROJECT_FOLDER, Source};
use std::{
    collections::{HashMap, HashSet},
    path::PathBuf,
    sync::Arc,
    time::Instant,
};

const HOME_FOLDER: &str = "skills";
/// Where the sandbox shows the home's skills.
const MOUNT: &str = "/skills";

pub struct Skill {
    pub manifest: SkillManifest,
    source: Source,
    /// Below the source's folder of skills.
    folder: String,
}

pub struct Skills {
    home: Source,
    scans: Mutex<HashMap<Source, Arc<tokio::sync::Mutex<LastScan>>>>,
}

#[derive(Default)]
struct LastScan {
    began: Option<Instant>,
    found: Arc<Vec<Found>>,
}

impl Skill {
    pub fn is_in_project(&self) -> bool {
        matches!(self.source, Source::Project(_))
    }

    /// Its folder, and where the sandbox shows that.
    pub fn mount(&self) -> (PathBuf, String) {
        (self.source.path(&self.folder), format!("{MOUNT}/{}", self.manifest.name))
    }

    /// Its body, and how to reach the files that it speaks of.
    pub fn instructions(&self, tools: &ToolSettings) -> String {
        let (SkillManifest { name, body, .. }, (real, mounted)) = (&self.manifest, self.mount());
        let for_shell = match tools.sandbox {
            _ if self.is_in_project() => format!("{PROJECT_FOLDER}/{}", self.folder),
            Sandbox::Bubblewrap => mounted,
            Sandbox::None => real.display().to_string(),
        };
        let scripts = match tools.shell {
            true => format!("The shell finds its folder at {for_shell}"),
            false => "There is no shell to run its scripts".to_owned(),
        };
        format!(
            "[The skill {name} is loaded: follow it. To read a file of its folder, call skill with that file. {scripts}]\n{body}"
        )
    }
}

impl Skills {
    pub fn new(home: &Home) -> Self {
        Self { home: Source::Home(home.file(HOME_FOLDER)), scans: Mutex::default() }
    }

    /// As they are now, by name. A project's takes the place of the home's of that name.
    pub async fn of(&self, project: Option<&ThreadProject>) -> Vec<Arc<Skill>> {
        let own = project.map(|project| Source::Project(project.folder.clone()));
        let mut skills = Vec::new();
        for source in [own, Some(self.home.clone())].into_iter().flatten() {
            let found = self.found_in(source).await;
            skills.extend(found.iter().filter_map(|found| found.skill.clone().ok()));
        }
        skills.sort_by(|one, other| one.manifest.name.cmp(&other.manifest.name));
        skills.dedup_by(|later, first| later.manifest.name == first.manifest.name);
        skills
    }

    /// Those who ask while a scan is under way share the next, so that many turns at once take one thread.
    async fn found_in(&self, source: Source) -> Arc<Vec<Found>> {
        let asked_at = Instant::now();
        let last = Arc::clone(self.scans.lock().entry(source.clone()).or_default());
        let mut last = last.lock().await;
        if last.began.is_none_or(|began| began <= asked_at) {
            let (began, earlier) = (Some(Instant::now()), last.found.clone());
            if let Ok(found) = tokio::task::spawn_blocking(move || source.scan(&earlier)).await {
                *last = LastScan { began, found: Arc::new(found) };
            }
        }
        last.found.clone()
    }
}

/// By its name, or else by its folder's.
pub fn find<'a>(skills: &'a [Arc<Skill>], written: &str) -> Option<&'a Arc<Skill>> {
    let name = skill_name(written);
    let has_folder = |skill: &&Arc<Skill>| skill.folder.rsplit('/').next().is_some_and(|last| skill_name(last) == name);
    skills.iter().find(|skill| skill.manifest.name == name).or_else(|| skills.iter().find(has_folder))
}

/// Each skill's folder in the home and in every project, with its name or what is wrong with it. It blocks.
pub fn inspect_skills(home: &Home, settings: &Settings) -> Vec<(PathBuf, Result<String, SkillFault>)> {
    let projects = settings.projects.values().map(|project| Source::Project(project.path.real.clone()));
    let mut findings = Vec::new();
    for source in [Source::Home(home.file(HOME_FOLDER))].into_iter().chain(projects) {
        let mut names = HashSet::new();
        for Found { folder, skill, .. } in source.scan(&[]) {
            let name = skill.map(|skill| skill.manifest.name.clone());
            let name = name
                .and_then(|name| if names.insert(name.clone()) { Ok(name) } else { Err(SkillFault::NameTaken(name)) });
            findings.push((source.path(&folder), name));
        }
    }
    findings
}
