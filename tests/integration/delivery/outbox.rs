//! Cards, files, claims and previews, on a channel whose capabilities the test picks.

use super::fixture::{CAPABILITIES, Fixture};
use crate::support::says;
use goalpost::internals::sending::*;

fn card(fixture: &Fixture, text: &str, buttons: &[&str]) -> Outbound {
    let buttons = buttons.iter().map(|label| Button { label: label.to_string(), action: Action::Model(0) }).collect();
    Outbound { buttons, ..fixture.card(text) }
}

#[tokio::test]
async fn a_channel_that_cannot_edit_gets_no_preview_and_each_card_anew() {
    let fixture = Fixture::new(Capabilities { can_edit: false, ..CAPABILITIES }).await;
    let preview = fixture.delivery.preview(&fixture.address.conversation(), &fixture.address, None, Lang::En);
    preview.feed()(Progress::Text("Half of ".to_owned()));
    // A preview would have come between two typing signs.
    fixture.channel.calls.wait_for_count(3, |call| call == "typing").await;
    assert_eq!(preview.finish().await, None);
    fixture.owe(card(&fixture, "open", &["Pause"])).await;
    fixture.owe(card(&fixture, "done", &[])).await;
    assert_eq!(fixture.flush().await, ["send 1 open [Pause]", "send 2 done"]);
}

#[tokio::test]
async fn a_reply_that_is_ready_at_once_is_one_send() {
    let fixture = Fixture::new(CAPABILITIES).await;
    let preview = fixture.delivery.preview(&fixture.address.conversation(), &fixture.address, None, Lang::En);
    preview.feed()(Progress::Text("Done.".to_owned()));
    fixture.owe(Outbound { replaces: preview.finish().await, ..fixture.plain("Done.") }).await;
    fixture.flush().await;
    assert_eq!(fixture.channel.calls.all(), ["send 1 Done."]);
}

#[tokio::test]
async fn a_preview_waits_for_earlier_finals_and_is_deleted_if_dropped() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.owe(fixture.plain("Goal saved.")).await;
    let preview = fixture.delivery.preview(&fixture.address.conversation(), &fixture.address, None, Lang::En);
    preview.feed()(Progress::Text("Working ".to_owned()));
    // Another chat's preview, begun later, shows that this one has had its chance.
    let other = Address { chat: ChatId::new("2"), ..fixture.address.clone() };
    let witness = fixture.delivery.preview(&other.conversation(), &other, None, Lang::En);
    fixture.channel.calls.wait_for_count(4, |call| call == "typing").await;
    drop(witness);
    fixture.run();
    fixture.saw("send 2 Working\n\n…").await;
    drop(preview);
    fixture.saw("delete 2").await;
}

#[tokio::test]
async fn a_card_is_edited_in_place_as_it_grows_and_shrinks() {
    let fixture = Fixture::new(CAPABILITIES).await;
    let (top, bottom) = ("a".repeat(100), "b".repeat(100));
    fixture.owe(card(&fixture, "open", &["Pause"])).await;
    fixture.owe(card(&fixture, &format!("{top}\n{bottom}"), &["Pause"])).await;
    fixture.owe(card(&fixture, "done", &[])).await;
    let expected =
        ["send 1 open [Pause]", &format!("edit 1 {top}"), &format!("send 2 {bottom} [Pause]"), "edit 1 done"];
    assert_eq!(fixture.flush().await[..4], expected);
    fixture.saw("delete 2").await;
}

#[tokio::test]
async fn a_card_that_was_deleted_moves_to_a_new_message() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.owe(card(&fixture, "one", &[])).await;
    fixture.flush().await;
    fixture.channel.errors.lock().push_back(SendError::MessageGone);
    fixture.owe(card(&fixture, "two", &[])).await;
    fixture.owe(card(&fixture, "three", &[])).await;
    assert_eq!(fixture.flush().await, ["send 1 one", "send 2 two", "edit 2 three"]);
}

#[tokio::test]
async fn a_file_that_is_refused_or_too_large_is_named_and_the_others_arrive() {
    let fixture = Fixture::new(CAPABILITIES).await;
    let message = fixture.with_files("", &[("refused.exe", 5), ("huge.zip", 3 << 19), ("notes.txt", 7)]).await;
    fixture.channel.errors.lock().push_back(SendError::Refused("no such files".to_owned()));
    fixture.owe(message).await;
    let calls = fixture.flush().await;
    says("delivery-file-refused").and("refused.exe").assert(&calls[0]);
    says("delivery-file-too-large").and("huge.zip").and("1.5 MB").assert(&calls[1]);
    assert_eq!(calls[2..], ["file notes.txt 7"]);
}

#[tokio::test]
async fn a_send_that_certainly_failed_is_not_marked_as_a_repeat() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.channel.errors.lock().extend([(); 2].map(|()| SendError::NotSent("no route".to_owned())));
    fixture.owe(fixture.plain("Hello")).await;
    fixture.run();
    assert_eq!(fixture.channel.calls.wait_for(|_| true).await, "send 1 Hello");
}

#[tokio::test]
async fn a_reply_that_keeps_failing_is_parked_and_can_be_retried() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.owe(fixture.plain("first")).await;
    fixture.home.sql("UPDATE outbox SET attempts = 5759").await;
    fixture.channel.errors.lock().push_back(SendError::NotSent("no route".to_owned()));
    fixture.owe(fixture.plain("second")).await;
    assert_eq!(fixture.flush().await, ["send 1 second"]);
    let (counts, parked) = fixture.store.survey_outbox().await.unwrap();
    assert_eq!(
        (counts.owed, counts.parked, &*parked[0].text, &*parked[0].reason),
        (0, 1, "first", "not sent: no route")
    );
    assert_eq!(fixture.store.retry_parked(Some((&parked[0].conversation, 7))).await.unwrap(), 0);
    assert_eq!(fixture.store.retry_parked(Some((&parked[0].conversation, parked[0].position))).await.unwrap(), 1);
    assert_eq!(fixture.flush().await, ["send 1 second", "send 2 first"]);
}

#[tokio::test]
async fn another_replicas_reply_and_all_behind_it_wait_until_that_replica_is_gone() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.owe(fixture.plain("first")).await;
    fixture
        .home
        .sql("INSERT INTO replicas VALUES ('other', 0); UPDATE outbox SET owner = 'other', unconfirmed = 1")
        .await;
    fixture.owe(fixture.plain("second")).await;
    assert!(fixture.flush().await.is_empty());
    let head = fixture.store.next_reply(&fixture.address.conversation()).await.unwrap().unwrap();
    assert!(!fixture.store.begin_attempt(&head).await.unwrap());
    fixture.home.sql("DELETE FROM replicas").await;
    let calls = fixture.flush().await;
    says("delivery-possible-repeat").and("first").assert(&calls[0]);
    assert_eq!(calls[1..], ["send 2 second"]);
}
