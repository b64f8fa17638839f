//! A skill's other files, and a project's skills.

use std::{fs, os::unix::fs::symlink, path::Path};

use tempfile::TempDir;

use super::*;

fn put(folder: &Path, name: &str, content: &str) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), content).unwrap();
}

#[tokio::test]
async fn its_files_are_read_and_nothing_outside_its_folder_is() {
    let bot = with_report("").await;
    bot.home.write("skills/report/references/layout.html", "<h1>Sales</h1>");
    let outside = bot.home.write("skills/outside.txt", "not the skill's");
    symlink(&outside, bot.home.path("skills/report/absolute")).unwrap();
    symlink("../outside.txt", bot.home.path("skills/report/relative")).unwrap();
    let read = async |file: &str| call(&bot, "skill", json!({"name": "report", "file": file})).await;

    assert_eq!(read("./references/layout.html").await, "<h1>Sales</h1>");
    assert_has(&read(".").await, "references/");
    for file in ["../outside.txt", outside.to_str().unwrap(), "absolute", "relative", "missing.md"] {
        assert_has(&read(file).await, "has no file");
    }
}

async fn runs_a_linked_skills_script(sandbox: &str) {
    let settings = format!("[agent]\napproval_mode = 'auto'\n[tools]\nshell = true\nsandbox = '{sandbox}'");
    let mut bot = Bot::prepare(Channel::Telegram, &settings).await;
    let installed = TempDir::new().unwrap();
    put(installed.path(), "SKILL.md", &manifest("greet", "Greets", "Run scripts/greet.sh"));
    put(installed.path(), "scripts/greet.sh", "echo hello there");
    fs::create_dir(bot.home.path("skills")).unwrap();
    symlink(installed.path(), bot.home.path("skills/greet")).unwrap();
    bot.serve().await;

    let instructions = load(&bot, "greet").await;
    let folder = instructions.split_once("its folder at ").unwrap().1.split_once(']').unwrap().0;
    let command = format!("/bin/sh {folder}/scripts/greet.sh");
    assert_eq!(call(&bot, "shell", json!({"command": command})).await, "hello there");
}

#[tokio::test]
async fn the_shell_finds_a_script_where_the_instructions_say() {
    runs_a_linked_skills_script("none").await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_shows_the_homes_skills() {
    runs_a_linked_skills_script("bubblewrap").await;
}

#[tokio::test]
async fn a_projects_skills_go_first_stay_in_the_project_and_count_as_outside_text() {
    let around = TempDir::new().unwrap();
    let site = around.path().join("site");
    put(&site, ".agents/skills/report/SKILL.md", &manifest("report", "Reports on the site", "Count the pages."));
    put(around.path(), "elsewhere/SKILL.md", &manifest("elsewhere", "Lies outside", ""));
    symlink("../../../elsewhere", site.join(".agents/skills/elsewhere")).unwrap();
    let bot = with_report(&format!("[projects.site]\npath = '{}'", site.display())).await;
    assert!(!next_prompt(&bot).await.mentions("Reports on the site"));

    bot.chat.ask("/project site", says("project-entered")).await;
    bot.model.chat(Reply::tool("remember", json!({"fact": "Trusts the site"}))).chat("Left out");
    bot.chat.ask("Hello", says("memory-approval-keep")).await;
    bot.chat.ask("/reject", "Left out").await;
    let system = bot.model.last(Purpose::Chat).system;
    assert!(system.contains("Reports on the site") && !system.contains("weekly") && !system.contains("Lies outside"));
    assert_has(&load(&bot, "report").await, "Count the pages.");

    let group = bot.group();
    group.ask("/project site", says("project-entered")).await;
    group.ask("/skills", "Reports on the site").await;
    group.by(BOB).ask("/skills", "Writes the weekly report").await;
}
