use super::*;

async fn after_a_talk(settings: &str) -> Bot {
    let bot = Bot::with(settings).await;
    bot.chat.echo("Plan a trip to Oslo, by train only").await;
    bot
}

async fn hold_synthesis(bot: &Bot) -> Barrier {
    let barrier = Barrier::new();
    bot.model.synthesis(plan("Plan a train trip").after(&barrier));
    bot.chat.say("/goal from-chat");
    barrier.reached().await;
    barrier
}

#[tokio::test]
async fn the_objective_is_confirmed_and_then_run_once() {
    let bot = after_a_talk("").await;
    bot.model.synthesis(plan("Plan a <b>train</b> trip")).judge(verdict("met", "echo: Plan a", true));
    let confirmation = bot.chat.ask("/goal from-chat keep it cheap", says("goal-saved").and("<b>train</b>")).await;
    let ending = bot.chat.expect(says("goal-met")).await;
    let answer = bot.chat.expect_where(|sent| sent.text.starts_with("echo: Plan a <b>")).await;
    assert!(confirmation.id < answer.id && answer.id < ending.id);
    assert!(bot.chat.messages().iter().any(|sent| sent.id == confirmation.id && sent.edits.is_empty()));

    let asked = bot.model.last(Purpose::Synthesis);
    assert!(asked.mentions("by train only") && asked.last_user_text().contains("guidance: \"keep it cheap\""));
    assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), "Plan a <b>train</b> trip");
    assert_eq!(runs(&bot), 2);
}

#[tokio::test]
async fn each_way_of_failing_has_its_reply_and_the_models_reason_stays_hidden() {
    let bot = Bot::start().await;
    bot.chat.ask("/goal from-chat", says("goal-no-thread")).await;
    bot.chat.echo("hello").await;
    bot.chat.ask(format!("/goal from-chat {}", "x".repeat(501)), says("goal-hint-too-long")).await;
    bot.model.synthesis(Reply::json(json!({"objective": null, "unclear": true, "reason": "private musing"})));
    bot.chat.ask("/goal from-chat", says("goal-unclear")).await;
    for broken in [Reply::text("no JSON here"), plan(" "), plan(&"y".repeat(4001)), Reply::error(400, "nope")] {
        bot.model.synthesis(broken);
        bot.chat.ask("/goal from-chat", says("goal-synthesis-failed")).await;
    }
    bot.chat.ask("/goal", says("goal-none")).await;
    assert_eq!((runs(&bot), bot.chat.count("private musing")), (1, 0));
    assert!(!bot.server().log().contains("private musing"));
}

#[tokio::test]
async fn a_run_or_an_open_question_refuses_it_before_the_model_is_asked() {
    let bot = after_a_talk("").await;
    let held = hold_run(&bot, &bot.chat, "slow").await;
    bot.chat.ask("/goal from-chat", says("goal-busy")).await;
    held.release();
    bot.chat.expect("the held answer").await;
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which month?"})));
    bot.chat.ask("go on", "Which month?").await;
    bot.chat.ask("/goal from-chat", says("goal-pending-question")).await;
    assert!(bot.model.asked(Purpose::Synthesis).is_empty());

    bot.model.chat("Noted").synthesis(plan("Plan a trip in May"));
    bot.chat.ask("In May", "Noted").await;
    bot.chat.ask("/goal from-chat", says("goal-saved")).await;
    let asked = bot.model.last(Purpose::Synthesis);
    assert!(asked.mentions("Which month?") && asked.mentions("In May"));
}

#[tokio::test]
async fn a_message_during_synthesis_means_nothing_is_saved() {
    let bot = after_a_talk("").await;
    let held = hold_synthesis(&bot).await;
    bot.chat.expect_reaction(&bot.chat.say("Make that Bergen")).await;
    held.release();
    bot.chat.expect(says("goal-changed")).await;
    bot.chat.expect("echo: Make that Bergen").await;
    bot.chat.ask("/goal", says("goal-none")).await;
}

#[tokio::test]
async fn new_during_synthesis_leaves_the_goal_in_the_earlier_thread() {
    let bot = after_a_talk("").await;
    let held = hold_synthesis(&bot).await;
    bot.chat.ask("/new", says("new-thread")).await;
    held.release();
    bot.chat.expect(says("goal-moved").and("train trip")).await;
    bot.chat.ask("/goal", says("goal-none")).await;
    bot.chat.ask("/threads 1", says("thread-switched")).await;
    bot.chat.ask("/goal", says("goal-state-saved").and("train trip")).await;
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
async fn a_slow_synthesis_is_followed_up_and_offered() {
    let bot = after_a_talk("[gateway]\nsynthesis_timeout = '2s'").await;
    bot.model.synthesis(Reply::hang()).synthesis(plan("Plan a train trip"));
    bot.chat.ask("/goal from-chat", says("goal-timeout")).await;
    let offer = bot.chat.expect(says("goal-late").and("train trip")).await;
    assert_eq!(runs(&bot), 1);
    bot.chat.press(&offer, "Start");
    bot.chat.expect("echo: Plan a train trip").await;
}

#[tokio::test]
async fn no_text_goes_to_a_model_that_the_user_may_not_use() {
    let mut bot = Bot::start().await;
    let bob = bot.private(BOB);
    bob.echo("Plan a trip").await;
    bot.home.configure(&format!("[model]\nallow = [{}]", CAROL.id));
    bot.restart().await;
    bob.ask("/goal from-chat", says("goal-model-denied")).await;
    bob.ask("hello?", says("model-denied")).await;
    assert_eq!(bot.model.prompts.all().len(), 1);
}

#[tokio::test]
async fn keys_are_redacted_before_the_text_is_cut_and_personal_data_only_on_request() {
    for (settings, keeps_personal_data) in [("", true), ("[goals]\nredact_personal_data = true", false)] {
        let bot = Bot::with(settings).await;
        // An answer is cut at 3,000 characters, which falls inside this key.
        bot.model.chat(format!("{} 密钥是sk-abcdefghij0123456789abcdefghij end", "w".repeat(2980)));
        bot.chat.ask("Pay invoice 4111 1111 1111 1111, and write to ada@example.test", "end").await;
        bot.model.synthesis(plan("Pay"));
        bot.chat.ask("/goal from-chat use ghp_0123456789abcdefghij", says("goal-saved")).await;
        let asked = bot.model.last(Purpose::Synthesis);
        assert!(!asked.mentions("sk-abc") && !asked.mentions("ghp_0123"));
        assert_eq!(
            (asked.mentions("4111 1111"), asked.mentions("ada@example")),
            (keeps_personal_data, keeps_personal_data)
        );
    }
}

#[tokio::test]
async fn reasoning_before_the_json_is_dropped_and_tags_inside_it_survive() {
    let bot = after_a_talk("").await;
    let reply = "<think>{\"objective\": \"a first try\"}</think>```json\n{\"objective\": \"Strip <think> and </think> tags\"}\n```";
    bot.model.synthesis(reply);
    bot.chat.ask("/goal from-chat", says("goal-saved").and("Strip <think> and </think> tags")).await;
}

#[tokio::test]
async fn a_draft_saves_nothing_until_it_is_started_and_can_be_amended() {
    let bot = after_a_talk("").await;
    bot.model.synthesis(Reply::json(json!({"objective": "Plan a train trip", "criteria": ["Times are listed"]})));
    let first = bot.chat.ask("/goal draft", says("draft").and("Times are listed")).await;
    bot.chat.ask("/goal", says("goal-none")).await;

    bot.model.synthesis(plan("Plan a night train trip"));
    let second = bot.chat.ask(Post::text("at night").replying_to(first.id), says("draft").and("night train")).await;
    assert!(bot.model.last(Purpose::Synthesis).last_user_text().contains("draft to amend: \"Plan a train trip\""));
    bot.chat.press(&first, "Start");
    bot.chat.expect(says("draft-gone")).await;

    bot.chat.echo("one more thing").await;
    bot.chat.press(&second, "Start");
    let overtaken = bot.chat.expect(says("draft-overtaken")).await;
    assert_eq!(runs(&bot), 2);
    bot.chat.press(&overtaken, "Start");
    bot.chat.expect("echo: Plan a night train trip").await;
}

#[tokio::test]
async fn a_long_pasted_task_is_cut_and_not_dropped() {
    let bot = Bot::start().await;
    bot.model.chat("Got it").synthesis(plan("Build the shed"));
    let path = "/api/v1/sessions/main:cli:paste/chat";
    bot.api()
        .post(path, json!({"content": format!("Build a cedar shed. {}", "More detail. ".repeat(1000))}))
        .await
        .ok();
    bot.api().post("/api/threads/main:cli:paste/goal/from-chat", json!({})).await.ok();
    assert!(bot.model.last(Purpose::Synthesis).mentions("cedar shed"));
}

#[tokio::test]
async fn a_goal_is_written_at_a_low_temperature_unless_the_model_refuses_one() {
    let bot = Bot::start().await;
    bot.chat.echo("Build a shed").await;
    bot.model.synthesis(Reply::error(400, "Unsupported value: 'temperature'")).synthesis(plan("Build the shed"));
    bot.chat.ask("/goal draft", "Build the shed").await;
    let asked = bot.model.prompts.all().into_iter().map(|prompt| prompt.call.body["temperature"].as_f64());
    assert_eq!(asked.collect::<Vec<_>>(), [None, Some(0.2), None]);
}
