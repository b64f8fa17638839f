//! A discussion that is forwarded, with `/goal from-chat` behind it.

use super::*;

fn forward(chat: &Chat, count: usize) {
    for number in 0..count {
        chat.say(Post::text(&format!("remark {number:02}")).forwarded_from(BOB));
    }
}

async fn expect_a_goal_from(bot: &Bot, count: usize) {
    bot.model.synthesis(plan("Find a roofer"));
    bot.chat.ask("/goal from-chat", says("draft-untrusted").and("roofer")).await;
    let asked = bot.model.last(Purpose::Synthesis);
    assert!((0..count).all(|number| asked.mentions(&format!("remark {number:02}"))), "{asked:?}");
}

#[tokio::test]
async fn a_batch_counts_as_one_message_and_the_goal_is_written_from_all_of_it() {
    let bot = Bot::with("[limits]\nqueue = 5\nmessages_per_minute = 10").await;
    bot.chat.echo("nothing was waiting").await;
    forward(&bot.chat, 70);
    expect_a_goal_from(&bot, 70).await;
    assert_eq!(bot.chat.count(says("queue-full").or(says("too-fast"))), 0);
}

#[tokio::test]
async fn forwards_past_the_limit_are_refused_once() {
    let bot = Bot::with("[limits]\nqueue = 1\n[goals]\nlisten_messages = 3").await;
    let _held = hold_run(&bot, &bot.chat, "slow").await;
    forward(&bot.chat, 10);
    bot.chat.expect(says("skipped").and(": 6.")).await;
    assert_eq!(bot.chat.count(says("queue-full")), 1);
}

#[tokio::test]
async fn the_command_takes_the_place_of_the_run_that_answers_them() {
    let bot = Bot::start().await;
    let held = Barrier::new();
    bot.model.chat(Reply::text("never wanted").after(&held));
    forward(&bot.chat, 3);
    held.reached().await;
    expect_a_goal_from(&bot, 3).await;
    assert_eq!(bot.chat.count(says("goal-busy")), 0);
}
