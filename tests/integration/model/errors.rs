//! Replies that fail: what is tried again, what is mended, and what is reported.

use super::*;

fn refusal(status: u16, message: &str) -> Canned {
    Canned::new(status, json!({"type": "error", "error": {"message": message}}))
}

fn busy() -> Canned {
    refusal(429, "Too many tokens a minute; reduce the length").header("retry-after", "0")
}

#[tokio::test]
async fn transient_errors_are_retried_and_a_reader_is_left_with_one_answer() {
    let overloaded = json!({"type": "error", "error": {"type": "overloaded_error", "message": "Overloaded"}});
    for provider in PROVIDERS {
        let talk = Talk::with(provider, "retries = 1").await;
        for fault in
            [busy().into(), Reply::text("Half an ans").cut(), stream(std::slice::from_ref(&overloaded)), stream(&[])]
        {
            talk.model.chat(fault).chat("Whole.");
            let exchange = talk.say("Hi").await;
            assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("Whole.", "Whole."));
        }
        assert_eq!(talk.requests(), 8);
    }
}

#[tokio::test]
async fn lasting_errors_are_told_apart_and_not_retried() {
    let talk = Talk::with("openai", "").await;
    let errors = [
        (refusal(401, &format!("Verbatim: wrong key {}", Model::KEY)), "LLM_AUTH"),
        (Canned::new(429, json!({"error": {"code": "insufficient_quota", "message": "Verbatim"}})), "LLM_AUTH"),
        (refusal(400, "Verbatim: your credit balance is too low"), "LLM_AUTH"),
        (refusal(404, "Verbatim"), "LLM_UNKNOWN_MODEL"),
        (refusal(400, "Verbatim: Model Not Exist"), "LLM_UNKNOWN_MODEL"),
        (Canned::new(403, json!({"error": {"code": "model_not_found", "message": "Verbatim"}})), "LLM_UNKNOWN_MODEL"),
        (refusal(422, "Verbatim"), "LLM_ERROR"),
        (refusal(503, "Verbatim").header("retry-after", "3600"), "LLM_ERROR"),
        (Canned::new(200, json!({"error": {"code": 402, "message": "Verbatim"}})), "LLM_AUTH"),
        (Canned::new(200, "<p>Verbatim</p>").header("content-type", "text/html"), "LLM_ERROR"),
    ];
    for (before, (error, code)) in errors.into_iter().enumerate() {
        talk.say("/new").await;
        talk.model.chat(error);
        let exchange = talk.say("Hi").await;
        assert_eq!((exchange.error(), exchange.tokens(), talk.requests()), (code, [0, 0], before + 1));
        assert!(!exchange.mentions("Verbatim"));
    }
    assert_eq!(talk.say("Again").await.answer(), "echo: Again");
    assert!(talk.server.log().contains("wrong key [secret]"));
}

#[tokio::test]
async fn silence_is_a_timeout_before_a_reply_and_within_one_and_is_paid_for() {
    let talk = Talk::with("anthropic", "retries = 0\ntimeout = \"300ms\"").await;
    for silence in [Reply::hang(), Reply::text("Half").stall()] {
        talk.model.chat(silence);
        let exchange = talk.say("Hi").await;
        assert_eq!((exchange.error(), exchange.streamed().as_str()), ("LLM_TIMEOUT", ""));
        assert!(exchange.tokens()[0] > 0);
    }
}

#[tokio::test]
async fn the_fallback_answers_once_the_retries_are_used_up() {
    let spare = Model::start().await;
    let table = spare_table(&spare).replace("openai", "anthropic");
    let talk = Talk::with("openai", &format!("retries = 2\nfallback = \"spare\"\n{table}")).await;
    talk.model.chat(busy()).chat(busy()).chat(busy());
    spare.chat("From the spare.");

    assert_eq!(talk.say("Hi").await.answer(), "From the spare.");
    assert_eq!(talk.requests(), 3);
    assert_eq!(talk.say("Again").await.answer(), "echo: Again");
    assert_eq!(spare.prompts.all().len(), 1);
}

#[tokio::test]
async fn a_broken_tool_call_is_neither_run_nor_sent_back() {
    let broken = || Reply::tool("calculator", json!("{\"expression\":\"6 * "));
    for provider in PROVIDERS {
        let talk = Talk::with(provider, "retries = 1").await;
        talk.model.chat(broken().truncated()).chat(broken());
        let exchange = talk.say("Six times seven?").await;
        assert_eq!((exchange.error(), talk.requests()), ("BROKEN_TOOL_CALL", 2));
        assert!(!exchange.mentions("calculator"));

        talk.model.chat(broken()).chat("It is 42.");
        assert_eq!(talk.say("Try again").await.answer(), "It is 42.");
        assert!(!talk.model.last(Purpose::Chat).mentions("6 * "));
    }
}

#[tokio::test]
async fn each_providers_words_for_a_full_context_lead_to_a_shorter_request() {
    for (status, words) in [
        (400, "This model's maximum context length is 8192 tokens."),
        (400, "prompt is too long: 210000 tokens > 200000 maximum"),
        (400, "The input token count exceeds the maximum number of tokens allowed"),
        (500, "the request exceeds the available context size"),
        (413, "Payload Too Large"),
    ] {
        let talk = Talk::with("openai", "retries = 0").await;
        talk.model.chat("Noted.").chat(refusal(status, words)).chat("Shorter.").compaction("A long story was told.");
        talk.say(&"story ".repeat(2000)).await;
        assert_eq!(talk.say("Go on").await.answer(), "Shorter.", "{words}");
        assert!(talk.sent().to_string().len() < 9000, "{words}");
    }
}

#[tokio::test]
async fn each_providers_words_for_a_blind_model_lead_to_a_request_without_images() {
    for (provider, status, words) in [
        ("openai", 400, "unknown variant `image_url`, expected `text`"),
        ("openai", 404, "No endpoints found that support image input"),
        ("openai", 500, "image input is not supported"),
        ("anthropic", 400, "This is not a multimodal model"),
    ] {
        let bot = Bot::with(&format!("[model]\nprovider = \"{provider}\"\nretries = 0")).await;
        bot.model.chat(refusal(status, words)).chat("I see no picture.");
        bot.chat.ask(Post::text("What is this?").photo(b"\xFF\xD8\xFF\xE0 picture"), "I see no picture.").await;
        let images = |prompt: &Prompt| prompt.turns.iter().map(|turn| turn.images).sum::<usize>();
        assert_eq!(bot.model.asked(Purpose::Chat).iter().map(images).collect::<Vec<_>>(), [1, 0], "{words}");
    }
}

#[tokio::test]
async fn a_fallback_with_a_small_context_costs_the_thread_none_of_its_history() {
    let spare = Model::start().await;
    let talk = Talk::with("openai", &format!("retries = 0\nfallback = \"spare\"\n{}", spare_table(&spare))).await;
    talk.model.chat("Noted.").chat(busy());
    spare.chat(refusal(400, "This model's maximum context length is 2048 tokens.")).chat("From the spare.");
    talk.say(&"story ".repeat(4000)).await;
    assert_eq!(talk.say("Go on").await.answer(), "From the spare.");
    assert_eq!(spare.last(Purpose::Chat).texts("user"), ["Go on"]);
    talk.say("Again").await;
    assert_eq!(talk.model.last(Purpose::Chat).texts("assistant"), ["Noted.", "From the spare."]);
}

#[tokio::test]
async fn a_refusal_costs_a_tool_only_if_it_is_about_that_tool() {
    let talk = Talk::with("openai", "").await;
    let offered = || talk.model.last(Purpose::Chat).tools;
    talk.say("Hi").await;
    let all = offered();

    let vague = || refusal(400, "The call of function db__get_schema in this history is wrong");
    talk.model.chat(vague()).chat(vague());
    assert_eq!(talk.say("Hi").await.error(), "LLM_ERROR");
    talk.say("Hi").await;
    assert_eq!(offered(), all);

    let exact =
        || refusal(400, "Invalid 'tools[2].function.description': string too long. Expected maximum length 16.");
    talk.model.chat(exact()).chat(exact());
    talk.say("Hi").await;
    assert_eq!(offered(), [&all[..2], &all[3..]].concat());
}
