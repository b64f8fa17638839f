//! An agent's process with one session open in it.

use super::{
    connection::Connection,
    fault::Fault,
    known::KnownAgent,
    mentions::defuse_blocks,
    transcript::Transcriber,
    wire::{Greeting, Opened, Permission, Selector},
};
use crate::config::GatewaySettings;
use serde_json::{Value, json};
use std::{
    path::{Path, PathBuf},
    time::Duration,
};
use tokio::{sync::OwnedSemaphorePermit, task::spawn_blocking, time::timeout};

const PROTOCOL: u32 = 1;
/// For anything but a prompt. A long session is slow to load.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Session {
    pub connection: Connection,
    pub greeting: Greeting,
    /// Empty until one is opened.
    pub id: String,
    /// Where the agent works in it.
    folder: PathBuf,
    pub modes: Option<Selector>,
    pub models: Option<Selector>,
    /// How many prompts the thread had had when this process last served it.
    pub prompts: u64,
    /// The request that a person has been asked about, in a prompt that is still open.
    pub waiting: Option<(Permission, Transcriber)>,
}

impl Session {
    pub async fn start(settings: &GatewaySettings, folder: &Path, slot: OwnedSemaphorePermit) -> Result<Self, Fault> {
        let (connection, greeting, id) =
            (Connection::start(settings, folder, slot)?, Greeting::default(), String::new());
        let mut session = Self {
            connection,
            greeting,
            id,
            folder: folder.to_owned(),
            modes: None,
            models: None,
            prompts: 0,
            waiting: None,
        };
        let hello = json!({
            "protocolVersion": PROTOCOL,
            "clientInfo": {"name": "goalpost", "version": env!("CARGO_PKG_VERSION")},
            // Without notices, Codex writes its warnings into the answer.
            "clientCapabilities": {"session": {"notices": {}}},
        });
        session.greeting = session.call("initialize", hello).await?;
        match session.greeting.protocol_version {
            PROTOCOL => Ok(session),
            other => Err(Fault::NotStarted(format!("it speaks version {other} of the protocol, not {PROTOCOL}"))),
        }
    }

    pub fn known(&self) -> Option<&'static KnownAgent> {
        KnownAgent::called(&self.greeting.agent_info.name)
    }

    pub fn asking_mode(&self) -> Option<&'static str> {
        self.known()?.asking_mode
    }

    pub async fn create(&mut self, folder: &Path) -> Result<(), Fault> {
        let mut opened: Opened = self.call("session/new", json!({"cwd": folder, "mcpServers": []})).await?;
        self.id = std::mem::take(&mut opened.session_id);
        folder.clone_into(&mut self.folder);
        self.note_choices(opened);
        Ok(())
    }

    /// False if the agent keeps no sessions.
    pub async fn load(&mut self, id: &str, folder: &Path) -> Result<bool, Fault> {
        let ways = [("/sessionCapabilities/resume", "session/resume"), ("/loadSession", "session/load")];
        let Some((_, method)) = ways.into_iter().find(|(offer, _)| self.greeting.offers(offer)) else {
            return Ok(false);
        };
        match self.call(method, json!({"sessionId": id, "cwd": folder, "mcpServers": []})).await {
            Ok(opened) => self.note_choices(opened),
            Err(login @ Fault::Login(_)) => return Err(login),
            Err(fault) => return Err(Fault::SessionLost(fault.into())),
        }
        id.clone_into(&mut self.id);
        folder.clone_into(&mut self.folder);
        Ok(true)
    }

    fn note_choices(&mut self, Opened { config_options, modes, models, .. }: Opened) {
        let option = |category| config_options.iter().find(|it| it.category.as_deref() == Some(category)).cloned();
        (self.modes, self.models) = (option("mode").or(modes), option("model").or(models));
    }

    /// Set even if it seems to be so already, since an agent can change its own.
    pub async fn set_mode(&mut self, mode: &str) -> Result<(), Fault> {
        self.select("mode", self.modes.clone(), mode).await
    }

    pub async fn set_model(&mut self, model: &str) -> Result<(), Fault> {
        if self.models.as_ref().is_none_or(|models| models.current != model) {
            self.select("model", self.models.clone(), model).await?;
            self.models.iter_mut().for_each(|models| model.clone_into(&mut models.current));
        }
        Ok(())
    }

    async fn select(&mut self, kind: &'static str, selector: Option<Selector>, value: &str) -> Result<(), Fault> {
        let offered = selector.as_ref().map(Selector::values).unwrap_or_default();
        if !offered.iter().any(|offer| offer == value) {
            return Err(Fault::NotOffered { kind, name: value.to_owned(), offered });
        }
        let (method, params) = match selector.and_then(|selector| selector.id) {
            Some(id) => ("config_option", json!({"sessionId": self.id, "configId": id, "value": value})),
            None => (kind, json!({"sessionId": self.id, format!("{kind}Id"): value})),
        };
        self.call::<Value>(&format!("session/set_{method}"), params).await.map(drop)
    }

    pub async fn prompt(&mut self, blocks: Vec<Value>) -> Result<(), Fault> {
        let folder = self.folder.clone();
        let defused = spawn_blocking(move || defuse_blocks(blocks, &folder)).await;
        let blocks = defused.map_err(|error| Fault::NotStarted(error.to_string()))?;
        self.connection.request("session/prompt", json!({"sessionId": self.id, "prompt": blocks})).await
    }

    pub async fn cancel(&mut self) -> Result<(), Fault> {
        self.connection.notify("session/cancel", json!({"sessionId": self.id})).await
    }

    /// `verb` is `close` or `delete`. False if the agent cannot do it.
    pub async fn end(&mut self, verb: &str, id: &str) -> Result<bool, Fault> {
        if !self.greeting.offers(&format!("/sessionCapabilities/{verb}")) {
            return Ok(false);
        }
        self.call::<Value>(&format!("session/{verb}"), json!({"sessionId": id})).await.map(|_| true)
    }

    async fn call<T: serde::de::DeserializeOwned + Default>(
        &mut self,
        method: &str,
        params: Value,
    ) -> Result<T, Fault> {
        let late = |_| Fault::NotStarted(format!("{method} had no reply in {} s", PATIENCE.as_secs()));
        timeout(PATIENCE, self.connection.call(method, params)).await.map_err(late)?.map_err(Fault::at_start)
    }
}
