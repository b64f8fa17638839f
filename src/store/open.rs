//! Connecting and migrating.

use super::{Bus, Dialect, Disk, Files, Groups, Shared, Store, upgrade};
use crate::{
    chat::fresh_id,
    config::{Home, Secret, Settings},
};
use anyhow::{Context, Result, bail};
use sqlx::{AnyPool, AssertSqlSafe, Connection, Executor, any::AnyPoolOptions, migrate::Migrator};
use std::{
    path::Path,
    sync::{Arc, LazyLock, atomic::Ordering},
    time::Duration,
};
use tokio::sync::mpsc;

static SQLITE: Migrator = sqlx::migrate!("migrations/sqlite");
static POSTGRES: LazyLock<Migrator> = LazyLock::new(|| {
    let mut migrator = sqlx::migrate!("migrations/postgres");
    // The upgrade locks its own schema. This lock would hold up every schema of the database.
    migrator.set_locking(false);
    migrator
});

/// The newest format that this version knows.
pub(super) static FORMAT: LazyLock<i64> = LazyLock::new(|| SQLITE.iter().map(|step| step.version).max().unwrap_or(0));

/// FULL, since a message is confirmed to its platform once it is committed. Deleted text is overwritten.
const SQLITE_WRITER: &str = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 8388608;";
const SQLITE_READER: &str = "PRAGMA cache_size = -512;";
/// A frozen replica must not keep a row locked for longer than its lease.
const POSTGRES_SESSION: &str = "SET idle_in_transaction_session_timeout = '5s'; SET client_min_messages = warning;";
const TRUSTED_IDLE: Duration = Duration::from_millis(50);

impl Store {
    /// Opens the configured database, and brings its tables up to date. It refuses to do that under a running server.
    pub async fn open(home: &Home, settings: &Settings) -> Result<Self> {
        Self::configured(home, settings, Some(home)).await
    }

    /// As [`Self::open`], for the process that holds the home's lock.
    pub async fn open_as_server(home: &Home, settings: &Settings) -> Result<Self> {
        Self::configured(home, settings, None).await
    }

    async fn configured(home: &Home, settings: &Settings, shared_home: Option<&Home>) -> Result<Self> {
        let store = match &settings.storage.url {
            Some(url) => Self::postgres(url).await?,
            None => Self::sqlite_in(&home.database_file(), shared_home).await?,
        };
        store.apply(settings);
        Ok(store)
    }

    /// Takes up the settings that may change while it is open. Tokens are counted only while a daily limit is set.
    pub fn apply(&self, settings: &Settings) {
        self.0.files.set_quota(settings.tools.workspace_bytes);
        self.0.counts_daily_tokens.store(settings.limits.counts_daily_tokens(), Ordering::Relaxed);
    }

    pub async fn postgres(url: &Secret) -> Result<Self> {
        if !url.expose().starts_with("postgres") {
            bail!("the database's address must begin with postgres://; leave [storage] url out to use SQLite");
        }
        let writer = postgres_pool(12).connect(url.expose()).await;
        let writer =
            writer.context("cannot connect to PostgreSQL; check its address, and that the server is running")?;
        // A pool of their own, so that a read made during a step never waits for other steps to end.
        let reader = postgres_pool(4).connect_lazy(url.expose())?;
        // Two, so that one connection that has gone silent does not cost the lease.
        let leases = pool(2, POSTGRES_SESSION).test_before_acquire(true).connect_lazy(url.expose())?;
        Self::migrated(writer, reader, leases, None, None).await
    }

    /// For a file that no other process is using.
    pub async fn sqlite(path: &Path) -> Result<Self> {
        Self::sqlite_in(path, None).await
    }

    async fn sqlite_in(path: &Path, shared_home: Option<&Home>) -> Result<Self> {
        let cannot_open =
            || format!("cannot open the database {}; check its permissions, or restore a backup", path.display());
        let mut options = tokio::fs::OpenOptions::new();
        #[cfg(unix)]
        options.mode(0o600);
        // Closing any handle on the file would drop the locks that SQLite holds on it in this process.
        let is_new = !tokio::fs::try_exists(path).await.with_context(cannot_open)?;
        if is_new {
            options.create(true).append(true).open(path).await.with_context(cannot_open)?;
        }
        let file = url::Url::from_file_path(path).ok().with_context(cannot_open)?;
        let url = format!("sqlite://{}", file.path());
        let is_empty = is_new || tokio::fs::metadata(path).await.with_context(cannot_open)?.len() == 0;
        let writer = sqlite_writer(&url, is_empty).await.with_context(cannot_open)?;
        let reader = pool(2, SQLITE_READER).connect_lazy(&url)?;
        Self::migrated(writer.clone(), reader, writer, Some(Disk::of(path)), shared_home).await
    }

    async fn migrated(
        writer: AnyPool,
        reader: AnyPool,
        leases: AnyPool,
        disk: Option<Disk>,
        shared_home: Option<&Home>,
    ) -> Result<Self> {
        let dialect = if disk.is_some() { Dialect::Sqlite } else { Dialect::Postgres };
        let migrator = if dialect == Dialect::Sqlite { &SQLITE } else { &*POSTGRES };
        let home_lock = upgrade::run(&writer, dialect, migrator, shared_home).await?;
        let (replica, bus, files) = (fresh_id(), Bus::default(), Files::new(dialect));
        let groups = (dialect == Dialect::Sqlite).then(|| Groups::start(writer.clone()));
        let (find_sender, counts_daily_tokens, indexed_until) = Default::default();
        let shared = Shared {
            writer,
            groups,
            reader,
            leases,
            disk,
            files,
            dialect,
            replica,
            bus,
            find_sender,
            counts_daily_tokens,
            indexed_until,
        };
        let store = Self(Arc::new(shared));
        if shared_home.is_none() || home_lock.is_some() {
            store.rewrite_at_start().await?;
        }
        Ok(store)
    }
}

async fn sqlite_writer(url: &str, is_empty: bool) -> Result<AnyPool, sqlx::Error> {
    // Once anything has been written, this takes a rewrite.
    let first = if is_empty { "PRAGMA auto_vacuum = INCREMENTAL;" } else { "" };
    let (report, mut failures) = mpsc::channel(1);
    let options = pool(1, "").after_connect(move |connection, _| {
        let report = report.clone();
        Box::pin(async move {
            let Err(error) = connection.execute(AssertSqlSafe([first, SQLITE_WRITER].concat())).await else {
                return Ok(());
            };
            // Nobody takes the report once the pool is open.
            report.send(error).await.map_err(|unsent| unsent.0)?;
            std::future::pending().await
        })
    });
    // The pool would try a damaged or read-only file for ten seconds, and then not say why it gave up.
    tokio::select! {
        writer = options.connect(url) => writer,
        Some(error) = failures.recv() => Err(error),
    }
}

/// sqlx tests each connection as it comes back, so one that has only just done so needs no second test.
fn postgres_pool(connections: u32) -> AnyPoolOptions {
    pool(connections, POSTGRES_SESSION).before_acquire(|connection, state| {
        Box::pin(async move { Ok(state.idle_for < TRUSTED_IDLE || connection.ping().await.is_ok()) })
    })
}

fn pool(connections: u32, set_up: &'static str) -> AnyPoolOptions {
    sqlx::any::install_default_drivers();
    AnyPoolOptions::new()
        .max_connections(connections)
        .acquire_timeout(Duration::from_secs(10))
        .test_before_acquire(false)
        .after_connect(move |connection, _| Box::pin(async move { connection.execute(set_up).await.map(drop) }))
}
