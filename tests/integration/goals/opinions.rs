use super::*;

fn asks_person() -> Reply {
    Reply::json(
        json!({"criteria": [{"met": true, "quote": "A toast"}, {"met": true, "person": true}], "status": "met"}),
    )
}

#[tokio::test]
async fn what_only_a_person_can_tell_is_asked_of_the_owner() {
    let bot = Bot::start().await;
    let (bob, carol) = (bot.group().by(BOB), bot.group().by(CAROL));
    bot.model.criteria(&["A toast is written", "It sounds like me"]).chat("A toast to Mia!").judge(asks_person());
    let question = bob.ask("/goal Write a toast", says("goal-ended-needs-opinion").and("It sounds like me")).await;
    assert!(question.mentions == [BOB.id] && bob.count(exactly("A toast to Mia!")) == 1);
    carol.press(&question, "Yes");
    bot.telegram.calls.wait_for(|call| call.text("text").is_some_and(|text| says("not-yours").matches(text))).await;
    bob.press(&question, "Yes");
    bob.expect(says("goal-met").and("Confirmed by Bob")).await;
}

#[tokio::test]
async fn a_typed_yes_confirms_and_other_words_go_to_the_agent() {
    let bot = Bot::start().await;
    bot.model.criteria(&["A toast is written", "It sounds like me"]).chat("A toast to Mia!").judge(asks_person());
    bot.chat.ask("/goal Write a toast", says("goal-ended-needs-opinion")).await;
    bot.model.chat("A toast, but warmer.").judge(asks_person());
    bot.chat.ask("Warmer, please", says("goal-ended-needs-opinion")).await;
    bot.chat.ask("Yes.", says("goal-met")).await;
}

#[tokio::test]
async fn done_is_recorded_as_accepted_and_says_what_was_not_checked() {
    let bot = Bot::with("[audit]\nenabled = true").await;
    bot.model.criteria(&["The room is booked"]);
    let _held = hold(&bot, &bot.chat, "Book a room", "never").await;
    bot.chat.ask("/goal done", says("goal-accepted").and(says("goal-unchecked")).and("The room is booked")).await;
    bot.chat.ask("/goal list", says("goal-state-accepted")).await;
    bot.chat.echo("ping").await;
    assert!(bot.chat.count(says("goal-met")) == 0 && count(&bot, Purpose::Judge) == 0);
    bot.home.run(&["audit", "export", "out"]).await.success();
    let exported = walkdir::WalkDir::new(bot.home.path("out")).into_iter().flatten();
    assert!(exported.flat_map(|file| std::fs::read_to_string(file.path())).any(|text| text.contains("\"accepted\"")));
}

#[tokio::test]
async fn not_right_reopens_the_goal_with_the_persons_reason() {
    let bot = Bot::start().await;
    bot.model.chat("Lunch on Monday.").judge(findings(&["Lunch on Monday"]));
    let ending = bot.chat.ask("/goal Pick a day for lunch", says("goal-met")).await;
    bot.chat.press(&ending, "Not right");
    bot.chat.expect(says("goal-ended-needs-reason")).await;
    bot.model.chat("Sorry.").judge(findings(&["!It is still Monday."]));
    bot.model.chat("Lunch on Tuesday.").judge(findings(&["Lunch on Tuesday"]));
    bot.chat.ask("We are closed on Mondays", says("goal-met").and("Tuesday")).await;
    for purpose in [Purpose::Chat, Purpose::Judge] {
        let asked = bot.model.last(purpose);
        assert!(
            asked
                .last_user_text()
                .lines()
                .any(|line| line.contains("this wrong") && line.contains("closed on Mondays"))
        );
    }
}
