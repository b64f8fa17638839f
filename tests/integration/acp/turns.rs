use super::*;

#[tokio::test]
async fn text_calls_and_the_plan_show_as_progress_and_the_answer_is_sent_once() {
    let (bot, agent) = start("").await;
    let mut turn = prompt(&bot.chat, &agent, "Fix the cart").await;
    assert_eq!(turn.mode, "default");
    turn.update(json!({"sessionUpdate": "agent_thought_chunk", "content": {"type": "text", "text": "Private musing"}}));
    turn.say("Looking.");
    let entries =
        json!([{"content": "Read it", "status": "completed"}, {"content": "Mend it", "status": "in_progress"}]);
    turn.update(json!({"sessionUpdate": "plan", "entries": entries}));
    turn.update(
        json!({"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "title": "ls", "content": null}),
    );
    bot.chat.expect_preview(Matcher::from("Looking.").and("✅ Read it").and("▶️ Mend it").and("shell")).await;
    turn.write_line(json!({"jsonrpc": "2.0", "id": 0, "method": "fs/write_text_file", "params": {}}));
    assert_eq!(turn.hear().await["error"]["code"], -32601);
    turn.complete("cart.py");
    turn.update(json!({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": 0.25}}));
    turn.answer("Fixed.");
    bot.chat.expect(exactly("Looking.\n\nFixed.")).await;
    bot.chat.ask("/usage", says("usage").and("100").and("0.2500")).await;
    talk(&bot.chat, &agent, "Thanks").await;
    assert_eq!((agent.processes.all().len(), agent.count("session/new"), bot.chat.count("musing")), (1, 1, 0));
}

#[tokio::test]
async fn it_is_for_admins_unless_allow_says_otherwise() {
    let (bot, agent) = start("").await;
    bot.private(BOB).ask("Run it", says("gateway-denied")).await;
    assert!(agent.processes.all().is_empty());
    let (bot, agent) = start(&format!("allow = [{}]", BOB.id)).await;
    talk(&bot.private(BOB), &agent, "Run it").await;
    bot.private(CAROL).ask("Run it", says("gateway-denied")).await;
}

#[tokio::test]
async fn no_text_reaches_it_as_a_command_of_its_own_unless_that_is_listed() {
    let (bot, agent) = start("commands = ['review']").await;
    bot.chat.ask("/logout", says("unknown-command")).await;
    for text in ["/etc/hosts is wrong", "$logout"] {
        bot.chat.say(text);
        let turn = agent.turn().await;
        assert!(turn.text().starts_with('[') && turn.text().ends_with(text), "{}", turn.text());
        turn.answer("Fine.");
    }
    bot.chat.say("/review main");
    assert_eq!(agent.turn().await.text(), "/review main");
}

#[tokio::test]
async fn files_and_pictures_go_in_and_a_file_that_the_answer_names_comes_back() {
    let (bot, agent) = start("").await;
    bot.chat.say(Post::text("Sum it").document("sales.csv", "a\n1\n"));
    let turn = agent.turn().await;
    assert_eq!(fs::read_to_string(turn.folder.join(".chat/sales.csv")).unwrap(), "a\n1\n");
    assert!(turn.blocks[1]["uri"].as_str().unwrap().ends_with("/.chat/sales.csv") && turn.text().contains("sales.csv"));
    for name in ["total.md", "scratch.py"] {
        fs::write(turn.folder.join(name), "1").unwrap();
    }
    turn.answer("total.md has the sum of sales.csv.");
    assert_eq!(bot.chat.expect_where(|sent| !sent.files.is_empty()).await.files[0].name, "total.md");

    bot.chat.say(Post::text("And this?").photo(b"\xff\xd8\xff\xe0"));
    let turn = agent.turn().await;
    assert_eq!(turn.blocks[1], json!({"type": "image", "mimeType": "image/jpeg", "data": "/9j/4A=="}));
    turn.answer("A dot.");
    bot.chat.expect("A dot.").await;
    assert_eq!(bot.chat.messages().iter().map(|sent| sent.files.len()).sum::<usize>(), 1);
}

#[tokio::test]
async fn the_chat_is_told_how_many_named_files_do_not_come_back() {
    let (bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Split it").await;
    let names: Vec<_> = (1..=13).map(|number| format!("part{number}.md")).collect();
    for name in &names {
        fs::write(turn.folder.join(name), name).unwrap();
    }
    turn.answer(&format!("See {}.", names.join(", ")));
    bot.chat.expect(says("notice-files-left-out").and("3")).await;
    assert_eq!(bot.chat.messages().iter().map(|sent| sent.files.len()).sum::<usize>(), 10);
}

#[tokio::test]
async fn models_and_modes_are_chosen_with_model_and_a_mode_serves_only_admins() {
    for is_older in [false, true] {
        let (bot, agent) = start("allow = ['*']").await;
        agent.state.lock().is_older = is_older;
        let (ada, bob) = (bot.group(), bot.group().by(BOB));
        let choices = async |chat: &Chat| {
            let turn = prompt(chat, &agent, "Go").await;
            let chosen = format!("{} {}", turn.model, turn.mode);
            turn.answer("Gone.");
            chat.expect("Gone.").await;
            chosen
        };
        ada.ask("/model", says("gateway-models").and("small").and(says("gateway-modes")).and("bypass")).await;
        ada.ask("/model huge", says("model-unknown")).await;
        bob.ask("/model bypass", says("mode-admins-only")).await;
        bob.ask("/model small", says("model-chosen")).await;
        ada.ask("/model bypass", says("mode-chosen")).await;
        assert_eq!([choices(&ada).await, choices(&bob).await], ["small bypass", "small default"]);
        ada.ask("/model default", says("model-default")).await;
        assert_eq!(choices(&ada).await, "large default");
    }
}

#[tokio::test]
async fn a_failure_is_told_as_what_it_is_and_its_words_stay_out_of_the_chat() {
    let (bot, agent) = start("").await;
    for (code, words, key) in [
        (-32000, "Authentication required", "failure-agent-login"),
        (401, "API key not valid", "failure-agent-login"),
        (-32603, "API Error: 400 inner words", "failure-llm-error"),
        (-32603, "inner words", "failure-run-failed"),
    ] {
        let turn = prompt(&bot.chat, &agent, "Go").await;
        turn.say(words);
        turn.reply("error", json!({"code": code, "message": words}));
        bot.chat.expect(says(key)).await;
    }
    let turn = prompt(&bot.chat, &agent, "Go").await;
    turn.update(
        json!({"sessionUpdate": "session_info_update", "_meta": {"codex": {"threadStatus": {"type": "systemError"}}}}),
    );
    turn.answer(r#"{"error": {"code": 400, "message": "inner words"}}"#);
    bot.chat.expect(says("failure-llm-error")).await;
    for (reason, key) in [
        ("refusal", "failure-agent-refused"),
        ("max_tokens", "notice-truncated"),
        ("max_turn_requests", "failure-max-iterations-exceeded"),
    ] {
        prompt(&bot.chat, &agent, "Go").await.stop(reason);
        bot.chat.expect(says(key)).await;
    }
    assert_eq!(bot.chat.count("inner words"), 0);
}

#[tokio::test]
async fn entering_a_project_begins_a_session_there_which_is_told_the_talk() {
    let (folder, table) = git_project();
    let (bot, agent) = start(&table).await;
    let (_, first) = talk(&bot.chat, &agent, "The cart rounds wrongly").await;
    bot.chat.ask("/project shop", says("project-entered")).await;
    bot.chat.say(Post::text("See the log").document("run.txt", "line 7"));
    let turn = agent.turn().await;
    assert!(turn.session != first && turn.folder == folder.path() && turn.text().contains("The cart rounds wrongly"));
    assert_eq!(turn.blocks[1]["resource"]["text"], "line 7");
    turn.answer("Seen.");
    bot.chat.expect(says("notice-session-replaced")).await;
    assert_eq!(git(&folder, "status --porcelain"), " M notes.txt\n");
}

#[tokio::test]
async fn an_answer_is_neither_split_by_a_command_that_runs_on_nor_doubled_by_a_retry() {
    let (bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Serve it").await;
    turn.say("Starting.");
    let todos = json!({"todos": [{"content": "Start it", "status": "in_progress"}]});
    turn.update(json!({"sessionUpdate": "tool_call", "toolCallId": "t", "title": "todowrite", "rawInput": todos}));
    turn.update(json!({"sessionUpdate": "tool_call", "toolCallId": "c", "kind": "execute", "title": "serve"}));
    bot.chat.expect_preview("▶️ Start it").await;
    turn.say("It is half");
    turn.update(
        json!({"sessionUpdate": "agent_message_chunk", "content": {"text": "It is"}, "_meta": {"reset": true}}),
    );
    turn.update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "c"}));
    turn.say(" up and");
    turn.complete("listening");
    turn.update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "c"}));
    turn.answer(" running.");
    bot.chat.expect(exactly("Starting.\n\nIt is up and running.")).await;
}

#[tokio::test]
async fn a_later_file_of_the_same_name_does_not_replace_the_earlier() {
    let (bot, agent) = start("").await;
    for (content, name) in [("May", "sales.csv"), ("June", "sales-2.csv"), ("May", "sales.csv")] {
        bot.chat.say(Post::text("Read it").document("sales.csv", content));
        let turn = agent.turn().await;
        assert!(turn.text().ends_with(&format!("/.chat/{name}]")), "{}", turn.text());
        assert_eq!(fs::read_to_string(turn.folder.join(".chat/sales.csv")).unwrap(), "May");
        turn.answer("Seen.");
        bot.chat.expect("Seen.").await;
    }
}
