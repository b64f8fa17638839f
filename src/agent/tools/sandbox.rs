//! What a command is shown of the host: its folders, its environment and the network.

use crate::{
    agent::{skills::Skill, workspace::MOUNT},
    config::{AbsolutePath, Home, Sandbox, ShellSettings},
};
use anyhow::{Context, Result, ensure};
use std::{
    env,
    ffi::OsString,
    path::{Path, PathBuf},
    process::Stdio,
    sync::Arc,
};
use tokio::process::Command;

const SH: &str = "/bin/sh";
const SYSTEM_PATH: &str = "/usr/local/bin:/usr/bin:/bin";
const CHAT_MOUNT: &str = "/chat";
const CACHE_MOUNT: &str = "/cache";

/// What every command sees, read-only.
const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];
/// Toolchains look up their user and `localhost`.
const NAMES: [&str; 5] = ["/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf", "/etc/localtime"];
/// DNS and the authorities' certificates, without the private keys that lie beside those.
const NETWORK: [&str; 10] = [
    "/etc/resolv.conf",
    "/etc/services",
    "/etc/protocols",
    "/etc/ssl/certs",
    "/etc/ssl/cert.pem",
    "/etc/ssl/openssl.cnf",
    "/etc/ca-certificates",
    "/etc/pki/ca-trust",
    "/etc/pki/tls/certs",
    "/etc/pki/tls/cert.pem",
];
/// So that a project's dependencies are downloaded once.
const CACHES: [(&str, &str); 4] = [
    ("XDG_CACHE_HOME", CACHE_MOUNT),
    ("CARGO_HOME", "/cache/cargo"),
    ("npm_config_cache", "/cache/npm"),
    ("GOPATH", "/cache/go"),
];

pub struct Launcher {
    bubblewrap: Option<PathBuf>,
    /// Covered up wherever a shown folder holds them. The first is a folder, and any other a file.
    private: Vec<PathBuf>,
    /// In the sandbox it is empty but for the folders that are shown, which toolchains then find where they expect.
    user_home: PathBuf,
}

/// Where a command works.
pub struct Site<'a> {
    pub folder: &'a Path,
    pub project: Option<ProjectFolders<'a>>,
    pub settings: &'a ShellSettings,
    /// Those of the home, whose scripts it may run.
    pub skills: &'a [Arc<Skill>],
    /// The size of each folder that is kept in memory.
    pub scratch_bytes: u64,
}

pub struct ProjectFolders<'a> {
    /// The thread's own files.
    pub chat: &'a Path,
    pub cache: &'a Path,
}

impl Site<'_> {
    /// Whether it is set up to run toolchains. Any other command has no environment at all.
    fn is_equipped(&self) -> bool {
        let ShellSettings { network, read_only, env, .. } = self.settings;
        self.project.is_some() || *network == Some(true) || !read_only.is_empty() || !env.is_empty()
    }
}

impl Launcher {
    /// It blocks.
    pub fn new(sandbox: Sandbox, home: &Home) -> Result<Self> {
        ensure!(cfg!(unix), "tools.shell needs a Unix system; turn it off");
        let find = || {
            let path = env::var_os("PATH").unwrap_or_else(|| "/usr/bin".into());
            let program = env::split_paths(&path).map(|folder| folder.join("bwrap")).find(|file| file.is_file());
            program.context("tools.shell needs bubblewrap, and bwrap is not on the PATH; install it, or set tools.sandbox = \"none\"")
        };
        let user_home = dirs::home_dir().filter(|folder| folder.is_absolute() && folder.parent().is_some());
        Ok(Self {
            bubblewrap: (sandbox == Sandbox::Bubblewrap).then(find).transpose()?,
            private: home.private_paths(),
            user_home: user_home.unwrap_or_else(|| "/tmp".into()),
        })
    }

    pub fn command(&self, script: &str, site: &Site<'_>) -> Command {
        let mut command = Command::new(self.bubblewrap.as_deref().unwrap_or(Path::new(SH)));
        if self.bubblewrap.is_some() {
            self.confine(&mut command, site);
        }
        command.args(["-c", "--", script]).current_dir(site.folder).env_clear().kill_on_drop(true);
        if site.is_equipped() {
            self.equip(&mut command, site);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        command
    }

    /// A later mount covers an earlier. None is made inside a folder where a command could have left a link.
    fn confine(&self, command: &mut Command, site: &Site<'_>) {
        let size = site.scratch_bytes.max(1).to_string();
        command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
        command.args(["--proc", "/proc", "--dev", "/dev", "--size", &size, "--tmpfs", "/tmp"]);
        let mut system = SYSTEM.to_vec();
        if site.is_equipped() {
            command.args(["--size", &size, "--tmpfs"]).arg(&self.user_home);
            system.extend(NAMES);
        }
        if site.settings.network == Some(true) {
            command.arg("--share-net");
            system.extend(NETWORK);
        }
        let mut shown: Vec<_> = system.into_iter().map(|path| (Path::new(path), Path::new(path))).collect();
        let outside = site.settings.read_only.iter().filter(|path| !path.is_written_under(site.folder));
        shown.extend(outside.map(|path| (path.real.as_path(), path.written.as_path())));
        for &(real, place) in &shown {
            command.arg("--ro-bind-try").args([real, place]);
        }
        for &(real, place) in &shown {
            for (index, private) in self.private.iter().enumerate() {
                let Ok(within) = private.strip_prefix(real) else { continue };
                let cover: &[&str] =
                    if index == 0 { &["--size", "4096", "--tmpfs"] } else { &["--ro-bind", "/dev/null"] };
                command.args(cover).arg(place.join(within));
            }
        }
        for (real, place) in site.skills.iter().map(|skill| skill.mount()) {
            command.arg("--ro-bind-try").arg(real).arg(place);
        }
        if let Some(ProjectFolders { chat, cache }) = &site.project {
            // Virtual environments and links name the folder by its real path.
            command.arg("--bind").args([site.folder, site.folder]);
            command.arg("--ro-bind").arg(chat).arg(CHAT_MOUNT).arg("--bind").arg(cache).arg(CACHE_MOUNT);
        }
        command.arg("--bind").arg(site.folder).args([MOUNT, "--chdir", MOUNT]);
        // These are memory, and would have no quota.
        command.args(["--remount-ro", "/dev", "--remount-ro", "/", SH]);
    }

    /// Not as bubblewrap's arguments, which every user of the host can read.
    fn equip(&self, command: &mut Command, site: &Site<'_>) {
        let is_confined = self.bubblewrap.is_some();
        let mut path = OsString::new();
        for AbsolutePath { written, .. } in &site.settings.read_only {
            path.push(if written.ends_with("bin") { written.clone() } else { written.join("bin") });
            path.push(":");
        }
        path.push(env::var_os("PATH").filter(|_| !is_confined).unwrap_or_else(|| SYSTEM_PATH.into()));
        command.env("PATH", path).env("HOME", &self.user_home).env("LANG", "C.UTF-8");
        if let Some(project) = &site.project {
            command.env("CHAT_FILES", if is_confined { Path::new(CHAT_MOUNT) } else { project.chat });
            command.envs(CACHES.into_iter().filter(|_| is_confined));
        }
        command.envs(site.settings.env.iter().map(|(name, value)| (name, &value.0)));
    }
}
