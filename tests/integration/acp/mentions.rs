use super::*;
use goalpost::internals::coding_agents::defuse_mentions;

#[test]
fn only_a_mention_that_may_leave_the_folder_is_defused() {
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
        ("See ", "a/".repeat(600).as_str()),
    ] {
        assert_eq!(defuse_mentions(&format!("{before}@{path}")), format!("{before}\\@{path}"));
    }
    for text in
        ["@property", "See @src/a.py", "@bob: hi", "a@/b", "from '@/cart'", "npm i @types/node", "@@ -1 +1 @@", "@"]
    {
        assert_eq!(defuse_mentions(text), text);
    }
}

#[tokio::test]
async fn neither_a_message_nor_a_file_makes_the_agent_read_elsewhere_unasked() {
    let (_folder, table) = git_project();
    let (bot, agent) = start(&table).await;
    bot.chat.ask("/project shop", says("project-entered")).await;
    bot.chat.say(Post::text("See @../a").document("run.txt", "And @/srv/b"));
    let turn = agent.turn().await;
    assert!(turn.text().contains("See \\@../a"), "{}", turn.text());
    assert_eq!(turn.blocks[1]["resource"]["text"], "And \\@/srv/b");
}
