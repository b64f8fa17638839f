//! Riding out a provider that is busy or down.

use std::{
    sync::atomic::{AtomicBool, Ordering},
    time::Duration,
};

use chrono::{TimeDelta, Utc};

use super::*;

fn down() -> Canned {
    Canned::new(503, json!({"error": {"message": "Service Unavailable"}}))
}

fn busy() -> Canned {
    Canned::new(429, json!({"error": {"message": "Rate limit reached", "code": "rate_limit_exceeded"}}))
}

#[tokio::test]
async fn a_short_outage_is_ridden_out() {
    let talk = Talk::to(Service::Lenient, "").await;
    talk.model.chat(down()).chat(busy()).chat(down()).chat("Back.");
    assert_eq!(talk.say("Hi").await.answer(), "Back.");
}

#[tokio::test]
async fn an_outage_pauses_no_goal_whether_it_meets_the_agent_or_the_judge() {
    let bot = Bot::start().await;
    for _ in 0..5 {
        bot.model.chat(down().header("retry-after", "0"));
    }
    for _ in 0..5 {
        bot.model.judge(busy().header("retry-after", "0"));
    }
    let verdict = json!({"criteria": [{"number": 1, "met": true, "quote": "The Danube"}], "status": "met"});
    bot.model.chat("The Danube.").judge(Reply::json(verdict));
    bot.chat.ask("/goal Name a river", says("goal-met")).await;
}

#[tokio::test]
async fn where_there_is_a_fallback_nobody_waits_long() {
    let spare = Model::start().await;
    let talk = Talk::to(Service::Lenient, &format!("fallback = \"spare\"\n{}", spare_table(&spare))).await;
    talk.model.otherwise(Purpose::Chat, |_| down().into());
    spare.chat("From the spare.");
    assert_eq!(talk.say("Hi").await.answer(), "From the spare.");
    assert!(talk.requests() <= 3);
}

fn until_a_date() -> Canned {
    let date = Utc::now() + TimeDelta::seconds(3);
    down().header("retry-after", &date.format("%a, %d %b %Y %H:%M:%S GMT").to_string())
}

/// Gemini words a minute's limit as others do an empty account.
fn in_geminis_words() -> Canned {
    let message = "You exceeded your current quota, please check your plan and billing details.";
    let details = json!([{"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "2s"}]);
    let error = json!({"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details});
    Canned::new(429, json!([{"error": error}]))
}

/// The time between a request that gets this refusal and the next one.
async fn wait_after(refusal: fn() -> Canned) -> Duration {
    let talk = Talk::to(Service::Lenient, "").await;
    let is_first = AtomicBool::new(true);
    talk.model.otherwise(Purpose::Chat, move |_| {
        if is_first.swap(false, Ordering::Relaxed) { Reply::from(refusal()) } else { Reply::text("Back.") }
    });
    assert_eq!(talk.say("Hi").await.answer(), "Back.");
    let prompts = talk.model.prompts.all();
    prompts[1].call.at - prompts[0].call.at
}

#[tokio::test]
async fn the_wait_that_the_provider_names_is_kept_in_each_of_its_forms() {
    let waits = tokio::join!(
        wait_after(|| busy().header("retry-after", "2")),
        wait_after(|| busy().header("retry-after-ms", "2000")),
        wait_after(until_a_date),
        wait_after(in_geminis_words),
    );
    // A date has whole seconds, and so may a client's clock.
    assert!(<[Duration; 4]>::from(waits).iter().all(|wait| *wait >= Duration::from_millis(1500)), "{waits:?}");
}

#[tokio::test]
async fn a_wait_of_most_of_a_minute_is_begun_and_can_be_stopped() {
    let bot = Bot::start().await;
    bot.model.chat(busy().header("retry-after", "45"));
    bot.chat.say("Hi");
    bot.server().logged("trying the model again").await;
    bot.chat.say("/stop");
    bot.chat.echo("ping").await;
    assert_eq!((bot.chat.count(says("failure-llm-error")), bot.model.prompts.all().len()), (0, 2));
}
