//! Real folders that threads work in, and what the shell is given.

use super::{Audience, Home, Listed, Settings, Span, Text, headers::hide_credential, table};
use anyhow::{Result, bail, ensure};
use serde::{Deserialize, Deserializer, de::Error};
use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Component, Path, PathBuf},
};

/// The arguments with which `/project` leaves one.
pub const LEAVING_WORDS: [&str; 3] = ["off", "leave", "退出"];
/// A name has to fit in a button.
const MAX_NAME_BYTES: usize = 32;
/// Builds and test suites take longer than other calls.
pub const PROJECT_TIMEOUT: Span = Span::secs(600);

/// A path from the root, or from `~`.
#[derive(Clone, Debug, Default)]
pub struct AbsolutePath {
    pub written: PathBuf,
    /// With its links followed when the settings were read, so that two names for one folder compare equal.
    pub real: PathBuf,
}

table! { ProjectSettings {
    path: AbsolutePath = AbsolutePath::default(),
    /// Beside the admins.
    allow: Vec<Listed> = Vec::new(),
    ask_to_write: bool = true,
    shell: ShellSettings = ShellSettings::default(),
}}

table! { ShellSettings {
    network: Option<bool> = None,
    read_only: Vec<AbsolutePath> = Vec::new(),
    env: BTreeMap<String, Text> = BTreeMap::new(),
    timeout: Option<Span> = None,
}}

impl<'de> Deserialize<'de> for AbsolutePath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Text(text) = Text::deserialize(deserializer)?;
        let written = match Path::new(&text).strip_prefix("~").ok().zip(dirs::home_dir()) {
            Some((rest, home)) => home.join(rest),
            None => PathBuf::from(&text),
        };
        if !written.is_absolute() || text.contains(char::is_control) {
            return Err(D::Error::custom("expected a whole path, such as '/srv/site' or '~/site'"));
        }
        // A folder that is missing stops only the work in it. A path that is not UTF-8 could not be stored.
        let real = written.canonicalize().ok().filter(|real| real.to_str().is_some());
        Ok(Self { real: real.unwrap_or_else(|| written.clone()), written })
    }
}

impl AbsolutePath {
    /// Whether it is written as a path down from `folder`, so that it is seen wherever that is.
    pub fn is_written_under(&self, folder: &Path) -> bool {
        self.written.starts_with(folder) && self.written.components().all(|part| part != Component::ParentDir)
    }

    /// Every entry that opening it goes through, each by its folder's real path. It blocks.
    fn entries_on_way(&self) -> BTreeSet<PathBuf> {
        let (mut entries, mut paths) = (BTreeSet::new(), vec![self.written.clone()]);
        while let Some(path) = paths.pop() {
            for (parent, name) in path.ancestors().filter_map(|part| part.parent().zip(part.file_name())) {
                let Ok(folder) = parent.canonicalize() else { continue };
                let entry = folder.join(name);
                let target = entry.read_link().ok();
                if entries.insert(entry) {
                    paths.extend(target.map(|target| folder.join(target)));
                }
            }
        }
        entries
    }
}

impl ProjectSettings {
    pub fn audience(&self) -> Audience<'_> {
        Audience { allow: Some(&self.allow), admins_only: false }
    }
}

impl Settings {
    /// `[shell]`, with the project's own table over it.
    pub fn shell_in(&self, project: Option<&str>) -> ShellSettings {
        let mut shell = self.shell.clone();
        if let Some(own) = project.and_then(|name| self.projects.get(name)).map(|project| project.shell.clone()) {
            shell.network = own.network.or(shell.network);
            shell.timeout = own.timeout.or(shell.timeout).or(Some(PROJECT_TIMEOUT));
            shell.read_only.extend(own.read_only);
            shell.env.extend(own.env);
        }
        shell
    }

    /// Each table of the shell's settings, with its heading.
    pub fn shell_tables(&self) -> impl Iterator<Item = (String, &ShellSettings)> {
        let own = self.projects.iter().map(|(name, project)| (format!("[projects.{name}.shell]"), &project.shell));
        [("[shell]".to_owned(), &self.shell)].into_iter().chain(own)
    }

    pub(super) fn check_projects(&self) -> Result<()> {
        for (name, project) in &self.projects {
            check_name("projects", name)?;
            let is_taken = LEAVING_WORDS.contains(&name.to_lowercase().as_str());
            ensure!(!is_taken, "rename [projects.{name}]: \"/project {name}\" leaves a project");
            ensure!(project.path.written.is_absolute(), "[projects.{name}] has no path; add path = '/srv/{name}'");
        }
        self.shell_tables().try_for_each(|(table, shell)| check_variables(&table, &shell.env))
    }

    /// Fails if the agent would be shown what `home` keeps, or could choose what it is shown. It blocks.
    pub fn check_folders(&self, home: &Home) -> Result<()> {
        let private = home.private_paths();
        let workspaces = home.real_path().join("workspaces");
        for (name, ProjectSettings { path, .. }) in &self.projects {
            ensure!(
                !path.real.starts_with(&workspaces) && !private.iter().any(|kept| kept.starts_with(&path.real)),
                "[projects.{name}] path holds goalpost's own settings or data; choose another folder, or move GOALPOST_HOME"
            );
            let mut links = path.entries_on_way().into_iter().filter(|entry| entry.is_symlink());
            if let Some(outer) = links.find_map(|link| self.project_holding(&link)) {
                bail!(
                    "[projects.{name}] path goes through a link inside [projects.{outer}], where a command can change it; check where it leads, and give the folder's real path"
                );
            }
        }
        let owners = [None].into_iter().chain(self.projects.values().map(Some));
        for ((table, shell), owner) in self.shell_tables().zip(owners) {
            for path in &shell.read_only {
                ensure!(
                    !private.iter().any(|kept| path.real.starts_with(kept)),
                    "{table} read_only has {}, which is part of goalpost's home; keep it elsewhere",
                    path.written.display()
                );
                // The sandbox shows that as part of the project, and does not mount it.
                if owner.is_some_and(|owner| path.is_written_under(&owner.path.real)) {
                    continue;
                }
                if let Some(name) = path.entries_on_way().iter().find_map(|entry| self.project_holding(entry)) {
                    bail!(
                        "{table} read_only has {}, which a command in [projects.{name}] can replace with a link; keep it outside that folder",
                        path.written.display()
                    );
                }
            }
        }
        Ok(())
    }

    /// A project whose commands can replace `entry`.
    fn project_holding(&self, entry: &Path) -> Option<&str> {
        let folder = entry.parent()?;
        self.projects.iter().find(|(_, project)| folder.starts_with(&project.path.real)).map(|(name, _)| name.as_str())
    }
}

/// Also has those that look like credentials scrubbed.
pub(super) fn check_variables(table: &str, variables: &BTreeMap<String, Text>) -> Result<()> {
    for (name, value) in variables {
        let is_valid = !name.is_empty() && !name.contains(['=', '\0']) && !value.contains('\0');
        ensure!(is_valid, "{table} env has \"{name}\", which cannot be an environment variable");
        hide_credential(&name.to_lowercase(), value);
    }
    Ok(())
}

impl Home {
    pub fn real_path(&self) -> PathBuf {
        self.file("").canonicalize().unwrap_or_else(|_| self.file(""))
    }

    /// What no tool may see: the home, and the settings if they are a link to somewhere else.
    pub fn private_paths(&self) -> Vec<PathBuf> {
        let home = self.real_path();
        let settings = self.settings_file().canonicalize().ok().filter(|file| !file.starts_with(&home));
        [home].into_iter().chain(settings).collect()
    }
}

/// Of a project or a gateway, in `[table.name]`.
pub(super) fn check_name(table: &str, name: &str) -> Result<()> {
    let is_plain = !name.is_empty() && name.chars().all(|c| c.is_alphanumeric() || matches!(c, '-' | '_'));
    ensure!(
        is_plain && name.len() <= MAX_NAME_BYTES,
        "rename [{table}.{name}]: use letters, digits, - and _, {MAX_NAME_BYTES} bytes at most"
    );
    Ok(())
}
