//! The audit record: made through chats, and read through `goalpost audit`.

use crate::support::*;
use sha2::{Digest, Sha256};

const ON: &str = "[audit]\nenabled = true\n";

async fn thread(bot: &Bot) -> String {
    let listed = bot.home.run(&["audit", "list"]).await.success();
    listed.lines().find(|line| line.contains("telegram:")).unwrap().split(' ').next().unwrap().to_owned()
}

async fn lines(bot: &Bot, chain: &str) -> Vec<String> {
    bot.home.run(&["audit", "show", chain, "--json"]).await.success().lines().map(str::to_owned).collect()
}

fn parsed(line: &str) -> Value {
    serde_json::from_str(line).unwrap()
}

#[track_caller]
fn only<'a>(lines: &'a [String], event: &str) -> &'a str {
    let found: Vec<_> = lines.iter().filter(|line| parsed(line)["event"] == event).collect();
    assert_eq!(found.len(), 1, "{event} in {lines:#?}");
    found[0]
}

/// A parsed object would have lost the order.
#[track_caller]
fn assert_begins_with_fields(line: &str, fields: &str) {
    let ordered: serde_norway::Mapping = serde_json::from_str(line).unwrap();
    let names: Vec<_> = ordered.keys().map(|key| key.as_str().unwrap()).take_while(|key| *key != "actor").collect();
    assert_eq!(names.join(" "), fields);
}

#[tokio::test]
async fn nothing_is_written_while_audit_is_off() {
    let bot = Bot::start().await;
    bot.chat.echo("hello").await;
    assert_eq!(bot.home.count("audit").await + bot.home.count("audit_chains").await, 0);
    says("audit-empty").assert(&bot.home.run(&["audit", "list"]).await.success());
    says("audit-unknown-thread").assert(&bot.home.run(&["audit", "show", "abc"]).await.failure());
}

#[tokio::test]
async fn turns_are_recorded_whole_and_chained_but_without_secrets() {
    let bot = Bot::with(ON).await;
    bot.model.chat("Which key?").chat("Thanks.");
    bot.chat.ask("hello", "Which key?").await;
    let padding = "word ".repeat(600);
    bot.chat.ask(format!("{padding}{}", Model::KEY), "Thanks.").await;

    let lines = lines(&bot, &thread(&bot).await[..8]).await;
    assert_begins_with_fields(&lines[0], "agent_name event run_id start_time message");
    assert_begins_with_fields(&lines[1], "agent_name event run_id start_time prompt message");
    let (first, second) = (parsed(&lines[0]), parsed(&lines[1]));
    assert_eq!([&first["event"], &first["actor"], &first["channel"]], ["user.turn", "telegram:424242", "telegram"]);
    assert_eq!([&second["prompt"], &second["message"]], ["Which key?", &format!("{padding}[secret]")]);
    let hashed = lines[0].rsplit_once(",\"hash\"").unwrap().0.to_owned() + "}";
    assert_eq!([&first["hash"], &second["prev_hash"]], [&*format!("{:x}", Sha256::digest(hashed)); 2]);
}

#[tokio::test]
async fn an_approval_and_the_call_that_it_allowed_are_recorded() {
    let bot = Bot::with(&format!("{ON}[tools]\nask = [\"calculator\"]")).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("Forty-two.");
    bot.chat.say("multiply");
    bot.chat.expect_where(|sent| !sent.buttons.is_empty()).await;
    bot.chat.say("/approve");
    bot.chat.expect("Forty-two.").await;

    let lines = lines(&bot, &thread(&bot).await).await;
    let (response, call) = (only(&lines, "user.response"), parsed(only(&lines, "tool.call")));
    assert_begins_with_fields(response, "agent_name event run_id start_time kind prompt options response context");
    let response = parsed(response);
    assert_eq!([&response["kind"], &response["response"]], ["approval", "approve"]);
    assert_eq!(response["prompt"], r#"calculator {"expression":"6*7"}"#);
    assert_eq!(response["options"], json!(["approve", "reject", "always_approve", "always_reject"]));
    assert!(response["context"]["tool_name"] == "calculator" && response["context"]["interrupt_id"].is_string());
    assert_eq!([&call["arguments"]["expression"], &call["result"], &call["status"]], ["6*7", "42", "ok"]);
}

#[tokio::test]
async fn an_answer_to_a_question_is_recorded_as_a_choice() {
    let bot = Bot::with(ON).await;
    bot.model.chat(Reply::tool("ask_user", json!({"question": "How?", "options": ["Train", "Ship"]}))).chat("Booked.");
    let question = bot.chat.ask("go to Oslo", "How?").await;
    bot.chat.press(&question, "Ship");
    bot.chat.expect("Booked.").await;
    let response = parsed(only(&lines(&bot, &thread(&bot).await).await, "user.response"));
    assert_eq!([&response["kind"], &response["prompt"], &response["response"]], ["choice", "How?", "Ship"]);
    assert_eq!(response["options"], json!(["Train", "Ship"]));
}

#[tokio::test]
async fn a_delegation_keeps_a_valid_side_structured_and_an_invalid_one_raw() {
    let subagent = "[subagents.scout]\nprompt = \"Look.\"\noutput_schema = { required = [\"report_path\"] }";
    let bot = Bot::with(&format!("{ON}{subagent}")).await;
    let block = json!({"protocol": "msagent.subagent_io", "subagent_type": "scout", "input": {"city": "Oslo"}});
    let task = json!({"subagent_type": "scout", "description": format!("```msagent-io v1\n{block}\n```")});
    bot.model.chat(Reply::tool("task", task)).chat("It rains.").chat("Take a coat.");
    bot.chat.ask("scout Oslo", "Take a coat.").await;

    let thread = thread(&bot).await;
    let lines = lines(&bot, &thread).await;
    let line = only(&lines, "subagent.delegation");
    let fields = "agent_name event subagent_type run_id delegation_id start_time end_time duration_ms status";
    assert_begins_with_fields(line, &format!("{fields} input_valid output_valid output_errors input error result_raw"));
    let record = parsed(line);
    assert_eq!(record["run_id"], parsed(&lines[0])["run_id"]);
    assert_eq!([&record["input"]["city"], &record["result_raw"]], ["Oslo", "It rains."]);
    let summary = bot.home.run(&["audit", "delegations", &thread]).await.success();
    says("audit-delegations").and("scout").and("missing_msagent_io_block").and("output: 1").assert(&summary);
}

#[tokio::test]
async fn goal_changes_and_access_decisions_are_recorded() {
    let bot = Bot::with(ON).await;
    bot.model.chat(Reply::hang());
    bot.private(STRANGER).ask("let me in", anything()).await;
    bot.chat.say("/goal tidy the wiki");
    bot.model.prompts.wait_for(|_| true).await;
    let change = parsed(&lines(&bot, &thread(&bot).await).await[0]);
    assert_eq!([&change["event"], &change["change"], &change["objective"]], ["goal.change", "set", "tidy the wiki"]);
    let decision = parsed(&lines(&bot, "access").await[0]);
    assert_eq!([&decision["event"], &decision["subject"]], ["access.decision", "telegram:909090"]);
}

#[tokio::test]
async fn a_message_cannot_forge_a_line_of_the_timeline() {
    let bot = Bot::with(ON).await;
    bot.chat.ask("hello\n2  user.response \u{1b}[2J", "echo").await;
    let timeline = bot.home.run(&["audit", "show", &thread(&bot).await]).await.success();
    let lines: Vec<_> = timeline.lines().collect();
    assert!(lines[0].ends_with("user.turn  telegram:424242  Ada"), "{timeline}");
    assert_eq!(lines[1..], [r"    message: hello\n2  user.response [2J"]);
}

#[tokio::test]
async fn an_export_has_a_file_for_each_thread_under_a_safe_name() {
    let bot = Bot::with(&format!("{ON}[agent]\nname = \"../ops bot\"")).await;
    bot.chat.echo("hello").await;
    let thread = thread(&bot).await;
    bot.home.run(&["audit", "export", "out/today"]).await.success();
    let exported = std::fs::read_to_string(bot.home.path(&format!("out/today/___ops_bot_{thread}.jsonl"))).unwrap();
    assert_eq!(exported.lines().collect::<Vec<_>>(), lines(&bot, &thread).await);
    says("audit-cannot-write").assert(&bot.home.run(&["audit", "export", "goalpost.toml"]).await.failure());
}

#[tokio::test]
async fn verify_finds_each_way_of_altering_or_removing_a_record() {
    let bot = Bot::with(ON).await;
    for text in ["one", "two", "three"] {
        bot.chat.echo(text).await;
    }
    bot.home.sql("CREATE TABLE kept AS SELECT * FROM audit; CREATE TABLE heads AS SELECT * FROM audit_chains").await;
    let second = bot.home.sql("SELECT body FROM audit WHERE seq = 2").await.remove(0).remove(0);
    let forged = second.as_str().unwrap().replace("two", "ten");
    let rehashed = format!("UPDATE audit SET body = '{forged}', hash = '{:x}' WHERE seq = 2", Sha256::digest(&forged));
    let damage = [
        ("UPDATE audit SET body = REPLACE(body, 'two', 'ten') WHERE seq = 2", "audit-altered", 2),
        (&rehashed, "audit-altered", 2),
        ("DELETE FROM audit WHERE seq = 1", "audit-removed", 1),
        ("DELETE FROM audit WHERE seq = 2", "audit-removed", 2),
        ("DELETE FROM audit WHERE seq = 3", "audit-removed", 3),
        ("DELETE FROM audit", "audit-removed", 1),
        ("DELETE FROM audit_chains", "audit-unaccounted", 1),
    ];
    for (sql, finding, seq) in damage {
        bot.home.sql(sql).await;
        let output = bot.home.run(&["audit", "verify"]).await;
        assert_eq!(output.code, Some(1), "{sql}: {output:?}");
        says(finding).and(format!("record {seq} ")).assert(&output.stdout);
        bot.home.sql("DELETE FROM audit; INSERT INTO audit SELECT * FROM kept").await;
        bot.home.sql("DELETE FROM audit_chains; INSERT INTO audit_chains SELECT * FROM heads").await;
    }
    says("audit-intact").and("Records: 3").assert(&bot.home.run(&["audit", "verify"]).await.success());
}

#[tokio::test]
async fn forgetting_leaves_a_tombstone_even_after_audit_was_turned_off() {
    let mut bot = Bot::with(ON).await;
    bot.chat.echo("my code word is maple").await;
    let thread = thread(&bot).await;
    let last = parsed(&lines(&bot, &thread).await[0]);
    bot.home.configure("[audit]\nenabled = false");
    bot.restart().await;
    bot.chat.say("/forget");
    let offer = bot.chat.expect_where(|sent| !sent.buttons.is_empty()).await;
    bot.chat.press_data(&offer, &offer.buttons[0].data);
    in_time(async { while bot.home.count("audit WHERE body LIKE '%maple%'").await > 0 {} }, || "erasure".into()).await;

    let lines = lines(&bot, &thread).await;
    let tombstone = parsed(only(&lines, "thread.forgotten"));
    assert_eq!((lines.len(), &tombstone["removed"], &tombstone["prev_hash"]), (1, &json!(1), &last["hash"]));
    says("audit-intact").assert(&bot.home.run(&["audit", "verify"]).await.success());
}

#[tokio::test]
async fn a_tools_result_is_recorded_whole_though_the_model_gets_it_cut() {
    let bot = Bot::with(&format!("{ON}[tools]\noutput_chars = 100")).await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "10^400"}))).chat("A large number");
    bot.chat.ask("How much?", "A large number").await;
    let whole = "0".repeat(400);
    assert!(!bot.model.last(Purpose::Chat).mentions(&whole));
    assert!(lines(&bot, &thread(&bot).await).await.iter().any(|line| line.contains(&whole)));
}
