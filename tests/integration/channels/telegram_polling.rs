//! Telegram's long polling, and what is done at start.

use super::*;

const CONFLICT: &str =
    "Conflict: terminated by other getUpdates request; make sure that only one bot instance is running";

#[tokio::test]
async fn a_stalled_poll_is_given_up() {
    let mut bot = Bot::prepare(Channel::Telegram, "[channels.telegram]\npoll_timeout = \"1s\"").await;
    let stalled = bot.telegram.faults.on("getUpdates").when(|call| call.int("timeout") == Some(1)).hold_before();
    bot.serve().await;
    stalled.reached().await;
    bot.chat.echo("anyone there").await;
}

#[tokio::test]
async fn a_lasting_conflict_is_named_and_outlived() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    // As with a real rival, a poll that does not wait gets through.
    let waiting_polls = bot.telegram.faults.on("getUpdates").when(|call| call.int("timeout") > Some(0));
    waiting_polls.always().inject(Fault::Answer(Telegram::error(409, CONFLICT)));
    bot.serve().await;
    bot.server().logged(says("telegram-conflict")).await;
    readiness(&bot.api(), 503).await;
    bot.telegram.faults.clear();
    bot.chat.echo("hello").await;
    readiness(&bot.api(), 200).await;
}

#[tokio::test]
async fn an_unreadable_update_blocks_no_other() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.chat.say("first");
    bot.telegram.raw_update(json!({"message": 7}));
    bot.private(BOB).say("third");
    bot.telegram.raw_update(json!({"message": {"message_id": "last"}}));
    bot.serve().await;
    bot.chat.expect("echo: first").await;
    bot.private(BOB).expect("echo: third").await;
    bot.telegram.confirmed().await;
    bot.server().logged("cannot be read").await;
}

#[tokio::test]
async fn what_was_confirmed_survives_a_kill() {
    let mut bot = Bot::start().await;
    let thinking = Barrier::new();
    bot.model.chat(Reply::text("Never sent.").after(&thinking));
    bot.chat.say("first");
    thinking.reached().await;
    bot.chat.say("second");
    bot.telegram.confirmed().await;
    bot.restart().await;
    bot.chat.expect("second").await;
    assert_eq!((times_heard(&bot, "first"), times_heard(&bot, "second")), (1, 1));
}

#[tokio::test]
async fn update_ids_may_start_again_lower() {
    let bot = Bot::with("[channels.telegram]\npoll_timeout = \"1s\"").await;
    bot.telegram.next_update_id(5000);
    bot.chat.echo("before the quiet week").await;
    let confirming = bot.telegram.calls.wait_for(|call| call.int("offset") == Some(5001)).await;
    let is_fresh = |call: &Call| call.is("getUpdates") && call.at > confirming.at && call.int("offset").is_none();
    bot.telegram.calls.wait_for(is_fresh).await;
    for id in [7, 5000] {
        bot.telegram.next_update_id(id);
        bot.chat.echo(&format!("update {id}")).await;
    }
}

#[tokio::test]
async fn a_leftover_webhook_is_removed_and_its_updates_kept() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.telegram.set_webhook("https://earlier.example.test/hook");
    bot.chat.say("waiting");
    bot.serve().await;
    bot.chat.expect("echo: waiting").await;
}

#[tokio::test]
async fn a_slow_menu_delays_no_message() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    let publishing = bot.telegram.faults.on("setMyCommands").hold_before();
    bot.serve().await;
    publishing.reached().await;
    bot.chat.echo("hello").await;
    assert_eq!(bot.telegram.calls_to("setMyCommands").len(), 1);
}

#[tokio::test]
async fn the_menu_is_in_both_languages_and_each_entry_is_a_command() {
    use goalpost::internals::{Parsed, parse};
    let bot = Bot::start().await;
    for (code, description) in [("en", says("command-goal-from-chat")), ("zh", says_zh("command-goal-from-chat"))] {
        let menu = bot.telegram.calls.wait_for(|call| call.text("language_code") == Some(code)).await.json("commands");
        assert_eq!(menu[0]["command"], "goal_from_chat");
        description.assert(menu[0]["description"].as_str().unwrap());
        for entry in menu.as_array().unwrap() {
            assert!(
                matches!(parse(&format!("/{}", entry["command"].as_str().unwrap())), Parsed::Command(_)),
                "{entry}"
            );
        }
    }
    assert!(bot.telegram.refusals.all().is_empty());
}

#[tokio::test]
async fn privacy_mode_is_explained_at_start() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.telegram.set_privacy_mode(true);
    bot.serve().await;
    bot.server().logged(says("telegram-privacy-mode")).await;
}

#[tokio::test]
async fn a_mirror_with_a_path_serves_files_too() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&format!("[channels.telegram]\napi_url = \"{}/mirror/\"", bot.telegram.url));
    bot.serve().await;
    bot.chat.ask(Post::text("look").photo(b"\xFF\xD8\xFF\xE0"), "echo: look").await;
    let calls = bot.telegram.calls.all();
    assert!(calls.iter().any(|call| call.path.starts_with("/mirror/file/bot")));
    assert!(calls.iter().all(|call| call.path.starts_with("/mirror/")), "{calls:?}");
}
