//! A goal stays within its owner's rights and the operator's ceilings, and is never left with nothing to move it.

use super::*;

#[tokio::test]
async fn a_goal_has_its_owners_rights_whoever_resumes_it() {
    let bot = start(RESERVED).await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    blocked_goal(&bob).await;
    Matcher::from(ADMINS_ONLY).assert(&unasked(&bot, &ada, "/goal resume", sum()).await);
    ada.expect(says("goal-ended-blocked")).await;

    bot.model.chat(sum()).chat("Added");
    assert_eq!(resume_in_console(&bot, &bob).await, Value::Null);
    bob.expect(says("goal-ended-blocked")).await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!(prompt.tool_results().iter().filter(|result| result.contains(ADMINS_ONLY)).count(), 2);
}

#[tokio::test]
async fn lowered_ceilings_hold_for_saved_budgets_and_existing_goals() {
    let mut bot = start("").await;
    let (bob, carol) = (bot.private(BOB), bot.private(CAROL));
    bob.ask("/goal budget turns 20 tokens 1m", says("budget-set")).await;
    blocked_goal(&carol).await;
    bot.home.configure("[goals]\nmax_continuations = 2");
    restart(&mut bot, &carol).await;

    bot.model.otherwise(Purpose::Chat, |prompt| Reply::text(&format!("step {}", prompt.turns.len())));
    bot.model.otherwise(Purpose::Judge, |_| verdict("not_yet"));
    let runs_of = async |chat: &Chat, command: &str| {
        let earlier = bot.model.asked(Purpose::Chat).len();
        chat.ask(command, says("goal-ended-out-of-budget")).await;
        bot.model.asked(Purpose::Chat).len() - earlier
    };
    assert_eq!((runs_of(&bob, "/goal Count forever").await, runs_of(&carol, "/goal resume").await), (3, 3));

    // A run and its verdict take 30 tokens.
    reload(&bot, "[goals]\nmax_tokens = 20").await;
    assert_eq!((runs_of(&bob, "/goal Count again").await, runs_of(&carol, "/goal resume").await), (1, 1));
}

#[tokio::test]
async fn a_members_answer_and_stop_leave_the_goal_at_work_or_paused() {
    let bot = start("").await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let answer_and_stop = async |expected: &str| {
        let held = Barrier::new();
        bot.model.chat(Reply::text("Noted").after(&held));
        bob.say(to_bot("The logs"));
        held.reached().await;
        bob.ask("/stop", says(expected)).await;
        held
    };

    // The run that he has answered is still hers.
    bot.model.chat(question());
    ada.ask("/goal Tidy up", "Which folder?").await;
    answer_and_stop("not-yours").await.release();
    ada.expect(says("goal-ended-blocked")).await;

    bot.model.judge(verdict("needs_user"));
    ada.ask("/goal resume", says("goal-ended-needs-user")).await;
    let _held = answer_and_stop("stopped").await;
    ada.expect(says("goal-ended-paused")).await;

    run_unattended(&ada).await;
    bot.model.chat(question());
    ada.ask("/goal resume", "Which folder?").await;
    let _held = answer_and_stop("stopped").await;
    ada.expect(says("goal-ended-paused")).await;
    ada.ask("/goal resume", says("goal-ended-blocked")).await;
}
