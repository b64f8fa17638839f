//! The promise holds while everything around goalpost fails at random, and goalpost itself is killed.
//!
//! The seed (`GOALPOST_CHAOS_SEED`) fixes the messages and the sequence of faults, but not what each one strikes.

use std::time::Instant;

use fastrand::Rng;
use parking_lot::Mutex;

use crate::support::{
    crowd::{self, Crowd, Run, THE_END},
    *,
};

/// Short waits, so that a hung socket costs seconds.
const IMPATIENT: &str = r#"
    limits.messages_per_minute = 1000000
    gateway.request_timeout = "2s"
    model.timeout = "2s"
"#;

#[derive(Clone, Copy)]
struct Size {
    people: usize,
    kills: usize,
    messages_per_kill: usize,
}

const SHORT: Size = Size { people: 15, kills: 5, messages_per_kill: 30 };

#[tokio::test]
async fn the_promise_holds_on_a_backend_without_idempotency_keys() {
    storm::<Telegram>(Some(Flavour::August), SHORT).await;
}

#[tokio::test]
async fn the_promise_holds_on_a_backend_with_idempotency_keys() {
    storm::<Telegram>(Some(Flavour::November), SHORT).await;
}

on_every_platform!(the_promise_holds_on_the_built_in_agent);

async fn the_promise_holds_on_the_built_in_agent<S: StandIn>() {
    storm::<S>(None, SHORT).await;
}

#[tokio::test(flavor = "multi_thread")]
#[ignore = "takes minutes"]
async fn long() {
    let half = Size { people: 250, kills: 100, messages_per_kill: 50 };
    tokio::join!(storm::<Telegram>(Some(Flavour::August), half), storm::<Telegram>(None, half));
}

#[test]
fn the_check_notices_each_kind_of_breach() {
    let holds = |runs: &[usize], replies: &[&str]| {
        let runs: Vec<_> = runs
            .iter()
            .map(|n| Run { person: 0, messages: vec![*n], may_have_failed: false, has_failed: false })
            .collect();
        let replies: Vec<_> = replies.iter().map(|reply| format!("{reply}{THE_END}")).collect();
        crowd::check_chat(2, &runs.iter().collect::<Vec<_>>(), &replies, &mut Default::default()).is_ok()
    };
    assert!(holds(&[0, 1], &["p0m0.", "(This may be a repeat.) p0m0.", "p0m1."]));
    assert!(!holds(&[0, 0, 1], &["p0m0.", "p0m1."]), "a second run");
    assert!(!holds(&[1], &["p0m1."]), "a lost message");
    assert!(!holds(&[0, 1], &["p0m0."]), "a lost answer");
    assert!(!holds(&[1, 0], &["p0m1.", "p0m0."]), "runs out of order");
    assert!(!holds(&[0, 1], &["p0m1.", "p0m0."]), "answers out of order");
    assert!(!holds(&[0, 1], &["p0m0.", "p0m0.", "p0m1."]), "a repeat without its mark");

    let failure_after_answer_holds = |has_failed| {
        let run = Run { person: 0, messages: vec![0], may_have_failed: true, has_failed };
        let replies = [format!("p0m0.{THE_END}"), "The agent's run failed. Use /retry to try again.".to_owned()];
        crowd::check_chat(1, &[&run], &replies, &mut Default::default()).is_ok()
    };
    assert_eq!([true, false].map(failure_after_answer_holds), [true, false]);
}

async fn storm<S: StandIn>(flavour: Option<Flavour>, size: Size) {
    let seed = std::env::var("GOALPOST_CHAOS_SEED").map_or(1, |seed| seed.parse().expect("the seed is a number"));
    let (mut random, began) = (Rng::with_seed(seed), Instant::now());
    let mut bot = Bot::prepare_on(S::start().await, IMPATIENT).await;
    if bot.platform.unconfirmed_events().is_none() {
        return;
    }
    bot.configure_channel(&format!("allow = [\"*\"]\n{}", bot.platform.facts().impatient_keys));
    let backend = match flavour {
        Some(flavour) => Some(Backend::start(flavour).await),
        None => None,
    };
    upset_platform(&*bot.platform, &mut random);
    match &backend {
        Some(backend) => {
            bot.home.configure(&backend.settings());
            upset_backend(backend, &mut random);
        }
        None => upset_model(&bot.model, &mut random),
    }

    let mut crowd = Crowd::new(&bot.platform, size.people, random.u64(..));
    let mut backend_restarts = 0;
    bot.serve().await;
    for round in 0..size.kills {
        let before_the_kill = random.usize(1..size.messages_per_kill);
        crowd.talk(before_the_kill, 20).await;
        restart(&mut bot, &crowd).await;
        crowd.talk(size.messages_per_kill - before_the_kill, 20).await;
        if let Some(backend) = backend.as_ref().filter(|_| round % 4 == 1) {
            backend.restart();
            backend_restarts += 1;
        }
        crowd.wait_for_backlog(&bot.home, size.messages_per_kill).await;
    }

    // A send that hangs is given up only after a long wait, which one last kill spares us.
    bot.platform.wire().faults.clear();
    restart(&mut bot, &crowd).await;
    crowd.wait_for_backlog(&bot.home, 0).await;
    let tally = crowd.check(&backend.as_ref().map_or_else(|| runs_of_the_agent(&bot.model), crowd::runs_on));
    let agent = flavour.map_or("Built-in agent".to_owned(), |flavour| format!("DeerFlow ({flavour:?})"));
    let (kills, took) = (size.kills + 1, began.elapsed());
    println!("{agent}, seed {seed}: {kills} kills and {backend_restarts} backend restarts in {took:.0?}. {tally}.");
    assert!(tally.answered > tally.messages * 3 / 4, "failure replies are no way to keep the promise: {tally}");
}

/// Where a platform sends nothing twice, only what the bot has confirmed is promised.
async fn restart(bot: &mut Bot, crowd: &Crowd) {
    if bot.platform.lacks(Feature::Backlog) {
        crowd.wait_until_heard().await;
    }
    bot.restart().await;
}

fn upset_platform(platform: &dyn StandIn, random: &mut Rng) {
    let (Facts { send_route, rate_limit, .. }, faults) = (platform.facts(), &platform.wire().faults);
    faults.at_random(send_route, random.u64(..), 0.1, Fault::of_a_platform(rate_limit));
    faults.at_random(send_route, random.u64(..), 0.01, vec![Fault::Hang]);
    platform.upset_hearing(random);
}

fn upset_backend(backend: &Backend, random: &mut Rng) {
    let faults = vec![
        Fault::Lose,
        Fault::Disconnect,
        Fault::Hang,
        Fault::Answer(Canned::new(429, json!({"detail": "Too many requests"}))),
        Fault::Answer(Canned::new(503, "Service Unavailable")),
        Fault::AnswerAfter(Canned::new(504, "Gateway Timeout")),
    ];
    backend.faults.at_random("POST /runs", random.u64(..), 0.1, faults.clone());
    backend.faults.at_random("*", random.u64(..), 0.03, faults);
    let random = Mutex::new(random.fork());
    backend.otherwise(move |run| {
        let random = &mut random.lock();
        match random.u8(..20) {
            0 => crowd::slow_echo(&run.text, random).cut(),
            1 => Script::new().hold(&crowd::pause(random)).cut().say(&format!("{}{THE_END}", run.text)),
            2 => Script::new().hold(&crowd::pause(random)).overflow().say(&format!("{}{THE_END}", run.text)),
            _ => crowd::slow_echo(&run.text, random),
        }
    });
}

fn upset_model(model: &Model, random: &mut Rng) {
    let random = Mutex::new(random.fork());
    model.otherwise(Purpose::Chat, move |prompt| {
        let random = &mut random.lock();
        let beginning = Reply::text(prompt.last_user_text());
        let error = |status| Reply::error(status, json!({"error": {"message": "Try again later"}}));
        match random.u8(..40) {
            0 => beginning.cut(),
            1 => beginning.stall(),
            2 => Reply::hang(),
            3 => error(429),
            4 => error(503),
            _ => beginning.hold(&crowd::pause(random)).then(THE_END),
        }
    });
}

/// A run calls its model again after a fault or a kill, but puts its message in the history only once.
fn runs_of_the_agent(model: &Model) -> Vec<Run> {
    let mut histories = std::collections::BTreeMap::<usize, Vec<Run>>::new();
    for prompt in model.asked(Purpose::Chat) {
        let history = prompt.texts("user").into_iter().filter_map(crowd::messages_in);
        let history: Vec<_> = history
            .map(|(person, messages)| Run { person, messages, may_have_failed: true, has_failed: false })
            .collect();
        let known = histories.entry(history[0].person).or_default();
        assert!(history.starts_with(known), "the history {known:?} became {history:?}");
        *known = history;
    }
    histories.into_values().flatten().collect()
}
