//! `goalpost goals`

use super::the_error;
use crate::support::*;
use unicode_width::UnicodeWidthStr;

const LI: User = User::new(737373, "李雷");

async fn meet(bot: &Bot, chat: &Chat, objective: &str) {
    let criteria = json!([{"met": true, "quote": "All is done."}]);
    bot.model.chat("All is done.").judge(Reply::json(json!({"criteria": criteria, "status": "met", "progress": true})));
    chat.ask(format!("/goal {objective}"), says("goal-met").or(says_zh("goal-met"))).await;
}

async fn objectives(home: &Home, flags: &[&str]) -> Vec<String> {
    let printed = home.run(&[&["goals", "--json"], flags].concat()).await.success();
    let goals = printed.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    goals.map(|goal| goal["objective"].as_str().unwrap().to_owned()).collect()
}

#[tokio::test]
async fn those_of_every_channel_are_filtered_with_a_server_and_without() {
    let mut bot = Bot::prepare(Channel::Telegram, "[goals]\ncontinuations = 0").await;
    bot.home.configure(&bot.discord.settings());
    bot.serve().await;
    bot.discord.connected().await;
    says("cli-goals-none").assert(&bot.home.run(&["goals"]).await.stderr);
    meet(&bot, &bot.discord.private(ADA), "Greet me").await;
    meet(&bot, &bot.chat, "Wave").await;
    let criteria = json!([{"met": false, "reason": "Too short."}]);
    bot.model.judge(Reply::json(json!({"criteria": criteria, "status": "not_yet", "progress": true})));
    bot.private(BOB).ask("/goal Write a book", says("goal-ended-out-of-budget")).await;

    let (bob, handle) = (BOB.id.to_string(), format!("@{}", BOB.username()));
    for (flags, expected) in [
        (&[][..], &["Write a book", "Wave", "Greet me"][..]),
        (&["--limit", "2"], &["Write a book", "Wave"]),
        (&["--state", "met"], &["Wave", "Greet me"]),
        (&["--state", "needs-user"], &[]),
        (&["--person", "telegram:424242"], &["Wave"]),
        (&["--person", "bob", "--state", "stopped"], &["Write a book"]),
        (&["--person", &bob, "--state", "met"], &[]),
        (&["--person", &handle], &["Write a book"]),
    ] {
        assert_eq!(objectives(&bot.home, flags).await, expected, "{flags:?}");
    }
    for (person, expected) in [
        ("Ada", says("cli-goals-several-people").and("telegram:424242").and("discord:")),
        ("Nobody", says("cli-goals-unknown-person")),
    ] {
        expected.assert(&the_error(bot.home.run(&["goals", "--person", person]).await));
    }

    bot.kill().await;
    let newest = bot.home.run(&["goals", "--json", "--limit", "1"]).await;
    says("cli-goals-more").assert(&newest.stderr);
    let newest = newest.json();
    assert_eq!([&newest["state"], &newest["conversation"]], [&json!("out_of_budget"), &json!("telegram:515151")]);
}

#[tokio::test]
async fn peoples_text_stays_on_its_line_and_in_its_column() {
    let bot = Bot::with("[channels.telegram]\nallow = [\"*\"]").await;
    meet(&bot, &bot.private(LI), &format!("向大家问好{}完", "很长".repeat(60))).await;
    let eve = User::new(848484, "Eve\u{1b}[2J\u{202e}");
    meet(&bot, &bot.private(eve), &format!("Wave \u{1b}]0;title\u{7}\ntwice with {}", Model::KEY)).await;

    let mut terminal = bot.home.in_terminal(&["goals"]);
    assert_eq!(terminal.exit_code().await, Some(0));
    let shown = terminal.text();
    assert!(shown.lines().all(|line| line.width() <= 200) && shown.trim_end().ends_with('…'), "{shown}");

    for (language, heading) in [("en", "Goal"), ("zh_CN.UTF-8", "目标")] {
        let printed = bot.home.env("LANG", language).run(&["goals"]).await.success();
        assert!(!printed.contains(['\u{1b}', '\u{7}', '\u{202e}']) && !printed.contains(Model::KEY), "{printed:?}");
        assert!(printed.lines().count() == 3 && printed.ends_with("完\n"), "{printed}");
        let start = |(line, cell): (&str, &str)| line[..line.rfind(cell).unwrap()].width();
        let starts: Vec<_> = printed.lines().zip([heading, "Wave", "向大家"]).map(start).collect();
        assert_eq!(starts, [starts[0]; 3], "{printed}");
    }
}

#[tokio::test]
async fn the_wrong_home_and_filters_that_make_no_sense_are_errors() {
    let home = Home::empty();
    says("cli-no-database").assert(&the_error(home.run(&["goals"]).await));
    for flags in [["goals", "--state", "done"], ["goals", "--limit", "0"]] {
        assert_eq!(home.run(&flags).await.code, Some(2));
    }
}
