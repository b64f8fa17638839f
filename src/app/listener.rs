//! Keeps one channel listening, on the one replica whose role that is.

use super::lease::Lease;
use crate::{
    channel::{Channel, ChannelFault, Inlet},
    manager::Manager,
};
use anyhow::Result;
use std::{pin::pin, sync::Arc, time::Duration};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

const RETRY: Duration = Duration::from_secs(5);

/// Fails only for a token that is rejected at start. A later fault stops this channel alone.
pub async fn run(
    channel: Arc<dyn Channel>,
    manager: Arc<Manager>,
    lease: Lease,
    stop: CancellationToken,
) -> Result<()> {
    let (id, health) = (channel.id(), channel.health());
    let role = format!("listen {id}");
    let mut is_start = true;
    while !stop.is_cancelled() {
        if !lease.wins(&role).await {
            is_start = false;
            health.stand_by(true);
            tracing::info!(channel = %id, "standing by: another replica listens");
            if stop.run_until_cancelled(lease.win(&role)).await.is_none() {
                break;
            }
            health.stand_by(false);
            tracing::info!(channel = %id, "taking over as the listener");
        }
        match listen(&*channel, manager.clone(), lease.lose(&role), stop.child_token()).await {
            Ok(()) => {}
            Err(fault @ ChannelFault::TokenRejected(_)) if is_start && health.now().last_heard.is_none() => {
                return Err(fault.into());
            }
            Err(ChannelFault::Unreachable(problem)) => {
                tracing::warn!(channel = %id, "{problem}");
                health.report(problem);
                stop.run_until_cancelled(sleep(RETRY)).await;
            }
            Err(ChannelFault::TokenRejected(problem) | ChannelFault::SetUp(problem)) => {
                tracing::error!(channel = %id, "this channel is off until goalpost is restarted: {problem}");
                health.report(problem);
                stop.cancelled().await;
            }
        }
    }
    Ok(())
}

async fn listen(
    channel: &dyn Channel,
    inlet: Arc<dyn Inlet>,
    role_lost: impl Future<Output = ()>,
    stop: CancellationToken,
) -> Result<(), ChannelFault> {
    let mut listening = pin!(channel.listen(inlet, stop.clone()));
    tokio::select! {
        biased;
        () = role_lost => {
            tracing::warn!(channel = %channel.id(), "standing down: this replica has lost its role or its lease");
            stop.cancel();
            timeout(super::GRACE, listening).await.unwrap_or(Ok(()))
        }
        ended = &mut listening => ended,
    }
}
