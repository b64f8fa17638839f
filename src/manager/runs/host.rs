//! A thread whose folder is on another replica's host.

use crate::{
    chat::*,
    goal::Event,
    manager::{exchange::Exchange, goals::Goals, worker::Worker},
    store::Result,
};
use std::time::Duration;

/// Longer than a lease, so that a host that restarts still gets its turns.
const WAIT_FOR_HOST: Duration = Duration::from_secs(15);
/// Longer than the time between two sweeps.
const STAND_BACK: Duration = Duration::from_millis(1500);

/// Lets go of the turn, so that the right replica can claim it. If none has `since` then, it is refused.
pub(in crate::manager) async fn leave_to_host(worker: Worker<'_>, mut exchange: Exchange, since: Time) -> Result<()> {
    let Worker { journal, stop, .. } = worker;
    if stop.is_cancelled() {
        return exchange.end(journal, Finish::Cancelled).await;
    }
    if !journal.store.is_shared() || Time::now().since(since) > WAIT_FOR_HOST {
        let finish = exchange.fail(Failure::AgentElsewhere);
        Goals::of(&mut exchange).apply_here(Event::Halted(Halt::RunFailed)).await?;
        return exchange.end(journal, finish).await;
    }
    exchange.put_off(journal, since).await?;
    tokio::time::sleep(STAND_BACK).await;
    Ok(())
}
