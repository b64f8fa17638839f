//! The goals of every channel, and what they cost.

use super::*;

/// Met with the quote, or not met for the reason.
fn verdict(is_met: bool, words: &str) -> Reply {
    let (status, field) = if is_met { ("met", "quote") } else { ("not_yet", "reason") };
    Reply::json(json!({"criteria": [{"met": is_met, field: words}], "status": status, "progress": true}))
}

#[tokio::test]
async fn goals_are_filtered_by_state_and_person_and_add_up_by_day() {
    let bot = Bot::with("[model]\ninput_price = 1000\n[goals]\ncontinuations = 0").await;
    for (user, objective) in [(ADA, "Greet me"), (BOB, "Wave")] {
        bot.model.judge(verdict(true, &format!("echo: {objective}")));
        bot.private(user).ask(format!("/goal {objective}"), says("goal-met")).await;
    }
    bot.model.judge(verdict(false, "Too short."));
    bot.private(BOB).ask("/goal Write a book", says("goal-ended-out-of-budget")).await;

    let bobs = format!("person={}&", id_of(BOB));
    for (filter, objectives) in [
        (String::new(), &["Write a book", "Wave", "Greet me"][..]),
        ("state=met&".to_owned(), &["Wave", "Greet me"]),
        ("state=stopped&".to_owned(), &["Write a book"]),
        ("state=working&".to_owned(), &[]),
        (format!("{bobs}state=met&"), &["Wave"]),
    ] {
        assert_eq!(paged(&bot, &format!("goals?{filter}"), "objective").await, objectives, "{filter}");
    }
    let list = get(&bot, &format!("goals?{bobs}")).await;
    assert_eq!(list["counts"], json!({"working": 0, "needs_user": 0, "stopped": 1, "met": 1, "cleared": 0}));

    let (all, own) = (get(&bot, "figures?days=7").await, get(&bot, &format!("figures?{bobs}")).await);
    assert_eq!(all["days"].as_array().unwrap().len(), 7);
    assert_eq!([total(&all, "goals_set"), total(&all, "goals_met"), total(&own, "goals_set")], [3.0, 2.0, 2.0]);
    let conversation = get(&bot, &format!("conversations/{}", id_of(BOB))).await;
    let (tokens, cost) = (conversation["tokens"].as_f64().unwrap(), conversation["cost"].as_f64().unwrap());
    assert!(tokens > 0.0 && total(&own, "tokens") == tokens && total(&all, "tokens") > tokens, "{own}");
    assert!(cost > 0.0 && (total(&own, "cost") - cost).abs() < 1e-6, "{own}");
    assert_eq!(get(&bot, &format!("people/{}", id_of(BOB))).await["tokens"], conversation["tokens"]);
}

#[tokio::test]
async fn a_goal_keeps_its_evidence_files_and_earlier_verdicts_until_it_is_forgotten() {
    let bot = Bot::start().await;
    bot.model.chat("Begun.").judge(verdict(false, "There is no file."));
    bot.model.chat(Reply::tool("write_file", json!({"path": "a.md", "content": "first draft"})));
    bot.model.chat(Reply::tool("send_file", json!({"path": "a.md"}))).chat("Sent.").judge(verdict(true, "first draft"));
    bot.chat.ask("/goal Write a.md", says("goal-met")).await;

    let route = format!("goals/{}", text(&get(&bot, "goals").await["data"][0]["id"]));
    let details = get(&bot, &route).await;
    assert!(text(&details["goal"]["criteria"][0]["evidence"]).contains("first draft"), "{details}");
    assert_eq!(bot.api().get(&text(&details["files"][0]["url"])).await.text, "first draft");
    let timeline = details["timeline"].as_array().unwrap();
    let verdicts: Vec<_> = timeline.iter().filter(|moment| moment["kind"] == "judged").collect();
    assert_eq!([&verdicts[0]["score"], &verdicts[1]["score"]], [&json!([1, 1]), &json!([0, 1])]);
    assert_eq!(verdicts[1]["lines"][0], "There is no file.");
    assert!(timeline.last().is_some_and(|first| first["kind"] == "set" && first["by"] == "Ada"), "{details}");
    assert_eq!(get_in_chinese(&bot, &route).await["goal"]["state_text"], "已达成");

    bot.chat.ask("/forget", says("forget-ask")).await;
    bot.chat.ask("/forget confirm", says("forgotten")).await;
    refused(bot.api().get(&format!("{CONSOLE}/{route}")).await, 404, "GOAL_NOT_FOUND");
    assert_eq!([bot.home.count("goal_timeline").await, bot.home.count("conversation_names").await], [0, 0]);
}

#[tokio::test]
async fn only_the_goal_that_a_conversation_has_now_has_buttons() {
    let bot = Bot::with("[goals]\ncontinuations = 0").await;
    for objective in ["/goal Write a book", "/goal Write a poem"] {
        bot.model.judge(verdict(false, "Too short."));
        bot.chat.ask(objective, says("goal-ended-out-of-budget")).await;
    }

    let mut buttons = Vec::new();
    for id in paged(&bot, "goals?", "id").await {
        buttons.push(column(&get(&bot, &format!("goals/{id}")).await["goal_buttons"], "name").join(" "));
    }
    assert_eq!(buttons, ["resume clear unattended", ""]);
}

#[tokio::test]
async fn a_goal_whose_run_waits_for_a_person_needs_an_answer_until_it_has_one() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    bot.model.chat(write_file("a.txt"));
    bot.chat.ask("/goal Write a.txt", says("approval-request")).await;
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which city?"})));
    bot.private(BOB).ask("/goal Plan a trip", "Which city?").await;

    let list = get(&bot, "goals?state=needs_user").await;
    assert_eq!(column(&list["data"], "group"), ["needs_user"; 2]);
    assert_eq!(list["counts"], json!({"working": 0, "needs_user": 2, "stopped": 0, "met": 0, "cleared": 0}));
    let printed = bot.home.run(&["goals", "--state", "needs_user"]).await.success();
    says("console-state-asking").and("Write a.txt").and("Plan a trip").assert(&printed);

    let held = Barrier::new();
    bot.model.chat(Reply::text("Written.").after(&held));
    bot.chat.say("/approve");
    held.reached().await;
    assert_eq!(paged(&bot, "goals?state=working&", "objective").await, ["Write a.txt"]);
}
