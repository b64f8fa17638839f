use super::*;

const SUBAGENTS: &str = r#"
[audit]
enabled = true

[subagents.helper]
description = "Does odd jobs"
prompt = "You are the helper."
tools = ["calculator", "write_file", "task"]

[subagents.profiler]
prompt = "You profile."
input_schema = '{"required": ["target"], "properties": {"target": {"type": "string"}, "mode": {"deprecated": true}}}'

[subagents.profiler.output_schema]
required = ["report_path", "next_step"]
properties.next_step.enum = ["tune", "stop"]
properties.commands.items.oneOf = [{ required = ["name", "command"] }, { required = ["name", "skipped", "reason"] }]
"#;

fn task(subagent: &str, description: &str) -> Reply {
    Reply::tool("task", json!({"subagent_type": subagent, "description": description}))
}

/// A block of the profiler's, with `fields` laid over a good envelope.
fn block(fields: Value) -> String {
    let mut block = json!({"protocol": "msagent.subagent_io", "subagent_type": "profiler"});
    block.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    format!("Some words.\n```MSAgent-IO v1\n{block:#}\n```\nMore words.")
}

async fn profile(bot: &Bot, answer: &str) -> String {
    let done = fresh_answer();
    bot.model.chat(task("profiler", &block(json!({"input": {"target": "a ``` b"}})))).chat(answer).chat(done.as_str());
    bot.chat.ask("Profile it", &done).await;
    last_result(bot)
}

async fn delegations(bot: &Bot) -> Vec<Value> {
    let rows = bot.home.sql("SELECT body FROM audit ORDER BY seq").await;
    let records = rows.iter().map(|row| serde_json::from_str::<Value>(row[0].as_str().unwrap()).unwrap());
    records.filter(|record| record["event"] == "subagent.delegation").collect()
}

#[tokio::test]
async fn a_subagent_has_a_context_and_tools_of_its_own() {
    let bot = Bot::with(SUBAGENTS).await;
    let work = Reply::text("Muttering")
        .then_tool("calculator", json!({"expression": "6*7"}))
        .then_tool("list_files", json!({}));
    bot.model.chat(task("helper", "Multiply")).chat(work).chat("It makes 42").chat("All done");
    bot.chat.ask("My code word is maple", "All done").await;

    let [parent, _, inner, after] = &bot.model.asked(Purpose::Chat)[..] else { panic!("expected four requests") };
    assert!(parent.mentions("helper: Does odd jobs"));
    assert!(inner.system.starts_with("You are the helper.") && !inner.mentions("maple"));
    assert_eq!(inner.tools, ["calculator", "write_file", "task"]);
    assert_eq!(inner.tool_results()[0], "42");
    assert_has(inner.tool_results()[1], "not available");
    assert_eq!(after.tool_results(), ["It makes 42"]);
    assert!(!after.mentions("Muttering"));
    assert_eq!(bot.chat.count(Matcher::from("Muttering").or("42")), 0);
}

#[tokio::test]
async fn nesting_ends_at_the_depth_limit_and_makes_one_record() {
    let bot = Bot::with(SUBAGENTS).await;
    bot.model.chat(task("helper", "One")).chat(task("helper", "Two")).chat(task("helper", "Three"));
    bot.model.chat("From two").chat("From one").chat("All done");
    bot.chat.ask("Go", "All done").await;
    let deepest = &bot.model.asked(Purpose::Chat)[3];
    assert_eq!(deepest.tools, ["calculator", "write_file"]);
    assert_has(deepest.tool_results()[0], "not available");
    let [record] = &delegations(&bot).await[..] else { panic!("expected one record") };
    assert_eq!((&record["task_description_raw"], &record["result_raw"]), (&json!("One"), &json!("From one")));
}

#[tokio::test]
async fn a_subagent_waits_for_approval_across_a_restart() {
    let mut bot = Bot::with(&format!("{SUBAGENTS}[tools]\nask = [\"write_file\"]")).await;
    bot.model
        .chat(task("helper", "Take a note"))
        .chat(Reply::tool("write_file", json!({"path": "note.txt", "content": "milk"})));
    bot.chat.ask("Go", "note.txt").await;
    bot.restart().await;
    bot.model.chat("Noted").chat("All done");
    bot.chat.ask("/approve", "All done").await;
    let inner = &bot.model.asked(Purpose::Chat)[2];
    assert_eq!(inner.last_user_text(), "Take a note");
    assert_has(inner.tool_results()[0], "Wrote");
    assert_eq!(read(&bot, "note.txt").await, "milk");
}

#[tokio::test]
async fn a_subagent_whose_approval_is_dropped_is_on_record_as_failed() {
    let bot = Bot::with(&format!("{SUBAGENTS}[tools]\nask = [\"write_file\"]")).await;
    bot.model
        .chat(task("helper", "Take a note"))
        .chat(Reply::tool("write_file", json!({"path": "note.txt", "content": "milk"})));
    bot.chat.ask("Go", "note.txt").await;
    bot.chat.ask("/stop", says("stopped")).await;
    bot.chat.echo("Hello").await;
    let [record] = &delegations(&bot).await[..] else { panic!("expected one record") };
    assert_eq!((&record["task_description_raw"], &record["status"]), (&json!("Take a note"), &json!("failed")));
}

#[tokio::test]
async fn a_subagent_goes_on_from_its_last_step_after_a_crash() {
    let (mut bot, barrier) = (Bot::with(SUBAGENTS).await, Barrier::new());
    bot.model.chat(task("helper", "Multiply")).chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    bot.model.chat(Reply::empty().after(&barrier)).chat("It makes 42").chat("All done");
    bot.chat.say("Go");
    barrier.reached().await;
    bot.restart().await;
    bot.chat.expect("All done").await;
    assert_eq!(bot.model.asked(Purpose::Chat)[3].tool_results(), ["42"]);
}

#[tokio::test]
async fn a_subagent_that_fails_or_does_not_exist_is_a_failed_call() {
    let bot = Bot::with(SUBAGENTS).await;
    bot.model.chat(task("helper", "Try")).chat(Reply::error(400, "raw words of the provider")).chat("It failed");
    bot.chat.ask("Go", "It failed").await;
    assert_eq!(last_result(&bot), "The subagent's model failed: LLM_ERROR.");
    assert_has(
        &call(&bot, "task", json!({"subagent_type": "poet", "description": "Rhyme"})).await,
        "There are: helper, profiler",
    );
    call(&bot, "task", json!({})).await;
    let records = delegations(&bot).await;
    assert_eq!(
        records.iter().map(|record| &record["subagent_type"]).collect::<Vec<_>>(),
        ["helper", "poet", "unknown"]
    );
    assert!(records.iter().all(|record| record["status"] == "failed"));
}

#[tokio::test]
async fn valid_blocks_are_recorded_structured() {
    let bot = Bot::with(SUBAGENTS).await;
    let output = json!({"report_path": "r.md", "next_step": "stop", "commands": [{"name": "top", "skipped": true, "reason": "absent"}]});
    let answer = block(json!({"status": "ok", "output": output}));
    assert_eq!(profile(&bot, &answer).await, answer);
    profile(&bot, &block(json!({"status": "failed", "error": {"code": "no_data", "message": "Nothing ran"}}))).await;

    let [done, failed] = &delegations(&bot).await[..] else { panic!("expected two records") };
    assert_eq!((&done["input"], &done["output"]), (&json!({"target": "a ``` b"}), &output));
    assert!(done["input_valid"] == true && done["output_valid"] == true && done["status"] != "failed", "{done}");
    assert!(failed["output_valid"] == true && failed["status"] == "failed", "{failed}");
    assert_eq!(failed["error"], "no_data: Nothing ran");
}

#[tokio::test]
async fn an_invalid_input_block_starts_nothing_and_comes_back_with_every_code() {
    let bot = Bot::with(SUBAGENTS).await;
    let cases = [
        ("No block".to_owned(), "missing_msagent_io_block"),
        ("```msagent-io v1\n[1]\n```".to_owned(), "missing_msagent_io_block"),
        (
            block(json!({"protocol": "other", "subagent_type": null})),
            "invalid_protocol, missing_subagent_type, missing_input_object",
        ),
        (
            block(json!({"subagent_type": "helper", "input": {}})),
            "subagent_type_mismatch, empty_input_object, missing_target",
        ),
        (block(json!({"input": {"target": 7, "mode": "old"}})), "invalid_target, deprecated_fields:mode"),
    ];
    for (description, codes) in &cases {
        let result = call(&bot, "task", json!({"subagent_type": "profiler", "description": description})).await;
        assert!(result.ends_with(&format!("invalid: {codes}")), "{result}");
        let record = delegations(&bot).await.pop().unwrap();
        assert_eq!(record["input_errors"], json!(codes.split(", ").collect::<Vec<_>>()));
        assert_eq!(record["task_description_raw"], *description);
    }
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2 * cases.len());
}

#[tokio::test]
async fn an_invalid_output_block_comes_back_with_every_code() {
    let bot = Bot::with(SUBAGENTS).await;
    let breaches = json!({"status": "ok", "output": {"next_step": "dance", "commands": [{"name": "top"}, {}]}});
    for (answer, codes) in [
        ("No block".to_owned(), "missing_msagent_io_block"),
        (block(json!({"status": "fine"})), "invalid_status"),
        (block(json!({"status": "ok"})), "missing_output_object"),
        (block(json!({"status": "failed", "error": "sorry"})), "missing_error_object"),
        (block(breaches), "invalid_commands, invalid_next_step, missing_report_path"),
    ] {
        assert_has(&profile(&bot, &answer).await, &format!("invalid: {codes}\n"));
        let record = delegations(&bot).await.pop().unwrap();
        assert_eq!(record["output_errors"], json!(codes.split(", ").collect::<Vec<_>>()));
        assert_eq!(record["result_raw"], answer);
    }
}

#[tokio::test]
async fn a_bad_schema_stops_the_start() {
    assert_has(
        &refusal_of("[subagents.poet]\ninput_schema = { type = \"verse\" }").await,
        "input_schema of [subagents.poet]",
    );
}
