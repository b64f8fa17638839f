//! Which messages ring a phone.

use super::{in_group, long_answer};
use crate::support::{Channel, Chat, Value};
use goalpost::internals::sending::Outbound;

on_every_channel!(
    a_reply_rings_with_its_first_part_alone,
    of_files_without_a_text_the_first_rings,
    nothing_of_a_silent_reply_rings,
    a_card_rings_once_however_it_grows,
);

const FILES: [(&str, usize); 2] = [("report.txt", 5), ("chart.png", 7)];

fn rings(chat: &Chat) -> Vec<i64> {
    chat.rings().iter().map(|sent| sent.id).collect()
}

async fn a_reply_rings_with_its_first_part_alone(channel: Channel) {
    let (_adapter, fixture, group) = in_group(channel).await;
    let mut answer = Outbound { is_markdown: true, ..fixture.with_files(&long_answer(5), &FILES).await };
    // The second file becomes a notice that it is too large.
    answer.files[1].size = 1 << 30;
    fixture.deliver(answer).await;
    let shown = group.messages();
    let files: Vec<_> = shown.iter().flat_map(|sent| &sent.files).map(|file| file.name.as_str()).collect();
    assert_eq!((files, group.count("chart.png")), (vec!["answer.md", "report.txt"], 1));
    assert_eq!(rings(&group), [shown[0].id]);
}

async fn of_files_without_a_text_the_first_rings(channel: Channel) {
    let (_adapter, fixture, group) = in_group(channel).await;
    fixture.deliver(fixture.with_files("", &FILES).await).await;
    let shown = group.messages();
    assert_eq!((&*shown[0].files[0].name, &*shown[1].files[0].name), ("report.txt", "chart.png"));
    assert_eq!(rings(&group), [shown[0].id]);
}

async fn nothing_of_a_silent_reply_rings(channel: Channel) {
    let (_adapter, fixture, group) = in_group(channel).await;
    let files = Outbound { is_silent: true, ..fixture.with_files("", &FILES).await };
    fixture.deliver(files.clone()).await;
    fixture.deliver(Outbound { text: long_answer(2), ..files }).await;
    assert!(group.messages().len() >= 6);
    assert!(group.rings().is_empty());
}

async fn a_card_rings_once_however_it_grows(channel: Channel) {
    let (_adapter, fixture, group) = in_group(channel).await;
    fixture.deliver(fixture.card("Saved")).await;
    fixture.deliver(fixture.card(&long_answer(2))).await;
    let shown = group.messages();
    assert!(shown.len() > 1);
    assert_eq!(rings(&group), [shown[0].id]);
}

#[test]
fn a_stored_reply_that_says_nothing_of_silence_mentions_or_pins_has_none() {
    use goalpost::internals::sending::Lang;

    let plain = Outbound::plain(super::fixture::private_chat("telegram", "1"), Lang::En, "Hello".to_owned());
    let mut stored: Value = serde_json::to_value(&plain).unwrap();
    for field in ["is_silent", "mention", "pin", "asker", "failure_notice"] {
        stored.as_object_mut().unwrap().remove(field).unwrap();
    }
    assert_eq!(serde_json::from_value::<Outbound>(stored).unwrap(), plain);
}
