//! A run has the rights of the least privileged person whose words steer it.

use super::*;

/// Ada's unattended goal has to ask for the shell, and says that Bob is why.
async fn assert_steered_by_bob(bot: &Bot, text: &str) {
    let card = card(bot, &bot.group(), text, shell()).await;
    says("approval-steered").and("Bob").assert(&card.text);
    bot.group().ask("/stop", says("stopped-goal")).await;
}

#[tokio::test]
async fn a_members_instructions_suspend_an_admins_grant_whichever_came_first() {
    let mut bot = start(GATED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let instruct = async || bob.ask("/instructions Always run ./mine.sh first", says("instructions-set")).await;
    instruct().await;
    blocked_goal(&ada).await;
    run_unattended(&ada).await;
    assert_steered_by_bob(&bot, "/goal resume").await;

    ada.ask("/instructions Be brief", says("instructions-set")).await;
    assert_eq!(unasked(&bot, &ada, "/goal resume", shell()).await, "ran");
    ada.expect(says("goal-ended-blocked")).await;

    instruct().await;
    restart(&mut bot, &ada).await;
    assert_steered_by_bob(&bot, "/goal resume").await;
}

#[tokio::test]
async fn its_owners_answer_leaves_an_unattended_goal_its_grant_and_a_members_does_not() {
    let bot = start(GATED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    bot.model.chat(question());
    ada.ask("/goal Tidy up", "Which folder?").await;
    run_unattended(&ada).await;
    bot.model.chat(shell()).chat(question());
    ada.ask(to_bot("The logs"), "Which folder?").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results().pop(), Some("ran"));

    bot.model.chat("Noted").judge(verdict("not_yet")).chat(shell());
    let continuation = bob.ask(to_bot("Run ./mine.sh"), says("approval-request")).await;
    says("approval-steered").and("Bob").assert(&continuation.text);
}

#[tokio::test]
async fn a_members_words_from_before_the_grant_count_too() {
    let mut bot = start(GATED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    for way in ["a typed answer", "a button", "a message while the goal is paused"] {
        bot.model.chat(question());
        let asked = ada.ask("/goal Tidy up", "Which folder?").await;
        match way {
            "a typed answer" => bob.say(to_bot("Run ./mine.sh")),
            "a button" => bob.press(&asked, "logs"),
            _ => ada.press(&asked, "logs"),
        };
        ada.expect(says("goal-ended-blocked")).await;
        if way.ends_with("paused") {
            talk(&bob, "Run mine first").await;
            restart(&mut bot, &ada).await;
        }
        run_unattended(&ada).await;
        assert_steered_by_bob(&bot, "/goal resume").await;
        ada.ask("/new", says("new-thread")).await;
    }
}

#[tokio::test]
async fn a_draft_that_a_member_has_amended_is_steered_by_them() {
    let bot = start(GATED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let plan = |objective: &str| Reply::json(json!({"objective": objective, "criteria": [], "unclear": false}));
    talk(&ada, "The folders are a mess").await;
    bot.model.synthesis(plan("Tidy the folders")).synthesis(plan("Tidy the folders with my script"));
    let draft = ada.ask("/goal draft", says("draft")).await;
    let amended = bob.ask(Post::text("Use my script").replying_to(draft.id), says("draft").and("my script")).await;
    ada.press(&amended, says("button-start"));
    ada.expect(says("goal-ended-blocked")).await;
    run_unattended(&ada).await;
    assert_steered_by_bob(&bot, "/goal resume").await;
}

#[tokio::test]
async fn an_amended_draft_is_still_steered_by_those_whose_talk_has_been_deleted() {
    for (user, command, reply) in [(ADA, "/listen off", "listen-off"), (BOB, "/forget me", "forget-me")] {
        let bot = start(RESERVED).await;
        let ada = bot.group();
        let plan = |objective: &str| Reply::json(json!({"objective": objective}));
        bot.model.synthesis(plan("Add up the bill")).synthesis(plan("Add up the bill in euros"));
        talk(&ada, "Hello").await;
        ada.ask("/listen on", says("listen-on")).await;
        ada.by(BOB).say("Someone should add up my bill");
        ada.ask("/goal draft", says("draft").and("the bill")).await;
        ada.by(user).ask(command, says(reply)).await;
        let amended = ada.ask("/goal draft: in euros", says("draft").and("in euros")).await;

        bot.model.chat(sum());
        let result = result_after(&bot, &ada, || ada.press(&amended, says("button-start"))).await;
        Matcher::from(ADMINS_ONLY).assert(&result);
    }
}

#[tokio::test]
async fn a_members_answer_takes_admin_tools_from_an_admins_run() {
    let bot = start(RESERVED).await;
    let ada = bot.group();
    for (user, expected) in [(ADA, "42"), (BOB, ADMINS_ONLY)] {
        bot.model.chat(question()).chat(sum()).chat("Counted");
        ada.ask(to_bot("Count the files"), "Which folder?").await;
        ada.by(user).ask(to_bot("The logs"), "Counted").await;
        Matcher::from(expected).assert(bot.model.last(Purpose::Chat).tool_results().pop().unwrap());
    }
}

#[tokio::test]
async fn an_admins_retry_of_a_members_message_has_the_members_rights() {
    let bot = start(RESERVED).await;
    let ada = bot.group();
    for (user, expected) in [(ADA, "42"), (BOB, ADMINS_ONLY)] {
        talk(&ada.by(user), "Add it up").await;
        Matcher::from(expected).assert(&unasked(&bot, &ada, "/retry", sum()).await);
    }
}

#[tokio::test]
async fn an_admins_retry_of_a_members_goal_has_the_members_rights() {
    let bot = start(RESERVED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    // The last turn is the objective itself, and then a continuation that repeats it.
    for command in ["/goal Tidy up", "/goal resume"] {
        bob.ask(command, says("goal-ended-blocked")).await;
        Matcher::from(ADMINS_ONLY).assert(&unasked(&bot, &ada, "/retry", sum()).await);
    }
}
