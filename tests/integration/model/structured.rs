//! The goal's writer and judge ask for a schema and a low temperature, and do without what is refused.

use super::*;

/// Has a goal written, run and met, and gives what the writer and the judge were asked.
async fn meet_a_goal(bot: &Bot) -> [Prompt; 2] {
    bot.chat.echo("I need the name of a river").await;
    let criteria = json!([{"text": "A river is named", "action": false}]);
    bot.model.synthesis(Reply::json(json!({"objective": "Name a river", "criteria": criteria, "unclear": false})));
    let findings = json!([{"number": 1, "met": true, "action": false, "quote": "The Danube"}]);
    bot.model.chat("The Danube.").judge(Reply::json(json!({"criteria": findings, "status": "met", "progress": true})));
    bot.chat.ask("/goal from-chat", says("goal-met")).await;
    [bot.model.last(Purpose::Synthesis), bot.model.last(Purpose::Judge)]
}

fn temperature(prompt: &Prompt) -> Option<f64> {
    prompt.call.body["temperature"].as_f64()
}

#[track_caller]
fn assert_schemas(prompts: &[Prompt; 2]) {
    for (prompt, field) in prompts.iter().zip(["objective", "status"]) {
        let format = prompt.answer_format().unwrap_or_else(|| panic!("no schema in {:?}", prompt.call));
        assert!(format["schema"]["properties"][field].is_object(), "{format}");
    }
}

#[tokio::test]
async fn both_are_asked_for_and_only_by_the_writer_and_the_judge() {
    let bot = Bot::start().await;
    let prompts = meet_a_goal(&bot).await;
    assert_schemas(&prompts);
    assert!(prompts.iter().all(|prompt| temperature(prompt).is_some_and(|value| value <= 0.3)));
    let chat = bot.model.last(Purpose::Chat);
    assert_eq!((chat.answer_format(), temperature(&chat)), (None, None));
}

#[tokio::test]
async fn a_refused_temperature_is_left_out_for_good_and_the_schema_stays() {
    for (service, settings) in [
        (Service::OpenAi, "name = \"gpt-6-luna\""),
        (Service::OpenAi, "name = \"gpt-5.5-pro\""),
        (Service::Anthropic, ""),
        (Service::Kimi, ""),
    ] {
        let bot = bot_on(service, settings).await;
        assert_schemas(&meet_a_goal(&bot).await);
        let refusals = bot.model.refusals.matching(|refusal| refusal.body.contains("temperature"));
        assert!(refusals.len() <= 1, "{refusals:#?}");
    }
}

#[tokio::test]
async fn a_refused_schema_is_left_out_for_good_and_the_temperature_stays() {
    let bot = bot_on(Service::DeepSeek, "").await;
    assert!(meet_a_goal(&bot).await.iter().all(|prompt| temperature(prompt).is_some()));
    assert_eq!(bot.model.refusals.matching(|refusal| refusal.body.contains("response_format")).len(), 1);
}

#[tokio::test]
async fn each_protocols_words_for_a_refused_schema_lead_to_a_request_without_one() {
    for (settings, words) in [
        ("", "Invalid parameter: 'response_format' of type 'json_schema' is not supported with this model."),
        ("name = \"gpt-5.5-pro\"", "Invalid parameter: 'text.format' of type 'json_schema' is not supported."),
        ("provider = \"anthropic\"", "output_config: Extra inputs are not permitted"),
        ("provider = \"anthropic\"", "'scripted' does not support output format."),
    ] {
        let bot = bot_on(Service::Lenient, settings).await;
        let refusal = json!({"type": "error", "error": {"type": "invalid_request_error", "message": words}});
        bot.model.faults.on("POST *").containing("json_schema").always().answer(400, refusal);
        meet_a_goal(&bot).await;
        assert_eq!(bot.model.calls.matching(|call| call.mentions("json_schema")).len(), 1, "{words}");
    }
}
