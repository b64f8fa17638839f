//! A conversation with a real `langgraph dev`, whose executable `GOALPOST_TEST_LANGGRAPH` names.

use std::{fs, path::Path, process::Stdio, time::Duration};

use tempfile::TempDir;
use tokio::process::{Child, Command};

use super::with_button;
use crate::support::{wire::*, *};

/// Serves a copy of tests/langgraph, since the server writes beside its graph.
async fn serve(folder: &Path) -> (Child, String) {
    for name in ["graph.py", "langgraph.json"] {
        fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/langgraph").join(name), folder.join(name)).unwrap();
    }
    let port = Port::bind().await.address().port().to_string();
    let executable = std::env::var_os("GOALPOST_TEST_LANGGRAPH").expect("GOALPOST_TEST_LANGGRAPH is set");
    let log = fs::File::create(folder.join("log")).unwrap();
    let server = Command::new(std::path::absolute(executable).unwrap())
        .args(["dev", "--no-browser", "--no-reload", "--host", "127.0.0.1", "--port", &port])
        .current_dir(folder)
        .env_clear()
        .envs([
            ("LANGGRAPH_CLI_NO_ANALYTICS", "1"),
            ("LANGGRAPH_NO_VERSION_CHECK", "1"),
            ("LANGSMITH_TRACING", "false"),
        ])
        .stdin(Stdio::null())
        .stdout(log.try_clone().unwrap())
        .stderr(log)
        .kill_on_drop(true)
        .spawn()
        .unwrap();
    let url = format!("http://127.0.0.1:{port}");
    let is_up = async || http_client().get(format!("{url}/ok")).send().await.is_ok();
    in_time(poll(is_up), || format!("langgraph dev:\n{}", fs::read_to_string(folder.join("log")).unwrap())).await;
    (server, url)
}

/// Another process gives no signal to wait for.
async fn poll(is_ready: impl AsyncFn() -> bool) {
    while !is_ready().await {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}

/// Starts a run that goes on once the folder holds a file named `released`.
async fn hold_a_run(chat: &Chat) -> TempDir {
    let folder = TempDir::new().unwrap();
    chat.say(format!("wait {}", folder.path().display()));
    in_time(poll(async || folder.path().join("reached").exists()), || "the graph to wait".to_owned()).await;
    folder
}

#[tokio::test]
#[ignore = "needs GOALPOST_TEST_LANGGRAPH"]
async fn real_langgraph_holds_a_conversation() {
    let folder = TempDir::new().unwrap();
    let (_server, url) = serve(folder.path()).await;
    let mut bot = Bot::with(&format!("[gateway]\nkind = \"langgraph\"\nurl = \"{url}\"")).await;
    let chat = bot.chat.clone();
    assert!(bot.home.run(&["doctor"]).await.stdout.contains("LangGraph, assistant agent"));
    chat.ask("by train only", "Turn 1: by train only").await;
    chat.ask("crash", says("failure-run-failed")).await;
    assert_eq!(chat.count("private words"), 0);

    chat.ask("deploy staging", says("approval-request").and("staging")).await;
    chat.ask("/approve", "The tool said staging: yes.").await;
    chat.ask("deploy production", says("approval-request").and("production")).await;
    chat.ask("/reject", "The tool said production: no.").await;
    chat.say("pick");
    chat.press(&with_button(&chat, "green").await, "green");
    chat.expect("The tool said green.").await;

    let held = hold_a_run(&chat).await;
    bot.restart().await;
    fs::write(held.path().join("released"), "").unwrap();
    chat.expect("Released in turn 6.").await;

    let _held = hold_a_run(&chat).await;
    chat.ask("/stop", anything()).await;
    chat.ask("after the stop", "Turn 8: after the stop").await;

    // The question is dropped, which leaves its tool call open.
    chat.ask("pick", "Which colour?").await;
    chat.ask("/stop", anything()).await;
    chat.ask("never mind", "Turn 10: never mind").await;

    let verdict =
        json!({"criteria": [{"number": 1, "met": true, "quote": "Turn 11: Name the train"}], "status": "met"});
    bot.model.synthesis(Reply::json(json!({"objective": "Name the train"}))).judge(Reply::json(verdict));
    chat.ask("/goal from-chat", says("goal-met")).await;
    assert!(bot.model.last(Purpose::Synthesis).mentions("by train only"));

    for (tool, decision, answer) in [
        ("wipe", "/reject", "wiped: False"),
        ("wipe", "/approve", "wiped: True"),
        ("reboot", "/reject not now", "I do not approve that tool call. not now"),
        ("reboot", "/approve", "The tool said rebooted."),
    ] {
        chat.ask(tool, says("approval-request")).await;
        chat.ask(decision, answer).await;
    }
    assert_eq!(chat.count_finals("rebooted"), 1);
}
