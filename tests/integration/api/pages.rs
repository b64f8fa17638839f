//! Lists follow the current line, and read only what they show: a record that they must not touch is made unreadable.

use super::*;

async fn session_after(bot: &Bot, messages: &[&str]) -> Session {
    let session = Session::new(bot).await;
    for message in messages {
        session.say(message).await;
    }
    session
}

/// Every item, read `limit` at a time: a message as its text, a checkpoint as its number.
async fn items(session: &Session, limit: usize) -> String {
    let (mut names, mut after) = (Vec::new(), String::new());
    loop {
        let page = session.get(&format!("/items?limit={limit}{after}")).await;
        for item in page["data"].as_array().unwrap() {
            let id = text(&item["id"]);
            names.push(item["content"].as_str().or(id.rsplit('-').next()).unwrap().replace("echo: ", "+"));
            after = format!("&after={id}");
        }
        assert!(names.len() < 50, "the pages go round: {names:?}");
        if page["has_more"] == false {
            return names.join(" ");
        }
    }
}

/// Every item of a list that has a `next_cursor`, read one at a time.
async fn one_by_one(api: &Api, path: &str) -> Value {
    let (mut all, mut cursor) = (Vec::new(), None::<String>);
    loop {
        let query: Vec<_> = cursor.iter().map(|cursor| ("cursor", cursor)).collect();
        let page = Answer::to(api.request("GET", &format!("{path}?limit=1")).query(&query)).await.ok();
        assert_eq!(page["data"].as_array().unwrap().len(), 1, "{page}");
        all.push(page["data"][0].clone());
        assert!(all.len() < 50, "the pages go round: {all:?}");
        cursor = page["next_cursor"].as_str().map(str::to_owned);
        if cursor.is_none() {
            return Value::from(all);
        }
    }
}

#[tokio::test]
async fn items_follow_a_line_with_several_forks_at_every_page_size() {
    let bot = Bot::start().await;
    let session = session_after(&bot, &["a", "b", "/restore 1", "c", "d", "/restore 3", "e"]).await;

    for limit in [1, 2, 3, 50] {
        assert_eq!(items(&session, limit).await, "a +a 1 2 c +c 3 4 e +e 5", "{limit} at a time");
    }
    assert_eq!(column(&session.get("/messages?limit=3").await["data"], "content"), ["echo: c", "e", "echo: e"]);
    for gone in ["msg_3", "msg_0", "msg_11", "msg_9223372036854775807", "checkpoint_1"] {
        refused(session.api.get(&session.path(&format!("/items?after={gone}"))).await, 404, "CURSOR_NOT_FOUND");
    }
    refused(session.api.get(&session.path("/messages?before_id=msg_11")).await, 404, "CURSOR_NOT_FOUND");
}

#[tokio::test]
async fn checkpoints_of_the_first_release_keep_their_places() {
    let bot = Bot::start().await;
    let session = session_after(&bot, &["a", "b"]).await;
    bot.home.sql("UPDATE checkpoints SET body = replace(body, '\"last_seq\"', '\"unknown\"')").await;

    assert_eq!(items(&session, 1).await, "a +a 1 b +b 2");
}

#[tokio::test]
async fn the_message_count_is_that_of_the_current_line() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let steps = [("a", 2), ("/retry", 2), ("/retry", 2), ("b", 4), ("/retry", 4), ("/restore 1", 2), ("c", 4)];
    for (said, count) in steps.into_iter().chain([("/restore 5", 4), ("d", 6)]) {
        session.say(said).await;
        assert_eq!(session.get("").await["message_count"], count, "after {said}");
        assert_eq!(session.contents().await.len(), count, "after {said}");
    }
}

#[tokio::test]
async fn a_page_of_items_reads_nothing_far_from_it() {
    let bot = Bot::start().await;
    let session = session_after(&bot, &["a", "b", "c", "d"]).await;
    bot.home.sql("UPDATE messages SET body = 'unreadable' WHERE seq > 4").await;
    bot.home.sql("UPDATE checkpoints SET body = 'unreadable' WHERE number = 4").await;

    assert_eq!(column(&session.get("/items?limit=1").await["data"], "content"), ["a"]);
    assert_eq!(column(&session.get("/items?limit=1&after=msg_1").await["data"], "content"), ["echo: a"]);
}

#[tokio::test]
async fn tool_calls_and_metrics_read_neither_the_talk_nor_the_events() {
    let bot = Bot::start().await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("42.");
    let session = session_after(&bot, &["Multiply", "a", "b", "c", "d", "e", "f", "g", "h", "/status"]).await;
    bot.home.sql("UPDATE messages SET body = 'unreadable' WHERE seq IN (1, 4)").await;
    bot.home.sql("UPDATE events SET body = 'unreadable'").await;

    assert_eq!(column(&session.get("/tool-calls").await["tool_calls"], "status"), ["completed"]);
    let metrics = session.get("/metrics").await;
    assert_eq!(metrics["response_times"]["count"], 9);
    assert_eq!(metrics["tool_times"]["calculator"]["count"], 1);
}

#[tokio::test]
async fn a_pending_approval_is_found_without_reading_old_ones() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    let mut decided = Vec::new();
    for file in ["a.txt", "b.txt"] {
        decided.push(session.pause_for_approval(&bot, file).await);
        session.say("/reject").await;
    }
    bot.home.sql(&format!("UPDATE approvals SET body = 'unreadable' WHERE id = '{}'", decided[0])).await;

    let id = session.pause_for_approval(&bot, "c.txt").await;
    assert_eq!(column(&session.get("/approvals").await["approvals"], "id"), [id.as_str()]);
    let details = session.api.get(&format!("/api/v1/console/conversations/api:{}", session.id)).await.ok();
    assert_eq!(column(&details["approvals"], "id"), [id.as_str()]);
    refused(session.post("/approvals/%00/approve", json!({})).await, 404, "APPROVAL_NOT_FOUND");
    assert_eq!(session.post(&format!("/approvals/{id}/approve"), json!({})).await.ok()["status"], "approved");
}

#[tokio::test]
async fn the_console_reads_the_audit_record_in_pages() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    let api = session_after(&bot, &["a", "b", "/new", "c", "d"]).await.api;
    session_after(&bot, &["e"]).await;

    let mut said = Vec::new();
    for chain in column(&one_by_one(&api, "/api/v1/console/audit").await, "id") {
        said.push(column(&one_by_one(&api, &format!("/api/v1/console/audit/{chain}")).await, "message").concat());
    }
    said.sort();
    assert_eq!(said, ["ab", "cd", "e"]);
    refused(api.get("/api/v1/console/audit?cursor=nonsense").await, 404, "CURSOR_NOT_FOUND");
}

#[tokio::test]
async fn pages_of_tool_calls_and_approvals_add_up_to_the_whole_lists() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    for file in ["a.txt", "b.txt", "c.txt"] {
        session.pause_for_approval(&bot, file).await;
        session.say("/reject").await;
    }

    for (path, field) in [("/tool-calls?", "tool_calls"), ("/approvals?status=all&", "approvals")] {
        let whole = session.get(path).await;
        assert!(whole["total"] == 3 && whole.get("has_more").is_none(), "{whole}");
        let first = session.get(&format!("{path}limit=2")).await;
        let second = session.get(&format!("{path}cursor={}", text(&first["next_cursor"]))).await;
        assert!(first["total"] == 2 && first["has_more"] == true && second["has_more"] == false, "{first} {second}");
        assert_eq!(json!([first[field][0], first[field][1], second[field][0]]), whole[field]);
        refused(session.api.get(&session.path(&format!("{path}cursor=nonsense"))).await, 404, "CURSOR_NOT_FOUND");
    }
}
