//! `send_file`. What goes out is a stored copy, so sending never changes the file itself.

use crate::{
    agent::{
        tools::{Output, extension::has_extension, table},
        workspace::{Location, Workspace, put},
    },
    chat::{File, mime_of},
};
use anyhow::{Result, ensure};

pub async fn send(workspace: &Workspace<'_>, path: &str, max_bytes: u64) -> Result<Output> {
    let file = outgoing_file(workspace, path, max_bytes).await?;
    Ok(Output { file: Some(file), ..format!("{path} goes to the user with your answer.").into() })
}

pub async fn outgoing_file(workspace: &Workspace<'_>, path: &str, max_bytes: u64) -> Result<File> {
    let size = workspace.size(path).await?;
    ensure!(size > 0, "{path} is empty, and an empty file cannot be sent");
    ensure!(size <= max_bytes, "{path} has {size} bytes, and at most {max_bytes} can be sent");
    let location = workspace.locate(path)?;
    let (Location::Stored(within) | Location::Project(_, within)) = &location;
    let name = within.rsplit('/').next().unwrap_or_default().to_owned();
    let entry = if matches!(location, Location::Stored(_)) && !has_extension(&name, &["csv", "tsv"]) {
        workspace.entry(within).await?
    } else {
        let content = workspace.read(path).await?;
        put(&mut workspace.writer(), table::with_bom_if_csv(&name, content.to_vec())).await?
    };
    let mime = mime_of(&name, None);
    Ok(File { blob: entry.blob, size: entry.size, name, mime, source: Some(workspace.canonical(path)?) })
}
