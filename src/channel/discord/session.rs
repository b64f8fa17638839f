//! The gateway's protocol: signing in, heartbeats, resuming, and starting afresh.
//!
//! serenity's shard runner is not used: it cannot go through a proxy, it hands events over out of order, and it falls
//! back to Discord's public host when `api_url` fails.

use super::{
    events::{Events, payload},
    intake::Intake,
    queue::Heard,
    wire::Ready,
};
use crate::{
    channel::{
        ChannelFault,
        socket::{Ended, Frame, Link, Protocol, Socket},
    },
    i18n::t,
};
use async_trait::async_trait;
use serde::Deserialize;
use serde_json::{Value, json};
use serenity::{
    all::{BotGateway, GatewayEvent, GatewayIntents},
    constants::Opcode,
    http::{LightMethod, Request, Route},
};
use std::time::Duration;
use tokio::{sync::mpsc, time::sleep};

const RESUME_ATTEMPTS: u32 = 3;
/// About two minutes without a connection. A resume replays what a new session cannot catch up on.
const RECONNECTS: u32 = 9;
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
        Self { intake, events, session: None, sequence: None }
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

    /// serenity keeps the types of these two frames private.
    fn sign_in(&mut self) -> Frame {
        let token = self.intake.discord.rest.token.expose();
        if let Some(session) = &mut self.session {
            session.resumes += 1;
            return command(Opcode::Resume, json!({"token": token, "session_id": session.id, "seq": self.sequence}));
        }
        self.sequence = None;
        let properties = json!({"os": std::env::consts::OS, "browser": "goalpost", "device": "goalpost"});
        command(Opcode::Identify, json!({"token": token, "intents": INTENTS.bits(), "properties": properties}))
    }

    /// Deals with an event, and gives back a frame that is about the connection.
    async fn read(&mut self, frame: &str, link: &mut Link) -> Option<GatewayEvent> {
        let envelope: Envelope = serde_json::from_str(frame).ok()?;
        // Even an event that cannot be read moves the sequence on, or a resume would bring it back.
        self.sequence = envelope.s.or(self.sequence);
        let Some(event) = envelope.t else { return serde_json::from_str(frame).ok() };
        if self.dispatch(&event, frame, link).await.is_err() {
            tracing::warn!(channel = %self.intake.discord.id, event, "skipped an event that cannot be read");
        }
        None
    }

    async fn dispatch(&mut self, event: &str, frame: &str, link: &mut Link) -> serde_json::Result<()> {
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
        link.go_live();
        Ok(())
    }
}

#[async_trait]
impl Protocol for Listener<'_> {
    async fn open(&mut self) -> Result<Link, Ended> {
        self.session.take_if(|session| session.resumes >= RESUME_ATTEMPTS || session.reconnects >= RECONNECTS);
        let url = match &mut self.session {
            Some(session) => {
                session.reconnects += 1;
                session.url.clone()
            }
            None => self.find_gateway().await?,
        };
        let request = self.intake.discord.rest.client.get(url).query(&[("v", "10"), ("encoding", "json")]);
        let mut socket = Socket::open(request).await?;
        let hello = socket.greeting().await?;
        let Ok(GatewayEvent::Hello(interval)) = serde_json::from_str(&hello) else {
            return Err(Ended::broken("the gateway sent no greeting"));
        };
        socket.send(self.sign_in()).await?;
        let interval = Duration::from_millis(interval);
        Ok(Link::new(socket, interval, interval))
    }

    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended> {
        // No compression is asked for, so only text matters.
        let Frame::Text(frame) = frame else { return Ok(()) };
        match self.read(&frame, link).await {
            Some(GatewayEvent::HeartbeatAck) if link.is_live() => {
                link.answered();
                self.events.heartbeat_answered().await;
            }
            Some(GatewayEvent::Heartbeat(..)) => link.send(self.ping()).await?,
            Some(GatewayEvent::Reconnect) => return Err(Ended::broken("Discord asked for a new connection")),
            Some(GatewayEvent::InvalidateSession(can_resume)) => {
                self.session.take_if(|_| !can_resume);
                return Err(Ended::broken("Discord ended the session"));
            }
            _ => {}
        }
        Ok(())
    }

    fn ping(&mut self) -> Frame {
        command(Opcode::Heartbeat, json!(self.sequence))
    }

    fn fault(&mut self, ended: Ended) -> ChannelFault {
        let discord = self.intake.discord;
        let (channel, lang) = (&*discord.id, discord.lang);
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

    fn says_goodbye(&self) -> bool {
        false
    }
}

fn command(opcode: Opcode, data: Value) -> Frame {
    Frame::Text(json!({"op": opcode, "d": data}).to_string())
}
