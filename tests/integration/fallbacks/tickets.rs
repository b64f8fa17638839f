//! Replies that need a ticket, and replies that outlive theirs.

use super::*;
use goalpost::internals::{adapting::Ticket, timing::Time};

const TICKETED: Capabilities = Capabilities { uses_tickets: true, ..BARE };

async fn give(fixture: &Fixture, value: &str, minutes: i64, uses: u32) {
    let ticket = Ticket { value: value.to_owned(), expires_at: Time(Time::now().0 + minutes * 60_000), uses };
    fixture.store.keep_ticket(&fixture.address.conversation(), &ticket).await.unwrap();
}

#[tokio::test]
async fn replies_use_the_newest_ticket_while_it_lasts_and_then_go_unprompted() {
    let fixture = Fixture::new(TICKETED).await;
    give(&fixture, "expired", -1, 2).await;
    fixture.deliver(fixture.plain("one")).await;
    give(&fixture, "new", 60, 2).await;
    give(&fixture, "old", 30, 2).await;
    for text in ["two", "three", "four"] {
        fixture.deliver(fixture.plain(text)).await;
        // As on a redelivery.
        give(&fixture, "new", 60, 2).await;
    }
    assert_eq!(fixture.flush().await, ["send 1 one", "send 2 <new 1> two", "send 3 <new 2> three", "send 4 four"]);
}

#[tokio::test]
async fn a_part_keeps_its_use_of_a_ticket_when_a_newer_one_comes() {
    let fixture = Fixture::new(TICKETED).await;
    give(&fixture, "first", 30, 4).await;
    fixture.channel.errors.lock().push_back(SendError::Unknown("silence".to_owned()));
    fixture.owe(fixture.plain("one")).await;
    assert!(fixture.flush().await.is_empty());
    give(&fixture, "second", 60, 4).await;
    fixture.run();
    assert!(fixture.channel.calls.wait_for(|_| true).await.starts_with("send 1 <first 1> "));
}

#[tokio::test]
async fn a_reply_whose_ticket_is_refused_takes_the_other_route() {
    let fixture = Fixture::new(TICKETED).await;
    give(&fixture, "dead", 60, 4).await;
    fixture.channel.errors.lock().push_back(SendError::TicketSpent);
    fixture.deliver(fixture.plain("one")).await;
    fixture.deliver(fixture.plain("two")).await;
    assert_eq!(fixture.flush().await, ["send 1 one", "send 2 two"]);
}

#[tokio::test]
async fn a_held_reply_goes_out_with_the_next_message_and_before_its_answer() {
    let scene = Scene::new(TICKETED).await;
    let fixture = &scene.fixture;
    fixture.channel.errors.lock().push_back(SendError::AwaitsMessage);
    fixture.owe(fixture.plain("The result")).await;
    let held = async { while fixture.home.count("outbox WHERE due > 0").await == 0 {} };
    crate::support::in_time(held, || "the reply to be held".to_owned()).await;
    give(fixture, "next", 60, 4).await;
    scene.ask("any news", "echo: any news").await;
    assert_eq!(scene.messages(), ["send 1 <next 1> The result", "send 2 <next 2> echo: any news"]);
}

#[tokio::test]
async fn a_spent_quota_parks_nothing_and_shows_in_the_health() {
    let fixture = Fixture::new(BARE).await;
    fixture.owe(fixture.plain("one")).await;
    fixture.home.sql("UPDATE outbox SET attempts = 5759").await;
    fixture.channel.errors.lock().push_back(SendError::Suspended("the quota is spent".to_owned()));
    assert!(fixture.flush().await.is_empty());
    assert_eq!(fixture.channel.health().now().problem.as_deref(), Some("the quota is spent"));
    fixture.home.sql("UPDATE outbox SET due = 0").await;
    assert_eq!(fixture.flush().await, ["send 1 one"]);
}
