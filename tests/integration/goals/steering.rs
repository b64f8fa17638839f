use super::*;

const VENDORS: [&str; 2] = ["Acme is priced", "Bolt is priced"];

#[tokio::test]
async fn a_correction_reaches_the_next_step_amends_the_goal_and_is_answered_once() {
    let bot = Bot::start().await;
    bot.model.criteria(&VENDORS);
    let (held, card) = hold(&bot, &bot.chat, "Price Acme and Bolt", add("1234 + 1")).await;
    bot.model.amendment(Reply::json(json!({"kind": "change", "objective": "Price Acme", "drop": [2], "add": []})));
    bot.model.chat("Acme costs 1235, and Bolt is left out.").judge(findings(&["Acme costs 1235"]));
    bot.chat.expect_reaction(&bot.chat.say("Skip the second vendor")).await;
    held.release();
    bot.chat.expect(says("goal-met")).await;

    let (next_step, verifier) = (bot.model.last(Purpose::Chat), bot.model.last(Purpose::Judge));
    assert_eq!((count(&bot, Purpose::Chat), next_step.last_user_text()), (2, "Skip the second vendor"));
    assert!(next_step.tool_results() == ["1235"] && !next_step.system.contains("Bolt"));
    assert!(verifier.last_user_text().contains("objective: \"Price Acme\"") && !verifier.mentions("criterion 2"));
    bot.chat.changed(&card, |card| says("goal-amendment-dropped").and("Bolt is priced").matches(&card.text)).await;
    assert_eq!(bot.chat.count(exactly("Acme costs 1235, and Bolt is left out.")), 1);
}

#[tokio::test]
async fn a_question_about_progress_is_answered_and_changes_nothing() {
    let bot = Bot::start().await;
    bot.model.criteria(&VENDORS);
    let (held, card) = hold(&bot, &bot.chat, "Price Acme and Bolt", add("1234 + 1")).await;
    bot.model
        .amendment(Reply::json(json!({"kind": "other", "objective": "Say how it is going", "drop": [1], "add": []})));
    bot.model.chat("Halfway there.").judge(findings(&["1235", "!Bolt has no price."]));
    bot.model.chat("Bolt costs 99 euros.").judge(findings(&["1235", "Bolt costs 99"]));
    bot.chat.expect_reaction(&bot.chat.say("How is it going?")).await;
    held.release();
    bot.chat.expect(exactly("Halfway there.")).await;
    bot.chat.expect(says("goal-met").and(VENDORS[0]).and(VENDORS[1])).await;
    assert!(!bot.chat.changed(&card, |card| card.buttons.len() == 1).await.text.contains('✏'));
}

#[tokio::test]
async fn another_members_message_neither_interrupts_nor_amends() {
    let bot = Bot::start().await;
    let (bob, carol) = (bot.group().by(BOB), bot.group().by(CAROL));
    let (held, _) = hold(&bot, &bob, "Price Acme and Bolt", add("1234 + 1")).await;
    bot.model.chat("Both are priced.").judge(findings(&["1235"]));
    carol.expect_reaction(&carol.say(Post::mention("Skip Bolt"))).await;
    carol.ask("/goal add It rhymes", says("not-yours")).await;
    held.release();
    bob.expect(says("goal-met")).await;
    carol.expect("echo: Carol: Skip Bolt").await;
    assert!(count(&bot, Purpose::Amendment) == 0 && !bot.model.asked(Purpose::Chat)[1].mentions("Skip Bolt"));
}

#[tokio::test]
async fn a_correction_during_a_pause_holds_after_it_even_if_the_writer_fails() {
    let bot = Bot::start().await;
    let _held = hold(&bot, &bot.chat, "Price Acme and Bolt", "never").await;
    bot.chat.ask("/goal stop", says("goal-ended-paused")).await;
    bot.chat.echo("Skip the second vendor").await;
    bot.model.chat("Acme costs 12.").judge(findings(&["Acme costs 12"]));
    bot.chat.ask("/goal continue", says("goal-met")).await;
    assert!(bot.model.last(Purpose::Amendment).mentions("Skip the second vendor"));
    assert!(bot.model.last(Purpose::Chat).last_user_text().contains("their later words hold"));
    assert!(bot.model.last(Purpose::Judge).last_user_text().contains("\"Ada\": \"Skip the second vendor\""));
}

#[tokio::test]
async fn a_correction_that_arrives_during_the_verdict_is_not_too_late() {
    let (bot, verifying) = (Bot::start().await, Barrier::new());
    bot.model.chat("Lunch for four.").judge(findings(&["Lunch for four"]).after(&verifying));
    bot.model.chat("Lunch for six.").judge(findings(&["Lunch for six"]));
    bot.chat.say("/goal Plan a lunch");
    verifying.reached().await;
    bot.chat.expect_reaction(&bot.chat.say("We are six now")).await;
    verifying.release();
    bot.chat.expect(says("goal-met").and("Lunch for six")).await;
}

#[tokio::test]
async fn add_drop_and_edit_keep_the_ticks_that_still_hold() {
    let bot = Bot::with("[goals]\ncontinuations = 0").await;
    bot.model.criteria(&VENDORS).chat("Acme costs 12.").judge(findings(&["Acme costs 12", "!No price."]));
    bot.chat.ask("/goal Price Acme and Bolt", says("goal-ended-out-of-budget")).await;
    bot.chat.ask("/goal add Prices are in euros", says("goal-added").and("3")).await;
    bot.chat.ask("/goal drop 9", says("goal-drop-usage")).await;
    bot.chat.ask("/goal drop 2", says("goal-dropped").and("Bolt is priced")).await;
    bot.chat.ask("/goal", anything().and("1. ✅ Acme is priced\n2. ⬜ Prices are in euros\n")).await;

    bot.model.criteria(&["Acme is priced", "Cog is priced"]);
    bot.chat.ask("/goal edit Price Acme and Cog", says("goal-edited")).await;
    let ticks = "1. ✅ Acme is priced\n2. ⬜ Cog is priced\n3. ⬜ Prices are in euros\n";
    bot.chat.until(|all| all.iter().any(|sent| sent.text.contains(ticks))).await;
}

#[tokio::test]
async fn a_verdict_on_the_old_wording_is_not_used() {
    let (bot, verifying) = (Bot::with("[goals]\ncontinuations = 0").await, Barrier::new());
    bot.model.chat("A poem.").judge(findings(&["A poem"]).after(&verifying)).judge(findings(&["A poem", "!No rhyme."]));
    bot.chat.say("/goal Write a poem");
    verifying.reached().await;
    bot.chat.ask("/goal add It rhymes", says("goal-added")).await;
    verifying.release();
    bot.chat.expect(says("goal-ended-out-of-budget").and("No rhyme.")).await;
}

#[tokio::test]
async fn with_no_goal_to_add_to_a_sentence_is_an_objective_and_a_criterion_is_refused() {
    let bot = Bot::start().await;
    bot.chat.ask("/goal add prices in euros", says("goal-nothing-to-amend")).await;
    bot.chat.ask("/goal add a footer", says("goal-saved").and("add a footer")).await;
}

#[tokio::test]
async fn words_that_may_be_a_correction_never_replace_a_goal_and_cancel_ends_one_at_work() {
    let bot = Bot::start().await;
    let _held = hold(&bot, &bot.chat, "Price Acme and Bolt", "never").await;
    bot.chat.ask("/goal pause", says("goal-ended-paused")).await;
    bot.chat.ask("/goal drop the second vendor", says("goal-replace-or-correct")).await;
    let _held = hold(&bot, &bot.chat, "set: drop the old tables", "never").await;
    bot.chat.ask("/goal cancel", says("goal-cleared")).await;
}

#[tokio::test]
async fn a_later_change_is_not_overruled_by_an_earlier_one() {
    let bot = Bot::start().await;
    bot.model.criteria(&VENDORS);
    let (held, _) = hold(&bot, &bot.chat, "Price the vendors", "Acme costs 12, and Bolt costs 9.").await;
    bot.chat.ask("/goal drop 2", says("goal-dropped")).await;
    bot.chat.ask("/goal add Bolt is priced", says("goal-added")).await;
    bot.model.judge(findings(&["Acme costs 12", "Bolt costs 9"]));
    held.release();
    bot.chat.expect(says("goal-met")).await;
    assert!(!bot.model.last(Purpose::Judge).last_user_text().contains("withdrawn"));
}

#[tokio::test]
async fn another_persons_turn_neither_pauses_the_goal_by_failing_nor_leaves_its_file_stale() {
    let bot = Bot::start().await;
    let (ada, bob, verifying) = (bot.group(), bot.group().by(BOB), Barrier::new());
    bot.model.chat(write("a.md", "Total: 7")).chat("Saved.").judge(findings(&["!It is 8."]).after(&verifying));
    bob.say("/goal Write a.md");
    verifying.reached().await;
    let carol = bot.group().by(CAROL);
    carol.expect_reaction(&carol.say(Post::mention("Hello"))).await;
    ada.expect_reaction(&ada.say(Post::mention("Fix the total"))).await;
    bot.model
        .chat(Reply::error(400, "no"))
        .chat(write("a.md", "Total: 8"))
        .chat("Fixed.")
        .judge(findings(&["Total: 8"]));
    verifying.release();
    bob.expect(says("goal-met")).await;
    let files: Vec<_> = bob.messages().into_iter().flat_map(|sent| sent.files).map(|file| file.bytes).collect();
    assert!(files.len() == 1 && files[0] == b"Total: 8"[..] && bob.count(says("goal-ended-run-failed")) == 0);
}

#[tokio::test]
async fn a_correction_is_not_crowded_out_by_the_long_message_that_it_replies_to() {
    let bot = Bot::start().await;
    let long = bot.chat.echo("Acme and Bolt. ".repeat(200).trim()).await;
    let (held, _) = hold(&bot, &bot.chat, "Price Acme and Bolt", add("1234 + 1")).await;
    bot.model.chat("Acme costs 1235.").judge(findings(&["1235"]));
    bot.chat.expect_reaction(&bot.chat.say(Post::text("Skip the second vendor").replying_to(long.id))).await;
    held.release();
    bot.chat.expect(says("goal-met")).await;
    let asked = bot.model.last(Purpose::Judge);
    let remark = asked.last_user_text().lines().find(|line| line.starts_with("said since")).unwrap();
    assert!(remark.contains("In reply to") && remark.contains("Skip the second vendor"), "{remark}");
}
