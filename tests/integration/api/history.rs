//! Messages, items, checkpoints and files.

use super::*;

async fn checkpoints(session: &Session) -> Vec<Value> {
    let items = session.get("/items").await;
    items["data"].as_array().unwrap().iter().filter(|item| item["type"] == "checkpoint").cloned().collect()
}

async fn restore(session: &Session, checkpoint: &Value) -> Answer {
    session.post(&format!("/checkpoints/{}/restore", text(&checkpoint["checkpoint_id"])), json!({})).await
}

#[tokio::test]
async fn messages_are_paged_backwards() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    for word in ["a", "b", "c"] {
        session.say(word).await;
    }

    let newest = session.get("/messages?limit=4").await;
    assert_eq!(column(&newest["data"], "content"), ["b", "echo: b", "c", "echo: c"]);
    assert_eq!(newest["has_more"], true);
    let oldest = session.get(&format!("/messages?limit=2&before_id={}", text(&newest["next_cursor"]))).await;
    assert_eq!(column(&oldest["data"], "content"), ["a", "echo: a"]);
    assert_eq!((&oldest["has_more"], &oldest["next_cursor"]), (&json!(false), &Value::Null));
    refused(session.api.get(&session.path("/messages?before_id=msg_99")).await, 404, "CURSOR_NOT_FOUND");
}

#[tokio::test]
async fn items_put_a_checkpoint_after_each_turn() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    session.say("a").await;
    session.say("b").await;

    let first = session.get("/items?limit=3").await;
    assert_eq!((&first["object"], &first["has_more"]), (&json!("list"), &json!(true)));
    assert_eq!(column(&first["data"], "type"), ["message", "message", "checkpoint"]);
    let checkpoint = &first["data"][2];
    assert_eq!(checkpoint["id"], format!("checkpoint_{}", text(&checkpoint["checkpoint_id"])));
    assert_eq!((&checkpoint["workflow_id"], &checkpoint["status"]), (&json!("main"), &json!("completed")));
    let rest = session.get(&format!("/items?limit=3&after={}", text(&checkpoint["id"]))).await;
    assert_eq!((&rest["data"][0]["content"], &rest["has_more"]), (&json!("b"), &json!(false)));
}

#[tokio::test]
async fn a_restore_goes_back_and_can_be_undone() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    session.say("kept").await;
    session.say("regretted").await;
    let saved = checkpoints(&session).await;

    assert_eq!(restore(&session, &saved[0]).await.ok()["message_count"], 2);
    session.say("instead").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("regretted"));
    assert_eq!(session.contents().await, ["kept", "echo: kept", "instead", "echo: instead"]);
    restore(&session, &saved[1]).await.ok();
    assert_eq!(session.contents().await, ["kept", "echo: kept", "regretted", "echo: regretted"]);
}

#[tokio::test]
async fn a_checkpoint_is_restored_only_in_its_own_idle_thread() {
    let bot = Bot::start().await;
    let (session, other) = (Session::new(&bot).await, Session::new(&bot).await);
    session.say("mine").await;
    other.say("theirs").await;
    let checkpoint = &checkpoints(&session).await[0];

    refused(restore(&other, checkpoint).await, 404, "CHECKPOINT_NOT_FOUND");
    bot.model.chat(Reply::text("Working on it").stall());
    session.stream("Go").await.until("text_delta").await;
    refused(restore(&session, checkpoint).await, 409, "RESTORE_REFUSED");
}

#[tokio::test]
async fn a_sent_file_downloads_as_bare_bytes_from_its_own_session_only() {
    let bot = Bot::start().await;
    let (session, other) = (Session::new(&bot).await, Session::new(&bot).await);
    bot.model.chat(write_file("page.html")).chat(Reply::tool("send_file", json!({"path": "page.html"}))).chat("Here.");

    let file = &session.say("Make a page").await["files"][0];
    assert_eq!((&file["name"], &file["size"]), (&json!("page.html"), &json!(5)));
    let download = session.api.get(&text(&file["url"])).await;
    assert_eq!(download.text, "hello");
    assert_eq!(download.headers["content-type"], "application/octet-stream");
    refused(session.api.get(&text(&file["url"]).replace(&session.id, &other.id)).await, 404, "FILE_NOT_FOUND");
}
