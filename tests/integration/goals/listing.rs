use super::*;

#[tokio::test]
async fn the_list_has_each_goals_ending_and_cost_and_takes_one_up_in_its_own_thread() {
    let bot = Bot::with("[model]\ninput_price = 1000\n[goals]\ncontinuations = 0").await;
    bot.model.chat(write("a.md", "first draft")).chat("Begun.").judge(findings(&["!Too short."]));
    bot.chat.ask("/goal Write a.md", says("goal-ended-out-of-budget")).await;
    bot.model.judge(findings(&["echo: Greet me"]));
    bot.chat.ask("/goal Greet me", says("goal-met")).await;
    bot.chat.ask("/new", says("new-thread")).await;
    let list = bot.chat.ask("/goal list", says("goal-list")).await;
    let lines: Vec<_> = list.text.lines().map(str::trim).collect();
    assert!(
        lines[1] == "1. Greet me" && lines[2].starts_with("met · 20") && lines[2].ends_with("30 tokens · cost 0.0200"),
        "{lines:?}"
    );
    assert!(lines[3] == "2. Write a.md" && lines[4].starts_with("replaced · "), "{lines:?}");

    bot.chat.ask("/goal resume 3", says("goal-list-unknown")).await;
    bot.model.chat("It is there.").judge(findings(&["first draft"]));
    bot.chat.press(&list, "2.");
    bot.chat.expect(says("goal-met").and("first draft")).await;
}

#[tokio::test]
async fn talk_that_became_a_finished_goal_is_not_used_for_the_next() {
    let bot = Bot::start().await;
    let group = bot.group();
    group.ask("/listen on", says("listen-on")).await;
    group.by(BOB).say("We need a plumber");
    group.ask(Post::mention("For Friday"), "echo:").await;
    bot.model
        .synthesis(Reply::json(json!({"objective": "Find a plumber"})))
        .chat("Pipeworks.")
        .judge(findings(&["Pipeworks"]));
    group.ask("/goal from-chat", says("goal-met")).await;
    group.ask("/goal from-chat", says("goal-group-no-context")).await;

    group.by(BOB).say("Now for a painter");
    bot.model.synthesis(Reply::json(json!({"objective": "Find a painter"})));
    group.ask("/goal draft", says("draft")).await;
    let asked = bot.model.last(Purpose::Synthesis).last_user_text().to_owned();
    assert!(asked.contains("painter") && !asked.contains("plumber") && !asked.contains("For Friday"), "{asked}");
}
