//! The console's lists, in a home of 30,000 conversations.

use std::{net::TcpListener, path::Path, time::Duration};

use anyhow::{Result, ensure};
use reqwest::Client;
use serde_json::Value;
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};

use super::pages::time;
use crate::{
    figures::{heading, median, percentile, row},
    gateway::{QUESTION, Subject, state_folder},
};

const FIRST_CHAT: i64 = 7_000_000_000;
const PROBES: usize = 50;
const SLOWEST_MS: f64 = 100.0;

/// Copies the one real conversation 29,999 times, a minute apart, each with a person and a goal. Few goals are stopped.
const GROW: &str = "
    BEGIN;
    CREATE TEMP TABLE original AS SELECT *, state ->> '$.address.chat' AS chat FROM conversations;
    CREATE TEMP TABLE copies AS
        WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 29999)
        SELECT n, chat + n AS chat, 'telegram:' || (chat + n) AS id, updated_at - n * 60000 AS at,
            printf('%08x-0000-4000-8000-000000000000', n * 143165) AS thread, printf('member %d', n) AS name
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

/// The searches find everything, one thing, and nothing.
const ROUTES: [&str; 15] = [
    "overview",
    "figures",
    "goals",
    "goals?state=stopped",
    "goals?person=telegram:7000029999",
    "people",
    "people?q=member+29999",
    "conversations",
    "conversations?channel=telegram",
    "conversations?q=member",
    "conversations?q=member+29999",
    "conversations?q=nobody",
    "conversations/telegram:7000000000/transcript",
    "search?q=suggest",
    "search?q=nothing",
];

pub async fn run() -> Result<()> {
    let (state, address) = (state_folder()?, TcpListener::bind("127.0.0.1:0")?.local_addr()?);
    let (subject, client) = (Subject::goalpost().with("BENCH_LISTEN", address), Client::builder().no_proxy().build()?);
    let gateway = subject.start(state.path()).await?;
    let token = std::fs::read_to_string(state.path().join("api-token"))?;
    let get = |route: &str| client.get(format!("http://{address}/api/v1/console/{route}")).bearer_auth(token.trim());
    let until = async |route: &str, pointer: &str, wanted: Value| -> Result<()> {
        while get(route).send().await?.error_for_status()?.json::<Value>().await?.pointer(pointer) != Some(&wanted) {
            tokio::time::sleep(Duration::from_millis(200)).await;
        }
        Ok(())
    };
    gateway.ask(FIRST_CHAT, QUESTION).await?;
    // The model gives no verdict, so the goal stops.
    gateway.ask(FIRST_CHAT, "/goal Plan the week").await?;
    until("goals", "/counts/stopped", 1.into()).await?;
    gateway.stop().await;
    grow(state.path()).await?;

    let _gateway = subject.start(state.path()).await?;
    until("search?q=suggest", "/complete", true.into()).await?;
    heading(&["GET, with 30,000 conversations (ms)", "Median", "p99"]);
    let mut slowest: f64 = 0.0;
    for route in ROUTES {
        let mut times = Vec::new();
        for _ in 0..PROBES {
            times.push(time(get(route)).await?);
        }
        row(route, &[median(&times), percentile(&times, 0.99)]);
        slowest = slowest.max(median(&times));
    }
    ensure!(slowest <= SLOWEST_MS, "a list takes more than {SLOWEST_MS} ms");
    Ok(())
}

async fn grow(home: &Path) -> Result<()> {
    let options = SqliteConnectOptions::new().filename(home.join("goalpost.db"));
    let mut database = SqliteConnection::connect_with(&options).await?;
    sqlx::raw_sql(GROW).execute(&mut database).await?;
    Ok(database.close().await?)
}
