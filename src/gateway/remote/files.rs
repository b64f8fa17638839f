//! Files on their way to the agent, and back.

use super::{Remote, start::Unready};
use crate::{
    chat::File,
    gateway::{Refusal, RunRequest},
    store::{BackendThread, StoreError},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use reqwest::{
    Method,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use std::time::Duration;

/// DeerFlow converts documents before it answers an upload.
const TRANSFER_TIME: Duration = Duration::from_secs(120);
/// The route serves the whole sandbox, but only this folder is meant for the user.
const OUTPUTS: &str = "/mnt/user-data/outputs/";
const MAX_ARTIFACTS: usize = 20;
/// What is put into a message comes back with every later state of its thread.
const MAX_INLINE_IMAGE: usize = 4 << 20;
const MAX_INLINE_TEXT: usize = 200 << 10;

#[derive(Default)]
pub struct Attached {
    /// Announcements of files that are on the backend.
    pub uploads: Vec<Value>,
    /// Parts of the message, for a backend that keeps no files.
    pub blocks: Vec<Value>,
    pub lost_any: bool,
}

impl Remote {
    pub(super) async fn attach(&self, request: &RunRequest, files: &[File]) -> Result<Attached, Unready> {
        let mut attached = Attached::default();
        for (index, file) in files.iter().enumerate() {
            let content = match self.store.blob(&request.journal.conversation, &file.blob).await {
                Err(StoreError::Missing(_)) => continue,
                content => content?,
            };
            if self.dialect.has_files {
                // The backend overwrites a file of the same name, and an album's photos share theirs.
                let is_taken = files[..index].iter().any(|earlier| earlier.name == file.name);
                let name = if is_taken { format!("{}-{}", index + 1, file.name) } else { file.name.clone() };
                attached.uploads.extend(self.upload(&request.thread.backend, file, name, content).await?);
            } else {
                attached.blocks.extend(inline(file, &content));
            }
        }
        attached.lost_any = attached.uploads.len() + attached.blocks.len() < files.len();
        Ok(attached)
    }

    /// `None` if this file was not taken; the run is still worth having.
    async fn upload(
        &self,
        thread: &BackendThread,
        file: &File,
        name: String,
        content: Vec<u8>,
    ) -> Result<Option<Value>, Refusal> {
        let form = Form::new().part("files", Part::bytes(content).file_name(name));
        let request = self.http.on_thread(Method::POST, thread, ["uploads"]).timeout(TRANSFER_TIME).multipart(form);
        let answer = match self.http.once(request).await {
            Ok(answer) => answer,
            Err(error) if error.refusal() == Refusal::ThreadMissing => return Err(Refusal::ThreadMissing),
            Err(_) => return Ok(None),
        };
        let saved = &answer["files"][0];
        let is_image = file.mime.starts_with("image/");
        let announce =
            |path| json!({"filename": saved["filename"], "size": file.size, "path": path, "is_image": is_image});
        Ok(saved["virtual_path"].as_str().map(announce))
    }

    /// Stores those of the presented files that can be fetched.
    pub(super) async fn fetch_artifacts(
        &self,
        request: &RunRequest,
        paths: &[String],
    ) -> Result<Vec<File>, StoreError> {
        let mut files = Vec::new();
        for path in paths.iter().filter(|path| self.dialect.has_files && is_output(path)).take(MAX_ARTIFACTS) {
            let segments = ["artifacts"].into_iter().chain(path.split('/').skip(1));
            let get = self.http.on_thread(Method::GET, &request.thread.backend, segments);
            if let Ok(content) = self.http.download(get.query(&[("download", true)]).timeout(TRANSFER_TIME)).await {
                files.push(self.store.put_file(&request.journal.conversation, path, None, content).await?);
            }
        }
        Ok(files)
    }
}

fn is_output(path: &str) -> bool {
    // URLs drop tabs and line breaks, which could hide a "..".
    let is_plain = |part: &str| !matches!(part, "" | "." | "..") && !part.contains(char::is_control);
    path.strip_prefix(OUTPUTS).is_some_and(|rest| rest.split(['/', '\\']).all(is_plain))
}

fn inline(file: &File, content: &[u8]) -> Option<Value> {
    if file.mime.starts_with("image/") && content.len() <= MAX_INLINE_IMAGE {
        let url = format!("data:{};base64,{}", file.mime, BASE64_STANDARD.encode(content));
        return Some(json!({"type": "image_url", "image_url": {"url": url}}));
    }
    let text =
        std::str::from_utf8(content).ok().filter(|text| text.len() <= MAX_INLINE_TEXT && !text.contains('\0'))?;
    Some(json!({"type": "text", "text": format!("\n\n[Attached file: {}]\n{text}", file.name)}))
}
