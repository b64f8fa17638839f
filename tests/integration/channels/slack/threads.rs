//! Channels and their threads.

use super::*;
use crate::{
    channels::{runs, times_heard},
    support::slack::ts,
};

#[tokio::test]
async fn a_mention_runs_once_in_a_thread_that_needs_no_more_mentions() {
    let (mut bot, slack) = start("").await;
    let thread = open_thread(&bot, &slack, "the word is maple").await;
    bot.restart().await;
    thread.by(BOB).echo("what is it").await;
    assert_eq!((runs(&bot), bot.group().messages().len()), (2, 0));
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
    open_thread(&bot, &slack, "another matter").await;
    assert_eq!(times_heard(&bot, "maple"), 0);
}

#[tokio::test]
async fn a_command_is_answered_where_it_was_typed() {
    let (bot, slack) = start("").await;
    bot.group().ask(Post::mention("!status"), says("status-idle")).await;
    let (thread, thinking) = (open_thread(&bot, &slack, "hello").await, Barrier::new());
    bot.model.chat(Reply::text("Late.").after(&thinking));
    thread.say("take your time");
    thinking.reached().await;
    thread.ask("!stop", says("stopped")).await;
}

#[tokio::test]
async fn anothers_thread_needs_a_mention_and_its_subject_is_known() {
    let (bot, slack) = start("").await;
    let group = bot.group();
    let blocks = json!([{"type": "section", "text": {"type": "mrkdwn", "text": "disk &gt; 95% on db1"}}]);
    let alert = group.by(User::new(777, "Monitor").bot()).say(Post::text("Alert").field("blocks", blocks));
    let thread = slack.thread(&group, alert.id);
    let remark = thread.by(BOB).say("not again");
    thread.edit(&remark, "<@U100> not again");
    thread.ask(Post::mention("look into it"), "look into it").await;
    assert!(bot.model.last(Purpose::Chat).mentions("disk > 95% on db1"));
    thread.by(BOB).say("good luck");
    thread.ask(Post::mention("ping"), "ping").await;
    assert_eq!((runs(&bot), times_heard(&bot, "not again"), times_heard(&bot, "good luck")), (2, 0, 0));
    assert_eq!(slack.called("conversations.replies").await.text("ts"), Some(ts(alert.id).as_str()));
}

#[tokio::test]
async fn the_bot_greets_a_channel_that_it_is_added_to() {
    let (bot, slack) = start("").await;
    slack.invite(&bot.group());
    bot.group().expect(says("slack-address-in-threads").and("C400")).await;
}

#[tokio::test]
async fn a_goal_is_made_of_a_channels_discussion() {
    let (bot, slack) = start("").await;
    let group = bot.group();
    group.by(CAROL).say("nobody keeps this");
    group.ask("!listen on", says("listen-on")).await;
    assert!(slack.calls_to("users.info").iter().all(|call| !call.mentions("U626262")));
    group.by(CAROL).say("we need a venue");
    bot.model.synthesis(Reply::json(json!({"objective": "Find a venue", "criteria": [], "unclear": false})));
    group.ask("!goal from-chat", says("goal-saved")).await;
    let asked = bot.model.last(Purpose::Synthesis);
    assert!(asked.mentions("Carol") && asked.mentions("we need a venue") && !asked.mentions("nobody keeps this"));
}

#[tokio::test]
async fn a_goal_in_a_thread_has_its_card_its_approval_and_its_question() {
    let (bot, slack) = start("[tools]\nask = [\"calculator\"]").await;
    let thread = open_thread(&bot, &slack, "plan a trip").await;
    let met = json!({"criteria": [{"met": true, "quote": "Oslo costs 42"}], "status": "met", "progress": true});
    bot.model
        .synthesis(Reply::json(json!({"objective": "Price a trip", "criteria": [], "unclear": false})))
        .chat(Reply::tool("calculator", json!({"expression": "6*7"})))
        .chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})))
        .chat("Oslo costs 42.")
        .judge(Reply::json(met));
    thread.ask("!goal from-chat", says("goal-saved").and("Price a trip")).await;
    let card = thread.expect_where(|sent| sent.pinned).await;

    let offers = |sent: &Sent, label: &str| sent.buttons.iter().any(|button| button.label.contains(label));
    let approval = thread.expect_where(|sent| offers(sent, "Approve")).await;
    assert_eq!(approval.mentions, [ADA.id]);
    thread.by(STRANGER).press(&approval, "Approve");
    assert!(thread.expect(says("not-allowed")).await.ephemeral);
    let press = thread.press(&approval, "Approve");
    thread.redeliver(&press);
    thread.changed(&approval, |sent| sent.buttons.is_empty()).await;
    thread.press(&thread.expect_where(|sent| offers(sent, "Hangzhou")).await, "Oslo");

    thread.expect(says("goal-met")).await;
    thread.changed(&card, |sent| !sent.pinned && !sent.edits.is_empty()).await;
    assert!(bot.model.last(Purpose::Chat).tool_results()[0].contains("42"));
    assert!(slack.refusals.all().is_empty() && bot.group().messages().is_empty());
}

#[tokio::test]
async fn a_stranger_is_let_in_by_an_admins_button() {
    let (bot, _) = start("").await;
    bot.chat.echo("hello").await;
    let stranger = bot.private(STRANGER);
    stranger.ask("may I", says("pair-code")).await;
    bot.chat.press(&bot.chat.expect(says("pair-request").and("Sam")).await, "Let in");
    stranger.expect(says("pair-welcome")).await;
}
