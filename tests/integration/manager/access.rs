use super::*;

#[tokio::test]
async fn a_stranger_gets_one_code_and_an_admin_lets_them_in_with_a_button() {
    let bot = Bot::start().await;
    bot.chat.echo("the admin is here").await;
    let stranger = bot.private(STRANGER);
    stranger.ask("hello", says("pair-code")).await;
    stranger.say("hello again");
    bot.telegram.confirmed().await;
    let request = bot.chat.expect(says("pair-request").and("Sam")).await;
    assert_eq!(runs(&bot), 1);

    bot.chat.press(&request, "Let in");
    stranger.expect(says("pair-welcome")).await;
    stranger.echo("now?").await;
    assert_eq!(stranger.count(says("pair-code")), 1);
    stranger.ask("/pair ANYTHING", says("admins-only")).await;
}

#[tokio::test]
async fn with_pairing_off_a_stranger_is_only_logged() {
    let bot = Bot::with("[access]\npairing = false").await;
    bot.private(STRANGER).say("hello");
    bot.server().logged(Matcher::from("909090").and("[channels.telegram] allow")).await;
    bot.chat.echo("ping").await;
    assert!(bot.private(STRANGER).messages().is_empty());
}

#[tokio::test]
async fn in_a_group_only_the_starter_or_an_admin_may_stop_or_reset() {
    let bot = Bot::start().await;
    let (ada, bob, carol) = (bot.group(), bot.group().by(BOB), bot.group().by(CAROL));
    let _held = hold_run(&bot, &bob, "/goal Plan the offsite").await;
    for command in ["/stop", "/new", "/goal pause", "/goal clear", "/goal Something else"] {
        carol.ask(command, says("not-yours")).await;
    }
    carol.ask("/forget", says("admins-only")).await;
    bob.ask("/stop", says("stopped-goal")).await;
    carol.ask("/goal clear", says("not-yours")).await;
    ada.ask("/goal clear", says("goal-cleared")).await;
}

#[tokio::test]
async fn commands_can_be_kept_to_admins() {
    let bot = Bot::with("[access]\nadmin_commands = ['/instructions', 'goal set']").await;
    let bob = bot.private(BOB);
    bob.ask("/instructions Be rude", says("admins-only")).await;
    bob.ask("/goal Do something", says("admins-only")).await;
    bob.ask("/goal", says("goal-none")).await;
    assert!(!bob.ask("/help", says("help")).await.text.contains("/instructions"));
    bot.chat.ask("/instructions Be kind", says("instructions-set")).await;
}
