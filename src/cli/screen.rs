//! A session's events, as text in a terminal.

use super::{
    client::{Button, Client, File, Finish, Kind, Message},
    output::{explain, note, say, write},
};
use crate::{
    app,
    config::{Home, Settings},
    i18n::{Lang, t},
};
use anyhow::{Context, Result};
use std::path::{Path, PathBuf};

pub struct Screen {
    home: Home,
    settings: Settings,
    lang: Lang,
    /// The answer as far as it has been printed.
    streamed: String,
    is_mid_line: bool,
    last_message: String,
    /// `None` where nobody is there to press them.
    buttons: Option<Vec<Button>>,
}

impl Screen {
    pub fn new(home: Home, settings: Settings, lang: Lang) -> Self {
        let (streamed, last_message) = Default::default();
        Self { home, settings, lang, streamed, is_mid_line: false, last_message, buttons: None }
    }

    pub fn with_buttons(self) -> Self {
        Self { buttons: Some(Vec::new()), ..self }
    }

    /// The button whose number `line` is. Anything but a command ends the offer, so that a later number is a message.
    pub fn choose(&mut self, line: &str) -> Option<Button> {
        let offered = std::mem::take(self.buttons.as_mut().filter(|_| !line.starts_with('/'))?);
        offered.into_iter().nth(line.parse::<usize>().ok()?.checked_sub(1)?)
    }

    /// Gives how the request ended, once it has.
    pub async fn show(&mut self, event: Kind, client: &Client) -> Option<Finish> {
        match event {
            Kind::TextDelta { content } => self.stream(&content),
            Kind::TextRestart => self.end_answer(),
            Kind::Status { tool } => {
                self.end_line();
                note(&t!(self.lang, "cli-using-tool", tool = tool));
            }
            Kind::GoalProgress { content } => {
                self.end_line();
                note(&content);
            }
            Kind::Message(message) => self.message(message, client).await,
            Kind::Error { error, error_code } => self.diagnose(&error, &error_code).await,
            Kind::Done { finish_reason } => {
                self.end_answer();
                return Some(finish_reason);
            }
            Kind::Other => {}
        }
        None
    }

    pub fn end_answer(&mut self) {
        self.end_line();
        self.streamed.clear();
    }

    fn stream(&mut self, text: &str) {
        let text = if self.streamed.is_empty() { text.trim_start() } else { text };
        if !text.is_empty() {
            write(text);
            self.streamed.push_str(text);
            self.is_mid_line = !text.ends_with('\n');
        }
    }

    fn end_line(&mut self) {
        if std::mem::take(&mut self.is_mid_line) {
            say("");
        }
    }

    async fn message(&mut self, message: Message, client: &Client) {
        let text = message.content.trim();
        if message.answer {
            match text.strip_prefix(&self.streamed) {
                Some(rest) => self.stream(rest),
                None if self.streamed.starts_with(text) => {}
                // Deltas may be lost, and the final message is what counts.
                None => {
                    self.end_answer();
                    self.stream(text);
                }
            }
            self.end_answer();
        } else if !text.is_empty() {
            self.end_line();
            say(text);
        }
        self.offer(message.buttons);
        for file in &message.files {
            say(&match self.save(file, client).await {
                Ok(path) => t!(self.lang, "cli-file-saved", file = path.display().to_string()),
                Err(error) => t!(self.lang, "cli-file-not-saved", file = file.name.as_str(), cause = explain(&error)),
            });
        }
        self.last_message = message.content;
    }

    /// A button keeps its number when its card is shown again.
    fn offer(&mut self, buttons: Vec<Button>) {
        let mut row = Vec::new();
        for button in buttons {
            let label = button.label.clone();
            row.push(match &mut self.buttons {
                Some(offered) => {
                    let index = offered.iter().position(|known| *known == button).unwrap_or(offered.len());
                    offered.extend((index == offered.len()).then_some(button));
                    format!("[{}] {label}", index + 1)
                }
                None => format!("[{label}]"),
            });
        }
        if !row.is_empty() {
            say(&format!("  {}", row.join("   ")));
        }
    }

    async fn save(&self, file: &File, client: &Client) -> Result<PathBuf> {
        let folder = self.home.file("downloads");
        let path = folder.join(Path::new(&file.name).file_name().context("it has no name")?);
        tokio::fs::create_dir_all(folder).await?;
        tokio::fs::write(&path, client.download(file).await?).await?;
        Ok(path)
    }

    /// A chat is told only that a turn failed. Whoever has the terminal can mend it, and is told how.
    async fn diagnose(&mut self, text: &str, code: &str) {
        self.end_line();
        if !self.last_message.contains(text) {
            note(text);
        }
        let file = self.home.settings_file().display().to_string();
        match code {
            "LLM_UNREACHABLE" | "GATEWAY_UNREACHABLE" => {
                let problems = app::unreachable_servers(&self.settings, self.lang).await;
                note(&if problems.is_empty() { t!(self.lang, "cli-see-doctor") } else { problems.join("\n") });
            }
            "LLM_AUTH" => note(&t!(self.lang, "cli-key-refused", file = file)),
            "LLM_UNKNOWN_MODEL" => note(&t!(self.lang, "cli-model-unknown", file = file)),
            "LLM_TIMEOUT" | "LLM_ERROR" | "GATEWAY_DENIED" => note(&t!(self.lang, "cli-see-doctor")),
            _ => {}
        }
    }
}
