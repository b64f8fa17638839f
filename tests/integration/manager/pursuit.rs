use super::*;

#[tokio::test]
async fn a_goal_goes_on_until_each_criterion_has_evidence_and_its_card_follows() {
    let bot = Bot::start().await;
    bot.chat.echo("rivers and peaks").await;
    let criteria = json!([{"text": "A river is named"}, {"text": "A peak is named"}]);
    bot.model.synthesis(Reply::json(json!({"objective": "Name a river and a peak", "criteria": criteria})));
    let held = Barrier::new();
    bot.model.chat("The Danube is a river.").chat(Reply::text("Triglav is a peak.").after(&held));
    bot.model.judge(verdict("not_yet", "Danube is a river", true));
    bot.model
        .judge(Reply::json(json!({"criteria": [{"number": 2, "met": true, "quote": "Triglav is"}], "status": "met"})));

    let card = bot.chat.ask("/goal from-chat", says("goal-state-running").and("A peak is named")).await;
    bot.chat.changed(&card, |card| card.text.contains("✅ A river") && card.text.contains("⬜ A peak")).await;
    held.release();
    let ending = bot.chat.expect(says("goal-met").and("Danube is a river").and("Triglav is")).await;
    let card = bot.chat.changed(&card, |card| card.buttons.iter().map(|it| &it.label).eq(["Repeat"])).await;
    assert!(card.text.contains("✅ A peak") && card.text.contains("1/8") && ending.id != card.id);
    assert!(bot.model.last(Purpose::Chat).last_user_text().contains("A peak is named"));
}

#[tokio::test]
async fn a_quote_that_is_not_there_or_only_the_request_is_no_evidence() {
    for quote in ["words that nobody wrote", "Write a limerick"] {
        let bot = Bot::with("[goals]\ncontinuations = 0").await;
        bot.model.chat("I am done").judge(verdict("met", quote, true));
        bot.chat.ask("/goal Write a limerick", says("goal-ended-out-of-budget")).await;
    }
}

#[tokio::test]
async fn an_action_is_met_only_by_a_tools_result() {
    let bot = Bot::start().await;
    let met_by = |quote| {
        Reply::json(
            json!({"criteria": [{"met": true, "action": true, "quote": quote}], "status": "met", "progress": true}),
        )
    };
    bot.model.chat("I saved notes.txt").judge(met_by("I saved notes.txt"));
    bot.model.chat(Reply::tool("write_file", json!({"path": "notes.txt", "content": "hi"}))).chat("Now it is there");
    bot.model.judge(met_by("notes.txt"));
    bot.chat.ask("/goal Save my notes", says("goal-met")).await;
    assert_eq!(bot.model.asked(Purpose::Judge).len(), 2);
}

#[tokio::test]
async fn the_endings_stay_apart() {
    let bot = Bot::start().await;
    bot.model.judge(verdict("blocked", "", false));
    bot.chat.ask("/goal one", says("goal-ended-blocked")).await;

    for _ in 0..3 {
        bot.model.judge(verdict("not_yet", "", false));
    }
    bot.chat.ask("/goal two", says("goal-ended-no-progress")).await;
    assert_eq!(runs(&bot), 1 + 3);

    bot.model.judge(verdict("needs_user", "", true)).judge(verdict("met", "echo: on Friday", true));
    bot.chat.ask("/goal three", says("goal-ended-needs-user")).await;
    bot.chat.ask("on Friday", says("goal-met")).await;
}

#[tokio::test]
async fn eight_continuations_are_the_default_budget() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Chat, |prompt| Reply::text(&format!("step {}", prompt.turns.len())));
    bot.model.otherwise(Purpose::Judge, |_| verdict("not_yet", "", true));
    bot.chat.ask("/goal Count forever", says("goal-ended-out-of-budget")).await;
    assert_eq!(runs(&bot), 9);
}

#[tokio::test]
async fn budgets_are_set_from_chat_up_to_the_ceiling() {
    let bot = Bot::with("[goals]\nmax_continuations = 10\nmax_tokens = 5000").await;
    bot.chat.ask("/goal budget turns 11", says("budget-over")).await;
    bot.chat.ask("/goal budget 6k tokens", says("budget-over")).await;
    bot.chat.ask("/goal budget tokens=20", says("budget-set")).await;
    bot.model.judge(verdict("not_yet", "", true));
    bot.chat.ask("/goal Spend", says("goal-ended-out-of-budget")).await;
    assert_eq!(runs(&bot), 1);

    bot.chat.ask("/goal budget time 1s, tokens 5k", says("budget-set")).await;
    bot.model.chat(Reply::hang());
    bot.chat.ask("/goal Dawdle", says("goal-ended-out-of-budget")).await;
}

#[tokio::test]
async fn a_failing_judge_or_model_pauses_the_goal() {
    let bot = Bot::start().await;
    bot.model.judge("it looks met to me");
    bot.chat.ask("/goal Write a limerick", says("goal-ended-unjudged")).await;
    assert_eq!((runs(&bot), bot.model.asked(Purpose::Judge).len()), (1, 3));

    bot.model.chat(Reply::error(404, "no such model"));
    bot.chat.ask("/goal resume", says("goal-ended-run-failed")).await;
}

#[tokio::test]
async fn a_persons_message_goes_before_a_continuation() {
    let bot = Bot::start().await;
    let judging = Barrier::new();
    bot.model.judge(verdict("not_yet", "", true).after(&judging)).judge(verdict("met", "echo: use metric", true));
    bot.chat.say("/goal Measure the room");
    judging.reached().await;
    bot.chat.expect_reaction(&bot.chat.say("use metric")).await;
    judging.release();
    bot.chat.expect(says("goal-met")).await;
    bot.chat.echo("ping").await;
    let asked: Vec<_> =
        bot.model.asked(Purpose::Chat).iter().map(|prompt| prompt.last_user_text().to_owned()).collect();
    assert_eq!(asked, ["Measure the room", "use metric", "ping"]);
}

#[tokio::test]
async fn stop_pauses_the_goal_across_a_restart_until_it_is_resumed() {
    let mut bot = Bot::start().await;
    let _held = hold_run(&bot, &bot.chat, "/goal Sort the files").await;
    bot.chat.ask("/stop", says("stopped-goal")).await;
    bot.restart().await;
    bot.chat.echo("ping").await;
    let card = bot.chat.ask("/goal", says("goal-state-paused")).await;
    assert!(runs(&bot) == 2 && bot.model.asked(Purpose::Judge).is_empty());

    bot.model.chat("All sorted").judge(verdict("met", "All sorted", true));
    bot.chat.press(&card, "Resume");
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_verdict_on_a_paused_goal_is_discarded() {
    let bot = Bot::start().await;
    let judging = Barrier::new();
    bot.model.judge(verdict("met", "echo: Tidy up", true).after(&judging));
    bot.chat.say("/goal Tidy up");
    judging.reached().await;
    bot.chat.ask("/goal pause", says("goal-ended-paused")).await;
    judging.release();
    bot.chat.ask("/goal clear", says("goal-cleared")).await;
    bot.chat.echo("ping").await;
    assert_eq!(bot.chat.count(says("goal-met")), 0);
}

#[tokio::test]
async fn an_expired_approval_pauses_the_goal_unless_it_runs_unattended() {
    let bot = Bot::with("[agent]\napproval_timeout = '1s'\n[tools]\nask = ['calculator']").await;
    let add = || Reply::tool("calculator", json!({"expression": "1234 + 1"}));
    bot.model.chat(add());
    bot.chat.ask("/goal Add it up", says("goal-ended-approval-expired")).await;

    let card = bot.chat.ask("/goal", says("goal-state-approval-expired")).await;
    bot.chat.press(&card, "unattended");
    bot.chat.expect(says("goal-unattended")).await;
    bot.model.chat(add()).chat("Done").judge(verdict("met", "1235", true));
    bot.chat.ask("/goal resume", says("goal-met")).await;

    bot.model.chat(add());
    bot.chat.ask("/goal Add again", says("goal-ended-approval-expired")).await;
}

#[tokio::test]
async fn eval_scores_the_configured_model_on_the_held_out_half() {
    let bot = Bot::prepare(Channel::Telegram, "").await;
    bot.model.otherwise(Purpose::Synthesis, |_| Reply::json(json!({"objective": null, "unclear": true})));
    bot.model.otherwise(Purpose::Judge, |_| verdict("blocked", "", false));
    let report = bot.home.run(&["eval"]).await.success();
    // Only the cases with no task, and the one that is blocked, can be right.
    assert!(report.contains("Goals: 4 of 20 right") && report.contains("Verdicts: 1 of 10 right"), "{report}");
}

#[tokio::test]
async fn retry_after_a_failed_continuation_keeps_the_goals_work() {
    let bot = Bot::start().await;
    bot.model.chat("the first half").judge(verdict("not_yet", "", true)).chat(Reply::error(400, "nope"));
    bot.chat.ask("/goal Write both halves", says("goal-ended-run-failed")).await;
    bot.model.chat("the second half").judge(verdict("met", "the second half", true));
    bot.chat.ask("/retry", says("goal-met")).await;
    assert!(bot.model.last(Purpose::Chat).mentions("the first half"));
}

#[tokio::test]
async fn running_unattended_approves_the_request_that_is_waiting() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    bot.model.chat(Reply::tool("calculator", json!({"expression": "1234 + 1"}))).chat("Done");
    bot.model.judge(verdict("met", "1235", true));
    let card = bot.chat.ask("/goal Add it up", says("goal-state-running")).await;
    bot.chat.expect(says("approval-request")).await;
    bot.chat.press(&card, "unattended");
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_continuation_stays_the_owners_after_another_member_has_spoken() {
    let bot = Bot::start().await;
    let (bob, carol, continuing) = (bot.group().by(BOB), bot.group().by(CAROL), Barrier::new());
    bot.model.judge(verdict("needs_user", "", true)).judge(verdict("not_yet", "", true));
    bob.ask("/goal Pick a date", says("goal-ended-needs-user")).await;
    bot.model.chat("Noted").chat(Reply::text("Booking").after(&continuing));
    carol.say(Post::mention("Friday suits me"));
    continuing.reached().await;
    carol.ask("/stop", says("not-yours")).await;
    bob.ask("/stop", says("stopped-goal")).await;
}

#[tokio::test]
async fn the_judge_sees_calls_and_can_withdraw_a_tick_on_later_evidence() {
    let bot = Bot::with("[goals]\ncontinuations = 2").await;
    let add = |sum| Reply::tool("calculator", json!({"expression": sum}));
    let undone = json!({"criteria": [{"met": false, "quote": "4322"}], "status": "not_yet", "progress": true});
    bot.model.chat(add("1234 + 1")).chat("Once").judge(verdict("not_yet", "1235", true));
    bot.model.chat(add("4321 + 1")).chat("Twice").judge(Reply::json(undone));
    bot.model.chat("It is done").judge(verdict("met", "", true));
    bot.chat.ask("/goal Keep the sum right", says("goal-ended-out-of-budget")).await;
    assert!(bot.model.last(Purpose::Judge).mentions("4321 + 1"));
}

#[tokio::test]
async fn another_member_cannot_steer_an_unattended_goal_by_a_button() {
    let (bot, thinking) = (Bot::start().await, Barrier::new());
    let question = json!({"question": "Delete the old data?", "options": ["Yes", "No"]});
    bot.model.chat(Reply::tool("ask_user", question).after(&thinking));
    let card = bot.group().ask("/goal Tidy up", says("goal-state-running")).await;
    bot.group().press(&card, "unattended");
    bot.group().expect(says("goal-unattended")).await;
    thinking.release();
    let question = bot.group().expect("Delete the old data?").await;
    bot.group().by(BOB).press(&question, "Yes");
    bot.telegram.calls.wait_for(|call| call.text("text").is_some_and(|text| says("not-yours").matches(text))).await;
    assert_eq!(runs(&bot), 1);
}
