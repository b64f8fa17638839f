//! The tools that work on the workspace's files.

mod read;
mod search;
mod send;
mod write;

pub use read::{Part, as_text, read};
pub use search::search;
pub use send::{outgoing_file, send};
pub use write::{check_format, edit, write};

use crate::agent::{
    project::Root,
    workspace::{CHAT_FOLDER, Location, Workspace, is_within},
};
use anyhow::Result;

/// All of the thread's own files, and of a project's one folder at a time.
pub async fn list(workspace: &Workspace<'_>, folder: &str) -> Result<String> {
    let lines: Vec<String> = match workspace.locate(folder)? {
        Location::Stored(folder) => {
            let manifest = workspace.manifest().await?;
            let files = manifest.iter().filter(|(path, _)| **path == folder || is_within(path, &folder));
            files.map(|(path, entry)| format!("{} ({} bytes)", workspace.shown(path), entry.size)).collect()
        }
        Location::Project(project, folder) => {
            let has_own = folder.is_empty() && workspace.thread.view.manifest.is_some();
            let own = has_own.then(|| format!("{CHAT_FOLDER}/"));
            own.into_iter().chain(Root::with(project, move |root| root.list(&folder)).await?).collect()
        }
    };
    Ok(if lines.is_empty() { "There are no files.".to_owned() } else { lines.join("\n") })
}
