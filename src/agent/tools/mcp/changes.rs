//! A server's word that its tools have changed, and how far our list has caught up with it.

use rmcp::{
    RoleClient,
    model::{ClientJsonRpcMessage, ServerJsonRpcMessage, ServerNotification},
    transport::Transport,
};
use tokio::sync::watch;
use tokio_util::sync::{CancellationToken, DropGuard};

/// Changes are numbered from one.
#[derive(Clone, Copy, Default)]
struct Counts {
    noted: u64,
    /// The latest that a call waits for.
    awaited: u64,
    /// The latest that a listing has followed, whether or not it succeeded.
    settled: u64,
}

#[derive(Clone, Default)]
pub struct Changes(watch::Sender<Counts>);

impl Changes {
    pub fn note(&self) {
        self.0.send_modify(|counts| counts.noted += 1);
    }

    /// Waits for a change that is not settled, and gives the latest one's number.
    pub async fn next(&self) -> u64 {
        self.until(|counts| counts.noted > counts.settled).await.noted
    }

    pub fn settle(&self, latest: u64) {
        self.0.send_modify(|counts| counts.settled = latest);
    }

    /// Waits until the changes noted so far are settled.
    pub async fn catch_up(&self) {
        let latest = self.0.borrow().noted;
        self.0.send_modify(|counts| counts.awaited = counts.awaited.max(latest));
        self.until(move |counts| counts.settled >= latest).await;
    }

    /// Waits until someone waits in [`Changes::catch_up`].
    pub async fn awaited(&self) {
        self.until(|counts| counts.awaited > counts.settled).await;
    }

    async fn until(&self, holds: impl Fn(Counts) -> bool) -> Counts {
        let mut receiver = self.0.subscribe();
        loop {
            let counts = *receiver.borrow_and_update();
            if holds(counts) || receiver.changed().await.is_err() {
                return counts;
            }
        }
    }
}

/// A transport that notes each change as it is read. rmcp runs a handler in a task of its own, which a result that
/// came later could overtake.
pub struct Overheard<T> {
    transport: T,
    changes: Changes,
    _ended: DropGuard,
}

impl<T> Overheard<T> {
    /// `ended` is cancelled once rmcp has let go of the transport.
    pub fn new(transport: T, changes: Changes, ended: CancellationToken) -> Self {
        Self { transport, changes, _ended: ended.drop_guard() }
    }
}

impl<T: Transport<RoleClient> + 'static> Transport<RoleClient> for Overheard<T> {
    type Error = T::Error;

    fn send(
        &mut self,
        message: ClientJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Self::Error>> + Send + 'static {
        self.transport.send(message)
    }

    async fn receive(&mut self) -> Option<ServerJsonRpcMessage> {
        let message = self.transport.receive().await?;
        if let ServerJsonRpcMessage::Notification(told) = &message
            && matches!(told.notification, ServerNotification::ToolListChangedNotification(_))
        {
            self.changes.note();
        }
        Some(message)
    }

    fn close(&mut self) -> impl Future<Output = Result<(), Self::Error>> + Send {
        self.transport.close()
    }
}
