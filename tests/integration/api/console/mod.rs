//! The console's files and routes. `browser` drives the page itself.

mod browser;
mod conversations;
mod goals;
mod grants;
mod markdown;
mod overview;
mod people;
mod search;
mod uploads;

use std::path::Path;

use regex::Regex;

use super::*;

const CONSOLE: &str = "/api/v1/console";

async fn get(bot: &Bot, route: &str) -> Value {
    bot.api().get(&format!("{CONSOLE}/{route}")).await.ok()
}

async fn get_in_chinese(bot: &Bot, route: &str) -> Value {
    Answer::to(bot.api().request("GET", &format!("{CONSOLE}/{route}")).header("accept-language", "zh")).await.ok()
}

/// A person's id, which is also that of their private chat.
fn id_of(user: User) -> String {
    format!("telegram:{}", user.id)
}

/// Over all days, since a test may run at midnight.
fn total(figures: &Value, field: &str) -> f64 {
    figures["days"].as_array().unwrap().iter().map(|day| day[field].as_f64().unwrap()).sum()
}

/// One text field of every item of a list, read one at a time. `route` ends in `?` or `&`.
async fn paged(bot: &Bot, route: &str, field: &str) -> Vec<String> {
    let (mut all, mut cursor) = (Vec::new(), None::<String>);
    loop {
        let query: Vec<_> = cursor.iter().map(|cursor| ("cursor", cursor)).collect();
        let page = Answer::to(bot.api().request("GET", &format!("{CONSOLE}/{route}limit=1")).query(&query)).await.ok();
        all.extend(column(&page["data"], field));
        assert!(all.len() < 50, "the pages go round: {all:?}");
        cursor = page["next_cursor"].as_str().map(str::to_owned);
        if cursor.is_none() {
            return all;
        }
    }
}

#[tokio::test]
async fn every_file_is_served_under_a_strict_policy_and_finds_its_strings() {
    let bot = Bot::start().await;
    let fetch = |path: &str| bot.api().anonymous("GET", path);
    let strings = Answer::to(fetch("/console/strings.json").header("accept-language", "zh")).await.ok();
    assert_eq!((&strings["lang"], &strings["strings"]["send"]), (&json!("zh-CN"), &json!("发送")));
    let lookups = Regex::new(r#"\b(?:t\(|empty\(|none: )"([a-z-]+)""#).unwrap();

    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("src/api/console/assets");
    for file in walkdir::WalkDir::new(&assets).into_iter().map(Result::unwrap).filter(|file| file.path().is_file()) {
        let name = file.path().strip_prefix(&assets).unwrap().to_str().unwrap();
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
async fn the_manual_has_every_route() {
    let bot = Bot::start().await;
    let manual = std::fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/api.md")).unwrap();
    let document = bot.api().get("/openapi.json").await.ok();
    let paths = document["paths"].as_object().unwrap();
    let routes: Vec<_> = paths.iter().filter_map(|(path, item)| Some((path.strip_prefix(CONSOLE)?, item))).collect();
    assert!(routes.len() > 15, "{routes:?}");
    for (route, item) in routes {
        for method in item.as_object().unwrap().keys() {
            let call = format!("`{} {}`", method.to_uppercase(), route.replace("{file_id}", "{f}"));
            assert!(manual.contains(&call), "docs/api.md lacks {call}");
        }
    }
}

#[tokio::test]
async fn bad_input_is_refused_with_its_cause() {
    let bot = Bot::start().await;
    bot.chat.echo("hello").await;
    for (route, status, code) in [
        ("goals?state=lost", 422, "INVALID_REQUEST"),
        ("goals?person=%00", 422, "INVALID_REQUEST"),
        ("goals?cursor=1_%00", 404, "CURSOR_NOT_FOUND"),
        ("goals/%00", 404, "GOAL_NOT_FOUND"),
        ("figures?days=367", 422, "INVALID_REQUEST"),
        ("people?q=a%00b", 422, "INVALID_REQUEST"),
        ("people/telegram:1", 404, "PERSON_NOT_FOUND"),
        ("conversations?limit=201", 422, "INVALID_REQUEST"),
        ("conversations/telegram:1/transcript", 404, "CHAT_NOT_FOUND"),
        ("conversations/telegram:424242/files?thread=other", 404, "THREAD_NOT_FOUND"),
        ("conversations/telegram:424242/files/%00", 404, "FILE_NOT_FOUND"),
    ] {
        refused(bot.api().get(&format!("{CONSOLE}/{route}")).await, status, code);
    }
}
