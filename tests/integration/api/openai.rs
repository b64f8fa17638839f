//! The OpenAI-compatible route.

use super::*;

const COMPLETIONS: &str = "/v1/chat/completions";

fn asking(content: &str) -> Value {
    json!({"model": "agent:main", "messages": [{"role": "user", "content": content}]})
}

fn with(mut body: Value, field: &str, value: Value) -> Value {
    body[field] = value;
    body
}

async fn stream(bot: &Bot, body: Value) -> Vec<Event> {
    Events::open(bot.api().request("POST", COMPLETIONS).json(&with(body, "stream", json!(true)))).await.all().await
}

fn streamed_text(chunks: &[Event]) -> String {
    chunks.iter().filter_map(|chunk| chunk.json["choices"][0]["delta"]["content"].as_str()).collect()
}

#[tokio::test]
async fn without_a_session_the_requests_own_messages_are_the_history() {
    let bot = Bot::start().await;
    let messages = json!([
        {"role": "system", "content": "Be terse."},
        {"role": "user", "content": [{"type": "text", "text": "My word is maple"}]},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": "And?"},
    ]);

    let completion = bot.api().post(COMPLETIONS, with(asking(""), "messages", messages)).await.ok();
    let message = json!({"role": "assistant", "content": "echo: And?"});
    assert_eq!(completion["choices"], json!([{"index": 0, "message": message, "finish_reason": "stop"}]));
    assert_eq!(completion["usage"]["total_tokens"], 15);
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.system.contains("Be terse."));
    assert_eq!((prompt.texts("user"), prompt.texts("assistant")), (vec!["My word is maple", "And?"], vec!["Noted."]));

    bot.api().post(COMPLETIONS, asking("Afresh")).await.ok();
    assert!(!bot.model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn with_a_session_the_history_comes_from_the_store() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    session.say("My word is maple").await;

    let messages = json!([{"role": "user", "content": "never said"}, {"role": "user", "content": "And?"}]);
    bot.api()
        .post(COMPLETIONS, json!({"model": "agent:main", "session_id": session.id, "messages": messages}))
        .await
        .ok();
    assert_eq!(bot.model.last(Purpose::Chat).texts("user"), ["My word is maple", "And?"]);
}

#[tokio::test]
async fn chunks_add_up_to_the_text_and_end_with_the_usage() {
    let bot = Bot::start().await;
    bot.model.chat(Reply::text("Let me see.").then_tool("calculator", json!({"expression": "6*7"})));
    bot.model.chat(Reply::deltas(&["It ", "is ", "42."]));

    let chunks = stream(&bot, with(asking("Go"), "stream_options", json!({"include_usage": true}))).await;
    assert_eq!(streamed_text(&chunks), "Let me see.\n\nIt is 42.");
    let [first, .., last, usage, end] = &chunks[..] else { panic!("{chunks:#?}") };
    assert_eq!(first.json["choices"][0]["delta"]["role"], "assistant");
    assert_eq!((&last.json["choices"][0]["finish_reason"], &last.json["id"]), (&json!("stop"), &first.json["id"]));
    assert_eq!((&usage.json["choices"], &usage.json["usage"]["total_tokens"]), (&json!([]), &json!(30)));
    assert_eq!(end.data, "[DONE]");
}

#[tokio::test]
async fn a_retry_runs_nothing_again() {
    let bot = Bot::start().await;
    let request = |body: Value| bot.api().request("POST", COMPLETIONS).header("idempotency-key", "k").json(&body);
    Answer::to(request(asking("once"))).await.ok();

    let chunks = Events::open(request(with(asking("once"), "stream", json!(true)))).await.all().await;
    assert_eq!(streamed_text(&chunks), "echo: once");
    let in_german = json!([{"role": "system", "content": "Answer in German."}, {"role": "user", "content": "once"}]);
    let refusal = Answer::to(request(with(asking("once"), "messages", in_german))).await.with_status(400);
    assert_eq!(refusal["error"]["code"], "key_reused");
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}

#[tokio::test]
async fn errors_are_in_openais_shape() {
    let bot = Bot::start().await;
    let api = bot.api();
    let image = json!([{"role": "user", "content": [{"type": "image_url", "image_url": {"url": "data:,"}}]}]);

    for (field, value, status, beginning) in [
        ("session_id", json!("notes"), 400, "Invalid session_id"),
        ("session_id", json!("0B8F3C1E-7D4A-4E0B-9C55-2F6A1D9E8B70"), 400, "Invalid session_id"),
        ("model", json!("gpt-4"), 404, "There is no such model"),
        ("messages", json!([]), 400, "`messages` must end"),
        ("messages", image, 400, "The JSON does not fit: `content` must be"),
    ] {
        let error = &api.post(COMPLETIONS, with(asking("hi"), field, value)).await.with_status(status)["error"];
        assert!(text(&error["message"]).starts_with(beginning) && error["type"] == "invalid_request_error", "{error}");
    }
    let unknown = Answer::to(api.anonymous("GET", "/v1/models")).await.with_status(401);
    assert_eq!(unknown["error"]["type"], "authentication_error");

    bot.model.chat(Reply::error(400, "no")).chat(Reply::error(400, "no"));
    assert_eq!(api.post(COMPLETIONS, asking("hi")).await.with_status(502)["error"]["code"], "llm_error");
    assert!(stream(&bot, asking("hi")).await.iter().any(|chunk| chunk.json["error"]["code"] == "llm_error"));
}

#[tokio::test]
async fn a_remote_backend_is_told_the_earlier_messages_with_the_turn() {
    let (bot, _backend) = Backend::with_bot(Flavour::LangGraph, "").await;
    let model = &bot.api().get("/v1/models").await.ok()["data"][0]["id"];
    let messages = json!([
        {"role": "user", "content": "My word is maple"},
        {"role": "assistant", "content": "Noted."},
        {"role": "user", "content": "And?"},
    ]);

    let completion = bot.api().post(COMPLETIONS, json!({"model": model, "messages": messages})).await.ok();
    let echoed = text(&completion["choices"][0]["message"]["content"]);
    assert!(echoed.ends_with("User: My word is maple\n\nAssistant: Noted.\n\nUser: And?"), "{echoed}");
}
