//! Deciding approvals.

use super::*;

#[tokio::test]
async fn of_racing_decisions_exactly_one_wins() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    let id = session.pause_for_approval(&bot, "a.txt").await;

    let paths = ["approve", "reject", "approve", "reject"].map(|verb| format!("/approvals/{id}/{verb}"));
    let answers = futures_util::future::join_all(paths.iter().map(|path| session.post(path, json!({})))).await;
    let mut statuses: Vec<_> = answers.iter().map(|answer| answer.status).collect();
    statuses.sort();
    assert_eq!(statuses, [200, 409, 409, 409], "{answers:#?}");
}

#[tokio::test]
async fn an_approval_belongs_to_its_session() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let (session, other) = (Session::new(&bot).await, Session::new(&bot).await);
    let id = session.pause_for_approval(&bot, "a.txt").await;

    refused(other.post(&format!("/approvals/{id}/approve"), json!({})).await, 404, "APPROVAL_NOT_FOUND");
    assert_eq!(column(&session.get("/tool-calls").await["tool_calls"], "status"), ["pending"]);
}

#[tokio::test]
async fn an_expired_approval_cannot_be_decided() {
    let bot = Bot::with(&format!("{ASKS_BEFORE_WRITING}\n[agent]\napproval_timeout = \"1s\"")).await;
    let session = Session::new(&bot).await;
    let mut events = session.follow().await;
    bot.model.chat(write_file("a.txt"));
    session.say("Write it").await;

    let response = events.until("approval_response").await.json;
    assert_eq!(response["status"], "expired");
    let path = format!("/approvals/{}/approve", text(&response["approval_id"]));
    refused(session.post(&path, json!({})).await, 409, "APPROVAL_NOT_PENDING");
}

#[tokio::test]
async fn a_pressed_button_replies_with_the_rest_of_the_run() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    bot.model.chat(write_file("a.txt")).chat("Written.");
    let paused = session.say("Write it").await;
    assert_eq!(paused["finish_reason"], "approval_required");
    assert_eq!(column(&paused["tool_calls"], "status"), ["pending"]);
    assert_eq!(session.say("Hurry").await["finish_reason"], "held");

    let resumed = session.post("/press", json!({"action": paused["buttons"][0]["action"]})).await.ok();
    assert!(text(&resumed["content"]).ends_with("Written."), "{resumed}");
    assert_eq!(column(&resumed["tool_calls"], "status"), ["completed"]);
    refused(session.post("/press", json!({"action": "no button"})).await, 404, "BUTTON_NOT_FOUND");
}

#[tokio::test]
async fn a_request_that_was_waiting_when_the_run_paused_ends_as_held() {
    let (bot, thinking) = (Bot::with(ASKS_BEFORE_WRITING).await, Barrier::new());
    let session = Session::new(&bot).await;
    bot.model.chat(write_file("a.txt").after(&thinking));
    let _first = session.stream("Write it").await;
    thinking.reached().await;
    let mut second = session.stream("Hurry").await;
    thinking.release();
    assert_eq!(second.until("done").await.json["finish_reason"], "held");
}

#[tokio::test]
async fn ending_a_session_cancels_its_held_messages() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    session.pause_for_approval(&bot, "a.txt").await;
    assert_eq!(session.say("Hurry").await["finish_reason"], "held");

    session.post("/end", json!({})).await.ok();
    assert_eq!(bot.home.count("conversations WHERE queued > 0").await, 0);
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}
