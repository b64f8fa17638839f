//! The tools that work on the workspace's files.

use super::{
    Output,
    documents::{self, Hints},
};
use crate::{
    agent::workspace::{Workspace, is_within, normalise},
    chat::File,
    store::ManifestEntry,
};
use anyhow::{Result, bail, ensure};

pub async fn read(workspace: &Workspace<'_>, path: &str, offset: Option<usize>, is_raw: bool) -> Result<String> {
    let is_html =
        !is_raw && mime_guess::from_path(path.trim()).iter().any(|mime| mime.subtype().as_str().ends_with("html"));
    // It is kept to the end, since its share of the memory covers the text too.
    let content = workspace.read(path).await?;
    let text = documents::to_text(content.clone(), Hints { is_html, ..Hints::default() }).await?;
    documents::page(&text, offset, workspace.limits.output_chars)
}

pub async fn write(workspace: &Workspace<'_>, path: &str, content: String) -> Result<Output> {
    let text = format!("Wrote {} bytes to {path}.", content.len());
    Ok(Output { manifest: Some(workspace.write(path, content.into_bytes()).await?), ..text.into() })
}

pub async fn edit(workspace: &Workspace<'_>, path: &str, mut old: String, mut new: String) -> Result<Output> {
    ensure!(!old.is_empty(), "old_text is empty. To replace the whole file, use write_file");
    let content = workspace.read(path).await?;
    let mut text = str::from_utf8(&content).map(str::to_owned).or_else(|_| documents::plain(&content, None))?;
    // A model writes \n whatever the file has.
    let has_exact_line_ends = old.contains('\r') || new.contains('\r') || old.contains('\n') && text.contains(&old);
    if text.contains("\r\n") && !has_exact_line_ends {
        (old, new) = (old.replace('\n', "\r\n"), new.replace('\n', "\r\n"));
    }
    let count = text.matches(&old).count();
    let Some(at) = text.find(&old) else {
        bail!("old_text is not in {path}. Read the file, and copy the text exactly")
    };
    ensure!(count == 1, "old_text occurs {count} times in {path}. Include more of the text around it");
    text.replace_range(at..at + old.len(), &new);
    write(workspace, path, text).await
}

pub async fn list(workspace: &Workspace<'_>, folder: &str) -> Result<String> {
    let (folder, manifest) = (normalise(folder)?, workspace.manifest().await?);
    let files = manifest.iter().filter(|(path, _)| **path == folder || is_within(path, &folder));
    let lines: Vec<_> = files.map(|(path, entry)| format!("{path} ({} bytes)", entry.size)).collect();
    Ok(if lines.is_empty() { "There are no files.".to_owned() } else { lines.join("\n") })
}

pub async fn send(workspace: &Workspace<'_>, path: &str, max_bytes: u64) -> Result<Output> {
    let file = outgoing_file(path, workspace.entry(path).await?, max_bytes)?;
    Ok(Output { file: Some(file), ..format!("{path} goes to the user with your answer.").into() })
}

pub fn outgoing_file(path: &str, entry: ManifestEntry, max_bytes: u64) -> Result<File> {
    ensure!(entry.size > 0, "{path} is empty, and an empty file cannot be sent");
    ensure!(entry.size <= max_bytes, "{path} has {} bytes, and at most {max_bytes} can be sent", entry.size);
    let name = normalise(path)?.rsplit('/').next().unwrap_or_default().to_owned();
    let mime = mime_guess::from_path(&name).first_or_octet_stream().to_string();
    Ok(File { blob: entry.blob, size: entry.size, name, mime })
}
