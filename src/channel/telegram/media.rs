//! The files in a message, and fetching them.

use super::{
    api::Api,
    common::{self, CALL_DEADLINE, TRANSFER_DEADLINE},
    rich,
    wire::{Media, Message},
};
use crate::{
    channel::{Download, DownloadError},
    chat::{Attachment, mime_of},
};
use futures_util::{StreamExt, TryStreamExt};
use serde::Deserialize;
use std::{io, path::Path};
use teloxide::{payloads::GetFile, types::FileId};
use tokio::{fs, io::AsyncReadExt};
use tokio_util::io::ReaderStream;

#[derive(Deserialize)]
struct Located {
    file_path: Option<String>,
}

/// Only a rich message holds more than one file; an album is several messages.
pub fn attachments(message: &Message) -> Vec<Attachment> {
    // A GIF that comes without words is sent as a sticker is.
    if message.media.animation.is_some() && message.caption.is_none() {
        return Vec::new();
    }
    let mut files = Vec::from_iter(attachment(&message.media, &message.message_id.to_string()));
    for media in message.rich_message.iter().flat_map(rich::media) {
        let number = format!("{}-{}", message.message_id, files.len() + 1);
        files.extend(attachment(&media, &number));
    }
    files
}

/// `number` goes into the name of a file that has none.
pub fn attachment(media: &Media, number: &str) -> Option<Attachment> {
    // Transcription services go by the extension, and refuse Telegram's own ".oga".
    let voice_extension = match media.voice.as_ref().and_then(|voice| voice.mime_type.as_deref()) {
        Some("audio/mpeg") => "mp3",
        Some("audio/mp4" | "audio/m4a" | "audio/x-m4a") => "m4a",
        _ => "ogg",
    };
    let kinds = [
        (media.voice.as_ref(), "voice", voice_extension),
        (media.photo.iter().max_by_key(|size| size.width), "photo", "jpg"),
        (media.audio.as_ref(), "audio", "mp3"),
        (media.video.as_ref().or(media.animation.as_ref()), "video", "mp4"),
        (media.document.as_ref(), "file", "bin"),
    ];
    let (file, kind, extension) =
        kinds.into_iter().find_map(|(file, kind, extension)| Some((file?, kind, extension)))?;
    let name = file.file_name.clone().unwrap_or_else(|| format!("{kind}-{number}.{extension}"));
    let mime = mime_of(&name, file.mime_type.clone());
    Some(Attachment { source: file.file_id.clone(), name, mime, size: file.file_size, is_voice: media.voice.is_some() })
}

pub async fn download(api: &Api, attachment: &Attachment, limit: u64) -> Result<Download, DownloadError> {
    if attachment.size.is_some_and(|size| size > limit) {
        return Err(DownloadError::TooLarge);
    }
    // A server answers once it has the whole file, and in `--local` mode that may be of any size.
    let deadline = if api.is_local() { TRANSFER_DEADLINE } else { CALL_DEADLINE };
    let located: Result<Located, _> = api.call_within(deadline, GetFile::new(FileId(attachment.source.clone()))).await;
    match located.map(|located| located.file_path) {
        Ok(Some(path)) if api.is_local() && Path::new(&path).is_absolute() => {
            read_local(&path, api.bot.token(), limit).await
        }
        Ok(Some(path)) => common::download(api.bot.client(), &api.file_url(&path), limit).await,
        Ok(None) => Err(DownloadError::Lasting("Telegram gave no path for the file".to_owned())),
        Err(failure) if failure.says("too big") => Err(DownloadError::TooLarge),
        Err(failure) if failure.says("bad request") && !failure.says("temporarily") => {
            Err(DownloadError::Lasting(failure.to_string()))
        }
        Err(failure) => Err(DownloadError::Failed(failure.to_string())),
    }
}

/// A server in `--local` mode leaves its files on disk, in a folder named for the token. So no error names the path.
async fn read_local(path: &str, token: &str, limit: u64) -> Result<Download, DownloadError> {
    let path = fs::canonicalize(path).await.map_err(unreadable)?;
    // Where the file system allows no colon, the server writes a tilde.
    let names = [token.to_owned(), token.replace(':', "~")];
    let is_inside = path.ancestors().skip(1).any(|folder| names.iter().any(|name| folder.ends_with(name)));
    let metadata = fs::metadata(&path).await.map_err(unreadable)?;
    if !is_inside || !metadata.is_file() {
        return Err(DownloadError::Lasting("the Bot API server named no file inside this bot's folder".to_owned()));
    }
    if metadata.len() > limit {
        return Err(DownloadError::TooLarge);
    }
    let file = fs::File::open(&path).await.map_err(unreadable)?;
    Ok(ReaderStream::with_capacity(file.take(metadata.len()), 64 << 10).map_err(unreadable).boxed())
}

fn unreadable(error: io::Error) -> DownloadError {
    DownloadError::Lasting(format!("cannot read the local Bot API server's folder: {error}"))
}
