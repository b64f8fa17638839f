//! What is read of a Discord message.

use super::{adapter::Adapter, *};
use goalpost::internals::managing::{Content, Message};

/// What the adapter makes of `post`, as a reply to `quoted` if there is one.
async fn read(post: Post, quoted: Option<Post>) -> Message {
    let adapter = Adapter::open(Channel::Discord).await;
    adapter.listen().await;
    let chat = adapter.private(ADA);
    let said = chat.say(match quoted {
        Some(quoted) => post.replying_to(chat.say(quoted).id),
        None => post,
    });
    let inbound = adapter.inlet.admitted.wait_for(|inbound| inbound.event_id == said.id.to_string()).await;
    let Content::Message(message) = inbound.content else { panic!("{:?} is no message", inbound.content) };
    message
}

async fn quote_of(quoted: Post) -> String {
    read(Post::text("why?"), Some(quoted)).await.quoted.unwrap().text
}

fn alert() -> Value {
    json!([{
        "type": "rich", "author": {"name": "Monitor"}, "title": "Disk full", "url": "https://status.test/7",
        "description": "db-1 is at 99%", "fields": [{"name": "Since", "value": "<t:1800000000:R>", "inline": true}],
        "footer": {"text": "prod"},
    }])
}

const ALERT: &str = "Monitor\n[Disk full](https://status.test/7)\ndb-1 is at 99%\nSince: 2027-01-15T08:00:00Z\nprod";

#[tokio::test]
async fn no_side_field_costs_a_message_its_text() {
    let nameplate = json!({"nameplate": {"sku_id": null, "asset": "a", "label": "", "palette": "new"}});
    let oddities = [
        ("author", json!({"id": ADA.id.to_string(), "username": "ada", "collectibles": nameplate})),
        ("author", json!({"id": ADA.id.to_string(), "global_name": null, "bot": null, "primary_guild": 7})),
        ("referenced_message", Value::Null),
        ("referenced_message", json!({"id": "5"})),
        ("timestamp", json!("yesterday")),
        ("flags", json!(1_u64 << 50)),
        ("mentions", json!([{"id": null}, 3])),
        ("embeds", json!([{"type": "new", "title": 7, "fields": null}])),
        ("components", json!([{"type": 99, "content": {}}])),
        ("attachments", Value::Null),
        ("poll", json!({"question": {}})),
        ("something_new", json!({"id": []})),
    ];
    let adapter = Adapter::open(Channel::Discord).await;
    adapter.listen().await;
    let chat = adapter.private(ADA);
    let mut texts = Vec::new();
    for (field, value) in oddities {
        let text = format!("{field} is {value}");
        chat.say(Post::text(&text).field(field, value));
        texts.push(text);
    }
    assert_eq!(adapter.heard(&chat, texts.len()).await, texts);
}

#[tokio::test]
async fn a_missed_message_is_read_as_leniently() {
    let mut bot = start(Channel::Discord, "").await;
    bot.chat.echo("before").await;
    bot.kill().await;
    let author = json!({"id": ADA.id.to_string(), "username": "ada", "collectibles": {"nameplate": {"sku_id": null}}});
    bot.chat.say(Post::text("missed").field("author", author));
    bot.serve().await;
    bot.chat.expect("echo: missed").await;
}

#[tokio::test]
async fn formatting_is_kept_and_tags_are_spelled_out() {
    let kept = "Book ~~Monday~~ Thursday at [the inn](https://inn.test)\n> as agreed\n`<t:0>` ```\n<:a:1>\n``` ||shh||";
    for (typed, meant) in [(kept, kept), ("by <t:1800000000:F> <a:tick:42>", "by 2027-01-15T08:00:00Z :tick:")] {
        assert_eq!(read(Post::text(typed), None).await.text, meant);
    }
}

#[tokio::test]
async fn a_quote_has_all_that_the_message_shows() {
    assert_eq!(quote_of(Post::default().field("embeds", alert())).await, ALERT);
    let section = json!({"type": 9, "components": [{"type": 10, "content": "Build failed"}]});
    let layout = json!([{"type": 17, "components": [section, {"type": 14}, {"type": 10, "content": "on main"}]}]);
    assert_eq!(quote_of(Post::default().field("components", layout)).await, "Build failed\non main");
    let poll = json!({"question": {"text": "Lunch?"}, "answers": [{"poll_media": {"text": "Pizza"}}]});
    assert_eq!(quote_of(Post::default().field("poll", poll)).await, "Lunch?\n- Pizza");
}

#[tokio::test]
async fn a_forward_has_its_embeds_but_a_link_has_no_preview() {
    let forward = Post::default().field("message_snapshots", json!([{"message": {"content": "", "embeds": alert()}}]));
    let forward = read(forward, None).await;
    assert_eq!((forward.text.as_str(), forward.forwarded_from.is_some()), (ALERT, true));
    assert_eq!(read(Post::text("see this").field("embeds", alert()), None).await.text, "see this");
}

#[tokio::test]
async fn a_quoted_forward_has_its_text_and_files() {
    let forward = Post::text("the budget is 900").document("budget.csv", "900").forwarded_from(BOB);
    let quote = read(Post::text("enough?"), Some(forward)).await.quoted.unwrap();
    assert_eq!(quote.text, "Forwarded:\n> the budget is 900");
    assert_eq!(quote.attachments[0].name, "budget.csv");
}

#[tokio::test]
async fn a_long_paste_is_the_messages_text_within_the_limit_and_a_file_above_it() {
    let bot = Bot::on(Channel::Discord, "[limits]\nmessage_chars = 5010").await;
    bot.model.otherwise(Purpose::Chat, |_| Reply::text("Read."));
    let paste = "字".repeat(5000);
    bot.chat.ask(Post::text("sum up").document("message.txt", &paste), "Read.").await;
    assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), format!("sum up\n\n{paste}"));
    bot.chat.ask(Post::text("and sum this up too").document("message.txt", &paste), "Read.").await;
    Matcher::from("sum this up").and("message.txt").assert(bot.model.last(Purpose::Chat).last_user_text());
}

#[tokio::test]
async fn a_paste_is_fetched_only_if_someone_will_read_it() {
    let bot = start(Channel::Discord, "open_threads = false").await;
    let paste = |post: Post| post.document("message.txt", "the venue is the old mill");
    bot.group().by(BOB).say(paste(Post::default()));
    bot.group().by(STRANGER).say(paste(Post::mention("read this")));
    bot.group().ask(Post::mention("ping"), "ping").await;
    assert!(bot.discord.calls_to("attachments/*/file").is_empty());

    bot.group().ask("/listen on", says("listen-on")).await;
    bot.group().by(BOB).say(paste(Post::default()));
    bot.model.synthesis(Reply::json(json!({"objective": "Book the venue"})));
    bot.group().ask("/goal from-chat", "Book the venue").await;
    assert!(bot.model.last(Purpose::Synthesis).mentions("the old mill"));
}
