//! Telegram's webhook.

use super::*;

const SETTINGS: &str = "[channels.telegram]\nwebhook_url = \"https://bot.example.test\"";
const SECRET_HEADER: &str = "X-Telegram-Bot-Api-Secret-Token";

async fn call(bot: &Bot, secret: Option<&str>, update: &Value) -> u16 {
    let request = bot.api().anonymous("POST", "/telegram/webhook").json(update);
    Answer::to(secret.into_iter().fold(request, |request, secret| request.header(SECRET_HEADER, secret))).await.status
}

#[tokio::test]
async fn a_call_is_answered_and_nothing_is_polled() {
    let bot = Bot::with(SETTINGS).await;
    bot.chat.say("hello");
    assert_eq!(bot.telegram.deliver_webhooks(&bot.server().url).await, [200]);
    bot.chat.expect("echo: hello").await;
    readiness(&bot.api(), 200).await;
    assert!(bot.telegram.calls_to("getUpdates").is_empty());
}

#[tokio::test]
async fn a_call_without_the_secret_is_refused() {
    let bot = Bot::with(SETTINGS).await;
    let (_, secret) = bot.telegram.webhook().await;
    let unsigned = bot.chat.say("unsigned").events.remove(0);
    for wrong in [None, Some(""), Some(&secret[1..])] {
        assert!(matches!(call(&bot, wrong, &unsigned).await, 401 | 403));
    }
    assert_eq!(call(&bot, Some(&secret), &bot.chat.say("signed").events[0]).await, 200);
    bot.chat.expect("echo: signed").await;
    assert_eq!(times_heard(&bot, "unsigned"), 0);
}

#[tokio::test]
async fn a_polling_bot_takes_no_calls() {
    let bot = Bot::start().await;
    assert_eq!(call(&bot, Some(""), &json!({"update_id": 1})).await, 404);
}

#[tokio::test]
async fn a_repeated_call_runs_once_across_a_restart() {
    let mut bot = Bot::with(SETTINGS).await;
    let (_, secret) = bot.telegram.webhook().await;
    let update = bot.chat.say("book a room").events.remove(0);
    assert_eq!(call(&bot, Some(&secret), &update).await, 200);
    bot.chat.expect("book a room").await;
    bot.restart().await;
    for update in [update, json!({"update_id": 9, "message": 7}), bot.chat.say("ping").events.remove(0)] {
        assert_eq!(call(&bot, Some(&secret), &update).await, 200);
    }
    bot.chat.expect("ping").await;
    assert_eq!(times_heard(&bot, "book a room"), 1);
}

#[tokio::test]
async fn a_call_that_cannot_be_stored_is_not_confirmed() {
    let bot = Bot::with(SETTINGS).await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away").await;
    bot.chat.say("hello");
    assert_eq!(bot.telegram.deliver_webhooks(&bot.server().url).await, [503]);
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox").await;
    assert_eq!(bot.telegram.deliver_webhooks(&bot.server().url).await, [200]);
    bot.chat.expect("echo: hello").await;
}

#[tokio::test]
async fn parts_of_an_album_that_overtake_its_mention_are_kept() {
    let bot = Bot::with(SETTINGS).await;
    let (_, secret) = bot.telegram.webhook().await;
    let album = Post::mention("compare").document("a.txt", "a").document("b.txt", "b").document("c.txt", "c");
    let group = bot.group();
    for update in group.say(album).events.iter().rev() {
        assert_eq!(call(&bot, Some(&secret), update).await, 200);
    }
    group.expect("compare").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!(["a.txt", "b.txt", "c.txt"].map(|name| prompt.mentions(name)), [true; 3]);
}

#[tokio::test]
async fn a_command_on_an_albums_last_part_takes_the_whole_album() {
    let bot = Bot::with(SETTINGS).await;
    let (_, secret) = bot.telegram.webhook().await;
    let album = Post::text("/goal compare these").document("a.txt", "a").document("b.txt", "b");
    for update in bot.chat.say(album).events.iter().rev() {
        assert_eq!(call(&bot, Some(&secret), update).await, 200);
    }
    bot.chat.expect("echo:").await;
    let first = bot.model.asked(Purpose::Chat).remove(0);
    assert_eq!(["compare these", "a.txt", "b.txt"].map(|text| first.mentions(text)), [true; 3]);
}

#[tokio::test]
async fn a_part_that_overtakes_its_mention_is_overheard_once() {
    let bot = Bot::with(SETTINGS).await;
    let (_, secret) = bot.telegram.webhook().await;
    let group = bot.group();
    let listen = group.say("/listen on").events;
    let album = group.say(Post::mention("compare").document("a.txt", "a").document("b.txt", "b")).events;
    for update in listen.iter().chain(album.iter().rev()) {
        assert_eq!(call(&bot, Some(&secret), update).await, 200);
    }
    assert_eq!(bot.home.count("overheard").await, 2);
}

#[tokio::test]
async fn unusable_webhook_settings_are_explained() {
    let bot = Bot::prepare(Channel::Telegram, "[channels.telegram]\nwebhook_url = \"http://bot.example.test\"").await;
    let mut serve = bot.home.spawn(&["serve"]);
    serve.logged(says("telegram-webhook-refused")).await;
    serve.terminate();
    serve.finish().await;
    bot.home.configure(&format!("{SETTINGS}\nwebhook_secret = \"two words\""));
    says("telegram-bad-secret").assert(&bot.home.run(&["serve"]).await.failure());
}
