//! Group commit. SQLite has one writer and each commit waits for the disk, so writes that queue up share one.

use super::{Result, StoreError};
use sqlx::{Any, AnyConnection, AnyPool, Transaction, pool::PoolConnection};
use std::{
    mem::replace,
    ops::{Deref, DerefMut},
    sync::Arc,
};
use tokio::sync::{Mutex, OwnedMutexGuard, mpsc, oneshot};

/// The first member's commit waits for all the others.
const MOST_MEMBERS: usize = 32;

/// Changes that are kept whole if it is committed, and not at all if it is dropped.
pub(super) enum Write {
    Alone(Transaction<'static, Any>),
    Grouped(Member),
}

pub(super) struct Member {
    connection: OwnedMutexGuard<PoolConnection<Any>>,
    keep: oneshot::Sender<()>,
    outcome: oneshot::Receiver<Result<()>>,
}

impl Write {
    /// Returns once the changes are on disk.
    pub async fn commit(self) -> Result<()> {
        match self {
            Self::Alone(transaction) => Ok(transaction.commit().await?),
            Self::Grouped(Member { connection, keep, outcome }) => {
                let _ = keep.send(());
                drop(connection);
                outcome.await.map_err(closed)?
            }
        }
    }

    /// Keeps nothing, and returns once all that was read is on disk: it may be another member's work.
    pub async fn abandon(self) -> Result<()> {
        let Self::Grouped(Member { connection, outcome, .. }) = self else { return Ok(()) };
        drop(connection);
        outcome.await.map_err(closed)?
    }
}

impl Deref for Write {
    type Target = AnyConnection;

    fn deref(&self) -> &AnyConnection {
        match self {
            Self::Alone(transaction) => transaction,
            Self::Grouped(member) => &member.connection,
        }
    }
}

impl DerefMut for Write {
    fn deref_mut(&mut self) -> &mut AnyConnection {
        match self {
            Self::Alone(transaction) => transaction,
            Self::Grouped(member) => &mut member.connection,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Extent {
    /// It is whole or absent by itself, so it needs no savepoint. Once it has run it is kept, even if it is dropped.
    OneStatement,
    Statements,
}

struct Applicant {
    extent: Extent,
    admission: oneshot::Sender<Result<Member>>,
}

/// The queue holds one entry for each task that waits.
pub(super) struct Groups(mpsc::UnboundedSender<Applicant>);

impl Groups {
    /// A task of its own commits, so that no member's cancellation can strand the others.
    pub fn start(pool: AnyPool) -> Self {
        let (applicants, mut queue) = mpsc::unbounded_channel::<Applicant>();
        tokio::spawn(async move {
            while let Some(first) = queue.recv().await {
                let applicants = std::iter::once(first).chain(std::iter::from_fn(|| queue.try_recv().ok()));
                match Group::begin(&pool).await {
                    Ok(group) => group.serve(applicants.take(MOST_MEMBERS)).await,
                    // One by one, each would wait out a locked database anew.
                    Err(error) => applicants.for_each(|applicant| drop(applicant.admission.send(Err(again(&error))))),
                }
            }
        });
        Self(applicants)
    }

    pub async fn join(&self, extent: Extent) -> Result<Write> {
        let (admission, admitted) = oneshot::channel();
        self.0.send(Applicant { extent, admission }).map_err(closed)?;
        admitted.await.map_err(closed)?.map(Write::Grouped)
    }
}

struct Group {
    connection: Arc<Mutex<PoolConnection<Any>>>,
    members: Vec<oneshot::Sender<Result<()>>>,
}

impl Group {
    async fn begin(pool: &AnyPool) -> Result<Self, Arc<sqlx::Error>> {
        let group = Self { connection: Arc::new(Mutex::new(pool.acquire().await?)), members: Vec::new() };
        // A deferred transaction that reads and then writes fails at once if another process wrote between.
        group.run("BEGIN IMMEDIATE").await?;
        Ok(group)
    }

    async fn serve(mut self, applicants: impl Iterator<Item = Applicant>) {
        let outcome = self.take_turns(applicants).await;
        if outcome.is_err() {
            // This fails where SQLite has rolled back by itself, as it does on a full disk.
            let _ = self.run("ROLLBACK").await;
        }
        for member in self.members {
            let _ = member.send(outcome.as_ref().copied().map_err(again));
        }
    }

    async fn take_turns(&mut self, applicants: impl Iterator<Item = Applicant>) -> Result<(), Arc<sqlx::Error>> {
        let mut mark = "SAVEPOINT member";
        for Applicant { extent, admission } in applicants {
            // A write that finds no queue pays for no savepoint. Unreleased, savepoints would spill into a file.
            let is_marked = !self.members.is_empty() && extent == Extent::Statements;
            if is_marked && let Err(error) = self.run(replace(&mut mark, "RELEASE member; SAVEPOINT member")).await {
                let _ = admission.send(Err(again(&error)));
                return Err(error);
            }
            match (self.lend(admission).await, extent) {
                (true, _) => {}
                // Its failure may have ended the transaction, which the commit then shows.
                (false, Extent::OneStatement) => break,
                (false, Extent::Statements) if is_marked => self.run("ROLLBACK TO member").await?,
                (false, Extent::Statements) => return self.run("ROLLBACK").await,
            }
        }
        self.run("COMMIT").await
    }

    /// Waits for the connection to come back, and tells whether the member's changes are to be kept.
    async fn lend(&mut self, admission: oneshot::Sender<Result<Member>>) -> bool {
        let ((keep, mut is_kept), (member, outcome)) = (oneshot::channel(), oneshot::channel());
        self.members.push(member);
        let connection = self.connection.clone().lock_owned().await;
        drop(admission.send(Ok(Member { connection, keep, outcome })));
        drop(self.connection.lock().await);
        is_kept.try_recv().is_ok()
    }

    async fn run(&self, sql: &'static str) -> Result<(), Arc<sqlx::Error>> {
        sqlx::query(sql).execute(&mut **self.connection.lock().await).await?;
        Ok(())
    }
}

fn again(error: &Arc<sqlx::Error>) -> StoreError {
    StoreError::Database(error.clone())
}

fn closed<E>(_: E) -> StoreError {
    sqlx::Error::PoolClosed.into()
}
