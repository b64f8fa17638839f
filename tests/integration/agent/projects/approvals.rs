//! Writes in a project ask first.

use super::*;

#[tokio::test]
async fn a_write_waits_for_a_decision_and_reading_does_not() {
    let scene = Scene::with("[tools]\nask = []").await;
    let (bot, chat) = (&scene.bot, &scene.bot.chat);
    scene.put("a.txt", "one");
    assert_eq!(call(bot, "run_code", json!({"code": "readText('a.txt')"})).await, "one");
    scene.card(chat, Reply::tool("edit_file", json!({"path": "a.txt", "old_text": "one", "new_text": "two"}))).await;
    chat.ask("/project off", says("busy")).await;
    assert_has(&scene.decide(chat, "/reject").await, "rejected");
    assert_eq!(scene.get("a.txt").unwrap(), "one");

    scene.card(chat, writing("a.txt", "three")).await;
    scene.decide(chat, "/approve always").await;
    write(bot, "b.txt", "four").await;
    assert_eq!((scene.get("a.txt").unwrap(), scene.get("b.txt").unwrap()), ("three".into(), "four".into()));

    chat.ask("/project off", says("project-left")).await;
    enter(chat, "site").await;
    scene.card(chat, writing("a.txt", "five")).await;
}

#[tokio::test]
async fn a_script_asks_with_its_files_named_and_writes_what_it_first_made_after_a_restart() {
    let mut scene = Scene::with("").await;
    let chat = scene.bot.chat.clone();
    scene.put("source.txt", "first");
    let code = "for (const name of ['a', 'new/b']) writeText(name + '.txt', readText('source.txt'))";
    let card = scene.card(&chat, script(code)).await;
    says("approval-writes").and("│ a.txt\n│ new/b.txt").and(code).assert(&card.text);
    assert_eq!(scene.names(), ["source.txt"]);
    scene.put("source.txt", "second");
    scene.bot.restart().await;
    assert_has(&scene.decide(&chat, "/approve").await, "Wrote new/b.txt");
    assert_eq!((scene.get("a.txt").unwrap(), scene.get("new/b.txt").unwrap()), ("first".into(), "first".into()));
}

#[tokio::test]
async fn nothing_is_written_over_what_someone_changed_during_the_wait() {
    let scene = Scene::with("").await;
    let chat = &scene.bot.chat;
    scene.put("b.txt", "old");
    scene.card(chat, script("writeText('a.txt', 'x'); writeText('b.txt', 'x')")).await;
    scene.put("b.txt", "by hand");
    assert_has(&scene.decide(chat, "/approve").await, "b.txt was changed meanwhile");
    assert_eq!(scene.names(), ["b.txt"]);
    assert_eq!(scene.get("b.txt").unwrap(), "by hand");
}

#[tokio::test]
async fn a_tool_that_asks_anyway_does_not_ask_twice() {
    let scene = Scene::with("[tools]\nask = ['write_file']").await;
    scene.put("real.txt", "old");
    scene.link("a.txt", "real.txt");
    assert_has(&scene.card(&scene.bot.chat, writing("a.txt", "x")).await.text, "real.txt");
    assert_has(&scene.decide(&scene.bot.chat, "/approve").await, "Wrote");
}

#[tokio::test]
async fn a_write_under_git_needs_an_admin_whatever_else_is_allowed() {
    for settings in [AUTO, "[projects.site]\nask_to_write = false"] {
        let scene = Scene::with(settings).await;
        let (bot, bob) = (&scene.bot, scene.bob().await);
        scene.put(".git/hooks/sample", "");
        scene.link("hooks", ".git/hooks");
        assert_has(&call_in(bot, &bob, "write_file", json!({"path": ".gitignore", "content": "x"})).await, "Wrote");
        scene.card(&bob, writing("hooks/pre-commit", "x")).await;
        bob.ask("/approve", says("approval-admins-only")).await;
        bot.chat.expect(says("approval-for-admins").and(".git/hooks/pre-commit")).await;
        assert_eq!(scene.get(".git/hooks/pre-commit"), None);
        bot.model.chat("The hook is there");
        bot.chat.say("/approve");
        bob.expect("The hook is there").await;
        assert_eq!(scene.get(".git/hooks/pre-commit").unwrap(), "x");
    }
}

#[tokio::test]
async fn nothing_is_written_over_what_someone_changed_while_the_script_ran() {
    let scene = Scene::with("").await;
    let mut file = fs::File::options().append(true).open(scene.put("a.txt", "x")).unwrap();
    let keep_editing = async {
        while std::io::Write::write_all(&mut file, b"x").is_ok() {
            tokio::task::yield_now().await;
        }
    };
    let code = "const old = readText('a.txt'); while (readText('a.txt') == old); writeText('a.txt', old)";
    tokio::select! {
        result = call(&scene.bot, "run_code", json!({"code": code})) => assert_has(&result, "changed meanwhile"),
        () = keep_editing => panic!("the file could not be edited"),
    }
}

#[tokio::test]
async fn an_approved_write_does_not_follow_the_project_to_another_folder() {
    let scene = Scene::with("").await;
    scene.put("../other/kept.txt", "");
    scene.card(&scene.bot.chat, writing("a.txt", "x")).await;
    scene.reload(&format!("[projects.site]\npath = '{}'", scene.path("../other").display())).await;
    assert_has(&scene.decide(&scene.bot.chat, "/approve").await, "another folder");
    assert_eq!((scene.get("a.txt"), scene.get("../other/a.txt")), (None, None));
}

#[tokio::test]
async fn a_command_asks_though_it_is_not_listed_and_again_after_another_members_turn() {
    let scene = Scene::with("[tools]\nshell = true\nsandbox = 'none'\nask = []").await;
    let group = scene.bot.group();
    enter(&group, "site").await;
    scene.bot.model.chat(Reply::tool("shell", json!({"command": "touch ran"})));
    group.ask(Post::mention("Run it"), says("approval-request")).await;
    scene.bot.group().by(BOB).ask(Post::mention("Hello"), "echo:").await;
    group.ask("/approve", says("approval-files-changed")).await;
    assert_eq!(scene.get("ran"), None);
}
