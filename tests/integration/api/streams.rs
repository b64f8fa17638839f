//! Following a session over SSE.

use super::*;

#[tokio::test]
async fn a_reader_that_hung_up_resumes_where_it_left_off() {
    let bot = Bot::start().await;
    let (session, midway) = (Session::new(&bot).await, Barrier::new());
    bot.model.chat(Reply::text("First half").hold(&midway).then(", second half."));
    let started = session.stream("Go").await.until("started").await;
    midway.release();

    let mut resumed = session.replay(started.id.as_deref().unwrap()).await;
    assert_eq!(resumed.until("message").await.json["content"], "First half, second half.");
    resumed.until("done").await;
    assert!(resumed.seen.iter().all(|event| event.name != "started"), "{:#?}", resumed.seen);
}

#[tokio::test]
async fn a_long_replay_has_every_event_in_order_and_then_goes_live() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    for number in 0..20 {
        session.say(&format!("message {number}")).await;
    }

    let mut events = session.replay("0").await;
    session.say("live").await;
    while events.until("message").await.json["content"] != "echo: live" {}
    let ids: Vec<usize> = events.seen.iter().filter_map(|event| event.id.as_ref()?.parse().ok()).collect();
    assert_eq!(ids, (1..=62).collect::<Vec<_>>());
}

#[tokio::test]
async fn stored_events_keep_their_place_among_the_deltas() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::text("Let me see.").then_tool("calculator", json!({"expression": "6*7"}))).chat("It is 42.");

    let events = session.stream("Work it out").await.all().await;
    let place = |name| events.iter().position(|event| event.name == name).unwrap();
    assert_eq!(deltas(&events[..place("tool_call")]).concat(), "Let me see.");
    assert_eq!(deltas(&events[place("tool_result")..place("message")]).concat(), "\n\nIt is 42.");
    assert_eq!(events[place("message")].json["content"], "Let me see.\n\nIt is 42.");
    let (call, result) =
        (&events[place("tool_call")].json["tool_call"], &events[place("tool_result")].json["tool_result"]);
    assert_eq!(*result, json!({"tool_call_id": call["id"], "name": "calculator", "result": "42", "success": true}));
}

#[tokio::test]
async fn each_request_reads_only_its_own_events() {
    let bot = Bot::start().await;
    let (session, midway) = (Session::new(&bot).await, Barrier::new());
    bot.model.chat(Reply::text("Slow answer").hold(&midway));
    let mut slow = session.stream("first").await;
    slow.until("text_delta").await;
    let queued = session.stream("second").await;
    session.say("/status").await;
    midway.release();

    for (stream, answer) in [(slow, "Slow answer"), (queued, "echo: second")] {
        let events = stream.all().await;
        assert_eq!(deltas(&events).concat(), answer);
        assert_eq!(events.iter().filter(|event| event.name == "message").count(), 1, "{events:#?}");
    }
}

#[tokio::test]
async fn a_failed_turn_streams_an_error_and_then_done() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::error(400, json!({"error": {"message": "the provider's own words"}})));

    let mut stream = session.stream("Go").await;
    assert_eq!(stream.until("error").await.json["error_code"], "LLM_ERROR");
    assert_eq!(stream.until("done").await.json["finish_reason"], "error");
    assert!(stream.all().await.iter().all(|event| !event.data.contains("own words")));
}

#[tokio::test]
async fn an_event_that_the_bus_never_announced_still_arrives() {
    let bot = Bot::start().await;
    let mut events = Session::new(&bot).await.follow().await;

    // What another replica leaves behind when there is no NATS.
    let step = json!([{"number": 1, "request": "api:elsewhere", "at": 1, "kind": "started"}]);
    let now = chrono::Utc::now().timestamp_millis();
    bot.home.sql(&format!("INSERT INTO events SELECT id, 1, {now}, '{step}', '' FROM conversations")).await;
    bot.home.sql(r#"UPDATE conversations SET state = REPLACE(state, '"last_event":0', '"last_event":1')"#).await;
    assert_eq!(events.until("started").await.json["request_id"], "api:elsewhere");
}

#[tokio::test]
async fn a_reader_that_falls_behind_gets_a_beginning_and_then_the_whole_answer() {
    let bot = Bot::start().await;
    // Every event repeats the session's id and the key, so long ones overfill the sockets' buffers with few deltas.
    let session = Session { api: bot.api(), id: format!("a:b:{}", "c".repeat(196)) };
    session.say("hello").await;
    let words: Vec<_> = (0..12_000).map(|number| format!("{number},")).collect();
    bot.model.chat(Reply::deltas(&words.iter().map(String::as_str).collect::<Vec<_>>()));

    let mut unread = session.follow().await;
    Answer::to(session.posting("/chat", json!({"content": "Count"})).header("idempotency-key", "k".repeat(255)))
        .await
        .ok();
    assert!(unread.until("message").await.json["content"] == words.concat());
    let beginning = deltas(&unread.seen).concat();
    assert!(words.concat().starts_with(&beginning));
    assert!(beginning.len() < words.concat().len(), "the reader never fell behind");
}
