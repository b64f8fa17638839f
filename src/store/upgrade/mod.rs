//! Brings a database up to date. Only this folder knows the shapes that the first release stored.
//!
//! The migrations make the new tables, the data is moved in small transactions, and one more migration drops the old
//! tables. Nothing else works on the database until that one is applied, so a start after a kill simply goes on.

mod authority;
mod checkpoints;
mod conversations;
mod converter;
mod files;
mod history;
mod locks;
mod people;
mod progress;
mod threads;
mod turns;

pub(super) use progress::report;

use super::{Dialect, FORMAT};
use crate::{
    config::Home,
    i18n::{Lang, t},
};
use anyhow::{Context, Result, anyhow};
use sqlx::{
    AnyConnection, AnyPool, Executor,
    migrate::{Migrate, MigrateError, Migrator},
};
use std::fs::File;

/// The last format that has the old tables beside the new.
const BOTH_SHAPES: i64 = 5;
const NO_TIMEOUTS: &str = "SET idle_in_transaction_session_timeout = 0; SET statement_timeout = 0;";

/// `shared_home` is the home of a SQLite database that a server may be using. Gives its lock, if that had to be taken.
pub(super) async fn run(
    writer: &AnyPool,
    dialect: Dialect,
    migrator: &Migrator,
    shared_home: Option<&Home>,
) -> Result<Option<File>> {
    let mut connection = writer.acquire().await?;
    locks::lock_schema(&mut connection, dialect).await?;
    let found = format_of(&mut connection).await.map_err(explain)?;
    let home_lock = shared_home.filter(|_| (1..*FORMAT).contains(&found)).map(locks::lock_home).transpose()?;
    // Whoever had the home's lock until now may have upgraded it.
    if is_old(found) && is_old(format_of(&mut connection).await.map_err(explain)?) {
        if dialect == Dialect::Postgres {
            // No step may get a connection without timeouts.
            connection.close_on_drop();
            connection.execute(NO_TIMEOUTS).await?;
            locks::wait_for_leases(&mut connection).await?;
        }
        report(&t!(Lang::of_system(), "upgrade-indexes"));
        migrator.run_to(BOTH_SHAPES, &mut *connection).await.map_err(explain)?;
        move_data(&mut connection, dialect).await.with_context(|| t!(Lang::of_system(), "upgrade-failed"))?;
        report(&t!(Lang::of_system(), "upgrade-moved"));
    }
    migrator.run(&mut *connection).await.map_err(explain)?;
    locks::unlock_schema(&mut connection, dialect).await?;
    Ok(home_lock)
}

/// A new database is not: it has nothing to move.
fn is_old(format: i64) -> bool {
    (1..=BOTH_SHAPES).contains(&format)
}

async fn format_of(connection: &mut AnyConnection) -> Result<i64, MigrateError> {
    connection.ensure_migrations_table("_sqlx_migrations").await?;
    let query = sqlx::query_scalar("SELECT COALESCE(MAX(version), 0) FROM _sqlx_migrations");
    query.fetch_one(connection).await.map_err(MigrateError::from)
}

async fn move_data(connection: &mut AnyConnection, dialect: Dialect) -> super::Result<()> {
    conversations::convert_all(connection, dialect).await?;
    checkpoints::convert_all(connection, dialect).await?;
    people::move_all(connection, dialect).await?;
    files::move_all(connection).await
}

fn explain(error: MigrateError) -> anyhow::Error {
    match error {
        MigrateError::VersionMissing(version) => anyhow!(
            "the database was written by a newer goalpost (format {version}) and was left as it is; upgrade goalpost"
        ),
        error => anyhow::Error::new(error).context("cannot set up the database's tables"),
    }
}
