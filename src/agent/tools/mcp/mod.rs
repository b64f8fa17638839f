//! MCP servers: keeping each connected, and calling its tools.

mod changes;
mod connection;
mod content;
mod name;
mod server;

pub use connection::{Connection, RemoteTool};
pub use name::{RemoteName, could_be_of};
pub use server::{Server, check_headers};

use super::{Output, catalog::Catalog};
use crate::{agent::workspace::Workspace, chat::backoff};
use anyhow::{Context, Result};
use futures_util::future::join;
use serde_json::{Map, Value};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::{sync::watch, time::timeout};

/// How long runs wait for a server that has never been connected.
const FIRST_CHANCE: Duration = Duration::from_secs(30);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

fn pause_after(failures: u32) -> Duration {
    backoff(Duration::from_secs(1), failures, LONGEST_BACKOFF)
}

pub async fn keep_connected(server: Server, catalog: watch::Sender<Catalog>) {
    let (name, mut failures) = (server.name.as_str(), 0);
    loop {
        let started = Instant::now();
        let mut attempt = Box::pin(server.connect());
        let outcome = match timeout(FIRST_CHANCE, &mut attempt).await {
            Ok(outcome) => outcome,
            Err(_) => {
                catalog.send_modify(|catalog| catalog.failed(name));
                attempt.await
            }
        };
        match outcome {
            Ok((connection, tools)) => {
                let count = tools.len();
                catalog.send_modify(|catalog| catalog.connected(name, tools));
                tracing::info!(server = name, tools = count, "an MCP server is connected");
                connection.while_open(join(connection.subscribe(), keep_listed(&connection, name, &catalog))).await;
                tracing::warn!(server = name, "an MCP server has gone; connecting again");
            }
            Err(error) => {
                tracing::warn!("cannot connect to an MCP server: {error:#}; check [mcp.{name}]");
                catalog.send_modify(|catalog| catalog.failed(name));
            }
        }
        failures = if started.elapsed() > LONGEST_BACKOFF { 1 } else { failures + 1 };
        tokio::time::sleep(pause_after(failures)).await;
    }
}

/// Lists the tools again after each change. While that fails, the last list stands.
async fn keep_listed(connection: &Arc<Connection>, server: &str, catalog: &watch::Sender<Catalog>) {
    let (changes, mut failures) = (&connection.changes, 0);
    loop {
        let latest = changes.next().await;
        match connection.list_tools().await {
            Ok(tools) => {
                failures = 0;
                catalog.send_modify(|catalog| catalog.listed_again(server, tools));
            }
            Err(error) => {
                failures += 1;
                tracing::warn!(server, "an MCP server's tools may be out of date: {error:#}");
                changes.note();
            }
        }
        changes.settle(latest);
        // The pause holds back a server that never stops announcing changes, but no call has to sit through it.
        let _ = timeout(pause_after(failures), changes.awaited()).await;
    }
}

/// Waits for the server, if it is being connected again.
pub async fn call(
    mut catalog: watch::Receiver<Catalog>,
    name: &str,
    arguments: Map<String, Value>,
    workspace: &Workspace<'_>,
) -> Result<Output> {
    let is_decided = |catalog: &Catalog| catalog.remote_tool(name).is_none_or(|tool| tool.connection.is_open());
    let tool = catalog.wait_for(is_decided).await.ok().and_then(|catalog| catalog.remote_tool(name).cloned());
    let tool = tool.context("The tool's server no longer has it")?;
    let result = tool.connection.call(tool.name.own, arguments).await.context("The tool's server failed")?;
    content::output(result, workspace).await
}
