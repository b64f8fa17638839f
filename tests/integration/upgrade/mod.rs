//! Databases that the first release wrote. tests/fixtures/first_release/record.py says what is in them.

mod damage;
mod procedure;
mod talk;
mod work;

use regex::{Captures, Regex};

use crate::support::*;

/// Each is named for what its private chat was in the middle of.
const ASKED: User = User::numbered(1);
const PAUSED: User = User::numbered(2);
const JUDGED: User = User::numbered(3);
const GATED: User = User::numbered(4);
const PARKED: User = User::numbered(5);
const OWED: User = User::numbered(6);
const PAIRED: User = User::new(808080, "Pia");
/// Where Bob has answered a question of Ada's run.
const STEERED_GROUP: i64 = -1009901;

fn dump(home: &Home) -> &'static str {
    if home.is_postgres() {
        include_str!("../../fixtures/first_release/postgres.sql")
    } else {
        include_str!("../../fixtures/first_release/sqlite.sql")
    }
}

/// The rest of the dump's line that begins with `start`.
fn noted(home: &Home, start: &str) -> &'static str {
    dump(home).lines().find_map(|line| line.strip_prefix(start)).unwrap()
}

fn now() -> i64 {
    chrono::Utc::now().timestamp_millis()
}

/// The old settings and the old database, as if its server had been killed a minute ago. Nothing has opened it yet.
async fn first_release() -> Bot {
    let bot = Bot::prepare(Channel::Telegram, include_str!("../../fixtures/first_release/goalpost.toml")).await;
    bot.home.env("TELEGRAM_URL", &bot.telegram.url).env("MODEL_URL", &bot.model.base_url());
    for user in [ASKED, PAUSED, JUDGED, GATED, PARKED, OWED, PAIRED, STRANGER] {
        bot.private(user);
    }
    let age = now() - 60_000 - noted(&bot.home, "-- Written by record.py at ").parse::<i64>().unwrap();
    let times = Regex::new(r"\b[0-9]{13}\b").unwrap();
    let later = |time: &Captures| (time[0].parse::<i64>().unwrap() + age).to_string();
    // The audit record is hashed, and nothing in it expires.
    let is_audit = |line: &str| line.starts_with("INSERT INTO audit ") || line.starts_with("INSERT INTO \"audit\" ");
    let shift = |line: &str| if is_audit(line) { line.to_owned() } else { times.replace_all(line, later).into_owned() };
    if !bot.home.is_postgres() {
        bot.home.write("goalpost.db", "");
        bot.home.sql("PRAGMA journal_mode = WAL").await;
    }
    bot.home.sql(&dump(&bot.home).lines().map(shift).collect::<Vec<_>>().join("\n")).await;
    bot
}

/// Starts today's version, and waits for the work that goes on by itself.
async fn take_over(bot: &mut Bot) {
    bot.model.chat("The report is done.").judge(met("A ripe mango."));
    bot.serve().await;
    bot.private(BOB).expect(Matcher::from("echo:").and("And eat")).await;
    bot.private(JUDGED).expect(says("goal-met")).await;
}

async fn upgraded() -> Bot {
    let mut bot = first_release().await;
    take_over(&mut bot).await;
    bot
}

fn met(quote: &str) -> Reply {
    Reply::json(json!({"criteria": [{"number": 1, "met": true, "quote": quote}], "status": "met"}))
}

/// Presses a button that the first release sent. The stand-in never saw its message, so another carries it.
async fn press_old(bot: &Bot, chat: &Chat, label: &str) {
    let carrier = chat.ask("/status", says("status-model")).await;
    chat.press_data(&carrier, noted(&bot.home, &format!("-- Button {} {label}: ", chat.place.chat)));
}

fn last_result(bot: &Bot) -> String {
    bot.model.last(Purpose::Chat).tool_results().pop().unwrap().to_owned()
}

/// Has the agent call a tool without anyone's approval, and gives the result.
async fn call(bot: &Bot, chat: &Chat, tool: &str, arguments: Value) -> String {
    bot.model.chat(Reply::tool(tool, arguments)).chat("Called.");
    let request = if chat.place.chat < 0 { Post::mention("Call it") } else { Post::text("Call it") };
    chat.ask(request, "Called.").await;
    last_result(bot)
}
