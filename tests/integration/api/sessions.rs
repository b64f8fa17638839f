//! Making, naming, listing, ending and deleting sessions.

use super::*;

#[tokio::test]
async fn a_session_keeps_what_it_was_made_with() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let made = json!({"config": {"approval_mode": "auto"}, "system_prompt": "Be terse.", "metadata": {"ticket": 7}});
    let session = Session::with(&bot, made).await;
    bot.model.chat(write_file("a.txt")).chat("Written.");

    assert_eq!(session.say("Write it").await["content"], "Written.");
    assert!(bot.model.last(Purpose::Chat).system.contains("Be terse."));
    let read = session.get("").await;
    assert_eq!(
        (&read["status"], &read["agent_id"], &read["message_count"]),
        (&json!("active"), &json!("main"), &json!(4))
    );
    assert_eq!((&read["config"], &read["metadata"]), (&json!({"approval_mode": "auto"}), &json!({"ticket": 7})));
}

#[tokio::test]
async fn what_a_session_cannot_hold_is_refused() {
    let bot = Bot::start().await;
    let api = bot.api();
    let deep = (0..40).fold(json!(1), |inner, _| json!([inner]));

    assert!(refused(api.post(SESSIONS, json!({"agent_id": "nobody"})).await, 404, "AGENT_NOT_FOUND").contains("main"));
    for metadata in [json!({"deep": deep}), json!({"long": "x".repeat(20_000)})] {
        refused(api.post(SESSIONS, json!({"metadata": metadata})).await, 422, "INVALID_REQUEST");
    }
    assert_eq!(api.get(SESSIONS).await.ok()["data"], json!([]));
}

#[tokio::test]
async fn a_name_makes_its_session_and_other_unknown_ids_do_not() {
    let bot = Bot::start().await;
    let named = |id: &str| Session { api: bot.api(), id: id.to_owned() };

    named("main:cli:ada@example.test").say("My word is maple").await;
    named("main:cli:ada@example.test").say("And?").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
    for id in ["0b8f3c1e-7d4a-4e0b-9c55-2f6a1d9e8b70", "two:parts", "a::c", "a:b:%00", "a:b:%FF"] {
        named(id).post("/chat", json!({"content": "hi"})).await.with_status(404);
    }
    assert_eq!(column(&bot.api().get(SESSIONS).await.ok()["data"], "id"), ["main:cli:ada@example.test"]);
}

#[tokio::test]
async fn pages_hold_every_session_once_and_nothing_else() {
    let bot = Bot::start().await;
    bot.chat.echo("not a session").await;
    let mut ids = Vec::new();
    for number in 0..8 {
        let session = Session::new(&bot).await;
        if (3..6).contains(&number) {
            session.api.delete(&session.path("")).await.with_status(204);
        } else {
            ids.push(session.id);
        }
    }

    let mut page = bot.api().get(&format!("{SESSIONS}/?limit=2")).await.ok();
    let mut listed = column(&page["data"], "id");
    while page["has_more"] == true {
        page = bot.api().get(&format!("{SESSIONS}?limit=2&cursor={}", text(&page["next_cursor"]))).await.ok();
        listed.extend(column(&page["data"], "id"));
    }
    assert_eq!(page["data"].as_array().unwrap().len(), 1);
    ids.sort();
    listed.sort();
    assert_eq!(listed, ids);
}

#[tokio::test]
async fn ending_a_session_stops_its_run_and_leaves_it_readable() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::text("Working on it").stall());
    let mut run = session.stream("Go").await;
    run.until("text_delta").await;

    assert_eq!(session.post("/end", json!({})).await.ok()["status"], "ended");
    assert_eq!(run.until("done").await.json["finish_reason"], "cancelled");
    refused(session.post("/chat", json!({"content": "More"})).await, 410, "SESSION_NOT_ACTIVE");
    assert_eq!(session.contents().await[0], "Go");
}

#[tokio::test]
async fn a_deleted_session_is_gone_and_its_name_starts_afresh() {
    let bot = Bot::start().await;
    let session = Session { api: bot.api(), id: "main:cli:notes".to_owned() };
    session.say("My word is maple").await;
    let mut watcher = session.follow().await;

    session.api.delete(&session.path("")).await.with_status(204);
    assert_eq!(watcher.until("error").await.json["error_code"], "SESSION_NOT_FOUND");
    refused(session.api.get(&session.path("/messages")).await, 404, "SESSION_NOT_FOUND");
    for table in ["messages WHERE body", "events WHERE body", "conversations WHERE state"] {
        assert_eq!(bot.home.count(&format!("{table} LIKE '%maple%'")).await, 0, "{table}");
    }
    session.say("Again").await;
    assert_eq!(session.contents().await, ["Again", "echo: Again"]);
}

#[tokio::test]
async fn commands_answer_in_the_language_that_the_client_prefers() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;

    for (wishes, is_chinese) in [("fr, zh-TW;q=0.9, en;q=0.5", true), ("zh;q=0.2, en-GB", false)] {
        let request = session.posting("/chat", json!({"content": "/help"})).header("accept-language", wishes);
        let help = text(&Answer::to(request).await.ok()["content"]);
        assert!(help.contains("/goal from-chat") && help.contains("目标") == is_chinese, "{wishes}: {help}");
    }
    assert!(bot.model.asked(Purpose::Chat).is_empty());
}

#[tokio::test]
async fn each_session_keeps_the_language_that_it_was_written_in() {
    let bot = Bot::start().await;
    let (chinese, english) = (Session::new(&bot).await, Session::new(&bot).await);
    let helps_in_chinese = async |session: &Session| {
        text(&Answer::to(session.posting("/chat", json!({"content": "/help"}))).await.ok()["content"]).contains("目标")
    };
    chinese.say("你好").await;
    assert!(!helps_in_chinese(&english).await);
    english.say("Hello").await;
    assert!(helps_in_chinese(&chinese).await && helps_in_chinese(&chinese).await);
    chinese.say("In English now").await;
    assert!(!helps_in_chinese(&chinese).await);
}
