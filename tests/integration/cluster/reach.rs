//! What is done on one replica reaches a run on another, with NATS and without it.

use super::bot_on;
use crate::support::*;

const SESSION: &str = "/api/v1/sessions/main:test:reach";

#[derive(Clone, Copy, PartialEq)]
enum Bus {
    Nats,
    /// It is in the settings, and does not answer.
    NatsDown,
    Absent,
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn with_nats() {
    reach_across(Bus::Nats).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn with_nats_down() {
    reach_across(Bus::NatsDown).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL and NATS"]
async fn without_nats() {
    reach_across(Bus::Absent).await;
}

async fn reach_across(bus: Bus) {
    let (postgres, mut nats) = (Postgres::start().await, Nats::start().await);
    let bot = bot_on(&postgres, &["tools.ask = [\"calculator\"]"]).await;
    if bus != Bus::Absent {
        bot.home.configure(&nats.settings());
    }
    if bus == Bus::NatsDown {
        nats.stop();
    }
    let here = bot.home.serve().await;
    a_reader_elsewhere_follows_the_run(&bot, &here.api(), bus).await;
    a_stop_elsewhere_ends_the_run(&bot, &here.api()).await;
    an_approval_elsewhere_resumes_the_run(&bot, &here.api()).await;
}

/// Starts a run, and only then a second replica, which therefore cannot be the one that has the run.
async fn start_run(bot: &Bot, here: &Api, reply: Reply) -> (Events, Server) {
    bot.model.chat(reply);
    let request = here.request("POST", &format!("{SESSION}/chat")).json(&json!({"content": "Go", "stream": true}));
    let mut events = Events::open(request).await;
    events.until("text_delta").await;
    (events, bot.home.serve().await)
}

async fn follow(api: &Api) -> Events {
    Events::open(api.request("GET", &format!("{SESSION}/chat/stream"))).await
}

async fn leave(mut replica: Server) {
    replica.terminate();
    replica.finish().await.success();
}

async fn a_reader_elsewhere_follows_the_run(bot: &Bot, here: &Api, bus: Bus) {
    let (middle, end) = (Barrier::new(), Barrier::new());
    let reply = Reply::text("One, ").hold(&middle).then("two, ").hold(&end).then("three.");
    let (_, elsewhere) = start_run(bot, here, reply).await;
    let mut reader = follow(&elsewhere.api()).await;

    middle.release();
    if bus == Bus::Nats {
        assert_eq!(reader.until("text_delta").await.json["content"], "two, ");
    }
    end.release();

    assert_eq!(reader.until("message").await.json["content"], "One, two, three.");
    assert_eq!(reader.until("done").await.json["finish_reason"], "stop");
    leave(elsewhere).await;
}

async fn a_stop_elsewhere_ends_the_run(bot: &Bot, here: &Api) {
    let (mut events, elsewhere) = start_run(bot, here, Reply::text("This never ").stall()).await;

    elsewhere.api().post(&format!("{SESSION}/chat"), json!({"content": "/stop"})).await.ok();

    assert_eq!(events.until("done").await.json["finish_reason"], "cancelled");
    leave(elsewhere).await;
}

async fn an_approval_elsewhere_resumes_the_run(bot: &Bot, here: &Api) {
    let call = Reply::text("Let me see. ").then_tool("calculator", json!({"expression": "6*7"}));
    let (mut events, elsewhere) = start_run(bot, here, call).await;
    let approval = events.until("approval_required").await.json["approval_id"].as_str().unwrap().to_owned();
    let mut reader = follow(here).await;
    bot.model.chat("It is 42.");

    let approve = format!("{SESSION}/approvals/{approval}/approve");
    elsewhere.api().post(&approve, json!({})).await.ok();

    assert_eq!(reader.until("tool_result").await.json["tool_result"]["result"], "42");
    while reader.until("message").await.json["content"] != "It is 42." {}
    here.post(&approve, json!({})).await.with_status(409);
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["42"]);
}
