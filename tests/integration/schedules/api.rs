//! The routes, and schedules that are made in a session.

use super::*;

#[tokio::test]
async fn the_list_is_paged_and_filtered() {
    let bot = Bot::start().await;
    let first = add(&bot, &bot.chat, "every day 9am remind me to eat").await;
    add(&bot, &bot.chat, "every 2h count the stock").await;
    add(&bot, &bot.private(BOB), "in 5 days rest").await;
    let api = bot.api();
    assert_eq!(api.post(&format!("{first}/pause"), json!({})).await.ok()["state"], "paused");

    let tasks =
        |page: &Value| -> Value { page["data"].as_array().unwrap().iter().map(|it| it["task"].clone()).collect() };
    let page = api.get(&format!("{SCHEDULES}?limit=2")).await.ok();
    assert_eq!(tasks(&page), json!(["rest", "count the stock"]));
    for (query, expected) in [
        (format!("cursor={}", page["next_cursor"].as_str().unwrap()), json!(["eat"])),
        ("state=paused".to_owned(), json!(["eat"])),
        (format!("owner=telegram:{}", BOB.id), json!(["rest"])),
        (format!("conversation=telegram:{}&kind=prompt", ADA.id), json!(["count the stock"])),
    ] {
        assert_eq!(tasks(&api.get(&format!("{SCHEDULES}?{query}")).await.ok()), expected, "{query}");
    }
    for (rest, status) in [("?state=asleep", 422), ("?owner=%00", 422), ("?cursor=x", 404), ("/0123456789ab", 404)] {
        api.get(&format!("{SCHEDULES}{rest}")).await.with_status(status);
    }
}

#[tokio::test]
async fn a_run_is_started_by_hand_and_ends_with_its_schedule() {
    let (bot, held) = (Bot::start().await, Barrier::new());
    let (path, api) = (add(&bot, &bot.chat, "every 24h count the stock").await, bot.api());
    api.post(&format!("{path}/stop"), json!({})).await.with_status(409);
    bot.model.chat(Reply::text("Slow").after(&held));
    let before = api.post(&format!("{path}/run"), json!({})).await.with_status(202);
    held.reached().await;
    let during = api.get(&path).await.ok();
    assert!(during["running"] == true && during["next_run_at"] == before["next_run_at"], "{during}");

    api.delete(&path).await.with_status(204);
    bot.chat.expect(says("stopped").and("⏰ 1")).await;
    api.delete(&path).await.with_status(404);
}

#[tokio::test]
async fn a_session_hears_its_runs_as_events_and_takes_its_schedules_along() {
    let bot = Bot::start().await;
    let api = bot.api();
    let session = api.post("/api/v1/sessions", json!({})).await.ok();
    let session = format!("/api/v1/sessions/{}", session["id"].as_str().unwrap());
    api.post(&format!("{session}/chat"), json!({"content": "/schedule every 24h count the stock"})).await.ok();
    let mut events = Events::open(api.request("GET", &format!("{session}/chat/stream"))).await;
    make_due(&bot, &newest(&bot).await).await;
    while !events.read().await.unwrap().data.contains("echo: count the stock") {}

    assert_eq!(api.get("/api/v1/sessions").await.ok()["data"].as_array().unwrap().len(), 1);
    api.delete(&session).await.ok();
    assert_eq!(bot.home.count("schedules").await, 0);
}

#[tokio::test]
async fn a_session_fetches_the_files_of_its_runs_and_another_cannot() {
    let bot = Bot::start().await;
    let api = bot.api();
    let open = async || api.post("/api/v1/sessions", json!({})).await.ok()["id"].as_str().unwrap().to_owned();
    let (id, other) = (open().await, open().await);
    let session = format!("/api/v1/sessions/{id}");
    api.post(&format!("{session}/chat"), json!({"content": "/schedule every 24h count the stock"})).await.ok();
    let mut events = Events::open(api.request("GET", &format!("{session}/chat/stream"))).await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "stock.txt", "content": "12 maples"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "stock.txt"}))).chat("Counted.");
    make_due(&bot, &newest(&bot).await).await;
    let message = loop {
        let event = events.read().await.unwrap();
        if event.name == "message" && event.data.contains("Counted.") {
            break event.json;
        }
    };

    let url = message["files"][0]["url"].as_str().unwrap();
    assert_eq!(api.get(url).await.text, "12 maples");
    api.get(&url.replace(&id, &other)).await.with_status(404);
}

#[tokio::test]
async fn a_retry_under_its_key_runs_nothing_again() {
    let bot = Bot::start().await;
    let (path, api) = (add(&bot, &bot.chat, "every 24h count the stock").await, bot.api());
    let post =
        |action: &str| Answer::to(api.request("POST", &format!("{path}/{action}")).header("Idempotency-Key", "k"));
    post("stop").await.with_status(409);
    post("run").await.with_status(202);
    ended(&bot, &path, "succeeded").await;

    post("run").await.with_status(202);
    assert_eq!(post("pause").await.with_status(422)["detail"]["error"], "KEY_REUSED");
    in_time(async { while bot.home.count("turns").await > 0 {} }, || "every turn to end".to_owned()).await;
    assert_eq!((runs(&bot), &api.get(&path).await.ok()["state"]), (1, &json!("active")));
}
