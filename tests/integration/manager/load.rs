//! More work than can run at once: it waits, and all of it is answered.

use super::*;
use chrono::{TimeDelta, Utc};

async fn open_to_all(settings: &str) -> Bot {
    Bot::prepare(Channel::Telegram, &format!("{settings}\n[channels.telegram]\nallow = ['*']")).await
}

/// Each of `chats` guests sends `count` numbered messages, a second apart, up to now.
fn crowd_writes(bot: &Bot, chats: std::ops::Range<usize>, count: i64) -> Vec<Chat> {
    let chats: Vec<_> = chats.map(|number| bot.private(User::numbered(number))).collect();
    for number in 0..count {
        let post = Post::text(&format!("m{number:03}")).written_at(Utc::now() - TimeDelta::seconds(count - number));
        for chat in &chats {
            chat.say(post.clone());
        }
    }
    chats
}

async fn expect_all_answered_in_order(chats: &[Chat], count: i64) {
    let sent: Vec<_> = (0..count).map(|number| format!("m{number:03}")).collect();
    for chat in chats {
        chat.expect(sent.last().unwrap()).await;
        let replies = chat.finals().join(" ");
        assert_eq!(replies.split_whitespace().filter(|word| *word != "echo:").collect::<Vec<_>>(), sent);
    }
}

fn hold_every_run(bot: &Bot) -> Barrier {
    let barrier = Barrier::new();
    let held = barrier.clone();
    bot.model.otherwise(Purpose::Chat, move |asked| Reply::text(asked.last_user_text()).after(&held));
    barrier
}

/// How many runs have begun, once every message is stored and `least` have.
async fn runs_at_once(bot: &Bot, held: &Barrier, least: usize) -> usize {
    held.reached_by(least).await;
    bot.chat.ask("/status", says("status-idle")).await;
    bot.telegram.confirmed().await;
    runs(bot)
}

#[tokio::test]
async fn a_backlog_after_downtime_is_answered_whole_and_in_order() {
    let mut bot = open_to_all("[limits]\nconcurrent_runs = 5\nqueue = 2").await;
    let (one, many) = (crowd_writes(&bot, 0..1, 300), crowd_writes(&bot, 1..61, 4));
    bot.serve().await;
    expect_all_answered_in_order(&one, 300).await;
    expect_all_answered_in_order(&many, 4).await;
}

#[tokio::test]
async fn runs_beyond_the_limit_wait_their_turn() {
    let mut bot = open_to_all("[limits]\nconcurrent_runs = 5").await;
    let (held, chats) = (hold_every_run(&bot), crowd_writes(&bot, 0..30, 1));
    bot.serve().await;
    assert_eq!(runs_at_once(&bot, &held, 5).await, 5);
    held.release();
    expect_all_answered_in_order(&chats, 1).await;
}

#[tokio::test]
async fn a_goals_continuation_waits_for_a_free_run_too() {
    let bot = Bot::with("[limits]\nconcurrent_runs = 1").await;
    let (bob, judging, bobs_run) = (bot.private(BOB), Barrier::new(), Barrier::new());
    bot.model.chat("Let me think").chat(Reply::text("For Bob").after(&bobs_run)).chat("The Danube is a river.");
    bot.model.judge(verdict("not_yet", "", true).after(&judging)).judge(verdict("met", "Danube is a river", true));
    bot.chat.say("/goal Name a river");
    judging.reached().await;
    bob.say("me too");
    bob.ask("/status", says("status-waiting")).await;

    judging.release();
    assert_eq!(runs_at_once(&bot, &bobs_run, 1).await, 2);
    bobs_run.release();
    bob.expect("For Bob").await;
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_low_soft_limit_on_open_files_is_raised() {
    let bot = open_to_all("").await;
    let (held, chats) = (hold_every_run(&bot), crowd_writes(&bot, 0..70, 1));
    let _server = bot.home.serve_after("ulimit -Sn 64").await;
    held.reached_by(70).await;
    held.release();
    expect_all_answered_in_order(&chats, 1).await;
}

#[tokio::test]
async fn runs_stay_within_a_hard_limit_on_open_files() {
    let bot = open_to_all("").await;
    let (held, chats) = (hold_every_run(&bot), crowd_writes(&bot, 0..30, 1));
    let _server = bot.home.serve_after("ulimit -n 126").await;
    assert_eq!(runs_at_once(&bot, &held, 10).await, 10);
    held.release();
    expect_all_answered_in_order(&chats, 1).await;
}
