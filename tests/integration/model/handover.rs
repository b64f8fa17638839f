//! What providers demand of a history, whichever model wrote it.

use super::*;

/// The field of each answer in the latest request.
fn of_each_answer(talk: &Talk, field: &str) -> Vec<Value> {
    let messages = talk.sent();
    let answers = messages.as_array().unwrap().iter().filter(|message| message["role"] == "assistant");
    answers.map(|answer| answer[field].clone()).collect()
}

#[tokio::test]
async fn deepseek_gets_the_reasoning_of_every_answer_back() {
    let talk = Talk::to(Service::DeepSeek, "").await;
    talk.model.chat(Reply::reasoning("first thought").then("One."));
    talk.model.chat(Reply::reasoning("second thought").then_tool("calculator", six_times_seven()));
    talk.model.chat(Reply::reasoning("third thought").then("It is 42."));
    talk.say("Count").await;
    assert_eq!(talk.say("Six times seven?").await.answer(), "It is 42.");
    assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks");
    assert_eq!(of_each_answer(&talk, "reasoning_content"), ["first thought", "second thought", "third thought"]);
}

#[tokio::test]
async fn answers_without_reasoning_are_filled_in_only_for_those_who_demand_it() {
    for (service, demands) in [(Service::DeepSeek, true), (Service::Kimi, true), (Service::OpenAi, false)] {
        let talk = Talk::to(service, "retries = 0").await;
        talk.model.chat("Hello.").chat(Reply::tool("calculator", six_times_seven())).chat("It is 42.");
        talk.say("Hi").await;
        assert_eq!(talk.say("Six times seven?").await.answer(), "It is 42.", "{service:?}");
        assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks", "{service:?}");
        assert_eq!(talk.model.last(Purpose::Chat).mentions("reasoning_content"), demands, "{service:?}");
        assert!(talk.model.refusals.matching(|refusal| refusal.body.contains("reasoning_content")).len() <= 1);
    }
}

#[tokio::test]
async fn gemini_gets_its_own_signatures_back() {
    let talk = Talk::to(Service::Gemini, "").await;
    talk.model.chat(Reply::tool("calculator", six_times_seven()).then_tool("list_files", json!({}))).chat("Done.");
    assert_eq!(talk.say("Both, please").await.answer(), "Done.");
    let signature = &of_each_answer(&talk, "tool_calls")[0][0]["extra_content"]["google"]["thought_signature"];
    assert!(signature.as_str().is_some_and(|signature| !signature.starts_with("skip")), "{signature}");
}

/// `first` calls a tool and runs out of credit, `second` goes on with a call of its own, and `first` comes back.
async fn hand_over(first: (Service, &str), second: (Service, &str)) {
    let spare = Model::acting_as(second.0).await;
    spare.serve_only(&[second.1]);
    let table = spare.settings_without_name().replace("[model]", "[models.spare]");
    let settings = format!("name = \"{}\"\nfallback = \"spare\"\n{table}name = \"{}\"", first.1, second.1);
    let talk = Talk::to(first.0, &settings).await;
    let no_credit = || Reply::error(429, json!({"error": {"code": "insufficient_quota", "message": "No credit"}}));
    talk.model.chat(Reply::reasoning("first thought").then_tool("calculator", six_times_seven()));
    talk.model.chat(no_credit()).chat(no_credit());
    spare.chat(Reply::reasoning("second thought").then_tool("calculator", json!({"expression": "1 + 1"})));
    spare.chat("42 and 2.");

    assert_eq!(talk.say("Two sums").await.answer(), "42 and 2.", "{first:?} to {second:?}");
    let taken_over = spare.last(Purpose::Chat);
    assert_eq!(taken_over.tool_results(), ["42", "2"]);
    assert!(!taken_over.mentions("first thought"), "{first:?} to {second:?}");

    assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks", "{second:?} back to {first:?}");
    let taken_back = talk.model.last(Purpose::Chat);
    assert_eq!((taken_back.last_user_text(), taken_back.tool_results()), ("Thanks", vec!["42", "2"]));
    assert!(!taken_back.mentions("second thought"), "{second:?} back to {first:?}");
}

const PLAIN: (Service, &str) = (Service::OpenAi, "gpt-5.4-mini");
const DEMANDING: [(Service, &str); 5] = [
    (Service::Gemini, "gemini-3.8-flash"),
    (Service::DeepSeek, "deepseek-flash"),
    (Service::Kimi, "kimi-k2.6"),
    (Service::Anthropic, "claude-sonnet-5-6"),
    (Service::OpenAi, "gpt-6-astra"),
];

#[tokio::test]
async fn any_model_takes_over_in_the_middle_of_a_turn() {
    for model in DEMANDING {
        hand_over(PLAIN, model).await;
    }
}

#[tokio::test]
async fn any_model_takes_its_thread_back_with_anothers_calls_in_it() {
    for model in DEMANDING {
        hand_over(model, PLAIN).await;
    }
}
