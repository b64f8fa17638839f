//! What waits for the operator, and how the channels and gateways are doing.

use std::time::Duration;

use goalpost::internals::sending::Health;

use super::*;

#[tokio::test]
async fn the_operator_decides_an_approval_that_reads_as_in_its_chat() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let arguments = json!({"path": "a.txt", "content": "hello", "account": 9_007_199_254_740_993_u64});
    bot.model.chat(Reply::tool("write_file", arguments)).chat("Written.");
    bot.chat.ask("Write it", "a.txt").await;

    let approval = get(&bot, "overview").await["approvals"][0].take();
    says("approval-call").assert(&text(&approval["text"]));
    assert!(text(&approval["text"]).ends_with("9007199254740993"), "{approval}");
    assert_eq!(approval["requester"]["name"], "Ada");
    let translated = get_in_chinese(&bot, "overview").await["approvals"][0].take();
    says_zh("approval-call").assert(&text(&translated["text"]));
    assert_eq!(column(&translated["buttons"], "label"), ["批准", "拒绝"]);

    let conversation = format!("conversations/{}", text(&approval["conversation"]["id"]));
    let press = json!({"action": approval["buttons"][0]["action"]});
    bot.api().post(&format!("{CONSOLE}/{conversation}/press"), press).await.ok();
    bot.chat.expect("Written.").await;
    let details = get(&bot, &conversation).await;
    assert_eq!((&details["approvals"], &details["session"]), (&json!([]), &Value::Null));
    let lines = get(&bot, &format!("{conversation}/transcript")).await["data"].take();
    let call = lines.as_array().unwrap().iter().find(|line| line["kind"] == "tool_call").unwrap();
    assert!(text(&call["text"]).contains("9007199254740993"), "{call}");
}

#[tokio::test]
async fn an_approval_to_remember_has_the_warning_of_its_card() {
    let bot = Bot::with("[tools]\nask = ['remember']").await;
    bot.model.chat(Reply::tool("remember", json!({"fact": "Is vegetarian"})));
    bot.chat.ask("I eat no meat", says("memory-approval-why")).await;
    says("memory-approval-why").assert(&text(&get(&bot, "overview").await["approvals"][0]["text"]));
}

#[tokio::test]
async fn a_press_that_is_sent_again_with_its_key_is_not_made_again() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let session = Session::new(&bot).await;
    session.pause_for_approval(&bot, "a.txt").await;
    let buttons = get(&bot, "overview").await["approvals"][0]["buttons"].take();
    let press = |index: usize, key: &str| {
        let request = session.api.request("POST", &format!("{CONSOLE}/conversations/api:{}/press", session.id));
        Answer::to(request.header("idempotency-key", key).json(&json!({"action": buttons[index]["action"]})))
    };

    assert_eq!(press(0, "one").await.ok()["notice"], Value::Null);
    assert_eq!(press(0, "one").await.ok()["notice"], Value::Null);
    refused(press(1, "one").await, 422, "KEY_REUSED");
    says("approval-closed").assert(&text(&press(0, "two").await.ok()["notice"]));
}

#[tokio::test]
async fn the_operator_lets_a_stranger_in() {
    let bot = Bot::start().await;
    let (api, stranger) = (bot.api(), bot.private(STRANGER));
    stranger.ask("hello", anything()).await;

    let pairing = get(&bot, "overview").await["pairings"][0].take();
    assert_eq!(pairing["person"]["name"], STRANGER.name);
    let path = format!("{CONSOLE}/pairings/{}", text(&pairing["code"]));
    api.post(&path, json!({"approve": true})).await.with_status(204);
    stranger.echo("again").await;
    refused(api.post(&path, json!({"approve": false})).await, 404, "PAIRING_NOT_FOUND");
}

#[tokio::test]
async fn the_operator_retries_a_parked_reply() {
    let bot = Bot::start().await;
    bot.chat.echo("hello").await;
    park(&bot, "Stuck").await;

    let parked = get(&bot, "overview").await["parked"][0].take();
    assert_eq!((&parked["text"], &parked["conversation"]["name"]), (&json!("Stuck"), &json!("Ada")));
    let (path, retry) =
        (format!("{CONSOLE}/parked/retry"), json!({"conversation": id_of(ADA), "position": parked["position"]}));
    bot.api().post(&path, retry.clone()).await.with_status(204);
    bot.chat.expect("Stuck").await;
    refused(bot.api().post(&path, retry).await, 404, "REPLY_NOT_FOUND");
}

#[tokio::test]
async fn a_gateway_keeps_its_last_error_once_it_works_again() {
    let bot = Bot::start().await;
    let gateway = async || get(&bot, "overview").await["gateways"][0].take();
    assert_eq!(gateway().await["working"], Value::Null);
    bot.model.chat(Reply::error(400, "no"));
    bot.chat.ask("Fail", says("failure-llm-error")).await;
    assert_eq!(gateway().await["working"], false);

    bot.model.chat("Better.");
    bot.chat.ask("Again", "Better.").await;
    let recovered = gateway().await;
    assert_eq!(recovered["working"], true);
    says("failure-llm-error").assert(&text(&recovered["last_error"]["text"]));
    let error = get_in_chinese(&bot, "errors").await["data"][0].take();
    says_zh("failure-llm-error").assert(&text(&error["text"]));
    assert_eq!(error["conversation"]["name"], "Ada");
    assert_eq!(total(&get(&bot, "figures").await, "errors"), 1.0);
}

#[test]
fn a_channel_keeps_its_last_error_once_it_hears_again() {
    let health = Health::default();
    health.report("The token was refused.".to_owned());
    health.heard(Duration::from_secs(3600));
    assert!(health.now().is_ready());
    assert_eq!(health.last_problem().unwrap().0, "The token was refused.");
}

#[tokio::test]
async fn a_sessions_turns_are_on_its_threads_audit_record() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    let session = Session::new(&bot).await;
    session.say("On the record").await;

    let thread = text(&get(&bot, &format!("conversations/api:{}", session.id)).await["thread"]);
    assert!(column(&get(&bot, "audit").await["data"], "id").contains(&thread));
    let record = get(&bot, &format!("audit/{thread}")).await["data"][0].take();
    assert_eq!((&record["event"], &record["message"]), (&json!("user.turn"), &json!("On the record")));
    assert!(text(&record["text"]).contains("\"message\": \"On the record\""), "{record}");
}
