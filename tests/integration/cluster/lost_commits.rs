//! A commit is stored and its reply is lost, so the step is taken a second time.

use super::bot_on;
use crate::support::{acp::Agent, *};

async fn bot_behind_relay(postgres: &mut Postgres, settings: &[&str]) -> (Bot, Relay) {
    let relay = Relay::before(postgres).await;
    postgres.url.clone_from(&relay.url);
    let mut bot = bot_on(postgres, settings).await;
    bot.serve().await;
    (bot, relay)
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_coding_agents_entries_and_cost_are_stored_once() {
    let (mut postgres, agent) = (Postgres::start().await, Agent::start().await);
    let (bot, relay) = bot_behind_relay(&mut postgres, &[&agent.settings("gateway")]).await;
    bot.chat.say("Deploy it");
    let turn = agent.turn().await;
    relay.lose_reply_to_commit_of("deployed");
    turn.update(json!({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": 0.25}}));
    turn.complete("deployed");
    turn.answer("It is live.");
    bot.server().logged("could not be stored").await;

    bot.chat.expect(exactly("It is live.")).await;
    assert_eq!(bot.home.count("messages WHERE body LIKE '%deployed%'").await, 1);
    bot.chat.ask("/usage", says("usage").and("100 in, 7 out").and("0.2500")).await;
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_goals_run_ends_once_and_is_verified() {
    let mut postgres = Postgres::start().await;
    let (bot, relay) = bot_behind_relay(&mut postgres, &[]).await;
    let verdict = json!({"criteria": [{"met": true, "quote": "All sorted"}], "status": "met", "progress": true});
    bot.model.chat("All sorted").judge(Reply::json(verdict));
    relay.lose_reply_to_commit_of(r#""job":{"judge""#);
    bot.chat.say("/goal Sort the list");
    bot.server().logged("could not be stored").await;

    bot.chat.expect(says("goal-met")).await;
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 1);
}
