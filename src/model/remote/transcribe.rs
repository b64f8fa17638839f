//! Voice notes to text, through an OpenAI-compatible endpoint.

use super::server::Server;
use crate::{
    config::{ModelSettings, TRANSCRIPTION_MODELS, TranscriptionSettings},
    model::ModelError,
};
use anyhow::ensure;
use parking_lot::Mutex;
use reqwest::multipart::{Form, Part};
use serde::Deserialize;

const MAX_TRANSCRIPT_BYTES: usize = 4 << 20;

pub struct Transcriber {
    server: Server,
    /// To be tried in turn. The one that worked last comes first.
    names: Mutex<Vec<String>>,
}

#[derive(Deserialize)]
struct Transcription {
    text: String,
}

impl Transcriber {
    pub fn new(settings: &TranscriptionSettings) -> anyhow::Result<Self> {
        let TranscriptionSettings { base_url, name, api_key, headers, proxy } = settings.clone();
        ensure!(name.as_deref() != Some(""), "[transcription] name is empty; name a model, or leave the key out");
        let server = Server::of_model(&ModelSettings {
            base_url: Some(base_url),
            api_key,
            headers,
            proxy,
            ..ModelSettings::default()
        });
        let names = name.map_or_else(|| TRANSCRIPTION_MODELS.map(String::from).into(), |name| vec![name.0]);
        Ok(Self { server, names: Mutex::new(names) })
    }

    pub async fn transcribe(&self, name: &str, audio: Vec<u8>) -> Result<String, ModelError> {
        let (extension, mut models) = (extension(name, &audio), self.names.lock().clone());
        let audio = axum::body::Bytes::from(audio);
        let mut untried = models.len();
        loop {
            untried -= 1;
            match self.upload(&models[0], extension, Part::stream_with_length(audio.clone(), audio.len() as u64)).await
            {
                // Small servers have no agreed way to say that a model is unknown.
                Err(
                    ModelError::UnknownModel(_)
                    | ModelError::Refused(_)
                    | ModelError::Overloaded { .. }
                    | ModelError::Auth(_),
                ) if untried > 0 => {}
                outcome => return outcome.inspect(|_| *self.names.lock() = models),
            }
            models.rotate_left(1);
        }
    }

    /// Sends half a second of silence, and gives the name of the model that took it.
    pub async fn check(&self) -> Result<String, ModelError> {
        const BYTES: u32 = 16_000;
        // 16-bit PCM, one channel, 16 kHz.
        let format = [16, 0x0001_0001, 16_000, 32_000, 0x0010_0002].map(u32::to_le_bytes).concat();
        let parts: [&[u8]; 7] = [
            b"RIFF",
            &(BYTES + 36).to_le_bytes(),
            b"WAVEfmt ",
            &format,
            b"data",
            &BYTES.to_le_bytes(),
            &[0; BYTES as usize],
        ];
        let silence = parts.concat();
        self.transcribe("silence.wav", silence).await?;
        Ok(self.names.lock()[0].clone())
    }

    async fn upload(&self, model: &str, extension: &str, audio: Part) -> Result<String, ModelError> {
        let mime = mime_guess::from_ext(extension).first_or_octet_stream();
        let file = audio.file_name(format!("voice.{extension}")).mime_str(mime.essence_str());
        let file = file.map_err(|error| ModelError::Refused(error.to_string()))?;
        let form = Form::new().text("model", model.to_owned()).part("file", file);
        let response = self.server.send(self.server.post("/audio/transcriptions").await?.multipart(form)).await?;
        let body = self.server.body(response, MAX_TRANSCRIPT_BYTES).await?;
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
