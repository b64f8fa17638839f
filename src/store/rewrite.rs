//! When the database is rewritten. SQLite can leave copies of the rows that it moves in the unused parts of its pages,
//! which `secure_delete` misses. Three kinds of mark in the table `erasures` ask for a rewrite:
//!
//! - `traces`: soon. Its number is 0 until the collector takes it up.
//! - `scraps`: once the mark, whose number is its time, is a day old.
//! - `rewrite`: at the next start, since one was skipped or has failed.

use super::{Result, Store, disk, upgrade};
use crate::{
    chat::{Time, fresh_id},
    i18n::{Lang, t},
};
use sqlx::{Any, any::AnyArguments, query::Query};

const DAY_MILLIS: i64 = 24 * 3600 * 1000;
const OWE: &str = "INSERT INTO erasures (kind, owner, up_to) VALUES ('rewrite', '', 0) ON CONFLICT DO NOTHING";
const SETTLE: &str = "DELETE FROM erasures WHERE kind = 'rewrite'";

pub(super) fn mark_traces() -> Query<'static, Any, AnyArguments> {
    sqlx::query("INSERT INTO erasures (kind, owner, up_to) VALUES ('traces', $1, 0)").bind(fresh_id())
}

pub(super) fn mark_scraps() -> Query<'static, Any, AnyArguments> {
    let sql = "INSERT INTO erasures (kind, owner, up_to) SELECT 'scraps', $1, $2
               WHERE NOT EXISTS (SELECT 1 FROM erasures WHERE kind = 'scraps')";
    sqlx::query(sql).bind(fresh_id()).bind(Time::now().0)
}

impl Store {
    /// A clock that was set back does not put it off for longer than another day.
    pub(super) async fn is_rewrite_due(&self) -> Result<bool> {
        let sql = "SELECT 1 FROM erasures WHERE kind = 'traces' OR (kind = 'scraps' AND ABS(up_to - $1) >= $2) LIMIT 1";
        Ok(sqlx::query(sql).bind(Time::now().0).bind(DAY_MILLIS).fetch_optional(self.reader()).await?.is_some())
    }

    /// To be called before the garbage is deleted. What is erased later gets a mark, and a rewrite, of its own.
    pub(super) async fn take_up_marks(&self) -> Result<()> {
        let sql = "UPDATE erasures SET kind = 'traces', up_to = 1 WHERE kind IN ('traces', 'scraps')";
        self.write(sqlx::query(sql)).await.map(drop)
    }

    /// Rewrites the database for the marks that were taken up, or leaves that to the next start.
    pub(super) async fn rewrite_while_serving(&self) -> Result<()> {
        if let Some(disk) = &self.0.disk {
            let mut connection = self.writer().acquire().await?;
            let outcome = disk.rewrite_if_small(&mut connection).await;
            drop(connection);
            if let Err(error) = &outcome {
                tracing::warn!(%error, "the database may hold scraps of what was erased; restart goalpost to rewrite it");
            }
            self.write(sqlx::query(if outcome.is_ok() { SETTLE } else { OWE })).await?;
        }
        self.write(sqlx::query("DELETE FROM erasures WHERE kind = 'traces' AND up_to = 1")).await.map(drop)
    }

    /// Does a rewrite that is owed, or that gives an older database the means to shrink. It takes as long as it takes,
    /// so no other process may be serving.
    pub(super) async fn rewrite_at_start(&self) -> Result<()> {
        let Some(disk) = &self.0.disk else { return Ok(()) };
        let mut pooled = self.writer().acquire().await?;
        let connection: &mut sqlx::AnyConnection = &mut pooled;
        let owed = sqlx::query("SELECT 1 FROM erasures WHERE kind = 'rewrite'");
        if !disk::can_shrink(connection).await? {
            upgrade::report(&t!(Lang::of_system(), "upgrade-rewrite"));
        } else if owed.fetch_optional(&mut *connection).await?.is_some() {
            upgrade::report(&t!(Lang::of_system(), "erasure-rewrite"));
        } else {
            return Ok(());
        }
        match disk.rewrite(connection).await {
            Ok(()) => _ = sqlx::query(SETTLE).execute(connection).await?,
            Err(error) => tracing::warn!(%error, "the database was not rewritten; the next start tries again"),
        }
        Ok(())
    }
}
