//! Reaching a server of the settings, by stdio or HTTP.

use super::connection::{Connection, RemoteTool};
use crate::config::McpSettings;
use anyhow::{Context, Error, Result, anyhow, ensure};
use rmcp::{
    ClientLifecycleMode,
    model::ProtocolVersion,
    service::ClientInitializeError,
    transport::{
        StreamableHttpClientTransport, TokioChildProcess, streamable_http_client::StreamableHttpClientTransportConfig,
    },
};
use std::{process::Stdio, sync::Arc};
use tokio::{
    io::AsyncReadExt,
    process::{ChildStderr, Command},
};
use tokio_util::task::TaskTracker;
use tracing::Instrument;

/// All of our environment that a server's process gets. Our keys are in the rest.
const INHERITED: [&str; 7] = ["PATH", "HOME", "USER", "LANG", "TMPDIR", "SYSTEMROOT", "APPDATA"];
const PROTOCOL_HEADERS: [&str; 6] =
    ["accept", "last-event-id", "mcp-method", "mcp-name", "mcp-protocol-version", "mcp-session-id"];

pub struct Server {
    pub name: String,
    settings: McpSettings,
    /// Each ends with the last process that writes to its pipe.
    stderr_readers: TaskTracker,
}

pub fn check_headers(name: &str, settings: &McpSettings) -> Result<()> {
    let headers = settings.headers.map();
    ensure!(headers.is_empty() || settings.url.is_some(), "[mcp.{name}] has headers but no url; a command takes env");
    ensure!(
        settings.token.is_none() || !headers.contains_key("authorization"),
        "[mcp.{name}] has both a token and an authorization header; keep one"
    );
    for header in PROTOCOL_HEADERS {
        ensure!(!headers.contains_key(header), "[mcp.{name}] has the header {header}, which MCP sets; remove it");
    }
    Ok(())
}

impl Server {
    pub fn new(name: &str, settings: &McpSettings) -> Self {
        Self { name: name.to_owned(), settings: settings.clone(), stderr_readers: TaskTracker::new() }
    }

    pub async fn connect(&self) -> Result<(Arc<Connection>, Vec<RemoteTool>)> {
        let connection = self.negotiate().instrument(tracing::info_span!("mcp", server = self.name)).await?;
        let tools = connection.list_tools().await?;
        Ok((connection, tools))
    }

    /// Waits for the processes of the connections that were closed or dropped.
    pub async fn ended(&self) {
        self.stderr_readers.close();
        self.stderr_readers.wait().await;
    }

    async fn negotiate(&self) -> Result<Arc<Connection>> {
        let preferred_versions = vec![ProtocolVersion::V_2026_07_28];
        let either = ClientLifecycleMode::Auto { preferred_versions: preferred_versions.clone(), legacy_version: None };
        let first = match self.open(either).await {
            Ok(connection) => return Ok(connection),
            Err(error) => error,
        };
        let mode = match first.downcast_ref::<ClientInitializeError>() {
            // It was too slow to start for `server/discover`, and then refused the handshake.
            Some(ClientInitializeError::JsonRpcError(_)) => ClientLifecycleMode::Discover { preferred_versions },
            // Some servers exit, hang or fail when the first request is not the handshake.
            _ => ClientLifecycleMode::Initialize,
        };
        self.open(mode).await.map_err(|second| match (reason(&first), reason(&second)) {
            (first, second) if first == second => anyhow!(first),
            (first, second) => anyhow!("{second} (the first try gave: {first})"),
        })
    }

    async fn open(&self, mode: ClientLifecycleMode) -> Result<Arc<Connection>> {
        let Some(url) = &self.settings.url else {
            let process = self.spawn()?;
            return Connection::open(&self.name, process, true, mode).await;
        };
        let mut config = StreamableHttpClientTransportConfig::with_uri(&**url);
        config.auth_header = self.settings.token.as_ref().map(|token| token.expose().to_owned());
        config.custom_headers =
            self.settings.headers.map().iter().map(|(name, value)| (name.clone(), value.clone())).collect();
        let transport = tokio::task::spawn_blocking(|| StreamableHttpClientTransport::from_config(config)).await?;
        Connection::open(&self.name, transport, false, mode).await
    }

    fn spawn(&self) -> Result<TokioChildProcess> {
        let program = self.settings.command.as_deref().context("it has no command")?;
        let mut command = Command::new(program);
        command.args(self.settings.args.iter().map(|argument| &**argument)).env_clear().kill_on_drop(true);
        command.envs(INHERITED.iter().filter_map(|name| Some((name, std::env::var_os(name)?))));
        command.envs(self.settings.env.iter().map(|(name, value)| (name, &**value)));
        let spawned = TokioChildProcess::builder(command).stderr(Stdio::piped()).spawn();
        let (process, stderr) = spawned.with_context(|| format!("cannot run {program}"))?;
        if let Some(stderr) = stderr {
            self.stderr_readers.spawn(log_stderr(stderr).in_current_span());
        }
        Ok(process)
    }
}

/// rmcp's own words give the transport's Rust type, and say only "both failed" where there were two requests.
fn reason(error: &Error) -> String {
    match error.downcast_ref::<ClientInitializeError>() {
        Some(ClientInitializeError::LegacyFallbackFailed { discover, .. }) => discover.to_string(),
        Some(ClientInitializeError::TransportError { error, .. }) => error.error.to_string(),
        _ => format!("{error:#}"),
    }
}

async fn log_stderr(mut stderr: ChildStderr) {
    let mut buffer = vec![0; 4096];
    while let Ok(length @ 1..) = stderr.read(&mut buffer).await {
        tracing::debug!("{}", String::from_utf8_lossy(&buffer[..length]).trim_end());
    }
}
