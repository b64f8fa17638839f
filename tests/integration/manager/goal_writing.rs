//! A goal's language, what its agent is told, and the files that it asks for.

use crate::support::*;

fn goal(objective: &str, criterion: &str) -> Reply {
    Reply::json(json!({"objective": objective, "criteria": [{"text": criterion, "action": false}]}))
}

fn met(quote: &str) -> Reply {
    Reply::json(json!({"criteria": [{"number": 1, "met": true, "quote": quote}], "status": "met"}))
}

fn write(path: &str, content: &str) -> Reply {
    Reply::tool("write_file", json!({"path": path, "content": content}))
}

#[tokio::test]
async fn the_writer_is_told_the_peoples_language_by_name() {
    let bot = Bot::start().await;
    bot.model.otherwise(Purpose::Synthesis, |_| Reply::json(json!({"objective": null, "unclear": true})));
    let pasted = format!("请把这段总结一下：{}", "All the figures went up. ".repeat(30));
    for (messages, language) in [
        (&["Plan my trip to 北京"][..], "English"),
        (&["帮我订 Hilton 的房间", "ok"], "Chinese"),
        (&[&pasted], "Chinese"),
        (&["Je voudrais que tu prépares un menu pour six personnes samedi soir, sans arachides."], "French"),
    ] {
        let session = format!("{language}{}", messages[0].len());
        let lines = format!("{}\n/goal from-chat\n", messages.join("\n"));
        bot.home.run_with_input(&["chat", "--session", &session], &lines).await;
        assert!(bot.model.last(Purpose::Synthesis).system.ends_with(&format!("in {language}.")), "{messages:?}");
    }
}

#[tokio::test]
async fn a_goal_in_the_wrong_language_is_written_again_and_its_judge_is_told_the_language() {
    let bot = Bot::start().await;
    bot.model
        .synthesis(goal("Find the phone number of 故宫", "A number is given"))
        .synthesis(goal("查出故宫的电话", "给出了电话"));
    bot.model.chat("好的").chat("电话是 400-950-1925").judge(met("400-950-1925"));
    bot.chat.ask("故宫的电话是多少？", "好的").await;
    bot.chat.ask("/goal from-chat", says_zh("goal-met").and("给出了电话").and("400-950-1925")).await;
    assert!(bot.model.last(Purpose::Judge).mentions("written in Chinese"));
}

#[tokio::test]
async fn a_goal_that_misses_the_name_said_last_is_written_again() {
    let bot = Bot::start().await;
    bot.model
        .synthesis(goal("Plan a trip to Porto", "A plan is given"))
        .synthesis(goal("Plan a trip to Seville", "A plan is given"));
    bot.chat.echo("Plan a trip to Porto").await;
    bot.chat.echo("No. I meant Seville.").await;
    bot.chat.ask("/goal draft", says("draft").and("Seville")).await;
    assert!(bot.model.last(Purpose::Synthesis).last_user_text().contains("says about Seville"));
}

#[tokio::test]
async fn the_terminal_shows_a_goals_progress_and_saves_the_file_that_it_asks_for() {
    let (home, model) = crate::operate::home_with_model("").await;
    model.chat(write("menu.md", "# Menu\n**Rice** and fish")).chat("Noted.");
    model.synthesis(Reply::json(json!({"objective": "Write a menu to menu.md", "limits": ["It has no peanuts"]})));
    model
        .chat(write("notes.md", "scratch"))
        .chat("It is ready.")
        .judge(met("rice and lentils"))
        .judge(met("rice and peas"));
    model.chat(write("menu.md", "# Menu\n**Rice** and beans")).chat("Changed.").judge(met("menu … rice and beans"));

    let output = home.run_with_input(&["chat"], "No peanuts. A menu in menu.md\n/goal from-chat\n").await;
    says("goal-progress-writing")
        .and("⬜ It has no peanuts")
        .and(says("goal-progress-checking"))
        .assert(&output.stderr);
    let (shown, saved) = (output.success(), home.path("downloads/menu.md"));
    says("goal-met").assert(&shown);
    assert_eq!(shown.matches(saved.to_str().unwrap()).count(), 2, "each version once:\n{shown}");
    assert_eq!(std::fs::read_to_string(saved).unwrap(), "# Menu\n**Rice** and beans");
    assert!(!home.path("downloads/notes.md").exists());
    assert!(model.last(Purpose::Chat).system.contains("- It has no peanuts"));
}

#[tokio::test]
async fn a_file_written_while_the_task_was_talked_over_is_evidence_and_is_sent() {
    let (home, model) = crate::operate::home_with_model("").await;
    model.chat(write("menu.md", "Rice and beans")).chat("Saved.").chat("It is there already.");
    model.synthesis(goal("Write a menu to menu.md", "menu.md is written")).judge(met("Rice and beans"));
    let shown = home.run_with_input(&["chat"], "A menu in menu.md\n/goal from-chat\n").await.success();
    says("goal-met").and(says("cli-file-saved")).assert(&shown);
}

#[tokio::test]
async fn a_report_of_a_file_is_no_evidence_and_the_verifier_looks_again_without_it() {
    let verdict =
        json!({"criteria": [{"number": 1, "action": true, "met": true, "quote": "I saved it"}], "status": "met"});
    let bot = Bot::start().await;
    bot.model.chat("I saved it.").chat(write("menu.md", "Rice and beans")).chat("I saved it.");
    bot.model.judge(Reply::json(verdict)).judge(met("Rice and beans"));
    bot.chat.ask("/goal Write menu.md", says("goal-met").and("Rice and beans")).await;
    assert!(bot.model.last(Purpose::Chat).last_user_text().contains("menu.md does not count: there is no such file"));
    assert!(!bot.model.last(Purpose::Judge).mentions("I saved it"));
}

#[tokio::test]
async fn the_users_own_file_is_neither_evidence_nor_sent_back() {
    let bot = Bot::with("[goals]\ncontinuations = 0").await;
    bot.model.chat("Got it.").chat("I fixed essay.md.").judge(met("Teh quick fox"));
    bot.chat.ask(Post::text("Here").document("essay.md", b"Teh quick fox"), "Got it.").await;
    bot.chat.ask("/goal Fix the typos in essay.md", says("goal-ended-out-of-budget")).await;
    assert!(bot.telegram.calls_to("sendDocument").is_empty());
}

#[tokio::test]
async fn a_file_from_a_run_that_failed_is_sent_when_the_goal_is_resumed() {
    let (home, model) = crate::operate::home_with_model("").await;
    model
        .chat(write("menu.md", "Rice and beans"))
        .chat(Reply::error(401, "no"))
        .chat("Done.")
        .judge(met("Rice and beans"));
    let shown = home.run_with_input(&["chat"], "/goal Write menu.md\n/goal resume\n").await.stdout;
    says("goal-met").and(says("cli-file-saved")).assert(&shown);
}

#[tokio::test]
async fn text_that_a_failed_call_would_have_written_is_no_evidence() {
    let bot = Bot::with("[goals]\ncontinuations = 0").await;
    bot.model.chat(write("/etc/menu.md", "Rice and beans")).chat("Done.").judge(met("Rice and beans"));
    bot.chat.ask("/goal Write a menu", says("goal-ended-out-of-budget")).await;
}

#[tokio::test]
async fn eval_scores_a_file_of_dialogues_in_each_language() {
    let (home, model) = crate::operate::home_with_model("").await;
    let english =
        json!({"id": "a", "lang": "en", "turns": [["user", "Play Up. No, Heat"]], "keep": [["heat"]], "avoid": ["up"]});
    let chinese =
        json!({"id": "b", "lang": "zh-CN", "turns": [["user", "故宫的电话？"]], "keep": [["故宫"], ["电话"]]});
    home.write("talks.jsonl", format!("\u{FEFF}{english}\r\n\r\n{chinese}\r\n"));
    model.synthesis(goal("Play Heat", "Up is playing")).synthesis(goal("查出故宫的电话", "给出了电话"));
    let report = home.run(&["eval", "talks.jsonl"]).await.success();
    anything().and("✗ a").and("✓ b").and("In en: 0 of 1").and("In zh-CN: 1 of 1").assert(&report);

    home.write("talks.jsonl", format!("{english}\n{{\"id\": 1}}"));
    anything().and("talks.jsonl").and("line 2").assert(&home.run(&["eval", "talks.jsonl"]).await.failure());
    for (content, complaint) in [
        (format!("[{english}]").into_bytes(), says("eval-not-lines")),
        (format!("// mine\n{english}").into_bytes(), says("eval-not-lines")),
        (format!("```json\n{english}\n```").into_bytes(), says("text-fence")),
        ("{\"id\": \"a\"，\"lang\": \"en\"}".as_bytes().to_vec(), says("text-look-alike").and("U+FF0C")),
        (encoding_rs::GBK.encode(&chinese.to_string()).0.into_owned(), says("text-not-utf8")),
    ] {
        home.write("talks.jsonl", content);
        complaint.assert(&home.run(&["eval", "talks.jsonl"]).await.failure());
    }
}
