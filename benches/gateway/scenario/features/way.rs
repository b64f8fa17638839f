//! The ways in, and a goalpost that is open to one of them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use anyhow::{Context, Result};
use futures_util::{FutureExt, future::LocalBoxFuture};

use super::talk::{Route, Talk};
use crate::{
    gateway::Subject,
    model::Model,
    rig::Rig,
    support::{
        Chat, Discord, Feature, StandIn, Telegram, User, dingtalk::DingTalk, feishu::Feishu, qq::Qq, slack::Slack,
    },
};

/// What a feature may need, and a way in may lack.
#[derive(Clone, Copy, PartialEq)]
pub enum Ability {
    Files,
    /// The bot hears what a group's members say to each other.
    Groups,
    /// A message arrives that answers no request.
    Unprompted,
}

#[derive(Clone, Copy)]
enum Kind {
    Channel(fn() -> LocalBoxFuture<'static, Box<dyn StandIn>>),
    Api(Route),
}

#[derive(Clone, Copy)]
pub struct Way {
    pub name: &'static str,
    pub abilities: &'static [Ability],
    kind: Kind,
}

pub struct Door {
    pub rig: Rig,
    kind: Kind,
    platform: Option<Box<dyn StandIn>>,
}

impl Way {
    pub async fn all() -> Vec<Self> {
        use Ability::{Files, Unprompted};
        vec![
            Self::channel::<Telegram>("Telegram").await,
            Self::channel::<Discord>("Discord").await,
            Self::channel::<Feishu>("Feishu").await,
            Self::channel::<Slack>("Slack").await,
            Self::channel::<DingTalk>("DingTalk").await,
            Self::channel::<Qq>("QQ").await,
            Self::api("Session API", Route::Session { stream: false }, &[Files]),
            Self::api("SSE", Route::Session { stream: true }, &[Files, Unprompted]),
            Self::api("WebSocket", Route::Socket, &[Unprompted]),
            Self::api("OpenAI route", Route::OpenAi { stream: false }, &[]),
            Self::api("OpenAI route, streamed", Route::OpenAi { stream: true }, &[]),
            Self::api("CLI", Route::Cli, &[]),
        ]
    }

    async fn channel<S: StandIn>(name: &'static str) -> Self {
        use Ability::{Files, Groups, Unprompted};
        let is_deaf = S::start().await.lacks(Feature::Overhearing);
        let abilities: &[Ability] = if is_deaf { &[Files, Unprompted] } else { &[Files, Unprompted, Groups] };
        Self { name, abilities, kind: Kind::Channel(start::<S>) }
    }

    fn api(name: &'static str, route: Route, abilities: &'static [Ability]) -> Self {
        Self { name, abilities, kind: Kind::Api(route) }
    }

    /// Starts a goalpost with more tables in its settings.
    pub async fn open(self, settings: &str) -> Result<Door> {
        let platform = match self.kind {
            Kind::Channel(start) => Some(start().await),
            Kind::Api(_) => None,
        };
        let table = platform.as_deref().map(open_to_all).unwrap_or_default();
        // The start script's own channel gives up its name, so that Telegram has as strict a stand-in as the others.
        let subject = Subject::goalpost().with("BENCH_CHANNEL", "unused");
        let rig = Rig::start(subject.with("BENCH_SETTINGS", format!("{table}\n{settings}"))).await?;
        if let Some(platform) = &platform {
            platform.listening(0).await;
        }
        Ok(Door { rig, kind: self.kind, platform })
    }
}

fn start<S: StandIn>() -> LocalBoxFuture<'static, Box<dyn StandIn>> {
    async { Box::new(S::start().await) as Box<dyn StandIn> }.boxed_local()
}

fn open_to_all(platform: &dyn StandIn) -> String {
    let table = platform.settings();
    let lines = table.lines().map(|line| if line.starts_with("allow =") { r#"allow = ["*"]"# } else { line });
    lines.chain([platform.facts().group_keys]).collect::<Vec<_>>().join("\n")
}

impl Door {
    pub fn model(&self) -> &Model {
        &self.rig.gateway.model
    }

    /// A conversation that goalpost has not seen.
    pub async fn talk(&self) -> Result<Talk<'_>> {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        let number = NEXT.fetch_add(1, Relaxed);
        match self.kind {
            Kind::Channel(_) => Ok(Talk::Channel(self.platform()?.private(User::numbered(number)))),
            Kind::Api(route) => Talk::in_session(&self.rig, route, number).await,
        }
    }

    /// With an admin at the keyboard.
    pub fn group(&self) -> Result<Chat> {
        Ok(self.platform()?.usual_group())
    }

    fn platform(&self) -> Result<&dyn StandIn> {
        self.platform.as_deref().context("this way in is no channel")
    }
}
