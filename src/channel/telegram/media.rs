//! The files in a message, and fetching them.

use super::{
    api::Api,
    common::{self, mime_of},
};
use crate::{
    channel::{Download, DownloadError},
    chat::Attachment,
};
use teloxide::{
    payloads::GetFile,
    types::{File, FileId, FileMeta, MediaKind, Message, MessageKind},
};

/// A message holds one file at most; an album is several messages.
pub fn attachments(message: &Message) -> Vec<Attachment> {
    let MessageKind::Common(common) = &message.kind else { return Vec::new() };
    let numbered = |kind: &str, extension: &str| format!("{kind}-{}.{extension}", message.id.0);
    let (file, name, mime) = match &common.media_kind {
        MediaKind::Photo(media) => {
            let Some(largest) = media.photo.iter().max_by_key(|size| size.width.max(size.height)) else {
                return Vec::new();
            };
            (&largest.file, numbered("photo", "jpg"), None)
        }
        MediaKind::Document(media) => {
            let name = media.document.file_name.clone().unwrap_or_else(|| numbered("file", "bin"));
            (&media.document.file, name, media.document.mime_type.as_ref())
        }
        MediaKind::Audio(media) => {
            let name = media.audio.file_name.clone().unwrap_or_else(|| numbered("audio", "mp3"));
            (&media.audio.file, name, media.audio.mime_type.as_ref())
        }
        MediaKind::Video(media) => {
            let name = media.video.file_name.clone().unwrap_or_else(|| numbered("video", "mp4"));
            (&media.video.file, name, media.video.mime_type.as_ref())
        }
        MediaKind::Voice(media) => {
            // Transcription services go by the extension, and refuse Telegram's own ".oga".
            let extension = match media.voice.mime_type.as_ref().map(|mime| mime.essence_str()) {
                Some("audio/mpeg") => "mp3",
                Some("audio/mp4" | "audio/m4a" | "audio/x-m4a") => "m4a",
                _ => "ogg",
            };
            (&media.voice.file, numbered("voice", extension), media.voice.mime_type.as_ref())
        }
        _ => return Vec::new(),
    };
    let mime = mime_of(&name, mime.map(ToString::to_string));
    vec![Attachment { source: file.id.0.clone(), name, mime, size: size_of(file), is_voice: message.voice().is_some() }]
}

/// teloxide reads an absent size as the largest number.
fn size_of(file: &FileMeta) -> Option<u64> {
    (file.size != u32::MAX).then_some(file.size.into())
}

pub async fn download(api: &Api, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
    if attachment.size.is_some_and(|size| size > limit) {
        return Err(DownloadError::TooLarge);
    }
    match api.call::<File>(GetFile::new(FileId(attachment.source.clone()))).await {
        Ok(file) => common::download(api.bot.client(), &api.file_url(&file.path), limit).await,
        Err(failure) if failure.says("too big") => Err(DownloadError::TooLarge),
        Err(failure) => Err(DownloadError::Failed(failure.to_string())),
    }
}
