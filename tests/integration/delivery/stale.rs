//! No preview stays beside its answer, whatever is lost on the way.

use super::{settled, until_stored};
use crate::support::{feishu::Feishu, slack::Slack, *};

const WHOLE: &str = "Half and the rest.";

fn halting(bot: &Bot) -> Barrier {
    let barrier = Barrier::new();
    bot.model.chat(Reply::text("Half ").hold(&barrier).then("and the rest."));
    barrier
}

/// Has the bot show a status line, which an answer never takes the place of.
async fn at_work(bot: &Bot, ending: Reply) -> (Sent, Barrier) {
    let model = Barrier::new();
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat(ending.after(&model));
    let status = bot.chat.ask("hi", says("delivery-using-tool")).await;
    model.reached().await;
    until_stored(bot, r#"turns WHERE body LIKE '%"preview":"%'"#).await;
    (status, model)
}

async fn only_the_answer_stays(bot: &Bot) {
    bot.chat.until(|all| all.len() == 1 && all[0].text == WHOLE).await;
}

async fn until_deleted(bot: &Bot, message: &Sent) {
    bot.chat.until(|all| all.iter().all(|sent| sent.id != message.id)).await;
}

#[tokio::test]
async fn a_deletion_outlasts_a_kill() {
    let mut bot = Bot::start().await;
    bot.telegram.faults.on("deleteMessage").always().hang();
    at_work(&bot, Reply::text(WHOLE)).await.1.release();
    bot.chat.expect(exactly(WHOLE)).await;
    settled(&bot.home).await;
    bot.kill().await;
    bot.telegram.faults.clear();
    bot.serve().await;
    only_the_answer_stays(&bot).await;
    in_time(async { while bot.home.count("stale_messages").await > 0 {} }, || "its row to go".to_owned()).await;
}

#[tokio::test]
async fn a_deletion_that_fails_is_tried_again() {
    let bot = Bot::start().await;
    bot.telegram.faults.on("deleteMessage").answer(502, "Bad Gateway");
    at_work(&bot, Reply::text(WHOLE)).await.1.release();
    only_the_answer_stays(&bot).await;
}

#[tokio::test]
async fn a_preview_is_not_forgotten_for_that_of_the_next_attempt() {
    let mut bot = Bot::start().await;
    bot.telegram.faults.on("deleteMessage").always().hang();
    let _held = at_work(&bot, Reply::text(WHOLE)).await;
    let _held_again = halting(&bot);
    bot.restart().await;
    let second = bot.chat.expect_start("Half").await;
    until_stored(&bot, &format!(r#"turns WHERE body LIKE '%"preview":"{}"%'"#, second.id)).await;
    bot.kill().await;
    bot.telegram.faults.clear();
    bot.model.chat(WHOLE);
    bot.serve().await;
    only_the_answer_stays(&bot).await;
}

#[tokio::test]
async fn the_preview_of_a_turn_that_is_set_aside_is_deleted() {
    let mut bot = Bot::start().await;
    let (status, _held) = at_work(&bot, Reply::text(WHOLE)).await;
    bot.kill().await;
    bot.home.sql(r#"UPDATE turns SET body = REPLACE(body, '"crashes":0', '"crashes":6')"#).await;
    bot.serve().await;
    bot.chat.expect(says("failure-internal")).await;
    until_deleted(&bot, &status).await;
}

#[tokio::test]
async fn a_preview_that_takes_no_more_edits_is_deleted() {
    let bot = Bot::start().await;
    let model = halting(&bot);
    let gone = Telegram::error(400, "Bad Request: message to edit not found");
    bot.telegram.faults.on("editMessageText").always().inject(Fault::Answer(gone));
    bot.chat.ask_for_start("hi", "Half").await;
    model.release();
    only_the_answer_stays(&bot).await;
}

async fn lose_the_previews_response(platform: impl StandIn) {
    let mut bot = Bot::prepare_on(platform, "").await;
    bot.serve().await;
    let model = halting(&bot);
    bot.platform.wire().faults.on(bot.platform.facts().send_route).lose();
    bot.chat.ask_for_start("hi", "Half").await;
    model.release();
    only_the_answer_stays(&bot).await;
}

#[tokio::test]
async fn a_preview_whose_response_was_lost_is_found_by_its_nonce() {
    lose_the_previews_response(Discord::start().await).await;
    lose_the_previews_response(Feishu::start().await).await;
    lose_the_previews_response(Slack::start().await).await;
}

#[tokio::test]
async fn forgetting_an_owed_answer_deletes_its_preview() {
    let bot = Bot::start().await;
    bot.telegram.faults.on("sendMessage").containing(WHOLE).always().answer(503, "Service Unavailable");
    let (status, model) = at_work(&bot, Reply::text(WHOLE)).await;
    model.release();
    until_stored(&bot, "outbox WHERE attempts > 0").await;
    bot.chat.say("/forget");
    bot.chat.say("/forget confirm");
    until_deleted(&bot, &status).await;
}

#[tokio::test]
async fn forgetting_a_run_deletes_its_preview() {
    let bot = Bot::start().await;
    let (status, _held) = at_work(&bot, Reply::text(WHOLE)).await;
    bot.chat.say("/forget");
    bot.chat.say("/forget confirm");
    until_deleted(&bot, &status).await;
}
