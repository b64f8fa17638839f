use super::*;
use std::os::unix::fs::PermissionsExt;

async fn doctor(home: &Home, agent: &Agent) -> Output {
    tokio::join!(home.run(&["doctor"]), async { agent.turn().await.answer("OK") }).0
}

#[tokio::test]
async fn doctor_says_when_it_cannot_tell_whether_the_agent_asks() {
    let agent = Agent::start().await;
    let home = Home::new(&[&agent.settings("gateway")]).await;
    let known = doctor(&home, &agent).await.success();
    assert!(known.contains("claude-stand-in 1.0") && !says("cli-doctor-agent-unasking").matches(&known), "{known}");
    agent.state.lock().greeting["agentInfo"] = Value::Null;
    assert!(says("cli-doctor-agent-unasking").matches(&doctor(&home, &agent).await.success()));
    home.configure("[gateway]\nmode = 'careful'");
    assert!(doctor(&home, &agent).await.stdout.contains("no mode \"careful\"; it has auto, default, bypass"));
    agent.state.lock().errors.insert("session/new", json!({"code": -32000, "message": "Authentication required"}));
    assert!(home.run(&["doctor"]).await.stdout.contains("not logged in"));
}

#[tokio::test]
async fn a_program_that_is_missing_is_named() {
    let bot = Bot::with("[gateway]\nkind = 'acp'\ncommand = 'no-such-agent'").await;
    bot.chat.ask("Go", says("failure-agent-not-started")).await;
    assert!(bot.home.run(&["doctor"]).await.stdout.contains("cannot run no-such-agent"));
    for (keys, problem) in [
        ("kind = 'acp'", "has no command"),
        ("kind = 'acp'\ncommand = './agent'", "whole path"),
        ("command = 'codex-acp'", "kind = \"acp\""),
    ] {
        let home = Home::new(&[&format!("[gateway]\n{keys}")]).await;
        assert!(home.run(&["serve"]).await.failure().contains(problem));
    }
}

#[tokio::test]
async fn init_offers_the_agents_on_the_path_and_then_needs_no_model() {
    let home = Home::empty();
    for program in ["bin/gemini", "bin/claude"] {
        fs::set_permissions(home.write(program, "#!/bin/sh\n"), fs::Permissions::from_mode(0o755)).unwrap();
    }
    home.env("PATH", home.path("bin").to_str().unwrap());
    assert!(
        home.run(&["init", "--agent", "codex"])
            .await
            .failure()
            .contains("npm install -g @agentclientprotocol/codex-acp")
    );
    let mut terminal = home.in_terminal(&["init", "--no-check"]);
    terminal.answer("Only in the terminal", &format!("{}\r", Terminal::UP)).await;
    terminal.shows("needs claude-agent-acp").await;
    terminal.answer("Gemini CLI", &format!("{}\r", Terminal::DOWN)).await;
    terminal.answer("audit", "n\r").await;
    terminal.answer("Set up more (a project)?", "\r").await;
    assert_eq!(terminal.exit_code().await, Some(0));
    let written = fs::read_to_string(home.path("goalpost.toml")).unwrap();
    assert!(written.contains("command = \"gemini\"\nargs = [\"--acp\"]") && !written.contains("[model]"), "{written}");
}
