//! The console's files and routes. `clients` drives the page itself.

use std::{fs, path::Path};

use regex::Regex;

use super::*;

const CONSOLE: &str = "/api/v1/console";

#[tokio::test]
async fn every_file_is_served_under_a_strict_policy_and_finds_its_strings() {
    let bot = Bot::start().await;
    let fetch = |path: &str| bot.api().anonymous("GET", path);
    let strings = Answer::to(fetch("/console/strings.json").header("accept-language", "zh")).await.ok();
    assert_eq!((&strings["lang"], &strings["strings"]["send"]), (&json!("zh-CN"), &json!("发送")));
    let lookups = Regex::new(r#"\b(?:t|empty)\("([a-z-]+)"\)"#).unwrap();

    for file in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("src/api/console/assets")).unwrap() {
        let name = file.unwrap().file_name().into_string().unwrap();
        let served =
            Answer::to(fetch(&if name == "index.html" { "/".to_owned() } else { format!("/console/{name}") })).await;
        assert_eq!(served.status, 200, "{name}");
        let policy = served.headers["content-security-policy"].to_str().unwrap();
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"), "{policy}");
        assert!(!served.text.contains("innerHTML") && !served.text.contains("https://"), "{name}");
        for key in lookups.captures_iter(&served.text) {
            assert!(strings["strings"][&key[1]].is_string(), "{name} looks up {}", &key[1]);
        }
    }
}

#[tokio::test]
async fn the_operator_decides_an_approval_in_a_users_chat() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let api = bot.api();
    bot.model.chat(write_file("a.txt")).chat("Written.");
    bot.chat.ask("Write it", "a.txt").await;

    let approval = &api.get(&format!("{CONSOLE}/overview")).await.ok()["approvals"][0];
    let conversation = format!("{CONSOLE}/conversations/{}", text(&approval["conversation"]));
    api.post(&format!("{conversation}/press"), json!({"action": approval["buttons"][0]["action"]})).await.ok();
    bot.chat.expect("Written.").await;
    let details = eventually(&api, &conversation, |answer| answer.json["running"] == false).await.json;
    assert_eq!(column(&details["messages"]["data"], "role"), ["user", "assistant", "tool", "assistant"]);
    assert_eq!((&details["approvals"], &details["session"]), (&json!([]), &Value::Null));
}

#[tokio::test]
async fn the_operator_lets_a_stranger_in() {
    let bot = Bot::start().await;
    let (api, stranger) = (bot.api(), bot.private(STRANGER));
    stranger.ask("hello", anything()).await;

    let pairings = &api.get(&format!("{CONSOLE}/overview")).await.ok()["pairings"];
    assert_eq!(column(pairings, "name"), [STRANGER.name]);
    let path = format!("{CONSOLE}/pairings/{}", text(&pairings[0]["code"]));
    api.post(&path, json!({"approve": true})).await.with_status(204);
    stranger.echo("again").await;
    refused(api.post(&path, json!({"approve": false})).await, 404, "PAIRING_NOT_FOUND");
}

#[tokio::test]
async fn the_operator_retries_a_parked_reply() {
    let bot = Bot::start().await;
    let api = bot.api();
    bot.chat.echo("hello").await;
    park(&bot, "Stuck").await;

    let parked = api.get(&format!("{CONSOLE}/overview")).await.ok()["parked"][0].clone();
    assert_eq!(parked["text"], "Stuck");
    api.post(&format!("{CONSOLE}/parked/retry"), parked.clone()).await.with_status(204);
    bot.chat.expect("Stuck").await;
    refused(api.post(&format!("{CONSOLE}/parked/retry"), parked).await, 404, "REPLY_NOT_FOUND");
}

#[tokio::test]
async fn a_sessions_turns_are_on_its_threads_audit_timeline() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    let session = Session::new(&bot).await;
    session.say("On the record").await;

    let thread = &session.api.get(&format!("{CONSOLE}/conversations/api:{}", session.id)).await.ok()["thread"];
    assert!(column(&session.api.get(&format!("{CONSOLE}/audit")).await.ok()["data"], "id").contains(&text(thread)));
    let records = &session.api.get(&format!("{CONSOLE}/audit/{}", text(thread))).await.ok()["data"];
    assert_eq!((&records[0]["event"], &records[0]["message"]), (&json!("user.turn"), &json!("On the record")));
}
