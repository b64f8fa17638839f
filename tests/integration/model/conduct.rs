//! Models that talk beside their calls, say nothing, go round in circles, or are shown a bad image.

use base64::prelude::{BASE64_STANDARD, Engine};

use super::*;

const FERRY: &str = "Take the ferry at noon.";

fn advice_with_a_call() -> Reply {
    Reply::text(FERRY).then_tool("write_file", json!({"path": "plan.txt", "content": "ferry"}))
}

#[tokio::test]
async fn text_beside_calls_arrives_with_the_answer_and_is_in_the_history_once() {
    for protocol in PROTOCOLS {
        let talk = Talk::to(Service::Lenient, protocol).await;
        talk.model.chat(advice_with_a_call()).chat(Reply::tool("list_files", json!({})));
        talk.model.chat(Reply::text("Bring a coat.").then_tool("calculator", six_times_seven())).chat("Saved.");
        assert_eq!(talk.say("Plan it").await.answer(), format!("{FERRY}\n\nBring a coat.\n\nSaved."), "{protocol}");

        assert_eq!(talk.say("Thanks").await.answer(), "echo: Thanks");
        assert_eq!(talk.model.last(Purpose::Chat).texts("assistant").concat().matches(FERRY).count(), 1);
    }
}

#[tokio::test]
async fn text_beside_a_call_is_in_the_chat_once_across_an_approval_and_a_restart() {
    let mut bot = Bot::with("[tools]\nask = [\"write_file\"]").await;
    bot.model.chat(advice_with_a_call()).chat("Saved.");
    bot.chat.ask("Plan it", says("approval-request")).await;
    // Replies go out in order, so once this one is seen, none before it is sent again after the restart.
    bot.chat.ask("/usage", says("usage")).await;
    bot.restart().await;
    bot.chat.ask("/approve", "Saved.").await;
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count_finals(FERRY), 1);
}

#[tokio::test]
async fn text_beside_a_call_outlasts_a_failure_of_the_next_step() {
    let bot = Bot::with("[model]\nretries = 0").await;
    bot.model.chat(advice_with_a_call()).chat(Reply::error(503, "Service Unavailable"));
    bot.chat.ask("Plan it", says("failure-llm-error")).await;
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count_finals(FERRY), 1);
}

#[tokio::test]
async fn a_reply_with_nothing_for_the_user_is_asked_for_again() {
    for protocol in PROTOCOLS {
        let talk = Talk::to(Service::Lenient, protocol).await;
        for nothing in [Reply::empty(), Reply::text(" \n"), Reply::reasoning("hm"), Reply::text("<think>hm</think>")] {
            talk.model.chat(nothing).chat("Here it is.");
            assert_eq!(talk.say("Well?").await.answer(), "Here it is.", "{protocol}");
        }
        talk.model.chat(Reply::tool("calculator", six_times_seven())).chat(Reply::empty()).chat("It is 42.");
        assert_eq!(talk.say("Six times seven?").await.answer(), "It is 42.", "{protocol}");
    }
}

#[tokio::test]
async fn a_model_that_stays_silent_is_not_asked_for_ever() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::empty());
    bot.chat.ask("Well?", says("answer-empty")).await;
    assert!((2..=3).contains(&bot.model.prompts.all().len()));
}

fn may_call(prompt: &Prompt) -> bool {
    let choice = &prompt.call.body["tool_choice"];
    !prompt.tools.is_empty() && choice != "none" && choice["type"] != "none"
}

#[tokio::test]
async fn a_model_that_repeats_a_failing_call_is_told_and_then_made_to_answer() {
    for protocol in PROTOCOLS {
        let talk = Talk::to(Service::Lenient, protocol).await;
        talk.model.otherwise(Purpose::Chat, |prompt| {
            if may_call(prompt) {
                Reply::tool("read_file", json!({"path": "missing.txt"}))
            } else {
                "It is not there.".into()
            }
        });
        assert_eq!(talk.say("Read it").await.answer(), "It is not there.", "{protocol}");

        let prompts = talk.model.prompts.all();
        assert!((4..=8).contains(&prompts.len()), "{} requests with {protocol}", prompts.len());
        let news = |prompt: &Prompt| (prompt.system.clone(), prompt.turns.last().unwrap().text.clone());
        let is_warned = prompts[2..].iter().any(|prompt| may_call(prompt) && news(prompt) != news(&prompts[1]));
        assert!(is_warned, "{prompts:#?}");

        talk.model.chat("Gladly.");
        talk.say("Something else, then").await;
        assert!(may_call(&talk.model.last(Purpose::Chat)));
    }
}

#[tokio::test]
async fn calls_that_differ_or_succeed_are_no_circle() {
    let talk = Talk::to(Service::Lenient, "").await;
    for number in 0..8 {
        talk.model.chat(Reply::tool("read_file", json!({"path": format!("{number}.txt")})));
    }
    for _ in 0..8 {
        talk.model.chat(Reply::tool("list_files", json!({})));
    }
    talk.model.chat("None of them is there.");
    assert_eq!(talk.say("Look around").await.answer(), "None of them is there.");
    assert!(talk.model.prompts.all().iter().all(may_call));
}

#[tokio::test]
async fn an_image_that_is_refused_blinds_no_other_chat_and_no_later_image() {
    let [good, bad, later] =
        ["a cat", "garbled", "a dog"].map(|rest| [&b"\xFF\xD8\xFF\xE0"[..], rest.as_bytes()].concat());
    let bot = Bot::start().await;
    let was_shown = |image: &[u8]| bot.model.last(Purpose::Chat).mentions(&BASE64_STANDARD.encode(image));
    let error = json!({"message": "You uploaded an unsupported image.", "code": "image_parse_error"});
    let shows_bad_image = bot.model.faults.on("POST /chat/completions").containing(&BASE64_STANDARD.encode(&bad));
    shows_bad_image.always().answer(400, json!({"error": error}));
    let bob = bot.private(BOB);

    bot.chat.ask(Post::text("What is this?").photo(&good), "echo:").await;
    bob.ask(Post::text("And this?").photo(bad), "echo:").await;
    bot.chat.echo("What colour is it?").await;
    assert!(was_shown(&good));

    bob.echo("Never mind").await;
    bob.ask(Post::text("Try this one").photo(&later), "echo: Try this one").await;
    assert!(was_shown(&later));
}
