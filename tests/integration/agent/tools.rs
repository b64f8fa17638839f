use super::*;

#[tokio::test]
async fn only_the_tools_that_are_set_up_are_offered() {
    let bot = Bot::with("[tools]\ndisabled = [\"fetch_url\"]").await;
    bot.chat.echo("Hello").await;
    let offered = [
        "calculator",
        "read_file",
        "write_file",
        "edit_file",
        "list_files",
        "search_files",
        "run_code",
        "send_file",
        "ask_user",
        "schedule",
        "remember",
    ];
    assert_eq!(bot.model.last(Purpose::Chat).tools, offered);
    assert_has(&call(&bot, "shell", json!({"command": "true"})).await, "no tool named shell");
    assert_has(&call(&bot, "fetch_url", json!({"url": dead_url()})).await, "no tool named fetch_url");
}

#[tokio::test]
async fn a_misspelt_tool_in_the_settings_stops_the_start() {
    assert_has(&refusal_of("[tools]\nask = [\"shel\"]").await, "tools.ask names \"shel\"");
}

#[tokio::test]
async fn the_calculator_is_exact_and_knows_units() {
    let bot = Bot::start().await;
    for (expression, result) in
        [("0.1 + 0.2", "0.3"), ("2^70", "1180591620717411303424"), ("（3+4）×6 =", "42"), ("5 km to m", "5000 m")]
    {
        assert_eq!(call(&bot, "calculator", json!({"expression": expression})).await, result);
    }
}

#[tokio::test]
async fn the_calculator_survives_what_it_cannot_work_out() {
    let bot = Bot::start().await;
    let nested = format!("{}1{}", "(".repeat(490), ")".repeat(490));
    for (expression, result) in
        [("1/0", "division by zero"), ("9^9^9", "too large"), ("(x: x x)(x: x x)", "cannot be defined"), (&nested, "1")]
    {
        assert_has(&call(&bot, "calculator", json!({"expression": expression})).await, result);
    }
}

#[tokio::test]
async fn several_calls_run_in_order_and_a_bad_one_holds_none_up() {
    let bot = Bot::start().await;
    let calls = Reply::tool("write_file", json!({"path": "a.txt", "content": "apples"}))
        .then_tool("calculator", json!({"formula": "1+1"}))
        .then_tool("read_file", json!({"path": "a.txt", "offset": null}));
    bot.model.chat(calls).chat("All done");
    bot.chat.ask("Go", "All done").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_has(prompt.tool_results()[1], "missing field `expression`");
    assert_eq!(prompt.tool_results()[2], "apples");
    let metrics = bot.api().get("/metrics").await.text;
    assert_has(&metrics, "goalpost_tool_errors_total{tool=\"calculator\"} 1");
}

#[tokio::test]
async fn a_file_is_written_edited_listed_and_sent() {
    let bot = Bot::start().await;
    write(&bot, "./notes/计划.md", "one\r\ntwo\r\ntwo\r\n").await;
    let edit = |old: &str| json!({"path": "/workspace/notes/计划.md", "old_text": old, "new_text": "1\n2"});
    assert_has(&call(&bot, "edit_file", edit("two")).await, "occurs 2 times");
    assert_has(&call(&bot, "edit_file", edit("three")).await, "is not in");
    call(&bot, "edit_file", edit("one\ntwo")).await;
    assert_eq!(call(&bot, "list_files", json!({})).await, "notes/计划.md (11 bytes)");
    assert_has(&call(&bot, "list_files", json!({"path": "note"})).await, "no files");

    call(&bot, "send_file", json!({"path": "notes/计划.md"})).await;
    let messages = bot.chat.until(|all| all.iter().any(|sent| !sent.files.is_empty())).await;
    let files: Vec<_> = messages.iter().flat_map(|sent| &sent.files).map(|file| (&*file.name, file.text())).collect();
    assert_eq!(files, [("计划.md", "1\r\n2\r\ntwo\r\n".to_owned())]);
}

#[tokio::test]
async fn a_path_stays_inside_its_threads_workspace() {
    let bot = Bot::start().await;
    let settings = bot.home.path("goalpost.toml");
    for path in ["../goalpost.toml", "a/../../goalpost.toml", "..\\goalpost.toml", settings.to_str().unwrap()] {
        assert_has(&read(&bot, path).await, "outside the workspace");
        assert_has(&write(&bot, path, "x").await, "outside the workspace");
    }
    write(&bot, "docs/mine.txt", "Ada's").await;
    assert_has(&write(&bot, "docs", "x").await, "is a folder");
    assert_has(&write(&bot, "docs/mine.txt/more", "x").await, "is a file");
    assert_has(&call_in(&bot, &bot.private(BOB), "read_file", json!({"path": "docs/mine.txt"})).await, "no file");
    bot.chat.ask("/new", anything()).await;
    assert_has(&read(&bot, "docs/mine.txt").await, "no file");
}

#[tokio::test]
async fn a_workspace_has_quotas() {
    let bot = Bot::with("[tools]\nworkspace_bytes = 10\nworkspace_files = 2").await;
    assert_has(&write(&bot, "a", "12345678").await, "Wrote");
    assert_has(&write(&bot, "b", "123").await, "quota of 10 bytes");
    assert_has(&write(&bot, "a", "123456789").await, "Wrote");
    assert_has(&write(&bot, "b", "1").await, "Wrote");
    assert_has(&write(&bot, "c", "").await, "quota of 2 files");
}

#[tokio::test]
async fn uploads_with_one_name_are_both_kept() {
    let bot = Bot::start().await;
    upload(&bot, "data.txt", "first").await;
    upload(&bot, "data.txt", "second").await;
    assert_has(bot.model.last(Purpose::Chat).last_user_text(), "in the workspace as data-2.txt");
    assert_eq!(read(&bot, "data.txt").await, "first");
    assert_eq!(read(&bot, "data-2.txt").await, "second");
}

#[tokio::test]
async fn a_secret_in_a_result_does_not_reach_the_model() {
    let bot = Bot::start().await;
    upload(&bot, "env.txt", format!("key={}", Model::KEY)).await;
    assert_eq!(read(&bot, "env.txt").await, "key=[secret]");
}

#[tokio::test]
async fn a_question_is_answered_by_a_button_or_by_the_next_message() {
    let mut bot = Bot::start().await;
    let question = || {
        Reply::text("One thing first.")
            .then_tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "杭州"]}))
    };
    bot.model.chat(question()).chat("Booked");
    bot.chat.say("Book a trip");
    let card = bot.chat.expect_where(|sent| sent.text.contains("Which city?") && sent.buttons.len() == 2).await;
    assert_eq!(bot.chat.count_finals("One thing first."), 1);
    bot.chat.press(&card, "杭州");
    bot.chat.expect("Booked").await;
    assert_eq!(last_result(&bot), "杭州");

    bot.model.chat(question()).chat("Booked again");
    bot.chat.ask("And another", "Which city?").await;
    bot.restart().await;
    bot.chat.ask("Lisbon, in fact", "Booked again").await;
    assert_eq!(last_result(&bot), "Lisbon, in fact");
}
