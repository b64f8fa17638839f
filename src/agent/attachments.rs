//! The user's files: into the workspace, and in front of the model.

use super::run::Runner;
use crate::{
    chat::*,
    gateway::Notice,
    model::{Profile, Request},
    store::{Input, Manifest, ManifestEntry, Result},
};

/// Only the newest images are sent, since each is paid for again with every request.
const MAX_IMAGES: usize = 10;
const MAX_IMAGES_BYTES: u64 = 20 << 20;

/// Forgetting a refused image costs one refused request.
const MAX_REFUSED: usize = 10_000;

/// Leaves room for a number and an extension within a file system's 255 bytes.
const MAX_STEM_BYTES: usize = 200;

pub fn is_image(file: &File) -> bool {
    matches!(&*file.mime, "image/png" | "image/jpeg" | "image/gif" | "image/webp")
}

/// Where a file is or would go: its name, with a number if another file has that name.
pub fn place(manifest: &Manifest, file: &File) -> String {
    let dot = file.name.rfind('.').filter(|dot| file.name.len() - dot <= 16);
    let (stem, extension) = file.name.split_at(dot.unwrap_or(file.name.len()));
    let stem = &stem[..stem.floor_char_boundary(MAX_STEM_BYTES)];
    let mut path = format!("{stem}{extension}");
    let mut number = 1;
    while manifest.get(&path).is_some_and(|entry| entry.blob != file.blob) {
        number += 1;
        path = format!("{stem}-{number}{extension}");
    }
    path
}

impl<'a> Runner<'a> {
    /// The files of the message that started this run.
    pub fn attached(&self) -> &'a [File] {
        match &self.request.run.input {
            Input::Prompt(prompt) => &prompt.files,
            Input::Resume { .. } => &[],
        }
    }

    pub async fn take_attachments(&mut self) -> Result<()> {
        let mut manifest = self.workspace().manifest().await?;
        for file in self.attached() {
            // A message that is tried again can be older than the quota lets its files be.
            if self.workspace().open(&file.blob).await?.is_none() {
                self.notice(Notice::FileLost);
                continue;
            }
            let (path, entry) = (place(&manifest, file), ManifestEntry { blob: file.blob.clone(), size: file.size });
            match self.workspace().check_room(&manifest, &path, file.size) {
                Ok(()) => drop(manifest.insert(path, entry)),
                Err(error) => {
                    tracing::warn!(%error, "a file was left out of the workspace");
                    self.notice(Notice::FileLost);
                }
            }
        }
        let manifest = self.workspace().writer().save_manifest(&manifest).await?;
        let mut step = self.request.journal.step().await?;
        step.thread(&self.thread.id).await?.view.manifest = Some(manifest);
        self.commit(step).await
    }

    /// They are not shown to that model in this thread again, unless they are sent again.
    pub fn refuse_images(&self, profile: &Profile, images: Vec<BlobId>) {
        let mut refused = self.agent.refused_images.lock();
        if refused.len() > MAX_REFUSED {
            refused.clear();
        }
        refused.extend(images.into_iter().map(|image| (self.thread.id.clone(), profile.name.clone(), image)));
    }

    fn may_show(&self, profile: &Profile, file: &File) -> bool {
        let is_new = self.notes.steps == 0 && self.attached().contains(file);
        let key = (self.thread.id.clone(), profile.name.clone(), file.blob.clone());
        is_image(file) && (is_new || !self.agent.refused_images.lock().contains(&key))
    }

    /// Says in each message where its files are, and adds the images of the newest `most` messages that have any.
    /// Counts the messages whose images are shown.
    pub async fn present_files(&self, request: &mut Request, profile: &Profile, most: usize) -> Result<usize> {
        let prompts = request.entries.iter_mut().rev().filter_map(|entry| match entry {
            Entry::User(prompt) if !prompt.files.is_empty() => Some(prompt),
            _ => None,
        });
        let prompts: Vec<_> = prompts.collect();
        if prompts.is_empty() {
            return Ok(0);
        }
        let workspace = self.workspace();
        let manifest = workspace.manifest().await?;
        let (mut room, mut shown) = (MAX_IMAGES_BYTES, 0);
        for Prompt { text, files, .. } in prompts {
            for file in files.iter() {
                if shown < most
                    && self.may_show(profile, file)
                    && (1..=room).contains(&file.size)
                    && request.images.len() < MAX_IMAGES
                    && let Some(image) = workspace.open(&file.blob).await?
                {
                    room -= file.size;
                    request.images.insert(file.blob.clone(), image);
                }
                let path = Some(place(&manifest, file)).filter(|path| manifest.contains_key(path));
                let whereabouts =
                    path.map(|path| format!(", in the workspace as {}", workspace.shown(&path))).unwrap_or_default();
                let is_unseen = is_image(file) && !request.images.contains_key(&file.blob);
                let sight = if is_unseen { "; you cannot see this image" } else { "" };
                text.push_str(&format!("\n[Attached: {} ({} bytes){whereabouts}{sight}]", file.name, file.size));
            }
            files.retain(|file| request.images.contains_key(&file.blob));
            shown += usize::from(!files.is_empty());
        }
        Ok(shown)
    }
}
