//! A reply that calls on one person.

use super::{DISCORD_SEND, fixture::Fixture, in_group};
use crate::{
    channels::adapter::Adapter,
    support::{ADA, BOB, Channel, Chat, Discord, Fault, Telegram, User, says},
};
use goalpost::internals::{
    managing::Sender,
    sending::{Outbound, Post},
};

on_every_channel!(
    a_mention_opens_the_reply_and_notifies_that_person_alone,
    a_mention_fits_in_a_full_part_that_is_marked_as_a_repeat,
    files_without_a_text_have_their_mention_too,
    nobody_is_mentioned_in_private_or_from_another_channel,
    a_card_that_is_edited_keeps_its_mention,
    a_reply_for_someone_is_sent_new_and_its_preview_is_deleted,
    a_reply_whose_mention_is_refused_arrives_without_it,
);

/// How a mention of Bob reads.
fn bob(channel: Channel) -> String {
    if channel == Channel::Telegram { "Bob".to_owned() } else { format!("<@{}>", BOB.id) }
}

/// Whom each of the chat's messages notified by a mention.
fn mentions(chat: &Chat) -> Vec<Vec<i64>> {
    chat.messages().into_iter().map(|sent| sent.mentions).collect()
}

async fn a_mention_opens_the_reply_and_notifies_that_person_alone(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    let text = format!("Ask <@{ada}>, [Ada](tg://user?id={ada}) or @everyone", ada = ADA.id);
    for is_markdown in [false, true] {
        fixture.deliver(Outbound { is_markdown, mention: Some(adapter.sender(BOB)), ..fixture.plain(&text) }).await;
    }
    assert_eq!(mentions(&group), [[BOB.id], [BOB.id]]);
    assert!(group.texts().iter().all(|text| text.starts_with(&format!("{}\nAsk ", bob(channel)))));
}

async fn a_mention_fits_in_a_full_part_that_is_marked_as_a_repeat(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    let mention = Some(Sender { name: "🦊".repeat(64), ..adapter.sender(User::new(i64::MAX, "Fox")) });
    fixture.owe(Outbound { mention, ..fixture.plain(&"字".repeat(5000)) }).await;
    fixture.home.sql("UPDATE outbox SET unconfirmed = 1, created_at = 1").await;
    fixture.flush().await;
    says("delivery-possible-repeat").assert(&group.texts()[0]);
    assert_eq!(group.texts().concat().matches('字').count(), 5000);
    assert_eq!((mentions(&group)[0].len(), mentions(&group).concat()), (1, vec![i64::MAX]));
}

async fn files_without_a_text_have_their_mention_too(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    let files = fixture.with_files("", &[("report.txt", 5)]).await;
    fixture.deliver(Outbound { mention: Some(adapter.sender(BOB)), ..files }).await;
    assert_eq!((mentions(&group), group.rings().len()), (vec![vec![BOB.id], vec![]], 1));
}

async fn nobody_is_mentioned_in_private_or_from_another_channel(channel: Channel) {
    let (adapter, mut fixture, group) = in_group(channel).await;
    let other = Adapter::open(if channel == Channel::Telegram { Channel::Discord } else { Channel::Telegram }).await;
    for person in [Sender::operator(None), other.sender(BOB)] {
        fixture.deliver(Outbound { mention: Some(person), ..fixture.plain("Done") }).await;
    }
    assert_eq!(group.texts(), ["Done", "Done"]);
    fixture.address = adapter.address_of_ada();
    fixture.deliver(Outbound { mention: Some(adapter.sender(ADA)), ..fixture.plain("Done") }).await;
    assert_eq!(adapter.private(ADA).texts(), ["Done"]);
}

async fn a_card_that_is_edited_keeps_its_mention(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    for text in ["Approve?", "Approved"] {
        fixture.deliver(Outbound { mention: Some(adapter.sender(BOB)), ..fixture.card(text) }).await;
    }
    assert_eq!(group.texts(), [format!("{}\nApproved", bob(channel))]);
    let edit = adapter.wire().calls.all().pop().unwrap();
    let marked = if channel == Channel::Telegram { "entities" } else { "allowed_mentions" };
    assert!(edit.body[marked].to_string().contains(&BOB.id.to_string()), "{edit:?}");
}

async fn a_reply_for_someone_is_sent_new_and_its_preview_is_deleted(channel: Channel) {
    let adapter = Adapter::open(channel).await;
    let chats = [(adapter.private(ADA), adapter.address_of_ada()), (adapter.group(), adapter.address_of_group())];
    for (chat, address) in chats {
        let preview = Post { text: "Half".to_owned(), is_silent: true, ..Post::default() };
        let replaces = Some(adapter.channel.send(&address, &preview).await.unwrap());
        let fixture = Fixture::through(&adapter, address).await;
        fixture.deliver(Outbound { replaces, mention: Some(adapter.sender(ADA)), ..fixture.plain("Done") }).await;
        let shown = chat.until(|all| all.len() == 1).await;
        assert!(shown[0].text.ends_with("Done") && shown[0].edits.is_empty() && !shown[0].silent, "{shown:?}");
    }
}

async fn a_reply_whose_mention_is_refused_arrives_without_it(channel: Channel) {
    let (adapter, fixture, group) = in_group(channel).await;
    let (route, refusal) = match channel {
        Channel::Telegram => ("sendMessage", Telegram::error(400, "Bad Request: ENTITY_MENTION_USER_INVALID")),
        Channel::Discord => (DISCORD_SEND, Discord::error(400, 200_000, "Message was blocked by automatic moderation")),
    };
    adapter.wire().faults.on(route).containing(&BOB.id.to_string()).always().inject(Fault::Answer(refusal));
    fixture.deliver(Outbound { mention: Some(adapter.sender(BOB)), ..fixture.plain("Done") }).await;
    assert_eq!(group.texts(), ["Done"]);
}

#[tokio::test]
async fn a_telegram_mention_outlives_refused_markup() {
    let (adapter, fixture, group) = in_group(Channel::Telegram).await;
    let refusal = Telegram::error(400, "Bad Request: can't parse entities: Unsupported start tag");
    adapter.telegram.faults.on("sendMessage").inject(Fault::Answer(refusal));
    let answer = Outbound { is_markdown: true, mention: Some(adapter.sender(BOB)), ..fixture.plain("**Done**") };
    fixture.deliver(answer).await;
    assert_eq!((&*group.messages()[0].markup, mentions(&group)), ("Bob\nDone", vec![vec![BOB.id]]));
}

#[tokio::test]
async fn a_telegram_name_stays_text_and_an_anonymous_admin_is_not_mentioned() {
    let (adapter, fixture, group) = in_group(Channel::Telegram).await;
    let cases = [
        (User::new(7, "</a><b>R&D"), "</a><b>R&D\nDone", vec![7]),
        (User::new(7, " Two\nlines"), "Two lines\nDone", vec![7]),
        (User::new(7, " "), "7\nDone", vec![7]),
        (User::new(Telegram::GROUP, "Team"), "Done", vec![]),
    ];
    for (user, text, notified) in cases {
        for is_markdown in [false, true] {
            fixture
                .deliver(Outbound { is_markdown, mention: Some(adapter.sender(user)), ..fixture.plain("Done") })
                .await;
            let sent = group.messages().pop().unwrap();
            assert_eq!((&*sent.text, &sent.mentions), (text, &notified));
        }
    }
}
