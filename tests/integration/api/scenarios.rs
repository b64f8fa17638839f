//! Whole conversations, end to end.

use super::*;

#[tokio::test]
async fn a_tool_result_is_used_in_the_answer_and_in_a_follow_up() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "123*4"})));
    bot.model.otherwise(Purpose::Chat, |prompt| Reply::text(&format!("It is {}.", prompt.tool_results()[0])));

    let reply = session.say("What is 123 times 4?").await;
    assert_eq!(reply["content"], "It is 492.");
    assert_eq!(reply["session_id"], session.id);
    assert_eq!(reply["pending_approvals"], json!([]));
    assert_eq!(reply["usage"], json!({"prompt_tokens": 20, "completion_tokens": 10, "total_tokens": 30}));
    assert_eq!(column(&reply["tool_calls"], "result"), ["492"]);
    assert_eq!(session.say("Say that again").await["content"], "It is 492.");

    let calls = session.get("/tool-calls").await;
    let call = &calls["tool_calls"][0];
    assert_eq!(calls["total"], 1);
    assert_eq!((&call["tool_name"], &call["status"]), (&json!("calculator"), &json!("completed")));
    assert_eq!(call["arguments"], json!({"expression": "123*4"}));
    assert!(call["executed_at"].is_string() && call["requires_approval"] == false, "{call}");

    let messages = &session.get("/messages").await["data"];
    assert_eq!(column(messages, "role"), ["user", "assistant", "tool", "assistant", "user", "assistant"]);
    assert_eq!(messages[1]["tool_calls"][0]["id"], messages[2]["tool_call_id"]);
    assert_eq!(messages[3]["id"], reply["message_id"]);
}

#[tokio::test]
async fn a_stream_gives_deltas_then_done_and_the_history_has_the_same_text() {
    let bot = Bot::start().await;
    let (session, midway) = (Session::new(&bot).await, Barrier::new());
    bot.model.chat(Reply::text("One, ").hold(&midway).then("two, ").then("三."));

    let mut stream = session.stream("Count").await;
    stream.until("text_delta").await;
    midway.release();
    let events = stream.all().await;

    assert!(deltas(&events).len() >= 3, "{events:#?}");
    assert_eq!(deltas(&events).concat(), "One, two, 三.");
    let mut names: Vec<_> = events.iter().map(|event| &*event.name).filter(|name| *name != "text_restart").collect();
    names.dedup();
    assert_eq!(names, ["started", "text_delta", "message", "done"]);
    for Event { name, json, .. } in &events {
        assert_eq!((&json["type"], &json["session_id"]), (&json!(name), &json!(session.id)));
        assert_eq!(json["request_id"], events[0].json["request_id"]);
        chrono::DateTime::parse_from_rfc3339(&text(&json["timestamp"])).unwrap();
    }
    let done = &events.last().unwrap().json;
    assert_eq!((&done["finish_reason"], &done["usage"]["total_tokens"]), (&json!("stop"), &json!(15)));
    assert_eq!(session.contents().await, ["Count", "One, two, 三."]);
}

#[tokio::test]
async fn one_approval_and_one_rejection_are_both_on_record() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;

    for (file, verb, body, status) in [
        ("kept.txt", "approve", json!({"comment": "Go on"}), "approved"),
        ("refused.txt", "reject", json!({"reason": "Not that one"}), "rejected"),
    ] {
        let id = session.pause_for_approval(&bot, file).await;
        let pending = session.get("/approvals").await;
        assert_eq!((&pending["total"], &pending["approvals"][0]["arguments"]["path"]), (&json!(1), &json!(file)));
        let mut events = session.follow().await;
        assert_eq!(session.post(&format!("/approvals/{id}/{verb}"), body).await.ok()["status"], status);
        assert_eq!(events.until("approval_response").await.json["status"], status);
        while events.until("message").await.json["answer"] != true {}
        events.until("done").await;
    }

    assert!(bot.model.last(Purpose::Chat).mentions("Not that one"));
    assert_eq!(session.get("/approvals").await["total"], 0);
    assert_eq!(session.get("/approvals?status=rejected").await["total"], 1);
    let record = &session.get("/approvals?status=all").await["approvals"];
    assert_eq!(column(record, "status"), ["approved", "rejected"]);
    assert_eq!(column(record, "comment"), ["Go on", "Not that one"]);
    let calls = &session.get("/tool-calls").await["tool_calls"];
    assert_eq!(column(calls, "status"), ["completed", "rejected"]);
    assert!(calls[0]["approved_by"].is_string() && calls[0]["approved_at"].is_string(), "{calls}");
    assert!(calls[1]["approved_by"].is_null() && calls[1]["executed_at"].is_null(), "{calls}");

    bot.model.chat(Reply::tool("list_files", json!({})));
    let files = text(&session.say("What is there?").await["tool_calls"][0]["result"]);
    assert!(files.contains("kept.txt") && !files.contains("refused.txt"), "{files}");
}

#[tokio::test]
async fn a_model_timeout_and_a_tool_error_are_each_followed_by_a_good_turn() {
    let bot = Bot::with("[model]\ntimeout = \"3s\"\nretries = 0").await;
    let session = Session::new(&bot).await;

    bot.model.chat(Reply::hang());
    refused(session.post("/chat", json!({"content": "Slow"})).await, 504, "LLM_TIMEOUT");
    bot.model.chat("Back again.");
    assert_eq!(session.say("Hello?").await["content"], "Back again.");

    bot.model.chat(Reply::tool("read_file", json!({"path": "missing.txt"}))).chat("There is no such file.");
    let reply = session.say("Read it").await;
    assert_eq!(reply["content"], "There is no such file.");
    assert_eq!(column(&reply["tool_calls"], "status"), ["failed"]);
    assert!(reply["tool_calls"][0]["error"].is_string(), "{reply}");
    assert_eq!(session.say("Thanks").await["content"], "echo: Thanks");

    let metrics = session.get("/metrics").await;
    assert_eq!(metrics["error_counts"], json!({"LLM_TIMEOUT": 1, "TOOL_ERROR": 1}));
    assert_eq!(metrics["response_times"]["count"], 4);
    assert!(metrics["response_times"]["max_ms"].as_f64().unwrap() >= 3000.0, "{metrics}");
    assert_eq!(metrics["tool_times"]["read_file"]["count"], 1);
    assert!(metrics["token_usage"]["total_tokens"].as_u64().unwrap() >= 60, "{metrics}");
}
