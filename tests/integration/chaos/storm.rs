//! One bot on one platform: talked to, upset, killed, and then checked.

use std::time::Instant;

use fastrand::Rng;

use super::{
    agent::Agent,
    errands::Errands,
    number_in,
    upsets::{upset_backend, upset_platform},
};
use crate::support::{
    crowd::{self, Crowd},
    *,
};

/// Short waits, so that a hung socket costs seconds. No tool but `wait`: their schemas would be most of the test's work.
const SETTINGS: &str = r#"
    limits.messages_per_minute = 1000000
    gateway.request_timeout = "2s"
    model.timeout = "2s"
    tools.disabled = [
        "ask_user", "calculator", "edit_file", "fetch_url", "list_files", "read_file", "remember", "run_code",
        "schedule", "search_files", "send_file", "write_file",
    ]
"#;
const MESSAGES_PER_PERSON: usize = 10;
const MOST_MESSAGES_WHILE_DOWN: usize = 5;
/// With more outstanding, the crowd holds back. It is above what waits behind a few hung sends.
const BACKLOG: usize = 50;

#[derive(Clone, Copy)]
pub struct Size {
    /// At a time.
    pub people: usize,
    pub kills: usize,
    pub messages_per_kill: usize,
    /// The longest gap between two messages.
    pub gap_ms: u64,
}

pub async fn storm<S: StandIn>(flavour: Option<Flavour>, size: Size) {
    let seed = number_in("GOALPOST_CHAOS_SEED", 1);
    let (mut random, began) = (Rng::with_seed(seed), Instant::now());
    let (mut bot, backend) = prepare::<S>(flavour, &mut random).await;
    let agent = Agent::play(&bot.model, &mut random);
    let (mut crowd, mut errands) = (Crowd::new(&bot.platform, size.people, random.u64(..)), Errands::default());
    let most_while_down = if bot.platform.lacks(Feature::Backlog) { 0 } else { MOST_MESSAGES_WHILE_DOWN };
    let mut backend_restarts = 0;

    bot.serve().await;
    for round in 1..=size.kills {
        errands.set_reminder(&mut crowd);
        // DeerFlow has no `wait`, and a fault there rightly pauses a goal.
        if backend.is_none() {
            errands.set_goal(&mut crowd);
        }
        let messages = round * size.messages_per_kill - crowd.messages();
        let before = random.usize(1..messages);
        let while_down = random.usize(..=most_while_down.min(messages - before));

        crowd.talk(before, size.gap_ms).await;
        if round == size.kills {
            // A send that hangs is given up only after a long wait, which the last kill spares us.
            bot.platform.wire().faults.clear();
        }
        crowd.wait_until_promised(&bot.home).await;
        bot.kill().await;
        crowd.talk_again(while_down);
        bot.serve().await;
        crowd.talk(messages - before - while_down, size.gap_ms).await;

        if let Some(backend) = backend.as_ref().filter(|_| round % 4 == 2) {
            backend.restart();
            backend_restarts += 1;
        }
        crowd.wait_for_backlog(&bot.home, BACKLOG).await;
        crowd.turn_over(size.messages_per_kill / MESSAGES_PER_PERSON);
    }
    crowd.wait_for_backlog(&bot.home, 0).await;

    let tally = crowd.check(&backend.as_ref().map_or_else(|| agent.runs(), crowd::runs_on));
    let done = errands.check(&agent);
    let gateway = flavour.map_or("built-in agent".to_owned(), |flavour| {
        format!("DeerFlow ({flavour:?}) restarted {backend_restarts} times")
    });
    let (channel, messages, kills, took) = (bot.platform.facts().name, crowd.messages(), size.kills, began.elapsed());
    println!(
        "{channel}, {gateway}, seed {seed}: {messages} messages and {kills} kills in {took:.0?}. Talk: {tally}. {done}."
    );
    assert!(tally.answered > tally.messages * 3 / 4, "failure replies are no way to keep the promise: {tally}");
}

async fn prepare<S: StandIn>(flavour: Option<Flavour>, random: &mut Rng) -> (Bot, Option<Backend>) {
    let bot = Bot::prepare_on(S::start().await, SETTINGS).await;
    bot.configure_channel(&format!("allow = [\"*\"]\n{}", bot.platform.facts().impatient_keys));
    bot.platform.wire().stop_recording();
    bot.model.stop_recording();
    upset_platform(&*bot.platform, random);
    let Some(flavour) = flavour else { return (bot, None) };

    let backend = Backend::start(flavour).await;
    bot.home.configure(&backend.settings());
    backend.stop_recording();
    upset_backend(&backend, random);
    (bot, Some(backend))
}
