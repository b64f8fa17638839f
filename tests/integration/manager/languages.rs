//! Whose language each message in a group is in.

use super::*;

const CHINESE_BOB: User = BOB.speaking("zh-hans");

#[tokio::test]
async fn a_goal_keeps_its_starters_language_whoever_answers_its_question() {
    for is_typed in [false, true] {
        let bot = Bot::start().await;
        let (ada, bob) = (bot.group(), bot.group().by(CHINESE_BOB));
        bot.model.chat(question()).chat("Booked").judge(verdict("met", "Booked", true));
        let asked = ada.ask("/goal Book a room", "Which room?").await;
        if is_typed {
            bob.say(Post::mention("红色的"));
        } else {
            bob.press(&asked, "Red");
        }
        ada.expect(says("goal-met")).await;
        let chinese = says_zh("goal-card").or(says_zh("question-chosen")).or(says_zh("question-answered"));
        assert_eq!(ada.count(chinese), 0, "{:?}", ada.texts());
        bob.ask("/goal", says_zh("goal-card")).await;
    }
}

#[tokio::test]
async fn a_run_keeps_its_starters_language_after_another_members_answer() {
    let bot = Bot::start().await;
    bot.model.chat(question()).chat(Reply::text("Booked the").truncated());
    bot.group().ask(Post::mention("Book a room"), "Which room?").await;
    bot.group().by(CHINESE_BOB).ask(Post::mention("红色的"), says("notice-truncated")).await;
}

#[tokio::test]
async fn a_groups_language_is_its_first_speakers_until_an_admin_chooses() {
    let bot = Bot::start().await;
    let (ada, bob, carol) = (bot.group(), bot.group().by(CHINESE_BOB), bot.group().by(CAROL.speaking("fi")));
    bob.ask("/status", says_zh("status-idle")).await;
    ada.ask("/status", says("status-idle")).await;
    bob.ask("/lang en", says("lang-set")).await;
    carol.ask("/status", says_zh("status-idle")).await;
    ada.ask("/listen on", says_zh("listen-on")).await;

    ada.ask("/lang en", says("lang-set-for-group")).await;
    bob.ask("/lang zh", says_zh("lang-set")).await;
    carol.ask("/status", says("status-idle")).await;
}
