//! `read_file`

use crate::{
    agent::{tools::documents, workspace::Workspace},
    text,
};
use anyhow::{Result, ensure};
use bytes::Bytes;
use serde::Deserialize;
use tokio::task::spawn_blocking;

/// Room for the line that says how to read on.
const FOOTER_CHARS: usize = 100;

/// What is wanted of a file.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(default)]
pub struct Part {
    /// In characters.
    offset: usize,
    start_line: Option<usize>,
    end_line: Option<usize>,
    raw: bool,
}

pub async fn read(workspace: &Workspace<'_>, path: &str, part: Part) -> Result<String> {
    // The content is kept to the end, since its share of the memory covers the text too.
    let (name, entry, content) = open(workspace, path).await?;
    // Small models fill in every argument, so a zero counts as left out.
    let [start, end] = [part.start_line, part.end_line].map(|line| line.filter(|line| *line > 0));
    let by_line = part.offset == 0 && start.or(end).is_some();
    // Lines are counted as `search_files` counts them: in a page's source, not in its text.
    let source = if entry.is_none() && (by_line || part.raw) { source(name, content.clone()).await? } else { None };
    let text = match source {
        Some(text) => text,
        None => {
            let document = documents::read(name, content.clone(), entry).await?;
            if let Some(shape) = document.shape.filter(|_| !by_line && !part.raw && part.offset == 0) {
                return Ok(format!("{shape}\n[To see some rows here, give start_line and end_line.]"));
            }
            document.text
        }
    };
    let limit = workspace.limits.output_chars;
    let cut = move || match by_line {
        true => lines(&text, start.unwrap_or(1), end.unwrap_or(usize::MAX), limit),
        false => documents::page(&text, Some(part.offset), limit),
    };
    spawn_blocking(cut).await?
}

/// The file's name, the entry that is wanted if it is a zip, and its content.
async fn open<'a>(workspace: &Workspace<'_>, path: &'a str) -> Result<(&'a str, Option<&'a str>, Bytes)> {
    let (name, entry) = documents::split_entry(path.trim());
    match workspace.read(name).await {
        Ok(content) => Ok((name, entry, content)),
        // A folder too may be named like a zip.
        Err(error) if entry.is_some() => Ok((path, None, workspace.read(path).await.map_err(|_| error)?)),
        Err(error) => Err(error),
    }
}

/// A document's text, or any other file as it is written.
pub async fn as_text(name: &str, content: Bytes) -> Result<String> {
    match source(name, content.clone()).await? {
        Some(text) => Ok(text),
        None => Ok(documents::read(name, content, None).await?.text),
    }
}

async fn source(name: &str, content: Bytes) -> Result<Option<String>> {
    let name = name.to_owned();
    Ok(spawn_blocking(move || documents::is_plain_text(&name, &content).then(|| text::decode(&content))).await?)
}

/// The lines from `start` to `end`, counted from 1, as far as they fit in `limit`.
fn lines(text: &str, start: usize, end: usize, limit: usize) -> Result<String> {
    let count = text.lines().count();
    if count == 0 {
        return Ok("(empty)".to_owned());
    }
    ensure!(start <= count, "The text has only {count} lines");
    ensure!(start <= end, "end_line is before start_line");
    let (end, mut room) = (end.min(count), limit.saturating_sub(FOOTER_CHARS).max(1));
    let (mut page, mut last) = (String::new(), start - 1);
    for line in text.split_inclusive('\n').take(end).skip(start - 1) {
        let Some(left) = room.checked_sub(line.chars().count()) else { break };
        page += line;
        (room, last) = (left, last + 1);
    }
    if last < start {
        let before: usize = text.split_inclusive('\n').take(start - 1).map(|line| line.chars().count()).sum();
        let page: String = text.chars().skip(before).take(room).collect();
        return Ok(format!("{page}\n[Line {start} goes on. Read on with raw true and offset {}.]", before + room));
    }
    let more = if last < end { format!(" Read on with start_line {}.", last + 1) } else { String::new() };
    let gap = if page.ends_with('\n') { "" } else { "\n" };
    Ok(format!("{page}{gap}[Lines {start} to {last} of {count}.{more}]"))
}
