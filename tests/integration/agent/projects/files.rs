//! What the file tools see of a project.

use std::{os::unix::fs::PermissionsExt, time::SystemTime};

use super::*;

#[tokio::test]
async fn an_edit_keeps_the_mode_and_goes_through_a_link() {
    let scene = Scene::with(AUTO).await;
    let (bot, file) = (&scene.bot, scene.put("bin/run.sh", "echo one"));
    fs::set_permissions(&file, fs::Permissions::from_mode(0o750)).unwrap();
    scene.link("run", "bin/run.sh");
    call(bot, "edit_file", json!({"path": "run", "old_text": "one", "new_text": "two"})).await;
    assert_eq!(read(bot, file.canonicalize().unwrap().to_str().unwrap()).await, "echo two");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(call(bot, "list_files", json!({})).await, "bin/\nrun -> bin/run.sh");
    assert_eq!(call(bot, "list_files", json!({"path": "bin"})).await, "bin/run.sh (8 bytes)");

    fs::set_permissions(&file, fs::Permissions::from_mode(0o444)).unwrap();
    assert_has(&write(bot, "run", "x").await, "read-only");
    assert_has(&write(bot, "bin", "x").await, "is a folder");
    assert_has(&write(bot, "bin/run.sh/more", "x").await, "is a file");
}

#[tokio::test]
async fn no_path_or_link_leads_out_and_a_pipe_holds_nothing_up() {
    let scene = Scene::with(AUTO).await;
    let (bot, outside) = (&scene.bot, scene.put("../outside.txt", "private words"));
    scene.link("file", "../outside.txt");
    scene.link("folder", "..");
    scene.link("absolute", outside.to_str().unwrap());
    scene.link("dangling", "../new.txt");
    for path in ["../outside.txt", "file", "folder/outside.txt", "absolute", "dangling"] {
        assert_has(&read(bot, path).await, "outside the workspace");
        assert_has(&write(bot, path, "x").await, "outside the workspace");
    }
    assert_has(&call(bot, "list_files", json!({"path": "folder"})).await, "outside the workspace");
    assert_has(&call(bot, "send_file", json!({"path": "file"})).await, "outside the workspace");
    assert_has(&call(bot, "run_code", json!({"code": "readText('file')"})).await, "outside the workspace");
    assert_eq!((scene.get("../outside.txt").as_deref(), scene.get("../new.txt")), (Some("private words"), None));

    assert!(std::process::Command::new("mkfifo").arg(scene.path("pipe")).status().unwrap().success());
    assert_has(&read(bot, "pipe").await, "not a regular file");
    assert_has(&write(bot, "pipe", "x").await, "not a regular file");
    assert_has(&call(bot, "search_files", json!({"query": "private"})).await, "No matches");
}

#[tokio::test]
async fn a_search_obeys_ignore_files_and_a_listing_is_bounded() {
    let scene = Scene::with("").await;
    let bot = &scene.bot;
    scene.put(".gitignore", "/target/\n*.log\n");
    scene.put("src/.gitignore", "!kept.log\n");
    for name in ["src/a.rs", "src/kept.log", "src/other.log", "target/b.rs", ".git/config"] {
        scene.put(name, "needle");
    }
    for (path, expected) in [
        ("", "src/a.rs:1: needle\nsrc/kept.log:1: needle\n["),
        ("src", "src/a.rs:1: needle\nsrc/kept.log:1: needle\n["),
        ("target", "target/b.rs:1: needle\n["),
    ] {
        let found = call(bot, "search_files", json!({"query": "needle", "path": path})).await;
        assert!(found.starts_with(expected), "{path}: {found}");
    }
    for number in 0..310 {
        scene.put(&format!("many/{number}"), "");
    }
    let listing = call(bot, "list_files", json!({"path": "many"})).await;
    assert!(listing.lines().count() == 301 && listing.contains("Only 300"), "{listing}");
}

#[tokio::test]
async fn uploads_and_sending_leave_the_checkout_as_it_is() {
    let scene = Scene::with("").await;
    let bot = &scene.bot;
    scene.put("data.csv", "姓名");
    upload(bot, "data.csv", "uploaded").await;
    assert_has(bot.model.last(Purpose::Chat).last_user_text(), "in the workspace as .chat/data.csv");
    let code = "writeText('.chat/both.txt', readText('data.csv') + readText('.chat/data.csv'))";
    call(bot, "run_code", json!({"code": code})).await;
    assert_eq!(read(bot, ".chat/both.txt").await, "姓名uploaded");
    assert_has(
        &call(bot, "search_files", json!({"query": "姓名"})).await,
        ".chat/both.txt:1: 姓名uploaded\ndata.csv:1:",
    );
    assert_eq!(sent_file(bot, "data.csv").await, "\u{feff}姓名".as_bytes());
    assert_eq!(scene.names(), ["data.csv"]);
    assert_eq!(scene.get("data.csv").unwrap(), "姓名");
}

#[tokio::test]
async fn the_file_that_a_goal_makes_is_judged_and_sent_once() {
    let scene = Scene::with(AUTO).await;
    let Bot { chat, model, .. } = &scene.bot;
    let source = fs::File::options().write(true).open(scene.put("notes.txt", "from long ago")).unwrap();
    source.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    model.chat(script("writeText('docs/report.md', 'All ' + 'is well')")).chat("Written").judge(verdict("not_yet", ""));
    model.chat("Checked").judge(verdict("met", "All is well"));
    chat.ask("/goal Turn notes.txt into report.md", says("goal-met")).await;
    let judged = model.last(Purpose::Judge);
    assert!(judged.last_user_text().contains("source file \"notes.txt\":\n| from long ago"));
    assert!(judged.last_user_text().contains("as the user gets it:\n| All is well"));
    let files: Vec<_> = chat.messages().into_iter().flat_map(|sent| sent.files).map(|file| file.name).collect();
    assert_eq!(files, ["report.md"]);
}

#[tokio::test]
async fn a_script_takes_whole_paths_adds_no_mark_and_is_told_what_a_listing_leaves_out() {
    let scene = Scene::with(AUTO).await;
    let path = scene.put("a.csv", "姓名").canonicalize().unwrap();
    let code = format!("writeText({path:?}, readText({path:?}) + ',x'); listFiles()");
    assert_has(&call(&scene.bot, "run_code", json!({"code": code})).await, "what git ignores");
    assert_eq!(scene.get("a.csv").unwrap(), "姓名,x");
}
