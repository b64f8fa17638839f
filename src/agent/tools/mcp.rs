//! MCP servers, by stdio or HTTP.

use super::{Output, catalog::Catalog, names::mcp_name};
use crate::{
    chat::backoff,
    config::{McpSettings, hide},
    model::ToolSpec,
};
use anyhow::{Context, Result};
use rmcp::{
    Peer, RoleClient, ServiceExt,
    model::{CallToolRequestParams, ContentBlock, ResourceContents},
    service::RunningService,
    transport::{
        StreamableHttpClientTransport, TokioChildProcess, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use serde_json::{Map, Value};
use std::{
    process::Stdio,
    time::{Duration, Instant},
};
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, Command},
    sync::watch,
};
use tracing::Instrument;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(30);
const LONGEST_BACKOFF: Duration = Duration::from_secs(60);

/// All of our environment that a server's process gets. Our keys are in the rest.
const INHERITED: [&str; 7] = ["PATH", "HOME", "USER", "LANG", "TMPDIR", "SYSTEMROOT", "APPDATA"];

type Connection = RunningService<RoleClient, ()>;

pub struct RemoteTool {
    pub spec: ToolSpec,
    /// As its server knows it.
    name: String,
    peer: Peer<RoleClient>,
}

pub async fn keep_connected(name: String, settings: McpSettings, catalog: watch::Sender<Catalog>) {
    let mut failures = 0;
    loop {
        let started = Instant::now();
        let attempt = connect(&name, &settings).instrument(tracing::info_span!("mcp", server = name));
        match tokio::time::timeout(CONNECT_TIMEOUT, attempt).await.context("it did not answer").flatten() {
            Ok((connection, tools)) => {
                tracing::info!(server = name, tools = tools.len(), "an MCP server is connected");
                catalog.send_modify(|catalog| catalog.connected(&name, tools));
                let reason = connection.waiting().await;
                tracing::warn!(server = name, ?reason, "an MCP server has gone; connecting again");
            }
            Err(error) => {
                tracing::warn!("cannot connect to an MCP server: {error:#}; check [mcp.{name}]");
                catalog.send_modify(|catalog| catalog.failed(&name));
            }
        }
        failures = if started.elapsed() > LONGEST_BACKOFF { 1 } else { failures + 1 };
        tokio::time::sleep(backoff(Duration::from_secs(1), failures, LONGEST_BACKOFF)).await;
    }
}

async fn connect(server: &str, settings: &McpSettings) -> Result<(Connection, Vec<RemoteTool>)> {
    let connection = match &settings.url {
        Some(url) => {
            let mut config = StreamableHttpClientTransportConfig::with_uri(&**url);
            config.auth_header = settings.token.as_ref().map(|token| token.expose().to_owned());
            let transport = tokio::task::spawn_blocking(|| StreamableHttpClientTransport::from_config(config)).await?;
            ().serve(transport).await?
        }
        None => ().serve(spawn(settings)?).await?,
    };
    let tools = connection.list_all_tools().await?.into_iter().map(|tool| RemoteTool {
        spec: ToolSpec {
            name: mcp_name(server, &tool.name),
            description: tool.description.unwrap_or_default().into_owned(),
            parameters: Value::Object((*tool.input_schema).clone()),
        },
        name: tool.name.into_owned(),
        peer: connection.peer().clone(),
    });
    let tools = tools.collect();
    Ok((connection, tools))
}

fn spawn(settings: &McpSettings) -> Result<TokioChildProcess> {
    let program = settings.command.as_deref().context("it has no command")?;
    let mut command = Command::new(program);
    command.args(settings.args.iter().map(|argument| &**argument)).env_clear().kill_on_drop(true);
    command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
    for (name, value) in &settings.env {
        if ["KEY", "TOKEN", "SECRET", "PASSWORD"].iter().any(|word| name.to_uppercase().contains(word)) {
            hide(value);
        }
        command.env(name, &**value);
    }
    let spawned = TokioChildProcess::builder(command).stderr(Stdio::piped()).spawn();
    let (process, stderr) = spawned.with_context(|| format!("cannot run {program}"))?;
    if let Some(stderr) = stderr {
        tokio::spawn(log_stderr(stderr).in_current_span());
    }
    Ok(process)
}

async fn log_stderr(mut stderr: ChildStderr) {
    let mut buffer = vec![0; 4096];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        tracing::debug!("{}", String::from_utf8_lossy(&buffer[..length]).trim_end());
    }
}

/// Waits for the server, if it is being connected again.
pub async fn call(mut catalog: watch::Receiver<Catalog>, name: &str, arguments: Map<String, Value>) -> Result<Output> {
    let live = |catalog: &Catalog| {
        let tool = catalog.remote_tools().find(|tool| tool.spec.name == name && !tool.peer.is_transport_closed())?;
        Some((tool.peer.clone(), tool.name.clone()))
    };
    let found = catalog.wait_for(|catalog| live(catalog).is_some()).await.ok().and_then(|catalog| live(&catalog));
    let (peer, name) = found.context("The tool's server is not connected")?;
    let result = peer.call_tool(CallToolRequestParams::new(name).with_arguments(arguments)).await;
    let result = result.context("The tool's server failed")?;
    let mut parts: Vec<_> = result.content.into_iter().map(text_of).collect();
    if parts.is_empty() {
        parts.push(result.structured_content.map_or_else(|| "(no output)".to_owned(), |value| value.to_string()));
    }
    Ok(Output { success: result.is_error != Some(true), ..parts.join("\n").into() })
}

fn text_of(block: ContentBlock) -> String {
    const NOT_TEXT: &str = "[content that is not text is left out]";
    match block {
        ContentBlock::Text(content) => content.text,
        ContentBlock::ResourceLink(link) => format!("{}: {}", link.name, link.uri),
        ContentBlock::Resource(embedded) => match embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => text,
            _ => NOT_TEXT.to_owned(),
        },
        _ => NOT_TEXT.to_owned(),
    }
}
