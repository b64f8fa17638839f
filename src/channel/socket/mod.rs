//! Keeps a platform's outbound socket open: reconnecting, backoff, liveness and health.

mod link;
mod stream;

pub use link::Link;
pub use reqwest_websocket::Message as Frame;
pub use stream::{Ended, Socket};

use super::{Channel, ChannelFault};
use crate::chat::backoff;
use async_trait::async_trait;
use bytes::Bytes;
use std::time::Duration;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

const FIRST_WAIT: Duration = Duration::from_millis(250);
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const FAILURES_TO_REPORT: u32 = 3;

/// What a platform says on its socket. It outlives each connection, and so holds any session that can be resumed.
#[async_trait]
pub trait Protocol: Send {
    /// Finds the socket's address, connects and signs in.
    async fn open(&mut self) -> Result<Link, Ended>;

    /// Deals with a text or binary frame. Nothing is read or acknowledged meanwhile, so slow work is queued.
    async fn take(&mut self, frame: Frame, link: &mut Link) -> Result<(), Ended>;

    /// The answer to any other than this one is the protocol's to note, with [`Link::answered`].
    fn ping(&mut self) -> Frame {
        Frame::Ping(Bytes::new())
    }

    /// Words a connection's end. Another follows if it is `Unreachable`. [`Ended::Fault`] never comes here.
    fn fault(&mut self, ended: Ended) -> ChannelFault;

    /// False where a closing frame would end a session that is to be resumed.
    fn says_goodbye(&self) -> bool {
        true
    }
}

/// Returns at `stop`, or with a lasting fault.
pub async fn keep_open(
    channel: &dyn Channel,
    mut protocol: impl Protocol,
    stop: &CancellationToken,
) -> Result<(), ChannelFault> {
    let (mut link, says_goodbye) = (None, protocol.says_goodbye());
    let fault = stop.run_until_cancelled(reconnect(channel, &mut protocol, &mut link)).await;
    close(link, says_goodbye).await;
    fault.map_or(Ok(()), Err)
}

/// It is no plain retry: a connection that has lasted resets the waits.
async fn reconnect(channel: &dyn Channel, protocol: &mut impl Protocol, link: &mut Option<Link>) -> ChannelFault {
    let (id, health, says_goodbye) = (channel.id(), channel.health(), protocol.says_goodbye());
    let mut failures = 0;
    loop {
        let opened = protocol.open().await;
        close(link.take(), says_goodbye).await;
        let Err(ended) = match opened {
            Ok(opened) => link.insert(opened).run(protocol, health).await,
            Err(ended) => Err(ended),
        };
        failures = if link.as_ref().is_some_and(Link::was_steady) { 1 } else { failures + 1 };
        let fault = match ended {
            Ended::Renew if failures < FAILURES_TO_REPORT => continue,
            Ended::Fault(fault) => fault,
            other => protocol.fault(other),
        };
        close(link.take(), says_goodbye).await;
        let ChannelFault::Unreachable(problem) = fault else { return fault };
        if failures >= FAILURES_TO_REPORT {
            tracing::warn!(channel = %id, failures, "{problem}");
            health.report(problem);
        } else {
            // Platforms themselves end a connection every few hours.
            tracing::info!(channel = %id, problem, "reconnecting");
        }
        sleep(backoff(FIRST_WAIT, failures, LONGEST_WAIT)).await;
    }
}

async fn close(link: Option<Link>, says_goodbye: bool) {
    if let Some(link) = link {
        link.close(says_goodbye).await;
    }
}
