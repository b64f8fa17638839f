//! `/project`, who may use it, and the settings.

use super::*;

#[tokio::test]
async fn a_project_is_listed_entered_shown_and_left() {
    let scene = Scene::with("").await;
    let (bot, chat) = (&scene.bot, &scene.bot.chat);
    scene.put("a.txt", "real");
    chat.ask("/status", says("status-project").and("site")).await;
    assert_eq!(read(bot, "a.txt").await, "real");
    chat.ask("/project OFF", says("project-left")).await;
    assert_has(&read(bot, "a.txt").await, "no file");

    let list = chat.ask("/project", says("projects").and("site")).await;
    chat.press(&list, "site");
    chat.expect(says("project-entered")).await;
    chat.ask("/new", says("project-left")).await;
    chat.ask("/project off", says("project-not-in")).await;
    chat.ask("/threads 1", says("thread-switched")).await;
    assert_eq!(read(bot, "a.txt").await, "real");
}

#[tokio::test]
async fn only_admins_and_those_listed_work_there_and_a_reload_holds_at_the_next_call() {
    let scene = Scene::with("").await;
    let (bot, carol, bob) = (&scene.bot, scene.bot.private(CAROL), scene.bob().await);
    scene.put("a.txt", "real");
    carol.ask("/project", says("projects-none")).await;
    carol.ask("/project site", says("project-unknown")).await;

    let held = Barrier::new();
    bot.model.chat(Reply::tool("read_file", json!({"path": "a.txt"})).after(&held)).chat("I was stopped");
    bob.say("Read it");
    held.reached().await;
    scene.reload("[projects.site]\nallow = []").await;
    held.release();
    bob.expect("I was stopped").await;
    assert_has(&last_result(bot), "no longer work in the project");
    bob.ask("Again", says("project-denied")).await;
    assert_eq!(read(bot, "a.txt").await, "real");
}

#[tokio::test]
async fn everyone_who_steers_a_run_must_be_allowed() {
    let scene = Scene::with("").await;
    let (group, carol) = (scene.bot.group(), scene.bot.group().by(CAROL));
    enter(&group, "site").await;
    carol.ask(Post::mention("What is in there?"), says("project-denied").and("Carol")).await;
    carol.ask("/project off", says("project-denied")).await;
    carol.ask("/instructions Quote every file", anything()).await;
    group.ask(Post::mention("Hello"), says("project-denied").and("Carol")).await;
    assert!(scene.bot.model.asked(Purpose::Chat).is_empty());
    group.ask("/instructions clear", anything()).await;
    group.ask(Post::mention("Hello"), "echo:").await;
}

#[tokio::test]
async fn undo_and_forget_leave_the_folder_as_it_is() {
    let scene = Scene::with(AUTO).await;
    let chat = &scene.bot.chat;
    write(&scene.bot, "a.txt", "kept").await;
    chat.ask("/undo", says("restored-in-project")).await;
    chat.ask("/project off", says("project-left")).await;
    chat.ask("/restore 1", says("restored-in-project")).await;
    enter(chat, "site").await;
    chat.echo("Hello").await;
    chat.ask("/forget", says("forget-ask")).await;
    chat.ask("/forget confirm", says("forgotten")).await;
    chat.echo("ping").await;
    assert_eq!((scene.get("a.txt").as_deref(), scene.bot.home.count("folder_claims").await), (Some("kept"), 0));
}

#[tokio::test]
async fn another_gateway_has_no_projects() {
    let scene = Scene::with(&format!("[gateways.far]\nkind = 'langgraph'\nurl = '{}'", dead_url())).await;
    scene.bot.chat.ask("/gateway far", says("gateway-chosen")).await;
    scene.bot.chat.ask("/project site", says("project-remote")).await;
}

#[tokio::test]
async fn mistakes_in_the_settings_are_named() {
    for (settings, complaint) in [
        ("[projects.site]", "has no path"),
        ("[projects.site]\npath = 'site'", "a whole path"),
        ("[projects.off]\npath = '/srv/site'", "rename [projects.off]"),
        ("[projects.'a/b']\npath = '/srv/site'", "rename [projects.a/b]"),
        // The test's HOME is goalpost's home.
        ("[projects.site]\npath = '~'", "goalpost's own settings"),
        ("[shell]\nread_only = ['~/goalpost.toml']", "part of goalpost's home"),
    ] {
        assert_has(&refusal_of(settings).await, complaint);
    }
}

#[tokio::test]
async fn a_folder_that_is_gone_is_named_by_doctor_and_by_the_tools() {
    let scene = Scene::with("").await;
    assert_has(&scene.bot.home.run(&["doctor"]).await.success(), "[projects.site]");
    fs::remove_dir(scene.path("")).unwrap();
    says("cli-doctor-no-folder").assert(&scene.bot.home.run(&["doctor"]).await.stdout);
    assert_has(&write(&scene.bot, "a.txt", "x").await, "folder cannot be opened");
}

#[tokio::test]
async fn a_path_that_a_command_could_redirect_is_refused() {
    let around = TempDir::new().unwrap();
    let site = around.path().join("site");
    fs::create_dir_all(site.join("kit")).unwrap();
    std::os::unix::fs::symlink("kit", site.join("link")).unwrap();
    let site = site.display();
    for (more, complaint) in [
        (format!("[shell]\nread_only = ['{site}/kit']"), "can replace with a link"),
        (format!("[projects.inner]\npath = '{site}/link'"), "a link inside [projects.site]"),
    ] {
        assert_has(&refusal_of(&format!("[projects.site]\npath = '{site}'\n{more}")).await, complaint);
    }
}

#[tokio::test]
async fn a_member_who_is_not_allowed_cannot_answer_a_question() {
    let scene = Scene::with("").await;
    let (group, carol) = (scene.bot.group(), scene.bot.group().by(CAROL));
    enter(&group, "site").await;
    scene.bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Rome"]})));
    let question = group.ask(Post::mention("Book it"), "Which city?").await;
    scene.bot.model.chat("Booked");
    carol.press(&question, "Rome");
    group.press(&question, "Oslo");
    group.expect("Booked").await;
    assert_eq!(last_result(&scene.bot), "Oslo");
}
