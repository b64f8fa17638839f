//! `/health`, `/ready` and `/metrics`.

use super::*;

#[track_caller]
fn sample(metrics: &str, series: &str) -> f64 {
    let value = metrics.lines().find_map(|line| line.strip_prefix(series)?.strip_prefix(' '));
    value.unwrap_or_else(|| panic!("no {series} in:\n{metrics}")).parse().unwrap()
}

#[tokio::test]
async fn a_channel_that_hears_nothing_is_not_ready() {
    let mut bot = Bot::prepare(Channel::Telegram, "[channels.telegram]\npoll_timeout = \"1s\"").await;
    let poll = bot.telegram.faults.on("getUpdates").always().hold_before();
    bot.serve().await;
    poll.reached().await;
    let api = bot.api();

    assert_eq!(api.get("/health").await.ok(), json!({"status": "ok"}));
    let deaf = api.get("/ready").await.with_status(503);
    assert_eq!(deaf, json!({"status": "not_ready", "database": true, "channels": {"telegram": false}}));
    poll.release();
    assert_eq!(eventually(&api, "/ready", |answer| answer.status == 200).await.json["channels"]["telegram"], true);
}

#[tokio::test]
async fn a_draining_server_says_so_finishes_its_runs_and_ends_its_streams() {
    let mut bot = Bot::start().await;
    let (session, midway) = (Session::new(&bot).await, Barrier::new());
    bot.model.chat(Reply::text("Almost").hold(&midway).then(" there."));
    let (watcher, mut run) = (session.follow().await, session.stream("Go").await);
    run.until("text_delta").await;

    bot.server().terminate();
    eventually(&session.api, "/health", |answer| answer.json == json!({"status": "draining"})).await;
    assert_eq!(session.api.get("/ready").await.with_status(503)["status"], "draining");
    if !bot.home.is_postgres() {
        refused(session.post("/chat", json!({"content": "One more"})).await, 503, "SHUTTING_DOWN");
    }
    midway.release();
    assert_eq!(run.until("message").await.json["content"], "Almost there.");
    assert_eq!(watcher.all().await.last().unwrap().json["error_code"], "SHUTTING_DOWN");
    bot.server_mut().finish().await.success();
}

#[tokio::test]
async fn metrics_show_turns_tools_errors_and_backlogs() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    bot.chat.echo("hello").await;
    bot.model.chat(Reply::error(400, "no"));
    session.post("/chat", json!({"content": "Fail"})).await.with_status(502);
    park(&bot, "Stuck").await;
    bot.model.chat(Reply::text("Working on it").stall());
    session.stream("Go").await.until("text_delta").await;
    session.stream("Next").await;

    let metrics = session.api.get("/metrics").await.text;
    assert_eq!(sample(&metrics, "goalpost_queue_depth"), 2.0);
    assert_eq!(sample(&metrics, "goalpost_parked_replies"), 1.0);
    assert_eq!(sample(&metrics, r#"goalpost_errors_total{code="LLM_ERROR"}"#), 1.0);
    assert_eq!(sample(&metrics, r#"goalpost_tool_seconds_count{tool="calculator"}"#), 1.0);
    assert!(sample(&metrics, r#"goalpost_tokens_total{kind="prompt"}"#) >= 20.0);
    assert!(sample(&metrics, "goalpost_response_seconds_count") >= 1.0);
    let last_poll = sample(&metrics, r#"goalpost_channel_last_poll_timestamp_seconds{channel="telegram"}"#);
    assert!((chrono::Utc::now().timestamp() as f64 - last_poll).abs() < 120.0, "{last_poll}");
}
