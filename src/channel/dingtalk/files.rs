//! Files and pictures, in both directions.

use super::{DingTalk, api::Route, decode};
use crate::{
    channel::{Download, DownloadError, SendError, Upload, common},
    chat::{Address, Attachment},
};
use serde_json::json;

impl DingTalk {
    pub(super) async fn upload_and_send(&self, address: &Address, file: &Upload) -> Result<(), SendError> {
        if decode::is_outsiders_chat(address) {
            return Err(SendError::Unsupported);
        }
        let is_picture = matches!(file.mime.as_str(), "image/png" | "image/jpeg" | "image/gif" | "image/bmp");
        let uploaded = self.api.upload(if is_picture { "image" } else { "file" }, file).await;
        let media = uploaded.map_err(|error| match SendError::from(error) {
            // An upload shows nothing, so another makes no repeat.
            SendError::Unknown(cause) => SendError::NotSent(cause),
            other => other,
        })?;
        let (key, content) = if is_picture {
            ("sampleImageMsg", json!({"photoURL": media}))
        } else {
            let extension = file.name.rsplit_once('.').map_or("file", |(_, extension)| extension).to_lowercase();
            ("sampleFile", json!({"mediaId": media, "fileName": file.name, "fileType": extension}))
        };
        self.push(address, key, content).await?;
        Ok(())
    }

    /// The address that DingTalk gives is signed, and gets no token.
    pub(super) async fn fetch(&self, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
        let body = json!({"robotCode": self.api.client_id, "downloadCode": attachment.source});
        let url = self.api.call(Route::DOWNLOAD, &body).await.and_then(|answer| answer.read::<String>("/downloadUrl"));
        let url = url.map_err(|error| match SendError::from(error) {
            SendError::Refused(cause) | SendError::Suspended(cause) => DownloadError::Lasting(cause),
            other => DownloadError::Failed(other.to_string()),
        })?;
        common::download(&self.api.client, &url, limit).await
    }
}
