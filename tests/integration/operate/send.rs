//! `goalpost send`

use super::{home_with_model, the_error};
use crate::support::*;

#[tokio::test]
async fn the_answer_is_printed_streamed_whole_or_as_json() {
    let (home, model) = home_with_model("").await;
    let _server = home.serve().await;
    model.chat(Reply::deltas(&["In ", "three ", "parts."]));
    assert_eq!(home.run(&["send", "hello"]).await.success(), "In three parts.\n");

    model.chat(Reply::text("Let me see.").then_tool("calculator", json!({"expression": "6*7"}))).chat("It is 42.");
    assert_eq!(home.run(&["send", "--no-stream", "six times seven"]).await.success(), "Let me see.\n\nIt is 42.\n");

    let reply = home.run(&["send", "--json", "unquoted", "words", "-5"]).await.json();
    assert_eq!(
        (&reply["content"], &reply["session_id"]),
        (&json!("echo: unquoted words -5"), &json!("main:cli:default"))
    );
}

#[tokio::test]
async fn a_session_is_a_name_or_an_id() {
    let (home, _model) = home_with_model("").await;
    let server = home.serve().await;
    let made = server.api().post("/api/v1/sessions", json!({})).await.ok();
    let made = made["id"].as_str().unwrap();
    for (given, id) in [("notes", "main:cli:notes"), ("team:ops:daily", "team:ops:daily"), (made, made)] {
        assert_eq!(home.run(&["send", "--json", "--session", given, "hello"]).await.json()["session_id"], id);
    }
    for bad in ["two:parts", "a/../b?c"] {
        assert!(the_error(home.run(&["send", "--session", bad, "hello"]).await).to_lowercase().contains("session"));
    }
}

#[tokio::test]
async fn stdin_follows_the_message() {
    let (home, model) = home_with_model("[limits]\nmessage_chars = 100").await;
    let _server = home.serve().await;
    home.run_with_input(&["send", "--stdin", "Review this:"], "line one\nline two\n").await.success();
    assert_eq!(model.last(Purpose::Chat).last_user_text(), "Review this:\n\nline one\nline two");
    says("cli-empty-message").assert(&the_error(home.run_with_input(&["send", "--stdin"], " \n").await));
    says("cli-input-too-long").assert(&the_error(home.run_with_input(&["send", "--stdin"], &"x".repeat(500)).await));
}

#[tokio::test]
async fn a_failed_or_refused_turn_exits_1() {
    let (home, model) = home_with_model("[model]\nretries = 0").await;
    let _server = home.serve().await;
    for flags in [&[][..], &["--no-stream"], &["--json"]] {
        model.chat(Reply::error(500, "broken"));
        assert_eq!(home.run(&[&["send", "hello"], flags].concat()).await.code, Some(1), "{flags:?}");
        let refused = home.run(&[&["send", "--session", "empty", "/goal from-chat"], flags].concat()).await;
        assert_eq!(refused.code, Some(1), "{refused:?}");
    }
}

#[tokio::test]
async fn a_server_that_is_gone_is_named_as_the_cause() {
    let ((home, model), barrier) = (home_with_model("").await, Barrier::new());
    says("cli-no-server").assert(&the_error(home.run(&["send", "hello"]).await));

    let mut server = home.serve().await;
    model.chat(Reply::text("never sent").after(&barrier));
    let mut send = home.spawn(&["send", "hello"]);
    barrier.reached().await;
    server.kill().await;
    says("cli-server-gone").assert(&the_error(send.finish().await));
    says("cli-no-server").assert(&the_error(home.run(&["send", "hello"]).await));
}

#[tokio::test]
async fn a_changed_token_is_named_as_the_cause() {
    let (home, _model) = home_with_model("").await;
    let _server = home.serve().await;
    home.configure("[server]\ntoken = \"another-token\"");
    says("cli-token-refused").assert(&the_error(home.run(&["send", "hello"]).await));
}
