use std::process::Stdio;

use tokio::{
    io::AsyncReadExt,
    process::{Child, Command},
};

use super::*;

async fn with_shell(sandbox: &str, more: &str) -> Bot {
    Bot::with(&format!("{AUTO}[tools]\nshell = true\nsandbox = \"{sandbox}\"\n{more}")).await
}

async fn sh(bot: &Bot, command: &str) -> String {
    call(bot, "shell", json!({"command": command})).await
}

/// A named pipe, which ends once every process that writes to it is dead.
struct Lifeline(Child);

impl Lifeline {
    const HOLD: &str = "(echo up; exec sleep 100) > lifeline & wait";

    async fn at(folder: &std::path::Path) -> Self {
        assert!(Command::new("mkfifo").arg("lifeline").current_dir(folder).status().await.unwrap().success());
        Self::read(folder)
    }

    fn read(folder: &std::path::Path) -> Self {
        Self(
            Command::new("cat")
                .arg("lifeline")
                .current_dir(folder)
                .stdout(Stdio::piped())
                .kill_on_drop(true)
                .spawn()
                .unwrap(),
        )
    }

    async fn held(&mut self) {
        in_time(self.0.stdout.as_mut().unwrap().read_u8(), || "the command to start".to_owned()).await.unwrap();
    }

    async fn released(mut self) {
        in_time(self.0.wait(), || "the command's child to die".to_owned()).await.unwrap();
    }
}

async fn shares_the_workspace(bot: &Bot) {
    write(bot, "in/list.txt", "b\na\n").await;
    write(bot, "old.txt", "old").await;
    assert_eq!(sh(bot, "mkdir out && sort in/list.txt > out/sorted.txt && rm old.txt").await, "(no output)");
    assert_eq!(call(bot, "list_files", json!({})).await, "in/list.txt (4 bytes)\nout/sorted.txt (4 bytes)");
    write(bot, "in/list.txt", "c\nd\n").await;
    assert_eq!(
        sh(bot, "cat out/sorted.txt in/list.txt; echo oops >&2; exit 3").await,
        "a\nb\nc\nd\noops\n[exit status: 3]"
    );
}

async fn follows_no_link(bot: &Bot) {
    let outside = bot.home.write("outside/secret.txt", "not for the agent");
    let links = format!("ln -s {} file; ln -s {} folder", outside.display(), outside.parent().unwrap().display());
    assert_has(&sh(bot, &links).await, "2 left out");
    assert_has(&read(bot, "file").await, "no file");
    assert_has(&read(bot, "folder/secret.txt").await, "no file");
    write(bot, "file", "one").await;
    write(bot, "folder/secret.txt", "two").await;
    assert_eq!(sh(bot, "cat file folder/secret.txt").await, "onetwo");
    assert_eq!(std::fs::read_to_string(outside).unwrap(), "not for the agent");
}

async fn has_an_empty_environment(bot: &Bot) {
    let variables = sh(bot, "env").await;
    let set_by_sh = |line: &str| ["PWD=", "OLDPWD=", "SHLVL=", "_="].iter().any(|name| line.starts_with(name));
    assert!(variables.lines().all(set_by_sh), "{variables}");
}

#[tokio::test]
async fn the_shell_and_the_file_tools_share_the_workspace() {
    let bot = with_shell("none", "").await;
    shares_the_workspace(&bot).await;
    std::fs::remove_dir_all(bot.home.path("workspaces")).unwrap();
    assert_eq!(sh(&bot, "cat out/sorted.txt").await, "a\nb");
}

#[tokio::test]
async fn a_link_that_a_command_makes_is_never_followed() {
    follows_no_link(&with_shell("none", "").await).await;
}

#[tokio::test]
async fn a_command_has_an_empty_environment() {
    has_an_empty_environment(&with_shell("none", "").await).await;
}

#[tokio::test]
async fn long_output_keeps_its_start_and_its_end() {
    let output = sh(&with_shell("none", "output_chars = 400").await, "seq 200000").await;
    assert!(output.starts_with("1\n2\n") && output.ends_with("\n200000") && output.len() < 500, "{output}");
}

#[tokio::test]
async fn output_is_decoded_also_where_it_is_cut() {
    let bot = with_shell("none", "output_chars = 400").await;
    let line = "这是一行用国标编码保存的中文日志";
    upload(&bot, "log.txt", encoding_rs::GBK.encode(&format!("{line}\n").repeat(500)).0).await;
    for command in ["head -n 3 log.txt", "cat log.txt"] {
        let output = sh(&bot, command).await;
        assert!(output.starts_with(line) && output.ends_with(line), "{output}");
    }
}

#[tokio::test]
async fn a_command_that_passes_the_quota_is_stopped_and_changes_nothing() {
    let bot = with_shell("none", "workspace_bytes = 1000").await;
    write(&bot, "kept.txt", "kept").await;
    for command in ["rm kept.txt; seq 1000 > big", "rm kept.txt; seq 1000 > big; sleep 100"] {
        assert_has(&sh(&bot, command).await, "quota of 1000 bytes");
        assert_eq!(sh(&bot, "ls").await, "kept.txt");
    }
}

#[tokio::test]
async fn a_timeout_kills_all_that_the_command_started() {
    let bot = with_shell("none", "timeout = \"3s\"").await;
    let mut lifeline = Lifeline::at(&bot.home.path("")).await;
    let command = format!("cd {}; {}", bot.home.path("").display(), Lifeline::HOLD);
    assert_has(&sh(&bot, &command).await, "timed out");
    lifeline.held().await;
    lifeline.released().await;
}

#[tokio::test]
async fn stop_kills_all_that_the_command_started() {
    let bot = with_shell("none", "timeout = \"10m\"").await;
    let mut lifeline = Lifeline::at(&bot.home.path("")).await;
    let command = format!("cd {}; {}", bot.home.path("").display(), Lifeline::HOLD);
    bot.model.chat(Reply::tool("shell", json!({"command": command})));
    bot.chat.say("Run it");
    lifeline.held().await;
    bot.chat.say("/stop");
    lifeline.released().await;
    bot.chat.echo("Still there?").await;
    assert_has(&last_result(&bot), "outcome is unknown");
}

#[tokio::test]
async fn the_shell_does_not_run_unconfined_when_bubblewrap_is_missing() {
    let bot = Bot::prepare(Channel::Telegram, "[tools]\nshell = true").await;
    bot.home.env("PATH", bot.home.path("").to_str().unwrap());
    assert_has(&bot.home.run(&["serve"]).await.failure(), "needs bubblewrap");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_gives_a_command_the_workspace() {
    let bot = with_shell("bubblewrap", "").await;
    shares_the_workspace(&bot).await;
    follows_no_link(&bot).await;
    has_an_empty_environment(&bot).await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_hides_the_home_and_the_network() {
    let (bot, site) = (with_shell("bubblewrap", "").await, site(|_| "reached").await);
    assert_has(&sh(&bot, &format!("cat {}", bot.home.path("goalpost.toml").display())).await, "No such file");
    assert_has(&sh(&bot, "touch /beside-the-workspace").await, "Read-only");
    assert_has(&sh(&bot, &format!("bash -c 'echo > /dev/tcp/127.0.0.1/{}'", site.address.port())).await, "refused");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_dies_whole_on_stop() {
    let bot = with_shell("bubblewrap", "timeout = \"10m\"").await;
    let command = format!("mkfifo lifeline; {}", Lifeline::HOLD);
    bot.model.chat(Reply::tool("shell", json!({"command": command})));
    bot.chat.say("Run it");
    let appears = async {
        loop {
            let mut folders =
                std::fs::read_dir(bot.home.path("workspaces")).into_iter().flatten().map(|entry| entry.unwrap().path());
            match folders.find(|folder| folder.join("lifeline").exists()) {
                Some(folder) => return folder,
                None => tokio::task::yield_now().await,
            }
        }
    };
    let mut lifeline = Lifeline::read(&in_time(appears, || "the command to make its pipe".to_owned()).await);
    lifeline.held().await;
    bot.chat.say("/stop");
    lifeline.released().await;
}
