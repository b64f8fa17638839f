//! The built-in gateway: a model, its tools, and the store's history as the thread.

mod act;
mod attachments;
mod compact;
mod consult;
mod context;
mod delegation;
mod deliverables;
mod gate;
mod goal;
mod inspector;
mod memory;
mod notes;
mod outside_text;
mod project;
mod prompt;
mod repeats;
mod run;
mod schedule;
mod skills;
mod think;
mod tools;
mod workspace;
mod writes;

pub use attachments::{is_image, place};
pub use context::cap;
pub use delegation::dropped_delegation;
pub use goal::brief as goal_brief;
pub use inspector::{Inspector, Survey};
pub use project::{Root, changed_since, goal_files};
pub use prompt::trial_request;
pub use run::has_run;
pub use skills::{SkillFault, SkillManifest, inspect_skills};
pub use tools::{Refusal as AddressRefusal, name_behind_fake_ip, permitted_addresses};
pub use tools::{SHELL_TOOL, TASK_TOOL, both_ends, check_result, outgoing_file, timed_out};
pub use tools::{ToolInspection, act_as_reader, act_as_runner, inspect_tools, is_public_address, leaves_traces};
pub use tools::{chart, extract as extract_document, read_amount, table};
pub use workspace::{CHAT_FOLDER, Workspace, put};

use crate::{
    audit::Audit,
    chat::*,
    config::{Home, Settings, scrub},
    gateway::{Capabilities, FollowError, Gateway, Lookup, Outcome, Refusal, RunEnd, RunId, RunRequest},
    model::{Models, Profile},
    store::{GatewayThread, Journal, Store, StoreError, Thread, ThreadProject},
};
use async_trait::async_trait;
use delegation::Subagents;
use parking_lot::Mutex;
use run::Runner;
use std::{collections::HashSet, sync::Arc};
use tools::Toolbox;

pub struct Agent {
    settings: Arc<Settings>,
    store: Store,
    models: Arc<Models>,
    audit: Audit,
    tools: Toolbox,
    subagents: Subagents,
    /// Each image that a model has refused in a thread, with that model's name.
    refused_images: Mutex<HashSet<(ThreadId, String, BlobId)>>,
}

impl Agent {
    pub fn new(
        settings: Arc<Settings>,
        home: &Home,
        store: Store,
        models: Arc<Models>,
        audit: Audit,
    ) -> anyhow::Result<Self> {
        let subagents = Subagents::new(&settings.subagents)?;
        let tools = Toolbox::new(settings.clone(), home, subagents.task_spec())?;
        Ok(Self { settings, store, models, audit, tools, subagents, refused_images: Mutex::default() })
    }

    /// What [`Agent::new`] would refuse in the settings. It starts nothing.
    pub fn check(settings: &Settings) -> anyhow::Result<()> {
        Subagents::new(&settings.subagents)?;
        Toolbox::check(settings)
    }

    fn profile(&self, name: Option<&str>) -> Result<&Profile, Failure> {
        self.models.get(name).map(Arc::as_ref).ok_or(Failure::LlmUnknownModel)
    }

    async fn history(&self, thread: &Thread) -> crate::store::Result<Vec<Recorded>> {
        self.store.history(&thread.id, thread.view.head, thread.view.floor).await
    }
}

pub async fn stored_transcript(store: &Store, thread: &Thread) -> Result<Transcript, StoreError> {
    let history = store.history(&thread.id, thread.view.head, thread.view.floor).await?;
    Ok(Transcript {
        summary: thread.view.summary.clone(),
        entries: history.into_iter().map(|recorded| recorded.entry).collect(),
        revision: thread.view.head.to_string(),
        awaits: thread
            .pauses
            .iter()
            .find(|pause| !pause.is_approval() || !pause.can_step_aside)
            .map(|pause| if pause.is_approval() { Awaits::Approval } else { Awaits::Answer }),
    })
}

#[async_trait]
impl Gateway for Agent {
    fn capabilities(&self) -> Capabilities {
        Capabilities { is_local: true, works_here: true, ..Capabilities::default() }
    }

    async fn create_thread(&self, _thread: &GatewayThread) -> Outcome<()> {
        Outcome::Done(())
    }

    // A run is nothing but its stored turn, so it exists as soon as its key does.
    async fn start(&self, request: &RunRequest) -> Result<Outcome<RunId>, StoreError> {
        Ok(Outcome::Done(RunId(request.journal.key.to_string())))
    }

    async fn find(&self, _thread: &GatewayThread, key: &RunKey) -> Result<Lookup, Refusal> {
        Ok(Lookup::Found(RunId(key.to_string())))
    }

    async fn follow(&self, request: &RunRequest, _run: &RunId) -> Result<RunEnd, FollowError> {
        Ok(Runner::load(self, request).await?.run().await?)
    }

    async fn transcript(&self, thread: &Thread) -> Result<Result<Transcript, Refusal>, StoreError> {
        stored_transcript(&self.store, thread).await.map(Ok)
    }

    async fn compact(&self, journal: &Journal, thread: &Thread, model: Option<&str>) -> Result<bool, FollowError> {
        let profile = self.profile(model).map_err(FollowError::Model)?;
        let history = self.history(thread).await?;
        let older = compact::older(&history, 0);
        if older.is_empty() {
            return Ok(false);
        }
        let summary = self.summarise(profile, &journal.meter, &thread.view, older, context::budget(profile)).await;
        compact::save(journal, &thread.id, older, Some(summary.map_err(FollowError::Model)?)).await?;
        Ok(true)
    }

    async fn run_check(
        &self,
        journal: &Journal,
        thread: &Thread,
        command: &str,
        settings: &Settings,
    ) -> Result<Option<CheckResult>, StoreError> {
        let (store, conversation, limits) = (&self.store, &journal.conversation, &self.settings.tools);
        self.tools.run_check(command, &Workspace { store, conversation, limits, thread }, journal.lane, settings).await
    }

    async fn skills(&self, project: Option<&ThreadProject>) -> Vec<SkillSummary> {
        let skills = self.tools.skills(project).await;
        let manifests = skills.iter().map(|skill| &skill.manifest);
        manifests.map(|it| SkillSummary { name: it.name.clone(), description: it.description.clone() }).collect()
    }

    async fn load_skill(&self, name: &str, project: Option<&ThreadProject>) -> Option<LoadedSkill> {
        let all = self.tools.skills(project).await;
        let skill = skills::find(&all, name)?;
        let instructions = scrub(&skill.instructions(&self.settings.tools)).into_owned();
        Some(LoadedSkill { name: skill.manifest.name.clone(), instructions })
    }

    async fn delete_thread(&self, thread: &GatewayThread) -> Outcome<()> {
        match self.tools.remove_folders(thread).await {
            Ok(()) => Outcome::Done(()),
            Err(error) => {
                tracing::warn!("cannot delete a workspace's folder: {error:#}");
                Outcome::Unknown
            }
        }
    }
}
