//! `shell`: one command, in the project's folder or in a copy of the thread's files.

use super::{
    Output,
    folder::Folder,
    sandbox::{Launcher, ProjectFolders, Site},
};
use crate::{
    agent::{project::Root, skills::Skill, workspace::Workspace},
    config::{Home, Sandbox, ShellSettings, ToolSettings},
    text::decode,
};
use anyhow::{Context, Result};
use std::{path::PathBuf, process::ExitStatus, sync::Arc, time::Duration};
use tokio::{
    io::{AsyncRead, AsyncReadExt},
    process::Command,
};

const QUOTA_CHECK: Duration = Duration::from_millis(250);

pub struct Shell {
    launcher: Launcher,
    /// A folder for each project.
    caches: PathBuf,
}

/// Kills a command and all that it started when it is dropped.
struct ProcessGroup(#[cfg_attr(not(unix), expect(dead_code, reason = "the shell is for Unix"))] Option<u32>);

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
    pub fn new(sandbox: Sandbox, home: &Home) -> Result<Self> {
        Ok(Self { launcher: Launcher::new(sandbox, home)?, caches: home.file("caches") })
    }

    /// `folder` is for the thread's own files. Changes to a project always stay.
    pub async fn run(
        &self,
        script: &str,
        folder: &Folder,
        workspace: &Workspace<'_>,
        settings: &ShellSettings,
        skills: &[Arc<Skill>],
        keeps_changes: bool,
    ) -> Result<Output> {
        let (limits, before) = (workspace.limits, workspace.manifest().await?);
        folder.fill(workspace, &before).await.context("Cannot prepare the workspace")?;
        let site =
            Site { folder: folder.path(), project: None, settings, skills, scratch_bytes: limits.workspace_bytes };
        if let Some(project) = &workspace.thread.project {
            let cache = self.caches.join(&project.name);
            let made = cache.clone();
            Root::with(project, move |_| std::fs::create_dir_all(made).context("Cannot make the project's cache"))
                .await?;
            let folders = ProjectFolders { chat: folder.path(), cache: &cache };
            let command =
                self.launcher.command(script, &Site { folder: &project.folder, project: Some(folders), ..site });
            let (status, printed) = execute(command, limits).await?;
            return Ok(report(status, &printed, 0));
        }
        let command = self.launcher.command(script, &site);
        let (status, printed) = match execute_within_quota(command, folder, limits).await {
            Ok(outcome) => outcome,
            Err(error) => {
                folder.remove().await?;
                return Err(error.context("The command's changes to the workspace were discarded"));
            }
        };
        if !keeps_changes {
            return Ok(report(status, &printed, 0));
        }
        let after = folder.read_back(workspace, &before).await.context("Cannot keep the command's changes")?;
        let manifest = if after.manifest == before {
            None
        } else {
            Some(workspace.writer().save_manifest(&after.manifest).await?)
        };
        Ok(Output { manifest, ..report(status, &printed, after.skipped) })
    }
}

fn report(status: ExitStatus, printed: &str, skipped: usize) -> Output {
    let mut text = if printed.trim().is_empty() { "(no output)".to_owned() } else { printed.trim_end().to_owned() };
    if skipped > 0 {
        text += &format!("\n[Links and special files are not kept: {skipped} left out.]");
    }
    if !status.success() {
        text += &format!("\n[{status}]");
    }
    Output { success: status.success(), ..text.into() }
}

async fn execute_within_quota(
    command: Command,
    folder: &Folder,
    limits: &ToolSettings,
) -> Result<(ExitStatus, String)> {
    let mut execution = std::pin::pin!(execute(command, limits));
    loop {
        let outcome = tokio::time::timeout(QUOTA_CHECK, &mut execution).await;
        folder.check_quota(limits).await?;
        if let Ok(outcome) = outcome {
            return outcome;
        }
    }
}

async fn execute(mut command: Command, limits: &ToolSettings) -> Result<(ExitStatus, String)> {
    let kept_bytes = limits.output_chars.saturating_mul(4);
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
pub async fn both_ends(mut pipe: impl AsyncRead + Unpin, kept_bytes: usize) -> std::io::Result<String> {
    let (mut kept, mut is_cut) = (Vec::new(), false);
    while pipe.read_buf(&mut kept).await? > 0 {
        if kept.len() > kept_bytes.saturating_mul(2) {
            kept.drain(kept_bytes..kept.len() - kept_bytes);
            is_cut = true;
        }
        kept.reserve(8192);
    }
    if !is_cut {
        return Ok(decode(&kept));
    }
    // The cut may fall inside a character, which must not pass for another encoding. No character holds a line's end.
    let (head, tail) = kept.split_at(kept_bytes);
    let is_break = |byte: &u8| *byte == b'\n';
    let (end, start) = (head.iter().rposition(is_break), tail.iter().position(is_break));
    Ok(match end.zip(start).filter(|(end, start)| end + tail.len() - start > kept_bytes) {
        Some((end, start)) => decode(&[&head[..=end], b"[...]".as_slice(), &tail[start..]].concat()),
        None => String::from_utf8_lossy(&kept).into_owned(),
    })
}
