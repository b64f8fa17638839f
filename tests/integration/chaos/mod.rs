//! The promise holds while everything around goalpost fails at random, and goalpost itself is killed.
//!
//! The seed (`GOALPOST_CHAOS_SEED`) fixes the messages and the sequence of faults, but not what each one strikes.

mod agent;
mod checks;
mod errands;
mod job;
mod storm;
mod upsets;

use std::thread::{self, JoinHandle};

use self::storm::{Size, storm};
use crate::support::{dingtalk::DingTalk, feishu::Feishu, qq::Qq, slack::Slack, *};

/// Six kills in such quick succession could have a sound turn set aside.
const SHORT: Size = Size { people: 15, kills: 5, messages_per_kill: 30, gap_ms: 20 };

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

#[test]
#[ignore = "takes minutes"]
fn long() {
    const STORMS: usize = 7;
    const MESSAGES_PER_KILL: usize = 100;
    let kills = number_in("GOALPOST_CHAOS_MESSAGES", 100_000) as usize / MESSAGES_PER_KILL;
    assert!(kills >= STORMS, "each of {STORMS} storms needs {MESSAGES_PER_KILL} messages at least");
    // The shares add up to `kills`. Discord catches up on 25 chats a second, so few people talk at a time.
    let share = |index: usize| Size {
        people: 20,
        kills: (kills + index) / STORMS,
        messages_per_kill: MESSAGES_PER_KILL,
        gap_ms: 40,
    };
    let storms: [JoinHandle<()>; STORMS] = [
        spawn_storm::<Telegram>(Some(Flavour::August), share(0)),
        spawn_storm::<Telegram>(None, share(1)),
        spawn_storm::<Discord>(None, share(2)),
        spawn_storm::<Feishu>(None, share(3)),
        spawn_storm::<Slack>(None, share(4)),
        spawn_storm::<DingTalk>(None, share(5)),
        spawn_storm::<Qq>(None, share(6)),
    ];
    let failures = storms.into_iter().filter_map(|running| running.join().err()).count();
    assert_eq!(failures, 0, "so many storms have failed");
}

/// On one thread with its stand-ins, the crowd slows down when they fall behind. A failure ends no other storm.
fn spawn_storm<S: StandIn>(flavour: Option<Flavour>, size: Size) -> JoinHandle<()> {
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(storm::<S>(flavour, size));
    };
    thread::Builder::new().name(format!("{}, {flavour:?}", std::any::type_name::<S>())).spawn(run).unwrap()
}

fn number_in(variable: &str, default: u64) -> u64 {
    std::env::var(variable).map_or(default, |text| text.parse().unwrap_or_else(|error| panic!("{variable}: {error}")))
}
