//! The tools. Their errors are written for the model, which reads them and carries on.

mod address;
mod calculator;
mod catalog;
pub mod chart;
mod check;
mod code;
mod documents;
mod extension;
mod fetch;
mod files;
mod folder;
mod inspect;
mod invocation;
mod mcp;
mod names;
mod sandbox;
mod search;
mod shell;
mod specs;
pub mod table;

pub use address::{Refusal, is_public_address, permitted_addresses};
pub use catalog::Specs;
pub use check::{check_result, timed_out};
pub use code::{act_as_runner, read_amount};
pub use documents::{act_as_reader, examine, extract, page, tables};
pub use extension::has_extension;
pub use fetch::name_behind_fake_ip;
pub use files::{as_text, outgoing_file};
pub use inspect::{ToolInspection, inspect_tools};
pub use invocation::{Invocation, ScheduleCall};
pub use names::{
    CODE_TOOL, HISTORY_TOOL, OCCASIONAL_TOOLS, READING_TOOLS, SCHEDULE_TOOL, SHELL_TOOL, TASK_TOOL, WAIT_TOOL,
    is_elsewhere, is_gated_by_default, leaves_traces,
};
pub use shell::both_ends;
pub use specs::built_in;

use super::{
    project::Destination,
    skills::{Skill, Skills},
    workspace::Workspace,
};
use crate::{
    chat::{BlobId, File, MemoryChange, SKILL_TOOL},
    config::{Home, McpSettings, Settings, ShellSettings},
    model::ToolSpec,
    store::{GatewayThread, ThreadProject},
};
use anyhow::{Context, Result, bail};
use catalog::Catalog;
use folder::Folder;
use invocation::Tool;
use search::Search;
use shell::Shell;
use std::{path::PathBuf, sync::Arc};
use tokio::sync::watch;
use tokio_util::task::AbortOnDropHandle;

/// What a call gave. Its effects on the thread are committed together with it.
pub struct Output {
    pub text: String,
    pub success: bool,
    /// What it wants written. The run sees to that.
    pub writes: Vec<(String, Vec<u8>)>,
    /// The project's files that those were made from, as they stood when they were read.
    pub sources: Vec<Destination>,
    /// The thread's own files, if they changed.
    pub manifest: Option<BlobId>,
    /// The files of the project that have been written.
    pub written: Vec<String>,
    /// For the user.
    pub file: Option<File>,
    pub memory: Option<MemoryChange>,
}

impl Output {
    pub fn failure(text: impl Into<String>) -> Self {
        Self { success: false, ..Self::from(text.into()) }
    }
}

impl From<String> for Output {
    fn from(text: String) -> Self {
        Self {
            text,
            success: true,
            writes: Vec::new(),
            sources: Vec::new(),
            manifest: None,
            written: Vec::new(),
            file: None,
            memory: None,
        }
    }
}

pub struct Toolbox {
    settings: Arc<Settings>,
    workspaces: PathBuf,
    search: Option<Search>,
    shell: Option<Shell>,
    skills: Skills,
    catalog: watch::Receiver<Catalog>,
    _connections: Vec<AbortOnDropHandle<()>>,
}

impl Toolbox {
    pub fn new(settings: Arc<Settings>, home: &Home, task: Option<ToolSpec>) -> Result<Self> {
        Self::check(&settings)?;
        let tools = &settings.tools;
        let search = tools.search.as_ref().map(Search::new).transpose()?;
        let shell = tools.shell.then(|| Shell::new(tools.sandbox, home)).transpose()?;
        let (publisher, catalog) = watch::channel(Catalog::new(&settings, task));
        let connect = |(name, server): (&String, &McpSettings)| {
            let server = mcp::Server::new(name, server);
            AbortOnDropHandle::new(tokio::spawn(mcp::keep_connected(server, publisher.clone())))
        };
        let _connections = settings.mcp.iter().map(connect).collect();
        Ok(Self {
            workspaces: home.file("workspaces"),
            search,
            shell,
            skills: Skills::new(home),
            catalog,
            _connections,
            settings,
        })
    }

    pub fn check(settings: &Settings) -> Result<()> {
        names::check_lists(settings)?;
        settings.mcp.iter().try_for_each(|(name, server)| mcp::check_headers(name, server))?;
        settings.tools.search.as_ref().map(Search::new).transpose().map(drop)
    }

    /// Waits until each MCP server has had its first chance to connect.
    pub async fn ready(&self) {
        // An error means that no connection is left to wait for.
        let _ = self.catalog.clone().wait_for(Catalog::is_complete).await;
    }

    /// The tools, and their size in tokens.
    pub fn specs(&self, with_occasional: bool) -> (Specs, usize) {
        let catalog = self.catalog.borrow();
        if with_occasional { (catalog.specs.clone(), catalog.tokens) } else { catalog.for_chat.clone() }
    }

    pub fn has(&self, tool: &str) -> bool {
        self.catalog.borrow().specs.iter().any(|spec| spec.name == tool)
    }

    /// Whether a list of the settings has the tool.
    pub fn is_listed(&self, list: &[String], tool: &str) -> bool {
        self.catalog.borrow().is_listed(list, tool)
    }

    /// An MCP tool's name without what sets it apart from those that read alike.
    pub fn flattened_name(&self, tool: &str) -> Option<String> {
        self.catalog.borrow().remote_name(tool).map(|name| name.flattened.clone())
    }

    /// None where their tool is disabled.
    pub async fn skills(&self, project: Option<&ThreadProject>) -> Vec<Arc<Skill>> {
        if self.has(SKILL_TOOL) { self.skills.of(project).await } else { Vec::new() }
    }

    fn folder(&self, thread: &GatewayThread) -> Folder {
        Folder::of(&self.workspaces, thread)
    }

    /// Dropping the future ends the call. `current` has the settings that a reload changes in mid-run.
    pub async fn run(&self, tool: Tool, workspace: &Workspace<'_>, current: &Settings) -> Result<Output> {
        let project = workspace.thread.project.as_ref().map(|project| project.name.as_str());
        let (shell, is_shell) = (current.shell_in(project), matches!(tool, Tool::Shell { .. }));
        let timeout = shell.timeout.filter(|_| is_shell).unwrap_or(self.settings.tools.timeout).0;
        let remote = if let Tool::Mcp { name, .. } = &tool { Some(name.clone()) } else { None };
        let Ok(outcome) = tokio::time::timeout(timeout, self.dispatch(tool, workspace, &shell)).await else {
            let files = if is_shell && project.is_some() {
                "What it changed in the project stays"
            } else {
                "The workspace is as it was"
            };
            let timeout = humantime::format_duration(timeout);
            bail!("The call timed out after {timeout} and was stopped. {files}; any other effect is unknown.")
        };
        // Outside the timeout, so that a slow list cannot cost the call its result.
        let connection = remote.and_then(|name| self.catalog.borrow().connection(&name));
        if let Some(connection) = connection {
            Box::pin(connection.catch_up()).await;
        }
        outcome
    }

    async fn dispatch(&self, tool: Tool, workspace: &Workspace<'_>, shell_settings: &ShellSettings) -> Result<Output> {
        let Settings { tools, limits, .. } = &*self.settings;
        Ok(match tool {
            Tool::WriteFile { path, content } => files::write(path, content)?,
            Tool::EditFile { path, old_text, new_text } => files::edit(workspace, path, old_text, new_text).await?,
            Tool::SendFile { path } => files::send(workspace, &path, limits.file_bytes).await?,
            Tool::WebSearch { query } => {
                let found = self.search.as_ref().context("No search is set up")?.find(&query).await;
                found.inspect_err(|error| tracing::warn!("a search failed: {error:#}"))?.into()
            }
            Tool::FetchUrl { url, offset, stays_on_site } => {
                let text = fetch::fetch(&url, stays_on_site, tools, limits.file_bytes).await?;
                documents::page(&text, offset, tools.output_chars)?.into()
            }
            Tool::Shell { command } => {
                let shell = self.shell.as_ref().context("The shell is off")?;
                let folder = self.folder(&workspace.thread.on_gateway);
                let skills = self.skills(None).await;
                Box::pin(shell.run(&command, &folder, workspace, shell_settings, &skills, true)).await?
            }
            Tool::Mcp { name, arguments } => {
                Box::pin(mcp::call(self.catalog.clone(), &name, arguments, workspace)).await?
            }
            reading => run_reading(reading, workspace).await?,
        })
    }
}

/// Runs one of [`READING_TOOLS`].
pub async fn run_reading(tool: Tool, workspace: &Workspace<'_>) -> Result<Output> {
    let limits = workspace.limits;
    Ok(match tool {
        Tool::Calculator { expression } => calculator::calculate(expression).await?.into(),
        Tool::RunCode { code: source } => {
            let code::Outcome { text, success, writes, sources } =
                Box::pin(code::run(&source, workspace, limits.timeout.0, limits.output_chars)).await?;
            Output { success, writes, sources, ..text.into() }
        }
        Tool::ReadFile { path, part } => files::read(workspace, &path, part).await?.into(),
        Tool::SearchFiles { query, path, regex } => {
            Box::pin(files::search(workspace, &query, &path, regex)).await?.into()
        }
        Tool::ListFiles { path } => files::list(workspace, &path.unwrap_or_default()).await?.into(),
        _ => bail!("This tool does more than read"),
    })
}
