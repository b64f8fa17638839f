//! A goal's check. It runs as the shell does, but on a copy of the thread's own files that is thrown away.

use super::{Folder, Toolbox};
use crate::{
    agent::workspace::Workspace,
    chat::CheckResult,
    config::{Settings, scrub},
    store::{self, GatewayThread, Lane, StoreError},
};
use std::time::Duration;

/// How much of the end of its output is kept.
const OUTPUT_CHARS: usize = 3000;

pub fn check_result(has_passed: bool, output: &str) -> CheckResult {
    let output = scrub(output);
    let skipped = output.chars().count().saturating_sub(OUTPUT_CHARS);
    CheckResult { has_passed, output: output.chars().skip(skipped).collect() }
}

pub fn timed_out(allowed: Duration) -> CheckResult {
    check_result(false, &format!("It timed out after {}.", humantime::format_duration(allowed)))
}

impl Toolbox {
    /// `None` if the shell is off.
    pub async fn run_check(
        &self,
        command: &str,
        workspace: &Workspace<'_>,
        lane: Lane,
        current: &Settings,
    ) -> store::Result<Option<CheckResult>> {
        let Some(shell) = &self.shell else { return Ok(None) };
        let settings = current.shell_in(workspace.thread.project.as_ref().map(|project| project.name.as_str()));
        let (timeout, folder) = (
            settings.timeout.unwrap_or(self.settings.tools.timeout).0,
            self.check_folder(&workspace.thread.on_gateway, lane),
        );
        let skills = self.skills(None).await;
        let outcome =
            tokio::time::timeout(timeout, shell.run(command, &folder, workspace, &settings, &skills, false)).await;
        if let Err(error) = folder.remove().await {
            tracing::warn!("cannot delete a check's folder: {error:#}");
        }
        Ok(Some(match outcome {
            Ok(Ok(output)) => check_result(output.success, &output.text),
            Ok(Err(error)) => match error.downcast_ref() {
                Some(StoreError::Database(fault)) => return Err(StoreError::Database(fault.clone())),
                _ => check_result(false, &format!("{error:#}")),
            },
            Err(_) => timed_out(timeout),
        }))
    }

    /// Apart from the agent's, which may be in use meanwhile.
    fn check_folder(&self, thread: &GatewayThread, lane: Lane) -> Folder {
        self.folder(thread).beside(if lane == Lane::Work { "check" } else { "trial" })
    }

    pub async fn remove_folders(&self, thread: &GatewayThread) -> anyhow::Result<()> {
        for lane in [Lane::Work, Lane::Background] {
            self.check_folder(thread, lane).remove().await?;
        }
        self.folder(thread).remove().await
    }
}
