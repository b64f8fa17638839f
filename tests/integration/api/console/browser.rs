//! The page itself, in Chromium. tests/clients/console.py has the checks.

use super::*;
use crate::api::clients::run;

const SETTINGS: &str = "[tools]\nask = [\"write_file\"]\n[audit]\nenabled = true\n[model]\ninput_price = 1000";
const TRAINS: &str = "Two trains fit:\n\n| Train | Price |\n|---|--:|\n| 08:10 | 349 |\n\n\
    - Book at [the railway](https://trains.example/)\n- Not [here](javascript:void)\n\n```sh\nbook --train 08:10\n```";

#[tokio::test]
#[ignore = "needs Python and Chromium"]
async fn clients_the_console_works_in_chromium() {
    let bot = Bot::with(SETTINGS).await;
    let (bob, carol, stranger) = (bot.private(BOB), bot.private(CAROL), bot.private(STRANGER));
    leave_a_goal_half_met(&bot).await;
    park(&bot, "The nightly export has finished.").await;
    bot.model.chat(Reply::error(400, "no"));
    bob.ask("Are you there?", says("failure-llm-error")).await;
    bot.model.chat(Reply::tool("remember", json!({"fact": "Is vegetarian"}))).chat("Noted.");
    bob.ask("I eat no meat", "Noted.").await;
    bob.ask("/schedule in 5h remind me to stretch", says("schedule-saved")).await;
    bot.model.chat(Reply::tool("write_file", json!({"path": "release-notes.md", "content": "# 2.4\nFaster sync."})));
    bob.ask("Draft the release notes for 2.4", "release-notes.md").await;
    carol.echo("请把上个月的发票整理一下").await;
    carol.ask("/new", says_zh("new-thread")).await;
    let payment = json!({"path": "payment.txt", "content": "Paid.", "account": 9_007_199_254_740_993_u64});
    bot.model.chat(Reply::tool("write_file", payment));
    carol.ask("Note the payment", "payment.txt").await;
    stranger.ask("hello", says("pair-code")).await;
    bot.model.otherwise(Purpose::Chat, answer_the_page);

    run("console.py", &bot).await;
    bob.expect("Done as you said.").await;
    bot.chat.expect("The nightly export has finished.").await;
    stranger.echo("let in").await;
    let waiting = get(&bot, "overview").await["approvals"].take();
    assert!(waiting[0]["requester"]["name"] == "Carol" && waiting[1].is_null(), "{waiting}");
    assert_eq!(bot.model.prompts.matching(|prompt| prompt.last_user_text() == "Pay once").len(), 1);
}

fn answer_the_page(prompt: &Prompt) -> Reply {
    match prompt.last_user_text() {
        _ if !prompt.tool_results().is_empty() => Reply::text("Done as you said."),
        "Compare the trains" => Reply::text(TRAINS),
        "Fail" => Reply::error(400, "no"),
        said if said.ends_with("Ask me") => {
            Reply::tool("ask_user", json!({"question": "Which city?", "options": ["Oslo", "Hangzhou"]}))
        }
        said if said.contains("Take your time") => Reply::hang(),
        said => Reply::text(&format!("echo: {said}")),
    }
}

async fn leave_a_goal_half_met(bot: &Bot) {
    bot.model.chat("Noted: Oslo, by train, 2,400 kr at most. When do you want to go?");
    bot.chat.ask("Plan a weekend in Oslo for two, by train, under 2,400 kr", "want to go?").await;
    let criteria = ["The trip is by train", "It costs under 2,400 kr", "A date is chosen"];
    bot.model.synthesis(Reply::json(json!({
        "objective": "Plan a weekend in Oslo for two, by train, for under 2,400 kr",
        "criteria": criteria.map(|text| json!({"text": text, "action": false})),
    })));
    bot.model.chat(Reply::tool("calculator", json!({"expression": "2*349 + 2*790"})));
    bot.model
        .chat("Take the 08:10 train from Gothenburg. With two nights, it comes to 2,278 kr. Which weekend suits you?");
    bot.model.judge(Reply::json(json!({"status": "needs_user", "progress": true, "criteria": [
        {"number": 1, "met": true, "quote": "Take the 08:10 train from Gothenburg"},
        {"number": 2, "met": true, "quote": "it comes to 2,278 kr"},
        {"number": 3, "met": false, "reason": "No weekend has been named."},
    ]})));
    bot.chat.ask("/goal from-chat", says("goal-ended-needs-user")).await;
}
