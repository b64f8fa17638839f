//! Stores what a socket hears while the socket is read on: in order within a chat, and side by side across chats.

use super::{
    Channel, ChannelFault, Health, Inlet,
    lanes::{Lanes, MOST_IN_HAND},
    retry::until_stored,
    socket::{Protocol, keep_open},
};
use crate::{
    chat::{ChatId, Inbound, Receipt},
    i18n::Lang,
    store::{StoreError, Ticket},
};
use futures_util::{FutureExt, future::BoxFuture};
use std::{sync::Arc, time::Duration};
use tokio::{
    sync::{Semaphore, mpsc, oneshot},
    time::sleep,
};
use tokio_util::sync::CancellationToken;

/// More would only queue for the database's connections, and time out there.
pub(super) const ADMISSIONS_AT_ONCE: usize = 100;
/// How long what was heard before a stop may take to be stored.
const DRAIN: Duration = Duration::from_secs(5);

/// A queued job's outcome. Dropping it does not cancel the job.
pub type Pending<T> = oneshot::Receiver<T>;

type Job<'a> = (ChatId, BoxFuture<'a, ()>);

#[derive(Clone)]
pub struct Intake<'a> {
    pub inlet: &'a dyn Inlet,
    channel: &'a dyn Channel,
    lang: Lang,
    jobs: mpsc::Sender<Job<'a>>,
    admissions: Arc<Semaphore>,
}

impl<'a> Intake<'a> {
    /// Queues the event behind its chat's others.
    pub async fn admit(&self, inbound: Inbound, ticket: Option<Ticket>) -> Pending<Receipt> {
        let (intake, chat) = (self.clone(), inbound.address.chat.clone());
        self.queue(chat, async move { intake.store(inbound, ticket).await }).await
    }

    /// Queues any work behind that of `lane`. It waits only while the lanes are full, so a job must not call it.
    pub async fn queue<T: Send + 'static>(&self, lane: ChatId, job: impl Future<Output = T> + Send + 'a) -> Pending<T> {
        let (tell, pending) = oneshot::channel();
        let job = job.map(move |outcome| drop(tell.send(outcome))).boxed();
        // The queue closes only once listening has stopped.
        self.jobs.send((lane, job)).await.ok();
        pending
    }

    /// For a job: stores the event, however long the database fails.
    pub async fn store(&self, inbound: Inbound, ticket: Option<Ticket>) -> Receipt {
        let attempt = || async {
            let _permit = self.admissions.acquire().await;
            match &ticket {
                Some(ticket) => self.inlet.admit_with_ticket(inbound.clone(), ticket).await,
                None => self.inlet.admit(inbound.clone()).await,
            }
        };
        self.until_stored(attempt).await
    }

    /// Waits out a failing database, for any other call to the inlet.
    pub async fn until_stored<T, F: Future<Output = Result<T, StoreError>>>(&self, attempt: impl Fn() -> F) -> T {
        let id = self.channel.id();
        until_stored(&id, self.lang, self.channel.health(), attempt).await
    }
}

/// All of [`Channel::listen`], for a platform with an outbound socket.
pub async fn listen<'a, P: Protocol>(
    channel: &'a dyn Channel,
    inlet: &'a dyn Inlet,
    lang: Lang,
    stop: &CancellationToken,
    protocol: impl FnOnce(Intake<'a>) -> P,
) -> Result<(), ChannelFault> {
    let (jobs, queue) = mpsc::channel(64);
    let protocol =
        protocol(Intake { inlet, channel, lang, jobs, admissions: Semaphore::new(ADMISSIONS_AT_ONCE).into() });
    hear_and_admit(channel.health(), keep_open(channel, protocol, stop), work_off(queue)).await
}

/// Runs the two side by side. Once hearing has ended, admitting gets a little longer.
pub(super) async fn hear_and_admit(
    health: &Health,
    hearing: impl Future<Output = Result<(), ChannelFault>>,
    admitting: impl Future<Output = ()>,
) -> Result<(), ChannelFault> {
    let deaf = CancellationToken::new();
    let hearing = async {
        let ended = hearing.await;
        deaf.cancel();
        ended
    };
    let admitting = async {
        tokio::select! {
            () = admitting => {}
            () = async { deaf.cancelled().await; sleep(DRAIN).await } => {}
        }
    };
    let (ended, ()) = tokio::join!(hearing, admitting);
    ended.inspect_err(|fault| health.report(fault.to_string()))
}

async fn work_off(mut queue: mpsc::Receiver<Job<'_>>) {
    let mut lanes = Lanes::<()>::default();
    loop {
        let has_room = lanes.in_hand() < MOST_IN_HAND;
        tokio::select! {
            Some((lane, job)) = queue.recv(), if has_room => lanes.push(lane, move || job),
            Some(_) = lanes.finished() => {}
            else => return,
        }
    }
}
