//! What each of Feishu's codes leads to, and the calls that have a second way.

use super::*;
use goalpost::internals::{
    hearing::open_channel,
    managing::{Sender, Settings, UserId},
    sending::{self, Address, ChatId, Lang, SendError},
};
use std::sync::Arc;

async fn adapter() -> (Feishu, Arc<dyn sending::Channel>, Address) {
    let feishu = Feishu::start().await;
    let settings = Settings::parse(&feishu.settings()).unwrap();
    let (id, settings) = settings.channels.iter().next().unwrap();
    let channel = open_channel(&id, settings, Lang::En).unwrap();
    let chat = ChatId::new(format!("oc_{}", Feishu::GROUP));
    (feishu, channel, Address { channel: id, chat, topic: None, is_group: true })
}

fn post(text: &str) -> sending::Post {
    sending::Post { text: text.to_owned(), nonce: text.to_owned(), ..sending::Post::default() }
}

#[tokio::test]
async fn each_code_is_sorted_whatever_its_status() {
    let (feishu, channel, address) = adapter().await;
    let sent = channel.send(&address, &post("a card")).await.unwrap();
    for (status, code, expected) in [
        (400, 230_020, Matcher::from("RateLimited(7s)")),
        (429, 99_991_400, "RateLimited(7s)".into()),
        (429, 99_991_403, says("feishu-quota-spent").and("Suspended")),
        (400, 99_991_401, says("feishu-address-unlisted").and("Suspended")),
        (400, 99_991_662, says("feishu-not-released").and("Suspended")),
        (400, 99_991_672, says("feishu-scope-refused").and("Refused")),
        (400, 230_006, says("feishu-no-bot").and("Refused")),
        (400, 230_013, says("feishu-out-of-range").and("Refused")),
        (200, 230_099, "BadMarkup".into()),
        (400, 230_025, "TooLong".into()),
        (400, 230_028, "Filtered".into()),
        (400, 230_031, "MessageGone".into()),
        (400, 230_110, "MessageGone".into()),
        (400, 230_049, "Unknown".into()),
        (400, 232_009, "Refused".into()),
        (500, 1_000_003, "Unknown".into()),
    ] {
        let refusal = Feishu::error(status, code, "no").header("x-ogw-ratelimit-reset", "7");
        feishu.faults.on("PATCH /messages/*").inject(Fault::Answer(refusal));
        expected.assert(&format!("{:?}", channel.edit(&address, &sent, &post("anew")).await.unwrap_err()));
    }
}

#[tokio::test]
async fn a_probe_shows_nothing_and_a_repeat_posts_once() {
    let (feishu, channel, address) = adapter().await;
    assert!(matches!(channel.send(&address, &post("")).await, Err(SendError::Refused(_))));
    feishu.faults.on(SEND).lose();
    assert!(matches!(channel.send(&address, &post("hello")).await, Err(SendError::Unknown(_))));
    channel.send(&address, &post("hello")).await.unwrap();
    assert_eq!(feishu.usual_group().texts(), ["hello"]);
}

#[tokio::test]
async fn a_card_mentions_its_person_and_can_be_pinned_and_recalled() {
    let (feishu, channel, address) = adapter().await;
    let id = UserId::of(&address.channel, &format!("ou_{}", BOB.id));
    let mention = Some(Sender { id, name: "Bob".to_owned(), handle: None, roles: Vec::new(), lang: None });
    let sent = channel.send(&address, &sending::Post { mention, ..post("*look*") }).await.unwrap();
    let shown = || feishu.usual_group().messages().pop();
    channel.pin(&address, &sent).await.unwrap();
    assert!(shown().is_some_and(|it| it.pinned && it.mentions == [BOB.id] && it.text == "*look*"));
    channel.unpin(&address, &sent).await.unwrap();
    assert!(!shown().unwrap().pinned);
    channel.delete(&address, &sent).await.unwrap();
    assert!(shown().is_none());
}

#[tokio::test]
async fn refused_markup_goes_as_plain_text_and_an_overlong_card_in_halves() {
    let (bot, feishu) = start("[channels.feishu]\npreviews = false").await;
    feishu.faults.on(SEND).inject(Fault::Answer(Feishu::error(400, 230_099, "ErrCode: 11310")));
    bot.model.chat("**Bold** words");
    bot.chat.ask("hello", exactly("Bold words")).await;
    // Each quotation mark takes four bytes in the request.
    bot.model.chat(Reply::text(&format!("{}finale", "\"\"\"\"\"\"\"\"\" ".repeat(1000))));
    bot.chat.ask("again", "finale").await;
    assert_eq!(bot.chat.texts().concat().matches('"').count(), 9000);
}

#[tokio::test]
async fn a_picture_goes_as_one_unless_feishu_cannot_read_it() {
    let (bot, feishu) = start("").await;
    bot.chat.ask(Post::text("keep it").photo(b"\xFF\xD8\xFF\xE0"), "keep it").await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "broken.png", "content": "no\0picture"})));
    for path in ["image.jpg", "broken.png"] {
        bot.model.chat(Reply::tool("send_file", json!({"path": path})));
    }
    bot.model.chat("Here.");
    bot.chat.say("send both");
    bot.chat.until(|shown| shown.iter().map(|sent| sent.files.len()).sum::<usize>() == 2).await;
    let sends = feishu.calls_to(SEND);
    assert_eq!(["image", "file"].map(|kind| sends.iter().filter(|it| it.body["msg_type"] == kind).count()), [1, 1]);
}

#[tokio::test]
async fn a_spent_quota_keeps_the_reply_and_is_named() {
    let (bot, feishu) = start("").await;
    feishu.faults.on(SEND).always().inject(Fault::Answer(Feishu::error(429, 99_991_403, "quota exceeded")));
    bot.chat.say("hello");
    bot.server().logged(says("feishu-quota-spent")).await;
    readiness(&bot.api(), 503).await;
    assert_eq!(bot.home.count("outbox").await, 1);
}

#[tokio::test]
async fn a_file_beyond_feishus_own_limit_is_explained() {
    let (bot, feishu) = start("").await;
    feishu.faults.on("GET /resources/*").inject(Fault::Answer(Feishu::error(400, 234_037, "size exceeds limit")));
    bot.chat.ask(Post::default().document("film.bin", "…"), says("file-too-large")).await;
}

#[tokio::test]
async fn a_busy_endpoint_and_a_full_one_are_tried_again_and_a_forbidden_socket_is_not() {
    let (bot, feishu) = prepare("").await;
    feishu.faults.on(ENDPOINT).inject(Fault::Answer(Feishu::error(200, 1_000_040_343, "internal error")));
    let config = json!({"code": 0, "data": {"URL": format!("{}/refusing?service_id=7", feishu.url)}});
    feishu.faults.on(ENDPOINT).times(2).answer(200, config);
    for (status, code) in [("514", "1000040350"), ("403", "0")] {
        let refusal = Canned::new(400, "no").header("handshake-status", status).header("handshake-autherrcode", code);
        feishu.faults.on("GET /refusing").inject(Fault::Answer(refusal));
    }
    let server = bot.home.serve().await;
    server.logged(says("feishu-too-many-connections")).await;
    server.logged(says("feishu-socket-refused").and("is off until")).await;
}
