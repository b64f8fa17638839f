//! The two ways of sending, and DingTalk's refusals.

use super::*;
use crate::channels::report;
use goalpost::internals::{adapting::TicketUse, sending::SendError::*};

#[tokio::test]
async fn a_goal_from_chat_gets_through_a_question_and_an_approval_in_a_group() {
    let (bot, dingtalk) = start("[tools]\nask = [\"calculator\"]").await;
    let (group, model, working) = (bot.group(), &bot.model, Barrier::new());
    group.ask(Post::mention("I need a trip"), "I need a trip").await;
    model.synthesis(Reply::json(json!({"objective": "Price a trip", "criteria": [], "unclear": false})));
    model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    model.chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    model.chat(Reply::text("It costs 42 euros.").after(&working));
    let met = json!({"criteria": [{"met": true, "quote": "It costs 42 euros"}], "status": "met", "progress": true});
    model.judge(Reply::json(met));

    group.ask(Post::mention("/goal from-chat"), says("goal-saved").and(says("delivery-no-card"))).await;
    let question = group.expect(says("delivery-mention-number").and("Hangzhou")).await;
    group.press(&question, "Hangzhou");
    let approval = group.expect(says("approval-request")).await;
    assert_eq!(approval.mentions, [ADA.id]);
    group.press(&approval, "Approve");
    working.reached().await;
    dingtalk.expire_sessions();
    working.release();
    group.expect("It costs 42 euros.").await;
    group.expect(says("goal-met").and("@Ada")).await;
    assert!(model.last(Purpose::Chat).tool_results().iter().any(|result| result.contains("42")));
}

#[tokio::test]
async fn an_outsiders_reply_that_outlives_its_webhook_comes_with_their_next_message() {
    let ((bot, dingtalk), working) = (start("allow = [\"*\"]").await, Barrier::new());
    bot.model.chat(Reply::text("At last.").after(&working));
    bot.chat.say(as_outsider("take your time"));
    working.reached().await;
    dingtalk.expire_sessions();
    working.release();
    bot.server().logged("a reply is held").await;
    bot.chat.ask(as_outsider("any news"), "any news").await;
    assert_eq!(bot.chat.texts(), ["At last.", "echo: any news"]);
}

#[tokio::test]
async fn a_webhook_is_called_on_our_own_host_whatever_its_event_says() {
    let (bot, dingtalk) = start("allow = [\"*\"]").await;
    let said = bot.chat.say(as_outsider("hello"));
    bot.chat.expect("echo: hello").await;
    let elsewhere = said.events[0]["sessionWebhook"].as_str().unwrap().replace(&dingtalk.wire.url, &dead_url());
    bot.chat.ask(as_outsider("again").field("sessionWebhook", elsewhere), "echo: again").await;
}

#[tokio::test]
async fn with_the_calls_spent_a_reply_takes_the_webhook_or_waits_for_the_next() {
    let ((bot, dingtalk), working) = (start("").await, Barrier::new());
    dingtalk.wire.faults.on(SEND).always().inject(Fault::Answer(DingTalk::error(403, QUOTA)));
    bot.model.chat(Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "report.txt"}))).chat("Here it is.");
    bot.chat.ask("write a report", says("delivery-file-refused")).await;
    bot.chat.expect("Here it is.").await;

    bot.model.chat(Reply::text("At last.").after(&working));
    bot.chat.say("take your time");
    working.reached().await;
    dingtalk.expire_sessions();
    working.release();
    bot.server().logged(says("dingtalk-calls-spent").and("a reply is held")).await;
    bot.chat.echo("any news").await;
    assert_eq!(bot.chat.count("At last."), 1);
}

#[tokio::test]
async fn one_token_serves_until_either_host_refuses_it() {
    let (bot, dingtalk) = start("").await;
    let tokens = || dingtalk.wire.calls_to("oauth2/accessToken").len();
    bot.chat.echo("one").await;
    bot.chat.echo("two").await;
    assert_eq!(tokens(), 1);
    dingtalk.expire_token();
    bot.chat.echo("three").await;
    assert_eq!(tokens(), 2);
    dingtalk.wire.faults.on("media/upload").answer(200, json!({"errcode": 42001, "errmsg": "expired"}));
    assert_eq!(report(&bot, &bot.chat).await.files[0].text(), "all is well");
    assert_eq!((tokens(), dingtalk.wire.calls_to(WEBHOOK).len()), (3, 0));
}

#[tokio::test]
async fn a_picture_is_sent_as_one_and_a_lost_upload_marks_no_repeat() {
    let (bot, dingtalk) = start("").await;
    dingtalk.wire.faults.on("media/upload").lose();
    bot.model.chat(Reply::tool("send_file", json!({"path": "picture-1.jpg"}))).chat("Here it is.");
    bot.chat.say(Post::text("send it back").photo(b"\xFF\xD8\xFF\xE0"));
    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].bytes, b"\xFF\xD8\xFF\xE0");
    assert!(dingtalk.wire.calls_to(SEND).iter().any(|call| call.mentions("sampleImageMsg")));
    assert_eq!(bot.chat.count(says("delivery-possible-repeat")), 0);
}

#[tokio::test]
async fn tables_become_records_and_every_part_keeps_its_markup() {
    let (bot, dingtalk) = start("").await;
    let (table, link) = ("| City | Price |\n|---|---|\n| Oslo | 42 |", "[Go](dtmd://dingtalkclient/sendMessage)");
    bot.model.chat(format!("{table}\n\n{link}\n\n**{}**\n\nThe end.", "长".repeat(6000)).as_str());
    bot.chat.ask("compare", "The end.").await;
    let texts = bot.chat.texts();
    assert!(texts[0].contains("Oslo") && !texts[0].contains(['|', '`']) && !texts[0].contains("](dtmd"), "{texts:?}");
    assert!(texts.iter().filter(|text| text.contains("**长")).count() >= 2);
    assert!(dingtalk.wire.refusals.all().is_empty());
}

#[tokio::test]
async fn each_refusal_is_sorted() {
    let (channel, dingtalk) = adapter("").await;
    let address = address_of(&dingtalk.private(ADA));
    let error = DingTalk::error;
    let listed = |list: &str| Canned::new(200, json!({"processQueryKey": "k", list: [ADA.id.to_string()]}));
    type Check = fn(&SendError) -> bool;
    let cases: [(Canned, Check); 13] = [
        (error(400, "send.too.fast"), |it| matches!(it, RateLimited(_))),
        (listed("flowControlledStaffIdList"), |it| matches!(it, RateLimited(_))),
        (listed("invalidStaffIdList"), |it| matches!(it, Refused(_))),
        (listed("filteredStaffIdList"), |it| matches!(it, Refused(_))),
        (error(400, "robot.oto.notExist"), |it| matches!(it, Refused(_))),
        (error(400, "invalidParameter.msgParam.tooLong"), |it| matches!(it, TooLong)),
        (error(400, "contain.unsafe.url"), |it| matches!(it, LinksRefused)),
        (error(400, "contain.notAllowed.text"), |it| matches!(it, Filtered(_))),
        (error(400, "conversation.org.notMatch"), |it| matches!(it, AwaitsMessage)),
        (error(400, "unknown.send.result"), |it| matches!(it, Unknown(_))),
        (error(500, "system.error"), |it| matches!(it, Unknown(_))),
        (error(403, QUOTA), |it| matches!(it, Suspended(_))),
        (error(403, "Forbidden.AccessDenied.IpNotInWhiteList"), |it| matches!(it, Suspended(_))),
    ];
    for (refusal, is_right) in cases {
        dingtalk.wire.faults.on(SEND).inject(Fault::Answer(refusal.clone()));
        let error = channel.send(&address, &outgoing("hello")).await.unwrap_err();
        assert!(is_right(&error), "{refusal:?} gave {error:?}");
    }

    let ticket = TicketUse { value: "/robot/sendBySession?session=1".to_owned(), number: 1 };
    let (outsider, post) = (Address { chat: ChatId::new("~a"), ..address }, outgoing("hello"));
    let post = Outgoing { ticket: Some(ticket), ..post };
    let cases: [(Value, Check); 5] = [
        (json!({"errcode": 300_001}), |it| matches!(it, TicketSpent)),
        (json!({"errcode": 410_100}), |it| matches!(it, RateLimited(_))),
        (json!({"errcode": 430_102}), |it| matches!(it, Filtered(_))),
        (json!({"errcode": 400_102}), |it| matches!(it, Refused(_))),
        (json!("<html>Welcome</html>"), |it| matches!(it, Unknown(_))),
    ];
    for (refusal, is_right) in cases {
        dingtalk.wire.faults.on(WEBHOOK).answer(200, refusal.clone());
        let error = channel.send(&outsider, &post).await.unwrap_err();
        assert!(is_right(&error), "{refusal} gave {error:?}");
    }
}

#[tokio::test]
async fn a_probe_is_answered_and_shows_nothing() {
    let (channel, dingtalk) = adapter("").await;
    let chat = dingtalk.private(ADA);
    assert!(matches!(channel.send(&address_of(&chat), &outgoing("")).await, Err(Refused(_))));
    assert_eq!((dingtalk.wire.calls_to(SEND).len(), chat.messages().len()), (1, 0));
}
