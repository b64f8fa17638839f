//! Whatever is chosen by name is checked against DeerFlow's lists, as the chat's user.

use super::{detail, talking};
use crate::support::*;

#[tokio::test]
async fn an_unknown_name_is_refused_and_the_old_choice_stays() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask("/agent use code-reviewer", says("agent-chosen")).await;
    bot.chat.ask("/model Thorough", says("model-chosen")).await;
    bot.chat.echo("hello").await;
    let before = backend.last_run();

    bot.chat.ask("/agent use ghost", says("agent-unknown")).await;
    bot.chat.ask("/model ghost", says("model-unknown")).await;
    backend.faults.on("GET /models").always().answer(503, "Unavailable");
    bot.chat.ask("/model swift", says("gateway-no-answer")).await;
    bot.chat.echo("again").await;
    let after = backend.last_run();
    assert_eq!((&after.thread, &after.body["context"]), (&before.thread, &before.body["context"]));
    assert_eq!(after.body["context"]["model_name"], "thorough");
    bot.chat.ask("/model default", says("model-default")).await;
}

#[tokio::test]
async fn a_users_agents_and_skills_are_not_another_chats() {
    for has_agents_api in [false, true] {
        let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
        if has_agents_api {
            backend.enable_agents_api();
        }
        backend.seed_agent("telegram_424242", "gardener");
        backend.seed_skill("telegram_424242", "prune-roses");
        bot.private(BOB).ask("/agent use gardener", says("agent-unknown")).await;
        bot.private(BOB).ask("/prune-roses now", says("unknown-command").or(says("unknown-command-suggestion"))).await;
        bot.chat.ask("/agent use gardener", says("agent-chosen")).await;
        bot.chat.ask("/prune-roses now", "echo:").await;
        assert_eq!(backend.runs.all().len(), 1);
    }
}

#[tokio::test]
async fn a_message_sent_during_the_check_goes_to_the_new_agent() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    let listing = backend.faults.on("POST /assistants/search").hold_before();
    bot.chat.say("/agent use code-reviewer");
    listing.reached().await;
    bot.chat.say("review this");
    bot.chat.ask("/status", says("status-waiting")).await;
    listing.release();
    bot.chat.expect("echo: review this").await;
    assert_eq!(backend.last_run().body["context"]["agent_name"], "code-reviewer");
    assert_ne!(backend.last_run().thread, thread);
}

#[tokio::test]
async fn a_personal_token_chooses_unchecked() {
    let (bot, backend) = Backend::with_bot(Flavour::November, "[gateway]\ntoken = \"dfp_0123456789abcdef\"").await;
    backend.faults.on("GET /models").answer(403, detail("Not open to personal tokens"));
    bot.chat.ask("/model thorough", says("model-chosen")).await;
    bot.chat.expect(says("choice-unchecked")).await;
}

#[tokio::test]
async fn the_api_refuses_an_unknown_agent() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    let api = bot.api();
    api.post("/api/v1/sessions", json!({"agent_id": "ghost"})).await.with_status(404);
    api.post("/api/v1/sessions", json!({"agent_id": "code-reviewer"})).await.with_status(201);
    for (model, status) in [("agent:ghost", 404), ("agent:lead_agent", 200), ("agent:code-reviewer", 200)] {
        let body = json!({"model": model, "messages": [{"role": "user", "content": "hi"}]});
        api.post("/v1/chat/completions", body).await.with_status(status);
    }
    assert_eq!(backend.runs.all().len(), 2);
}

#[tokio::test]
async fn doctor_checks_the_names_in_the_settings() {
    let backend = Backend::start(Flavour::August).await;
    backend.seed_agent("default", "from-the-web");
    for (change, advice) in [
        ("[gateway]\nassistant = \"Code_Reviewer\"", "DeerFlow, assistant Code_Reviewer"),
        ("[gateway]\nassistant = \"ghost\"", "one of: code-reviewer"),
        ("[gateway]\nassistant = \"from-the-web\"", "belongs to that user alone"),
        ("[gateway.context]\nmodel_name = \"ghost\"", "one of: swift, thorough"),
    ] {
        let output = Home::new(&[&backend.settings(), change]).await.run(&["doctor"]).await;
        assert!(output.stdout.contains(advice), "{output:?}");
    }
}

#[tokio::test]
async fn an_agent_that_is_yet_to_be_made_is_named_with_new() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask("/agent new tutor", says("agent-chosen")).await;
    bot.chat.ask("/bootstrap You are a tutor", anything()).await;
    let context = &backend.last_run().body["context"];
    assert_eq!((&context["agent_name"], &context["is_bootstrap"]), (&json!("tutor"), &json!(true)));
}
