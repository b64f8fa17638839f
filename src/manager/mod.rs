//! Admits what channels hear, binds conversations to threads, and sees each turn through.
//!
//! In a step, an `Exchange` speaks for one person: `Commands`, `Queue`, `Pauses`, `Goals` and `Schedules` use it.
//! Between steps, a `Worker` holds one turn, and `Runs`, `GoalWriter`, `Downloads` and `Catalog` use the network for it.

mod admission;
mod background;
mod buttons;
mod catalog;
mod commands;
mod downloads;
mod erase;
mod exchange;
mod goals;
mod jobs;
mod operator;
mod pauses;
mod people;
mod prompt;
mod queue;
mod runs;
mod scheduler;
mod schedules;
mod skills;
mod undelivered;
mod worker;

pub use buttons::still_applies;
pub use catalog::{Listing, look_for};
pub use commands::{read_budget, read_decision};
pub use goals::{goal_moves, state_key};
pub use pauses::{Reference, call_text, request_text};
pub use people::People;

use crate::{
    audit::Audit,
    channel::Channels,
    chat::GatewayId,
    config::{Reloadable, Settings},
    delivery::Delivery,
    gateway::Gateways,
    model::{Models, Profile, Transcriber},
    store::{Result, Store},
};
use std::{collections::HashMap, sync::Arc};

/// What the settings make. A reload replaces it whole; a run keeps the one that it began with.
pub struct Services {
    pub settings: Arc<Settings>,
    pub models: Arc<Models>,
    /// Coding agents that write and verify their own threads' goals, for want of a `[model]`.
    pub advisors: HashMap<GatewayId, Arc<Profile>>,
    pub gateways: Gateways,
    pub transcriber: Option<Transcriber>,
    pub audit: Audit,
}

pub struct Parts {
    pub store: Store,
    pub channels: Channels,
    pub delivery: Arc<Delivery>,
    pub services: Services,
    /// The most runs that the process has file descriptors for.
    pub most_runs: usize,
}

pub struct Manager {
    store: Store,
    channels: Channels,
    delivery: Arc<Delivery>,
    services: Reloadable<Services>,
    settings: Reloadable<Settings>,
    scheduler: scheduler::Scheduler,
    rates: admission::Rates,
}

impl Manager {
    pub fn new(Parts { store, channels, delivery, services, most_runs }: Parts) -> Arc<Self> {
        let scheduler = scheduler::Scheduler::new(services.settings.limits.concurrent_runs, most_runs);
        let (settings, services) = (Reloadable::new(services.settings.clone()), Reloadable::new(Arc::new(services)));
        Arc::new(Self { store, channels, delivery, services, settings, scheduler, rates: Default::default() })
    }

    pub fn services(&self) -> Arc<Services> {
        self.services.now()
    }

    pub fn settings(&self) -> Arc<Settings> {
        self.settings.now()
    }

    /// Puts new settings in force, and ends the work of those whom they shut out.
    pub async fn reload(&self, services: Services) -> Result<()> {
        let (earlier, settings) = (self.settings(), services.settings.clone());
        self.store.apply(&settings);
        self.scheduler.allow_runs(settings.limits.concurrent_runs);
        self.settings.replace(settings.clone());
        self.services.replace(Arc::new(services));
        if settings.differs_in(&earlier, &["channels"]) {
            people::queue_access_checks(&self.store, None).await?;
        }
        Ok(())
    }
}
