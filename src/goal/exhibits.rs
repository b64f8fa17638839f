//! The files that a goal names, as the judge is shown them. One may have been written before the goal was set.

use crate::{
    agent::{Root, goal_files},
    chat::{ConversationId, Entry, Goal, ToolResult, names_file, uploads},
    config::scrub,
    store::{Result, Store, Thread},
};
use std::time::Duration;

/// An exhibit's id is this and its path.
const EXHIBIT: &str = "exhibit ";
const MAX_FILES: usize = 5;
const MAX_TEXT_BYTES: u64 = 1 << 20;
/// How far back a file is known for an upload.
const UPLOAD_ENTRIES: i64 = 1000;

/// Each as if it had just been read.
pub async fn exhibits(
    store: &Store,
    conversation: &ConversationId,
    thread: &Thread,
    goal: &Goal,
) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    if let Some(project) = &thread.project {
        // A folder that cannot be opened shows nothing.
        for (path, size) in goal_files(project, goal).await.unwrap_or_default().into_iter().take(MAX_FILES) {
            let name = path.clone();
            let content = Root::with(project, move |root| root.read(&name, MAX_TEXT_BYTES)).await.ok();
            entries.push(exhibit(&path, size, content.as_deref()));
        }
    }
    let mut manifest = store.manifest(conversation, thread.view.manifest.as_ref()).await?;
    manifest.retain(|path, _| goal.plan.names_file(path));
    if !manifest.is_empty() {
        // That a file which the user sent exists shows nothing of the work.
        let history = store.last_entries(&thread.id, thread.view.head, UPLOAD_ENTRIES).await?;
        manifest.retain(|_, file| uploads(&history).all(|upload| upload.blob != file.blob));
    }
    for (path, file) in manifest.into_iter().take(MAX_FILES - entries.len()) {
        let content = match store.open_file(conversation, &file.blob).await? {
            None => continue,
            Some(stored) if file.size <= MAX_TEXT_BYTES => stored.read(1).await.map(Some)?,
            Some(_) => None,
        };
        entries.push(exhibit(&path, file.size, content.as_deref()));
    }
    Ok(entries)
}

fn exhibit(path: &str, size: u64, content: Option<&[u8]>) -> Entry {
    let output = match content.and_then(|content| str::from_utf8(content).ok()) {
        Some(text) => format!("{path}:\n{}", scrub(text)),
        None => format!("{path} ({size} bytes)"),
    };
    let (call_id, name) = (format!("{EXHIBIT}{path}"), "read_file".to_owned());
    Entry::Tool(ToolResult { call_id, name, output, success: true, took: Duration::ZERO })
}

/// The exhibit of a file that `criterion` names.
pub(super) fn exhibit_for<'a>(criterion: &str, entries: &'a [Entry]) -> Option<&'a str> {
    entries.iter().find_map(|entry| match entry {
        Entry::Tool(result) if names_file(criterion, result.call_id.strip_prefix(EXHIBIT)?) => Some(&*result.output),
        _ => None,
    })
}
