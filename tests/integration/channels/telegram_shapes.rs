//! Whatever shape a message or a result has, what is needed of it is read.

use super::{adapter::Adapter, *};
use goalpost::internals::managing::{Content, Inbound, Message};

pub async fn heard(posts: impl IntoIterator<Item = Post>) -> Vec<Inbound> {
    let adapter = Adapter::open(Channel::Telegram).await;
    let said: Vec<_> = posts.into_iter().map(|post| adapter.group().say(post)).collect();
    adapter.listen().await;
    adapter.inlet.admitted.wait_for_count(said.len(), |_| true).await
}

pub fn message(inbound: &Inbound) -> &Message {
    let Content::Message(message) = &inbound.content else { panic!("not read: {inbound:?}") };
    message
}

fn rich(blocks: Value) -> Post {
    Post::default().field("rich_message", json!({"blocks": blocks}))
}

#[tokio::test]
async fn a_reply_to_another_chat_is_answered_with_its_quote() {
    let bot = Bot::start().await;
    let news = json!({"id": -1_005_500, "type": "channel", "title": "News"});
    let origin = json!({"type": "channel", "date": 1, "chat": news, "message_id": 5});
    let struck = json!([{"type": "strikethrough", "offset": 8, "length": 4}]);
    let quote = json!({"text": "Pay is  down up", "position": 0, "entities": struck});
    let reply = Post::text("is this true?").field("external_reply", json!({"origin": origin})).field("quote", quote);
    bot.chat.ask(reply, "is this true?").await;
    Matcher::from("News").and("~~down~~ up").assert(bot.model.last(Purpose::Chat).last_user_text());
}

#[tokio::test]
async fn no_side_field_costs_a_message_its_text() {
    let sides = [
        ("external_reply", json!({"origin": {"type": "of a new kind"}, "photo": "none"})),
        ("forward_origin", json!({"type": "of a new kind"})),
        ("reply_to_message", json!({"message_id": 7})),
        ("quote", json!({"position": 0})),
        ("entities", json!([{"type": "of a new kind"}, {"type": "text_link", "offset": -1, "length": 3}])),
        ("document", json!({"file_size": 7})),
        ("media_group_id", json!(7)),
        ("via_bot", Value::Null),
        ("of_tomorrow", json!({"a": [1.5]})),
    ];
    for inbound in heard(sides.map(|(name, value)| Post::text("hello").field(name, value))).await {
        assert_eq!(message(&inbound).text, "hello");
    }
}

#[tokio::test]
async fn a_file_needs_only_its_id_and_a_new_kind_of_message_is_explained() {
    let file = json!({"file_id": "7"});
    let files = ["voice", "audio", "video", "document"].map(|kind| Post::default().field(kind, file.clone()));
    let gif = |caption: &str| Post::default().field("animation", file.clone()).field("caption", caption);
    let others = [gif("what is this"), Post::default().field("hologram", json!({}))];
    let mut all = heard(files.into_iter().chain(others)).await;
    assert!(matches!(all.pop().unwrap().content, Content::Unsupported));
    let names: Vec<_> = all.iter().map(|inbound| message(inbound).attachments[0].name.as_str()).collect();
    assert_eq!(names, ["voice-1001.ogg", "audio-1002.mp3", "video-1003.mp4", "file-1004.bin", "video-1005.mp4"]);
}

#[tokio::test]
async fn rich_blocks_become_markdown() {
    let paragraph = |text: &str| json!([{"type": "paragraph", "text": text}]);
    let inline = json!([
        {"type": "bold", "text": ["Book ", {"type": "strikethrough", "text": "Monday"}]}, " ",
        {"type": "url", "text": "here", "url": "https://example.test"}, " for 10", {"type": "superscript", "text": "3"},
    ]);
    let items = json!([
        {"label": "1.", "blocks": paragraph("one\nline")},
        {"label": "•", "blocks": paragraph("done"), "has_checkbox": true, "is_checked": true},
    ]);
    let cells = json!([[{"text": "Fare", "colspan": 2}], [{"text": "a|b"}, {}]]);
    let cases = [
        (json!({"type": "heading", "size": 2, "text": "Plan"}), "## Plan"),
        (json!({"type": "paragraph", "text": inline}), "Book ~~Monday~~ [here](https://example.test) for 10^(3)"),
        (json!({"type": "pre", "text": "ls *", "language": "sh"}), "```sh\nls *\n```"),
        (json!({"type": "list", "items": items}), "1. one\n   line\n- [x] done"),
        (json!({"type": "blockquote", "blocks": paragraph("Go"), "credit": "Ann"}), "> Go\n> \n> Ann"),
        (json!({"type": "table", "cells": cells}), "| Fare |  |\n| --- | --- |\n| a\\|b |  |"),
        (json!({"type": "details", "blocks": paragraph("inside"), "summary": "More"}), "More\n\ninside"),
        (json!({"type": "tabs", "color": "red", "pages": [{"title": "A", "blocks": paragraph("B")}]}), "A\n\nB"),
    ];
    let all = heard(cases.iter().map(|(block, _)| rich(json!([block])))).await;
    for (inbound, (_, markdown)) in all.iter().zip(cases) {
        assert_eq!(message(inbound).text, markdown);
    }
}

#[tokio::test]
async fn a_rich_message_may_mention_the_bot_hold_files_and_be_quoted_or_forwarded() {
    let photo = json!({"type": "photo", "photo": [{"file_id": "7"}], "caption": {"text": "The map"}});
    let mention = json!({"type": "mention", "text": format!("@{}", Telegram::USERNAME)});
    let blocks = json!([{"type": "collage", "blocks": [photo]}]);
    let all = heard([
        rich(blocks.clone()),
        Post::text("why").replying_to(1001),
        rich(blocks).forwarded_from(BOB),
        rich(json!([{"type": "paragraph", "text": [mention, " hello"]}])),
    ])
    .await;
    let (quote, forward) = (message(&all[1]).quoted.as_ref().unwrap(), message(&all[2]));
    for (text, files) in [(&quote.text, &quote.attachments), (&forward.text, &forward.attachments)] {
        assert_eq!((text.as_str(), files.len(), files[0].source.as_str()), ("The map", 1, "7"));
    }
    assert_eq!((all[0].addressed, all[3].addressed, message(&all[3]).text.as_str()), (false, true, "hello"));
}

#[tokio::test]
async fn what_another_program_asked_of_telegram_does_not_fail_the_check() {
    let adapter = Adapter::open(Channel::Telegram).await;
    adapter.telegram.set_allowed_updates(&["message", "managed_bot"]);
    let me = json!({"id": Telegram::BOT_ID, "is_bot": true, "first_name": "Goalpost", "username": "plain_bot"});
    adapter.telegram.faults.on("getMe").answer(200, json!({"ok": true, "result": me}));
    assert_eq!(adapter.channel.inspect().await.unwrap().bot_name, "@plain_bot");
}

#[tokio::test]
async fn a_rate_limit_is_read_beside_a_parameter_that_is_new() {
    let adapter = Adapter::open(Channel::Telegram).await;
    let parameters = json!({"scope": "chat", "retry_after": 7});
    let body = json!({"ok": false, "description": "Too Many Requests: retry after 7", "parameters": parameters});
    adapter.telegram.faults.on("sendChatAction").answer(429, body);
    let refusal = adapter.channel.show_typing(&adapter.address_of_ada()).await.unwrap_err();
    assert_eq!(refusal.to_string(), "rate limited for 7s");
}
