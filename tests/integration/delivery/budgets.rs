//! The budgets, on a clock that the test moves.

use super::fixture::CAPABILITIES;
use goalpost::internals::sending::{Address, Budget, Capabilities, ChannelId, ChatId, Priority};
use std::time::Duration;
use tokio::time::Instant;

const SECOND: Duration = Duration::from_secs(1);

fn budget() -> (Budget, Instant) {
    let rates = Capabilities { bot_rate: 20.0, private_rate: 1.0, group_rate: 0.25, ..CAPABILITIES };
    (Budget::new(rates), Instant::now())
}

fn private(chat: usize) -> Address {
    Address { channel: ChannelId::new("fake"), chat: ChatId::new(chat.to_string()), topic: None, is_group: false }
}

fn topic(topic: usize) -> Address {
    Address { chat: ChatId::new("forum"), topic: Some(topic.to_string()), is_group: true, ..private(0) }
}

#[test]
fn a_chat_takes_a_short_burst_and_then_its_rate() {
    let (budget, now) = budget();
    assert_eq!([(); 6].map(|()| budget.book_chat(&private(1), now).as_secs()), [0, 0, 0, 0, 1, 2]);
    assert_eq!([(); 6].map(|()| budget.book_chat(&topic(1), now).as_secs()), [0, 0, 0, 0, 4, 8]);
    assert!(budget.book_chat(&private(2), now).is_zero());
}

#[test]
fn a_forums_topics_share_one_budget_that_always_has_room_for_a_final() {
    for seconds in [0, 1, 7, 60] {
        let (budget, start) = budget();
        let mut calls = 0;
        for now in (0..=seconds).map(|second| start + second * SECOND) {
            for address in (1..=5).map(topic) {
                calls += u32::from(budget.try_spend(&address, Priority::Typing, now));
                calls += u32::from(budget.try_spend(&address, Priority::Preview, now));
            }
        }
        assert_eq!(calls, 3 + seconds / 4);
        assert!(budget.book_chat(&topic(1), start + seconds * SECOND).is_zero());
    }
}

#[test]
fn typing_yields_to_previews_and_both_yield_to_waiting_finals() {
    let (budget, now) = budget();
    assert_eq!([(); 3].map(|()| budget.try_spend(&private(1), Priority::Typing, now)), [true, true, false]);
    assert_eq!([(); 2].map(|()| budget.try_spend(&private(1), Priority::Preview, now)), [true, false]);
    let last = [(); 4].map(|()| budget.book_chat(&private(1), now))[3];
    assert!(!budget.try_spend(&private(1), Priority::Preview, now + last));
}

#[test]
fn the_bots_budget_covers_all_chats_and_is_shared_among_replicas() {
    for (replicas, previews, wait) in [(1, 7, 4850), (2, 3, 9800)] {
        let (budget, now) = budget();
        budget.share_among(replicas);
        assert_eq!((0..100).filter(|chat| budget.try_spend(&private(*chat), Priority::Preview, now)).count(), previews);
        assert!(budget.book_bot(now).is_zero());
        assert_eq!([(); 99].map(|()| budget.book_bot(now))[98].as_millis(), wait);
    }
}

#[test]
fn a_hold_stops_every_kind_of_call_in_every_topic_until_it_ends() {
    let (budget, now) = budget();
    budget.hold(&topic(1), now + 28 * SECOND);
    assert!(!budget.try_spend(&topic(2), Priority::Preview, now + 27 * SECOND));
    assert!(budget.try_spend(&private(1), Priority::Typing, now));
    assert_eq!(budget.book_chat(&topic(2), now), 28 * SECOND);
}

#[test]
fn a_rested_chat_is_forgotten_but_a_held_one_is_not() {
    let (budget, now) = budget();
    for chat in 0..1000 {
        budget.book_chat(&private(chat), now);
    }
    budget.hold(&private(0), now + 60 * SECOND);
    assert_eq!([0, 2, 61].map(|seconds| budget.forget_idle(now + seconds * SECOND)), [1000, 1, 0]);
}
