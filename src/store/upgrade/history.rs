//! What today's records say of a thread's history, worked out from its messages. Those stay as they are.

use super::converter::set;
use crate::{chat::EntrySpan, store::Result};
use serde_json::Value;
use sqlx::AnyConnection;
use std::collections::BTreeMap;

/// For each entry that was written first after a restore or a retry: how many before it are not on its line.
#[derive(Default)]
pub(super) struct Forks(BTreeMap<i64, i64>);

impl Forks {
    pub async fn of(connection: &mut AnyConnection, thread: &str) -> Result<Self> {
        let sql = "SELECT seq, parent FROM messages WHERE thread = $1 AND parent <> seq - 1 ORDER BY seq";
        let rows: Vec<(i64, i64)> = sqlx::query_as(sql).bind(thread).fetch_all(connection).await?;
        let mut forks = Self::default();
        for (seq, parent) in rows {
            let skipped = forks.skipped_at(parent) + seq - parent - 1;
            forks.0.insert(seq, skipped);
        }
        Ok(forks)
    }

    fn skipped_at(&self, head: i64) -> i64 {
        self.0.range(..=head).next_back().map_or(0, |(_, skipped)| *skipped)
    }

    /// Completes the view of a thread or a checkpoint.
    pub fn note_skipped(&self, record: &mut Value) {
        let Some(view) = record.get_mut("view") else { return };
        let skipped = self.skipped_at(view["head"].as_i64().unwrap_or(0));
        if skipped > 0 {
            set(view, "skipped", skipped);
        }
    }
}

/// The entries of a turn that has not ended.
pub(super) struct OpenTurn {
    pub span: EntrySpan,
    /// Someone has answered a question in it.
    pub has_answer: bool,
}

impl OpenTurn {
    /// Walks back from `head` to the prompt that began the turn, but not below `floor`.
    pub async fn find(connection: &mut AnyConnection, thread: &Value, head: &Value, floor: &Value) -> Result<Self> {
        let [head, floor] = [head, floor].map(|number| number.as_i64().unwrap_or(0));
        let (mut after, mut has_answer) = (head, false);
        while after > floor {
            // A quote inside a JSON string is escaped, so no message's text matches.
            let query = sqlx::query_as(
                r#"SELECT parent, CASE WHEN body LIKE '{"user":%' THEN 'prompt'
                                       WHEN body LIKE '{"tool":%,"name":"ask_user",%' THEN 'answer' ELSE 'other' END
                   FROM messages WHERE thread = $1 AND seq = $2 AND parent < seq"#,
            );
            let query = query.bind(thread.as_str().unwrap_or_default()).bind(after);
            let entry: Option<(i64, String)> = query.fetch_optional(&mut *connection).await?;
            let Some((parent, kind)) = entry else { break };
            after = parent.max(floor);
            has_answer |= kind == "answer";
            if kind == "prompt" {
                break;
            }
        }
        Ok(Self { span: EntrySpan { after, head }, has_answer })
    }
}
