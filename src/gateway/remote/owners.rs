//! DeerFlow's users, each with threads and a memory of its own.

use super::{Remote, dialect::Dialect, http::Http};
use crate::{
    chat::fresh_id,
    config::GatewaySettings,
    gateway::{Gateway, Memory, Outcome, Refusal},
    store::GatewayThread,
};
use reqwest::Method;

/// DeerFlow heeds an owner's name only with its internal token, and a `user_id` in a run's context goes before it.
pub(super) fn memory(settings: &GatewaySettings, dialect: &Dialect, http: &Http) -> Memory {
    if dialect.owner_header.is_none() {
        Memory::Absent
    } else if settings.token.is_none() || http.has_personal_token || settings.context.contains_key("user_id") {
        Memory::Shared
    } else {
        Memory::PerOwner
    }
}

impl Remote {
    /// Making a thread that exists moves it. Making one that is gone would hide its loss, so it is looked at first.
    pub(super) async fn move_thread(&self, thread: &GatewayThread, owner: &str) -> Outcome<()> {
        let moved = GatewayThread { owner: Some(owner.to_owned()), ..thread.clone() };
        match self.state(thread).await.map(drop) {
            Ok(()) => self.create_thread(&moved).await,
            // An earlier try may have moved it.
            Err(Refusal::ThreadMissing) => {
                self.state(&moved).await.map_or_else(Outcome::Refused, |_| Outcome::Done(()))
            }
            Err(refusal) => Outcome::Refused(refusal),
        }
    }

    pub(super) async fn clear_memory(&self, owner: &str) -> Outcome<()> {
        if self.memory() != Memory::PerOwner {
            return Outcome::Refused(Refusal::Unsupported);
        }
        match self.check_apart(owner).await {
            Outcome::Done(()) => {}
            unproven => return unproven,
        }
        match self.http.repeatable(self.http.request(Method::DELETE, ["memory"], Some(owner))).await {
            Ok(_) => Outcome::Done(()),
            // Not every kind of memory that DeerFlow can use can be emptied.
            Err(error) if error.status() == Some(501) => Outcome::Refused(Refusal::Unsupported),
            Err(error) => error.outcome(),
        }
    }

    /// With its authentication off, DeerFlow takes a caller with a wrong token for its default user, and does not say
    /// so. That shows in whether the default user can see a thread of `owner`.
    async fn check_apart(&self, owner: &str) -> Outcome<()> {
        let trial = GatewayThread {
            gateway: Default::default(),
            id: fresh_id(),
            owner: Some(owner.to_owned()),
            agent: None,
            exists: false,
            session: None,
        };
        match self.create_thread(&trial).await {
            Outcome::Done(()) => {}
            failed => return failed,
        }
        let unowned = GatewayThread { owner: None, ..trial.clone() };
        let seen = self.state(&unowned).await.map(drop);
        self.delete_thread(&trial).await;
        match seen {
            Err(Refusal::ThreadMissing) => Outcome::Done(()),
            Err(refusal) => Outcome::Refused(refusal),
            Ok(()) => Outcome::Refused(Refusal::Unsupported),
        }
    }
}
