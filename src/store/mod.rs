//! All SQL, written once for SQLite and PostgreSQL, and the bus that wakes workers.

mod audit;
mod branch;
mod browse;
mod bus;
mod cards;
mod channels;
mod collect;
mod conversation;
mod disk;
mod erase;
mod figures;
mod files;
mod garbage;
mod goal_lists;
mod group;
mod handover;
mod history;
mod inbox;
mod job;
mod journal;
mod lanes;
mod leases;
mod ledger;
mod line;
mod maintain;
mod memories;
mod names;
mod open;
mod outbox;
mod overheard;
mod paging;
mod pairings;
mod parts;
mod people;
mod project;
mod queue;
mod requests;
mod rewrite;
mod rows;
mod scheduled_run;
mod schedules;
mod scraps;
mod scratch;
mod search;
mod search_all;
mod search_keys;
mod session_metrics;
mod sqlite;
mod stale;
mod step;
mod thread;
mod tickets;
mod titles;
mod transcript;
mod turn;
mod undelivered;
mod unreadable;
mod upgrade;
mod workers;
mod writes;

pub use audit::*;
pub use branch::*;
pub use browse::*;
pub use bus::*;
pub use cards::*;
pub use channels::{DeferOutcome, Deferral, DeferredUpdate};
pub use conversation::*;
pub use figures::{FailedTurn, Figures};
pub use files::*;
pub use goal_lists::{GoalGroup, ListedGoal, Milestone, TimelineEntry};
pub use history::*;
pub use job::*;
pub use journal::*;
pub use leases::*;
pub use ledger::Allowance;
pub use maintain::*;
pub use memories::{MemoryFilter, Remembered};
pub use outbox::*;
pub use overheard::*;
pub use pairings::*;
pub use parts::MessagePart;
pub use people::*;
pub use project::*;
pub use queue::*;
pub use requests::Showing;
pub use scheduled_run::*;
pub use schedules::ScheduleFilter;
pub use scratch::*;
pub use search::SearchHit;
pub use search_all::FoundMessage;
pub use session_metrics::*;
pub use sqlite::tune_sqlite;
pub use stale::{LONGEST_DELETION_WAIT, StaleMessage};
pub use step::*;
pub use thread::*;
pub use tickets::{Ticket, TicketUse};
pub use titles::{ConversationNames, LONGEST_NAME, tidy_name};
pub use turn::*;
pub use undelivered::*;
pub use workers::*;

use disk::Disk;
use group::{Extent, Groups, Write};
use open::FORMAT;
use serde::{Serialize, de::DeserializeOwned};
use sqlx::{Any, AnyPool, any::AnyArguments, query::Query};
use std::sync::{Arc, atomic::AtomicBool};
use unreadable::{Unreadable, salvage};
use writes::Writes;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("the database failed: {0}")]
    Database(Arc<sqlx::Error>),
    #[error("a stored record cannot be read: {0}")]
    Unreadable(serde_json::Error),
    #[error("{0} is not in the database")]
    Missing(&'static str),
    /// The turn is another replica's now, or is gone. Its worker must stop.
    #[error("the claim on this turn was lost")]
    ClaimLost,
    #[error("a newer goalpost has upgraded the database, so this one does no more work on it; upgrade goalpost")]
    NewerFormat,
}

impl StoreError {
    /// Trying again would change nothing, and other conversations are not affected.
    pub fn is_lasting(&self) -> bool {
        matches!(self, Self::Unreadable(_) | Self::Missing(_))
    }
}

impl From<sqlx::Error> for StoreError {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(Arc::new(error))
    }
}

impl From<serde_json::Error> for StoreError {
    fn from(error: serde_json::Error) -> Self {
        Self::Unreadable(error)
    }
}

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Dialect {
    Sqlite,
    Postgres,
}

/// A cheap handle. Never call its writing methods while holding a [`Step`]: SQLite has one writer.
#[derive(Clone)]
pub struct Store(Arc<Shared>);

struct Shared {
    writer: AnyPool,
    /// Only on SQLite.
    groups: Option<Groups>,
    reader: AnyPool,
    /// For the lease and the roles, which must never wait behind other work.
    leases: AnyPool,
    /// Only on SQLite.
    disk: Option<Disk>,
    files: Files,
    dialect: Dialect,
    /// This process, as the owner of claims.
    replica: String,
    bus: Bus,
    find_sender: parking_lot::RwLock<Option<Box<handover::FindSender>>>,
    counts_daily_tokens: AtomicBool,
    /// Conversations that have not changed since then are in the text index. It is held while more are added.
    indexed_until: tokio::sync::Mutex<crate::chat::Time>,
}

impl Store {
    pub fn bus(&self) -> &Bus {
        &self.0.bus
    }

    /// Whether other replicas may be working on the same database.
    pub fn is_shared(&self) -> bool {
        self.0.dialect == Dialect::Postgres
    }

    pub async fn ping(&self) -> Result<()> {
        sqlx::query("SELECT 1 FROM roles LIMIT 1").execute(self.reader()).await?;
        Ok(())
    }

    pub async fn close(&self) {
        self.reader().close().await;
        self.0.leases.close().await;
        self.writer().close().await;
    }

    fn reader(&self) -> &AnyPool {
        &self.0.reader
    }

    fn writer(&self) -> &AnyPool {
        &self.0.writer
    }

    fn replica(&self) -> &str {
        &self.0.replica
    }

    async fn transaction(&self) -> Result<Write> {
        match &self.0.groups {
            Some(groups) => groups.join(Extent::Statements).await,
            None => Ok(Write::Alone(self.writer().begin().await?)),
        }
    }

    /// Commits one statement, and counts the rows that it changed.
    async fn write(&self, query: Query<'_, Any, AnyArguments>) -> Result<u64> {
        let Some(groups) = &self.0.groups else { return Ok(query.execute(self.writer()).await?.rows_affected()) };
        // With no queue to share a commit with, a transaction would only add two trips to SQLite's thread.
        if let Some(mut idle) = self.writer().try_acquire() {
            return Ok(query.execute(&mut *idle).await?.rows_affected());
        }
        let mut tx = groups.join(Extent::OneStatement).await?;
        let changed = query.execute(&mut *tx).await?.rows_affected();
        tx.commit().await.map(|()| changed)
    }
}

fn encode(value: &impl Serialize) -> Result<String> {
    Ok(serde_json::to_string(value)?)
}

fn decode<T: DeserializeOwned>(json: &str) -> Result<T> {
    Ok(serde_json::from_str(json)?)
}

/// One record that cannot be read does not hide the rest of its list.
fn decode_all<T: DeserializeOwned>(rows: Vec<String>) -> Result<Vec<T>> {
    let records: Vec<T> = rows.iter().filter_map(|json| decode(json).ok()).collect();
    if records.len() < rows.len() {
        tracing::error!(kind = std::any::type_name::<T>(), "a stored record cannot be read, and was left out");
    }
    Ok(records)
}
