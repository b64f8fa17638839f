//! One open connection to a server, in either revision of the protocol.

use super::{
    changes::{Changes, Overheard},
    name::RemoteName,
    pause_after,
};
use crate::model::{ToolSpec, schema};
use anyhow::{Context, Result};
use rmcp::{
    ClientCacheConfig, ClientLifecycleMode, ClientServiceExt, RoleClient,
    model::{CallToolRequestParams, CallToolResult, ClientConfig, ProtocolVersion, SubscriptionFilter},
    service::RunningService,
    transport::Transport,
};
use serde_json::{Map, Value};
use std::{
    sync::Arc,
    time::{Duration, Instant},
};
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;

const ANSWER_TIMEOUT: Duration = Duration::from_secs(30);
/// How long a call's result is held back for the list that goes with it.
const CATCH_UP_TIMEOUT: Duration = Duration::from_secs(10);
/// One that lasted this long was ended by a proxy's timeout or a restart, and is renewed without backing off.
const SOUND_SUBSCRIPTION: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub struct RemoteTool {
    pub spec: ToolSpec,
    pub name: RemoteName,
    pub connection: Arc<Connection>,
}

pub struct Connection {
    server: String,
    service: RunningService<RoleClient, ClientConfig>,
    /// Whether messages arrive in the order that the server sent them. HTTP has a stream for each request.
    is_ordered: bool,
    ended: CancellationToken,
    pub(super) changes: Changes,
}

impl Connection {
    pub(super) async fn open<T: Transport<RoleClient> + 'static>(
        server: &str,
        transport: T,
        is_ordered: bool,
        mode: ClientLifecycleMode,
    ) -> Result<Arc<Self>> {
        let (changes, ended) = (Changes::default(), CancellationToken::new());
        let transport = Overheard::new(transport, changes.clone(), ended.clone());
        let client = ClientConfig::default().with_protocol_version(ProtocolVersion::LATEST_WITH_INITIALIZE);
        let service = timeout(ANSWER_TIMEOUT, client.serve_with_lifecycle(transport, mode)).await;
        let service = service.context("it did not answer")??;
        // We ask for a list only when the last one is in doubt.
        service.peer().set_response_cache_config(ClientCacheConfig::disabled()).await;
        Ok(Arc::new(Self { server: server.to_owned(), service, is_ordered, ended, changes }))
    }

    pub(super) fn is_open(&self) -> bool {
        !self.service.peer().is_transport_closed()
    }

    /// Runs `work` until it is done or the connection has ended.
    pub(super) async fn while_open(&self, work: impl Future) {
        self.ended.run_until_cancelled(work).await;
    }

    /// Returns once the server's processes or its session have ended.
    pub async fn close(&self) {
        self.service.cancellation_token().cancel();
        self.ended.cancelled().await;
    }

    pub(super) async fn list_tools(self: &Arc<Self>) -> Result<Vec<RemoteTool>> {
        let listed = timeout(ANSWER_TIMEOUT, self.service.peer().list_all_tools()).await;
        let tools = listed.context("it did not list its tools in time")?.context("it did not list its tools")?;
        let tools = tools.into_iter().map(|tool| {
            let name = RemoteName::new(&self.server, &tool.name);
            let spec = ToolSpec {
                name: name.offered.clone(),
                description: name.describe(tool.description.as_deref().unwrap_or_default()),
                parameters: schema::portable(&Value::Object((*tool.input_schema).clone())),
            };
            RemoteTool { spec, name, connection: Arc::clone(self) }
        });
        Ok(tools.collect())
    }

    pub(super) async fn call(&self, tool: String, arguments: Map<String, Value>) -> Result<CallToolResult> {
        Ok(self.service.call_tool(CallToolRequestParams::new(tool).with_arguments(arguments)).await?)
    }

    /// After a call: waits until the catalog has any change to the tools that the call made.
    pub async fn catch_up(&self) {
        // The server's word may still be on its way, though it was sent before the result.
        if !self.is_ordered && self.announces_changes() {
            self.changes.note();
        }
        let _ = timeout(CATCH_UP_TIMEOUT, self.while_open(self.changes.catch_up())).await;
    }

    fn announces_changes(&self) -> bool {
        let info = self.service.peer().peer_info();
        info.and_then(|info| info.capabilities.tools.as_ref()?.list_changed) == Some(true)
    }

    /// From revision 2026-07-28 on, a server announces changes only while a subscription is open.
    pub(super) async fn subscribe(&self) {
        let peer = self.service.peer();
        if !self.announces_changes() || peer.peer_info().is_none_or(|info| info.protocol_version.has_initialize()) {
            return;
        }
        let mut failures: u32 = 0;
        loop {
            let started = Instant::now();
            match peer.listen(SubscriptionFilter::builder().tools_list_changed().build()).await {
                Ok(mut subscription) => {
                    // Nobody told us of what changed until now. The transport notes the rest.
                    self.changes.note();
                    while let Ok(Some(_)) = subscription.next().await {}
                }
                Err(error) if failures == 0 => {
                    tracing::warn!(server = self.server, %error, "cannot hear of changes to an MCP server's tools");
                }
                Err(_) => {}
            }
            failures = if started.elapsed() > SOUND_SUBSCRIPTION { 1 } else { failures + 1 };
            tokio::time::sleep(pause_after(failures)).await;
        }
    }
}
