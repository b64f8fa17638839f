//! Real clients, from tests/clients. `GOALPOST_TEST_PYTHON` names a Python that has tests/requirements.txt.

use std::{env, path::Path, time::Duration};

use tokio::{process::Command, time::timeout};

use super::*;

const DEADLINE: Duration = Duration::from_secs(300);

async fn run(script: &str, bot: &Bot) {
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients").join(script));
    command.args([bot.server().url.as_str(), Api::TOKEN]).kill_on_drop(true);
    let output = timeout(DEADLINE, command.output()).await.expect("the script ends in time").unwrap();
    assert!(output.status.success(), "{script} failed:\n{}", String::from_utf8_lossy(&output.stderr));
}

#[tokio::test]
#[ignore = "needs Python"]
async fn clients_the_official_openai_library_works() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |prompt| match prompt.last_user_text() {
        "fail" => Reply::error(400, "no"),
        _ => Reply::deltas(&["You ", "said: ", &prompt.texts("user").join(", ")]),
    });

    run("openai_client.py", &bot).await;
    // Once whole and once streamed: the library has not retried by itself.
    assert_eq!(bot.model.prompts.matching(|prompt| prompt.last_user_text() == "fail").len(), 2);
}

#[tokio::test]
#[ignore = "needs Python and Chromium"]
async fn clients_the_console_works_in_chromium() {
    let bot = Bot::with(&format!("{ASKS_BEFORE_WRITING}\n[audit]\nenabled = true")).await;
    let (bob, stranger) = (bot.private(BOB), bot.private(STRANGER));
    leave_a_goal_half_met(&bot).await;
    park(&bot, "The nightly export has finished.").await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "release-notes.md", "content": "# 2.4\nFaster sync."})));
    bob.ask("Draft the release notes for 2.4", "release-notes.md").await;
    stranger.ask("hello", anything()).await;
    bot.model.chat("The notes are saved.");

    run("console.py", &bot).await;
    bob.expect("The notes are saved.").await;
    bot.chat.expect("The nightly export has finished.").await;
    stranger.echo("let in").await;
}

async fn leave_a_goal_half_met(bot: &Bot) {
    bot.model.chat("Noted: Oslo, by train, 2,400 kr at most. When do you want to go?");
    bot.chat.ask("Plan a weekend in Oslo for two, by train, under 2,400 kr", "want to go?").await;
    let criteria = ["The trip is by train", "It costs under 2,400 kr", "A date is chosen"];
    bot.model.synthesis(Reply::json(json!({
        "objective": "Plan a weekend in Oslo for two, by train, for under 2,400 kr",
        "criteria": criteria.map(|text| json!({"text": text, "action": false})),
    })));
    bot.model.chat(Reply::tool("calculator", json!({"expression": "2*349 + 2*790"})));
    bot.model
        .chat("Take the 08:10 train from Gothenburg. With two nights, it comes to 2,278 kr. Which weekend suits you?");
    bot.model.judge(Reply::json(json!({"status": "needs_user", "progress": true, "criteria": [
        {"number": 1, "met": true, "quote": "Take the 08:10 train from Gothenburg"},
        {"number": 2, "met": true, "quote": "it comes to 2,278 kr"},
        {"number": 3, "met": false},
    ]})));
    bot.chat.say("/goal from-chat");
    let conversation = format!("/api/v1/console/conversations/telegram:{}", ADA.id);
    eventually(&bot.api(), &conversation, |answer| answer.json["goal"]["state"] == "needs_user").await;
}
