//! Conversations by name, and their transcripts, threads and files.

use super::*;

/// Each line as its kind, with its buttons' labels.
fn outline(page: &Value) -> Vec<String> {
    let line = |line: &Value| [vec![text(&line["kind"])], column(&line["buttons"], "label")].concat().join(" ");
    page["data"].as_array().unwrap().iter().map(line).collect()
}

#[tokio::test]
async fn conversations_are_found_by_their_own_names_and_by_the_operators() {
    let bot = Bot::start().await;
    bot.chat.echo("hello").await;
    bot.group().ask(Post::mention("hello"), "echo:").await;
    bot.private(BOB).echo("hello").await;
    let rename = async |name: &str| {
        let path = format!("{CONSOLE}/conversations/{}/name", id_of(BOB));
        bot.api().put(&path, json!({"name": name})).await.with_status(204);
    };
    rename("财务 100%").await;

    for (filter, names) in [
        ("", &["财务 100%", "Team", "Ada"][..]),
        ("q=TEA&", &["Team"]),
        ("q=财务&", &["财务 100%"]),
        ("q=bob&channel=telegram&", &["财务 100%"]),
        ("q=%25&", &["财务 100%"]),
        ("q=424242&", &["Ada"]),
        ("channel=slack&", &[]),
    ] {
        assert_eq!(paged(&bot, &format!("conversations?{filter}"), "name").await, names, "{filter}");
    }
    rename(" ").await;
    assert_eq!(paged(&bot, "conversations?q=bob&", "name").await, ["Bob"]);
}

#[tokio::test]
async fn a_transcript_has_errors_and_open_buttons_in_their_places_on_every_page() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let route = format!("conversations/api:{}/transcript", session.id);
    session.say("/status").await;
    bot.model.chat(Reply::error(400, "no"));
    session.post("/chat", json!({"content": "Fail"})).await.with_status(502);
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    let asked = session.say("Ask me").await;

    let whole = outline(&get(&bot, &route).await);
    assert_eq!(whole, ["notice", "user", "error", "user", "answer", "notice Oslo Hangzhou"]);
    let (mut pieced, mut before) = (Vec::new(), String::new());
    loop {
        let page = get(&bot, &format!("{route}?limit=1{before}")).await;
        pieced = [outline(&page), pieced].concat();
        let Some(cursor) = page["next_cursor"].as_str() else { break };
        before = format!("&before_id={cursor}");
    }
    assert_eq!(pieced, whole);

    session.post("/press", json!({"action": asked["buttons"][1]["action"]})).await.ok();
    assert!(outline(&get(&bot, &route).await).iter().all(|line| !line.contains("Oslo")));
}

#[tokio::test]
async fn an_earlier_thread_keeps_its_own_errors_and_files() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let route = format!("conversations/api:{}", session.id);
    bot.model.chat(write_file("a.txt")).chat(write_file("b.txt")).chat(Reply::error(400, "no"));
    session.post("/chat", json!({"content": "First"})).await.with_status(502);
    for message in ["/new", "Second", "/new", "Third"] {
        session.say(message).await;
    }

    assert_eq!(paged(&bot, &format!("{route}/threads?"), "title").await, ["Second", "First"]);
    assert_eq!(outline(&get(&bot, &format!("{route}/transcript")).await), ["notice", "user", "answer"]);
    let first = text(&get(&bot, &format!("{route}/threads")).await["data"][1]["id"]);
    assert_eq!(outline(&get(&bot, &format!("{route}/transcript?thread={first}")).await).last().unwrap(), "error");
    assert_eq!(paged(&bot, &format!("{route}/files?thread={first}&"), "name").await, ["a.txt", "b.txt"]);
    assert!(paged(&bot, &format!("{route}/files?"), "name").await.is_empty());

    bot.chat.echo("hello").await;
    let elsewhere = format!("{CONSOLE}/conversations/{}/transcript?thread={first}", id_of(ADA));
    refused(bot.api().get(&elsewhere).await, 404, "THREAD_NOT_FOUND");
}

#[tokio::test]
async fn a_message_that_waits_behind_a_run_is_shown_as_queued() {
    let bot = Bot::start().await;
    let (session, barrier) = (Session::new(&bot).await, Barrier::new());
    bot.model.chat(Reply::text("Done").after(&barrier));
    let _first = session.stream("A long job").await;
    barrier.reached().await;
    let _second = session.stream("And then this").await;

    let details = get(&bot, &format!("conversations/api:{}", session.id)).await;
    assert_eq!((&details["running"], &details["queued"]), (&json!(true), &json!(["And then this"])));
}

#[tokio::test]
async fn a_messages_buttons_ask_first_where_a_cards_would() {
    let bot = Bot::with("[goals]\ncontinuations = 0").await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::tool("remember", json!({"fact": "Is vegetarian"}))).chat("Noted.");
    session.say("I eat no meat").await;
    let criteria = json!([{"met": false, "reason": "Too short."}]);
    bot.model.chat("Begun.").judge(Reply::json(json!({"criteria": criteria, "status": "not_yet", "progress": true})));
    session.say("/goal Write a book").await;

    for (command, questions) in [
        ("/goal", json!([null, "clear", "unattended"])),
        ("/schedule in 5h remind me to stretch", json!(["delete-schedule"])),
        ("/memory", json!(["delete-memory"])),
    ] {
        session.say(command).await;
        let lines = get(&bot, &format!("conversations/api:{}/transcript", session.id)).await["data"].take();
        let buttons = lines.as_array().unwrap().last().unwrap()["buttons"].as_array().unwrap();
        let asked: Value = buttons.iter().map(|button| button["question"].clone()).collect();
        assert_eq!(asked, questions, "{command}");
    }
}
