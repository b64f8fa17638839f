//! One session of the HTTP API, for `chat` and `send`.

use crate::{
    config::Secret,
    i18n::{Lang, t},
    net,
};
use anyhow::{Context, Result, anyhow, bail};
use futures_util::{StreamExt, stream::BoxStream};
use reqwest::{RequestBuilder, Response, StatusCode, header::ACCEPT_LANGUAGE};
use serde::Deserialize;
use serde_json::{Value, json};
use sse_stream::Sse;
use std::{io, net::SocketAddr, time::Duration};
use url::Url;

/// The server sends heartbeats far more often.
const SILENCE: Duration = Duration::from_secs(120);

#[derive(Deserialize)]
pub struct Event {
    #[serde(default)]
    pub request_id: Option<String>,
    #[serde(flatten)]
    pub kind: Kind,
}

#[derive(Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Kind {
    TextDelta {
        content: String,
    },
    TextRestart,
    Status {
        tool: String,
    },
    GoalProgress {
        content: String,
    },
    Message(Message),
    Error {
        error: String,
        error_code: String,
    },
    Done {
        finish_reason: Finish,
    },
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Message {
    pub content: String,
    pub answer: bool,
    pub buttons: Vec<Button>,
    pub files: Vec<File>,
}

#[derive(Clone, PartialEq, Deserialize)]
pub struct Button {
    pub label: String,
    pub action: String,
}

#[derive(Deserialize)]
pub struct File {
    pub name: String,
    pub size: usize,
    pub url: String,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Finish {
    Stop,
    ApprovalRequired,
    Question,
    Held,
    Cancelled,
    #[serde(other)]
    Failed,
}

impl Finish {
    pub fn is_success(self) -> bool {
        !matches!(self, Self::Cancelled | Self::Failed)
    }
}

pub struct Client {
    pub session: String,
    http: reqwest::Client,
    /// The session's own address.
    url: Url,
    token: Secret,
    lang: Lang,
}

pub struct Events {
    frames: BoxStream<'static, io::Result<Sse>>,
    /// Where [`Client::follow`] goes on from.
    pub last_id: Option<String>,
    lang: Lang,
}

impl Client {
    /// A session's name that is neither an id nor a UUID stands for `main:cli:NAME`.
    pub fn new(server: SocketAddr, token: Secret, session: &str, lang: Lang) -> Result<Self> {
        let session = session.trim();
        let is_id = session.contains(':') || uuid::Uuid::try_parse(session).is_ok_and(|id| id.to_string() == session);
        let id = if is_id { session.to_owned() } else { format!("main:cli:{session}") };
        let mut url = Url::parse(&format!("http://{server}/api/v1/sessions"))?;
        url.path_segments_mut().map_err(|()| anyhow!("{server} is no address"))?.push(&id);
        let http = net::client(url.as_str(), None)?.no_proxy().build()?;
        Ok(Self { session: id, http, url, token, lang })
    }

    pub async fn say(&self, text: &str) -> Result<Events> {
        self.stream(self.http.post(self.at("chat")).json(&json!({"content": text, "stream": true}))).await
    }

    /// Waits for the turn's end, and gives the API's reply as it is.
    pub async fn ask(&self, text: &str) -> Result<(Value, Finish)> {
        let reply: Value =
            self.call(self.http.post(self.at("chat")).json(&json!({"content": text}))).await?.json().await?;
        let finish =
            Finish::deserialize(&reply["finish_reason"]).with_context(|| t!(self.lang, "cli-other-version"))?;
        Ok((reply, finish))
    }

    pub async fn press(&self, button: &Button) -> Result<Events> {
        self.stream(self.http.post(self.at("press")).json(&json!({"action": button.action, "stream": true}))).await
    }

    /// All of the session's events after `last_id`.
    pub async fn follow(&self, last_id: &str) -> Result<Events> {
        self.stream(self.http.get(self.at("chat/stream")).header("last-event-id", last_id)).await
    }

    pub async fn awaits_approval(&self) -> Result<bool> {
        let approvals: Value = self.call(self.http.get(self.at("approvals"))).await?.json().await?;
        Ok(approvals["total"] != 0)
    }

    pub async fn download(&self, file: &File) -> Result<Vec<u8>> {
        let url = self.url.join(&file.url).ok().filter(|url| url.origin() == self.url.origin());
        let response = self.call(self.http.get(url.context("the file is on another server")?)).await?;
        Ok(net::read_body(response, file.size).await?)
    }

    fn at(&self, path: &str) -> String {
        format!("{}/{path}", self.url)
    }

    async fn stream(&self, request: RequestBuilder) -> Result<Events> {
        Ok(Events { frames: net::events(self.call(request).await?, SILENCE).boxed(), last_id: None, lang: self.lang })
    }

    async fn call(&self, request: RequestBuilder) -> Result<Response> {
        let request = request.bearer_auth(self.token.expose()).header(ACCEPT_LANGUAGE, self.lang.tag());
        let response = request.send().await.map_err(|error| gone(self.lang, net::describe(error)))?;
        match response.status() {
            status if status.is_success() => Ok(response),
            StatusCode::UNAUTHORIZED => bail!(t!(self.lang, "cli-token-refused")),
            status => {
                let body: Value = response.json().await.unwrap_or_default();
                bail!(body["detail"]["message"].as_str().map_or_else(|| status.to_string(), str::to_owned))
            }
        }
    }
}

impl Events {
    /// Safe to cancel. The stream's end is an error, since its reader stops at `done`.
    pub async fn next(&mut self) -> Result<Event> {
        loop {
            let frame = self.frames.next().await.unwrap_or_else(|| Err(io::ErrorKind::UnexpectedEof.into()));
            let frame = frame.map_err(|error| gone(self.lang, error.to_string()))?;
            self.last_id = frame.id.or(self.last_id.take());
            if let Some(data) = frame.data {
                return serde_json::from_str(&data).with_context(|| t!(self.lang, "cli-other-version"));
            }
        }
    }
}

fn gone(lang: Lang, cause: String) -> anyhow::Error {
    anyhow!(t!(lang, "cli-server-gone", cause = cause))
}
