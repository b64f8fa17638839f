//! Admits what channels hear, binds conversations to threads, and sees each turn through.

mod access;
mod admit;
mod begin;
mod commands;
mod desk;
mod erase;
mod errands;
mod finish;
mod goals;
mod limits;
mod live;
mod operator;
mod pairing;
mod pause;
mod prepare;
mod prompt;
mod reference;
mod run;
mod scheduler;

pub use commands::{Listing, read_decision};
pub use pairing::{decide_pairing, revoke};
pub use reference::Reference;

use crate::{
    audit::Audit,
    channel::Channels,
    chat::{ConversationId, RunKey},
    config::Settings,
    delivery::Delivery,
    gateway::Gateway,
    model::{Models, Transcriber},
    store::{Crew, Lane, Store},
};
use parking_lot::Mutex;
use std::{collections::HashMap, ops::Deref, sync::Arc};
use tokio_util::sync::CancellationToken;

pub struct Parts {
    pub settings: Arc<Settings>,
    pub store: Store,
    pub channels: Channels,
    pub delivery: Arc<Delivery>,
    pub gateway: Arc<dyn Gateway>,
    pub models: Arc<Models>,
    pub transcriber: Option<Transcriber>,
    pub audit: Audit,
}

pub struct Manager {
    parts: Parts,
    crew: Crew<(ConversationId, Lane)>,
    /// The turns that this process is working on, each with the means to stop it.
    active: Mutex<HashMap<RunKey, CancellationToken>>,
    rates: limits::Rates,
}

impl Manager {
    pub fn new(parts: Parts) -> Arc<Self> {
        Arc::new(Self { parts, crew: Crew::default(), active: Mutex::default(), rates: limits::Rates::default() })
    }

    /// Whether our own agent answers, from the store's history.
    fn is_local(&self) -> bool {
        self.gateway.capabilities().is_local
    }
}

impl Deref for Manager {
    type Target = Parts;
    fn deref(&self) -> &Parts {
        &self.parts
    }
}
