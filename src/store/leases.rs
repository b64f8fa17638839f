//! Which replicas are alive, and what work is nobody's.

use super::{Lane, Result, Step, Store, lanes::CLOCK_SLACK};
use crate::chat::{ConversationId, Time};
use std::time::Duration;

/// A replica that has not renewed its lease for this long loses its claims and roles.
pub const LEASE: Duration = Duration::from_secs(8);

/// The database's clock, so that the replicas' own need not agree. Only PostgreSQL has leases.
macro_rules! now {
    () => {
        "CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)"
    };
}

impl Store {
    /// Renews this replica's lease, drops those that have run out, and counts the rest.
    pub async fn heartbeat(&self) -> Result<usize> {
        if !self.is_shared() {
            return Ok(1);
        }
        let renew = concat!(
            "INSERT INTO replicas (id, alive_until) VALUES ($1, ",
            now!(),
            " + $2)
             ON CONFLICT (id) DO UPDATE SET alive_until = excluded.alive_until"
        );
        sqlx::query(renew).bind(self.replica()).bind(LEASE.as_millis() as i64).execute(&self.0.leases).await?;
        // After the database's own restart, every replica gets a whole lease in which to come back.
        let expire = concat!(
            "DELETE FROM replicas WHERE alive_until < ",
            now!(),
            " AND clock_timestamp() - pg_postmaster_start_time() > $1 * INTERVAL '1 millisecond'"
        );
        sqlx::query(expire).bind(LEASE.as_millis() as f64).execute(&self.0.leases).await?;
        let count: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM replicas").fetch_one(&self.0.leases).await?;
        Ok(usize::try_from(count).unwrap_or(1).max(1))
    }

    /// Fails once a newer goalpost has upgraded the database.
    pub async fn check_format(&self) -> Result<()> {
        let newer = sqlx::query("SELECT 1 FROM _sqlx_migrations WHERE version > $1").bind(*super::FORMAT);
        newer.fetch_optional(self.reader()).await?.map_or(Ok(()), |_| Err(super::StoreError::NewerFormat))
    }

    /// Gives up this replica's claims and roles at once.
    pub async fn resign(&self) -> Result<()> {
        sqlx::query("DELETE FROM replicas WHERE id = $1").bind(self.replica()).execute(&self.0.leases).await?;
        Ok(())
    }

    /// Takes or keeps a role that only one replica may have.
    pub async fn hold_role(&self, name: &str) -> Result<bool> {
        if !self.is_shared() {
            return Ok(true);
        }
        let query = sqlx::query(
            "INSERT INTO roles (name, owner) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET owner = $2
             WHERE roles.owner = $2 OR roles.owner NOT IN (SELECT id FROM replicas)",
        );
        Ok(query.bind(name).bind(self.replica()).execute(&self.0.leases).await?.rows_affected() > 0)
    }

    /// Conversations whose next turn in `lane` is due, and that no other live replica has.
    pub async fn due_turns(&self, lane: Lane) -> Result<Vec<ConversationId>> {
        // A conversation that was changed in the future has seen the clock set back, and its waits need a look.
        let sql = match lane {
            Lane::Work => {
                "SELECT id FROM conversations WHERE work_due IS NOT NULL AND (work_due <= $1 OR updated_at > $3)
                 AND COALESCE(work_owner, '') NOT IN (SELECT id FROM replicas WHERE id <> $2)"
            }
            Lane::Background => {
                "SELECT id FROM conversations WHERE background_due IS NOT NULL AND (background_due <= $1 OR updated_at > $3)
                 AND COALESCE(background_owner, '') NOT IN (SELECT id FROM replicas WHERE id <> $2)"
            }
        };
        let query = sqlx::query_scalar(sql).bind(Time::now().0).bind(self.replica());
        let ids: Vec<String> = query.bind((Time::now() + CLOCK_SLACK).0).fetch_all(self.reader()).await?;
        Ok(ids.into_iter().map(ConversationId::new).collect())
    }
}

impl Step {
    /// On SQLite the table is empty: whoever holds the home's lock is alone.
    pub(super) async fn is_alive(&mut self, replica: &str) -> Result<bool> {
        let query = sqlx::query("SELECT 1 FROM replicas WHERE id = $1").bind(replica);
        Ok(query.fetch_optional(self.connection().await?).await?.is_some())
    }
}
