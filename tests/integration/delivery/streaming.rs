//! What a chat sees while an answer is being written.

use super::{long_answer, settled};
use crate::support::*;
use std::time::Duration;

/// Has the model stop between `start` and `rest`.
fn halting(bot: &Bot, start: &str, rest: &str) -> Barrier {
    let barrier = Barrier::new();
    bot.model.chat(Reply::text(start).hold(&barrier).then(rest));
    barrier
}

#[tokio::test]
async fn the_preview_grows_and_becomes_the_answer() {
    for bot in [Bot::start().await, Bot::on(Channel::Discord, "").await] {
        let (first, second) = (Barrier::new(), Barrier::new());
        bot.model.chat(Reply::text("One ").hold(&first).then("two ").hold(&second).then("three."));
        let preview = bot.chat.ask_for_start("hi", "One").await;
        first.release();
        bot.chat.changed(&preview, |sent| sent.text == "One two\n\n…").await;
        second.release();
        let all = bot.chat.until(|all| all.len() == 1 && all[0].text == "One two three.").await;
        assert!(all[0].edits.is_empty() || all[0].edits == ["One\n\n…", "One two\n\n…"], "{all:?}");
    }
}

#[tokio::test]
async fn a_preview_that_already_reads_right_is_not_sent_again() {
    let bot = Bot::start().await;
    let model = halting(&bot, "All set.", &format!("\n\n```\n{}\n```", "x".repeat(4035)));
    bot.chat.ask_for_start("hi", "All set.").await;
    model.release();
    bot.chat.expect("xxx").await;
    settled(&bot.home).await;
    bot.chat.until(|all| all.len() == 2 && all[0].text == "All set.").await;
}

#[tokio::test]
async fn an_answer_whose_preview_is_gone_is_sent_anew() {
    let bot = Bot::start().await;
    let model = halting(&bot, "Half ", "and the rest.");
    let preview = bot.chat.ask_for_start("hi", "Half").await;
    let gone = Telegram::error(400, "Bad Request: message to edit not found");
    bot.telegram.faults.on("editMessageText").always().inject(Fault::Answer(gone));
    model.release();
    assert_ne!(bot.chat.expect(exactly("Half and the rest.")).await.id, preview.id);
}

#[tokio::test]
async fn a_final_edit_whose_response_was_lost_is_repeated_without_a_copy() {
    let bot = Bot::start().await;
    let model = halting(&bot, "Half ", "and the rest.");
    bot.chat.ask_for_start("hi", "Half").await;
    bot.telegram.faults.on("editMessageText").lose();
    model.release();
    bot.chat.until(|all| all.len() == 1 && all[0].text == "Half and the rest.").await;
    settled(&bot.home).await;
    assert_eq!(bot.chat.texts(), ["Half and the rest."]);
}

#[tokio::test]
async fn a_stuck_edit_neither_delays_the_answer_nor_lands_on_it() {
    let bot = Bot::start().await;
    let (first, second) = (Barrier::new(), Barrier::new());
    bot.model.chat(Reply::text("One ").hold(&first).then("two ").hold(&second).then("three."));
    bot.chat.ask_for_start("hi", "One").await;
    let edit = bot.telegram.faults.on("editMessageText").hold_before();
    first.release();
    edit.reached().await;
    second.release();
    bot.chat.expect("One two three.").await;
    edit.release();
    assert_eq!(bot.chat.until(|all| all.len() == 1).await[0].text, "One two three.");
}

#[tokio::test]
async fn a_rate_limit_in_mid_stream_silences_the_chat_and_the_whole_answer_follows() {
    let bot = Bot::start().await;
    let (group, first, second) = (bot.group(), Barrier::new(), Barrier::new());
    bot.model.chat(Reply::text("One ").hold(&first).then("two ").hold(&second).then("**three**."));
    group.ask_for_start(Post::mention("hi"), "One").await;
    bot.telegram.faults.on("editMessageText").inject(Fault::Answer(Telegram::flood(2)));
    first.release();
    let refused = bot.telegram.called("editMessageText").await;
    second.release();
    group.until(|all| all.len() == 1 && all[0].markup == "One two <b>three</b>.").await;
    let next = bot.telegram.calls.wait_for(|call| call.at > refused.at && call.int("chat_id").is_some()).await;
    assert!(next.at - refused.at >= Duration::from_secs(2), "{next:?}");
}

#[tokio::test]
async fn a_preview_shows_the_start_of_a_long_answer_and_says_that_there_is_more() {
    let bot = Bot::start().await;
    let _model = halting(&bot, &long_answer(8), "");
    bot.chat.say("hi");
    assert!(bot.chat.expect_preview("part0").await.ends_with("end0\n\n…"));
}

#[tokio::test]
async fn a_preview_shows_no_secret_nor_the_first_half_of_one() {
    let bot = Bot::start().await;
    let (half, rest) = Model::KEY.split_at(20);
    let _model = halting(&bot, &format!("Use {} or {half}", Model::KEY), rest);
    bot.chat.say("hi");
    assert_eq!(bot.chat.expect_preview("Use").await, "Use [secret] or\n\n…");
}

#[tokio::test]
async fn a_tool_shows_on_a_quiet_status_line_that_the_answer_replaces() {
    let bot = Bot::start().await;
    let model = Barrier::new();
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat(Reply::text("42!").after(&model));
    bot.chat.ask("hi", says("delivery-using-tool").and("calculator")).await;
    assert_eq!(bot.telegram.calls_to("sendMessage")[0].body["disable_notification"], true);
    model.release();
    bot.chat.until(|all| all.len() == 1 && all[0].text == "42!").await;
}

#[tokio::test]
async fn a_preview_that_a_crash_cut_short_is_deleted() {
    let mut bot = Bot::start().await;
    bot.model.chat(Reply::text("Half an").stall()).chat("The whole answer");
    bot.chat.ask_for_start("hi", "Half an").await;
    let noted = async { while bot.home.count("turns WHERE body LIKE '%\"preview\":\"%'").await == 0 {} };
    in_time(noted, || "the preview to be noted".to_owned()).await;
    bot.restart().await;
    bot.chat.until(|all| all.len() == 1 && all[0].text == "The whole answer").await;
}
