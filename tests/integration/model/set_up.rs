//! `init` and `doctor` against each provider.

use super::*;

/// Runs `init` in a fresh home, and gives the home and all that was printed.
async fn init(provider: &str, model: &Model, flags: &[&str]) -> (Home, String) {
    let (home, url) = (Home::empty(), model.base_url());
    let given = ["init", "--provider", provider, "--base-url", &url, "--api-key", Model::KEY];
    let output = home.run(&[&given[..], flags].concat()).await;
    let notes = output.stderr.clone();
    (home, [output.success(), notes].concat())
}

async fn assert_answers(home: &Home) {
    home.configure(&format!("[server]\nlisten = \"127.0.0.1:0\"\ntoken = \"{}\"", Api::TOKEN));
    assert_eq!(say(&home.serve().await, "Hi").await.answer(), "echo: Hi");
}

async fn doctor(model: &Model, settings: &str) -> Output {
    Home::new(&[&model.settings(), &format!("[model]\n{settings}")]).await.run(&["doctor"]).await
}

#[tokio::test]
async fn init_leads_to_a_model_that_the_provider_serves() {
    for (provider, service) in [
        ("openai", Service::OpenAi),
        ("anthropic", Service::Anthropic),
        ("gemini", Service::Gemini),
        ("deepseek", Service::DeepSeek),
        ("kimi", Service::Kimi),
        ("ollama", Service::Ollama),
    ] {
        let model = Model::acting_as(service).await;
        assert_answers(&init(provider, &model, &[]).await.0).await;
    }
}

#[tokio::test]
async fn init_picks_from_the_list_where_its_own_choice_is_not_served() {
    for provider in ["openai", "qwen", "openrouter", "custom"] {
        let model = Model::start().await;
        model.serve_only(&["house-embedding", "house-model"]);
        let (home, printed) = init(provider, &model, &[]).await;
        assert!(printed.contains("house-model"), "{provider}: {printed}");
        assert_answers(&home).await;
    }
}

#[tokio::test]
async fn init_sets_up_an_azure_deployment() {
    let azure = Model::acting_as(Service::Azure).await;
    assert_answers(&init("azure", &azure, &["--model", "team-chat"]).await.0).await;
}

#[tokio::test]
async fn init_and_doctor_say_how_to_raise_a_small_ollama_window() {
    for (window, is_small) in [(4096, true), (64_000, false)] {
        let ollama = Model::acting_as(Service::Ollama).await;
        ollama.set_window(window);
        let report = doctor(&ollama, "").await.success();
        assert_eq!(report.contains("OLLAMA_CONTEXT_LENGTH"), is_small, "{report}");
        let (_, printed) = init("ollama", &ollama, &["--model", "gemma4"]).await;
        assert_eq!(printed.contains("OLLAMA_CONTEXT_LENGTH"), is_small, "{printed}");
    }
}

#[tokio::test]
async fn doctor_tries_the_model_with_the_agents_tools() {
    for protocol in PROTOCOLS {
        let model = Model::start().await;
        doctor(&model, protocol).await.success();
        assert!(model.last(Purpose::Chat).tools.iter().any(|tool| tool == "write_file"), "{protocol}");
    }
}

#[tokio::test]
async fn doctor_fails_a_model_whose_tools_need_a_route_that_the_relay_lacks() {
    let relay = Model::acting_as(Service::OpenAi).await;
    relay.faults.on("POST /v1/responses").always().answer(404, "Not Found");
    let output = doctor(&relay, "name = \"gpt-6-astra\"").await;
    assert!(output.code == Some(1) && output.stdout.contains("FAIL  model"), "{output:#?}");
}

#[tokio::test]
async fn doctor_lists_the_served_models_for_a_name_that_is_unknown() {
    for (service, retired, served) in [
        (Service::OpenAi, "gpt-5-mini", "gpt-5.4-mini"),
        (Service::Anthropic, "claude-sonnet-4-5", "claude-sonnet-5-6"),
    ] {
        let output = doctor(&Model::acting_as(service).await, &format!("name = \"{retired}\"")).await;
        assert!(output.code == Some(1) && output.stdout.contains(served), "{output:#?}");
    }
}
