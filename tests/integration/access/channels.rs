//! The same id on two channels is two people.

use super::*;

/// A bot with a second channel, `support`.
async fn two_channels(settings: &str) -> (Bot, Telegram) {
    let support = Telegram::second("support").await;
    let mut bot = Bot::prepare(Channel::Telegram, &support.settings()).await;
    bot.home.configure(settings);
    bot.serve().await;
    (bot, support)
}

#[tokio::test]
async fn an_admin_manages_the_people_of_their_own_channel_only() {
    let (bot, support) = two_channels("").await;
    let elsewhere = support.private(ADA);
    for admin in [&bot.chat, &elsewhere] {
        admin.ask("/start", says("welcome")).await;
    }
    let code = apply(&bot).await;
    let request = bot.chat.expect(says("pair-request")).await;
    let reply = elsewhere.ask(format!("/pair {code}"), says("pair-unknown")).await;
    elsewhere.press_data(&reply, &request.buttons[0].data);
    elsewhere.expect(says("pair-unknown")).await;
    assert_eq!(elsewhere.count(says("pair-request")), 0);

    bot.home.run(&["pair", "approve", &code]).await.success();
    let listed = elsewhere.ask("/users", says("users")).await.text;
    assert!(!listed.contains("Sam") && !listed.contains("telegram"), "{listed}");
    elsewhere.ask(format!("/revoke telegram:{}", STRANGER.id), says("revoke-unknown")).await;
    bot.private(STRANGER).echo("still in").await;
    support.private(STRANGER).ask("and here?", says("pair-code")).await;
}

#[tokio::test]
async fn an_entry_can_name_its_channel_and_doctor_warns_of_one_that_does_not() {
    let (bot, support) = two_channels(&format!("[model]\nallow = ['telegram:{}', 'support:@carol']", BOB.id)).await;
    for (allowed, denied) in [(bot.private(BOB), support.private(BOB)), (support.private(CAROL), bot.private(CAROL))] {
        allowed.echo("hello").await;
        denied.ask("hello", says("model-denied")).await;
    }

    bot.home.configure(&format!("[model]\nallow = [{}, '@carol', 'support:@bob']", BOB.id));
    let report = bot.home.run(&["doctor"]).await.stdout;
    let warning = says("cli-doctor-bare-entry");
    assert_eq!(report.lines().filter(|line| warning.matches(line)).count(), 2, "{report}");
}
