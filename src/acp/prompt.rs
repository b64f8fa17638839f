//! What an agent is sent: a person's message with its files, and what goalpost has to tell it.

use super::{session::Session, turn::Turn};
use crate::{
    agent::{CHAT_FOLDER, is_image, place},
    chat::*,
    gateway::Notice,
    store::{Manifest, Result},
};
use base64::{Engine, prelude::BASE64_STANDARD};
use serde_json::{Value, json};
use std::path::{Path, PathBuf};

const CUT_OFF: &str = "[Your last turn was cut off before its end, and was not sent again. A step that was under way may \
    or may not have taken effect, and one that waited for approval did not run. Check before you repeat anything.]";
const RETOLD_ENTRIES: i64 = 200;
const RETOLD_MESSAGES: usize = 20;
const RETOLD_CHARS: usize = 2000;
/// Larger files are only linked. An image must fit a provider's request, and a text the model's context.
const IMAGE_BYTES: u64 = 5 << 20;
const TEXT_BYTES: u64 = 64 << 10;

pub fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

/// For an agent that has been refused a call. The protocol's own refusal carries no reason.
pub fn after_rejection(call: &ToolCall, reason: Option<&str>) -> String {
    let reason = reason.map(|reason| format!(" The reason given: {}", quoted(reason))).unwrap_or_default();
    format!(
        "[This step was rejected, and did not run: {}.{reason} Do not try it in another way. Go on without it, or say what you need.]",
        summary(call)
    )
}

/// For an agent whose process has gone since it asked.
pub fn after_approval(call: &ToolCall) -> String {
    format!(
        "[You were stopped while this step waited for approval, so it did not run: {}. It has now been approved. Make the same call again, and go on.]",
        summary(call)
    )
}

fn summary(call: &ToolCall) -> String {
    format!("{} {}", call.name, clip(&call.arguments.to_string(), 500))
}

/// An earlier file of the same name is kept, as each photo has one name.
async fn free_path(folder: &Path, file: &File, content: &[u8]) -> PathBuf {
    let name = place(&Manifest::new(), file).replace(['/', '\\'], "_");
    let (stem, extension) = name.split_at(name.rfind('.').unwrap_or(name.len()));
    let (mut path, mut number) = (folder.join(&name), 1);
    while tokio::fs::read(&path).await.is_ok_and(|kept| kept != content) {
        number += 1;
        path = folder.join(format!("{stem}-{number}{extension}"));
    }
    path
}

impl Turn<'_> {
    /// One text, which begins with the time. So no message can begin as one of the agent's own commands.
    pub(super) async fn compose(&mut self, session: &Session, prompt: &Prompt) -> Result<Vec<Value>> {
        let (request, allowed) = (self.request, &self.agent.pool.settings.commands);
        if prompt.text.strip_prefix('/').is_some_and(|command| allowed.iter().any(|name| name == first_word(command).0))
        {
            return Ok(vec![text_block(&prompt.text)]);
        }
        let zone = request.journal.origin.zone.clone().unwrap_or_else(|| request.settings.now().zone());
        let mut parts = vec![format!("[{}]", zone.stamp(Time::now()))];
        if self.is_new_session {
            parts.extend(self.retell().await?);
        }
        parts.extend(self.record.is_unfinished.then(|| CUT_OFF.to_owned()));
        parts.extend(
            request.preferences.instructions.iter().map(|text| format!("[Standing instructions: {}]", quoted(text))),
        );
        parts.push(format!("{}{}", prompt.text, prompt.background));
        let mut blocks = Vec::new();
        for file in &prompt.files {
            match self.attach(session, file).await? {
                Some((line, block)) => {
                    parts.push(line);
                    blocks.push(block);
                }
                None => self.notices.push(Notice::FileLost),
            }
        }
        blocks.insert(0, text_block(&parts.join("\n")));
        Ok(blocks)
    }

    /// What was said in the thread before this session, if anything.
    async fn retell(&self) -> Result<Option<String>> {
        let (store, run) = (&self.request.journal.store, &self.request.run);
        let history = store.last_entries(&run.thread, run.after, RETOLD_ENTRIES).await?;
        let lines = history.iter().rev().filter_map(|recorded| match &recorded.entry {
            Entry::User(prompt) => Some(("user", &prompt.text)),
            Entry::Assistant(answer) if !answer.text.is_empty() => Some(("you", &answer.text)),
            _ => None,
        });
        let lines =
            lines.take(RETOLD_MESSAGES).map(|(who, text)| format!("{who}: {}", quoted(&clip(text, RETOLD_CHARS))));
        let earlier = lines.reduce(|later, line| format!("{line}\n{later}"));
        Ok(earlier.map(|lines| format!("[Earlier in this conversation:\n{lines}]")))
    }

    /// Saves the file in the thread's own folder, and gives a line and a block for it.
    async fn attach(&mut self, session: &Session, file: &File) -> Result<Option<(String, Value)>> {
        let journal = &self.request.journal;
        let Some(stored) = journal.store.open_file(&journal.conversation, &file.blob).await? else { return Ok(None) };
        let (content, folder) = (stored.read(2).await?, self.folders.own.join(CHAT_FOLDER));
        let (path, saved) = (free_path(&folder, file, &content).await, content.clone());
        let written =
            async { tokio::fs::create_dir_all(&folder).await.and(tokio::fs::write(&path, saved).await) }.await;
        let (Ok(()), Ok(uri)) = (written, url::Url::from_file_path(&path)) else { return Ok(None) };
        let takes = |what: &str| session.greeting.offers(&format!("/promptCapabilities/{what}"));
        let is_shown = takes("image") && file.size <= IMAGE_BYTES;
        if is_image(file) && !is_shown && !self.notices.contains(&Notice::CannotSeeImages) {
            self.notices.push(Notice::CannotSeeImages);
        }
        // Gemini CLI reads nothing outside the folder that it works in.
        let is_embedded = takes("embeddedContext") && file.size <= TEXT_BYTES && self.folders.own != self.folders.work;
        let block = match str::from_utf8(&content) {
            _ if is_image(file) && is_shown => {
                json!({"type": "image", "mimeType": file.mime, "data": BASE64_STANDARD.encode(&content)})
            }
            Ok(text) if is_embedded => {
                json!({"type": "resource", "resource": {"uri": uri.as_str(), "text": text}})
            }
            _ => json!({"type": "resource_link", "uri": uri.as_str(), "name": file.name}),
        };
        Ok(Some((format!("[Attached: {} ({} bytes), saved as {}]", file.name, file.size, path.display()), block)))
    }
}
