//! A call's result, as text for the model and files in the workspace.

use crate::{
    agent::{
        tools::Output,
        workspace::{Workspace, is_within, put},
    },
    store::{FileWriter, Manifest, blob_id},
};
use anyhow::{Context, Result};
use base64::{Engine, engine::general_purpose::STANDARD_NO_PAD};
use rmcp::model::{CallToolResult, ContentBlock, ResourceContents};
use serde_json::Value;

const UNKNOWN: &str = "[content of an unknown kind is left out]";
/// At four bytes each, with room for a number and an extension within a file system's 255.
const MAX_STEM_CHARS: usize = 50;
const MAX_EXTENSION_BYTES: usize = 8;
/// Shorter Base64 could occur in other data by chance.
const SHORTEST_COPY: usize = 32;

/// A file, as the server sent it.
struct Encoded<'a> {
    /// What to name it after.
    name: &'a str,
    mime: &'a str,
    base64: &'a str,
}

enum Part<'a> {
    Text(String),
    File(Encoded<'a>),
}

pub async fn output(result: CallToolResult, workspace: &Workspace<'_>) -> Result<Output> {
    let parts: Vec<_> = result.content.iter().map(part_of).collect();
    let structured = result.structured_content.as_ref().and_then(|value| unrepeated(value, &parts));
    let has_files = parts.iter().any(|part| matches!(part, Part::File(_)));
    let mut manifest = if has_files { workspace.manifest().await? } else { Manifest::new() };
    let (files_before, mut lines, mut writer) = (manifest.len(), Vec::new(), workspace.writer());
    for part in parts {
        lines.push(match part {
            Part::Text(text) => text,
            Part::File(file) => match save(&file, &mut manifest, workspace, &mut writer).await {
                Ok(path) => format!("[A file ({}) is in the workspace as {}]", file.mime, workspace.shown(&path)),
                Err(error) => format!("[A file ({}) is left out. {error:#}]", file.mime),
            },
        });
    }
    lines.extend(structured);
    let text = if lines.is_empty() { "(no output)".to_owned() } else { lines.join("\n") };
    let manifest = if manifest.len() > files_before { Some(writer.save_manifest(&manifest).await?) } else { None };
    Ok(Output { success: result.is_error != Some(true), manifest, ..text.into() })
}

fn part_of(block: &ContentBlock) -> Part<'_> {
    match block {
        ContentBlock::Text(content) => Part::Text(content.text.clone()),
        ContentBlock::Image(image) => {
            Part::File(Encoded { name: "image", mime: &image.mime_type, base64: &image.data })
        }
        ContentBlock::Audio(audio) => {
            Part::File(Encoded { name: "audio", mime: &audio.mime_type, base64: &audio.data })
        }
        ContentBlock::ResourceLink(link) => Part::Text(format!("{}: {}", link.name, link.uri)),
        ContentBlock::Resource(embedded) => match &embedded.resource {
            ResourceContents::TextResourceContents { text, .. } => Part::Text(text.clone()),
            ResourceContents::BlobResourceContents { uri, mime_type, blob, .. } => Part::File(Encoded {
                name: uri.split(['?', '#']).next().and_then(|path| path.rsplit(['/', '\\']).next()).unwrap_or_default(),
                mime: mime_type.as_deref().unwrap_or("application/octet-stream"),
                base64: blob,
            }),
            _ => Part::Text(UNKNOWN.to_owned()),
        },
        _ => Part::Text(UNKNOWN.to_owned()),
    }
}

/// The structured content as JSON, unless the text already has all of it.
fn unrepeated(structured: &Value, parts: &[Part<'_>]) -> Option<String> {
    let (mut said, mut json) = (Vec::new(), structured.to_string());
    for part in parts {
        match part {
            Part::Text(text) => {
                said.push(Value::from(text.as_str()));
                said.extend(serde_json::from_str::<Value>(text).ok());
            }
            Part::File(file) if file.base64.len() >= SHORTEST_COPY => json = json.replace(file.base64, "[the file]"),
            Part::File(_) => {}
        }
    }
    (!structured.is_null() && !is_said(structured, &said)).then_some(json)
}

/// SDKs wrap a value that is no object in one, and give each item of a list a text of its own.
fn is_said(value: &Value, said: &[Value]) -> bool {
    said.contains(value)
        || match value {
            Value::Object(fields) if fields.len() == 1 => {
                fields.get("result").or(fields.get("content")).is_some_and(|inner| is_said(inner, said))
            }
            Value::Array(items) => !items.is_empty() && items.iter().all(|item| said.contains(item)),
            _ => false,
        }
}

/// Adds the file beside those that are there, and gives its path.
async fn save(
    file: &Encoded<'_>,
    manifest: &mut Manifest,
    workspace: &Workspace<'_>,
    writer: &mut FileWriter<'_>,
) -> Result<String> {
    let digits: Vec<_> = file.base64.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b'=').collect();
    let content = STANDARD_NO_PAD.decode(digits).context("It is not valid Base64")?;
    let (blob, (stem, extension)) = (blob_id(&content), file_name(file));
    let (mut path, mut number) = (format!("{stem}.{extension}"), 1);
    while manifest.iter().any(|(other, entry)| (*other == path && entry.blob != blob) || is_within(other, &path)) {
        number += 1;
        path = format!("{stem}-{number}.{extension}");
    }
    workspace.check_room(manifest, &path, content.len() as u64)?;
    let entry = put(writer, content).await?;
    manifest.insert(path.clone(), entry);
    Ok(path)
}

/// A stem and an extension that are safe in a path, whatever the server wrote.
fn file_name(file: &Encoded<'_>) -> (String, String) {
    let (stem, extension) = match file.name.rsplit_once('.') {
        Some((stem, extension)) if is_extension(extension) => (stem, extension.to_owned()),
        _ => (file.name, extension_of(file.mime)),
    };
    let safe = stem.chars().map(|c| if c.is_alphanumeric() || c == '-' { c } else { '_' });
    let stem = if stem.is_empty() { "file".to_owned() } else { safe.take(MAX_STEM_CHARS).collect() };
    (stem, extension)
}

fn is_extension(text: &str) -> bool {
    (1..=MAX_EXTENSION_BYTES).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_alphanumeric())
}

fn extension_of(mime: &str) -> String {
    let mime = mime.split(';').next().unwrap_or_default().trim().to_ascii_lowercase();
    let subtype = mime.rsplit('/').next().unwrap_or_default().trim_start_matches("x-");
    // These come in the order of the alphabet, not of use.
    let known = mime_guess::get_mime_extensions_str(&mime).unwrap_or_default();
    let extension = match mime.as_str() {
        "application/octet-stream" => "bin",
        "audio/mp4" => "m4a",
        "audio/mpeg" => "mp3",
        "text/plain" => "txt",
        _ if is_extension(subtype) && (known.is_empty() || known.contains(&subtype)) => subtype,
        _ => known.first().copied().unwrap_or("bin"),
    };
    extension.to_owned()
}
