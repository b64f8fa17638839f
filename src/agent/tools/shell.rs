//! `shell`: one command in the workspace's folder, with an empty environment.

use super::{Output, folder::Folder};
use crate::{
    agent::workspace::{MOUNT, Workspace},
    config::{Sandbox, ToolSettings, decode},
};
use anyhow::{Context, Result, ensure};
use std::{
    path::{Path, PathBuf},
    process::{ExitStatus, Stdio},
    time::Duration,
};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
};

const SH: &str = "/bin/sh";

/// All of the host that the sandbox sees, read-only.
const SYSTEM: [&str; 8] =
    ["/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc/alternatives", "/etc/ld.so.cache"];

const QUOTA_CHECK: Duration = Duration::from_millis(250);

pub struct Shell {
    bubblewrap: Option<PathBuf>,
}

/// Kills a command and all that it started when it is dropped.
struct ProcessGroup(Option<u32>);

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let Some(group) = self.0.and_then(|id| rustix::process::Pid::from_raw(id.try_into().ok()?)) {
            // An error means that nothing is left of it.
            let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
        }
    }
}

impl Shell {
    pub fn new(sandbox: Sandbox) -> Result<Self> {
        ensure!(cfg!(unix), "tools.shell needs a Unix system; turn it off");
        let find = || {
            let path = std::env::var_os("PATH").unwrap_or_else(|| "/usr/bin".into());
            let program = std::env::split_paths(&path).map(|folder| folder.join("bwrap")).find(|file| file.is_file());
            program.context("tools.shell needs bubblewrap, and bwrap is not on the PATH; install it, or set tools.sandbox = \"none\"")
        };
        Ok(Self { bubblewrap: (sandbox == Sandbox::Bubblewrap).then(find).transpose()? })
    }

    pub async fn run(&self, script: &str, folder: &Folder, workspace: &Workspace<'_>) -> Result<Output> {
        let (limits, before) = (workspace.limits, workspace.manifest().await?);
        folder.fill(workspace, &before).await.context("Cannot prepare the workspace")?;
        let command = self.command(script, folder.path(), limits);
        let (status, printed) = match execute_within_quota(command, folder, limits).await {
            Ok(outcome) => outcome,
            Err(error) => {
                folder.remove().await?;
                return Err(error.context("The command's changes to the workspace were discarded"));
            }
        };
        let after = folder.read_back(workspace, &before).await.context("Cannot keep the command's changes")?;
        let mut text = if printed.trim().is_empty() { "(no output)".to_owned() } else { printed.trim_end().to_owned() };
        if after.skipped > 0 {
            text += &format!("\n[Links and special files are not kept: {} left out.]", after.skipped);
        }
        if !status.success() {
            text += &format!("\n[{status}]");
        }
        let manifest = if after.manifest == before {
            None
        } else {
            Some(workspace.writer().save_manifest(&after.manifest).await?)
        };
        Ok(Output { success: status.success(), manifest, ..text.into() })
    }

    fn command(&self, script: &str, folder: &Path, limits: &ToolSettings) -> Command {
        let mut command = Command::new(self.bubblewrap.as_deref().unwrap_or(Path::new(SH)));
        if self.bubblewrap.is_some() {
            command.args(["--unshare-all", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]);
            command.args(SYSTEM.iter().flat_map(|path| ["--ro-bind-try", path, path]));
            command.args(["--proc", "/proc", "--dev", "/dev"]);
            command.args(["--size", &limits.workspace_bytes.max(1).to_string(), "--tmpfs", "/tmp"]);
            command.arg("--bind").arg(folder).args([MOUNT, "--chdir", MOUNT]);
            // These are memory, and would have no quota.
            command.args(["--remount-ro", "/dev", "--remount-ro", "/", SH]);
        }
        command.args(["-c", "--", script]).current_dir(folder).env_clear().kill_on_drop(true);
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        #[cfg(unix)]
        command.process_group(0);
        command
    }
}

async fn execute_within_quota(
    command: Command,
    folder: &Folder,
    limits: &ToolSettings,
) -> Result<(ExitStatus, String)> {
    let mut execution = std::pin::pin!(execute(command, limits.output_chars.saturating_mul(4)));
    loop {
        let outcome = tokio::time::timeout(QUOTA_CHECK, &mut execution).await;
        folder.check_quota(limits).await?;
        if let Ok(outcome) = outcome {
            return outcome;
        }
    }
}

async fn execute(mut command: Command, kept_bytes: usize) -> Result<(ExitStatus, String)> {
    let mut child = command.spawn().context("Cannot start the shell")?;
    let group = ProcessGroup(child.id());
    let (stdout, stderr) = child.stdout.take().zip(child.stderr.take()).context("The shell has no output")?;
    let exit = async {
        let status = child.wait().await;
        // What it left in the background would hold the pipes open.
        drop(group);
        status
    };
    let (status, stdout, stderr) =
        tokio::try_join!(exit, both_ends(stdout, kept_bytes), both_ends(stderr, kept_bytes))?;
    Ok((status, stdout + &stderr))
}

/// Reads to the end, and keeps the first and the last `kept_bytes`.
async fn both_ends(mut pipe: impl AsyncRead + Unpin, kept_bytes: usize) -> std::io::Result<String> {
    let (mut kept, mut is_cut) = (Vec::new(), false);
    while pipe.read_buf(&mut kept).await? > 0 {
        if kept.len() > kept_bytes.saturating_mul(2) {
            kept.drain(kept_bytes..kept.len() - kept_bytes);
            is_cut = true;
        }
        kept.reserve(8192);
    }
    // The cut may fall inside a character, which must not pass for another encoding.
    Ok(if is_cut { String::from_utf8_lossy(&kept).into_owned() } else { decode(&kept) })
}
