use super::*;

#[tokio::test]
async fn a_goal_goes_through_a_failing_check_and_ends_with_its_diff() {
    let (folder, table) = git_project();
    let (bot, agent) = start(&format!("env = {{ AGENT_ONLY = 'x' }}{table}")).await;
    bot.chat.ask("/project shop", says("project-entered")).await;
    bot.model.criteria(&["The cart is mended"]).judge(Reply::json(met("+mended")));
    bot.chat.say("/goal Mend the cart");
    let turn = agent.turn().await;
    assert!(turn.text().contains("- The cart is mended"), "{}", turn.text());
    bot.chat.ask("/goal check echo \"in $PWD$AGENT_ONLY.\" >&2; grep -q mended cart.py", says("goal-check-set")).await;
    turn.answer("It is mended.");

    let turn = agent.turn().await;
    assert!(turn.text().contains(&format!("| in {}.", folder.path().display())), "{}", turn.text());
    assert!(bot.model.asked(Purpose::Judge).is_empty());
    for (name, content) in [("cart.py", "a\nmended\n"), ("test_购物车.py", "x\n"), ("run.log", "ignored\n")] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    git(&folder, "commit -qm mend cart.py");
    turn.answer("Now it is.");
    let ending = bot.chat.expect(says("goal-met").and(says("goal-check-passed"))).await;
    assert!(ending.text.ends_with("Files changed: 2\n• cart.py +1 −1\n• test_购物车.py +1 −0"), "{}", ending.text);
    let files: Vec<_> = bot.chat.messages().into_iter().flat_map(|sent| sent.files).collect();
    let diff = String::from_utf8_lossy(&files[0].bytes);
    assert!(files.len() == 1 && diff.contains("-b\n+mended\n") && !diff.contains("notes.txt"), "{diff}");
    assert_eq!(git(&folder, "diff --cached --name-only"), "", "the project's index is left alone");

    let (api, goals) = (bot.api(), "/api/v1/console/goals");
    let id = api.get(goals).await.ok()["data"][0]["id"].take();
    let shown = api.get(&format!("{goals}/{}", id.as_str().unwrap())).await.ok();
    assert_eq!(shown["changed_files"], 2);
    assert_eq!(shown["changes"][1], json!({"path": "test_购物车.py", "added": 1, "removed": 0, "is_new": true}));
}

#[tokio::test]
async fn with_no_model_the_agent_writes_and_verifies_in_sessions_that_cannot_write() {
    let agent = Agent::start().await;
    let mut bot = Bot::prepare(Channel::Telegram, &agent.settings("gateway")).await;
    without_model(&bot.home);
    bot.serve().await;
    let (_, session) = talk(&bot.chat, &agent, "We need a greeting in hello.md").await;
    bot.chat.say("/goal from-chat");
    let writer = agent.turn().await;
    assert!(writer.session != session && writer.text().contains("We need a greeting"));
    writer.answer(&json!({"objective": "Write a greeting in hello.md", "criteria": ["It greets"]}).to_string());

    let worker = agent.turn().await;
    let folder = worker.folder.clone();
    fs::write(folder.join("hello.md"), "Good morning").unwrap();
    worker.answer("Written.");

    let mut verifier = agent.turn().await;
    assert!(verifier.session != session && verifier.folder != folder && verifier.mode == "default");
    verifier.request(edit(&folder.join("hello.md"), "", "x"));
    assert_eq!(verifier.decision().await, "no");
    verifier.stop("cancelled");
    agent.turn().await.answer(
        "I will look.\n<tool_call>{\"name\": \"read_file\", \"arguments\": {\"path\": \"hello.md\"}}</tool_call>",
    );
    let verifier = agent.turn().await;
    assert!(verifier.text().contains("The result of read_file:\n| Good morning"), "{}", verifier.text());
    verifier.answer(&met("Good morning").to_string());
    bot.chat.expect(says("goal-met").and("hello.md")).await;
    assert_eq!(agent.processes.all().len(), 2);
}

#[tokio::test]
async fn after_a_kill_a_goal_goes_on_with_a_turn_that_says_what_happened() {
    let (mut bot, agent) = start("").await;
    let not_yet =
        json!({"criteria": [{"met": false, "reason": "Nothing yet."}], "status": "not_yet", "progress": true});
    bot.model.judge(Reply::json(not_yet)).judge(Reply::json(met("All tidy")));
    bot.chat.say("/goal Tidy up");
    let _cut = agent.turn().await;
    bot.restart().await;
    bot.chat.expect(says("failure-agent-cut-off")).await;
    let turn = agent.turn().await;
    assert!(turn.text().contains("cut off") && turn.text().contains("not met yet"), "{}", turn.text());
    turn.answer("All tidy.");
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_correction_reaches_the_agent_after_the_call_that_is_under_way() {
    let (bot, agent) = start("").await;
    bot.chat.say("/goal Tidy up");
    let mut turn = agent.turn().await;
    bot.chat.expect_reaction(&bot.chat.say("Leave the docs")).await;
    turn.complete("done");
    assert_eq!(turn.hear().await["method"], "session/cancel");
    turn.stop("cancelled");
    assert!(agent.turn().await.text().ends_with("Leave the docs"));
}

#[tokio::test]
async fn an_outage_of_the_agents_provider_is_a_wait() {
    let (bot, agent) = start("").await;
    let card = bot.chat.ask("/goal Tidy up", says("goal-state-running")).await;
    agent.turn().await.reply("error", json!({"code": -32603, "message": "API Error: 529 overloaded_error"}));
    bot.chat.changed(&card, |card| card.text.contains("waiting")).await;
}

#[tokio::test]
async fn the_verifier_sees_output_that_came_in_pieces_and_a_call_that_had_no_result() {
    let (bot, agent) = start("").await;
    bot.model.judge(Reply::json(met("3 tests passed")));
    bot.chat.say("/goal Tidy up");
    let turn = agent.turn().await;
    for (id, line) in [("c", "make test"), ("d", "make deploy")] {
        turn.update(json!({"sessionUpdate": "tool_call", "toolCallId": id, "kind": "execute", "title": line}));
    }
    for (data, status) in [("3 tests", "in_progress"), (" passed\n", "completed")] {
        let meta = json!({"terminal_output_delta": {"data": data}});
        turn.update(json!({"sessionUpdate": "tool_call_update", "toolCallId": "c", "status": status, "_meta": meta}));
    }
    turn.answer("All tidy.");
    bot.chat.expect(says("goal-met")).await;
    let asked = bot.model.last(Purpose::Judge);
    assert!(asked.mentions("3 tests passed") && asked.mentions("before this call had a result"));
}

#[tokio::test]
async fn a_writers_session_is_deleted_also_when_it_fails() {
    let agent = Agent::start().await;
    let mut bot = Bot::prepare(Channel::Telegram, &agent.settings("gateway")).await;
    without_model(&bot.home);
    bot.serve().await;
    talk(&bot.chat, &agent, "We need a greeting in hello.md").await;
    bot.chat.say("/goal from-chat");
    let writer = agent.turn().await;
    let session = writer.session.clone();
    writer.reply("error", json!({"code": -32603, "message": "Internal error"}));
    agent.heard.wait_for(|it| it["method"] == "session/delete" && it["params"]["sessionId"] == *session).await;
}

#[tokio::test]
async fn the_diff_of_a_folder_in_a_repository_obeys_the_rules_above_it_and_skips_what_git_cannot_add() {
    let (folder, _) = git_project();
    git(&folder, "init -q app/vendor");
    let app = folder.path().join("app");
    let (bot, agent) = start(&format!("[projects.app]\npath = '{}'", app.display())).await;
    bot.chat.ask("/project app", says("project-entered")).await;
    bot.model.criteria(&["The cart is mended"]).judge(Reply::json(met("+mended")));
    bot.chat.say("/goal Mend the cart");
    let turn = agent.turn().await;
    for name in ["main.py", "run.log", "../cart.py"] {
        fs::write(app.join(name), "mended\n").unwrap();
    }
    turn.answer("It is mended.");
    bot.chat.expect(says("goal-met").and("Files changed: 1\n• main.py +1 −0")).await;
}

#[tokio::test]
async fn the_diff_has_tracked_files_that_a_rule_ignores_in_a_linked_worktree_too() {
    let (folder, _) = git_project();
    for name in ["changed.log", "gone.log", "same.log"] {
        fs::write(folder.path().join(name), "old\n").unwrap();
    }
    fs::create_dir_all(folder.path().join(".git/info")).unwrap();
    fs::write(folder.path().join(".git/info/exclude"), "private.txt\n").unwrap();
    git(&folder, "add -f *.log && git commit -qm logs && git worktree add -q linked");
    for project in [folder.path().join("linked"), folder.path().to_owned()] {
        let (bot, agent) = start(&format!("[projects.app]\npath = '{}'", project.display())).await;
        bot.chat.ask("/project app", says("project-entered")).await;
        bot.model.criteria(&["The cart is mended"]).judge(Reply::json(met("+mended")));
        bot.chat.say("/goal Mend the cart");
        let turn = agent.turn().await;
        for name in ["changed.log", "new.log", "private.txt"] {
            fs::write(project.join(name), "mended\n").unwrap();
        }
        fs::remove_file(project.join("gone.log")).unwrap();
        turn.answer("It is mended.");
        bot.chat.expect(says("goal-met").and("Files changed: 2\n• changed.log +1 −1\n• gone.log +0 −1")).await;
    }
}
