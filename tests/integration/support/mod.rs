//! The stand-ins and the harness. A test needs only `use crate::support::*;`.
//!
//! ```ignore
//! #[tokio::test]
//! async fn a_goal_is_written_from_the_chat() {
//!     let bot = Bot::start().await;
//!     bot.chat.echo("Plan a trip to Oslo, by train only").await;
//!     bot.model.synthesis(Reply::json(json!({"objective": "Plan a train trip to Oslo"})));
//!     bot.chat.ask("/goal from-chat", says("goal-saved").and("train trip")).await;
//!     assert!(bot.model.last(Purpose::Synthesis).mentions("by train only"));
//! }
//! ```
//!
//! | To | See |
//! |---|---|
//! | Start, kill and restart goalpost; run a subcommand or SQL | [`Bot`], [`Home`], [`Server`] |
//! | Type in a terminal | [`Terminal`] |
//! | Act as a user, and read the replies | [`Chat`], [`Post`], [`Sent`], [`says`] |
//! | Do what only one platform can | [`Telegram`], [`Discord`] |
//! | Add a platform | [`StandIn`], [`sockets`] |
//! | Script the model, and see what it was asked | [`Model`], [`Reply`], [`Prompt`] |
//! | Be a coding agent | [`acp`] |
//! | Be DeerFlow or LangGraph | [`Backend`], [`Script`] |
//! | Break or hold a call, and see the traffic | [`faults`], [`Wire`] |
//! | Send thousands of messages, and account for each | [`crowd`] |
//! | Run real database and message servers | [`Postgres`], [`Nats`] |
//! | Lose the reply to a commit | [`Relay`] |
//! | Call the HTTP API | [`Api`], [`Events`] |
//!
//! Every wait has a deadline, and says what it saw when that passes. To show that something does not happen, wait for
//! something that would have to come after it (`chat.echo("ping")`), and then count.

pub mod acp;
pub mod backend;
pub mod call;
pub mod chat;
pub mod crowd;
pub mod dingtalk;
pub mod discord;
pub mod expiry;
pub mod faults;
pub mod feishu;
pub mod harness;
#[cfg(feature = "starter")]
pub mod hub;
pub mod log;
pub mod matcher;
pub mod mcp;
pub mod model;
pub mod post;
pub mod proxy;
pub mod qq;
pub mod relay;
pub mod screen;
pub mod searxng;
pub mod servers;
pub mod slack;
pub mod sockets;
pub mod stand_in;
pub mod telegram;
pub mod wire;

pub use serde_json::{Value, json};

pub use self::{
    backend::{Backend, Flavour, Script},
    call::{Call, File},
    chat::Chat,
    discord::Discord,
    expiry::{expiry_of_approval, outlast_expiry},
    faults::{Barrier, Canned, Fault},
    harness::{Answer, Api, Bot, Channel, Event, Events, Home, Output, Server, Terminal},
    log::{Log, in_time},
    matcher::{Matcher, anything, exactly, says, says_zh},
    model::{Model, Prompt, Purpose, Reply},
    post::{ADA, BOB, CAROL, Post, STRANGER, Said, User},
    proxy::Proxy,
    relay::Relay,
    screen::Sent,
    servers::{Nats, Postgres},
    stand_in::{Facts, Feature, StandIn},
    telegram::Telegram,
    wire::{Wire, dead_url},
};
