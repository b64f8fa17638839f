//! Claude's thinking, which is bound to all that came before it and counts as output, and its cache.

use super::*;

fn thoughtful_call() -> Reply {
    Reply::reasoning("private").then_tool("calculator", six_times_seven())
}

#[tokio::test]
async fn thinking_goes_back_while_nothing_before_it_has_changed() {
    let talk = Talk::to(Service::Anthropic, "").await;
    talk.model.chat(thoughtful_call()).chat("It is 42.");
    talk.say("Six times seven?").await;
    assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks");
    assert!(talk.model.last(Purpose::Chat).mentions("private"));
    assert!(talk.model.refusals.all().is_empty());
}

#[tokio::test]
async fn the_thread_goes_on_with_its_history_when_the_prefix_changes() {
    for (command, change) in [("/instructions Use metric units", "metric units"), ("/compact", "A greeting")] {
        let talk = Talk::to(Service::Anthropic, "retries = 0").await;
        talk.say("Hello").await;
        talk.model.chat(thoughtful_call()).chat(Reply::reasoning("private").then("It is 42."));
        talk.say("Six times seven?").await;
        talk.model.compaction("A greeting was exchanged.");
        talk.say(command).await;

        talk.model.chat(thoughtful_call()).chat("Still 42.");
        assert_eq!(talk.say("Check it").await.answer(), "Still 42.", "{command}");
        assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks", "{command}");
        let prompt = talk.model.last(Purpose::Chat);
        assert!(prompt.mentions(change) && prompt.mentions("It is 42."), "{command}");
        assert_eq!(prompt.tool_results(), ["42", "42"]);
    }
}

#[tokio::test]
async fn a_turn_goes_on_when_its_tools_change_in_the_middle() {
    let mut bot = bot_on(Service::Anthropic, "[tools]\nask = [\"calculator\"]").await;
    bot.model.chat(thoughtful_call()).chat("It is 42.");
    bot.chat.ask("Six times seven?", says("approval-request")).await;
    bot.home.configure("[tools]\ndisabled = [\"fetch_url\"]");
    bot.restart().await;
    bot.chat.ask("/approve", "It is 42.").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["42"]);
}

fn think_at_length(prompt: &Prompt) -> Reply {
    let thought = Reply::reasoning("twelve thousand tokens of it");
    if prompt.output_limit() > Some(12_000) { thought.then("Proved.") } else { thought.truncated() }
}

#[tokio::test]
async fn long_thought_leaves_room_for_the_answer() {
    let talk = Talk::to(Service::Anthropic, "").await;
    talk.model.otherwise(Purpose::Chat, think_at_length);
    assert_eq!(talk.say("Prove it").await.answer(), "Proved.");
    assert!(talk.model.last(Purpose::Chat).output_limit() >= Some(32_000));
}

#[tokio::test]
async fn the_models_own_output_limit_is_kept_to_even_where_no_list_gives_it() {
    for has_list in [true, false] {
        let model = Model::acting_as(Service::Anthropic).await;
        model.limit_output(16_384).otherwise(Purpose::Chat, think_at_length);
        if !has_list {
            model.faults.on("GET *").always().answer(404, "Not Found");
        }
        let talk = Talk::served_by(model, "retries = 0").await;
        assert_eq!(talk.say("Prove it").await.answer(), "Proved.");
        assert_eq!(talk.say("And the converse").await.answer(), "Proved.");
        assert!(talk.model.refusals.all().len() <= 1);
    }
}

#[tokio::test]
async fn the_thread_is_cached_and_priced_as_such() {
    // 120,000 tokens are written at 12.50 a million, and 100,000 are read.
    for (settings, cost) in [("", "1.6000"), ("cached_input_price = 0.5", "1.5500")] {
        let bot = bot_on(Service::Anthropic, &format!("input_price = 10.0\n{settings}")).await;
        bot.model.chat(Reply::text("First.").usage(100_000, 5)).chat(Reply::text("Second.").usage(120_000, 5));
        bot.chat.ask("one", "First.").await;
        bot.chat.ask("two", "Second.").await;
        Matcher::from(cost).assert(&bot.chat.ask("/usage", says("usage-cost")).await.text);
    }
}

#[tokio::test]
async fn other_providers_cached_tokens_have_the_price_that_is_set_for_them() {
    for protocol in PROTOCOLS {
        let bot = bot_on(Service::Lenient, &format!("{protocol}\ninput_price = 10.0\ncached_input_price = 2.0")).await;
        bot.model.chat(Reply::text("Done.").usage(100_000, 5).cached(80_000));
        bot.chat.ask("Go", "Done.").await;
        Matcher::from("0.3600").assert(&bot.chat.ask("/usage", says("usage-cost")).await.text);
    }
}

#[tokio::test]
async fn a_relay_that_knows_no_caching_is_still_answered_through() {
    let talk = Talk::to(Service::Anthropic, "retries = 0").await;
    let error = json!({"type": "invalid_request_error", "message": "cache_control: Extra inputs are not permitted"});
    let refusal = json!({"type": "error", "error": error});
    talk.model.faults.on("POST /v1/messages").containing("cache_control").always().answer(400, refusal);
    assert_eq!(talk.say("Hi").await.answer(), "echo: Hi");
}
