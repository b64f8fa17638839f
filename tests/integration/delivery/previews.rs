//! When a final takes its preview's place, and when it is a new message that notifies.

use super::fixture::{CAPABILITIES, Fixture};
use crate::support::{Barrier, Bot, Channel, Post, Reply, in_time, json, says};
use goalpost::internals::sending::{Action, Button, Delivery, Lang, Outbound, Progress, SendError};

on_every_channel!(an_answer_or_a_question_after_a_status_line_is_a_new_message_that_rings);

async fn an_answer_or_a_question_after_a_status_line_is_a_new_message_that_rings(channel: Channel) {
    let endings = [
        Reply::text("Which room? The red one."),
        Reply::tool("ask_user", json!({"question": "Which room?"})),
        Reply::tool("ask_user", json!({"question": "Which room?", "options": ["Red", "Blue"]})),
    ];
    for ending in endings {
        let (bot, model) = (Bot::on(channel, "").await, Barrier::new());
        bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat(ending.after(&model));
        let (chat, post) = match channel {
            Channel::Telegram => (bot.group(), Post::mention("hi")),
            Channel::Discord => (bot.chat.clone(), Post::text("hi")),
        };
        let status = chat.ask(post, says("delivery-using-tool")).await;
        model.release();
        let shown = chat.until(|all| all.len() == 1 && all[0].text.contains("Which room?")).await;
        assert!(status.silent && shown[0].id != status.id && !shown[0].silent, "{shown:?}");
    }
}

/// A chat whose message 1 is a preview of `progress`, and a final with `text` that ends it.
async fn previewed(progress: Progress, text: &str) -> (Fixture, Outbound) {
    let fixture = Fixture::new(CAPABILITIES).await;
    let mut preview = fixture.delivery.preview(&fixture.address.conversation(), &fixture.address, None, Lang::En);
    preview.feed()(progress);
    in_time(preview.sent(), || "a preview".to_owned()).await;
    // By its next typing sign the preview has stored its ring, so no write can outlast the wait for its handover.
    let is_typing = |call: &String| call == "typing";
    fixture.channel.calls.wait_for_count(fixture.channel.calls.matching(is_typing).len() + 1, is_typing).await;
    let message = Outbound { is_markdown: true, replaces: preview.finish().await, ..fixture.plain(text) };
    (fixture, message)
}

fn words(text: &str) -> Progress {
    Progress::Text(text.to_owned())
}

async fn assert_sent_new(fixture: &Fixture, message: Outbound, call: &str) {
    fixture.owe(message).await;
    assert_eq!(fixture.flush().await[1], call);
    fixture.saw("delete 1").await;
}

#[tokio::test]
async fn a_database_error_before_an_answers_first_send_leaves_no_mark() {
    let (fixture, answer) = previewed(words("Let me see"), "Room four is free.").await;
    fixture.run();
    fixture.home.sql("ALTER TABLE cards RENAME TO gone").await;
    fixture.owe(answer).await;
    let withdrawn = async { while fixture.home.count("outbox WHERE owner IS NULL").await == 0 {} };
    in_time(withdrawn, || "the claim to be given up".to_owned()).await;
    fixture.home.sql("ALTER TABLE gone RENAME TO cards").await;
    assert_eq!(fixture.channel.calls.wait_for(|call| call.starts_with("send 2")).await, "send 2 Room four is free.");
}

#[tokio::test]
async fn a_preview_that_rang_with_the_answers_first_words_becomes_it_in_any_process() {
    let (mut fixture, answer) = previewed(words("**Room fo"), "**Room four** is free.").await;
    let channel: std::sync::Arc<dyn goalpost::internals::sending::Channel> = fixture.channel.clone();
    fixture.delivery = Delivery::new(fixture.store.clone(), [(channel.id(), channel)].into());
    fixture.owe(answer).await;
    assert_eq!(fixture.flush().await[1..], ["edit 1 <b>Room four</b> is free."]);
}

#[tokio::test]
async fn an_answer_is_new_if_its_preview_rang_with_other_words() {
    let (fixture, answer) = previewed(words("Let me look."), "Room four.").await;
    assert_sent_new(&fixture, answer, "send 2 Room four.").await;
}

#[tokio::test]
async fn an_answer_is_new_if_its_preview_rang_long_ago() {
    let (fixture, answer) = previewed(words("Room"), "Room four.").await;
    fixture.home.sql(r#"UPDATE cards SET message = REPLACE(message, '"at":', '"at":-')"#).await;
    assert_sent_new(&fixture, answer, "send 2 Room four.").await;
}

#[tokio::test]
async fn a_message_with_buttons_is_new_whatever_its_preview_said() {
    let (fixture, question) = previewed(words("Which"), "Which room?").await;
    let buttons = vec![Button { label: "Red".to_owned(), action: Action::Model(0) }];
    assert_sent_new(&fixture, Outbound { buttons, ..question }, "send 2 Which room? [Red]").await;
}

#[tokio::test]
async fn a_silent_message_takes_the_place_of_a_status_line() {
    let (fixture, progress) = previewed(Progress::Tool("calculator".to_owned()), "Half done.").await;
    fixture.owe(Outbound { is_silent: true, ..progress }).await;
    assert_eq!(fixture.flush().await[1..], ["edit 1 Half done."]);
}

#[tokio::test]
async fn the_status_line_of_a_parked_answer_is_deleted() {
    let (fixture, answer) = previewed(Progress::Tool("calculator".to_owned()), "42").await;
    fixture.channel.errors.lock().push_back(SendError::Filtered("no".to_owned()));
    fixture.owe(answer).await;
    fixture.flush().await;
    fixture.saw("delete 1").await;
}

#[tokio::test]
async fn a_parked_answer_that_is_tried_again_does_not_go_into_its_discarded_preview() {
    let (fixture, answer) = previewed(words("Room"), "Room four.").await;
    fixture.channel.errors.lock().push_back(SendError::Filtered("no".to_owned()));
    fixture.owe(answer).await;
    fixture.flush().await;
    fixture.store.retry_parked(None).await.unwrap();
    assert_eq!(fixture.flush().await[1..], ["delete 1", "send 2 Room four."]);
}
