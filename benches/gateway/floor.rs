//! The least that a durable gateway could do: three HTTP calls and three synced commits a turn.

use std::{env::var, path::Path, sync::Arc};

use anyhow::{Context, Result};
use serde_json::{Value, json};
use sqlx::{
    SqlitePool,
    sqlite::{SqliteConnectOptions, SqliteJournalMode, SqlitePoolOptions, SqliteSynchronous},
};

struct Relay {
    database: SqlitePool,
    http: reqwest::Client,
    bot_url: String,
    model_url: String,
}

pub async fn serve() -> Result<()> {
    let options = SqliteConnectOptions::new()
        .filename(Path::new(&var("STATE_DIR")?).join("relay.db"))
        .create_if_missing(true)
        .journal_mode(SqliteJournalMode::Wal)
        .synchronous(SqliteSynchronous::Full);
    let database = SqlitePoolOptions::new().max_connections(1).test_before_acquire(false).connect_with(options).await?;
    let table =
        "CREATE TABLE IF NOT EXISTS turns (id INTEGER PRIMARY KEY, question TEXT, answer TEXT, is_sent INTEGER)";
    sqlx::query(table).execute(&database).await?;
    let relay = Arc::new(Relay {
        database,
        http: reqwest::Client::builder().no_proxy().tls_built_in_root_certs(false).build()?,
        bot_url: format!("{}/bot{}", var("TG_URL")?, var("TG_TOKEN")?),
        model_url: format!("{}/chat/completions", var("MODEL_URL")?),
    });

    let mut offset = 0;
    loop {
        let batch = relay.call("getUpdates", json!({"offset": offset, "timeout": 25})).await?;
        for update in batch["result"].as_array().context("no updates in the response")? {
            let id = update["update_id"].as_i64().context("an update has no id")?;
            let insert = sqlx::query("INSERT INTO turns (id, question) VALUES ($1, $2)");
            insert.bind(id).bind(update["message"]["text"].as_str()).execute(&relay.database).await?;
            offset = id + 1;
            let (relay, message) = (relay.clone(), update["message"].clone());
            tokio::spawn(async move { relay.answer(id, message).await.inspect_err(|error| eprintln!("{error:#}")) });
        }
    }
}

impl Relay {
    async fn answer(&self, id: i64, message: Value) -> Result<()> {
        let messages = json!([{"role": "user", "content": message["text"]}]);
        let request = json!({"model": "instant", "stream": true, "messages": messages});
        let events = self.http.post(&self.model_url).json(&request).send().await?.text().await?;
        let chunks = events.lines().filter_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data: ")?).ok());
        let text: String =
            chunks.filter_map(|chunk| chunk["choices"][0]["delta"]["content"].as_str().map(str::to_owned)).collect();
        sqlx::query("UPDATE turns SET answer = $2 WHERE id = $1").bind(id).bind(&text).execute(&self.database).await?;
        self.call("sendMessage", json!({"chat_id": message["chat"]["id"], "text": text})).await?;
        sqlx::query("UPDATE turns SET is_sent = 1 WHERE id = $1").bind(id).execute(&self.database).await?;
        Ok(())
    }

    async fn call(&self, method: &str, parameters: Value) -> Result<Value> {
        Ok(self.http.post(format!("{}/{method}", self.bot_url)).json(&parameters).send().await?.json().await?)
    }
}
