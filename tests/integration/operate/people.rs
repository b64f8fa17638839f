//! `goalpost pair` and `goalpost outbox`, beside a running server.

use super::the_error;
use crate::support::*;

/// Has a stranger ask, and gives the code as `pair list` shows it.
async fn apply(bot: &Bot, stranger: &Chat) -> String {
    let reply = stranger.ask("let me in", anything()).await;
    let list = bot.home.run(&["pair", "list"]).await.success();
    says("cli-pair-waiting").and("telegram:909090 (Sam)").assert(&list);
    let code = list.split("code ").nth(1).unwrap().split(',').next().unwrap().to_owned();
    assert!(reply.text.contains(&code), "{code}: {reply:?}");
    code
}

#[tokio::test]
async fn a_stranger_is_let_in_and_out_from_the_terminal() {
    let bot = Bot::start().await;
    let stranger = bot.private(STRANGER);
    says("cli-pair-nobody").assert(&bot.home.run(&["pair"]).await.success());
    let code = apply(&bot, &stranger).await;
    says("cli-pair-approved").assert(&bot.home.run(&["pair", "approve", &code.to_lowercase()]).await.success());
    stranger.echo("thank you").await;
    says("cli-pair-unknown-code").assert(&the_error(bot.home.run(&["pair", "approve", &code]).await));
    says("cli-pair-paired").and("telegram:909090").assert(&bot.home.run(&["pair", "list"]).await.success());

    says("cli-pair-revoked").assert(&bot.home.run(&["pair", "revoke", "909090"]).await.success());
    says("cli-pair-unknown-user").assert(&the_error(bot.home.run(&["pair", "revoke", "telegram:909090"]).await));
    stranger.say("am I still in?");
    bot.chat.echo("ping").await;
    assert!(bot.model.prompts.matching(|prompt| prompt.mentions("still in")).is_empty());
}

#[tokio::test]
async fn a_denied_code_is_spent() {
    let bot = Bot::start().await;
    let code = apply(&bot, &bot.private(STRANGER)).await;
    says("cli-pair-denied").assert(&bot.home.run(&["pair", "deny", &code]).await.success());
    says("cli-pair-unknown-code").assert(&the_error(bot.home.run(&["pair", "approve", &code]).await));
    says("cli-pair-nobody").assert(&bot.home.run(&["pair", "list"]).await.success());
}

#[tokio::test]
async fn the_printed_code_makes_the_first_admin_at_any_log_level() {
    let mut bot = Bot::with("[log]\nlevel = \"error\"\n[channels.telegram]\nadmins = []\nallow = []").await;
    let advice = bot.server().logged(says("cli-admin-code")).await;
    bot.chat.ask(&advice[advice.find("/pair ").unwrap()..], anything()).await;
    bot.chat.echo("I am in").await;
    says("cli-pair-admin").and("telegram:424242").assert(&bot.home.run(&["pair", "list"]).await.success());

    bot.restart().await;
    bot.server().terminate();
    assert!(!bot.server_mut().finish().await.stderr.contains("/pair"));
}

#[tokio::test]
async fn parked_replies_are_listed_and_retried_one_or_all() {
    let bot = Bot::start().await;
    let chats = [bot.private(BOB), bot.private(CAROL)];
    for chat in &chats {
        bot.telegram.set_blocked(chat, true);
        chat.say("while blocked");
    }
    let both_parked = async {
        loop {
            let list = bot.home.run(&["outbox"]).await.success();
            if list.contains("Parked: 2.") {
                return list;
            }
        }
    };
    let list = in_time(both_parked, || "two parked replies".to_owned()).await;
    assert_eq!(list.matches("    echo: while blocked").count(), 2, "{list}");
    let bobs = list.split_whitespace().find(|word| word.starts_with("telegram:515151/")).unwrap();
    let notice = says("undelivered-here");
    bot.telegram
        .refusals
        .wait_for_count(2, |refusal| refusal.call.text("text").is_some_and(|text| notice.matches(text)))
        .await;
    chats.iter().for_each(|chat| bot.telegram.set_blocked(chat, false));

    for unknown in ["nonsense", "telegram:515151/99"] {
        says("cli-outbox-unknown").assert(&the_error(bot.home.run(&["outbox", "retry", unknown]).await));
    }
    assert_eq!(bot.home.run(&["outbox", "retry", bobs]).await.success(), "Queued again: 1.\n");
    chats[0].expect("echo: while blocked").await;
    assert!(chats[1].texts().is_empty());
    assert_eq!(bot.home.run(&["outbox", "retry"]).await.success(), "Queued again: 1.\n");
    chats[1].expect("echo: while blocked").await;
}
