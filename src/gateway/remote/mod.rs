//! The client for DeerFlow and LangGraph. Whatever reads their replies does no I/O, and is in `read/`.

mod artifacts;
mod catalog;
mod dialect;
mod files;
mod follow;
mod goals;
mod http;
mod owners;
mod probe;
pub mod read;
mod runs;
mod start;

pub use probe::probe;

use super::{Capabilities, FollowError, Gateway, Goals, Lookup, Memory, Outcome, Refusal, RunEnd, RunId, RunRequest};
use crate::{
    chat::{Awaits, RunKey, Transcript},
    config::GatewaySettings,
    store::{GatewayThread, Store, StoreError, Thread, Topic},
};
use async_trait::async_trait;
use dialect::Dialect;
use http::{Http, HttpError};
use reqwest::Method;
use serde_json::json;

pub struct Remote {
    http: Http,
    dialect: &'static Dialect,
    settings: GatewaySettings,
    store: Store,
}

impl Remote {
    pub fn new(settings: &GatewaySettings, store: Store) -> anyhow::Result<Self> {
        let dialect = Dialect::of(settings.kind)?;
        Ok(Self { http: Http::new(settings, dialect)?, dialect, settings: settings.clone(), store })
    }
}

#[async_trait]
impl Gateway for Remote {
    fn capabilities(&self) -> Capabilities {
        let has_catalog = self.dialect.has_catalog;
        Capabilities { has_catalog, has_models: has_catalog, ..Capabilities::default() }
    }

    async fn create_thread(&self, thread: &GatewayThread) -> Outcome<()> {
        let body = json!({"thread_id": thread.id, "metadata": {"source": "goalpost"}, "if_exists": "do_nothing"});
        let request = self.http.request(Method::POST, ["threads"], thread.owner.as_deref()).json(&body);
        self.http.repeatable(request).await.map_or_else(HttpError::outcome, |_| Outcome::Done(()))
    }

    async fn hand_over(&self, thread: &GatewayThread, owner: &str) -> Outcome<()> {
        self.move_thread(thread, owner).await
    }

    async fn start(&self, request: &RunRequest) -> Result<Outcome<RunId>, StoreError> {
        self.request_run(request).await
    }

    async fn find(&self, thread: &GatewayThread, key: &RunKey) -> Result<Lookup, Refusal> {
        let runs = self.runs(thread).await?;
        Ok(match runs.iter().rfind(|run| run.key.as_ref() == Some(key)) {
            Some(run) => Lookup::Found(run.id.clone()),
            None => Lookup::Absent { is_thread_idle: runs.iter().all(read::RunRecord::has_ended) },
        })
    }

    async fn follow(&self, request: &RunRequest, run: &RunId) -> Result<RunEnd, FollowError> {
        self.see_through(request, run).await
    }

    async fn transcript(&self, thread: &Thread) -> Result<Result<Transcript, Refusal>, StoreError> {
        if !thread.on_gateway.exists {
            return Ok(Ok(Transcript::default()));
        }
        // DeerFlow's thread status is wrong during a run, so the runs themselves are asked.
        let found = tokio::try_join!(self.state(&thread.on_gateway), self.runs(&thread.on_gateway));
        Ok(found.map(|(state, runs)| {
            let mut transcript = state.transcript();
            if !runs.iter().all(read::RunRecord::has_ended) {
                transcript.awaits = Some(Awaits::Run);
            }
            transcript
        }))
    }

    fn goals(&self) -> Option<&dyn Goals> {
        self.dialect.has_goals.then_some(self)
    }

    async fn list(&self, topic: Topic, owner: Option<&str>) -> Result<Vec<String>, Refusal> {
        if self.dialect.has_catalog { catalog::list(&self.http, topic, owner).await } else { Err(Refusal::Unsupported) }
    }

    async fn delete_thread(&self, thread: &GatewayThread) -> Outcome<()> {
        match self.http.repeatable(self.http.on_thread(Method::DELETE, thread, [])).await {
            Err(error) if !error.is_not_found() => error.outcome(),
            _ => Outcome::Done(()),
        }
    }

    fn memory(&self) -> Memory {
        owners::memory(&self.settings, self.dialect, &self.http)
    }

    async fn delete_memory(&self, owner: &str) -> Outcome<()> {
        self.clear_memory(owner).await
    }
}
