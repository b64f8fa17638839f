//! Models that take tools, or anything at all, only through OpenAI's Responses API.

use super::*;

const ASTRA: &str = "name = \"gpt-6-astra\"";

#[tokio::test]
async fn the_refusal_leads_to_the_responses_api_for_good_and_the_tools_stay() {
    for name in ["gpt-6-luna", "gpt-6-astra", "gpt-5.6-terra", "gpt-5.5-pro"] {
        let talk = Talk::to(Service::OpenAi, &format!("name = \"{name}\"\nretries = 0")).await;
        talk.model.chat(Reply::tool("calculator", six_times_seven())).chat(Reply::deltas(&["It is", " 42."]));
        let exchange = talk.say("Six times seven?").await;
        assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("It is 42.", "It is 42."), "{name}");
        assert_eq!(exchange.tokens(), [20, 10]);

        assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks");
        let last = talk.model.last(Purpose::Chat);
        assert_eq!((last.texts("user"), last.tool_results()), (vec!["Six times seven?", "Thanks"], vec!["42"]));
        assert!(last.system.contains("assistant"));
        for prompt in talk.model.prompts.all() {
            assert!(prompt.call.is("POST /v1/responses") && prompt.tools.iter().any(|tool| tool == "calculator"));
            assert_eq!(prompt.call.body["store"].as_bool(), Some(false));
        }
        assert!(talk.model.calls_to("POST /chat/completions").len() <= 1);
    }
}

#[tokio::test]
async fn reasoning_goes_back_sealed_with_its_calls_and_is_never_shown() {
    let talk = Talk::to(Service::OpenAi, ASTRA).await;
    let calls = Reply::reasoning("private").then_tool("calculator", six_times_seven());
    talk.model.chat(calls.then_tool("calculator", json!({"expression": "1 + 1"}))).chat("42 and 2.");
    let exchange = talk.say("Two sums").await;
    assert_eq!(exchange.answer(), "42 and 2.");
    assert!(!exchange.mentions("private"));

    let prompt = talk.model.last(Purpose::Chat);
    assert_eq!(prompt.tool_results(), ["42", "2"]);
    assert!(prompt.call.body["input"].as_array().unwrap().iter().any(|item| item["type"] == "reasoning"));
}

#[tokio::test]
async fn images_and_the_output_limit_go_in_the_protocols_own_form() {
    let bot = bot_on(Service::OpenAi, &format!("{ASTRA}\nmax_output_tokens = 99")).await;
    bot.model.chat(Reply::text("A cat on a").truncated());
    bot.chat.ask(Post::text("What is this?").photo(b"\xFF\xD8\xFF\xE0 a cat"), "A cat on a").await;
    bot.chat.expect(says("notice-truncated")).await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!((prompt.turns[0].images, prompt.output_limit()), (1, Some(99)));
}

fn failed(code: &str, message: &str) -> Reply {
    let response = json!({"status": "failed", "output": [], "error": {"code": code, "message": message}});
    stream(&[json!({"type": "response.failed", "response": response})])
}

#[tokio::test]
async fn a_stream_that_fails_or_breaks_is_tried_again() {
    let talk = Talk::to(Service::OpenAi, &format!("{ASTRA}\nretries = 1")).await;
    let error = json!({"type": "error", "code": "server_error", "message": "An error occurred.", "param": null});
    for fault in [failed("server_error", "An error occurred."), stream(&[error]), Reply::text("Half an ans").cut()] {
        talk.model.chat(fault).chat("Whole.");
        let exchange = talk.say("Hi").await;
        assert_eq!((exchange.answer(), exchange.streamed().as_str()), ("Whole.", "Whole."));
    }
}

#[tokio::test]
async fn a_full_context_that_the_stream_reports_leads_to_a_shorter_request() {
    let talk = Talk::to(Service::OpenAi, &format!("{ASTRA}\nretries = 0")).await;
    let full = failed("context_length_exceeded", "Your input exceeds the context window of this model.");
    talk.model.chat("Noted.").chat(full).chat("Shorter.").compaction("A long story was told.");
    talk.say(&"story ".repeat(2000)).await;
    assert_eq!(talk.say("Go on").await.answer(), "Shorter.");
    assert!(talk.model.last(Purpose::Chat).texts("user").concat().len() < 9000);
}
