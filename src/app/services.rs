//! Builds what the settings describe, at start and again on a reload.

use super::{check, load_settings, with_channels};
use crate::{
    acp::CodingAgent,
    agent::Agent,
    audit::Audit,
    chat::GatewayId,
    config::{GatewayKind, Home, Settings},
    gateway::{Gateway, Gateways, remote::Remote},
    manager::{Manager, Services},
    model::{Models, Transcriber},
    store::Store,
};
use anyhow::Result;
use std::{collections::HashMap, sync::Arc};
use tokio::sync::Mutex;

/// What the models are built from. They have learnt their providers' habits, and the starter has loaded its weights.
const MODEL_TABLES: &[&str] = &["model", "models"];
/// What the agent is built from, beside the models. It holds the connections to the MCP servers.
const AGENT_TABLES: &[&str] = &["agent", "tools", "mcp", "subagents", "audit"];

type Built = (Arc<Settings>, Arc<Models>, Option<Arc<Agent>>);

/// Keeps the parts that are costly to build for as long as their settings stay the same.
#[derive(Clone)]
pub struct Builder {
    home: Home,
    store: Store,
    built: Option<Built>,
    /// They hold processes, some of which wait for a decision.
    coding_agents: HashMap<GatewayId, Arc<CodingAgent>>,
}

impl Builder {
    pub fn new(home: Home, store: Store) -> Self {
        Self { home, store, built: None, coding_agents: HashMap::new() }
    }

    pub fn build(&mut self, settings: Arc<Settings>) -> Result<Services> {
        settings.check_folders(&self.home)?;
        let is_kept = |earlier: &Settings| {
            !settings.differs_in(earlier, MODEL_TABLES)
                && settings.has_builtin_gateway() == earlier.has_builtin_gateway()
        };
        let (models, mut agent) = match self.built.clone().filter(|(earlier, ..)| is_kept(earlier)) {
            Some((earlier, models, agent)) => (models, agent.filter(|_| is_same_agent(&settings, &earlier))),
            None => (Arc::new(Models::new(&settings)?), None),
        };
        let (audit, mut gateways) = (Audit::new(&settings), Gateways::default());
        let are_same = |(earlier, ..): &Built| !settings.differs_in(earlier, &["gateway", "gateways"]);
        if !self.built.as_ref().is_some_and(are_same) {
            self.coding_agents.clear();
        }
        let mut advisors = HashMap::new();
        for (id, gateway) in settings.all_gateways() {
            let client: Arc<dyn Gateway> = match (gateway.kind, &agent) {
                (GatewayKind::Builtin, Some(agent)) => agent.clone(),
                (GatewayKind::Builtin, None) => {
                    let (home, store) = (&self.home, self.store.clone());
                    let built = Agent::new(settings.clone(), home, store, models.clone(), audit.clone())?;
                    agent.insert(Arc::new(built)).clone()
                }
                (GatewayKind::Acp, _) => {
                    let built = Arc::new(CodingAgent::new(gateway, &self.home, self.store.clone())?);
                    let kept = self.coding_agents.entry(id.clone()).or_insert(built).clone();
                    advisors.extend(settings.model.is_none().then(|| (id.clone(), Arc::new(kept.model()))));
                    kept
                }
                (GatewayKind::Deerflow | GatewayKind::Langgraph, _) => {
                    Arc::new(Remote::new(gateway, self.store.clone())?)
                }
            };
            gateways.add(id, gateway, client);
        }
        let transcriber = settings.transcription.as_ref().map(Transcriber::new).transpose()?;
        self.built = Some((settings.clone(), models.clone(), agent));
        Ok(Services { settings, models, advisors, gateways, transcriber, audit })
    }
}

fn is_same_agent(settings: &Settings, earlier: &Settings) -> bool {
    !settings.differs_in(earlier, AGENT_TABLES)
        && settings.limits.file_bytes == earlier.limits.file_bytes
        && settings.gateways.keys().eq(earlier.gateways.keys())
}

pub struct Reloader {
    builder: Mutex<Builder>,
    manager: Arc<Manager>,
}

impl Reloader {
    pub fn new(builder: Builder, manager: Arc<Manager>) -> Self {
        Self { builder: Mutex::new(builder), manager }
    }

    /// Reads the settings again, and gives the changed keys that need a restart. On an error the old ones stay.
    pub async fn reload(&self) -> Result<Vec<String>> {
        let outcome = self.read_and_apply().await;
        match &outcome {
            Ok(keys) if keys.is_empty() => tracing::info!("the settings were reloaded"),
            Ok(keys) => tracing::warn!("the settings were reloaded, but these need a restart: {}", keys.join(", ")),
            Err(error) => tracing::error!("the settings were not reloaded, and the old ones stay in force: {error:#}"),
        }
        outcome
    }

    async fn read_and_apply(&self) -> Result<Vec<String>> {
        let mut builder = self.builder.lock().await;
        let (mut next, running) = (builder.clone(), self.manager.settings());
        let read = move || {
            // A file that is gone would read as one that allows nobody and names no model.
            let file = next.home.settings_file();
            anyhow::ensure!(file.exists() || running.is_from_environment(), "{} is gone", file.display());
            let (settings, pending) = running.reloaded(&load_settings(&next.home)?)?;
            let settings = with_channels(settings)?;
            check(&settings)?;
            let services = next.build(Arc::new(settings))?;
            Ok((next, services, pending))
        };
        let (next, services, pending) = tokio::task::spawn_blocking(read).await??;
        *builder = next;
        if let Err(error) = self.manager.reload(services).await {
            tracing::warn!(%error, "those who have lost access are stopped at their next step, and not at once");
        }
        Ok(pending)
    }
}
