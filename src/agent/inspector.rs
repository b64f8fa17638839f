//! A thread's files as a goal's verifier sees them. Nothing that is done here is kept.

use super::{
    project::{Root, changed_since},
    tools::{self, Invocation, READING_TOOLS, examine, has_extension, is_elsewhere, table::Table},
    workspace::{CHAT_FOLDER, Location, Workspace, is_within},
};
use crate::{
    chat::*,
    config::{ToolSettings, scrub},
    model::ToolSpec,
    store::{Result, Store, StoreError, Thread},
};
use serde_json::json;

/// The most files of a project that are looked at for changes.
const MOST_SURVEYED: usize = 100_000;

pub struct Inspector<'a> {
    pub store: &'a Store,
    pub conversation: &'a ConversationId,
    pub thread: &'a Thread,
    pub settings: &'a ToolSettings,
    /// Tools that the goal's owner may not have used, beside those that are disabled.
    pub barred: &'a [String],
    /// The largest file that reaches the user.
    pub upload_limit: u64,
    /// False where the files are only those that a remote gateway has returned.
    pub is_whole: bool,
}

/// The paths of the files, as tools take them.
#[derive(Default)]
pub struct Survey {
    /// By the agent.
    pub changed: Vec<String>,
    pub unchanged: Vec<String>,
    /// Those of `unchanged` that the user sent.
    pub uploads: Vec<String>,
    /// What the user sent under the names of some of `changed`.
    pub originals: Vec<(String, File)>,
    /// A file that is in neither list does not exist.
    pub is_whole: bool,
}

impl Inspector<'_> {
    fn workspace<'a>(&'a self, limits: &'a ToolSettings) -> Workspace<'a> {
        Workspace { store: self.store, conversation: self.conversation, limits, thread: self.thread }
    }

    fn has(&self, tool: &str) -> bool {
        READING_TOOLS.contains(&tool)
            && !self.settings.disabled.iter().chain(self.barred).any(|name| name == tool || name == "*")
    }

    pub fn specs(&self) -> Vec<ToolSpec> {
        tools::built_in(self.settings).into_iter().filter(|spec| self.has(&spec.name)).collect()
    }

    /// The output, of `limit` characters at most, and whether the call succeeded.
    pub async fn call(&self, call: &ToolCall, limit: usize) -> Result<(String, bool)> {
        let tool = match Invocation::parse(call) {
            Ok(Invocation::Tool(tool)) if self.has(&call.name) => tool,
            Err(error) if self.has(&call.name) => return Ok((format!("The arguments are wrong: {error}."), false)),
            _ => return Ok((format!("You have no tool named {}.", call.name), false)),
        };
        let limits = ToolSettings { output_chars: self.settings.output_chars.min(limit), ..self.settings.clone() };
        let outcome = tokio::time::timeout(limits.timeout.0, tools::run_reading(tool, &self.workspace(&limits))).await;
        let (text, success) = match outcome {
            Ok(Ok(output)) if output.writes.is_empty() => (output.text, output.success),
            Ok(Ok(output)) => (output.text + "\n[Its writes were discarded.]", output.success),
            Ok(Err(error)) => (describe(error)?, false),
            Err(_) => ("The call timed out.".to_owned(), false),
        };
        Ok((super::context::cap(&scrub(&text), limits.output_chars), success))
    }

    /// The start of its text, or why there is none.
    pub async fn open(&self, path: &str) -> Result<String> {
        let call = ToolCall { name: "read_file".to_owned(), arguments: json!({"path": path}), ..ToolCall::default() };
        Ok(self.call(&call, usize::MAX).await?.0)
    }

    /// Its text, or why it does not count as delivered.
    pub async fn open_delivery(&self, file: &File) -> Result<Result<String, String>> {
        if file.size > self.upload_limit {
            return Ok(Err(format!("it has {} bytes, and this chat takes {} at most", file.size, self.upload_limit)));
        }
        self.open_stored(file).await
    }

    /// Its text, or why it does not open as what its name says.
    pub async fn open_stored(&self, file: &File) -> Result<Result<String, String>> {
        let Some(stored) = self.store.open_file(self.conversation, &file.blob).await? else {
            return Ok(Err("it is no longer stored".to_owned()));
        };
        Ok(match examine(&file.name, stored.read(1).await?).await {
            Ok(text) => Ok(scrub(&text).into_owned()),
            Err(error) => Err(describe(error)?),
        })
    }

    /// None if the file is no table, cannot be read, or is too large to be held twice over.
    pub async fn tables(&self, path: &str) -> Result<Vec<Table>> {
        const MOST_BYTES: u64 = 8 << 20;
        let workspace = self.workspace(self.settings);
        if !has_extension(path, &["csv", "tsv", "xlsx", "xlsm", "xls", "ods"]) || !self.has("read_file") {
            return Ok(Vec::new());
        }
        let read = async {
            anyhow::ensure!(workspace.size(path).await? <= MOST_BYTES);
            tools::tables(path, workspace.read(path).await?).await
        };
        read.await.or_else(|error| describe(error).map(|_| Vec::new()))
    }

    pub async fn survey(&self, goal: &Goal) -> Result<Survey> {
        let (workspace, mut survey) =
            (self.workspace(self.settings), Survey { is_whole: self.is_whole, ..Survey::default() });
        let manifest = workspace.manifest().await?;
        let uploads = if manifest.is_empty() { Vec::new() } else { workspace.uploads().await? };
        for (stored, entry) in manifest {
            let path = workspace.shown(&stored);
            if uploads.iter().any(|upload| upload.blob == entry.blob && names_upload(&stored, upload)) {
                survey.uploads.push(path.clone());
                survey.unchanged.push(path);
            } else {
                let original = uploads.iter().find(|upload| upload.name == stored);
                survey.originals.extend(original.map(|original| (path.clone(), original.clone())));
                survey.changed.push(path);
            }
        }
        if let Some(project) = &self.thread.project {
            let since = goal.created_at;
            let look = move |root: &Root| {
                let paths = root.paths("", MOST_SURVEYED)?;
                Ok(paths
                    .into_iter()
                    .filter(|path| !is_within(path, CHAT_FOLDER))
                    .partition::<Vec<_>, _>(|path| changed_since(root, path, since)))
            };
            // A folder that cannot be opened shows nothing.
            let (changed, unchanged) = Root::with(project, look).await.unwrap_or_default();
            survey.changed.extend(changed);
            survey.unchanged.extend(unchanged);
            // What git ignores is not listed.
            survey.is_whole = false;
        }
        Ok(survey)
    }

    pub fn is_in_project(&self, path: &str) -> bool {
        matches!(self.workspace(self.settings).locate(path), Ok(Location::Project(..)))
    }

    /// Whether the tool deals in files that are not the thread's.
    pub fn reaches_elsewhere(&self, tool: &str) -> bool {
        is_elsewhere(tool)
    }
}

/// An upload gets a number where another file has its name.
fn names_upload(path: &str, upload: &File) -> bool {
    let stem = upload.name.rsplit_once('.').map_or(&*upload.name, |(stem, _)| stem);
    path.rsplit('/').next().is_some_and(|name| name.starts_with(&stem[..stem.floor_char_boundary(100)]))
}

/// A fault of the database says nothing of the file.
fn describe(error: anyhow::Error) -> Result<String> {
    match error.downcast_ref() {
        Some(StoreError::Database(fault)) => Err(StoreError::Database(fault.clone())),
        _ => Ok(format!("{error:#}")),
    }
}
