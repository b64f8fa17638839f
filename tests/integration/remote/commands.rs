//! DeerFlow's own commands, and the conversation's choices in its runs.

use super::talking;
use crate::support::*;

fn context(backend: &Backend) -> Value {
    backend.last_run().body["context"].clone()
}

#[tokio::test]
async fn models_and_memory_come_from_the_backend() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask("/models", Matcher::from("swift").and("thorough")).await;
    backend.seed_fact("telegram_424242", "likes tea");
    bot.chat.ask("/memory", says("gateway-memory").and("1")).await;
    assert_eq!(backend.called("GET /memory").await.header("x-deerflow-owner-user-id"), Some("telegram_424242"));
}

#[tokio::test]
async fn a_chosen_model_and_the_operators_context_go_with_every_run() {
    let (bot, backend, _) = talking(Flavour::August, "[gateway.context]\nis_plan_mode = true").await;
    assert_eq!(
        context(&backend),
        json!({"is_plan_mode": true, "channel_name": "telegram", "channel_user_id": "424242"})
    );
    bot.chat.ask("/model thorough", "thorough").await;
    bot.chat.ask("/new", anything()).await;
    bot.chat.echo("hello").await;
    assert_eq!(context(&backend)["model_name"], "thorough");
}

#[tokio::test]
async fn bootstrap_marks_one_run() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask("/bootstrap a travel agent", "echo: a travel agent").await;
    assert_eq!(context(&backend)["is_bootstrap"], true);
    bot.chat.echo("hello").await;
    assert!(context(&backend).get("is_bootstrap").is_none());
}

#[tokio::test]
async fn a_custom_agent_is_the_lead_agent_with_a_name() {
    let (bot, backend, thread) = talking(Flavour::August, "[gateway]\nassistant = \"Travel_Agent\"").await;
    assert_eq!(context(&backend)["agent_name"], "travel-agent");
    bot.chat.ask("/agent list", "code-reviewer").await;
    bot.chat.ask("/agent use Code_Reviewer", says("agent-chosen")).await;
    bot.chat.echo("hello").await;
    assert_eq!(context(&backend)["agent_name"], "code-reviewer");
    assert_ne!(backend.last_run().thread, thread);
}

#[tokio::test]
async fn an_enabled_skill_is_passed_on_with_its_slash_first() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    bot.chat.ask("/instructions Be brief.", anything()).await;
    bot.chat.ask("/skills", says("skill-list").and("/deep-research")).await;
    bot.chat.ask("/podcast about trains", "podcast").await;
    bot.chat.ask("/deep-research night trains", "echo:").await;
    assert!(backend.last_run().text.starts_with("/deep-research night trains"));
    assert_eq!(backend.runs.all().len(), 1);
}

#[tokio::test]
async fn standing_instructions_reach_the_agent_but_are_not_taken_for_the_users_words() {
    let (bot, backend) = Backend::with_bot(Flavour::LangGraph, "").await;
    bot.chat.ask("/instructions Answer in rhyme.", anything()).await;
    backend.script("Oslo, ho!");
    bot.chat.ask("Plan a trip", "Oslo, ho!").await;
    assert!(backend.last_run().text.ends_with("Answer in rhyme."));
    bot.model.synthesis(Reply::json(json!({"objective": "Plan a trip to Oslo"})));
    bot.chat.ask("/goal draft", "Plan a trip to Oslo").await;
    assert!(!bot.model.last(Purpose::Synthesis).mentions("rhyme"));
}
