//! `Idempotency-Key`.

use super::*;

fn keyed(request: RequestBuilder) -> RequestBuilder {
    request.header("idempotency-key", "order-17")
}

fn hello(session: &Session) -> RequestBuilder {
    keyed(session.posting("/chat", json!({"content": "hello"})))
}

#[tokio::test]
async fn a_retry_gets_the_first_reply_even_after_a_restart() {
    let mut bot = Bot::start().await;
    let mut session = Session::new(&bot).await;
    let first = Answer::to(hello(&session)).await.ok();
    session.say("something later").await;
    bot.restart().await;
    session.api = bot.api();

    assert_eq!(Answer::to(hello(&session)).await.ok(), first);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}

#[tokio::test]
async fn a_retry_joins_the_run_that_is_under_way() {
    let bot = Bot::start().await;
    let (session, midway) = (Session::new(&bot).await, Barrier::new());
    let streamed = || Events::open(keyed(session.posting("/chat", json!({"content": "hello", "stream": true}))));
    bot.model.chat(Reply::text("Only").hold(&midway).then(" once."));
    streamed().await.until("text_delta").await;

    let mut retry = streamed().await;
    retry.until("started").await;
    midway.release();
    assert_eq!(retry.until("message").await.json["content"], "Only once.");
    assert_eq!(retry.all().await.last().unwrap().name, "done");
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}

#[tokio::test]
async fn another_message_under_a_used_key_is_refused_every_time() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let first = Answer::to(hello(&session)).await.ok();
    for _ in 0..2 {
        refused(Answer::to(keyed(session.posting("/chat", json!({"content": "goodbye"})))).await, 422, "KEY_REUSED");
    }
    assert_eq!(Answer::to(hello(&session)).await.ok(), first);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}

#[tokio::test]
async fn a_key_is_scoped_to_its_session() {
    let bot = Bot::start().await;
    for _ in 0..2 {
        assert_eq!(Answer::to(hello(&Session::new(&bot).await)).await.ok()["content"], "echo: hello");
    }
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}

#[tokio::test]
async fn a_retry_whose_events_are_gone_says_so_and_runs_nothing() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    Answer::to(hello(&session)).await.ok();
    bot.home.sql("DELETE FROM events").await;

    refused(Answer::to(hello(&session)).await, 409, "RESULT_GONE");
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}

#[tokio::test]
async fn a_retry_makes_no_second_session() {
    let bot = Bot::start().await;
    let create = || Answer::to(keyed(bot.api().request("POST", SESSIONS)));

    let (first, second) = tokio::join!(create(), create());
    assert_eq!(first.with_status(201)["id"], second.with_status(201)["id"]);
    let other = keyed(bot.api().request("POST", SESSIONS)).json(&json!({"metadata": {"team": "red"}}));
    refused(Answer::to(other).await, 422, "KEY_REUSED");
    assert_eq!(column(&bot.api().get(SESSIONS).await.ok()["data"], "id").len(), 1);
}

#[tokio::test]
async fn a_retried_decision_is_no_conflict() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    let path = format!("/approvals/{}/approve", session.pause_for_approval(&bot, "a.txt").await);

    for _ in 0..2 {
        assert_eq!(Answer::to(keyed(session.posting(&path, json!({})))).await.ok()["status"], "approved");
    }
    let another = session.posting(&path, json!({})).header("idempotency-key", "order-18");
    refused(Answer::to(another).await, 409, "APPROVAL_NOT_PENDING");
}

#[tokio::test]
async fn a_notification_reaches_a_known_chat_once() {
    let bot = Bot::start().await;
    let body = json!({"conversation": format!("telegram:{}", ADA.id), "text": "Build <7> is **green**"});
    let notify = || Answer::to(keyed(bot.api().request("POST", "/api/v1/notify").json(&body)));
    refused(notify().await, 404, "CHAT_NOT_FOUND");
    bot.chat.echo("hello").await;

    notify().await.with_status(202);
    notify().await.with_status(202);
    let other = json!({"conversation": body["conversation"], "text": "Build <8> is red"});
    refused(Answer::to(keyed(bot.api().request("POST", "/api/v1/notify").json(&other))).await, 422, "KEY_REUSED");
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count(exactly("Build <7> is **green**")), 1);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}
