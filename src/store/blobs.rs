//! Files, stored by their content within their conversation.

use super::{Result, Store, StoreError};
use crate::chat::{BlobId, ConversationId, File};
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use std::collections::BTreeMap;

/// A workspace: its files by their relative paths, written with `/`.
pub type Manifest = BTreeMap<String, ManifestEntry>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ManifestEntry {
    pub blob: BlobId,
    pub size: u64,
}

pub fn blob_id(content: &[u8]) -> BlobId {
    BlobId::new(format!("{:x}", Sha256::digest(content)))
}

impl Store {
    pub async fn put_blob(&self, conversation: &ConversationId, content: Vec<u8>) -> Result<BlobId> {
        let id = blob_id(&content);
        let query =
            sqlx::query("INSERT INTO blobs (conversation, id, content) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING");
        query.bind(&**conversation).bind(&*id).bind(content).execute(self.writer()).await?;
        Ok(id)
    }

    /// Stores a file under a name that is safe as one part of a path.
    pub async fn put_file(
        &self,
        conversation: &ConversationId,
        name: &str,
        mime: Option<&str>,
        content: Vec<u8>,
    ) -> Result<File> {
        let last_part = name.rsplit(['/', '\\']).next().unwrap_or_default().replace(char::is_control, "");
        let name = if last_part.trim_matches(['.', ' ']).is_empty() { "file".to_owned() } else { last_part };
        let mime = mime.map_or_else(|| mime_guess::from_path(&name).first_or_octet_stream().to_string(), str::to_owned);
        Ok(File { size: content.len() as u64, blob: self.put_blob(conversation, content).await?, name, mime })
    }

    pub async fn blob(&self, conversation: &ConversationId, id: &BlobId) -> Result<Vec<u8>> {
        let query = sqlx::query_scalar("SELECT content FROM blobs WHERE conversation = $1 AND id = $2");
        query
            .bind(&**conversation)
            .bind(&**id)
            .fetch_optional(self.reader())
            .await?
            .ok_or(StoreError::Missing("the file"))
    }

    pub async fn manifest(&self, conversation: &ConversationId, id: Option<&BlobId>) -> Result<Manifest> {
        let Some(id) = id else { return Ok(Manifest::new()) };
        Ok(serde_json::from_slice(&self.blob(conversation, id).await?)?)
    }

    pub async fn put_manifest(&self, conversation: &ConversationId, manifest: &Manifest) -> Result<BlobId> {
        self.put_blob(conversation, serde_json::to_vec(manifest)?).await
    }
}
