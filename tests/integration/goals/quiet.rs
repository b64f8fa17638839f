use super::*;

#[tokio::test]
async fn a_goal_that_needs_nobody_rings_twice_and_keeps_one_pinned_card() {
    for channel in [Channel::Telegram, Channel::Discord] {
        let bot = Bot::on(channel, "").await;
        let (held, card) =
            hold(&bot, &bot.chat, "List the ferries in ferries.md", write("ferries.md", "One ferry")).await;
        bot.chat.changed(&card, |card| card.pinned).await;
        let second_turn = Barrier::new();
        bot.model.chat("I found one.").judge(findings(&["!There are more."]));
        bot.model
            .chat(write("ferries.md", "Two ferries").after(&second_turn))
            .chat("I found two.")
            .judge(findings(&["!More."]));
        bot.model
            .chat(write("ferries.md", "Three ferries"))
            .chat("I found all three.")
            .judge(findings(&["Three ferries"]));
        held.release();
        bot.chat
            .changed(&card, |card| card.text.contains("Latest: I found one.") && card.text.contains("There are more."))
            .await;
        second_turn.release();
        let ending = bot.chat.expect(says("goal-met")).await;
        bot.chat.changed(&card, |card| !card.pinned).await;

        let (rings, all) = (bot.chat.rings(), bot.chat.messages());
        assert!(rings.len() == 2 && says("goal-saved").matches(&rings[0].text) && rings[1].id == ending.id, "{all:#?}");
        assert!(
            all.len() == 5 && all[2].text == "I found all three." && all[3].files[0].bytes == b"Three ferries"[..],
            "{all:#?}"
        );
        assert_eq!(bot.chat.count("List the ferries"), 2, "the confirmation and the card");
    }
}

#[tokio::test]
async fn an_earlier_answer_that_a_tick_rests_on_is_part_of_the_result() {
    let bot = Bot::start().await;
    bot.model.criteria(&["A river is named", "A peak is named"]);
    bot.model.chat("The Danube.").judge(findings(&["The Danube", "!No peak."]));
    bot.model.chat("Lake Bled.").judge(findings(&["The Danube", "!That is a lake."]));
    bot.model.chat("Triglav.").judge(findings(&["The Danube", "Triglav"]));
    bot.chat.ask("/goal Name a river and a peak", says("goal-met")).await;
    assert_eq!(bot.chat.count(exactly("The Danube.\n\nTriglav.")), 1);
}

#[tokio::test]
async fn what_was_held_back_is_sent_when_the_goal_is_stopped() {
    let (bot, verifying) = (Bot::start().await, Barrier::new());
    bot.model.chat(write("a.md", "Half")).chat("Half of it.").judge(findings(&["Half"]).after(&verifying));
    bot.chat.say("/goal Write a.md");
    verifying.reached().await;
    bot.chat.ask("/stop", says("stopped-goal")).await;
    assert_eq!((bot.chat.count(exactly("Half of it.")), bot.telegram.calls_to("sendDocument").len()), (1, 1));
}

#[tokio::test]
async fn needs_you_says_what_is_needed_and_mentions_the_person() {
    let bot = Bot::with("[tools]\nask = ['calculator']").await;
    let bob = bot.group().by(BOB);
    bot.model.chat(add("1 + 1")).chat("Which date?");
    bot.model.judge(Reply::json(
        json!({"criteria": [{"met": false}], "status": "needs_user", "needs": "The date of the trip."}),
    ));
    let approval = bob.ask("/goal Book the trip", says("approval-request")).await;
    bob.press(&approval, "Approve");
    let needs = bob.expect(says("goal-ended-needs-user").and("The date of the trip.")).await;
    assert!(approval.mentions == [BOB.id] && needs.mentions == [BOB.id] && bob.rings().len() == 3);
}
