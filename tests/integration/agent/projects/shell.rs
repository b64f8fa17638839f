//! Commands in a project, and what the settings give them.

use super::*;

async fn with_shell(sandbox: &str, more: &str) -> Scene {
    Scene::with(&format!("{AUTO}[tools]\nshell = true\nsandbox = '{sandbox}'\n{more}")).await
}

async fn sh(scene: &Scene, command: &str) -> String {
    call(&scene.bot, "shell", json!({"command": command})).await
}

async fn mends_a_failing_test(sandbox: &str) {
    let scene = with_shell(
        sandbox,
        "[shell]\nenv = { WHO = 'all', WANTED = '0' }\n[projects.site.shell]\nenv = { WANTED = '4' }",
    )
    .await;
    let bot = &scene.bot;
    scene.put("src/sum.sh", "echo $((2 - 2))");
    scene.put("../kit/bin/check", "#!/bin/sh\n[ $(sh src/sum.sh) = $WANTED ] && echo passed for $WHO");
    fs::set_permissions(scene.path("../kit/bin/check"), std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    scene.reload(&format!("[shell]\nread_only = ['{}']", scene.around.path().join("kit").display())).await;

    assert_has(&sh(&scene, "check").await, "exit status: 1");
    assert_has(&call(bot, "search_files", json!({"query": "2 - 2"})).await, "src/sum.sh:1:");
    call(bot, "edit_file", json!({"path": "src/sum.sh", "old_text": "-", "new_text": "+"})).await;
    assert_eq!(sh(&scene, "check").await, "passed for all");

    upload(bot, "logo.txt", "a logo").await;
    sh(&scene, "cp \"$CHAT_FILES/logo.txt\" . && ln -s logo.txt link").await;
    assert_eq!(read(bot, "link").await, "a logo");
    assert_eq!(scene.names(), ["link", "logo.txt", "src"]);
}

#[tokio::test]
async fn a_failing_test_is_found_mended_and_run_again() {
    mends_a_failing_test("none").await;
}

#[tokio::test]
async fn a_project_has_its_own_timeout_which_takes_nothing_back() {
    let scene = with_shell("none", "[shell]\ntimeout = '10m'\n[projects.site.shell]\ntimeout = '2s'").await;
    Matcher::from("after 2s").and("project stays").assert(&sh(&scene, "echo begun > a.txt; sleep 100").await);
    assert_eq!(scene.get("a.txt").unwrap(), "begun\n");
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_runs_a_projects_tests() {
    mends_a_failing_test("bubblewrap").await;
}

#[tokio::test]
#[ignore = "needs bubblewrap"]
async fn real_sandbox_shows_only_what_the_settings_give_and_never_the_home() {
    let (scene, site) = (with_shell("bubblewrap", "").await, site(|_| "reached").await);
    let (home, outside) = (scene.bot.home.path("goalpost.toml"), scene.around.path().join("outside.txt"));
    fs::write(&outside, "beside").unwrap();
    let connect = format!("bash -c 'echo > /dev/tcp/127.0.0.1/{}' && echo connected", site.address.port());
    assert_has(&sh(&scene, &connect).await, "refused");
    assert_has(&sh(&scene, &format!("cat {}", outside.display())).await, "No such file");

    let above_both = home.ancestors().nth(2).unwrap().display();
    scene.reload(&format!("[projects.site.shell]\nnetwork = true\nread_only = ['{above_both}']")).await;
    assert_eq!(sh(&scene, &connect).await, "connected");
    assert_eq!(sh(&scene, &format!("cat {}", outside.display())).await, "beside");
    assert_has(&sh(&scene, &format!("rm {}", outside.display())).await, "Read-only");
    assert_has(&sh(&scene, &format!("cat {}", home.display())).await, "No such file");
    sh(&scene, "echo kept > $XDG_CACHE_HOME/a").await;
    assert_eq!(sh(&scene, "cat $XDG_CACHE_HOME/a").await, "kept");
}
