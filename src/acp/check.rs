//! A goal's check, run where the agent's own commands run: on the host, in its folder, without its `env`.

use super::keeper;
use crate::{
    agent::{both_ends, check_result, timed_out},
    chat::CheckResult,
    config::GatewaySettings,
};
use anyhow::{Context, Result};
use std::{path::Path, time::Duration};

const KEPT_BYTES: usize = 16 << 10;

pub async fn run(script: &str, folder: &Path, settings: &GatewaySettings, allowed: Duration) -> CheckResult {
    match tokio::time::timeout(allowed, execute(script, folder, settings)).await {
        Ok(Ok((output, has_passed))) => check_result(has_passed, &output),
        Ok(Err(error)) => check_result(false, &format!("{error:#}")),
        Err(_) => timed_out(allowed),
    }
}

async fn execute(script: &str, folder: &Path, settings: &GatewaySettings) -> Result<(String, bool)> {
    let script = format!("exec </dev/null 2>&1\n{script}");
    let mut child =
        keeper::command("sh", folder, settings)?.args(["-c", &script]).spawn().context("Cannot start it")?;
    let _keeps_it_running = child.stdin.take();
    let (output, errors) = child.stdout.take().zip(child.stderr.take()).context("It has no output")?;
    let (status, output, errors) =
        tokio::try_join!(child.wait(), both_ends(output, KEPT_BYTES), both_ends(errors, KEPT_BYTES))?;
    Ok((format!("{}{errors}\n[{status}]", output.trim_end()), status.success()))
}
