//! A step's writes, gathered so that they cost one round trip.

use super::{Dialect, Result};
use sqlx::{Any, AnyConnection, Arguments, AssertSqlSafe, Encode, Type, any::AnyArguments};
use std::fmt::Write;

/// More would make ever new statements, which the connection would prepare and cache.
const MOST_AT_ONCE: usize = 10;

/// PostgreSQL runs a batch on one snapshot, so no two writes in it may touch the same row.
#[derive(Default)]
pub(super) struct Writes(Vec<Batch>);

#[derive(Default)]
pub(super) struct Batch {
    statements: Vec<String>,
    arguments: AnyArguments,
}

impl Writes {
    /// Adds a statement that has a `?` for each value that is bound next.
    pub fn add(&mut self, sql: &str) -> &mut Batch {
        if self.0.last().is_none_or(|batch| batch.statements.len() == MOST_AT_ONCE) {
            self.0.push(Batch::default());
        }
        let last = self.0.len() - 1;
        let batch = &mut self.0[last];
        let mut parts = sql.split('?');
        let mut numbered = parts.next().unwrap_or_default().to_owned();
        for (part, number) in parts.zip(batch.arguments.len() + 1..) {
            let _ = write!(numbered, "${number}{part}");
        }
        batch.statements.push(numbered);
        batch
    }

    /// Counts the rows that were changed; on PostgreSQL, only by each batch's last statement.
    pub async fn flush(&mut self, connection: &mut AnyConnection, dialect: Dialect) -> Result<u64> {
        let mut changed = 0;
        for Batch { statements, arguments } in std::mem::take(&mut self.0) {
            let sql = match (dialect, statements.split_last()) {
                (Dialect::Postgres, Some((last, earlier @ [_, ..]))) => {
                    let named: Vec<_> = earlier.iter().zip(1..).map(|(sql, n)| format!("w{n} AS ({sql})")).collect();
                    format!("WITH {} {last}", named.join(", "))
                }
                _ => statements.join("; "),
            };
            changed += sqlx::query_with(AssertSqlSafe(sql), arguments).execute(&mut *connection).await?.rows_affected();
        }
        Ok(changed)
    }
}

impl Batch {
    pub fn bind<'t>(&mut self, value: impl Encode<'t, Any> + Type<Any>) -> &mut Self {
        // Texts and numbers always encode.
        let _ = self.arguments.add(value);
        self
    }
}
