//! Coding agents as a gateway.

mod approvals;
mod calls;
mod faults;
mod goals;
mod mentions;
mod processes;
mod real;
mod recordings;
mod recovery;
mod set_up;
mod turns;

use crate::support::{
    acp::{Agent, Turn, command, edit},
    *,
};
use std::{fs, process::Command};
use tempfile::TempDir;

/// `keys` go on in the `[gateway]` table. Ada is the admin.
async fn start(keys: &str) -> (Bot, Agent) {
    let agent = Agent::start().await;
    (Bot::with(&format!("{}{keys}", agent.settings("gateway"))).await, agent)
}

async fn prompt(chat: &Chat, agent: &Agent, text: &str) -> Turn {
    chat.say(Post::mention(text));
    agent.turn().await
}

/// A whole turn. Gives the prompt's text and its session.
async fn talk(chat: &Chat, agent: &Agent, text: &str) -> (String, String) {
    let turn = prompt(chat, agent, text).await;
    let (seen, answer) = ((turn.text().to_owned(), turn.session.clone()), format!("Heard {text}"));
    turn.answer(&answer);
    chat.expect(exactly(&answer)).await;
    seen
}

/// With one committed file, and one that was changed before any goal. Gives its table too.
fn git_project() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    for (name, content) in [("cart.py", "a\nb\n"), ("notes.txt", "old\n"), (".gitignore", "*.log\n")] {
        fs::write(folder.path().join(name), content).unwrap();
    }
    git(&folder, "init -q && git add . && git commit -qm start");
    fs::write(folder.path().join("notes.txt"), "the user's own change\n").unwrap();
    let table = format!("\n[projects.shop]\npath = '{}'\n", folder.path().display());
    (folder, table)
}

fn git(folder: &TempDir, line: &str) -> String {
    let mut shell = Command::new("sh");
    shell.args(["-c", &format!("git {line}")]).current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null");
    shell.env("GIT_AUTHOR_NAME", "Test").env("GIT_COMMITTER_NAME", "Test").env("EMAIL", "test@example.com");
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

fn without_model(home: &Home) {
    let mut settings: toml::Table = fs::read_to_string(home.path("goalpost.toml")).unwrap().parse().unwrap();
    settings.remove("model");
    home.write("goalpost.toml", settings.to_string());
}

fn met(quote: &str) -> Value {
    json!({"criteria": [{"met": true, "quote": quote}], "status": "met", "progress": true})
}
