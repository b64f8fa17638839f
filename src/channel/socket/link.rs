//! One open connection: its heartbeat, and the acknowledgements that it still owes.

use super::{Ended, Frame, Protocol, Socket};
use crate::channel::{Health, intake::Pending};
use futures_util::{FutureExt, StreamExt, future::BoxFuture, stream::FuturesUnordered};
use std::{convert::Infallible, time::Duration};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

/// Only a connection that lasted this long resets the backoff.
const STEADY: Duration = Duration::from_secs(60);
/// For the last acknowledgements, and again for the closing frame.
const FAREWELL: Duration = Duration::from_secs(1);
/// A platform's own figure is kept within these.
const SHORTEST_BEAT: Duration = Duration::from_millis(100);
const LONGEST_BEAT: Duration = Duration::from_secs(600);

pub struct Link {
    socket: Socket,
    interval: Duration,
    patience: Duration,
    next_beat: Instant,
    /// By when the last ping must be answered, until it is.
    answer_due: Option<Instant>,
    live_since: Option<Instant>,
    /// The channel's health has yet to be told of a sign of life.
    was_heard: bool,
    acknowledgements: FuturesUnordered<BoxFuture<'static, Option<Frame>>>,
}

impl Link {
    /// It is pinged each `interval`, and given up when a ping has had no answer for `patience`.
    pub fn new(socket: Socket, interval: Duration, patience: Duration) -> Self {
        let interval = interval.clamp(SHORTEST_BEAT, LONGEST_BEAT);
        Self {
            socket,
            interval,
            patience: patience.clamp(SHORTEST_BEAT, LONGEST_BEAT),
            next_beat: Instant::now() + interval / 2,
            answer_due: None,
            live_since: None,
            was_heard: false,
            acknowledgements: FuturesUnordered::new(),
        }
    }

    /// From the next ping on.
    pub fn set_interval(&mut self, interval: Duration) {
        self.interval = interval.clamp(SHORTEST_BEAT, LONGEST_BEAT);
    }

    /// The platform has accepted the bot, and events will come. The channel is ready from here on.
    pub fn go_live(&mut self) {
        self.live_since = Some(Instant::now());
        self.answered();
    }

    pub fn is_live(&self) -> bool {
        self.live_since.is_some()
    }

    /// A ping was answered. That counts only once the link is live: a socket can answer and bring nothing.
    pub fn answered(&mut self) {
        if self.is_live() {
            (self.answer_due, self.was_heard) = (None, true);
        }
    }

    pub async fn send(&mut self, frame: Frame) -> Result<(), Ended> {
        self.socket.send(frame).await
    }

    /// Sends what `acknowledge` makes of the job's outcome, or of `None` if the job is not done within `deadline`.
    /// The socket is read meanwhile, and a late job still goes on.
    pub fn confirm<T: Send + 'static>(
        &mut self,
        job: Pending<T>,
        deadline: Duration,
        acknowledge: impl FnOnce(Option<T>) -> Option<Frame> + Send + 'static,
    ) {
        let outcome = timeout_at(Instant::now() + deadline, job);
        self.acknowledgements.push(outcome.map(|outcome| acknowledge(outcome.ok().and_then(Result::ok))).boxed());
    }

    pub(super) fn was_steady(&self) -> bool {
        self.live_since.is_some_and(|since| since.elapsed() >= STEADY)
    }

    pub(super) async fn run(&mut self, protocol: &mut impl Protocol, health: &Health) -> Result<Infallible, Ended> {
        loop {
            if std::mem::take(&mut self.was_heard) {
                health.heard(self.interval + self.patience);
            }
            let due = self.answer_due.unwrap_or(self.next_beat);
            tokio::select! {
                // An answer that has already arrived counts, however late it is read.
                biased;
                Some(acknowledgement) = self.acknowledgements.next() => {
                    if let Some(frame) = acknowledgement {
                        self.send(frame).await?;
                    }
                }
                frame = self.socket.receive() => match frame? {
                    Frame::Pong(_) => self.answered(),
                    frame => protocol.take(frame, self).await?,
                },
                () = sleep_until(due) => {
                    if self.answer_due.is_some() {
                        return Err(Ended::broken("a heartbeat went unanswered"));
                    }
                    let ping = protocol.ping();
                    self.send(ping).await?;
                    let now = Instant::now();
                    (self.next_beat, self.answer_due) = (now + self.interval, Some(now + self.patience));
                }
            }
        }
    }

    pub(super) async fn close(mut self, says_goodbye: bool) {
        let acknowledging = async {
            while let Some(acknowledgement) = self.acknowledgements.next().await {
                if let Some(frame) = acknowledgement {
                    self.socket.send(frame).await.ok();
                }
            }
        };
        timeout(FAREWELL, acknowledging).await.ok();
        if says_goodbye {
            timeout(FAREWELL, self.socket.close()).await.ok();
        }
    }
}
