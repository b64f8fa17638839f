//! Taking a thread from one manifest to another: a new one, or what is left of an old one.

use super::{Manifest, ManifestEntry, blob_id, quota::NewFile, read};
use crate::{
    chat::{BlobId, ThreadId, fresh_id},
    store::{Result, Step},
};

/// What can be brought back of a checkpoint's workspace.
pub struct Restorable {
    pub manifest: Option<BlobId>,
    /// The paths that it lacks, since their content has made room for newer files.
    pub lost: Vec<String>,
}

impl Step {
    /// To be asked before the thread's view is changed. `None` if even the list of the files is gone.
    pub async fn restorable(&mut self, thread: &ThreadId, wanted: Option<&BlobId>) -> Result<Option<Restorable>> {
        let Some(wanted) = wanted else {
            self.leave_manifest(thread, &Manifest::new()).await?;
            return Ok(Some(Restorable { manifest: None, lost: Vec::new() }));
        };
        let conversation = self.conversation.id.clone();
        let Some(whole) = read::manifest(self.connection().await?, &conversation, wanted).await? else {
            return Ok(None);
        };
        let (mut left, mut lost) = (Manifest::new(), Vec::new());
        for (path, entry) in whole {
            let query =
                sqlx::query("SELECT 1 FROM files WHERE conversation = $1 AND digest = $2 AND thread IN ($1, $3)");
            let query = query.bind(&*conversation).bind(&*entry.blob).bind(&**thread);
            if query.fetch_optional(self.connection().await?).await?.is_some() {
                left.insert(path, entry);
            } else {
                lost.push(path);
            }
        }
        Ok(Some(Restorable { manifest: Some(self.add_manifest(thread, &left).await?), lost }))
    }

    pub(super) async fn add_manifest(&mut self, thread: &ThreadId, manifest: &Manifest) -> Result<BlobId> {
        self.leave_manifest(thread, manifest).await?;
        let (row, content) = (fresh_id(), serde_json::to_vec(manifest)?);
        let entry = ManifestEntry { blob: blob_id(&content), size: content.len() as u64 };
        let listed: Vec<_> = manifest.values().map(|entry| entry.blob.clone()).collect();
        self.add_file(thread, NewFile { row: &row, entry: &entry, tail: &content, is_manifest: true }, &listed).await?;
        Ok(entry.blob)
    }

    pub(super) async fn current_manifest(&mut self, thread: &ThreadId) -> Result<Option<(BlobId, Manifest)>> {
        let Some(id) = self.thread(thread).await?.view.manifest.clone() else { return Ok(None) };
        let conversation = self.conversation.id.clone();
        let manifest = read::manifest(self.connection().await?, &conversation, &id).await?;
        Ok(manifest.map(|manifest| (id, manifest)))
    }

    /// A version ages from when it leaves the workspace, not from when it was written, or `/undo` would miss it first.
    async fn leave_manifest(&mut self, thread: &ThreadId, next: &Manifest) -> Result<()> {
        let Some((id, current)) = self.current_manifest(thread).await? else { return Ok(()) };
        for (path, entry) in &current {
            if next.get(path) != Some(entry) {
                self.note_use(thread, &entry.blob).await?;
            }
        }
        self.note_use(thread, &id).await.map(drop)
    }
}
