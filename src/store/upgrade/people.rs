//! Moves the table `people`, which has each person as one value, into the columns of `users`.

use super::{converter::bytes_of, progress::Progress};
use crate::{
    i18n::{Lang, t},
    store::{Dialect, Result, Unreadable, Writes},
};
use serde_json::{Map, Value};
use sqlx::{AnyConnection, AssertSqlSafe, Connection};

const PAGE: i64 = 500;

pub(super) async fn move_all(connection: &mut AnyConnection, dialect: Dialect) -> Result<()> {
    let total: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM people").fetch_one(&mut *connection).await?;
    let sql = format!("SELECT id, {} FROM people ORDER BY id LIMIT $1", bytes_of("state", dialect));
    let (mut done, mut progress) = (0_usize, Progress::default());
    loop {
        let query = sqlx::query_as(AssertSqlSafe(sql.clone())).bind(PAGE);
        let rows: Vec<(String, Vec<u8>)> = query.fetch_all(&mut *connection).await?;
        let Some((last, _)) = rows.last() else { return Ok(()) };
        let mut writes = Writes::default();
        for (id, state) in &rows {
            match serde_json::from_slice::<Map<String, Value>>(state) {
                Ok(person) => write_user(&mut writes, id, &Value::Object(person)),
                Err(error) => {
                    let body = String::from_utf8_lossy(state).into_owned();
                    Unreadable::new("person", body, &error).set_aside(&mut writes, id);
                }
            }
        }
        writes.add("DELETE FROM people WHERE id <= ?").bind(last.as_str());
        let mut tx = connection.begin().await?;
        writes.flush(&mut tx, dialect).await?;
        tx.commit().await?;
        done += rows.len();
        progress.report(&t!(Lang::of_system(), "upgrade-people", done = done, total = total));
    }
}

/// A language or a chat that cannot be read is kept, and counts as not set.
fn write_user(writes: &mut Writes, id: &str, person: &Value) {
    let text = |value: &Value| value.as_str().map(|text| text.replace('\0', ""));
    let sql = "INSERT INTO users (id, name, handle, lang, writes_in, admin_chat, is_paired, is_admin, is_unheard)
               VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
    let admin_chat = &person["admin_chat"];
    let row = writes.add(sql).bind(id).bind(text(&person["name"]).unwrap_or_default());
    row.bind(text(&admin_chat[1]["handle"])).bind(text(&person["lang"])).bind(text(&person["writes_in"]));
    row.bind((!admin_chat.is_null()).then(|| admin_chat.to_string()));
    for flag in ["is_paired", "is_admin", "is_unheard"] {
        row.bind(i64::from(person[flag] == true));
    }
}
