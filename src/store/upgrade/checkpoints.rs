//! Rewrites the checkpoints that hold a goal, or lie on a branch. After a kill, those that are done come out the same.

use super::{converter::bytes_of, history::Forks, progress::Progress, threads::reshape_goal};
use crate::{
    chat::GoalState,
    i18n::{Lang, t},
    store::{Dialect, Result},
};
use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

const PAGE: i64 = 200;

pub(super) async fn convert_all(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    let sql = format!(
        r#"SELECT thread, number, {} FROM checkpoints WHERE (thread, number) > ($1, $2)
           AND (body NOT LIKE '%"goal":null}}' OR EXISTS
               (SELECT 1 FROM messages WHERE messages.thread = checkpoints.thread AND parent <> seq - 1))
           ORDER BY thread, number LIMIT $3"#,
        bytes_of("body", dialect)
    );
    let (mut after, mut forks) = ((String::new(), 0_i64), Forks::default());
    let (mut done, mut progress) = (0_usize, Progress::default());
    loop {
        let query = sqlx::query_as(AssertSqlSafe(sql.clone())).bind(after.0.as_str()).bind(after.1).bind(PAGE);
        let rows: Vec<(String, i64, Vec<u8>)> = query.fetch_all(&mut *connection).await?;
        if rows.is_empty() {
            return Ok(());
        }
        done += rows.len();
        let mut tx = connection.begin().await?;
        for (thread, number, body) in rows {
            if thread != after.0 {
                forks = Forks::of(&mut tx, &thread).await?;
            }
            if let Some(body) = reshaped(&body, &forks) {
                let query = sqlx::query("UPDATE checkpoints SET body = $3 WHERE thread = $1 AND number = $2");
                query.bind(thread.as_str()).bind(number).bind(body).execute(&mut *tx).await?;
            }
            after = (thread, number);
        }
        tx.commit().await?;
        progress.report(&t!(Lang::of_system(), "upgrade-checkpoints", done = done));
    }
}

/// `None` if it needs no change, or is not JSON.
fn reshaped(body: &[u8], forks: &Forks) -> Option<String> {
    let old: Value = serde_json::from_slice(body).ok()?;
    let mut checkpoint = old.clone();
    forks.note_skipped(&mut checkpoint);
    if let Some(goal) = checkpoint.get_mut("goal") {
        // A restore pauses it, whichever part of the work it was in.
        reshape_goal(goal, GoalState::Working);
    }
    (checkpoint != old).then(|| checkpoint.to_string())
}
