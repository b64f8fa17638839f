//! The goal routes.

use super::*;

fn goal_path(session: &Session) -> String {
    format!("/api/threads/{}/goal", session.id)
}

async fn from_chat(session: &Session, body: Value) -> Answer {
    session.api.post(&format!("{}/from-chat", goal_path(session)), body).await
}

#[tokio::test]
async fn a_goal_is_saved_read_and_cleared_with_no_run() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let (api, path) = (&session.api, goal_path(&session));
    assert_eq!(api.get(&path).await.ok(), json!({"goal": null}));

    let saved = api.put(&path, json!({"objective": " Ship \n it ", "max_continuations": 3})).await.ok();
    let goal = &saved["goal"];
    assert_eq!(
        (&goal["objective"], &goal["status"], &goal["state"]),
        (&json!("Ship it"), &json!("active"), &json!("saved"))
    );
    assert_eq!((&goal["max_continuations"], &goal["continuation_count"]), (&json!(3), &json!(0)));
    assert_eq!(api.get(&path).await.ok(), saved);
    assert!(text(&session.say("/goal").await["content"]).contains("Ship it"));

    for _ in 0..2 {
        assert_eq!(api.delete(&path).await.ok(), json!({"goal": null}));
    }
    session.say("ping").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["ping"]);
}

#[tokio::test]
async fn a_goal_is_written_from_the_chat_with_no_run() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    session.say("Oslo, by train only").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Plan a train trip to Oslo"})));

    let saved = from_chat(&session, json!({"guidance": "keep it short"})).await.ok();
    assert_eq!(saved["goal"]["objective"], "Plan a train trip to Oslo");
    let synthesis = bot.model.last(Purpose::Synthesis);
    assert!(synthesis.mentions("by train only") && synthesis.mentions("keep it short"));
    session.say("ping").await;
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["Oslo, by train only", "ping"]);
}

#[tokio::test]
async fn each_refusal_of_from_chat_has_deerflows_code() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    let code = async |status| text(&from_chat(&session, json!({})).await.with_status(status)["detail"]["code"]);

    assert_eq!(code(422).await, "no_context");
    session.say("hello").await;
    bot.model.synthesis(Reply::json(json!({"objective": "", "unclear": true, "reason": "only a greeting"})));
    assert_eq!(code(422).await, "unclear");
    assert_eq!(code(502).await, "synthesis_failed");
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which one?"})));
    assert_eq!(session.say("Pick").await["finish_reason"], "question");
    assert_eq!(code(422).await, "pending_clarification");
    session.pause_for_approval(&bot, "a.txt").await;
    assert_eq!(code(409).await, "approval_pending");
}

#[tokio::test]
async fn a_write_is_refused_while_a_run_is_in_flight() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let (api, path) = (&session.api, goal_path(&session));
    api.put(&path, json!({"objective": "Ship it"})).await.ok();
    bot.model.chat(Reply::text("Working on it").stall());
    session.stream("Go").await.until("text_delta").await;

    let busy = |verb| json!({"detail": format!("Thread has a run in flight. {verb} the goal after the run finishes.")});
    assert_eq!(api.put(&path, json!({"objective": "Another"})).await.with_status(409), busy("Set"));
    assert_eq!(from_chat(&session, json!({})).await.with_status(409), busy("Set"));
    assert_eq!(api.delete(&path).await.with_status(409), busy("Clear"));
}

#[tokio::test]
async fn bad_values_are_refused_in_deerflows_shapes() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let (api, path) = (&session.api, goal_path(&session));

    assert!(api.put(&path, json!({"objective": " "})).await.with_status(422)["detail"].is_string());
    for body in [json!({"objective": "x".repeat(4001)}), json!({"objective": "x", "max_continuations": 9})] {
        assert!(api.put(&path, body).await.with_status(422)["detail"][0]["msg"].is_string());
    }
    assert!(from_chat(&session, json!({"guidance": "x".repeat(501)})).await.with_status(422)["detail"].is_array());
    assert!(api.get("/api/threads/a:b:c/goal").await.with_status(404)["detail"].is_string());
}
