use super::*;

#[tokio::test]
async fn a_command_is_asked_about_and_always_is_kept_by_us() {
    let (bot, agent) = start("").await;
    let mut turn = prompt(&bot.chat, &agent, "Test it").await;
    turn.request(command("make test"));
    let card = bot.chat.expect(says("approval-shell").and("│ make test")).await;
    assert!(!card.text.contains("Harmless"));
    bot.chat.press(&card, says("button-always-approve"));
    assert_eq!(turn.decision().await, "yes");
    turn.complete("1 failed");
    // More than the decisions that a remote gateway may take without a person.
    for _ in 0..45 {
        turn.request(command("make again"));
        assert_eq!(turn.decision().await, "yes");
    }
    turn.answer("Done.");
    bot.chat.expect("Done.").await;
    assert_eq!((agent.count("session/prompt"), bot.chat.count("make again")), (1, 0));
}

#[tokio::test]
async fn an_edit_shows_as_a_diff_and_a_member_decides_only_on_ordinary_files() {
    let (bot, agent) = start("allow = ['*']").await;
    let bob = bot.group().by(BOB);
    let mut turn = prompt(&bob, &agent, "Fix it").await;
    let old: String = (1..100).map(|number| format!("line {number}\n")).collect();
    turn.request(edit(&turn.folder.join("cart.py"), &old, &old.replace("line 50\n", "fifty\n")));
    let card = bob.expect(says("approval-patch").and("+++ cart.py").and("│ -line 50\n│ +fifty")).await;
    assert!(!card.text.contains("line 40"));
    bob.press(&card, says("button-always-approve"));
    assert_eq!(turn.decision().await, "yes");

    std::os::unix::fs::symlink(bot.home.path(""), turn.folder.join("link")).unwrap();
    for path in [".claude/settings.json", ".git/hooks/pre-commit", "opencode.json", "../x", "/etc/x", "link/x"] {
        turn.request(edit(&turn.folder.join(path), "", "x"));
        bob.expect(says("approval-other-patch")).await;
        bob.ask("/approve", says("approval-admins-only")).await;
        bot.group().say("/reject");
        assert_eq!(turn.decision().await, "no", "{path}");
    }
}

#[tokio::test]
async fn a_members_command_needs_an_admin_in_any_mode() {
    let (bot, agent) = start("allow = ['*']\n[agent]\napproval_mode = 'auto'").await;
    let mut turn = prompt(&bot.chat, &agent, "Test it").await;
    turn.request(command("make"));
    assert_eq!(turn.decision().await, "yes");
    let bob = bot.group().by(BOB);
    prompt(&bob, &agent, "Test it").await.request(command("make"));
    bob.expect(says("approval-shell")).await;
    bob.ask("/approve", says("approval-admins-only")).await;
}

#[tokio::test]
async fn an_agent_that_stops_at_a_rejection_is_told_why_and_goes_on() {
    let (bot, agent) = start("").await;
    for (words, stop, heard) in
        [("/reject use the cache", "cancelled", "use the cache"), ("/reject", "end_turn", "rejected")]
    {
        let mut turn = prompt(&bot.chat, &agent, "Build it").await;
        turn.request(command("make clean"));
        bot.chat.expect(says("approval-shell")).await;
        bot.chat.say(words);
        assert_eq!(turn.decision().await, "no");
        turn.stop(stop);
        let turn = agent.turn().await;
        assert!(turn.text().contains(heard) && turn.text().contains("make clean"), "{}", turn.text());
        turn.answer("Built without.");
        bot.chat.expect("Built without.").await;
    }
    assert_eq!(bot.chat.count(says("run-cancelled")), 0);
}

#[tokio::test]
async fn a_request_that_ends_unanswered_ends_its_process() {
    for (keys, ending) in [("", Some("/stop")), ("", Some("/new")), ("[agent]\napproval_timeout = '1s'", None)] {
        let (bot, agent) = start(keys).await;
        prompt(&bot.chat, &agent, "Go").await.request(command("make"));
        bot.chat.expect(says("approval-shell")).await;
        ending.map(|command| bot.chat.say(command));
        agent.processes.all()[0].ended().await;
        talk(&bot.chat, &agent, "Again").await;
        assert!(agent.heard.matching(|message| message["result"]["outcome"]["optionId"] == "yes").is_empty());
    }
}

#[tokio::test]
async fn a_reload_leaves_an_open_request_to_its_process() {
    let (bot, agent) = start("").await;
    let mut turn = prompt(&bot.chat, &agent, "Go").await;
    turn.request(command("make"));
    bot.chat.expect(says("approval-shell")).await;
    bot.home.configure("[agent]\nmax_steps = 7");
    bot.home.run(&["reload"]).await.success();
    bot.chat.say("/approve");
    assert_eq!(turn.decision().await, "yes");
}

#[tokio::test]
async fn a_card_says_that_a_file_which_looks_new_is_overwritten() {
    let (bot, agent) = start("").await;
    let turn = prompt(&bot.chat, &agent, "Go").await;
    fs::write(turn.folder.join("cart.py"), "a year's work\n").unwrap();
    turn.request(edit(&turn.folder.join("cart.py"), "", "x"));
    bot.chat.expect(says("approval-patch").and("overwrites:").and("- cart.py")).await;
}

#[tokio::test]
async fn a_read_that_the_agent_guards_is_asked_about_with_its_file_and_an_attachment_is_not() {
    let (bot, agent) = start("").await;
    let mut turn = prompt(&bot.chat, &agent, "Go").await;
    for (path, tool) in [(".chat/a.csv", None), (".env", Some("read_other_file")), ("keys/a.pem", Some("read_file"))] {
        let call =
            json!({"toolCallId": "c", "kind": "read", "locations": [{"path": path}], "rawInput": {"filePath": path}});
        turn.request_as(call, json!({"toolCallId": "c", "locations": [], "rawInput": {}}));
        if let Some(tool) = tool {
            bot.chat.expect(says("approval-request").and(tool).and(path)).await;
            bot.chat.say("/reject");
        }
        assert_eq!(turn.decision().await, if tool.is_some() { "no" } else { "yes" });
    }
}
