//! The adapter against simcord, a Discord server that others wrote. The checks are in tests/clients/discord_peer.py.

use super::*;
use std::{env, path::Path, time::Duration};
use tokio::{process::Command, time::timeout};

const DEADLINE: Duration = Duration::from_secs(600);

#[tokio::test]
#[ignore = "needs Python"]
async fn real_simcord_takes_what_the_bot_sends_and_is_understood() {
    let model = Model::start().await;
    model.otherwise(Purpose::Chat, |prompt| match (prompt.last_user_text(), prompt.tool_results().as_slice()) {
        ("ask me", []) => Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]})),
        ("ask me", [answer]) => Reply::text(&format!("You chose: {answer}")),
        ("report", []) => Reply::tool("write_file", json!({"path": "report.txt", "content": "all is well"})),
        ("report", [_]) => Reply::tool("send_file", json!({"path": "report.txt"})),
        (text, _) => Reply::text(&format!("echo: {text}")),
    });
    let home = Home::new(&[&model.settings()]).await;
    let python = env::var_os("GOALPOST_TEST_PYTHON").expect("GOALPOST_TEST_PYTHON names a Python interpreter");
    let mut command = Command::new(python);
    command.arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/clients/discord_peer.py"));
    command.arg(env!("CARGO_BIN_EXE_goalpost")).arg(home.path("")).kill_on_drop(true);
    let output = timeout(DEADLINE, command.output()).await.expect("the script ends in time").unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
