//! From people's messages to the prompt of one run.

use super::{
    Manager,
    desk::{Desk, Then},
};
use crate::{
    channel::{Channel, DownloadError},
    chat::*,
    i18n::t,
    store::*,
};
use futures_util::StreamExt;
use futures_util::stream;
use std::{convert::Infallible, time::Duration};

/// How long to wait for the rest of an album, a split paste or a batch of forwards.
const GATHER: Duration = Duration::from_millis(800);
const MAX_FILES: usize = 30;

impl Desk<'_> {
    pub async fn message(&mut self, message: Message) -> Result<Then> {
        let limit = self.manager.settings.limits.message_chars;
        if message.text.chars().nth(limit).is_some() {
            return Ok(self.refuse(t!(self.lang(), "too-long", limit = limit)));
        }
        let parsed = if message.forwarded_from.is_some() { Parsed::Message } else { parse(&message.text) };
        match parsed {
            Parsed::Command(command) if !message.may_continue => self.command(command, message).await,
            Parsed::Unknown { name, suggestion } => Ok(self.unknown_command(name, suggestion, message.text)),
            _ if self.amends_draft(&message) => Ok(self.amend_draft(&message.text)),
            _ if message.text.trim().is_empty() && message.attachments.is_empty() && message.quoted.is_none() => {
                Ok(self.whisper(t!(self.lang(), "empty-message")))
            }
            _ => self.queue_message(message, RunMode::Chat).await,
        }
    }

    /// The refusal, if there is no room for one more piece of work.
    pub fn refuse_if_full(&mut self) -> Option<Then> {
        let (limits, work) = (&self.manager.settings.limits, &self.step.conversation.work);
        if work.waiting() + self.step.conversation.errands.turns.len() >= limits.queue {
            return Some(self.refuse(t!(self.lang(), "queue-full", limit = limits.queue)));
        }
        let is_overloaded = work.turns.is_empty() && self.manager.active.lock().len() >= limits.concurrent_runs;
        is_overloaded.then(|| self.refuse(t!(self.lang(), "overloaded")))
    }

    pub async fn queue_message(&mut self, message: Message, mode: RunMode) -> Result<Then> {
        if let Some(refusal) = self.refuse_if_full() {
            return Ok(refusal);
        }
        self.step.conversation.messages_heard += 1;
        let is_forward = message.forwarded_from.is_some();
        // What is said to the bot takes its place in the discussion too, so that the later word wins.
        if is_forward
            || self.step.conversation.is_listening
                && !self.manager.store.person(&self.origin.sender.id).await?.is_unheard
        {
            let Origin { request, sender, message_id, .. } = &self.origin;
            let heard = Overheard::of(&message, message_id.clone(), sender, true);
            self.step.overhear(request, &sender.id, &heard, self.manager.settings.goals.listen_messages).await?;
        }
        let due = Time::now() + if message.may_continue || is_forward { GATHER } else { Duration::ZERO };
        let is_held = self.step.conversation.pause().is_some_and(Pause::is_approval);
        match self.open_turn().filter(|_| mode == RunMode::Chat) {
            Some(Turn { job: Job::Chat { messages, .. }, due: old_due, .. }) if can_join(&message, messages) => {
                messages.push(message);
                *old_due = due;
            }
            _ => self.enqueue_work(Job::Chat { messages: vec![message], mode }).due = due,
        }
        if is_held {
            self.say(t!(self.lang(), "held-for-approval"));
            return Ok(Then::Done(Finish::Held));
        }
        Ok(Then::Later)
    }

    /// The sender's own waiting turn, if nobody has written since. A script gets an answer to each of its requests.
    fn open_turn(&mut self) -> Option<&mut Turn> {
        if self.step.conversation.is_choosing() {
            return None;
        }
        let running = self.running().map(|turn| turn.key.clone());
        let turn = self.step.conversation.work.turns.iter_mut().rfind(|turn| !turn.job.is_continuation())?;
        let is_open = Some(&turn.key) != running.as_ref() && !turn.is_stopped && !self.origin.address.is_session();
        (is_open && turn.origin.sender.id == self.origin.sender.id).then_some(turn)
    }
}

/// A command begins a turn of its own, unless it is the caption of an album whose other parts came first.
fn can_join(message: &Message, earlier: &[Message]) -> bool {
    let is_bare_part = |part: &Message| part.may_continue && part.text.is_empty() && part.forwarded_from.is_none();
    message.forwarded_from.is_some()
        || parse(&message.text) == Parsed::Message
        || message.may_continue && earlier.iter().all(is_bare_part)
}

/// The messages as one text. The agent is told who is speaking, and what was quoted or forwarded.
pub(super) fn compose(origin: &Origin, messages: &[Message]) -> String {
    let as_quote = |text: &str| text.lines().map(|line| format!("> {line}\n")).collect::<String>();
    let parts = messages.iter().map(|Message { text, quoted, forwarded_from, .. }| {
        let quote = quoted.as_ref().filter(|quote| !quote.text.is_empty()).map(|quote| {
            let author = quote.author.as_ref().map_or("you", |author| &author.name);
            format!("In reply to {author}:\n{}\n", as_quote(&clip(&quote.text, 2000)))
        });
        match forwarded_from {
            Some(author) => format!("Forwarded from {author}:\n{}", as_quote(text)),
            None => quote.unwrap_or_default() + text,
        }
    });
    let text = parts.filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n\n");
    if origin.address.is_group {
        format!("{}: {text}", origin.sender.name.replace(char::is_control, " "))
    } else {
        text
    }
}

pub(super) fn attachments(message: &Message) -> impl Iterator<Item = &Attachment> {
    message.attachments.iter().chain(message.quoted.iter().flat_map(|quote| &quote.attachments))
}

/// What came of downloading attachments.
#[derive(Default)]
pub(super) struct Fetched {
    pub files: Vec<File>,
    /// What the voice notes say.
    pub speech: Vec<String>,
    /// A reply for each attachment that could not be used.
    pub complaints: Vec<String>,
}

async fn download_whole(
    channel: &dyn Channel,
    attachment: &Attachment,
    limit: u64,
) -> std::result::Result<Vec<u8>, DownloadError> {
    let (mut chunks, mut content) = (channel.download(attachment, limit).await?, Vec::new());
    while let Some(chunk) = chunks.next().await {
        content.extend_from_slice(&chunk?);
    }
    Ok(content)
}

impl Manager {
    pub(super) async fn fetch(&self, journal: &Journal, attachments: Vec<Attachment>) -> Result<Fetched> {
        let (lang, limit) = (journal.origin.lang, self.settings.limits.file_bytes);
        let mut fetched = Fetched::default();
        let Some(channel) = self.channels.get(&journal.origin.address.channel) else { return Ok(fetched) };
        if attachments.is_empty() {
            return Ok(fetched);
        }
        let mut step = journal.step().await?;
        let thread = step.conversation.bind().id.clone();
        step.commit().await?;
        let mut writer = self.store.file_writer(&journal.conversation, &thread);
        if attachments.len() > MAX_FILES {
            fetched.complaints.push(t!(lang, "too-many-files", limit = MAX_FILES));
        }
        for attachment in attachments.iter().take(MAX_FILES) {
            let name = &*attachment.name;
            if attachment.is_voice && self.transcriber.is_none() {
                fetched.complaints.push(t!(lang, "voice-off"));
                continue;
            }
            let _slot = transfer_slot().await;
            let is_too_large = attachment.size.is_some_and(|size| size > limit);
            let download = if is_too_large {
                Err(DownloadError::TooLarge)
            } else {
                download_whole(&**channel, attachment, limit).await
            };
            match (download, self.transcriber.as_ref().filter(|_| attachment.is_voice)) {
                (Err(DownloadError::TooLarge), _) => {
                    fetched.complaints.push(t!(
                        lang,
                        "file-too-large",
                        name = name,
                        megabytes = limit.div_ceil(1 << 20)
                    ));
                }
                (Err(error), _) => {
                    tracing::warn!(%error, "a download failed");
                    fetched.complaints.push(t!(lang, "file-failed", name = name));
                }
                (Ok(audio), Some(transcriber)) => match transcriber.transcribe(name, audio).await {
                    Ok(speech) if !speech.trim().is_empty() => fetched.speech.push(speech),
                    failed => {
                        tracing::warn!(error = ?failed.err(), "a voice note gave no text");
                        fetched.complaints.push(t!(lang, "voice-failed"));
                    }
                },
                (Ok(content), None) => {
                    let content = stream::iter([Ok::<_, Infallible>(bytes::Bytes::from(content))]);
                    match writer.save_file(name, Some(&attachment.mime), content).await? {
                        Ok(file) => fetched.files.push(file),
                        Err(error) => {
                            tracing::warn!(%error, "a file was not stored");
                            fetched.complaints.push(t!(lang, "file-no-room", name = name));
                        }
                    }
                }
            }
        }
        Ok(fetched)
    }

    /// Brings in the messages' files, and makes the turn ready to start.
    pub(super) async fn gather(&self, journal: &Journal, mut messages: Vec<Message>, mode: RunMode) -> Result<()> {
        let fetched = self.fetch(journal, messages.iter().flat_map(attachments).cloned().collect()).await?;
        messages.extend(fetched.speech.into_iter().map(Message::text));
        let mut desk = self.desk_for(journal).await?;
        for complaint in fetched.complaints {
            desk.say(complaint);
        }
        if fetched.files.is_empty() && messages.iter().all(|message| message.text.trim().is_empty()) {
            return desk.end(journal, Finish::Refused).await;
        }
        let prompt = Prompt { text: compose(&journal.origin, &messages), files: fetched.files, hidden: false };
        desk.go_on(journal, Job::Ask { input: Input::Prompt(prompt), mode }).await
    }
}
