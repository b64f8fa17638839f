//! `goalpost reload` and SIGHUP.

use super::the_error;
use crate::support::{mcp::Mcp, *};

async fn reload(bot: &Bot, settings: &str) -> String {
    bot.home.configure(settings);
    bot.home.run(&["reload"]).await.success()
}

async fn hold_run(bot: &Bot, chat: &Chat) -> Barrier {
    let barrier = Barrier::new();
    bot.model.chat(Reply::text("the held answer").after(&barrier));
    chat.say("slow");
    barrier.reached().await;
    barrier
}

#[tokio::test]
async fn sighup_lets_people_in_and_stops_the_work_of_those_shut_out() {
    let bot = Bot::start().await;
    let bob = bot.private(BOB);
    let _held = hold_run(&bot, &bob).await;
    bot.home.configure(&format!("[channels.telegram]\nallow = [{}]", STRANGER.id));
    bot.server().hang_up();
    bob.expect(says("access-ended")).await;
    bob.ask("hello?", says("pair-code")).await;
    bot.private(STRANGER).echo("let in").await;
}

#[tokio::test]
async fn limits_take_effect_while_a_run_goes_on() {
    let bot = Bot::with("[limits]\nconcurrent_runs = 1").await;
    let (held, bob) = (hold_run(&bot, &bot.chat).await, bot.private(BOB));
    bob.say("waiting");
    bob.ask("/status", says("status-waiting")).await;
    says("cli-reloaded").assert(&reload(&bot, "[limits]\nconcurrent_runs = 2\nmessage_chars = 10").await);
    bob.expect("echo: waiting").await;
    bob.ask("x".repeat(11), says("too-long")).await;
    held.release();
    bot.chat.expect("the held answer").await;
}

#[tokio::test]
async fn the_next_run_has_the_new_tools_and_the_new_model() {
    let (bot, other) = (Bot::start().await, Model::start().await);
    let has_calculator = |model: &Model| model.last(Purpose::Chat).tools.iter().any(|tool| tool == "calculator");
    bot.chat.echo("one").await;
    assert!(has_calculator(&bot.model));
    reload(&bot, "[tools]\ndisabled = ['calculator']").await;
    bot.chat.echo("two").await;
    assert!(!has_calculator(&bot.model));
    reload(&bot, &other.settings()).await;
    bot.chat.echo("three").await;
    assert_eq!(other.last(Purpose::Chat).texts("user"), ["one", "two", "three"]);
}

#[tokio::test]
async fn a_bad_file_leaves_the_old_settings_in_force() {
    let bot = Bot::start().await;
    let good = std::fs::read_to_string(bot.home.path("goalpost.toml")).unwrap();
    // The first is found by the command, and the second only by the server.
    for (mistake, reason) in [("queu = 1", "did you mean"), ("[tools]\nask = ['shel']", "shel")] {
        bot.home.write("goalpost.toml", format!("{good}\n[limits]\nmessage_chars = 1\n{mistake}"));
        says("cli-reload-failed").and(reason).assert(&the_error(bot.home.run(&["reload"]).await));
        let refusal = bot.api().post("/api/reload", json!({})).await.with_status(422);
        assert_eq!(refusal["detail"]["error"], "BAD_SETTINGS");
        bot.server().hang_up();
        bot.server().logged(Matcher::from("were not reloaded").and(reason)).await;
        bot.chat.echo("as before").await;
    }
}

#[tokio::test]
async fn keys_that_need_a_restart_are_named_and_keep_their_values() {
    let bot = Bot::start().await;
    let moved = format!("[server]\ndrain = '1s'\n[channels.telegram]\napi_url = '{}'", dead_url());
    let said = reload(&bot, &format!("{moved}\nallow = [{}]", STRANGER.id)).await;
    says("cli-reloaded-but").and("server.drain, channels.telegram.api_url").assert(&said);
    bot.private(STRANGER).echo("let in, by the old address").await;
    let again = bot.api().post("/api/reload", json!({})).await.ok();
    assert_eq!(again["needs_restart"], json!(["server.drain", "channels.telegram.api_url"]));
}

#[tokio::test]
async fn an_mcp_server_stays_connected_through_a_reload_of_something_else() {
    let server = Mcp::with(&["define"]).await;
    let bot = Bot::with(&server.settings("words")).await;
    bot.chat.echo("before").await;
    reload(&bot, "[limits]\nqueue = 7\n[channels.telegram]\nallow = ['*']").await;
    bot.chat.echo("after").await;
    assert!(bot.model.last(Purpose::Chat).tools.iter().any(|tool| tool == "words__define"));
    assert_eq!(server.asked("initialize").len(), 1);
}

#[tokio::test]
async fn without_a_server_there_is_nothing_to_reload() {
    says("cli-reload-no-server").assert(&the_error(Home::empty().run(&["reload"]).await));
}
