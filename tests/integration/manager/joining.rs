//! Being added to a group.

use super::*;

#[tokio::test]
async fn the_bot_greets_once_in_the_adders_language_and_says_what_is_still_to_be_set_up() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.telegram.set_privacy_mode(true);
    bot.serve().await;
    let group = bot.group();
    bot.telegram.add_bot(&group.by(STRANGER.speaking("zh-hans")));
    let greeting = group.expect(says_zh("greeting").and(Telegram::USERNAME)).await;
    let to_set_up = says_zh("greeting-not-open").and(Telegram::GROUP.to_string()).and(says_zh("telegram-privacy-mode"));
    to_set_up.assert(&greeting.text);
    greet_another(&bot).await;
    assert_eq!((group.messages().len(), runs(&bot)), (1, 0));
}

#[tokio::test]
async fn a_server_that_is_listed_is_told_only_how_to_address_the_bot() {
    let bot = Bot::on(Channel::Discord, &format!("[channels.discord]\ngroups = [{}]", Discord::GUILD)).await;
    bot.chat.echo("the session has begun").await;
    bot.discord.add_bot(Some(BOB));
    let greeting = bot.group().expect(says("greeting").and(says("discord-address-in-threads"))).await;
    assert!(!says("greeting-not-open").matches(&greeting.text), "{greeting:?}");
}

#[tokio::test]
async fn a_group_that_gets_a_new_id_is_not_greeted_again_whichever_is_reported_first() {
    let bot = Bot::start().await;
    let (early, late) = (bot.telegram.group(-1009901), bot.telegram.group(-1009902));
    bot.telegram.change_membership(&early, "left", "member");
    bot.telegram.migrate(&bot.telegram.group(-901), early.place.chat, true);
    bot.telegram.migrate(&bot.telegram.group(-902), late.place.chat, true);
    bot.telegram.change_membership(&late, "left", "member");
    greet_another(&bot).await;
    for group in [early, late] {
        group.ask("/status", says("status-idle")).await;
        assert_eq!(group.messages().len(), 1);
    }
}

/// Its greeting is due after any that is owed already.
async fn greet_another(bot: &Bot) {
    let other = bot.telegram.group(-1007700);
    bot.telegram.confirmed().await;
    bot.telegram.add_bot(&other);
    other.expect(says("greeting")).await;
}
