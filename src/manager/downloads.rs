//! Brings attachments from their platform into the store.

use super::{exchange::Exchange, worker::Worker};
use crate::{
    channel::{Channel, DownloadError},
    chat::*,
    i18n::t,
    model::Transcriber,
    store::*,
};
use futures_util::TryStreamExt;
use std::time::Duration;

const SNIFFED_BYTES: usize = 64;
const MAX_FILES: usize = 30;
/// Each begins at the file's start, and holds no slot while it waits.
const FURTHER_TRIES: u32 = 3;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(2);
/// Without NATS, what another replica does shows only in the store.
const CHECK: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub(super) struct Downloads<'a> {
    pub worker: Worker<'a>,
    /// `None` for a session.
    pub channel: Option<&'a dyn Channel>,
}

#[derive(Default)]
pub(super) struct Fetched {
    pub files: Vec<File>,
    /// What the voice notes say.
    pub speech: Vec<String>,
    /// A reply for each attachment that could not be used.
    complaints: Vec<String>,
}

enum Problem {
    Download(DownloadError),
    NoRoom,
    NoSpeech,
}

impl Fetched {
    pub fn complain(&mut self, exchange: &mut Exchange) {
        for complaint in self.complaints.drain(..) {
            exchange.say(complaint);
        }
    }
}

impl Downloads<'_> {
    /// Commits `exchange` first. `None` if the turn was stopped, or its thread left, which ends the transfers at once.
    pub async fn fetch(self, mut exchange: Exchange, attachments: Vec<Attachment>) -> Result<Option<Fetched>> {
        let Worker { journal, stop, .. } = self.worker;
        let watch = journal.store.bus().watch(&journal.conversation);
        let epoch = journal.turn(&mut exchange.step)?.epoch;
        if epoch != exchange.step.conversation.epoch {
            return exchange.commit().await.map(|_| None);
        }
        let thread = exchange.step.conversation.bind().id.clone();
        exchange.commit().await?;
        tokio::select! {
            fetched = self.fetch_all(&thread, &attachments) => fetched.map(Some),
            () = stop.cancelled() => Ok(None),
            () = self.until_thread_is_left(watch, epoch) => Ok(None),
        }
    }

    async fn until_thread_is_left(self, mut watch: Watch, epoch: u64) {
        let journal = self.worker.journal;
        loop {
            let _ = tokio::time::timeout(CHECK, watch.feed.recv()).await;
            let found = journal.store.conversation(&journal.conversation).await;
            if found.is_ok_and(|found| found.is_none_or(|conversation| conversation.epoch != epoch)) {
                return;
            }
        }
    }

    async fn fetch_all(self, thread: &ThreadId, attachments: &[Attachment]) -> Result<Fetched> {
        let (journal, services) = (self.worker.journal, self.worker.services.now());
        let (lang, limit) = (journal.origin.lang, services.settings.limits.file_bytes);
        let mut fetched = Fetched::default();
        let mut writer = journal.store.file_writer(&journal.conversation, thread);
        let Some(channel) = self.channel else { return self.take_uploads(&mut writer, attachments).await };
        if attachments.len() > MAX_FILES {
            fetched.complaints.push(t!(lang, "too-many-files", limit = MAX_FILES));
        }
        for attachment in attachments.iter().take(MAX_FILES) {
            let transcriber = services.transcriber.as_ref().filter(|_| attachment.is_voice);
            if attachment.is_voice && transcriber.is_none() {
                fetched.complaints.push(t!(lang, "voice-off"));
                continue;
            }
            let mut failures = 0;
            let outcome = loop {
                let outcome = match transcriber {
                    _ if attachment.size.is_some_and(|size| size > limit) => {
                        Err(Problem::Download(DownloadError::TooLarge))
                    }
                    Some(transcriber) => transcribe(channel, transcriber, attachment, limit)
                        .await
                        .map(|speech| fetched.speech.push(speech)),
                    None => save(channel, &mut writer, attachment, limit).await?.map(|file| fetched.files.push(file)),
                };
                match outcome {
                    Err(Problem::Download(DownloadError::Failed(error))) if failures < FURTHER_TRIES => {
                        tracing::info!(error, "a download failed, and will be tried again");
                    }
                    outcome => break outcome,
                }
                failures += 1;
                tokio::time::sleep(backoff(FIRST_WAIT, failures, LONGEST_WAIT)).await;
            };
            let name = &*attachment.name;
            fetched.complaints.extend(outcome.err().map(|problem| match problem {
                Problem::Download(DownloadError::TooLarge) => {
                    t!(lang, "file-too-large", name = name, megabytes = limit.div_ceil(1 << 20))
                }
                Problem::Download(error) => {
                    tracing::warn!(%error, "a download failed");
                    t!(lang, "file-failed", name = name)
                }
                Problem::NoRoom => t!(lang, "file-no-room", name = name),
                Problem::NoSpeech => t!(lang, "voice-failed"),
            }));
        }
        Ok(fetched)
    }

    /// A session's attachments are in the store already, but `/new` may have left them in another thread.
    async fn take_uploads(self, writer: &mut FileWriter<'_>, attachments: &[Attachment]) -> Result<Fetched> {
        let (journal, mut fetched) = (self.worker.journal, Fetched::default());
        for Attachment { source, name, .. } in attachments {
            let saved = match journal.store.open_file(&journal.conversation, &BlobId::new(source)).await? {
                Some(upload) => writer.save_file(name, None, upload.stream()).await?.ok(),
                None => None,
            };
            match saved {
                Some(file) => fetched.files.push(file),
                None => fetched.complaints.push(t!(journal.origin.lang, "file-failed", name = name.as_str())),
            }
        }
        Ok(fetched)
    }
}

async fn save(
    channel: &dyn Channel,
    writer: &mut FileWriter<'_>,
    attachment: &Attachment,
    limit: u64,
) -> Result<Result<File, Problem>> {
    let _slot = download_slot().await;
    let content = match channel.download(attachment, limit).await {
        Ok(content) => content,
        Err(error) => return Ok(Err(Problem::Download(error))),
    };
    let mut start = Vec::new();
    let content = content.inspect_ok(|piece| start.extend(piece.iter().take(SNIFFED_BYTES - start.len())));
    let saved = writer.save_file(&attachment.name, Some(&attachment.mime), content).await?;
    Ok(saved.map(|file| with_true_type(file, &start)).map_err(|error| match error {
        SaveError::Source(error) => Problem::Download(error),
        error => {
            tracing::warn!(%error, "a file was not stored");
            Problem::NoRoom
        }
    }))
}

/// Some platforms do not say what kind of picture it is, and a model's provider refuses one that is mislabelled.
fn with_true_type(mut file: File, start: &[u8]) -> File {
    let is_mislabelled = |kind: &infer::Type| {
        file.mime.starts_with("image/") && kind.mime_type().starts_with("image/") && kind.mime_type() != file.mime
    };
    if let Some(kind) = infer::get(start).filter(is_mislabelled) {
        let stem = file.name.rsplit_once('.').map_or(&*file.name, |(stem, _)| stem);
        (file.name, file.mime) = (format!("{stem}.{}", kind.extension()), kind.mime_type().to_owned());
    }
    file
}

async fn transcribe(
    channel: &dyn Channel,
    transcriber: &Transcriber,
    attachment: &Attachment,
    limit: u64,
) -> Result<String, Problem> {
    let _share = reserve_memory(attachment.size.unwrap_or(limit)).await;
    let content = channel.download(attachment, limit).await.map_err(Problem::Download)?;
    let audio = content.map_ok(Vec::from).try_concat().await.map_err(Problem::Download)?;
    match transcriber.transcribe(&attachment.name, audio).await {
        Ok(speech) if !speech.trim().is_empty() => Ok(speech),
        failed => {
            tracing::warn!(error = ?failed.err(), "a voice note gave no text");
            Err(Problem::NoSpeech)
        }
    }
}
