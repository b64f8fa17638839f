//! Pages of a list that is ordered by a time, newest first, and then by `id`.

use crate::chat::Time;

/// The end of a query for `$4` rows after the time `$2` and the id `$3`. Its first condition is a range of an index.
pub(super) fn page_by(time: &str) -> String {
    format!("{time} <= $2 AND ({time} < $2 OR id > $3) ORDER BY {time} DESC, id LIMIT $4")
}

/// With no cursor, a page begins ahead of every row.
pub(super) fn page_start(after: Option<(Time, String)>) -> (Time, String) {
    after.unwrap_or((Time(i64::MAX), String::new()))
}
