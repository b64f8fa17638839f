//! Making sure that nothing else works on a database while it is upgraded.

use super::report;
use crate::{
    config::Home,
    i18n::{Lang, t},
    store::{Dialect, LEASE},
};
use anyhow::{Context, Result, ensure};
use sqlx::{AnyConnection, Executor};
use std::{fs::File, pin::pin, time::Duration};
use tokio::time::{Instant, sleep, timeout};

const LOCK: &str = "SELECT pg_advisory_lock(hashtext('goalpost upgrade'), hashtext(current_schema()))";
const UNLOCK: &str = "SELECT pg_advisory_unlock(hashtext('goalpost upgrade'), hashtext(current_schema()))";
/// A shorter wait for the lock is only another replica's ordinary start.
const QUIET_WAIT: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(200);

/// Replicas that start together take turns, and all but the first find nothing left to do.
pub(super) async fn lock_schema(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    if dialect == Dialect::Sqlite {
        return Ok(());
    }
    let mut locking = pin!(connection.execute(LOCK));
    match timeout(QUIET_WAIT, &mut locking).await {
        Ok(locked) => locked?,
        Err(_) => {
            report(&t!(Lang::of_system(), "upgrade-elsewhere"));
            locking.await?
        }
    };
    Ok(())
}

pub(super) async fn unlock_schema(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    if dialect == Dialect::Postgres {
        connection.execute(UNLOCK).await?;
    }
    Ok(())
}

pub(super) fn lock_home(home: &Home) -> Result<File> {
    let folder = home.file("").display().to_string();
    home.try_lock()?.with_context(|| t!(Lang::of_system(), "upgrade-home-busy", home = folder))
}

/// Fails if a replica is alive. One that crashed has left its lease, which runs out.
pub(super) async fn wait_for_leases(connection: &mut AnyConnection) -> Result<()> {
    let Some(first_seen) = newest_lease(connection).await? else { return Ok(()) };
    report(&t!(Lang::of_system(), "upgrade-leases", seconds = LEASE.as_secs()));
    let deadline = Instant::now() + LEASE;
    loop {
        sleep(POLL).await;
        let is_in_time = Instant::now() < deadline;
        let Some(newest) = newest_lease(connection).await? else { return Ok(()) };
        ensure!(newest <= first_seen && is_in_time, t!(Lang::of_system(), "upgrade-replicas-alive"));
    }
}

/// When the last live lease ends. After the database's own restart, every replica gets a whole lease to come back in.
async fn newest_lease(connection: &mut AnyConnection) -> Result<Option<i64>> {
    let query = sqlx::query_scalar(
        "SELECT alive_until FROM replicas WHERE clock_timestamp() <
             GREATEST(to_timestamp(alive_until / 1000.0), pg_postmaster_start_time() + $1 * INTERVAL '1 second')
         ORDER BY alive_until DESC LIMIT 1",
    );
    Ok(query.bind(LEASE.as_secs_f64()).fetch_optional(connection).await?)
}
