//! Typed settings. docs/settings.md describes every key.

mod agent;
mod channels;
mod gateway;
mod headers;
mod home;
mod live;
mod load;
mod mistake;
mod model;
mod project;
mod provider;
mod secret;
mod values;

pub use agent::*;
pub use channels::*;
pub use gateway::*;
pub use headers::Headers;
pub use home::*;
pub use live::*;
pub use mistake::Mistake;
pub use model::*;
pub use project::*;
pub use provider::*;
pub use secret::*;
pub use values::*;

use crate::{
    chat::{Budget, Zone},
    i18n::Lang,
};
use serde::Deserialize;
use std::{collections::BTreeMap, time::Duration};

/// Declares a table of settings, each key with its default.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident { $($(#[$attr:meta])* $key:ident: $type:ty = $default:expr,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Debug, serde::Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name { $($(#[$attr])* pub $key: $type,)* }

        impl Default for $name {
            fn default() -> Self {
                Self { $($key: $default,)* }
            }
        }
    };
}
use table;

table! { Settings {
    locale: Lang = Lang::En,
    /// Absent: the machine's, which is filled in at load.
    timezone: Option<NamedZone> = None,
    server: ServerSettings = ServerSettings::default(),
    storage: StorageSettings = StorageSettings::default(),
    /// Absent: the starter model for the built-in agent, and no model beside a remote gateway.
    model: Option<ModelSettings> = None,
    /// Further models, by the name that `/model` shows.
    models: BTreeMap<String, ModelSettings> = BTreeMap::new(),
    transcription: Option<TranscriptionSettings> = None,
    gateway: GatewaySettings = GatewaySettings::default(),
    /// Further gateways, by the name that `/gateway` shows.
    gateways: BTreeMap<String, GatewaySettings> = BTreeMap::new(),
    channels: Channels = Channels::default(),
    access: AccessSettings = AccessSettings::default(),
    limits: Limits = Limits::default(),
    goals: GoalSettings = GoalSettings::default(),
    schedules: ScheduleSettings = ScheduleSettings::default(),
    agent: AgentSettings = AgentSettings::default(),
    tools: ToolSettings = ToolSettings::default(),
    shell: ShellSettings = ShellSettings::default(),
    /// By the name that `/project` shows.
    projects: BTreeMap<String, ProjectSettings> = BTreeMap::new(),
    mcp: BTreeMap<String, McpSettings> = BTreeMap::new(),
    subagents: BTreeMap<String, SubagentSettings> = BTreeMap::new(),
    audit: AuditSettings = AuditSettings::default(),
    log: LogSettings = LogSettings::default(),
    #[serde(skip)]
    source: Source = Source::default(),
}}

impl Settings {
    /// For those who have not chosen their own.
    pub fn zone(&self) -> Zone {
        self.timezone.as_ref().map_or(Zone::UTC, |named| named.0.clone())
    }
}

table! { ServerSettings {
    listen: Listen = Listen(([127, 0, 0, 1], 8710).into()),
    token: Option<Secret> = None,
    /// How long running turns get to finish after SIGTERM.
    drain: Span = Span::secs(20),
}}

table! { StorageSettings {
    url: Option<Secret> = None,
    nats_url: Option<Secret> = None,
    /// How long event ids and events are kept. Platforms redeliver for a day at most.
    keep_events: Lifetime = Lifetime::days(3),
    /// A conversation that has been idle for this long loses its transcripts.
    keep_transcripts: Option<Lifetime> = None,
}}

table! { AccessSettings {
    pairing: bool = true,
    /// Commands as they are typed, without the slash: `model`, `goal clear`.
    admin_commands: Vec<String> = Vec::new(),
    admin_tools: Vec<String> = Vec::new(),
}}

table! { Limits {
    message_chars: usize = 100_000,
    file_bytes: u64 = 20 << 20,
    /// Turns waiting in one conversation.
    queue: usize = 50,
    messages_per_minute: u32 = 120,
    concurrent_runs: usize = 2000,
    daily_tokens_per_user: Option<u64> = None,
    daily_tokens_per_chat: Option<u64> = None,
    daily_tokens: Option<u64> = None,
}}

table! { GoalSettings {
    continuations: u32 = 8,
    stalls: u32 = 2,
    /// The name of a table in `[models]`. Absent: the conversation's model.
    verifier: Option<String> = None,
    max_continuations: u32 = 50,
    max_tokens: Option<u64> = None,
    max_time: Option<Span> = None,
    redact_personal_data: bool = false,
    listen_messages: usize = 200,
    listen_for: Lifetime = Lifetime::days(1),
}}

impl GoalSettings {
    /// No budget goes past this, whenever it was set.
    pub fn ceiling(&self) -> Budget {
        let time = self.max_time.map(|span| span.0);
        Budget { continuations: self.max_continuations, tokens: self.max_tokens, time }
    }

    pub fn default_budget(&self) -> Budget {
        Budget { continuations: self.continuations, tokens: None, time: None }.within(self.ceiling())
    }
}

table! { ScheduleSettings {
    /// Those that have not ended, in all of a person's chats.
    per_person: usize = 25,
    min_interval: Span = Span::secs(300),
    /// How late a run may still begin.
    grace: Span = Span::secs(3600),
    /// Failed runs in a row that pause a schedule.
    max_failures: u32 = 3,
}}

impl ScheduleSettings {
    /// Never under a second, whatever `min_interval` says.
    pub fn least_interval(&self) -> Duration {
        self.min_interval.0.max(Duration::from_secs(1))
    }
}

impl Limits {
    pub fn counts_daily_tokens(&self) -> bool {
        self.daily_tokens.or(self.daily_tokens_per_chat).or(self.daily_tokens_per_user).is_some()
    }
}

table! { AuditSettings {
    enabled: bool = false,
}}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum LogFormat {
    Text,
    Json,
}

table! { LogSettings {
    format: LogFormat = LogFormat::Text,
    /// A tracing filter. `RUST_LOG` goes before it.
    level: Option<String> = None,
}}

impl Lifetime {
    const fn days(days: u64) -> Self {
        Self(Duration::from_secs(days * 86_400))
    }
}

impl Span {
    const fn secs(seconds: u64) -> Self {
        Self(Duration::from_secs(seconds))
    }
}
