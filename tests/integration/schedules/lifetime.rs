//! What becomes of schedules when rights, chats and data change.

use super::*;

async fn reload(bot: &Bot, settings: &str) {
    bot.home.configure(settings);
    bot.home.run(&["reload"]).await.success();
}

async fn until_none(home: &Home, rows: &str) {
    in_time(async { while home.count(rows).await > 0 {} }, || format!("{rows} to go")).await;
}

#[tokio::test]
async fn a_run_has_the_rights_that_its_owner_has_at_that_moment() {
    let bot = Bot::start().await;
    let bob = bot.private(BOB);
    let path = add(&bot, &bob, "every 24h count the stock").await;
    reload(&bot, &format!("[gateway]\nallow = [{}]", CAROL.id)).await;
    make_due(&bot, &path).await;
    says("scheduled-gateway-denied").assert(ended(&bot, &path, "failed").await["last_error"].as_str().unwrap());

    reload(&bot, &format!("[channels.telegram]\nallow = [{}]", CAROL.id)).await;
    make_due(&bot, &path).await;
    bob.expect(says("schedule-owner-gone")).await;
    let refusal = bot.api().post(&format!("{path}/resume"), json!({})).await.with_status(409);
    assert_eq!((&refusal["detail"]["error"], runs(&bot)), (&json!("SCHEDULE_NOT_ALLOWED"), 0));
}

#[tokio::test]
async fn forget_takes_the_schedules_and_all_that_their_runs_have_said() {
    let bot = Bot::start().await;
    for task in ["maple", "maple syrup"] {
        let path = add(&bot, &bot.chat, &format!("every 24h {task}")).await;
        make_due(&bot, &path).await;
        bot.chat.expect(format!("echo: {task}")).await;
    }
    bot.chat.ask("/schedules delete 1", says("schedule-deleted")).await;
    bot.chat.ask("/forget", says("forget-ask")).await;
    bot.chat.ask("/forget confirm", says("forgotten")).await;
    for rows in [
        "schedules",
        "run_conversations",
        "messages",
        "events WHERE body LIKE '%maple%'",
        "conversations WHERE state LIKE '%maple%'",
    ] {
        until_none(&bot.home, rows).await;
    }
}

#[tokio::test]
async fn expiry_takes_transcripts_and_ended_schedules_and_leaves_the_others() {
    let bot = Bot::with("[storage]\nkeep_transcripts = '1s'\nkeep_events = '1s'").await;
    let path = add(&bot, &bot.chat, "every 24h count the stock").await;
    bot.chat.echo("hello").await;
    bot.chat.ask("/schedule in 1s say maple", "echo: say maple").await;
    until_none(&bot.home, "schedules WHERE state = 'ended'").await;
    until_none(&bot.home, "messages").await;
    make_due(&bot, &path).await;
    bot.chat.expect("echo: count the stock").await;
}

#[tokio::test]
async fn a_schedule_follows_its_group_to_a_new_id() {
    let bot = Bot::start().await;
    bot.group().ask(Post::mention("/schedule every 24h count the stock"), says("schedule-saved")).await;
    let (path, moved) = (newest(&bot).await, bot.telegram.migrate(&bot.group(), -1009911, true));
    moved.ask(Post::mention("/schedules"), "1. count the stock").await;
    make_due(&bot, &path).await;
    moved.expect("echo: count the stock").await;
}

#[tokio::test]
async fn one_that_cannot_be_read_is_set_aside_and_stops_no_other() {
    let bot = Bot::start().await;
    let broken = add(&bot, &bot.chat, "every 24h remind me to eat").await;
    let sound = add(&bot, &bot.chat, "every 24h remind me to drink").await;
    set(&bot, &broken, "due = 1, body = '{'").await;
    make_due(&bot, &sound).await;
    bot.chat.expect(says("schedule-reminder").and("drink")).await;
    until_none(&bot.home, "schedules WHERE due = 1").await;
    assert_eq!(bot.home.count("unreadable WHERE kind = 'schedule'").await, 1);
}

#[tokio::test]
async fn each_change_is_audited_with_whoever_made_it_and_without_the_task() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    let path = add(&bot, &bot.chat, "every 24h remind me of maple").await;
    for action in ["pause", "pause", "resume"] {
        bot.api().post(&format!("{path}/{action}"), json!({})).await.ok();
    }
    bot.chat.ask("/schedules delete 1", says("schedule-deleted")).await;

    let shown = bot.home.run(&["audit", "show", "access", "--json"]).await.success();
    let records: Vec<Value> = shown.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    let ada = format!("telegram:{}", ADA.id);
    let changes: Vec<_> =
        records.iter().map(|it| (it["change"].as_str().unwrap(), it["actor"] == ada.as_str())).collect();
    assert_eq!(changes, [("made", true), ("paused", false), ("resumed", false), ("deleted", true)]);
    assert!(path.ends_with(records[0]["schedule_id"].as_str().unwrap()) && !shown.contains("maple"), "{shown}");
}

#[tokio::test]
async fn a_run_works_in_its_project_only_while_its_owner_is_on_the_list() {
    let folder = tempfile::tempdir().unwrap();
    let project =
        |allowed: User| format!("[projects.site]\npath = '{}'\nallow = [{}]", folder.path().display(), allowed.id);
    let bot = Bot::with(&project(BOB)).await;
    let bob = bot.private(BOB);
    bob.ask("/project site", says("project-entered")).await;
    let path = add(&bot, &bob, "every 24h count the stock").await;
    bob.ask("/new", says("new-thread")).await;
    make_due(&bot, &path).await;
    ended(&bot, &path, "succeeded").await;
    assert!(bot.model.last(Purpose::Chat).system.contains("the project site"));

    reload(&bot, &project(CAROL)).await;
    make_due(&bot, &path).await;
    bob.expect(says("scheduled-project-denied")).await;
    ended(&bot, &path, "failed").await;
    assert_eq!(runs(&bot), 1);
}
