//! Messages that a platform takes only in another shape, and progress that would ring.

use super::*;
use std::time::Duration;

const EDITS_ALOUD: Capabilities =
    Capabilities { can_edit: true, preview_every: Some(Duration::ZERO), typing_lasts: Duration::ZERO, ..BARE };

#[tokio::test]
async fn a_message_that_is_too_long_goes_in_halves() {
    let (fixture, top, bottom) = (Fixture::new(BARE).await, "a".repeat(100), "b".repeat(100));
    fixture.channel.errors.lock().push_back(SendError::TooLong);
    fixture.deliver(fixture.plain(&format!("{top}\n{bottom}"))).await;
    assert_eq!(fixture.flush().await, [format!("send 1 {top}"), format!("send 2 {bottom}")]);
}

#[tokio::test]
async fn refused_links_are_broken_up_and_that_is_said() {
    let fixture = Fixture::new(BARE).await;
    fixture.channel.errors.lock().push_back(SendError::LinksRefused);
    fixture.deliver(fixture.plain("见https://docs.example.com/a 和example.org，1.5 版")).await;
    let expected = says("delivery-links-defused").and("见docs[.]example[.]com/a 和example[.]org，1.5 版");
    expected.assert(&fixture.flush().await[0]);
}

#[tokio::test]
async fn an_answer_with_too_many_parts_ends_in_a_file() {
    let fixture = Fixture::new(Capabilities { text_limit: 200, most_parts: 2, ..BARE }).await;
    fixture.deliver(Outbound { is_markdown: true, ..fixture.plain(&"word ".repeat(80)) }).await;
    let calls = fixture.flush().await;
    says("delivery-rest-in-file").assert(&calls[2]);
    assert_eq!(calls[3..], ["file answer.md 400"]);
}

#[tokio::test]
async fn the_mark_of_a_repeated_file_is_a_message_where_files_have_no_caption() {
    let fixture = Fixture::new(BARE).await;
    fixture.owe(fixture.with_files("", &[("notes.txt", 7)]).await).await;
    fixture.home.sql("UPDATE outbox SET unconfirmed = 1").await;
    let calls = fixture.flush().await;
    says("delivery-possible-repeat").assert(&calls[0]);
    assert_eq!(calls[1..], ["file notes.txt 7"]);
}

#[tokio::test]
async fn a_card_that_takes_no_more_edits_stays_where_a_new_one_would_ring() {
    let fixture = Fixture::new(EDITS_ALOUD).await;
    let state = |text: &str| Outbound { is_silent: true, ..fixture.card(text) };
    fixture.deliver(state("one")).await;
    fixture.channel.errors.lock().push_back(SendError::MessageGone);
    fixture.deliver(state("two")).await;
    assert_eq!(fixture.flush().await, ["send 1 one"]);
}

#[tokio::test]
async fn a_preview_that_would_ring_waits_for_words() {
    let fixture = Fixture::new(EDITS_ALOUD).await;
    let preview = fixture.delivery.preview(&fixture.address.conversation(), &fixture.address, None, Lang::En);
    preview.feed()(Progress::Tool("calculator".to_owned()));
    // A preview would have come between two typing signs.
    fixture.channel.calls.wait_for_count(3, |call| call == "typing").await;
    preview.feed()(Progress::Text("Half of ".to_owned()));
    fixture.saw("send 1 Half of\n\n…").await;
}
