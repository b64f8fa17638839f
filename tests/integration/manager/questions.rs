//! Whom a question is for, and which message answers it.

use super::*;

/// Has `asker` send `request`, whose run asks its question only once `earlier` has been stored. Gives the question.
async fn asked_after(bot: &Bot, asker: &Chat, request: Post, other: &Chat, earlier: Post) -> Sent {
    let thinking = Barrier::new();
    bot.model.chat(question().after(&thinking));
    asker.say(request);
    thinking.reached().await;
    other.expect_reaction(&other.say(earlier)).await;
    thinking.release();
    asker.expect("Which room?").await
}

#[tokio::test]
async fn a_question_names_its_person_and_outlasts_a_message_from_before_it() {
    let bot = Bot::start().await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let asked = asked_after(&bot, &ada, Post::mention("Book a room"), &bob, Post::mention("The door code?")).await;
    assert!(asked.mentions == [ADA.id] && asked.reply_to.is_some(), "{asked:?}");
    bob.expect("echo: Bob: The door code?").await;
    assert!(bot.model.last(Purpose::Chat).tool_results().is_empty());

    bot.model.chat("Booked");
    ada.press(&asked, "Blue");
    ada.expect("Booked").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["Blue"]);
}

#[tokio::test]
async fn the_askers_own_earlier_message_is_answered_with_its_context_and_a_later_one_answers() {
    let bot = Bot::start().await;
    asked_after(&bot, &bot.chat, Post::text("Book a room"), &bot.chat, Post::text("With a view")).await;
    bot.chat.expect(Matcher::from("echo: With a view").and("Book a room")).await;
    bot.model.chat("Booked");
    bot.chat.ask("Green", "Booked").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["Green"]);
}

#[tokio::test]
async fn a_goal_goes_on_waiting_for_its_answer_while_an_earlier_message_is_answered() {
    let bot = Bot::start().await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    let asked = asked_after(&bot, &ada, Post::text("/goal Book a room"), &bob, Post::mention("The door code?")).await;
    bob.expect("echo: Bob: The door code?").await;
    ada.ask("/goal", says("goal-state-asking")).await;
    bot.model.chat("Booked").judge(verdict("met", "Booked", true));
    ada.press(&asked, "Red");
    ada.expect(says("goal-met")).await;
    assert_eq!(bot.model.asked(Purpose::Judge).len(), 1);
}

#[tokio::test]
async fn a_message_that_arrives_late_is_no_answer_and_another_members_answer_is_named() {
    let bot = Bot::start().await;
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    bot.model.chat(question());
    ada.ask(Post::mention("Book a room"), "Which room?").await;
    let long_ago = chrono::Utc::now() - std::time::Duration::from_secs(300);
    bob.ask(Post::mention("The door code?").written_at(long_ago), "echo: Bob: The door code?").await;

    bot.model.chat("Booked");
    bob.ask(Post::mention("Red"), "Booked").await;
    assert_eq!(bot.model.last(Purpose::Chat).tool_results(), ["Bob: Red"]);
    ada.expect(says("question-answered").and("Bob").and("Ada")).await;
}

#[tokio::test]
async fn a_remote_agent_gets_the_answer_with_its_question_after_an_earlier_message() {
    let ((bot, backend), thinking) = (Backend::with_bot(Flavour::August, "").await, Barrier::new());
    let (ada, bob) = (bot.group(), bot.group().by(BOB));
    backend.script(Script::new().hold(&thinking).clarify("Which room?", &["Red", "Blue"]));
    ada.say(Post::mention("Book a room"));
    thinking.reached().await;
    bob.expect_reaction(&bob.say(Post::mention("The door code?"))).await;
    thinking.release();
    let asked = ada.expect("Which room?").await;
    bob.expect(Matcher::from("echo: Bob: The door code?").and("does not answer it")).await;
    ada.press(&asked, "Blue");
    ada.expect(Matcher::from("echo: Blue").and("Which room?")).await;
}
