//! One conversation, which is held in the same words through every way in.

use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use futures_util::{SinkExt, TryStreamExt};
use reqwest::RequestBuilder;
use reqwest_websocket::{Message, RequestBuilderExt, WebSocket};
use serde_json::{Value, json};

use crate::{
    figures::millis,
    rig::Rig,
    support::{Chat, Events, Matcher, Post},
};

const SESSIONS: &str = "/api/v1/sessions";
const FILE_NAME: &str = "data.bin";
const CAPTION: &str = "Here it is.";
/// Where the words are in a reply or an event, in a completion, and in a chunk of one.
const WORDS: [&str; 3] = ["/content", "/choices/0/message/content", "/choices/0/delta/content"];

#[derive(Clone, Copy)]
pub enum Route {
    Session { stream: bool },
    Socket,
    OpenAi { stream: bool },
    Cli,
}

pub enum Talk<'a> {
    Channel(Chat),
    Session { rig: &'a Rig, id: String, stream: bool },
    Socket(Box<WebSocket>),
    OpenAi { rig: &'a Rig, id: String, stream: bool },
    Cli { rig: &'a Rig, id: String },
}

impl<'a> Talk<'a> {
    pub async fn in_session(rig: &'a Rig, route: Route, number: usize) -> Result<Self> {
        let id = format!("main:bench:{number}");
        Ok(match route {
            Route::Session { stream } => Self::Session { rig, id, stream },
            Route::OpenAi { stream } => Self::OpenAi { rig, id, stream },
            Route::Cli => Self::Cli { rig, id },
            // Only here does the first message not make its session.
            Route::Socket => {
                let session = json_of(rig.post(SESSIONS, &json!({}))).await?;
                let path = format!("{SESSIONS}/{}/ws", session["id"].as_str().context("the session has no id")?);
                Self::Socket(Box::new(rig.get(&path).upgrade().send().await?.into_websocket().await?))
            }
        })
    }

    /// Milliseconds from a message to the reply that is expected.
    pub async fn ask(&mut self, text: &str, expected: &Matcher) -> Result<f64> {
        let began = Instant::now();
        match self {
            Self::Channel(chat) => drop(chat.ask(text, expected).await),
            Self::Session { rig, id, stream } => {
                let body = json!({"content": text, "stream": stream});
                read_reply(rig.post(&format!("{SESSIONS}/{id}/chat"), &body), expected).await?;
            }
            Self::Socket(socket) => {
                socket.send(Message::Text(json!({"type": "message", "content": text}).to_string())).await?;
                read_socket(socket, expected).await?;
            }
            Self::OpenAi { rig, id, stream } => {
                let body = json!({"session_id": id, "messages": [{"role": "user", "content": text}], "stream": stream});
                read_reply(rig.post("/v1/chat/completions", &body), expected).await?;
            }
            Self::Cli { rig, id } => {
                let (_, printed) = rig.run(&["send", "--session", id.as_str(), text]).await?;
                ensure!(expected.matches(&printed), "expected {expected}, and it printed {printed:?}");
            }
        }
        Ok(millis(began.elapsed()))
    }

    /// As [`Self::ask`], with a file.
    pub async fn send_file(&self, content: Vec<u8>, expected: &Matcher) -> Result<f64> {
        match self {
            Self::Channel(chat) => Ok(ask_in(chat, Post::text(CAPTION).document(FILE_NAME, content), expected).await),
            Self::Session { rig, id, stream } => {
                let began = Instant::now();
                let file = json_of(rig.upload(&format!("{SESSIONS}/{id}/files?name={FILE_NAME}"), content)).await?;
                let body = json!({"content": CAPTION, "files": [file], "stream": stream});
                read_reply(rig.post(&format!("{SESSIONS}/{id}/chat"), &body), expected).await?;
                Ok(millis(began.elapsed()))
            }
            _ => bail!("this way in takes no files"),
        }
    }

    /// Waits for a message that answers no request.
    pub async fn hear(&mut self, expected: &Matcher) -> Result<()> {
        match self {
            Self::Channel(chat) => drop(chat.expect(expected).await),
            Self::Socket(socket) => read_socket(socket, expected).await?,
            Self::Session { rig, id, stream: true } => {
                let request = rig.get(&format!("{SESSIONS}/{id}/chat/stream")).header("Last-Event-ID", "0");
                let mut events = Events::open(request).await;
                while !is_message(&events.until("message").await.json, expected) {}
            }
            _ => bail!("this way in hears only replies"),
        }
        Ok(())
    }
}

/// As [`Talk::ask`], for what only a channel can post.
pub async fn ask_in(chat: &Chat, post: Post, expected: &Matcher) -> f64 {
    let began = Instant::now();
    chat.ask(post, expected).await;
    millis(began.elapsed())
}

async fn json_of(request: RequestBuilder) -> Result<Value> {
    Ok(request.send().await?.error_for_status()?.json().await?)
}

/// One line of JSON, or a stream with a line for each event.
async fn read_reply(request: RequestBuilder, expected: &Matcher) -> Result<()> {
    let (body, mut words) = (request.send().await?.text().await?, String::new());
    for line in body.lines() {
        let Ok(event) = serde_json::from_str::<Value>(line.trim_start_matches("data:")) else { continue };
        words.extend(WORDS.into_iter().find_map(|place| event.pointer(place)?.as_str()));
    }
    ensure!(expected.matches(&words), "expected {expected}, and got {body}");
    Ok(())
}

async fn read_socket(socket: &mut WebSocket, expected: &Matcher) -> Result<()> {
    loop {
        let Message::Text(frame) = socket.try_next().await?.context("the socket was closed")? else { continue };
        let event: Value = serde_json::from_str(&frame)?;
        ensure!(event["type"] != "error", "the socket gave {frame}");
        if is_message(&event, expected) {
            return Ok(());
        }
    }
}

fn is_message(event: &Value, expected: &Matcher) -> bool {
    event["type"] == "message" && event["content"].as_str().is_some_and(|text| expected.matches(text))
}
