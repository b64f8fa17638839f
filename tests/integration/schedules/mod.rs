//! Schedules: made, run once for each time, and kept apart from the chat's own work.

mod api;
mod commands;
mod lifetime;
mod reading;
mod runs;
mod times;
mod timing;
mod tool;
mod wording;

use crate::support::*;

const SCHEDULES: &str = "/api/v1/schedules";
const MINUTE: i64 = 60_000;

fn now() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

/// Sends `/schedule`, and gives the path of the new schedule in the API.
async fn add(bot: &Bot, chat: &Chat, words: &str) -> String {
    chat.ask(format!("/schedule {words}"), says("schedule-saved")).await;
    newest(bot).await
}

async fn newest(bot: &Bot) -> String {
    format!("{SCHEDULES}/{}", bot.api().get(SCHEDULES).await.ok()["data"][0]["id"].as_str().unwrap())
}

/// Changes a schedule's row, as time would, and spares the test the timer's sleep.
async fn set(bot: &Bot, path: &str, columns: &str) {
    let id = path.rsplit('/').next().unwrap();
    bot.home.sql(&format!("UPDATE schedules SET {columns} WHERE id = '{id}'")).await;
    wake_timer(bot).await;
}

/// Saving any schedule does that.
async fn wake_timer(bot: &Bot) {
    let path = add(bot, &bot.private(CAROL), "in 5 days remind me to wake").await;
    bot.api().delete(&path).await.with_status(204);
}

async fn make_due(bot: &Bot, path: &str) {
    set(bot, path, &format!("due = {}", now() - 1)).await;
}

/// Waits until the API shows it as wanted.
async fn until(bot: &Bot, path: &str, wanted: impl Fn(&Value) -> bool) -> Value {
    let reading = async {
        loop {
            let schedule = bot.api().get(path).await.ok();
            if wanted(&schedule) {
                return schedule;
            }
        }
    };
    in_time(reading, || format!("a change to {path}")).await
}

async fn ended(bot: &Bot, path: &str, outcome: &str) -> Value {
    until(bot, path, |schedule| schedule["running"] == false && schedule["last_outcome"] == outcome).await
}

fn runs(bot: &Bot) -> usize {
    bot.model.asked(Purpose::Chat).len()
}

fn sum() -> Reply {
    Reply::tool("calculator", json!({"expression": "6*7"}))
}

fn met(quote: &str) -> Reply {
    Reply::json(json!({"criteria": [{"met": true, "quote": quote}], "status": "met", "progress": true}))
}
