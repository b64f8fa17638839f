//! The files that a goal names, as the judge is shown them. One may have been written before the goal was set.

use crate::{
    chat::{ConversationId, Entry, Plan, ToolResult, names_file, uploads},
    store::{Result, Store, Thread},
};
use std::time::Duration;

/// An exhibit's id is this and its path.
const EXHIBIT: &str = "exhibit ";
const MAX_FILES: usize = 5;
const MAX_TEXT_BYTES: u64 = 1 << 20;

/// Each as if it had just been read.
pub async fn exhibits(
    store: &Store,
    conversation: &ConversationId,
    thread: &Thread,
    plan: &Plan,
) -> Result<Vec<Entry>> {
    let mut manifest = store.manifest(conversation, thread.view.manifest.as_ref()).await?;
    manifest.retain(|path, _| plan.names_file(path));
    if !manifest.is_empty() {
        // That a file which the user sent exists shows nothing of the work.
        let history = store.history(&thread.id, thread.view.head, 0).await?;
        manifest.retain(|_, file| uploads(&history).all(|upload| upload.blob != file.blob));
    }
    let mut entries = Vec::new();
    for (path, file) in manifest.into_iter().take(MAX_FILES) {
        let content = match store.open_file(conversation, &file.blob).await? {
            None => continue,
            Some(stored) if file.size <= MAX_TEXT_BYTES => stored.read(1).await.map(Some)?,
            Some(_) => None,
        };
        let output = match content.as_deref().and_then(|content| str::from_utf8(content).ok()) {
            Some(text) => format!("{path}:\n{text}"),
            None => format!("{path} ({} bytes)", file.size),
        };
        let (call_id, name) = (format!("{EXHIBIT}{path}"), "read_file".to_owned());
        entries.push(Entry::Tool(ToolResult { call_id, name, output, success: true, took: Duration::ZERO }));
    }
    Ok(entries)
}

/// The exhibit of a file that `criterion` names.
pub(super) fn exhibit_for<'a>(criterion: &str, entries: &'a [Entry]) -> Option<&'a str> {
    entries.iter().find_map(|entry| match entry {
        Entry::Tool(result) if names_file(criterion, result.call_id.strip_prefix(EXHIBIT)?) => Some(&*result.output),
        _ => None,
    })
}
