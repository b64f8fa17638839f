//! Files on their way to the agent.

use super::{Remote, start::Unready};
use crate::{
    chat::File,
    gateway::{Refusal, RunRequest},
    store::{FileStream, GatewayThread, Input, MemoryShare, StoreError, StoredFile, in_upload_slot, reserve_memory},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use futures_util::TryStreamExt;
use parking_lot::Mutex;
use reqwest::{
    Body, Method,
    multipart::{Form, Part},
};
use serde_json::{Value, json};
use std::{sync::Arc, time::Duration};

/// DeerFlow converts documents before it answers an upload.
pub const TRANSFER_TIME: Duration = Duration::from_secs(120);
/// What is put into a message comes back with every later state of its thread.
const MAX_INLINE_IMAGE: u64 = 4 << 20;
const MAX_INLINE_TEXT: u64 = 200 << 10;
const MAX_INLINE_TOTAL: u64 = 16 << 20;
/// As Base64, in the message and in the request's body.
const INLINE_COPIES: u64 = 5;

#[derive(Default)]
pub struct Attached {
    /// Announcements of files that are on the gateway.
    pub uploads: Vec<Value>,
    /// Parts of the message, for a gateway that keeps no files.
    pub blocks: Vec<Value>,
    pub lost_any: bool,
}

impl Remote {
    /// The memory for the files that go inside the message, to be held until it is sent.
    pub(super) async fn reserve_for_inline(&self, input: &Input) -> MemoryShare {
        let bytes: u64 = match input {
            Input::Prompt(prompt) if !self.dialect.has_files => {
                inlined(&prompt.files).iter().map(|file| file.size).sum()
            }
            _ => 0,
        };
        reserve_memory(bytes * INLINE_COPIES).await
    }

    pub(super) async fn attach(&self, request: &RunRequest, files: &[File]) -> Result<Attached, Unready> {
        let mut attached = Attached::default();
        let taken = if self.dialect.has_files { files.to_vec() } else { inlined(files) };
        for (index, file) in taken.iter().enumerate() {
            let Some(stored) = self.store.open_file(&request.journal.conversation, &file.blob).await? else { continue };
            if self.dialect.has_files {
                // The gateway overwrites a file of the same name, and an album's photos share theirs.
                let is_taken = taken[..index].iter().any(|earlier| earlier.name == file.name);
                let name = if is_taken { format!("{}-{}", index + 1, file.name) } else { file.name.clone() };
                attached.uploads.extend(self.upload(&request.thread.on_gateway, file, name, stored).await?);
            } else {
                attached.blocks.extend(inline(file, &stored.read_reserved().await?));
            }
        }
        attached.lost_any = attached.uploads.len() + attached.blocks.len() < files.len();
        Ok(attached)
    }

    /// `None` if this file was not taken; the run is still worth having.
    async fn upload(
        &self,
        thread: &GatewayThread,
        file: &File,
        name: String,
        stored: StoredFile,
    ) -> Result<Option<Value>, Unready> {
        let (size, fault) = (stored.size, Arc::new(Mutex::new(None)));
        let body = body_of(in_upload_slot(stored.stream()).await, fault.clone());
        let form = Form::new().part("files", Part::stream_with_length(body, size).file_name(name));
        let request = self.http.on_thread(Method::POST, thread, ["uploads"]).timeout(TRANSFER_TIME).multipart(form);
        let outcome = self.http.once(request).await;
        let fault = fault.lock().take();
        let answer = match (outcome, fault) {
            (Ok(answer), _) => answer,
            (Err(_), Some(fault @ StoreError::Database(_))) => return Err(fault.into()),
            (Err(error), _) if error.refusal() == Refusal::ThreadMissing => return Err(Refusal::ThreadMissing.into()),
            (Err(_), _) => return Ok(None),
        };
        let saved = &answer["files"][0];
        let is_image = file.mime.starts_with("image/");
        let announce =
            |path| json!({"filename": saved["filename"], "size": file.size, "path": path, "is_image": is_image});
        Ok(saved["virtual_path"].as_str().map(announce))
    }
}

/// A read that fails is kept in `fault`, since it is a reason to try again and not to go on without the file.
fn body_of(content: FileStream, fault: Arc<Mutex<Option<StoreError>>>) -> Body {
    Body::wrap_stream(content.map_err(move |error| fault.lock().insert(error).to_string()))
}

/// Those of the files that are small enough to go inside a message.
fn inlined(files: &[File]) -> Vec<File> {
    let (mut room, mut taken) = (MAX_INLINE_TOTAL, Vec::new());
    for file in files {
        let most = if file.mime.starts_with("image/") { MAX_INLINE_IMAGE } else { MAX_INLINE_TEXT };
        if file.size <= most.min(room) {
            room -= file.size;
            taken.push(file.clone());
        }
    }
    taken
}

fn inline(file: &File, content: &[u8]) -> Option<Value> {
    if file.mime.starts_with("image/") {
        let url = format!("data:{};base64,{}", file.mime, BASE64_STANDARD.encode(content));
        return Some(json!({"type": "image_url", "image_url": {"url": url}}));
    }
    let text = std::str::from_utf8(content).ok().filter(|text| !text.contains('\0'))?;
    Some(json!({"type": "text", "text": format!("\n\n[Attached file: {}]\n{text}", file.name)}))
}
