use super::*;

#[tokio::test]
async fn an_agent_inherits_no_secret_and_nothing_of_it_outlives_a_kill() {
    let agent = Agent::start().await;
    let settings = format!("{}env = {{ STUBBORN = 'yes' }}", agent.settings("gateway"));
    let mut bot = Bot::prepare(Channel::Telegram, &settings).await;
    bot.home.env("SOME_API_KEY", "not-for-the-agent").env("PATH", "/usr/bin:/bin");
    bot.serve().await;
    let _open = prompt(&bot.chat, &agent, "Go").await;
    let process = agent.processes.all().remove(0);
    let has = |name: &str| process.variables.iter().any(|variable| variable == name);
    assert!(has("STUBBORN") && has("PATH") && !has("SOME_API_KEY") && !has("GOALPOST_HOME"), "{process:?}");
    assert!(has("OPENCODE_PERMISSION") && has("CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"), "{process:?}");
    assert!(process.ids.iter().all(|id| fs::exists(format!("/proc/{id}")).unwrap()));
    bot.kill().await;
    process.ended().await;
}

#[tokio::test]
async fn stop_cancels_the_prompt_and_ends_what_it_started() {
    let (bot, agent) = start("").await;
    for obeys in [true, false] {
        let mut turn = prompt(&bot.chat, &agent, "Go").await;
        bot.chat.say("/stop");
        assert_eq!(turn.hear().await["method"], "session/cancel");
        turn.request(command("make"));
        assert_eq!(turn.decision().await, "cancelled");
        let session = turn.session.clone();
        if obeys {
            turn.stop("cancelled");
        }
        agent.processes.all().last().unwrap().ended().await;
        assert_eq!(talk(&bot.chat, &agent, "Again").await.1, session);
    }
}

#[tokio::test]
async fn an_idle_process_is_closed_and_its_session_loaded_again() {
    let (bot, agent) = start("idle_timeout = '200ms'").await;
    let (_, first) = talk(&bot.chat, &agent, "One").await;
    agent.processes.all()[0].ended().await;
    assert_eq!((talk(&bot.chat, &agent, "Two").await.1, agent.count("session/load")), (first, 1));
}

#[tokio::test]
async fn at_the_cap_a_turn_waits_until_a_process_can_make_room() {
    let (bot, agent) = start("max_processes = 1\nallow = ['*']").await;
    let (first, bob) = (prompt(&bot.chat, &agent, "One").await, bot.private(BOB));
    bob.say("Two");
    bob.expect_typing().await;
    assert_eq!(agent.processes.all().len(), 1);
    first.answer("First.");
    agent.turn().await.answer("Second.");
    assert!(!fs::exists(format!("/proc/{}", agent.processes.all()[0].ids[0])).unwrap());
    bob.expect("Second.").await;
}

#[tokio::test]
async fn forget_deletes_the_folder_and_the_agents_session() {
    let (bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Go").await;
    let (folder, session) = (turn.folder.clone(), turn.session.clone());
    turn.answer("Gone.");
    bot.chat.expect("Gone.").await;
    bot.chat.ask("/privacy", says("privacy-coding-agent")).await;
    bot.chat.ask("/forget", says("forget-ask")).await;
    bot.chat.say("/forget confirm");
    agent.heard.wait_for(|it| it["method"] == "session/delete" && it["params"]["sessionId"] == *session).await;
    assert!(!folder.exists());
}
