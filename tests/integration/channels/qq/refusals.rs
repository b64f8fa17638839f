//! QQ's error codes, and what a person sees after them.

use super::*;
use goalpost::internals::{
    hearing::open_channel,
    managing::Settings,
    sending::{self, Address, ChatId, Lang},
};

#[tokio::test]
async fn each_code_has_its_meaning_whatever_the_status() {
    let qq = Qq::start().await;
    let settings = Settings::parse(&qq.settings()).unwrap();
    let (id, settings) = settings.channels.iter().next().unwrap();
    let channel = open_channel(&id, settings, Lang::En).unwrap();
    // As a replica that does not listen, it sends without a socket.
    channel.health().stand_by(true);
    let address = Address { channel: id, chat: ChatId::new(Qq::GROUP.to_string()), topic: None, is_group: true };
    let post = sending::Post { text: "hello".to_owned(), ..sending::Post::default() };
    for (status, body, expected) in [
        (400, Qq::error(40_054_005), "Ok("),
        (202, Qq::error(304_023), "Ok("),
        (200, json!({}), "Err(Unknown"),
        (200, Qq::error(40_034_006), "Err(Filtered"),
        (400, json!({"code": 11_255, "err_code": 40_034_128}), "Err(TicketSpent"),
        (400, json!({"code": 40_034_026, "err_code": 1}), "Err(TicketSpent"),
        (400, Qq::error(40_034_105), "Err(AwaitsMessage"),
        (400, Qq::error(40_034_100), "Err(RateLimited(60s"),
        (500, Qq::error(22_009), "Err(RateLimited(1s"),
        (401, json!({"code": 11_298, "err_code": 11_244}), "Err(Suspended"),
        (400, Qq::error(40_054_016), "Err(Suspended"),
        (400, Qq::error(40_034_004), "Err(NotSent"),
        (400, Qq::error(50_055_001), "Err(Unknown"),
        (400, Qq::error(40_034_011), "Err(BadMarkup"),
        (400, Qq::error(304_037), "Err(ButtonsRefused"),
        (400, Qq::error(40_054_007), "Err(TooLong"),
        (400, Qq::error(40_054_010), "Err(LinksRefused"),
        (500, Qq::error(40_054_003), "Err(Refused"),
        (400, Qq::error(99), "Err(Refused"),
        (500, Qq::error(99), "Err(Unknown"),
    ] {
        qq.faults.on(Qq::SEND).answer(status, body.clone());
        let outcome = format!("{:?}", channel.send(&address, &post).await);
        assert!(outcome.starts_with(expected), "{status} {body}: {outcome}");
    }
    assert_eq!(qq.calls_to("getAppAccessToken").len(), 1);
}

#[tokio::test]
async fn an_answer_with_a_refused_link_arrives_without_it() {
    let (bot, qq) = start("").await;
    qq.faults.on(Qq::SEND).containing("example.com").always().answer(400, Qq::error(40_054_010));
    bot.model.chat("See https://example.com/a");
    bot.chat.ask("where", says("delivery-links-defused").and("example[.]com/a")).await;
}

#[tokio::test]
async fn a_bot_that_may_use_no_markdown_lists_its_choices() {
    let (bot, qq) = start("").await;
    qq.faults.on(Qq::SEND).when(|call| call.body["msg_type"] == 2).always().answer(400, Qq::error(40_034_127));
    let asked = crate::channels::question(&bot, &bot.chat).await;
    assert!(asked.buttons.is_empty());
    bot.model.chat("Booked.");
    bot.chat.press(&asked, "Hangzhou");
    bot.chat.expect("Booked.").await;
}

#[tokio::test]
async fn without_buttons_no_presses_are_asked_for() {
    let (bot, qq) = start("[channels.qq]\nbuttons = false").await;
    assert!(crate::channels::question(&bot, &bot.chat).await.buttons.is_empty());
    assert_eq!(frames(&qq, 2)[0]["d"]["intents"], 1 << 25);
}

#[tokio::test]
async fn an_unlisted_address_holds_the_reply_and_shows_in_the_health() {
    let (bot, qq) = start("").await;
    readiness(&bot.api(), 200).await;
    qq.faults.on(Qq::SEND).always().answer(401, Qq::error(11_298));
    bot.chat.say("hello");
    bot.server().logged(says("qq-address-not-listed")).await;
    readiness(&bot.api(), 503).await;
    assert_eq!((qq.calls_to(Qq::SEND).len(), bot.home.count("outbox WHERE parked IS NULL").await), (1, 1));
}

#[tokio::test]
async fn an_upload_whose_response_was_lost_is_no_repeat() {
    let (bot, qq) = start("").await;
    qq.faults.on("POST /files").lose();
    assert_eq!(report(&bot, &bot.chat).await.files[0].text(), "all is well");
    assert_eq!((qq.calls_to("upload_prepare").len(), bot.chat.count(says("delivery-possible-repeat"))), (2, 0));
}

#[tokio::test]
async fn a_models_tags_mention_nobody() {
    let (bot, _qq) = start("").await;
    bot.model.chat("`<qqbot-at-user id=\"1\" />` and `<qqbot-at-everyone />` and `<@1>` are tags");
    let sent = bot.group().ask(Post::mention("hello"), "are tags").await;
    assert!(!sent.markup.contains("<qqbot-") && !sent.markup.contains("<@"), "{sent:?}");
}
