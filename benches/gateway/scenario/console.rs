//! The console's lists, in a home of 30,000 conversations.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use reqwest::RequestBuilder;
use serde_json::Value;
use tokio::time::{sleep, timeout};

use crate::{
    figures::{heading, median, percentile, row},
    gateway::{QUESTION, Subject},
    rig::{Rig, time},
    support::says,
};

const CONVERSATIONS: usize = 30_000;
const INDEXING: Duration = Duration::from_secs(300);
const FIRST_CHAT: i64 = 7_000_000_000;
const PROBES: usize = 50;
const SLOWEST_MS: f64 = 100.0;

/// Copies the one real conversation `:copies` times, a minute apart, each with a person and a goal. Few are stopped.
const GROW: &str = "
    BEGIN;
    CREATE TEMP TABLE original AS SELECT *, state ->> '$.address.chat' AS chat FROM conversations;
    CREATE TEMP TABLE copies AS
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < :copies)
        SELECT n, chat + n AS chat, 'telegram:' || (chat + n) AS id, updated_at - n * 60000 AS at,
            printf('%08x-0000-4000-8000-000000000000', n * 143165) AS thread,
            iif(n = :copies, 'member last', printf('member %d', n)) AS name
        FROM numbers, original;
    INSERT INTO conversations (id, channel, state, updated_at, thread, version)
        SELECT c.id, channel, replace(replace(state, o.chat, c.chat), o.thread, c.thread), c.at, c.thread, version
        FROM copies c CROSS JOIN original o;
    INSERT INTO messages (thread, seq, parent, created_at, body)
        SELECT c.thread, seq, parent, c.at, body FROM copies c CROSS JOIN messages WHERE seq <= 2;
    INSERT INTO goals (thread, id, conversation, is_current, owner, state, created_at, body)
        SELECT c.thread, printf('%012x', n), c.id, 1, c.id, iif(n % 1000 = 0, 'paused', 'met'), c.at,
            json_set(body, '$.id', printf('%012x', n))
        FROM copies c CROSS JOIN goals;
    INSERT INTO conversation_names (conversation, folded) SELECT id, name FROM copies;
    INSERT INTO users (id, name, folded_name) SELECT id, name, name FROM copies;
    INSERT INTO daily_figures SELECT at / 86400000, id, id, 1000, 0, 1, 1, 0 FROM copies;
    COMMIT;";

/// Each with something that its answer holds. The searches find everything, one thing, and nothing.
pub const ROUTES: [(&str, &str); 18] = [
    ("overview", "telegram"),
    ("figures", "tokens"),
    ("goals", "Plan the week"),
    ("goals?state=stopped", "Plan the week"),
    ("goals?person=telegram:7000000999", "0000000003e7"),
    ("goals/0000000003e7", "Plan the week"),
    ("people", "member 1"),
    ("people?q=member+last", "member last"),
    ("people/telegram:7000000998", "member 998"),
    ("conversations", "telegram:7000000001"),
    ("conversations?channel=telegram", "telegram:7000000001"),
    ("conversations?q=member", "telegram:7000000001"),
    ("conversations?q=member+last", "telegram:70000"),
    ("conversations?q=nobody", NOTHING),
    ("conversations/telegram:7000000000", "Plan the week"),
    ("conversations/telegram:7000000000/transcript", QUESTION),
    ("search?q=suggest", QUESTION),
    ("search?q=nothing", NOTHING),
];
const NOTHING: &str = r#""data":[]"#;

pub async fn run() -> Result<()> {
    let rig = grown(CONVERSATIONS).await?;
    timeout(INDEXING, index(&rig)).await.context("the search index was not finished")??;
    heading(&["GET, with 30,000 conversations (ms)", "Median", "p99"]);
    let mut slowest: f64 = 0.0;
    for (route, expected) in ROUTES {
        let mut times = Vec::new();
        for _ in 0..PROBES {
            times.push(time(get(&rig, route), expected).await?);
        }
        row(route, &[median(&times), percentile(&times, 0.99)]);
        slowest = slowest.max(median(&times));
    }
    ensure!(slowest <= SLOWEST_MS, "a list takes more than {SLOWEST_MS} ms");
    Ok(())
}

pub fn get(rig: &Rig, route: &str) -> RequestBuilder {
    rig.get(&format!("/api/v1/console/{route}"))
}

/// A home of 1,000 conversations or more.
pub async fn grown(conversations: usize) -> Result<Rig> {
    let rig = Rig::start(Subject::goalpost()).await?;
    rig.gateway.ask(FIRST_CHAT, QUESTION).await?;
    // The model gives no verdict, so the goal stops.
    rig.gateway.exchange(FIRST_CHAT, "/goal Plan the week", &says("goal-ended-unjudged")).await?;
    rig.restart_after(GROW.replace(":copies", &(conversations - 1).to_string())).await
}

/// Searches until every message is in the index.
pub async fn index(rig: &Rig) -> Result<()> {
    loop {
        let found: Value = get(rig, "search?q=suggest").send().await?.error_for_status()?.json().await?;
        if found["complete"] == true {
            ensure!(found["has_more"] == true, "the search found too little: {found}");
            return Ok(());
        }
        sleep(Duration::from_millis(10)).await;
    }
}
