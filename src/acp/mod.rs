//! Coding agents as a gateway, over the Agent Client Protocol.

mod advisor;
mod begin;
mod calls;
mod changes;
mod check;
mod connection;
mod fault;
mod gate;
mod keeper;
mod known;
mod listen;
mod mentions;
mod opening;
mod patch;
mod pool;
mod prompt;
mod results;
mod save;
mod session;
mod transcript;
mod turn;
pub mod wire;

pub use calls::{Folders, Reach};
pub use fault::Fault;
pub use keeper::act_as_keeper;
pub use known::{KNOWN_AGENTS, KnownAgent};
pub use mentions::defuse_mentions;
pub use wire::{Call, RpcError};

use crate::{
    chat::*,
    config::{GatewaySettings, Home, PROJECT_TIMEOUT, Settings},
    gateway::{Capabilities, FollowError, Gateway, Lookup, Outcome, Refusal, RunEnd, RunId, RunRequest},
    model::Profile,
    store::{GatewayThread, Journal, Store, StoreError, Thread, ThreadProject, Topic, blob_id},
};
use advisor::Advisor;
use async_trait::async_trait;
use pool::{Pool, Tenant};
use std::{io::ErrorKind, path::PathBuf, sync::Arc};
use tokio::sync::OnceCell;
use turn::Turn;
use wire::Selector;

pub struct CodingAgent {
    pool: Arc<Pool>,
    store: Store,
    advisor: Advisor,
    /// Holds a folder for each thread.
    root: PathBuf,
    /// Tells this home from other replicas'.
    host: String,
    /// Its models and its modes.
    choices: OnceCell<[Vec<String>; 2]>,
}

/// What `doctor` and `init` find.
pub struct Probe {
    pub name: String,
    /// False where it cannot be told whether the agent asks before it acts.
    pub is_asking: bool,
}

impl CodingAgent {
    /// It blocks, and starts no process.
    pub fn new(settings: &GatewaySettings, home: &Home, store: Store) -> anyhow::Result<Self> {
        let (pool, root) = (Pool::new(settings), home.real_path().join("agents"));
        let advisor = Advisor { pool: pool.clone(), folder: root.join("advisor") };
        Ok(Self { pool, store, advisor, root, host: home.host_id()?, choices: OnceCell::new() })
    }

    /// The agent as a model.
    pub fn model(&self) -> Profile {
        Profile::of(self.advisor.clone())
    }

    fn own_folder(&self, thread: &GatewayThread) -> PathBuf {
        self.root.join(&blob_id(thread.id.as_bytes())[..32])
    }

    fn folders(&self, thread: &Thread) -> Folders {
        Folders { work: self.project_of(thread).folder, own: self.own_folder(&thread.on_gateway) }
    }

    /// Outside a project, the thread's own folder is read as one.
    fn project_of(&self, thread: &Thread) -> ThreadProject {
        thread.project.clone().unwrap_or_else(|| ThreadProject::new(String::new(), self.own_folder(&thread.on_gateway)))
    }

    async fn read_choices(&self) -> Result<[Vec<String>; 2], Fault> {
        let session = self.advisor.open().await?;
        let choices = [&session.models, &session.modes].map(|it| it.as_ref().map(Selector::values).unwrap_or_default());
        self.advisor.release(session).await;
        Ok(choices)
    }

    /// False if the agent cannot delete sessions.
    async fn delete_sessions(&self, ids: &[String]) -> Result<bool, Fault> {
        let (mut session, mut are_gone) = (self.advisor.open().await?, true);
        for id in ids {
            are_gone &= session.end("delete", id).await.unwrap_or(false);
        }
        self.advisor.release(session).await;
        Ok(are_gone)
    }
}

/// Starts the agent, and has it answer once: some find only then that they are not logged in.
pub async fn probe(settings: &GatewaySettings) -> anyhow::Result<Probe> {
    let folder = tempfile::tempdir()?;
    let advisor = Advisor { pool: Pool::new(settings), folder: folder.path().canonicalize()? };
    let mut session = advisor.open().await?;
    advisor.ask(&mut session, "Reply with the word OK, and use no tool.").await?;
    let is_asking =
        session.known().is_some() && settings.mode.as_deref().is_none_or(|it| Some(it) == session.asking_mode());
    if let Some(mode) = &settings.mode {
        session.set_mode(mode).await?;
    }
    let name = format!("{} {}", session.greeting.agent_info.name, session.greeting.agent_info.version);
    advisor.release(session).await;
    Ok(Probe { name, is_asking })
}

#[async_trait]
impl Gateway for CodingAgent {
    fn capabilities(&self) -> Capabilities {
        Capabilities { works_here: true, has_models: true, ..Capabilities::default() }
    }

    // A session that has had no prompt cannot be loaded, so the first run opens it.
    async fn create_thread(&self, _: &GatewayThread) -> Outcome<()> {
        Outcome::Done(())
    }

    async fn start(&self, request: &RunRequest) -> Result<Outcome<RunId>, StoreError> {
        Ok(Outcome::Done(RunId(request.journal.key.to_string())))
    }

    async fn find(&self, _: &GatewayThread, key: &RunKey) -> Result<Lookup, Refusal> {
        Ok(Lookup::Found(RunId(key.to_string())))
    }

    async fn follow(&self, request: &RunRequest, _: &RunId) -> Result<RunEnd, FollowError> {
        Ok(Turn::new(self, request).run().await?)
    }

    async fn transcript(&self, thread: &Thread) -> Result<Result<Transcript, Refusal>, StoreError> {
        crate::agent::stored_transcript(&self.store, thread).await.map(Ok)
    }

    fn is_elsewhere(&self, thread: &GatewayThread) -> bool {
        thread.session.as_ref().is_some_and(|session| session.host != self.host)
    }

    fn folder(&self, thread: &Thread) -> Option<ThreadProject> {
        Some(self.project_of(thread))
    }

    async fn run_check(
        &self,
        _: &Journal,
        thread: &Thread,
        command: &str,
        settings: &Settings,
    ) -> Result<Option<CheckResult>, StoreError> {
        let Folders { work, own } = self.folders(thread);
        if self.is_elsewhere(&thread.on_gateway) || tokio::fs::create_dir_all(own).await.is_err() {
            return Ok(None);
        }
        let timeout = settings.shell_in(thread.project.as_ref().map(|project| project.name.as_str())).timeout;
        Ok(Some(check::run(command, &work, &self.pool.settings, timeout.unwrap_or(PROJECT_TIMEOUT).0).await))
    }

    async fn list(&self, topic: Topic, _: Option<&str>) -> Result<Vec<String>, Refusal> {
        let index = match topic {
            Topic::Models => 0,
            Topic::Modes => 1,
            Topic::Skills => return Ok(self.pool.settings.commands.clone()),
            Topic::Memory | Topic::Agents => return Err(Refusal::Unsupported),
        };
        let choices = self.choices.get_or_try_init(|| self.read_choices()).await;
        choices
            .map(|choices| choices[index].clone())
            .inspect_err(|fault| tracing::warn!("{fault}"))
            .or(Err(Refusal::Unreachable))
    }

    async fn delete_thread(&self, thread: &GatewayThread) -> Outcome<()> {
        if self.is_elsewhere(thread) {
            return Outcome::Unknown;
        }
        if let Some(session) = self.pool.take(&Tenant::Thread(thread.id.clone())) {
            session.connection.close().await;
        }
        if let Err(error) = tokio::fs::remove_dir_all(self.own_folder(thread)).await
            && error.kind() != ErrorKind::NotFound
        {
            tracing::warn!(%error, "cannot delete an agent's folder");
            return Outcome::Unknown;
        }
        let Some(record) = &thread.session else { return Outcome::Done(()) };
        match self.delete_sessions(&record.ids).await {
            Ok(true) => Outcome::Done(()),
            Ok(false) | Err(_) => Outcome::Refused(Refusal::Unsupported),
        }
    }
}
