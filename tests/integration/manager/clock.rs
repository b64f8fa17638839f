//! A clock that is set back, as the store sees it: every time in it lies ahead.

use super::*;
use regex::Regex;

/// Makes every stored time the same moment, an hour from now. Waits that were meant to end then have nothing left.
async fn move_times_ahead(home: &Home) {
    let ahead = (chrono::Utc::now().timestamp_millis() + 3_600_000).to_string();
    let time = Regex::new(r"\b\d{13}\b").unwrap();
    for (table, column) in [("queued_messages", "body"), ("turns", "body"), ("conversations", "state")] {
        for row in home.sql(&format!("SELECT {column} FROM {table}")).await {
            let old = row[0].as_str().unwrap().replace('\'', "''");
            let new = time.replace_all(&old, ahead.as_str());
            home.sql(&format!("UPDATE {table} SET {column} = '{new}' WHERE {column} = '{old}'")).await;
        }
    }
    let timer = format!("background_due = CASE WHEN background_due > 0 THEN {ahead} END");
    home.sql(&format!("UPDATE conversations SET updated_at = {ahead}, {timer}")).await;
}

#[tokio::test]
async fn waiting_messages_do_not_wait_for_the_clock() {
    // A forward also waits a moment for the rest of its batch.
    for post in [Post::text("next in line"), Post::text("next in line").forwarded_from(BOB)] {
        let bot = Bot::start().await;
        let held = hold_run(&bot, &bot.chat, "slow").await;
        bot.chat.expect_reaction(&bot.chat.say(post)).await;
        move_times_ahead(&bot.home).await;
        held.release();
        bot.chat.expect("next in line").await;
    }
}

#[tokio::test]
async fn a_timer_runs_no_longer_than_was_meant() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    bot.chat.ask("Work it out", says("approval-request")).await;
    move_times_ahead(&bot.home).await;
    bot.chat.expect(says("approval-expired")).await;
}
