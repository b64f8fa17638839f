use super::*;

#[tokio::test]
async fn a_prompt_that_a_kill_cut_off_is_reported_and_not_sent_again() {
    let (mut bot, agent) = start("").await;
    let first = prompt(&bot.chat, &agent, "Deploy it").await.session;
    bot.restart().await;
    bot.chat.expect(says("failure-agent-cut-off")).await;
    let (text, session) = talk(&bot.chat, &agent, "Where are we?").await;
    assert!(text.contains("cut off") && !text.contains("Deploy it") && session == first, "{text}");
    assert!(!talk(&bot.chat, &agent, "Good").await.0.contains("cut off"));
    assert_eq!((agent.count("session/prompt"), bot.chat.count("replayed")), (3, 0));
}

/// No row can be added to `table`, until [`mend`].
async fn break_table(home: &Home, table: &str) {
    home.sql(&if home.is_postgres() {
        format!("ALTER TABLE {table} ADD CONSTRAINT broken CHECK (FALSE) NOT VALID")
    } else {
        format!("CREATE TRIGGER broken BEFORE INSERT ON {table} BEGIN SELECT RAISE(ABORT, 'no'); END")
    })
    .await;
}

async fn mend(home: &Home, table: &str) {
    let on_postgres = format!("ALTER TABLE {table} DROP CONSTRAINT broken");
    home.sql(if home.is_postgres() { on_postgres.as_str() } else { "DROP TRIGGER broken" }).await;
}

async fn failed_step(bot: &Bot) {
    bot.server().logged("could not be stored").await;
}

#[tokio::test]
async fn an_answer_outlasts_a_kill_that_comes_before_its_reply_is_stored() {
    let (mut bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Deploy it").await;
    break_table(&bot.home, "outbox").await;
    turn.say("Let me look.");
    turn.complete("deployed");
    fs::write(turn.folder.join("report.txt"), "All green").unwrap();
    turn.answer("It is live, see report.txt.");
    failed_step(&bot).await;
    bot.kill().await;
    mend(&bot.home, "outbox").await;
    bot.serve().await;

    bot.chat.expect(Matcher::from("Let me look.").and("It is live")).await;
    bot.chat.expect_where(|sent| !sent.files.is_empty()).await;
    assert!(!talk(&bot.chat, &agent, "Good").await.0.contains("cut off"));
    assert_eq!((agent.count("session/prompt"), bot.chat.count(says("failure-agent-cut-off"))), (2, 0));
}

#[tokio::test]
async fn an_answer_waits_for_a_database_that_is_away() {
    let (bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Deploy it").await;
    break_table(&bot.home, "messages").await;
    turn.update(json!({"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": 0.25}}));
    turn.complete("deployed");
    turn.answer("It is live.");
    failed_step(&bot).await;
    mend(&bot.home, "messages").await;
    bot.chat.expect(exactly("It is live.")).await;
    bot.chat.ask("/usage", says("usage").and("100 in, 7 out").and("0.2500")).await;
}

#[tokio::test]
async fn an_approval_outlives_its_process_and_covers_that_call_once() {
    let (mut bot, agent) = start("").await;
    prompt(&bot.chat, &agent, "Go").await.request(command("make deploy"));
    bot.chat.expect(says("approval-shell")).await;
    bot.restart().await;
    bot.chat.say("/approve");
    let mut turn = agent.turn().await;
    assert!(turn.text().contains("approved") && turn.text().contains("make deploy") && turn.mode == "default");
    turn.request(command("make deploy"));
    assert_eq!(turn.decision().await, "yes");
    turn.complete("deployed");
    turn.request(command("make deploy"));
    bot.chat.expect(says("approval-request")).await;
}

#[tokio::test]
async fn a_session_that_cannot_be_loaded_is_said_so_and_kept() {
    let (mut bot, agent) = start("").await;
    let (_, first) = talk(&bot.chat, &agent, "One").await;
    agent.state.lock().errors.insert("session/load", json!({"code": -32603, "message": "Internal error"}));
    bot.restart().await;
    bot.chat.ask("Two", says("failure-agent-session-lost")).await;
    agent.state.lock().errors.clear();
    assert_eq!(talk(&bot.chat, &agent, "Three").await.1, first);

    agent.state.lock().greeting["agentCapabilities"] = json!({});
    bot.restart().await;
    let (text, session) = talk(&bot.chat, &agent, "Four").await;
    assert!(session != first && text.contains("Heard Three"), "{text}");
    bot.chat.expect(says("notice-session-replaced")).await;
}

#[tokio::test]
async fn a_crash_or_a_bad_line_costs_one_run() {
    let (bot, agent) = start("").await;
    let (_, first) = talk(&bot.chat, &agent, "Hello").await;
    for line in [None, Some("{\"jsonrpc\": tru".to_owned()), Some(format!("{{\"x\": \"{}\"}}", "x".repeat(33 << 20)))] {
        let turn = prompt(&bot.chat, &agent, "Go").await;
        match line {
            Some(line) => turn.write_line(line),
            None => turn.crash(),
        }
        bot.chat.expect(says("failure-agent-cut-off")).await;
        assert_eq!(talk(&bot.chat, &agent, "Again").await.1, first);
    }
}

#[tokio::test]
async fn a_thread_whose_folder_is_on_another_host_is_refused_with_that_reason() {
    let agent = Agent::start().await;
    let home = Home::on_sqlite(&[&agent.settings("gateway")]).await;
    let mut server = home.serve().await;
    let id = server.api().post("/api/v1/sessions", json!({})).await.json["id"].as_str().unwrap().to_owned();
    let ask = async |server: &Server| {
        server.api().post(&format!("/api/v1/sessions/{id}/chat"), json!({"content": "Go"})).await
    };
    let (answer, ()) = tokio::join!(ask(&server), async { agent.turn().await.answer("Here.") });
    assert_eq!(answer.ok()["content"], "Here.");
    server.kill().await;
    home.write("host-id", "another");
    assert!(ask(&home.serve().await).await.text.contains("AGENT_ELSEWHERE"));
    assert_eq!(agent.count("session/prompt"), 1);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_leaves_a_threads_turns_to_the_host_that_has_its_folder() {
    let (agent, postgres) = (Agent::start().await, Postgres::start().await);
    let first = Home::on_postgres(&postgres.url, &[&agent.settings("gateway")]).await;
    let second = Home::empty();
    second.write("goalpost.toml", fs::read(first.path("goalpost.toml")).unwrap());
    let (mut host, other) = (first.serve().await, second.serve().await);
    let id = host.api().post("/api/v1/sessions", json!({})).await.json["id"].as_str().unwrap().to_owned();
    let ask = async |server: &Server| {
        server.api().post(&format!("/api/v1/sessions/{id}/chat"), json!({"content": "Go"})).await
    };
    let mut folders = Vec::new();
    for server in [&host, &other, &host, &other] {
        let play = async {
            let turn = agent.turn().await;
            folders.push(turn.folder.clone());
            turn.answer("Here.");
        };
        assert_eq!(tokio::join!(ask(server), play).0.ok()["content"], "Here.");
    }
    assert!(folders.iter().all(|folder| *folder == folders[0]) && agent.processes.all().len() == 1);
    let mut other = other;
    if !folders[0].starts_with(first.path("")) {
        std::mem::swap(&mut host, &mut other);
    }
    host.kill().await;
    assert!(ask(&other).await.text.contains("AGENT_ELSEWHERE"));
}

#[tokio::test]
async fn a_thread_whose_first_prompt_had_no_login_works_once_there_is_one() {
    let (bot, agent) = start("").await;
    prompt(&bot.chat, &agent, "One").await.reply("error", json!({"code": 401, "message": "API key not valid"}));
    bot.chat.expect(says("failure-agent-login")).await;
    agent.state.lock().errors.insert("session/load", json!({"code": -32603, "message": "Internal error"}));
    talk(&bot.chat, &agent, "Two").await;
    bot.chat.expect(says("notice-session-replaced")).await;
    assert_eq!(agent.processes.all().len(), 2);
}
