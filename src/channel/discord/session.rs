//! Keeps a gateway session alive: signing in, heartbeats, resuming, and starting afresh.

use super::{
    common::CALL_DEADLINE,
    events::{Events, payload},
    intake::Intake,
    queue::Heard,
    socket::{Ended, Socket},
    wire::Ready,
};
use crate::{channel::ChannelFault, chat::backoff, i18n::t};
use serde::Deserialize;
use serde_json::json;
use serenity::{
    all::{BotGateway, GatewayEvent, GatewayIntents},
    constants::Opcode,
    http::{LightMethod, Request, Route},
};
use std::time::Duration;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, sleep_until, timeout},
};

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
/// Only a connection that lasted this long resets the backoff.
const STEADY: Duration = Duration::from_secs(60);
const RESUME_ATTEMPTS: u32 = 3;
/// About two minutes without a connection. A resume replays what a new session cannot catch up on.
const RECONNECTS: u32 = 9;
const FAILURES_TO_REPORT: u32 = 3;
/// Discord resets the token of a bot that uses up its daily sign-ins.
const SPARE_SIGN_INS: u64 = 5;
const INTENTS: GatewayIntents = GatewayIntents::GUILDS
    .union(GatewayIntents::GUILD_MESSAGES)
    .union(GatewayIntents::DIRECT_MESSAGES)
    .union(GatewayIntents::MESSAGE_CONTENT);

pub struct Listener<'a> {
    intake: &'a Intake<'a>,
    events: Events<'a>,
    session: Option<Session>,
    sequence: Option<u64>,
    /// When the present connection got its session.
    live_since: Option<Instant>,
}

struct Session {
    id: String,
    url: String,
    resumes: u32,
    reconnects: u32,
}

/// Enough of a frame to tell whether the rest is worth decoding.
#[derive(Deserialize)]
struct Envelope {
    s: Option<u64>,
    t: Option<String>,
}

impl<'a> Listener<'a> {
    pub async fn new(intake: &'a Intake<'a>, jobs: mpsc::Sender<Heard>) -> Self {
        let events = Events::new(intake, jobs).await;
        Self { intake, events, session: None, sequence: None, live_since: None }
    }

    /// Listens until a lasting fault. It is no plain retry: a connection that has lasted resets the waits.
    pub async fn run(mut self) -> ChannelFault {
        let discord = self.intake.discord;
        let mut failures = 0;
        loop {
            let fault = self.connect().await;
            let ChannelFault::Unreachable(problem) = fault else { return fault };
            let was_steady = self.live_since.take().is_some_and(|since| since.elapsed() >= STEADY);
            failures = if was_steady { 1 } else { failures + 1 };
            if failures >= FAILURES_TO_REPORT {
                tracing::warn!(channel = %discord.id, failures, "{problem}");
                discord.health.report(problem);
            } else {
                // Discord itself asks for a new connection every few hours.
                tracing::info!(channel = %discord.id, problem, "reconnecting");
            }
            sleep(backoff(FIRST_WAIT, failures, LONGEST_WAIT)).await;
        }
    }

    /// One connection, from its start to the reason for its end.
    async fn connect(&mut self) -> ChannelFault {
        let discord = self.intake.discord;
        let (channel, lang) = (&*discord.id, discord.lang);
        self.session.take_if(|session| session.resumes >= RESUME_ATTEMPTS || session.reconnects >= RECONNECTS);
        let url = match &mut self.session {
            Some(session) => {
                session.reconnects += 1;
                session.url.clone()
            }
            None => match self.find_gateway().await {
                Ok(url) => url,
                Err(fault) => return fault,
            },
        };
        let Err(ended) = self.converse(&url).await;
        if matches!(ended, Ended::Closed(4007 | 4009)) {
            self.session = None;
        }
        match ended {
            Ended::Closed(4004) => discord.token_rejected(),
            Ended::Closed(4014) => ChannelFault::SetUp(t!(lang, "discord-needs-intent")),
            Ended::Closed(4011) => ChannelFault::SetUp(t!(lang, "discord-needs-shards")),
            Ended::Closed(code @ (4010 | 4012 | 4013)) => {
                ChannelFault::SetUp(t!(lang, "discord-refused-session", channel = channel, code = code.to_string()))
            }
            other => discord.unreachable(other.to_string()),
        }
    }

    async fn find_gateway(&self) -> Result<String, ChannelFault> {
        let discord = self.intake.discord;
        let gateway = discord.rest.call::<BotGateway>(Request::new(Route::GatewayBot, LightMethod::Get)).await;
        let gateway = gateway.map_err(|failure| discord.fault(&failure))?;
        if gateway.session_start_limit.remaining <= SPARE_SIGN_INS {
            let wait = Duration::from_millis(gateway.session_start_limit.reset_after.min(86_400_000));
            let problem = t!(discord.lang, "discord-few-sessions", minutes = wait.as_secs().div_ceil(60));
            tracing::warn!(channel = %discord.id, "{problem}");
            discord.health.report(problem);
            sleep(wait).await;
        }
        Ok(gateway.url)
    }

    async fn converse(&mut self, url: &str) -> Result<std::convert::Infallible, Ended> {
        let discord = self.intake.discord;
        let mut socket = Socket::open(&discord.rest.client, url).await?;
        let hello = timeout(CALL_DEADLINE, socket.receive()).await.map_err(Ended::broken)??;
        let Ok(GatewayEvent::Hello(interval)) = serde_json::from_str(&hello) else {
            return Err(Ended::broken("the gateway sent no greeting"));
        };
        let interval = Duration::from_millis(interval.clamp(100, 600_000));
        self.sign_in(&mut socket).await?;
        let (mut next_beat, mut is_answered) = (Instant::now() + interval / 2, true);
        loop {
            let frame = tokio::select! {
                // An answer that has already arrived counts, however late it is read.
                biased;
                frame = socket.receive() => frame?,
                () = sleep_until(next_beat) => {
                    if !std::mem::take(&mut is_answered) {
                        return Err(Ended::broken("a heartbeat went unanswered"));
                    }
                    socket.send(Opcode::Heartbeat, json!(self.sequence)).await?;
                    next_beat = Instant::now() + interval;
                    continue;
                }
            };
            let was_live = self.live_since.is_some();
            match self.take(&frame).await {
                Some(GatewayEvent::HeartbeatAck) if was_live => {
                    is_answered = true;
                    discord.health.heard(interval * 2);
                    self.events.heartbeat_answered().await;
                }
                Some(GatewayEvent::Heartbeat(..)) => socket.send(Opcode::Heartbeat, json!(self.sequence)).await?,
                Some(GatewayEvent::Reconnect) => return Err(Ended::broken("Discord asked for a new connection")),
                Some(GatewayEvent::InvalidateSession(can_resume)) => {
                    self.session.take_if(|_| !can_resume);
                    return Err(Ended::broken("Discord ended the session"));
                }
                _ => {}
            }
            if !was_live && self.live_since.is_some() {
                is_answered = true;
                discord.health.heard(interval * 2);
            }
        }
    }

    /// serenity keeps the types of these two frames private.
    async fn sign_in(&mut self, socket: &mut Socket) -> Result<(), Ended> {
        let token = self.intake.discord.rest.token.expose();
        if let Some(session) = &mut self.session {
            session.resumes += 1;
            return socket
                .send(Opcode::Resume, json!({"token": token, "session_id": session.id, "seq": self.sequence}))
                .await;
        }
        self.sequence = None;
        let properties = json!({"os": std::env::consts::OS, "browser": "goalpost", "device": "goalpost"});
        socket
            .send(Opcode::Identify, json!({"token": token, "intents": INTENTS.bits(), "properties": properties}))
            .await
    }

    /// Deals with an event, and gives back a frame that is about the connection.
    async fn take(&mut self, frame: &str) -> Option<GatewayEvent> {
        let envelope: Envelope = serde_json::from_str(frame).ok()?;
        // Even an event that cannot be read moves the sequence on, or a resume would bring it back.
        self.sequence = envelope.s.or(self.sequence);
        let Some(event) = envelope.t else { return serde_json::from_str(frame).ok() };
        if self.dispatch(&event, frame).await.is_err() {
            tracing::warn!(channel = %self.intake.discord.id, event, "skipped an event that cannot be read");
        }
        None
    }

    async fn dispatch(&mut self, event: &str, frame: &str) -> serde_json::Result<()> {
        match event {
            "READY" => {
                let ready: Ready = payload(frame)?;
                tracing::info!(channel = %self.intake.discord.id, bot = ready.user.username, "signed in");
                self.events.begin_session(&ready).await;
                let (id, url) = (ready.session_id, ready.resume_gateway_url);
                self.session = Some(Session { id, url, resumes: 0, reconnects: 0 });
            }
            "RESUMED" => {
                if let Some(session) = &mut self.session {
                    (session.resumes, session.reconnects) = (0, 0);
                }
            }
            _ => return self.events.take(event, frame).await,
        }
        self.live_since = Some(Instant::now());
        Ok(())
    }
}
