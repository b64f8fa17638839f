//! Replies within QQ's limits, and those that outlive them.

use super::*;

const HELD: &str = "a reply is held until someone writes";

/// How each attempt to send `text` was routed.
fn routes(qq: &Qq, text: &str) -> Vec<&'static str> {
    let route = |body: &Value| ["msg_id", "event_id", "is_wakeup"].into_iter().find(|field| !body[*field].is_null());
    attempts(qq, text).iter().map(|body| route(body).unwrap_or("unprompted")).collect()
}

#[tokio::test]
async fn the_longest_answer_fits_the_replies_to_one_message() {
    let (bot, qq) = start("").await;
    bot.model.chat(Reply::text(&"word ".repeat(2000)));
    bot.chat.say("go on at length");
    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].name, "answer.md");
    let numbers: Vec<i64> = qq.calls_to(Qq::SEND).iter().map(|call| call.int("msg_seq").unwrap()).collect();
    assert!(numbers.len() == 4 && numbers.is_sorted() && qq.refusals.all().is_empty(), "{numbers:?}");
}

#[tokio::test]
async fn a_reply_whose_response_was_lost_shows_once() {
    let (bot, qq) = start("").await;
    qq.faults.on(Qq::SEND).lose();
    bot.chat.say("first");
    qq.refusals.wait_for(|refusal| refusal.body.contains("40054005")).await;
    bot.chat.echo("second").await;
    assert_eq!(bot.chat.texts(), ["echo: first", "echo: second"]);
    assert_eq!(attempts(&qq, "first").len(), 2);
}

#[tokio::test]
async fn a_redelivery_from_the_same_second_costs_no_reply() {
    let (bot, _qq) = start("").await;
    let now = chrono::Utc::now();
    let first = bot.chat.say(Post::text("first").written_at(now));
    bot.chat.expect("echo: first").await;
    let thinking = Barrier::new();
    bot.model.chat(Reply::text("Done.").after(&thinking));
    bot.chat.say(Post::text("second").written_at(now));
    thinking.reached().await;
    bot.chat.redeliver(&first);
    // It is the session's fourth event, after READY and the two messages.
    let heard = async { while bot.home.count("heard WHERE message LIKE '%\"seq\":4}'").await == 0 {} };
    in_time(heard, || "the redelivery".to_owned()).await;
    thinking.release();
    bot.chat.expect("Done.").await;
}

#[tokio::test]
async fn a_ticket_outlives_a_restart() {
    let (mut bot, qq) = start("").await;
    let _thinking = slow_answer(&bot, &bot.chat, "Never.").await;
    bot.model.chat("Done.");
    bot.restart().await;
    bot.chat.expect("Done.").await;
    assert_eq!(routes(&qq, "Done."), ["msg_id"]);
}

#[tokio::test]
async fn a_late_answer_goes_unprompted_then_as_a_wake_up_then_with_the_next_message() {
    let (bot, qq) = start("").await;
    for (answer, expected) in [
        ("One.", &["msg_id", "unprompted"][..]),
        ("Two.", &["msg_id", "unprompted", "is_wakeup"]),
        ("Three.", &["msg_id", "unprompted", "is_wakeup", "msg_id"]),
    ] {
        let thinking = slow_answer(&bot, &bot.chat, answer).await;
        qq.expire_tickets();
        thinking.release();
        if answer == "Three." {
            bot.server().logged(HELD).await;
            bot.chat.echo("any news").await;
        }
        bot.chat.expect(answer).await;
        assert_eq!(routes(&qq, answer), expected);
        qq.forbid_unprompted(&bot.chat);
    }
    assert_eq!(bot.chat.texts(), ["One.", "Two.", "Three.", "echo: any news"]);
}

#[tokio::test]
async fn a_file_that_waits_for_a_groups_next_mention_is_uploaded_once() {
    let (bot, qq) = start("").await;
    let group = bot.group();
    qq.forbid_unprompted(&group);
    qq.faults.on(Qq::SEND).containing("file_info").answer(400, Qq::error(40_034_005));
    bot.model.chat(Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "report.txt"}))).chat("Here it is.");
    group.say(Post::mention("write a report"));
    bot.server().logged(HELD).await;
    group.say(Post::mention("any news"));
    assert_eq!(group.expect_where(|sent| !sent.files.is_empty()).await.files[0].text(), "all is well");
    assert_eq!(routes(&qq, "file_info"), ["msg_id", "unprompted", "msg_id"]);
    assert_eq!(qq.calls_to("upload_prepare").len(), 1);
}

/// Has the model call a tool once it is too late to reply in the group, so that what this asks of Ada is held.
async fn hold_request(bot: &Bot, qq: &Qq, call: Reply) -> Chat {
    let (group, thinking) = (bot.group(), Barrier::new());
    qq.forbid_unprompted(&group);
    bot.model.chat(call.after(&thinking));
    group.say(Post::mention("take your time"));
    thinking.reached().await;
    qq.expire_tickets();
    thinking.release();
    bot.server().logged(HELD).await;
    group
}

#[tokio::test]
async fn a_held_approvals_time_runs_only_once_it_has_been_shown() {
    let (bot, qq) = start("[agent]\napproval_timeout = '3s'\n[tools]\nask = ['calculator']").await;
    let group = hold_request(&bot, &qq, Reply::tool("calculator", json!({"expression": "2 * 40"}))).await;
    outlast_expiry(&bot.home).await;

    let shown_at = chrono::Utc::now().timestamp_millis();
    group.say(Post::mention("any news"));
    group.expect(says("approval-request")).await;
    group.expect(says("approval-expired")).await;
    assert!(expiry_of_approval(&bot.home).await >= shown_at + 3000);
}

#[tokio::test]
async fn the_message_that_sets_a_held_question_free_does_not_answer_it() {
    let (bot, qq) = start("").await;
    let call = Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]}));
    let group = hold_request(&bot, &qq, call).await;
    // The question is tried again while the message is still being stored.
    bot.home.break_table("inbox", "id LIKE '%'").await;
    group.say(Post::mention("any news"));
    bot.server().logged("A message could not be stored").await;
    bot.home.sql("UPDATE outbox SET due = 0").await;
    in_time(async { while bot.home.count("outbox WHERE due = 0").await > 0 {} }, || "another try".to_owned()).await;
    assert_eq!(group.count("Which city?"), 0);
    bot.home.mend_table("inbox").await;
    group.expect(Matcher::from("echo:").and("any news")).await;
    group.expect("Which city?").await;

    bot.model.chat("Booked.");
    group.ask(Post::mention("Bergen"), "Booked.").await;
    let results = bot.model.last(Purpose::Chat).tool_results().join(" ");
    assert!(results.contains("Bergen") && !results.contains("any news"), "{results}");
}

#[tokio::test]
async fn a_goal_goes_from_the_chat_to_its_end_with_an_approval_and_a_question() {
    let (bot, qq) = start("[tools]\nask = ['calculator']").await;
    qq.hide_discussion();
    let group = bot.group();
    group.ask(Post::mention("We need a ferry for two"), "a ferry for two").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Book the ferry", "criteria": [], "unclear": false})));
    bot.model.chat(Reply::tool("calculator", json!({"expression": "2 * 40"})));
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})));
    let criteria = json!([{"number": 1, "met": true, "quote": "Booked to Oslo."}]);
    bot.model.chat("Booked to Oslo.");
    bot.model.judge(Reply::json(json!({"criteria": criteria, "status": "met", "progress": true})));

    group.ask(Post::mention("/goal from-chat"), says("goal-saved").and(says("qq-long-work-in-group"))).await;
    let approval = group.expect(says("approval-request")).await;
    assert_eq!(approval.mentions, [ADA.id]);
    group.press(&approval, "Approve");
    group.press(&group.expect("Which city?").await, "Oslo");
    group.expect(says("goal-met")).await;
    group.expect("Booked to Oslo.").await;
    assert_eq!(routes(&qq, "Which city?")[0], "event_id");
    assert!(qq.refusals.all().is_empty());
}
