//! A backend's questions and approvals, as buttons.

use super::{talking, with_button};
use crate::support::*;

fn resume(backend: &Backend) -> Value {
    backend.last_run().body["command"]["resume"].clone()
}

#[tokio::test]
async fn a_clarification_is_answered_by_a_button_or_in_words() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    let reply = || backend.last_run().body["input"]["messages"][0]["additional_kwargs"]["human_input_response"].clone();
    backend.script(Script::new().clarify("Which environment?", &["staging", "production"]));
    let question = bot.chat.ask("deploy", "Which environment?").await;
    bot.chat.press(&question, "production");
    bot.chat.expect("echo: production").await;
    assert_eq!((&reply()["option_id"], &reply()["request_id"]), (&json!("option-2"), &json!("clarification:1")));

    backend.script(Script::new().clarify("Which branch?", &["main"]));
    bot.chat.ask("deploy again", "Which branch?").await;
    bot.chat.echo("the release one").await;
    assert_eq!(reply()["response_kind"], "text");
}

#[tokio::test]
async fn a_deerflow_approval_shows_every_call_whole_and_survives_a_kill() {
    let (mut bot, backend, _) = talking(Flavour::November, "").await;
    backend.script(
        Script::new().approval(&[("bash", json!({"command": "make clean"})), ("fetch", json!({"page": "notes"}))]),
    );
    let card = bot.chat.ask("tidy up", says("approval-request").and("bash:\ncommand: make clean")).await;
    Matcher::from("fetch:\npage: notes").assert(&card.text);
    bot.restart().await;
    bot.chat.press(&card, "Approve");
    bot.chat.expect("resumed:").await;
    let responses = resume(&backend)["responses"].as_array().unwrap().clone();
    assert_eq!(responses.iter().map(|response| &response["option_id"]).collect::<Vec<_>>(), ["approve", "approve"]);
    assert!(backend.refusals.all().is_empty());
}

#[tokio::test]
async fn a_rejection_carries_its_reason() {
    let (bot, backend, _) = talking(Flavour::November, "").await;
    backend.script(Script::new().approval(&[("fetch", json!({}))]));
    bot.chat.ask("fetch it", says("approval-request")).await;
    bot.chat.ask("/reject not on Fridays", "resumed:").await;
    let response = &resume(&backend)["responses"][0];
    assert_eq!((&response["option_id"], &response["value"]), (&json!("reject"), &json!("not on Fridays")));
}

#[tokio::test]
async fn a_backends_fetch_cannot_be_allowed_for_its_site() {
    let (bot, backend, _) = talking(Flavour::November, "").await;
    backend.script(Script::new().approval(&[("fetch_url", json!({"url": "https://example.com"}))]));
    let card = bot.chat.ask("fetch it", says("approval-request").and("fetch_url:\nurl: ")).await;
    assert_eq!(card.buttons.len(), 4);
    bot.chat.ask("/approve site", says("approval-no-site")).await;
}

#[tokio::test]
async fn only_an_admin_approves_a_backends_shell() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "").await;
    backend.script(Script::new().approval(&[("bash", json!({"command": "ls"}))]));
    bot.chat.ask("/start", says("welcome")).await;
    let chat = bot.private(BOB);
    chat.ask("list them", says("approval-request")).await;
    chat.ask("/approve", says("approval-admins-only")).await;
    assert_eq!(backend.runs.all().len(), 1);
}

#[tokio::test]
async fn each_kind_of_interrupt_is_resumed_with_what_its_graph_expects() {
    let (bot, backend, _) = talking(Flavour::LangGraph, "").await;
    let middleware = json!({"action_requests": [{"name": "deploy", "args": {"to": "prod"}}]});
    let yes_or_no = json!({"question": "Deploy now?", "options": ["Yes", "No"]});
    for (value, reply, expected) in [
        (yes_or_no.clone(), "/approve", json!("Yes")),
        (yes_or_no, "/reject", json!("No")),
        (middleware.clone(), "/approve", json!({"decisions": [{"type": "approve"}]})),
        (middleware, "/reject too risky", json!({"decisions": [{"type": "reject", "message": "too risky"}]})),
        (json!({"to": "prod"}), "/reject", json!(false)),
    ] {
        backend.script(Script::new().interrupt("deploy", json!({"to": "prod"}), value));
        bot.chat.ask("deploy", says("approval-request").and("prod")).await;
        bot.chat.ask(reply, "resumed:").await;
        assert_eq!(resume(&backend), expected);
        assert!(backend.last_run().body.get("input").is_none());
    }
}

#[tokio::test]
async fn an_interrupt_that_asks_something_is_a_question() {
    let (bot, backend, _) = talking(Flavour::LangGraph, "").await;
    backend.script(Script::new().interrupt(
        "ask",
        json!({}),
        json!({"question": "Colour?", "options": ["red", "blue"]}),
    ));
    bot.chat.say("paint");
    bot.chat.press(&with_button(&bot.chat, "blue").await, "blue");
    bot.chat.expect("resumed: \"blue\"").await;

    backend.script(Script::new().interrupt("ask", json!({}), json!("How many coats?")));
    bot.chat.ask("again", "How many coats?").await;
    bot.chat.ask("two", "resumed: \"two\"").await;
}

#[tokio::test]
async fn a_thread_that_was_left_at_an_approval_can_be_used_again() {
    for flavour in [Flavour::November, Flavour::LangGraph] {
        let (bot, backend, thread) = talking(flavour, "").await;
        backend.script(Script::new().approval(&[("fetch", json!({}))]));
        bot.chat.ask("fetch it", says("approval-request")).await;
        bot.chat.say("/new");
        bot.chat.say("/threads 1");
        bot.chat.echo("something else").await;
        assert_eq!(backend.last_run().thread, thread);
        assert!(backend.calls.matching(|call| call.body.to_string().contains("\"approve\"")).is_empty());
    }
}

#[tokio::test]
async fn a_standing_approval_does_not_interrupt_a_goal() {
    let (bot, backend, _) = talking(Flavour::November, "[agent]\napproval_mode = 'auto'").await;
    backend.script(Script::new().approval(&[("fetch", json!({}))]));
    bot.chat.ask("/goal Fetch it", "resumed:").await;
    bot.chat.echo("ping").await;
    assert_eq!((bot.chat.count(says("approval-request")), bot.chat.count(says("goal-ended-unjudged"))), (0, 0));
}

#[tokio::test]
async fn a_tool_that_is_kept_to_admins_is_refused_inside_a_batch() {
    let settings = "[agent]\napproval_mode = 'auto'\n[access]\nadmin_tools = ['deploy']";
    let (bot, backend) = Backend::with_bot(Flavour::November, settings).await;
    backend.script(Script::new().approval(&[("fetch", json!({})), ("deploy", json!({}))]));
    bot.private(BOB).ask("ship it", "resumed:").await;
    assert_eq!(resume(&backend)["responses"][1]["option_id"], "reject");
}

#[tokio::test]
async fn stopping_at_an_approval_takes_the_goal_off_the_backend() {
    let (bot, backend, thread) = talking(Flavour::November, "").await;
    backend.script(Script::new().approval(&[("fetch", json!({}))])).script(Script::new().say("Fine.").unjudged());
    bot.chat.ask("/goal Fetch it", says("approval-request")).await;
    bot.chat.ask("/stop", says("stopped-goal")).await;
    backend.otherwise(|run| Script::new().say(&format!("echo: {}", run.text)).unjudged());
    bot.chat.ask("ping", Matcher::from("echo: ping").or("Fine.")).await;
    assert_eq!((backend.goal(&thread), bot.chat.count("resumed:")), (Value::Null, 0));
}
