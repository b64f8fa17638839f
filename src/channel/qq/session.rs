//! The gateway's protocol: signing in, heartbeats, resuming, and starting afresh.

use super::{
    Qq,
    api::{Api, credential},
    cursor::Cursor,
    decode::{Decoder, PRESS},
    wire::Envelope,
};
use crate::{
    channel::{
        ChannelFault,
        intake::Intake,
        socket::{Ended, Frame, Link, Protocol, Socket},
    },
    chat::Inbound,
    config::Secret,
    i18n::t,
};
use async_trait::async_trait;
use futures_util::FutureExt;
use reqwest::Method;
use serde_json::{Value, json};
use std::{
    sync::{Arc, atomic::Ordering},
    time::Duration,
};
use tokio::time::timeout;

const DISPATCH: u8 = 0;
const HEARTBEAT: u8 = 1;
const IDENTIFY: u8 = 2;
const RESUME: u8 = 6;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;
const HELLO: u8 = 10;
const HEARTBEAT_ACK: u8 = 11;

const RESUME_ATTEMPTS: u32 = 3;
const PATIENCE: Duration = Duration::from_secs(20);
/// QQ allows three seconds; the rest is for the call.
const CONFIRM_PRESS_WITHIN: Duration = Duration::from_secs(2);

pub struct Listener<'a> {
    qq: &'a Qq,
    intake: Intake<'a>,
    /// Kept while it works, since QQ limits how often it may be asked for.
    url: Option<String>,
    /// Of the session to resume.
    cursor: Option<Cursor>,
    has_loaded_cursor: bool,
    /// Those in a row that have not worked.
    resumes: u32,
    token: Secret,
    is_token_refused: bool,
}

impl<'a> Listener<'a> {
    pub fn new(qq: &'a Qq, intake: Intake<'a>) -> Self {
        Self {
            qq,
            intake,
            url: None,
            cursor: None,
            has_loaded_cursor: false,
            resumes: 0,
            token: Secret::default(),
            is_token_refused: false,
        }
    }

    fn set_connected(&self, is_connected: bool) {
        self.qq.is_connected.store(is_connected, Ordering::Relaxed);
    }

    fn sign_in(&mut self) -> Frame {
        if self.resumes >= RESUME_ATTEMPTS {
            self.give_up_session();
        }
        let token = credential(&self.token);
        let Some(cursor) = &self.cursor else {
            return command(IDENTIFY, json!({"token": token, "intents": self.qq.intents, "shard": [0, 1]}));
        };
        self.resumes += 1;
        command(RESUME, json!({"token": token, "session_id": cursor.session, "seq": cursor.seq()}))
    }

    fn give_up_session(&mut self) {
        if self.cursor.take().is_some() {
            let api = &self.qq.api;
            tracing::warn!(channel = %api.channel, "{}", t!(api.lang, "qq-session-lost"));
        }
    }

    async fn dispatch(&mut self, envelope: Envelope, link: &mut Link) {
        let qq = self.qq;
        let (channel, seq) = (&qq.api.channel, envelope.s.unwrap_or_default());
        if envelope.t == "READY" {
            let session = envelope.d["session_id"].as_str().unwrap_or_default();
            self.cursor = Some(Cursor::new(session.to_owned(), qq.intents, seq));
        }
        if matches!(envelope.t.as_str(), "READY" | "RESUMED") {
            self.resumes = 0;
            self.set_connected(true);
            link.go_live();
        }
        // Even an event that cannot be read moves the cursor on, or a resume would bring it back.
        let decoder = Decoder { channel, lang: qq.api.lang };
        let heard = decoder.read(&envelope).unwrap_or_else(|_| {
            tracing::warn!(%channel, event = %envelope.t, "skipped an event that cannot be read");
            None
        });
        let mut pending = None;
        if let Some((inbound, ticket)) = heard {
            // What a resume replays comes before RESUMED.
            let inbound = Inbound { was_waiting: !link.is_live(), ..inbound };
            pending = Some(self.intake.admit(inbound, Some(ticket)).await);
        }
        let stored = async move {
            if let Some(pending) = pending {
                pending.await.ok();
            }
        };
        let stored = stored.shared();
        if let Some(press) = envelope.d["id"].as_str().filter(|_| envelope.t == PRESS) {
            tokio::spawn(confirm_press(qq.api.clone(), press.to_owned(), stored.clone()));
        }
        if let Some(cursor) = self.cursor.clone() {
            cursor.advance(&self.intake, channel, seq, stored).await;
        }
    }
}

impl Drop for Listener<'_> {
    fn drop(&mut self) {
        self.set_connected(false);
    }
}

#[async_trait]
impl Protocol for Listener<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        let qq = self.qq;
        let api = &qq.api;
        self.set_connected(false);
        if !std::mem::replace(&mut self.has_loaded_cursor, true) {
            self.cursor = Cursor::load(&self.intake, &api.channel, qq.intents).await;
        }
        if std::mem::take(&mut self.is_token_refused) {
            api.tokens.expire(&self.token).await;
        }
        self.token = api.token().await.map_err(|error| api.fault(error))?;
        let url = match self.url.take() {
            Some(url) => url,
            None => api.socket_url().await?,
        };
        let mut socket = Socket::open(api.client.get(&url)).await?;
        let hello = serde_json::from_str::<Envelope>(&socket.greeting().await?).ok().filter(|hello| hello.op == HELLO);
        let Some(interval) = hello.and_then(|hello| hello.d["heartbeat_interval"].as_u64()) else {
            return Err(Ended::broken("the gateway sent no greeting"));
        };
        self.url = Some(url);
        socket.send(self.sign_in()).await?;
        Ok(Link::new(socket, Duration::from_millis(interval), PATIENCE))
    }

    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended> {
        let Frame::Text(frame) = frame else { return Ok(()) };
        let Ok(envelope) = serde_json::from_str::<Envelope>(&frame) else { return Ok(()) };
        match envelope.op {
            DISPATCH => self.dispatch(envelope, link).await,
            HEARTBEAT => link.send(self.ping()).await?,
            HEARTBEAT_ACK => link.answered(),
            RECONNECT => return Err(Ended::Renew),
            INVALID_SESSION => {
                self.is_token_refused = true;
                // After a refused IDENTIFY, the closing code is awaited: it names the cause.
                if self.cursor.is_some() {
                    self.give_up_session();
                    return Err(Ended::broken("QQ ended the session"));
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn ping(&mut self) -> Frame {
        command(HEARTBEAT, json!(self.cursor.as_ref().map(Cursor::seq)))
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        let qq = self.qq;
        let (channel, lang) = (&*qq.api.channel, qq.api.lang);
        self.set_connected(false);
        match ended {
            Ended::Closed(4004) => self.is_token_refused = true,
            Ended::Closed(4006 | 4007 | 4900..=4913) => self.give_up_session(),
            Ended::Closed(4014) => return ChannelFault::SetUp(t!(lang, "qq-needs-intent", channel = channel)),
            Ended::Closed(4914 | 4915) => return ChannelFault::SetUp(t!(lang, "qq-offline")),
            Ended::Closed(code @ (4001 | 4002 | 4010..=4013)) => {
                return ChannelFault::SetUp(t!(lang, "qq-refused-session", channel = channel, code = code.to_string()));
            }
            _ => {}
        }
        ChannelFault::Unreachable(qq.api.unreachable(ended.to_string()))
    }

    fn says_goodbye(&self) -> bool {
        false
    }
}

/// This only stops the button's spinner. A press that is not stored in time stays ahead of the cursor, and is not lost.
async fn confirm_press(api: Arc<Api>, id: String, stored: impl Future<Output = ()>) {
    timeout(CONFIRM_PRESS_WITHIN, stored).await.ok();
    let (path, body) = (format!("/interactions/{id}"), json!({"code": 0}));
    if let Err(error) = api.call(Method::PUT, &path, Some(&body)).await {
        tracing::info!(channel = %api.channel, %error, "a press was not confirmed");
    }
}

fn command(op: u8, data: Value) -> Frame {
    Frame::Text(json!({"op": op, "d": data}).to_string())
}
