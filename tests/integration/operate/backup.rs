//! `goalpost backup`

use super::{assert_private, home_with_model, sqlite_home, the_error};
use crate::support::*;

#[tokio::test]
async fn a_copy_taken_in_mid_turn_restores_the_history_and_the_turn() {
    let (bot, barrier) = (Bot::start().await, Barrier::new());
    bot.chat.echo("my code word is maple").await;
    bot.model.chat(Reply::text("The server goes on.").after(&barrier));
    bot.chat.say("in flight");
    barrier.reached().await;
    says("cli-backup-done").assert(&bot.home.run(&["backup", "my copy's #1 100%.db"]).await.success());
    barrier.release();
    bot.chat.expect("The server goes on.").await;

    let copy = bot.home.path("my copy's #1 100%.db");
    assert_private(&copy);
    let ((restored, model), telegram) = (sqlite_home().await, Telegram::start().await);
    restored.configure(&telegram.settings());
    restored.write("goalpost.db", std::fs::read(copy).unwrap());
    assert_eq!(restored.sql("PRAGMA integrity_check").await, [[json!("ok")]]);
    let chat = telegram.private(ADA);
    let _server = restored.serve().await;
    chat.expect("echo: in flight").await;
    assert!(model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn a_restored_schedule_runs_with_the_restored_memory() {
    let bot = Bot::start().await;
    bot.model.chat(Reply::tool("remember", json!({"fact": "Is vegetarian"}))).chat("Noted.");
    bot.chat.ask("Remember this", says("memory-kept")).await;
    bot.chat.ask("/schedule every 24h suggest a lunch", says("schedule-saved")).await;
    bot.home.run(&["backup", "copy.db"]).await.success();

    let ((restored, model), telegram) = (sqlite_home().await, Telegram::start().await);
    restored.configure(&telegram.settings());
    restored.write("goalpost.db", std::fs::read(bot.home.path("copy.db")).unwrap());
    restored.sql(&format!("UPDATE schedules SET due = {}", chrono::Utc::now().timestamp_millis())).await;
    let chat = telegram.private(ADA);
    let _server = restored.serve().await;
    chat.expect("echo: suggest a lunch").await;
    assert!(model.last(Purpose::Chat).system.contains("Is vegetarian"));
}

#[tokio::test]
async fn no_file_is_replaced_and_a_failure_leaves_none() {
    let (home, _model) = home_with_model("").await;
    home.run_with_input(&["chat"], "hello\n").await.success();
    let precious = home.write("precious.db", "keep me");
    says("cli-backup-exists").assert(&the_error(home.run(&["backup", "precious.db"]).await));
    assert_eq!(std::fs::read_to_string(precious).unwrap(), "keep me");
    says("cli-backup-failed").assert(&the_error(home.run(&["backup", "no/such/folder.db"]).await));
    assert!(!home.path("no").exists());
}

#[tokio::test]
async fn a_home_without_a_database_gives_no_empty_copy() {
    let home = Home::empty();
    says("cli-no-database").assert(&the_error(home.run(&["backup", "copy.db"]).await));
    assert!(!home.path("copy.db").exists());
}

#[tokio::test]
async fn a_backup_needs_none_of_the_services_secrets() {
    let (home, _model) = home_with_model("").await;
    home.run_with_input(&["chat"], "hello\n").await.success();
    home.configure("[channels.telegram]\ntoken = \"$NOT_SET\"");
    says("cli-backup-done").assert(&home.run(&["backup", "copy.db"]).await.success());
}
