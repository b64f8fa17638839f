//! Voice notes to text, through an OpenAI-compatible endpoint.

use super::{ModelError, http::Endpoint};
use crate::config::TranscriptionSettings;
use anyhow::ensure;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;
use std::time::Duration;

const PATIENCE: Duration = Duration::from_secs(120);
const MAX_TRANSCRIPT_BYTES: usize = 4 << 20;

pub struct Transcriber {
    settings: TranscriptionSettings,
    endpoint: Endpoint,
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
}

impl Transcriber {
    pub fn new(settings: &TranscriptionSettings) -> anyhow::Result<Self> {
        ensure!(!settings.name.is_empty(), "[transcription] name is empty; name a model, such as \"whisper-1\"");
        let endpoint = Endpoint::new(&settings.base_url, "/audio/transcriptions", settings.proxy.clone(), PATIENCE);
        Ok(Self { settings: settings.clone(), endpoint })
    }

    pub async fn transcribe(&self, name: &str, audio: Vec<u8>) -> Result<String, ModelError> {
        let extension = extension(name, &audio);
        let mime = mime_guess::from_ext(extension).first_or_octet_stream();
        let file = Part::bytes(audio).file_name(format!("voice.{extension}")).mime_str(mime.essence_str());
        let file = file.map_err(|error| ModelError::Refused(error.to_string()))?;
        let form = Form::new().text("model", self.settings.name.0.clone()).part("file", file);
        let mut post = self.endpoint.post().await?.multipart(form);
        if let Some(key) = &self.settings.api_key {
            post = post.bearer_auth(key.expose());
        }
        let response = self.endpoint.send(post).await?;
        let body = self.endpoint.body(response, MAX_TRANSCRIPT_BYTES).await?;
        match serde_json::from_str::<Transcription>(&body) {
            Ok(transcription) => Ok(transcription.text.trim().to_owned()),
            Err(_) => Err(ModelError::Refused("its reply holds no transcript".to_owned())),
        }
    }
}

/// Services judge a file by its extension, and many know Ogg only as `.ogg`, not as `.oga` or `.opus`.
fn extension(name: &str, audio: &[u8]) -> &'static str {
    const ACCEPTED: [&str; 8] = ["flac", "m4a", "mp3", "mp4", "mpeg", "mpga", "wav", "webm"];
    let given = name.rsplit('.').next().filter(|_| !audio.starts_with(b"OggS")).unwrap_or_default();
    ACCEPTED.into_iter().find(|known| known.eq_ignore_ascii_case(given)).unwrap_or("ogg")
}
