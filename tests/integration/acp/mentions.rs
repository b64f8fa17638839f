use super::*;
use goalpost::internals::coding_agents::defuse_mentions;
use std::os::unix::fs::symlink;

#[test]
fn only_a_mention_that_may_leave_the_folder_is_defused() {
    let (folder, elsewhere) = (TempDir::new().unwrap(), TempDir::new().unwrap());
    let folder = folder.path();
    fs::create_dir(folder.join("src")).unwrap();
    for name in ["link", "src/deep.txt", "my link", "链接"] {
        symlink(elsewhere.path(), folder.join(name)).unwrap();
    }
    symlink("link", folder.join("hop")).unwrap();
    symlink("src", folder.join("inside")).unwrap();
    for (before, path) in [
        ("", "/srv/a"),
        ("See ", "~/a"),
        ("a\n", "src/../../a"),
        ("好。", "/srv/a"),
        ("a\u{feff}", "/srv/a"),
        ("See ", "\"my files/../../a\""),
        ("See ", "\" /srv/a\""),
        ("See ", "C:\\a"),
        ("See ", "docs:file://a"),
        ("See ", "link/x"),
        ("See ", "./link"),
        ("See ", "link, please"),
        ("See ", "link。"),
        ("See ", "src/deep.txt#L2"),
        ("See ", "inside/deep.txt"),
        ("See ", "hop/x"),
        ("See ", "链接/x"),
        ("See ", "\"my link/x\""),
        ("See ", "a/".repeat(600).as_str()),
    ] {
        assert_eq!(defuse_mentions(&format!("{before}@{path}"), folder), format!("{before}\\@{path}"));
    }
    for text in
        ["@property", "See @src/a.py", "@bob: hi", "a@/b", "from '@/cart'", "npm i @types/node", "@@ -1 +1 @@", "@"]
    {
        assert_eq!(defuse_mentions(text, folder), text);
    }
    assert_eq!(defuse_mentions("@inside/a.py @linked", folder), "@inside/a.py @linked");
}

#[tokio::test]
async fn neither_a_message_nor_a_file_makes_the_agent_read_elsewhere_unasked() {
    let ((folder, table), elsewhere) = (git_project(), TempDir::new().unwrap());
    symlink(elsewhere.path(), folder.path().join("link")).unwrap();
    let (bot, agent) = start(&table).await;
    bot.chat.ask("/project shop", says("project-entered")).await;
    bot.chat.say(Post::text("See @../a @link/x").document("run.txt", "And @/srv/b"));
    let turn = agent.turn().await;
    assert!(turn.text().contains("See \\@../a \\@link/x"), "{}", turn.text());
    assert_eq!(turn.blocks[1]["resource"]["text"], "And \\@/srv/b");
}
