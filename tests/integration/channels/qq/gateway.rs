//! Sessions: confirming, resuming, and the token.

use super::*;

const IDENTIFY: u8 = 2;
const RESUME: u8 = 6;

#[tokio::test]
async fn a_routine_close_is_resumed_and_loses_nothing() {
    let (bot, qq) = start("").await;
    qq.close(4009);
    bot.chat.echo("in the gap").await;
    qq.signal(7);
    qq.listening(2).await;
    bot.chat.echo("afterwards").await;
    assert_eq!((frames(&qq, IDENTIFY).len(), frames(&qq, RESUME).len(), runs(&bot)), (1, 2, 2));
    assert_eq!(qq.calls_to("gateway/bot").len(), 1);
}

#[tokio::test]
async fn what_was_heard_and_not_stored_comes_again_after_a_crash() {
    let (mut bot, qq) = start("").await;
    bot.chat.echo("before").await;
    qq.frames.wait_for(|frame| frame["op"] == 1 && frame["d"] == 2).await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away").await;
    let said = bot.chat.say("unstored");
    bot.server().logged(says("channel-store-failed")).await;
    qq.frames.wait_for_count(frames(&qq, 1).len() + 1, |frame| frame["op"] == 1).await;
    bot.kill().await;
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox").await;
    bot.private(BOB).say("while it was down");
    bot.serve().await;
    bot.chat.expect("echo: unstored").await;
    bot.private(BOB).expect("echo: while it was down").await;
    assert_eq!(frames(&qq, RESUME)[0]["d"]["seq"], 2);
    assert_eq!(attempts(&qq, "unstored")[0]["msg_id"], said.events[0]["d"]["id"]);
}

#[tokio::test]
async fn a_session_that_cannot_be_resumed_is_replaced() {
    for (refusal, resumes) in [(None, 1), (Some(4006), 1), (Some(4009), 3)] {
        let (bot, qq) = start("").await;
        match refusal {
            Some(code) => qq.refuse_resume(code),
            None => qq.outlast_downtime(),
        }
        qq.close(1006);
        qq.listening(1).await;
        bot.server().logged(says("qq-session-lost")).await;
        bot.chat.echo("hello").await;
        assert_eq!((frames(&qq, IDENTIFY).len(), frames(&qq, RESUME).len()), (2, resumes), "{refusal:?}");
    }
}

#[tokio::test]
async fn a_lasting_refusal_of_the_session_names_its_fix() {
    for (code, key) in [(4014, "qq-needs-intent"), (4914, "qq-offline"), (4010, "qq-refused-session")] {
        let (bot, qq) = prepare("").await;
        qq.refuse_identify(code);
        bot.home.spawn(&["serve"]).logged(says(key)).await;
    }
}

#[tokio::test]
async fn nothing_is_sent_while_the_socket_is_down() {
    let (bot, qq) = start("").await;
    let thinking = slow_answer(&bot, &bot.chat, "Done.").await;
    let renewal = qq.faults.on("getAppAccessToken").hold_before();
    qq.revoke_token();
    qq.close(4004);
    renewal.reached().await;
    thinking.release();
    bot.server().logged("the socket to QQ is down").await;
    assert!(qq.calls_to(Qq::SEND).is_empty());
    renewal.release();
    bot.chat.expect(exactly("Done.")).await;
}

#[tokio::test]
async fn a_refused_token_is_renewed_though_one_renewal_fails() {
    let (bot, qq) = start("").await;
    bot.chat.echo("before").await;
    qq.revoke_token();
    qq.faults.on("getAppAccessToken").inject(Fault::Disconnect);
    assert_eq!(bot.chat.echo("afterwards").await.text, "echo: afterwards");
    assert_eq!(qq.calls_to("getAppAccessToken").len(), 3);
    assert!(!bot.server().log().contains("qq-access-token"));
}

#[tokio::test]
async fn a_socket_at_another_host_gets_no_token() {
    let (bot, qq) = prepare("").await;
    // The stand-in itself, under a name that `api_url` does not have.
    let url = format!("ws://localhost:{}/websocket", qq.address.port());
    qq.faults.on("gateway/bot").always().answer(200, json!({"url": url}));
    bot.home.spawn(&["serve"]).logged(says("qq-foreign-socket")).await;
    assert!(qq.frames.all().is_empty());
}

#[tokio::test]
async fn a_press_is_confirmed_in_time_and_kept_while_the_store_fails() {
    let (bot, qq) = start("").await;
    let asked = crate::channels::question(&bot, &bot.chat).await;
    bot.home.sql("ALTER TABLE inbox RENAME TO inbox_away").await;
    bot.model.chat("Booked.");
    bot.chat.press(&asked, "Oslo");
    assert_eq!(qq.called("PUT /interactions/*").await.body, json!({"code": 0}));
    assert_eq!(qq.unconfirmed_events(), Some(1));
    bot.home.sql("ALTER TABLE inbox_away RENAME TO inbox").await;
    bot.chat.expect("Booked.").await;
}
