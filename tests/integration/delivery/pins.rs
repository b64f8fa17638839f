//! A card's pin.

use super::{
    fixture::{CAPABILITIES, Fixture},
    in_group, long_answer, settled,
};
use crate::{
    channels::adapter::Adapter,
    support::{Channel, Chat, Discord, Fault, Telegram},
};
use goalpost::internals::sending::{Delivery, Outbound};

on_every_channel!(
    a_card_is_pinned_once_and_again_after_it_was_unpinned,
    only_what_we_pinned_is_unpinned,
    a_refused_pin_is_not_asked_for_again,
    a_refused_unpin_is_not_asked_for_again,
    a_pin_follows_its_card_to_a_new_message,
    a_rate_limited_pin_holds_no_reply_and_is_left_to_the_next_update,
    a_pin_without_an_answer_repeats_nothing_and_is_taken_off_in_the_end,
);

/// The routes that pin and unpin.
fn routes(channel: Channel) -> [&'static str; 2] {
    match channel {
        Channel::Telegram => ["pinChatMessage", "unpinChatMessage"],
        Channel::Discord => ["PUT /messages/pins/*", "DELETE /messages/pins/*"],
    }
}

/// How often a pin was asked for, and how often an unpin.
fn asked(adapter: &Adapter, channel: Channel) -> [usize; 2] {
    routes(channel).map(|route| adapter.wire().calls_to(route).len())
}

fn pinned(chat: &Chat) -> Vec<bool> {
    chat.messages().iter().map(|sent| sent.pinned).collect()
}

fn card(fixture: &Fixture, text: &str, pin: bool) -> Outbound {
    Outbound { pin: Some(pin), ..fixture.card(text) }
}

fn deny_pins(adapter: &Adapter, channel: Channel) {
    match channel {
        Channel::Telegram => adapter.telegram.set_may_pin(&adapter.group(), false),
        Channel::Discord => adapter.discord.set_may_pin(&adapter.group(), false),
    }
}

async fn a_card_is_pinned_once_and_again_after_it_was_unpinned(channel: Channel) {
    let (adapter, mut fixture, group) = in_group(channel).await;
    let updates = [
        (Some(true), true, [1, 0]),
        (Some(true), true, [1, 0]),
        (None, true, [1, 0]),
        (Some(false), false, [1, 1]),
        (Some(false), false, [1, 1]),
        (Some(true), true, [2, 1]),
    ];
    for (turn, (pin, is_pinned, calls)) in updates.into_iter().enumerate() {
        // As after a restart: only the store remembers.
        fixture.delivery =
            Delivery::new(fixture.store.clone(), [(adapter.channel.id(), adapter.channel.clone())].into());
        fixture.deliver(Outbound { pin, ..fixture.card(&format!("Turn {turn}")) }).await;
        assert_eq!((pinned(&group), asked(&adapter, channel)), (vec![is_pinned], calls), "turn {turn}");
    }
    fixture.deliver(card(&fixture, &long_answer(2), true)).await;
    assert!(pinned(&group).starts_with(&[true, false]));
    assert_eq!((asked(&adapter, channel), group.rings().len()), ([2, 1], 1));
}

async fn only_what_we_pinned_is_unpinned(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    fixture.deliver(fixture.card("Working")).await;
    group.pin(group.messages()[0].id);
    fixture.deliver(card(&fixture, "Met", false)).await;
    fixture.deliver(Outbound { pin: Some(true), ..fixture.plain("No card") }).await;
    assert_eq!((pinned(&group), asked(&adapter, channel)), (vec![true, false], [0, 0]));
}

async fn a_refused_pin_is_not_asked_for_again(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    deny_pins(&adapter, channel);
    for (text, pin) in [("Saved", true), ("Working", true), ("Paused", false), ("Resumed", true)] {
        fixture.deliver(card(&fixture, text, pin)).await;
    }
    assert_eq!(group.texts(), ["Resumed"]);
    assert_eq!((pinned(&group), asked(&adapter, channel)), (vec![false], [1, 0]));
}

async fn a_refused_unpin_is_not_asked_for_again(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    fixture.deliver(card(&fixture, "Saved", true)).await;
    deny_pins(&adapter, channel);
    for text in ["Paused", "Cleared"] {
        fixture.deliver(card(&fixture, text, false)).await;
    }
    assert_eq!((pinned(&group), asked(&adapter, channel)), (vec![true], [1, 1]));
}

async fn a_pin_follows_its_card_to_a_new_message(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    fixture.deliver(card(&fixture, "Saved", true)).await;
    let (edit, refusal) = match channel {
        Channel::Telegram => ("editMessageText", Telegram::error(400, "Bad Request: message can't be edited")),
        Channel::Discord => ("PATCH /messages/*", Discord::error(400, 30046, "Maximum number of edits reached")),
    };
    adapter.wire().faults.on(edit).inject(Fault::Answer(refusal));
    fixture.deliver(card(&fixture, "Working", true)).await;
    assert_eq!(pinned(&group), [false, true]);
}

async fn a_rate_limited_pin_holds_no_reply_and_is_left_to_the_next_update(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    // Discord's adapter keeps off a limited route by itself, so a long wait there would outlast the test.
    let flood = if channel == Channel::Telegram { Telegram::flood(600) } else { Discord::flood(0.0) };
    adapter.wire().faults.on(routes(channel)[0]).inject(Fault::Answer(flood));
    fixture.deliver(card(&fixture, "Saved", true)).await;
    assert_eq!(pinned(&group), [false]);
    fixture.deliver(card(&fixture, "Working", true)).await;
    assert_eq!(pinned(&group), [true]);
}

async fn a_pin_without_an_answer_repeats_nothing_and_is_taken_off_in_the_end(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    let pinning = adapter.wire().faults.on(routes(channel)[0]).hold_after();
    fixture.owe(card(&fixture, "Saved", true)).await;
    fixture.run();
    pinning.reached().await;
    // A crash at this point would not send the card again.
    assert_eq!(fixture.home.count("outbox WHERE parts_sent = 0").await, 0);
    fixture.owe(card(&fixture, "Met", false)).await;
    settled(&fixture.home).await;
    assert_eq!(group.texts(), ["Met"]);
    assert_eq!((pinned(&group), asked(&adapter, channel)), (vec![false], [1, 1]));
}

#[tokio::test]
async fn a_channel_without_pins_gets_its_cards_all_the_same() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.deliver(card(&fixture, "Saved", true)).await;
    fixture.deliver(card(&fixture, "Met", false)).await;
    assert_eq!(fixture.channel.calls.all(), ["send 1 Saved", "edit 1 Met"]);
}
