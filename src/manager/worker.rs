//! What every job has while it works on one turn.

use super::{Services, exchange::Exchange};
use crate::{
    chat::{Finish, Time},
    config::Reloadable,
    gateway::{NamedGateway, Outcome, Refusal},
    i18n::t,
    store::{Journal, Lane, Result, Thread},
};
use std::{sync::Arc, time::Duration};
use tokio_util::sync::CancellationToken;

/// How long a gateway that is away is asked to remove something.
const REMOVAL_LASTS: Duration = Duration::from_secs(86_400);
/// In the work lane, where it holds up people's messages.
const URGENT_REMOVAL_LASTS: Duration = Duration::from_secs(30);

#[derive(Clone, Copy)]
pub(super) struct Worker<'a> {
    pub journal: &'a Journal,
    pub stop: &'a CancellationToken,
    pub services: &'a Reloadable<Services>,
}

impl Worker<'_> {
    /// The turn's next step.
    pub async fn exchange(self) -> Result<Exchange> {
        Ok(Exchange::new(self.journal.step().await?, self.journal.origin.clone(), self.services.now()))
    }

    pub fn gateway_of(self, thread: &Thread) -> Arc<NamedGateway> {
        self.services.now().gateways.get(&thread.on_gateway.gateway)
    }

    /// Ends a turn that removes something on a gateway, or has it try again later.
    pub async fn end_removal(self, mut exchange: Exchange, is_done: bool) -> Result<()> {
        let tried_for = Time::now().since(self.journal.origin.admitted_at);
        let lasts = if self.journal.lane == Lane::Work { URGENT_REMOVAL_LASTS } else { REMOVAL_LASTS };
        if !is_done && tried_for < lasts {
            let wait = (tried_for / 2).max(Duration::from_millis(300));
            return exchange.put_off(self.journal, Time::now() + wait).await;
        }
        if !is_done {
            exchange.say(t!(exchange.lang(), "gateway-removal-failed"));
        }
        exchange.end(self.journal, Finish::Stop).await
    }
}

/// Whether asking again could change nothing.
pub(super) fn is_settled(outcome: &Outcome<()>) -> bool {
    !matches!(outcome, Outcome::Unknown | Outcome::Refused(Refusal::Unreachable | Refusal::Busy))
}
