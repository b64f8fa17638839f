//! The configured gateways, by name.

use super::{Capabilities, FollowError, Gateway, Lookup, Outcome, Refusal, RunEnd, RunId, RunRequest};
use crate::{
    chat::{GatewayId, RunKey, Transcript},
    config::GatewaySettings,
    store::{GatewayThread, StoreError, Thread},
};
use async_trait::async_trait;
use parking_lot::Mutex;
use std::{ops::Deref, sync::Arc};

pub struct NamedGateway {
    pub id: GatewayId,
    pub settings: GatewaySettings,
    /// False for one that a thread names, and the settings no longer do.
    pub is_configured: bool,
    client: Arc<dyn Gateway>,
    last_run_worked: Mutex<Option<bool>>,
}

impl NamedGateway {
    pub fn is_local(&self) -> bool {
        self.capabilities().is_local
    }

    pub fn works_here(&self) -> bool {
        self.capabilities().works_here
    }

    /// `None` until this process has ended a run on it, under the present settings.
    pub fn last_run_worked(&self) -> Option<bool> {
        *self.last_run_worked.lock()
    }

    pub fn note_run(&self, has_worked: bool) {
        *self.last_run_worked.lock() = Some(has_worked);
    }
}

impl Deref for NamedGateway {
    type Target = dyn Gateway;

    fn deref(&self) -> &Self::Target {
        &*self.client
    }
}

#[derive(Default)]
pub struct Gateways(Vec<Arc<NamedGateway>>);

impl Gateways {
    pub fn add(&mut self, id: GatewayId, settings: &GatewaySettings, client: Arc<dyn Gateway>) {
        self.0.push(Arc::new(NamedGateway {
            id,
            settings: settings.clone(),
            is_configured: true,
            client,
            last_run_worked: Mutex::default(),
        }));
    }

    /// A name that is not configured gives a gateway that refuses everything: a thread never moves to another.
    pub fn get(&self, id: &GatewayId) -> Arc<NamedGateway> {
        self.0.iter().find(|gateway| gateway.id == *id).cloned().unwrap_or_else(|| {
            let (settings, client) = (GatewaySettings::default(), Arc::new(Removed));
            Arc::new(NamedGateway {
                id: id.clone(),
                settings,
                is_configured: false,
                client,
                last_run_worked: Mutex::default(),
            })
        })
    }

    /// In the order in which they were added.
    pub fn all(&self) -> impl Iterator<Item = &NamedGateway> {
        self.0.iter().map(Arc::as_ref)
    }
}

struct Removed;

#[async_trait]
impl Gateway for Removed {
    fn capabilities(&self) -> Capabilities {
        Capabilities::default()
    }

    async fn create_thread(&self, _: &GatewayThread) -> Outcome<()> {
        Outcome::Refused(Refusal::Unsupported)
    }

    async fn start(&self, _: &RunRequest) -> Result<Outcome<RunId>, StoreError> {
        Ok(Outcome::Refused(Refusal::Unsupported))
    }

    async fn find(&self, _: &GatewayThread, _: &RunKey) -> Result<Lookup, Refusal> {
        Err(Refusal::Unsupported)
    }

    async fn follow(&self, _: &RunRequest, _: &RunId) -> Result<RunEnd, FollowError> {
        Err(FollowError::Unreachable)
    }

    async fn transcript(&self, _: &Thread) -> Result<Result<Transcript, Refusal>, StoreError> {
        Ok(Err(Refusal::Unsupported))
    }

    async fn delete_thread(&self, _: &GatewayThread) -> Outcome<()> {
        Outcome::Refused(Refusal::Unsupported)
    }
}
