//! One try of all that the tools depend on, for `doctor`.

use super::{
    TASK_TOOL, Toolbox,
    catalog::Catalog,
    mcp::{RemoteTool, Server},
    search::Search,
};
use crate::{agent::delegation::Subagents, config::Settings, model::ToolSpec};
use anyhow::{Context, Result, anyhow};
use futures_util::future::{join, join_all};
use std::{sync::Arc, time::Duration};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(35);
/// rmcp kills a server within six seconds. A process that has left its group must not hold up the report.
const LONGEST_EXIT: Duration = Duration::from_secs(7);

pub struct ToolInspection {
    /// What a turn would offer, built-in tools first.
    pub specs: Arc<[ToolSpec]>,
    /// Each MCP server by name: how many tools it has, or why that is not known.
    pub servers: Vec<(String, Result<usize>)>,
    /// One trial search, if search is set up.
    pub search: Option<Result<()>>,
}

/// Fails only for settings that would stop the start. The servers that it starts have ended when it returns.
pub async fn inspect_tools(settings: &Settings) -> Result<ToolInspection> {
    Toolbox::check(settings)?;
    let mut catalog = Catalog::new(settings, Subagents::new(&settings.subagents)?.task_spec());
    let search = settings.tools.search.as_ref().map(Search::new).transpose()?;
    let mut visits = Vec::new();
    for (name, server) in &settings.mcp {
        visits.push(list_once(Server::new(name, server)));
    }
    let (lists, search) = join(join_all(visits), try_search(search)).await;
    let mut servers = Vec::new();
    for (name, list) in settings.mcp.keys().zip(lists) {
        let count = list.map(|tools| {
            let count = tools.len();
            catalog.connected(name, tools);
            count
        });
        servers.push((name.clone(), count.map_err(|error| anyhow!("{error:#}; check [mcp.{name}]"))));
    }
    let specs = catalog.specs.iter().filter(|spec| spec.name != TASK_TOOL || settings.agent.max_depth > 0);
    Ok(ToolInspection { specs: specs.cloned().collect(), servers, search })
}

async fn list_once(server: Server) -> Result<Vec<RemoteTool>> {
    let connected = timeout(PATIENCE, server.connect()).await.context("it did not answer").flatten();
    if let Ok((connection, _)) = &connected {
        connection.close().await;
    }
    let _ = timeout(LONGEST_EXIT, server.ended()).await;
    connected.map(|(_, tools)| tools)
}

async fn try_search(search: Option<Search>) -> Option<Result<()>> {
    let search = search?;
    let found = timeout(PATIENCE, search.find("weather")).await;
    Some(found.context("The search service did not answer. The operator can check [tools.search]").flatten().map(drop))
}
