//! All that the agent says in a run reaches the chat, in order and once.

use super::talking;
use crate::support::*;

#[tokio::test]
async fn each_answer_of_a_goals_run_is_delivered() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().say("Vendor A differs by 310 euros").continuation().say("Work finished"));
    bot.chat.ask("/goal Compare the offers", says("goal-met")).await;
    assert_eq!(bot.chat.count(exactly("Vendor A differs by 310 euros\n\nWork finished")), 1);
    assert_eq!((bot.chat.count_finals("310 euros"), bot.chat.count_finals("echo:")), (1, 1));
}

#[tokio::test]
async fn answers_outlive_the_summaries_of_their_run() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().say("One.").summarise("…").say("Two.").summarise("…").say("Three."));
    bot.chat.ask("count", exactly("One.\n\nTwo.\n\nThree.")).await;
}

#[tokio::test]
async fn what_was_said_before_a_failure_stays() {
    for flavour in Flavour::ALL {
        let (bot, backend, _) = talking(flavour, "").await;
        backend.script(Script::new().say("Take the ferry.").crash("ValueError"));
        bot.chat.ask("plan", says("failure-run-failed")).await;
        assert_eq!(bot.chat.count_finals("Take the ferry."), 1);
    }
}

#[tokio::test]
async fn what_was_said_stays_when_the_backend_loses_the_run() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    backend.script(Script::new().say("Take the ferry.").say_around("And then ", &Barrier::new(), "never"));
    bot.chat.say("plan");
    bot.chat.expect_preview("And then").await;
    backend.forget();
    bot.chat.expect(says("failure-run-failed")).await;
    assert_eq!(bot.chat.count(exactly("Take the ferry.")), 1);
}

#[tokio::test]
async fn what_was_said_before_a_pause_is_not_said_again_after_it() {
    let (bot, backend, _) = talking(Flavour::November, "").await;
    backend.script(Script::new().say("First.").say("Second.").approval(&[("fetch", json!({}))]));
    bot.chat.ask("fetch it", says("approval-request")).await;
    bot.chat.ask("/approve", "resumed:").await;
    assert_eq!((bot.chat.count(exactly("First.\n\nSecond.")), bot.chat.count_finals("Second.")), (1, 1));
}

#[tokio::test]
async fn the_deltas_add_up_to_the_final_message() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "").await;
    backend.script(Script::new().say("Looking now. \n").tool("search", json!({}), "found").say("Found it."));
    let body = json!({"content": "search", "stream": true});
    let request = bot.api().request("POST", "/api/v1/sessions/main:test:deltas/chat").json(&body);
    let events = Events::open(request).await.all().await;
    let text_of = |name: &str| -> String {
        events.iter().filter(|event| event.name == name).filter_map(|event| event.json["content"].as_str()).collect()
    };
    assert_eq!(text_of("message"), "Looking now.\n\nFound it.");
    assert_eq!(text_of("text_delta"), text_of("message"));
    assert!(events.iter().all(|event| event.name != "text_restart"));
}
