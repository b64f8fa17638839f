//! `serve`, from its start to its exit.

use super::{home_with_model, sqlite_home, the_error};
use crate::support::*;

#[tokio::test]
async fn serve_prints_one_line_and_calls_no_model() {
    let (home, model) = home_with_model("").await;
    home.env("LANG", "zh_CN.UTF-8");
    let mut server = home.serve().await;
    assert_eq!(server.api().get("/health").await.ok(), json!({"status": "ok"}));
    server.terminate();
    assert_eq!(server.finish().await.success(), format!("listening on {}\n", server.url));
    assert!(model.calls_to("*").is_empty());
}

#[tokio::test]
async fn a_taken_port_is_refused_before_any_poll() {
    let taken = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let address = taken.local_addr().unwrap().to_string();
    let bot = Bot::prepare(Channel::Telegram, &format!("[server]\nlisten = \"{address}\"")).await;
    says("cli-port-taken").and(address).assert(&the_error(bot.home.run(&["serve"]).await));
    assert!(bot.telegram.calls_to("*").is_empty());
}

#[tokio::test]
async fn a_second_serve_is_refused_and_the_first_goes_on() {
    let (home, _model) = sqlite_home().await;
    let mut first = home.serve().await;
    says("cli-home-busy").assert(&the_error(home.run(&["serve"]).await));
    assert_eq!(home.run(&["send", "still there?"]).await.success(), "echo: still there?\n");

    first.kill().await;
    let _second = home.serve().await;
    assert_eq!(home.run(&["send", "back"]).await.success(), "echo: back\n");
}

#[tokio::test]
async fn a_token_that_is_rejected_at_start_is_one_error() {
    for (channel, name) in [(Channel::Telegram, "telegram"), (Channel::Discord, "discord")] {
        let bot =
            Bot::prepare(channel, &format!("[channels.{name}]\ntoken = \"7000001:wrong-token-0123456789\"")).await;
        let output = bot.home.run(&["serve"]).await;
        assert!(!output.stderr.contains("wrong-token"), "{output:?}");
        let error = the_error(output).to_lowercase();
        assert!(error.contains(name) && error.contains("token"), "{error}");
    }
}

#[tokio::test]
async fn a_token_that_is_revoked_later_stops_only_its_channel() {
    let bot = Bot::with("[channels.telegram]\npoll_timeout = 1").await;
    bot.chat.echo("before").await;
    let refusal = json!({"ok": false, "error_code": 401, "description": "Unauthorized"});
    bot.telegram.faults.on("getUpdates").always().answer(401, refusal);
    bot.server().logged("this channel is off").await;
    bot.api().get("/ready").await.with_status(503);
    assert_eq!(bot.home.run(&["send", "after"]).await.success(), "echo: after\n");
}

#[tokio::test]
async fn a_missing_intent_stops_only_its_channel() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&bot.discord.settings());
    bot.discord.refuse_identify(Some(4014));
    bot.serve().await;
    assert!(bot.server().logged("this channel is off").await.contains("Message Content"));
    bot.chat.echo("Telegram goes on").await;
    bot.api().get("/ready").await.with_status(503);
}

#[tokio::test]
async fn an_unreachable_model_is_logged_with_its_fix_and_serve_goes_on() {
    let url = dead_url();
    let (home, _model) = home_with_model(&format!("[model]\nbase_url = \"{url}/v1\"")).await;
    let server = home.serve().await;
    let warning = server.logged(says("cli-unreachable")).await;
    assert!(warning.contains(url.trim_start_matches("http://")) && warning.contains("[model] base_url"), "{warning}");
    server.api().get("/health").await.ok();
}

#[tokio::test]
async fn a_database_from_a_newer_version_is_refused_untouched() {
    let (home, _model) = sqlite_home().await;
    home.run_with_input(&["chat"], "remember me\n").await.success();
    home.sql(
        "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
         VALUES (9999, 'from the future', 1, x'00', 0)",
    )
    .await;
    let before = std::fs::read(home.path("goalpost.db")).unwrap();
    for arguments in [&["serve"][..], &["chat"], &["outbox", "list"], &["backup", "copy.db"]] {
        let error = the_error(home.run(arguments).await);
        assert!(error.contains("newer goalpost") && error.contains("upgrade"), "{error}");
    }
    assert!(std::fs::read(home.path("goalpost.db")).unwrap() == before);
    assert_eq!(home.path("goalpost.db-wal").metadata().map_or(0, |log| log.len()), 0);
}

#[tokio::test]
async fn a_file_that_is_no_database_is_refused_untouched() {
    let (home, _model) = sqlite_home().await;
    let path = home.write("goalpost.db", "somebody's notes ".repeat(100));
    Matcher::from("goalpost.db").and("not a database").assert(&the_error(home.run(&["serve"]).await));
    assert_eq!(std::fs::read_to_string(path).unwrap(), "somebody's notes ".repeat(100));
}

#[tokio::test]
async fn sigterm_lets_a_running_turn_finish_and_delivers_its_answer() {
    let (mut bot, barrier) = (Bot::start().await, Barrier::new());
    bot.model.chat(Reply::text("Finished in time.").after(&barrier));
    bot.chat.say("take your time");
    barrier.reached().await;
    bot.server().terminate();
    bot.server().logged("draining").await;
    assert_eq!(bot.api().get("/health").await.json["status"], "draining");
    barrier.release();
    bot.server_mut().finish().await.success();
    assert_eq!(bot.chat.finals(), ["Finished in time."]);
    assert_eq!(bot.home.count("outbox").await + bot.home.count("replicas").await, 0);
}

#[tokio::test]
async fn a_turn_that_outlasts_the_drain_goes_on_after_the_next_start() {
    for (drain, signals) in [("100ms", 1), ("1h", 2)] {
        let (mut bot, barrier) = (Bot::with(&format!("[server]\ndrain = \"{drain}\"")).await, Barrier::new());
        bot.model.chat(Reply::text("never sent").after(&barrier));
        bot.chat.say("a long job");
        barrier.reached().await;
        for _ in 0..signals {
            bot.server().terminate();
            bot.server().logged("draining").await;
        }
        bot.server_mut().finish().await.success();
        assert!(bot.chat.texts().is_empty());
        bot.serve().await;
        bot.chat.expect("echo: a long job").await;
    }
}

#[tokio::test]
async fn a_json_log_holds_nothing_but_json() {
    let mut bot = Bot::with("[log]\nformat = \"json\"\n[channels.telegram]\nadmins = []").await;
    bot.chat.echo("hello").await;
    bot.server().terminate();
    let log = bot.server_mut().finish().await.stderr;
    let lines: Vec<Value> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
    assert!(lines.iter().all(|line| line["level"].is_string() && line["timestamp"].is_string()), "{log}");
    assert!(
        lines.iter().any(|line| says("cli-admin-code").matches(line["message"].as_str().unwrap_or_default())),
        "{log}"
    );
}

#[tokio::test]
async fn response_times_are_scraped_as_a_histogram() {
    let bot = Bot::start().await;
    bot.chat.echo("one").await;
    bot.chat.echo("two").await;
    let metrics = bot.api().get("/metrics").await.text;
    assert!(metrics.contains("goalpost_response_seconds_bucket{le=\"0.25\"}"), "{metrics}");
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_has_one_listener_which_hands_over_when_frozen_or_stopped() {
    let (postgres, telegram, model) = (Postgres::start().await, Telegram::start().await, Model::start().await);
    let home = Home::on_postgres(&postgres.url, &[&telegram.settings(), &model.settings()]).await;
    let (first, chat) = (home.serve().await, telegram.private(ADA));
    chat.echo("to the first").await;
    let mut second = home.serve().await;
    second.logged("standing by").await;
    second.api().get("/ready").await.ok();

    first.freeze();
    second.logged("taking over").await;
    chat.echo("to the second").await;
    first.thaw();
    first.logged("standing down").await;
    first.logged("standing by").await;

    second.terminate();
    second.finish().await.success();
    assert_eq!(home.count("replicas").await, 1);
    chat.echo("to the first again").await;
    assert_eq!(model.asked(Purpose::Chat).len(), 3);
}
