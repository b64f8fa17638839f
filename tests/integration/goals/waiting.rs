use super::*;

fn wait(until: &str) -> Reply {
    Reply::tool("wait", json!({"until": until, "reason": "The shop is shut."}))
}

#[tokio::test]
async fn a_wait_shows_on_the_card_lets_messages_through_survives_a_restart_and_can_be_cut_short() {
    let mut bot = Bot::with("timezone = 'Tokyo'").await;
    let (held, card) = hold(&bot, &bot.chat, "Order the tea", wait("3d")).await;
    held.release();
    let waiting = says("goal-waits").and("Asia/Tokyo").and("The shop is shut.");
    let card = bot.chat.changed(&card, |card| waiting.matches(&card.text)).await;
    bot.chat.echo("Any news?").await;
    bot.restart().await;
    bot.chat.ask("/status", says("status-idle")).await;
    bot.chat.ask("/goal", &waiting).await;
    assert_eq!((count(&bot, Purpose::Chat), count(&bot, Purpose::Judge)), (2, 0));

    bot.model.chat("It is ordered.").judge(findings(&["It is ordered"]));
    bot.chat.press(&card, "Go on now");
    bot.chat.expect(says("goal-met")).await;
}

#[tokio::test]
async fn a_wait_ends_by_itself_and_uses_no_continuation() {
    let bot = Bot::with("[goals]\ncontinuations = 0\nstalls = 1").await;
    bot.model.chat(wait("31 days")).chat(wait("200ms")).chat(wait("200ms"));
    bot.model.chat("It is ordered.").judge(findings(&["It is ordered"]));
    bot.chat.ask("/goal Order the tea", says("goal-met")).await;
    let last = bot.model.last(Purpose::Chat);
    assert!(last.tool_results()[0].contains("30 days") && last.last_user_text().starts_with("The wait is over"));
    assert_eq!(bot.chat.rings().len(), 2);
}

#[tokio::test]
async fn a_message_that_makes_the_goal_wait_is_answered_and_only_a_goal_can_wait() {
    let bot = Bot::start().await;
    bot.model.chat(wait("1h")).chat("I cannot.");
    bot.chat.ask("Look again in an hour", "I cannot.").await;
    let plain = bot.model.last(Purpose::Chat);
    assert!(!plain.tools.contains(&"wait".to_owned()) && plain.tool_results()[0].starts_with("Only a goal can wait"));

    let (held, card) = hold(&bot, &bot.chat, "Order the tea", add("1 + 1")).await;
    bot.model.chat(wait("1h"));
    bot.chat.expect_reaction(&bot.chat.say("Look again in an hour")).await;
    held.release();
    bot.chat.expect_where(|sent| sent.id != card.id && says("goal-waits").matches(&sent.text)).await;
    bot.chat.ask("/stop", says("stopped-goal")).await;
}

#[tokio::test]
async fn an_outage_of_the_agents_or_the_verifiers_provider_is_a_wait_and_rings_nobody() {
    let bot = Bot::with("[model]\nretries = 0\n[goals]\ncontinuations = 0").await;
    let (held, card) = hold(&bot, &bot.chat, "Greet me", Reply::error(503, "down")).await;
    bot.model.chat("Hello there").judge(Reply::error(429, "slow down")).judge(findings(&["Hello there"]));
    held.release();
    bot.chat.changed(&card, |card| says("goal-card-outage").matches(&card.text)).await;
    bot.chat.expect(says("goal-met")).await;
    assert_eq!((count(&bot, Purpose::Chat), bot.chat.rings().len()), (2, 2));
}

#[tokio::test]
async fn a_terminal_sits_an_outage_out_and_is_told_of_a_longer_wait() {
    let (home, model) = crate::operate::home_with_model("[model]\nretries = 0").await;
    model.chat(Reply::error(503, "down")).chat(wait("2h"));
    let shown = home.run_with_input(&["chat"], "/goal Order the tea\n").await.success();
    says("goal-outage").and(says("goal-waits")).assert(&shown);
}

#[tokio::test]
async fn the_step_limit_ends_a_turn_and_not_the_goal() {
    let bot = Bot::with("[agent]\nmax_steps = 2").await;
    bot.model.chat(add("1 + 1")).chat(add("2 + 2")).judge(findings(&["!No total yet."]));
    bot.model.chat("The total is 6.").judge(findings(&["The total is 6"]));
    bot.chat.ask("/goal Total it", says("goal-met")).await;
    assert_eq!(bot.chat.rings().len(), 2);
}

#[tokio::test]
async fn every_model_knows_the_local_time_the_platform_and_the_speaker_and_earlier_words_never_change() {
    let bot = Bot::start().await;
    bot.chat.ask("/timezone Tokyo", says("timezone-own")).await;
    bot.chat.echo("one").await;
    bot.chat.ask("/timezone Lima", says("timezone-own")).await;
    bot.chat.echo("two").await;
    let [first, second] = &bot.model.asked(Purpose::Chat)[..] else { panic!("two runs") };
    let zones: Vec<_> = second.turns.iter().flat_map(|turn| turn.local_time.as_ref()?.split(' ').next_back()).collect();
    assert_eq!(zones, ["Asia/Tokyo", "America/Lima"]);
    assert!(first.system == second.system && first.call.body["messages"][1] == second.call.body["messages"][1]);
    assert!(first.system.contains("Telegram") && first.system.contains("\"Ada\""));

    bot.model.judge(findings(&["echo: Book a room"]));
    let saved = bot.chat.ask("/goal Book a room by Friday", says("goal-saved")).await;
    let date: jiff::civil::Date = saved.text.split(['(', ')']).nth(1).unwrap().parse().unwrap();
    assert_eq!(date.weekday(), jiff::civil::Weekday::Friday);
    bot.chat.expect(says("goal-met")).await;
    for purpose in [Purpose::Criteria, Purpose::Judge] {
        let asked = bot.model.last(purpose);
        assert!(asked.last_user_text().contains("America/Lima. The user is \"Ada\", on Telegram"), "{asked:?}");
    }
}
