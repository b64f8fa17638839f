//! Numbers in place of buttons, and cards without edits.

use super::*;
use crate::support::{Barrier, Purpose};
use goalpost::internals::timing::Time;

#[tokio::test]
async fn a_number_answers_a_question_once_and_is_otherwise_a_message() {
    let scene = Scene::new(BARE).await;
    scene.ask("1", "echo: 1").await;
    let asked = scene.question().await;
    says("delivery-no-buttons").and("Oslo").and("Hangzhou").assert(&asked);
    scene.model.chat("Booked.");
    scene.ask("２。", "Booked.").await;
    assert!(scene.model.last(Purpose::Chat).turns.last().unwrap().text.contains("Hangzhou"));
    scene.ask("2", "echo: 2").await;
}

#[tokio::test]
async fn a_number_that_was_written_before_the_choices_answers_none() {
    let scene = Scene::new(BARE).await;
    scene.ask("/forget", "1. Delete").await;
    scene.answer_to(Inbound { sent_at: Some(Time(Time::now().0 - 30_000)), ..scene.event("1") }, "echo: 1").await;
}

#[tokio::test]
async fn the_models_next_answer_closes_the_choices() {
    let scene = Scene::new(BARE).await;
    scene.ask("/forget", "1. Delete").await;
    scene.ask("never mind", "echo: never mind").await;
    scene.ask("1", "echo: 1").await;
}

#[tokio::test]
async fn a_number_confirms_forgetting_and_the_channels_notes_go_too() {
    let scene = Scene::new(BARE).await;
    let (notes, address) = (&scene.fixture.channel.notes, &scene.fixture.address);
    notes.set(address, "root", &7).await.unwrap();
    scene.ask("/forget", "1. Delete").await;
    assert_eq!(notes.get::<u8>(address, "root").await.unwrap(), Some(7));
    scene.ask("1", says("forgotten")).await;
    assert_eq!(notes.get::<u8>(address, "root").await.unwrap(), None);
}

#[tokio::test]
async fn an_approval_is_two_messages_and_a_number_decides_it() {
    let scene = Scene::new(BARE).await;
    scene.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("Worked out.");
    scene.ask("six times seven", Matcher::from("1. Approve\n2. Reject")).await;
    scene.ask("1", "Worked out.").await;
    assert!(scene.model.last(Purpose::Chat).tool_results()[0].contains("42"));
    assert_eq!(scene.messages().len(), 3);
}

#[tokio::test]
async fn a_goal_sends_no_card_and_its_ending_takes_a_number() {
    let (scene, working) = (Scene::new(BARE).await, Barrier::new());
    let met = json!({"criteria": [{"met": true, "quote": "The Danube"}], "status": "met", "progress": true});
    scene.model.chat(Reply::text("The Danube.").after(&working)).judge(Reply::json(met));
    let saved = scene.ask("/goal Name a river", says("goal-saved")).await;
    says("delivery-no-card").and("Caveat: LongWork").assert(&saved);
    working.reached().await;
    scene.ask("/goal", says("goal-state-running").and("1. Pause")).await;
    working.release();
    let ending = says("goal-met").and("1. Not right");
    scene.calls.wait_for(|call| ending.matches(call)).await;
    assert_eq!(scene.messages().len(), 4, "the confirmation, the status, the result and the ending");
    scene.ask("1", says("goal-ended-needs-reason")).await;
}

#[tokio::test]
async fn choices_with_long_labels_are_listed_and_their_buttons_numbered() {
    let scene = Scene::new(Capabilities { most_buttons: 25, label_chars: 7, ..BARE }).await;
    let asked = scene.question().await;
    Matcher::from("Hangzhou").and("[1. Oslo] [2. Han…]").assert(&asked);
    assert!(!says("delivery-no-buttons").matches(&asked));
}

#[tokio::test]
async fn refused_buttons_become_numbers() {
    let scene = Scene::new(Capabilities { most_buttons: 25, ..BARE }).await;
    scene.fixture.channel.errors.lock().push_back(SendError::ButtonsRefused);
    assert!(!scene.question().await.contains('['));
    scene.ask("1", says("question-chosen").and("Oslo")).await;
}

#[tokio::test]
async fn a_number_starts_a_draft() {
    let scene = Scene::new(BARE).await;
    scene.ask("I need a river", "echo: I need a river").await;
    scene.model.synthesis(Reply::json(json!({"objective": "Name a river", "criteria": [], "unclear": false})));
    scene.ask("/goal draft", "1. Start").await;
    scene.model.chat(Reply::hang());
    scene.ask("1", says("goal-saved").and("Name a river")).await;
}

#[tokio::test]
async fn a_number_lets_a_stranger_in() {
    let scene = Scene::new(BARE).await;
    scene.ask("hello", "echo: hello").await;
    let mut stranger = scene.event("may I");
    (stranger.sender.id, stranger.address.chat) = (UserId::new("telegram:2"), ChatId::new("2"));
    scene.answer_to(stranger, says("pair-request").and("1. Let in")).await;
    scene.ask("1", says("pair-welcome")).await;
}

#[tokio::test]
async fn a_number_answers_a_scheduled_runs_question_once() {
    let scene = Scene::new(BARE).await;
    scene.ask("/schedule every 24h plan a trip", says("schedule-saved")).await;
    scene.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    scene.ask("/schedules run 1", says("delivery-send-number").and("Which city?")).await;
    scene.model.chat("Booked.");
    scene.ask("2", Matcher::from("Booked.").and("⏰ 1")).await;
    assert!(scene.model.last(Purpose::Chat).turns.last().unwrap().text.contains("Hangzhou"));
    scene.ask("2", "echo: 2").await;
}
