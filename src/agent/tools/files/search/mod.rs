//! `search_files`

mod findings;

use crate::{
    agent::{
        project::Root,
        tools::{documents, extension::has_extension},
        workspace::{Location, Workspace},
    },
    store::{StoreError, ThreadProject},
};
use anyhow::{Context, Result};
use findings::{Findings, Skip};
use globset::{GlobBuilder, GlobMatcher};
use tokio::{
    task::spawn_blocking,
    time::{Instant, timeout_at},
};

const MAX_FILES: usize = 100_000;
const MAX_FILE_BYTES: u64 = 20 << 20;
const MAX_DOCUMENTS: usize = 20;
const DOCUMENTS: [&str; 11] = ["pdf", "docx", "doc", "pptx", "ppt", "xlsx", "xlsm", "xlsb", "xls", "ods", "epub"];

/// `filter` is a folder, a file or a glob. It stops at half the call's time, so that what it has found is not lost.
pub async fn search(workspace: &Workspace<'_>, query: &str, filter: &str, is_regex: bool) -> Result<String> {
    let deadline = Instant::now() + workspace.limits.timeout.0 / 2;
    let mut findings = Findings::new(query, is_regex, workspace.limits.output_chars)?;
    let (folder, glob) = split(&workspace.canonical(filter)?)?;
    let paths = workspace.paths(&folder, MAX_FILES).await?;
    if paths.len() == MAX_FILES {
        findings.remarks.push(format!("Only the first {MAX_FILES} files were searched. Give a path."));
    }
    if workspace.thread.project.is_some() {
        findings.remarks.push("Ignored files, links and .git are searched only where path names them.".to_owned());
    }
    let is_wanted = move |path: &String| glob.as_ref().is_none_or(|glob| glob.is_match(path));
    let mut paths = spawn_blocking(move || paths.into_iter().filter(is_wanted).collect::<Vec<_>>()).await?;
    if paths.is_empty() {
        findings.remarks.push("There is no file to search there. list_files shows what there is.".to_owned());
    }
    // The thread's own files come first.
    let real = paths.split_off(paths.partition_point(|path| matches!(workspace.locate(path), Ok(Location::Stored(_)))));
    findings = search_stored(workspace, findings, paths, deadline).await?;
    if let Some(project) = &workspace.thread.project {
        findings = search_project(project, findings, real, deadline).await?;
    }
    for (index, path) in std::mem::take(&mut findings.documents).into_iter().enumerate() {
        if index >= MAX_DOCUMENTS {
            findings.skip(&path, Skip::TooManyDocuments);
        } else if !findings.is_full {
            findings = search_document(workspace, findings, path, deadline).await?;
        }
    }
    Ok(findings.report())
}

/// The folder that a filter begins with, and the filter as a glob if it is one. Brackets alone may be a name's.
fn split(filter: &str) -> Result<(String, Option<GlobMatcher>)> {
    let Some(wildcard) = filter.find(['*', '?', '{']) else { return Ok((filter.to_owned(), None)) };
    let folder = filter[..wildcard].rsplit_once('/').map_or("", |(folder, _)| folder);
    let rest = filter[folder.len()..].trim_start_matches('/');
    let start = if folder.is_empty() { String::new() } else { format!("{}/", globset::escape(folder)) };
    let glob = GlobBuilder::new(&format!("{start}**/{rest}")).case_insensitive(true).build();
    Ok((folder.to_owned(), Some(glob.context("path is no folder, file or glob such as *.md")?.compile_matcher())))
}

/// Whether the file is to be read as text now.
fn admit(findings: &mut Findings, path: &str, size: Option<u64>, deadline: Instant) -> bool {
    findings.search_name(path);
    match size {
        _ if findings.is_full => {}
        _ if Instant::now() >= deadline => findings.skip(path, Skip::OutOfTime),
        None => findings.skip(path, Skip::Unreadable),
        Some(size) if size > MAX_FILE_BYTES => findings.skip(path, Skip::TooLarge),
        Some(_) if has_extension(path, &DOCUMENTS) => findings.documents.push(path.to_owned()),
        Some(_) => return true,
    }
    false
}

async fn search_stored(
    workspace: &Workspace<'_>,
    mut findings: Findings,
    paths: Vec<String>,
    deadline: Instant,
) -> Result<Findings> {
    for (stored, entry) in workspace.manifest().await? {
        let path = workspace.shown(&stored);
        if findings.is_full || !paths.contains(&path) || !admit(&mut findings, &path, Some(entry.size), deadline) {
            continue;
        }
        let Some(file) = workspace.open(&entry.blob).await? else {
            findings.skip(&path, Skip::Unreadable);
            continue;
        };
        let content = file.read(1).await?;
        let scan = move || {
            findings.search_content(&path, &content);
            findings
        };
        findings = spawn_blocking(scan).await?;
    }
    Ok(findings)
}

/// In one task, since a hop between threads would cost more than most files do.
async fn search_project(
    project: &ThreadProject,
    mut findings: Findings,
    paths: Vec<String>,
    deadline: Instant,
) -> Result<Findings> {
    let scan = move |root: &Root| {
        for path in &paths {
            if findings.is_full || !admit(&mut findings, path, root.size(path).ok(), deadline) {
                continue;
            }
            match root.read(path, MAX_FILE_BYTES) {
                Ok(content) => findings.search_content(path, &content),
                Err(_) => findings.skip(path, Skip::Unreadable),
            }
        }
        Ok(findings)
    };
    Root::with(project, scan).await
}

async fn search_document(
    workspace: &Workspace<'_>,
    mut findings: Findings,
    path: String,
    deadline: Instant,
) -> Result<Findings> {
    let reading = async {
        let content = workspace.read(&path).await?;
        // An export that is text under a workbook's name is numbered as text, as `read_file` does.
        let document = match documents::is_plain_text(&path, &content) {
            true => None,
            false => Some(documents::read(&path, content.clone(), None).await?),
        };
        anyhow::Ok((content, document))
    };
    let read = match timeout_at(deadline, reading).await {
        // A fault of the database is not the file's.
        Ok(Err(error)) if matches!(error.downcast_ref(), Some(StoreError::Database(_))) => return Err(error),
        Ok(outcome) => outcome.map_err(|_| Skip::Unreadable),
        Err(_) => Err(Skip::OutOfTime),
    };
    let scan = move || {
        match read {
            Ok((_, Some(document))) => findings.search_text(&path, &document.text),
            Ok((content, None)) => findings.search_content(&path, &content),
            Err(why) => findings.skip(&path, why),
        }
        findings
    };
    Ok(spawn_blocking(scan).await?)
}
