//! `run_code`: a script in a process of its own, which has to ask this one for every file.
//!
//! Only script/ runs in that process.

mod broker;
mod protocol;
mod script;
mod transcript;

pub use script::read_amount;

use crate::{
    agent::{project::Destination, workspace::Workspace},
    model::ToolSpec,
    process,
    store::StoreError,
};
use anyhow::{Context, Result};
use broker::{Broker, Ending};
use serde_json::json;
use std::{process::ExitCode, time::Duration};
use tokio::{
    sync::Semaphore,
    time::{Instant, timeout_at},
};

const ROLE: &str = "--internal-code-runner";
/// The engine's heap, and room for its stack and for the parsers and writers, which allocate outside it.
const MEMORY_BYTES: u64 = script::HEAP_BYTES as u64 + (256 << 20);
const MAX_MARGIN: Duration = Duration::from_secs(1);

/// With the limits of one script, this bounds the memory of all.
static PLACES: Semaphore = Semaphore::const_new(4);

const DESCRIPTION: &str = "Runs JavaScript to compute on workspace files. No imports, no network. Globals: console.log; \
    readTable(path, sheet?) gives CSV or Excel rows as objects, CSV cells as strings; writeTable(path, rows) writes \
    .xlsx or .csv; readText(path); writeText(path, text); listFiles(); Decimal(\"1,234.50\").plus(x), as decimal.js, \
    for money; writeChart(\"a.png\", {type: \"bar\" or \"line\", title, labels, series: [{name, values}]}).";

const CRASHED: &str = "The script was stopped: it needed too much memory, or a file broke its parser. \
    Work on less data at a time.";

pub struct Outcome {
    pub text: String,
    pub success: bool,
    /// By canonical path. They are not committed, and a failure has none.
    pub writes: Vec<(String, Vec<u8>)>,
    /// The project's files that it read, as they stood the first time.
    pub sources: Vec<Destination>,
}

pub fn spec() -> ToolSpec {
    let parameters = json!({ "type": "object", "properties": { "code": { "type": "string" } }, "required": ["code"] });
    ToolSpec { name: "run_code".to_owned(), description: DESCRIPTION.to_owned(), parameters }
}

/// Returns a little before `timeout`, so that the output so far is not lost. Dropping the future ends the process.
pub async fn run(source: &str, workspace: &Workspace<'_>, timeout: Duration, output_chars: usize) -> Result<Outcome> {
    let margin = (timeout / 8).min(MAX_MARGIN);
    // The engine stops first, since it can name the line. It cannot stop a parser, so the kill follows.
    let kill_at = Instant::now() + (timeout - margin);
    let stop_at = kill_at - margin;
    let place = timeout_at(stop_at, PLACES.acquire()).await;
    let _place = place.context("Too many scripts are running, so this one did not start. Try it again")??;

    let mut command = process::limited_child(ROLE, MEMORY_BYTES)?;
    let mut child = command.env("TZ", "UTC0").spawn().context("Cannot start the script")?;
    let (input, output) = child.stdin.take().zip(child.stdout.take()).context("The script has no pipes")?;
    let time = stop_at.saturating_duration_since(Instant::now());
    let mut broker = Broker::new(workspace, input, output, output_chars);
    let ending = match timeout_at(kill_at, broker.serve(source, time)).await {
        Ok(Ok(ending)) => ending,
        Ok(Err(error)) if error.is::<StoreError>() => return Err(error),
        Ok(Err(error)) => {
            tracing::debug!("a script's process broke off: {error:#}");
            Ending::Failure(CRASHED.to_owned())
        }
        Err(_) => Ending::Failure(out_of_time(time)),
    };
    Ok(broker.conclude(ending))
}

/// Runs a script if [`run`] started this process. `None` if it did not.
pub fn act_as_runner() -> Option<ExitCode> {
    process::is_child(ROLE).then(|| script::run().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS))
}

fn out_of_time(time: Duration) -> String {
    format!(
        "The script ran out of time after {:.1} s. Look for an endless loop or a slow regex, and match rows with a Map, \
        not a nested loop.",
        time.as_secs_f64()
    )
}
