//! What was under way goes on.

use super::*;

#[tokio::test]
async fn a_run_finishes_once_before_the_messages_that_waited_and_the_audit_chain_goes_on() {
    let bot = upgraded().await;

    let bob = bot.private(BOB);
    bob.echo("ping").await;
    let texts = bob.finals();
    assert_eq!((texts.len(), &*texts[0]), (3, "The report is done."), "{texts:?}");
    Matcher::from("Then rest").and("And eat").assert(&texts[1]);
    let resumed = &bot.model.asked(Purpose::Chat)[0];
    assert_eq!((resumed.texts("user").len(), resumed.tool_results().len()), (1, 1));
    assert!(call(&bot, &bob, "read_file", json!({"path": "report.txt"})).await.contains("draft"));
    bot.home.run(&["audit", "verify"]).await.success();
    assert_eq!(bot.home.count("unreadable").await, 0);
}

#[tokio::test]
async fn an_approval_and_a_question_are_still_open() {
    let bot = upgraded().await;

    let carol = bot.private(CAROL);
    assert_eq!(carol.count("And hello"), 0);
    bot.model.chat("It is 42.");
    press_old(&bot, &carol, "Approve").await;
    let (answer, held) = (carol.expect("It is 42.").await, carol.expect("And hello").await);
    assert!(answer.id < held.id);
    assert_eq!(last_result(&bot), "42");

    let asked = bot.private(ASKED);
    bot.model.chat("Booked.");
    press_old(&bot, &asked, "Rome").await;
    asked.expect("Booked.").await;
    assert!(last_result(&bot).contains("Rome"));
}

#[tokio::test]
async fn goals_stand_where_they_stood() {
    let bot = first_release().await;

    bot.home.run(&["pair", "list"]).await.success();

    let goals = bot.home.sql("SELECT body FROM goals WHERE is_current = 1 ORDER BY conversation").await;
    let state = |row: &Vec<Value>| serde_json::from_str::<Value>(row[0].as_str().unwrap()).unwrap()["state"].clone();
    let states: Value = goals.iter().map(state).collect();
    assert_eq!(states, json!([{"paused": "requested"}, "checking", {"needs_you": "approval"}]));
}

#[tokio::test]
async fn a_paused_goal_is_restored_and_resumes_unattended_and_an_approved_one_is_met() {
    let bot = upgraded().await;

    let paused = bot.private(PAUSED);
    paused.ask("/restore 1", says("restored")).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "2+3"}))).chat("There are five boats.");
    bot.model.judge(met("There are five boats."));
    paused.ask("/goal resume", says("goal-met").and("five boats")).await;
    assert_eq!(last_result(&bot), "5");

    bot.model.chat("Nine squared is 81.").judge(met("Nine squared is 81."));
    bot.private(GATED).ask("/approve", says("goal-met").and("is 81")).await;
    assert_eq!(last_result(&bot), "81");
}

#[tokio::test]
async fn a_draft_can_be_started() {
    let bot = upgraded().await;

    press_old(&bot, &bot.group(), "Start").await;

    bot.group().expect(says("goal-saved").and("Plan the picnic")).await;
}

#[tokio::test]
async fn an_owed_reply_is_sent_and_a_parked_one_can_be_retried() {
    let bot = upgraded().await;

    bot.private(OWED).expect("This was owed.").await;
    assert!(bot.home.run(&["outbox", "list"]).await.success().contains("This was parked."));
    assert!(bot.private(PARKED).texts().is_empty());
    bot.home.run(&["outbox", "retry"]).await.success();
    bot.private(PARKED).expect("This was parked.").await;
}

#[tokio::test]
async fn what_an_unknown_member_steered_has_no_admins_rights() {
    let bot = upgraded().await;
    assert!(call(&bot, &bot.chat, "list_files", json!({})).await.contains("plan.txt"));

    bot.model.chat(Reply::tool("list_files", json!({}))).chat("Tidied.");
    bot.telegram.group(STEERED_GROUP).ask("/approve", "Tidied.").await;
    assert!(last_result(&bot).contains("Only an admin"));

    assert!(call(&bot, &bot.group(), "list_files", json!({})).await.contains("Only an admin"));
    assert!(bot.model.last(Purpose::Chat).mentions("Answer like a pirate"));
}
