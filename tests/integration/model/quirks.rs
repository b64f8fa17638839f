//! Replies that work, in all the forms that servers give them.

use super::*;

#[tokio::test]
async fn a_sloppy_stream_is_read_all_the_same() {
    let talk = Talk::with("openai", "retries = 0").await;
    let parts = json!([{"type": "thinking", "thinking": "private"}, {"type": "text", "text": "lo"}]);
    talk.model.chat(Reply::raw_sse(&format!(
        "\u{FEFF}: warming up\r\n\r\ndata: {}\r\n\r\ndata: not json\n\ndata:{}\n\ndata: {}\n\ndata: {}",
        json!({"choices": [], "usage": null, "error": null}),
        delta(json!({"content": "Hel", "tool_calls": null, "refusal": null})),
        delta(json!({"content": parts, "tool_calls": [{"index": 0, "function": {}}]})),
        finish("eos_token"),
    )));
    let exchange = talk.say("Hi").await;
    assert_eq!(exchange.answer(), "Hello");
    assert!(exchange.tokens().iter().all(|estimate| *estimate > 0));
}

#[tokio::test]
async fn a_server_that_does_not_stream_is_understood() {
    let openai =
        json!({"choices": [{"message": {"content": "Whole."}}], "usage": {"prompt_tokens": 9, "completion_tokens": 2}});
    let usage = json!({"input_tokens": 4, "cache_read_input_tokens": 5, "output_tokens": 2});
    let content = json!([{"type": "text", "text": "Whole."}]);
    let anthropic = json!({"type": "message", "content": content, "stop_reason": "end_turn", "usage": usage});
    for (provider, body) in PROVIDERS.into_iter().zip([openai, anthropic]) {
        let talk = Talk::with(provider, "").await;
        talk.model.chat(Canned::new(200, body));
        let exchange = talk.say("Hi").await;
        assert_eq!((exchange.answer(), exchange.tokens()), ("Whole.", [9, 2]));
    }
}

#[tokio::test]
async fn reasoning_goes_back_with_its_tool_call_and_is_never_shown() {
    for (provider, place) in PROVIDERS.into_iter().zip(["/2/reasoning_content", "/1/content/0/thinking"]) {
        let talk = Talk::with(provider, "").await;
        talk.model.chat(Reply::reasoning("private").then_tool("calculator", six_times_seven())).chat("It is 42.");
        let exchange = talk.say("Six times seven?").await;
        assert_eq!((exchange.answer(), exchange.tokens()), ("It is 42.", [20, 10]));
        assert!(!exchange.mentions("private"));

        assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks");
        assert_eq!(talk.sent().pointer(place), Some(&json!("private")));
    }
}

#[tokio::test]
async fn thought_signatures_go_back_to_the_model_that_wrote_them_and_no_other() {
    let other = Model::start().await;
    let table = format!("[models.other]\nprovider = \"openai\"\nname = \"other\"\nbase_url = \"{}\"", other.base_url());
    let talk = Talk::with("openai", &table).await;
    let signature = json!({"google": {"thought_signature": "c2lnbmVk"}});
    let call = json!({"function": {"name": "calculator", "arguments": six_times_seven().to_string()}, "extra_content": signature});
    let detail = |text| delta(json!({"reasoning_details": [{"type": "reasoning.text", "index": 0, "text": text}]}));
    talk.model.chat(stream(&[detail("step "), detail("one"), delta(json!({"tool_calls": [call]})), finish("stop")]));

    talk.say("Six times seven?").await;
    assert_eq!(talk.model.last(Purpose::Chat).tool_results(), ["42"]);
    assert_eq!(talk.sent()[2]["tool_calls"][0]["extra_content"], signature);
    assert_eq!(
        talk.sent()[2]["reasoning_details"],
        json!([{"type": "reasoning.text", "index": 0, "text": "step one"}])
    );

    talk.say("/model other").await;
    talk.say("Thanks").await;
    let prompt = other.last(Purpose::Chat);
    assert!(prompt.mentions("6 * 7") && !prompt.mentions("c2lnbmVk") && !prompt.mentions("step one"));
}

#[tokio::test]
async fn a_call_id_that_the_server_gives_twice_is_made_unique() {
    let talk = Talk::with("openai", "").await;
    let call = json!({"index": 0, "id": "call_0", "function": {"name": "calculator", "arguments": six_times_seven().to_string()}});
    let reply = stream(&[delta(json!({"tool_calls": [call]})), finish("tool_calls")]);
    talk.model.chat(reply.clone()).chat(reply).chat("Done.");
    assert_eq!(talk.say("Twice, please").await.answer(), "Done.");
    assert_ne!(talk.sent()[2]["tool_calls"][0]["id"], talk.sent()[4]["tool_calls"][0]["id"]);
}

#[tokio::test]
async fn a_parameter_that_the_server_refuses_is_changed_for_good() {
    let talk = Talk::with("openai", "retries = 0\nmax_output_tokens = 99").await;
    let refusal = |message: &str| Reply::error(400, json!({"error": {"message": message}}));
    talk.model.chat(refusal("Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."));
    talk.model.chat(refusal("Unrecognized request argument supplied: stream_options"));
    talk.model.chat(refusal("library/small:latest does not support tools"));

    assert_eq!(talk.say("one").await.answer(), "echo: one");
    assert_eq!(talk.say("two").await.answer(), "echo: two");

    let body = talk.model.last(Purpose::Chat).call.body;
    assert_eq!((talk.requests(), &body["max_completion_tokens"]), (5, &json!(99)));
    assert!(body["max_tokens"].is_null() && body["stream_options"].is_null() && body["tools"].is_null());
}

#[tokio::test]
async fn base_url_may_be_pasted_with_or_without_its_route() {
    let model = Model::start().await;
    for (provider, path) in [("openai", "/v1/chat/completions"), ("anthropic", ""), ("anthropic", "/v1/messages/")] {
        let pasted = format!("[model]\nprovider = \"{provider}\"\nbase_url = \"{}{path}\"", model.url);
        let server = Home::new(&[&model.settings(), &pasted]).await.serve().await;
        assert_eq!(say(&server, "Hi").await.answer(), "echo: Hi");
    }
}

#[tokio::test]
async fn a_voice_note_is_uploaded_under_a_name_that_the_service_accepts() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&format!(
        "[transcription]\nbase_url = \"{}\"\napi_key = \"{}\"",
        bot.model.base_url(),
        Model::KEY
    ));
    bot.serve().await;
    bot.model.transcript("book a table");

    bot.chat.ask(Post::text("").voice(b"OggS voice"), anything().and("echo:").and("book a table")).await;
    let upload = bot.model.called("POST /audio/transcriptions").await;
    assert_eq!((upload.files[0].name.as_str(), upload.files[0].text()), ("voice.ogg", "OggS voice".to_owned()));
    assert_eq!(upload.header("authorization"), Some(format!("Bearer {}", Model::KEY).as_str()));

    bot.chat.ask(Post::text("").voice(b"OggS noise"), says("voice-failed")).await;
}
