use super::*;

#[tokio::test]
async fn a_chat_keeps_its_thread_until_new_and_can_go_back() {
    let bot = Bot::start().await;
    bot.chat.echo("my code word is maple").await;
    bot.chat.echo("what is it?").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));

    bot.chat.ask("/new", says("new-thread")).await;
    bot.chat.echo("fresh").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("maple"));

    let list = bot.chat.ask("/threads", says("threads").and("maple")).await;
    bot.chat.press(&list, "my code word");
    bot.chat.expect(says("thread-switched")).await;
    bot.chat.echo("back again").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("maple") && !prompt.mentions("fresh"));
}

#[tokio::test]
async fn control_does_not_wait_for_a_run_and_stop_keeps_the_queue() {
    let bot = Bot::start().await;
    let _held = hold_run(&bot, &bot.chat, "slow").await;
    bot.chat.say("later");
    bot.chat.ask("/status", says("status-running").and(says("status-waiting"))).await;
    bot.chat.ask("/stop", says("stopped")).await;
    bot.chat.expect("echo: later").await;
    assert_eq!(bot.chat.count("the held answer"), 0);
}

#[tokio::test]
async fn new_reports_the_work_that_had_not_started() {
    let bot = Bot::start().await;
    let _held = hold_run(&bot, &bot.chat, "slow").await;
    bot.chat.say("book the ferry");
    bot.chat.ask("/new", says("new-stopped-run").and(says("new-unstarted")).and("book the ferry")).await;
    bot.chat.echo("ping").await;
    assert_eq!(runs(&bot), 2);
}

#[tokio::test]
async fn one_senders_waiting_messages_are_answered_together() {
    let bot = Bot::start().await;
    let held = hold_run(&bot, &bot.chat, "slow").await;
    bot.chat.say("one");
    bot.chat.expect_reaction(&bot.chat.say("two")).await;
    held.release();
    bot.chat.expect("echo: one").await;
    assert_eq!(bot.model.last(Purpose::Chat).last_user_text(), "one\n\ntwo");
    assert_eq!(runs(&bot), 2);
}

#[tokio::test]
async fn the_language_is_the_choice_then_the_writing_then_the_app() {
    let bot = Bot::start().await;
    bot.private(BOB.speaking("zh-hans")).ask("/status", says_zh("status-idle")).await;
    bot.chat.ask("/status", says("status-idle")).await;
    bot.chat.echo("帮我看看这个 bug").await;
    bot.chat.ask("/help", says_zh("help")).await;
    bot.chat.ask("/lang EN", says("lang-set")).await;
    bot.chat.echo("还是中文").await;
    bot.chat.ask("/help", says("help").and("/goal from-chat")).await;
}

#[tokio::test]
async fn the_model_and_the_instructions_survive_new() {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&format!("[models.big]\nbase_url = '{}'\nname = 'big-one'", bot.model.base_url()));
    bot.serve().await;
    let list = bot.chat.ask("/model", says("models")).await;
    bot.chat.press(&list, "big");
    bot.chat.expect(says("model-chosen")).await;
    bot.chat.ask("/instructions Answer like a pirate", says("instructions-set")).await;
    bot.chat.ask("/new", says("new-thread")).await;
    bot.chat.echo("hello").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!(prompt.model, "big-one");
    assert!(prompt.system.contains("like a pirate"));
}

#[tokio::test]
async fn retry_asks_again_without_the_old_answer() {
    let bot = Bot::start().await;
    bot.chat.echo("first").await;
    bot.model.chat("a poor answer");
    bot.chat.ask("second", "a poor answer").await;
    bot.chat.ask("/retry", "echo: second").await;
    let prompt = bot.model.last(Purpose::Chat);
    assert_eq!(prompt.texts("user"), ["first", "second"]);
    assert!(!prompt.mentions("a poor answer"));
}

#[tokio::test]
async fn an_unknown_command_gets_a_suggestion_and_a_path_gets_an_answer() {
    let bot = Bot::start().await;
    bot.chat.ask("/stauts", says("unknown-command-suggestion").and("/status")).await;
    bot.chat.echo("/var/log/syslog is huge").await;
    assert_eq!(runs(&bot), 1);
}

#[tokio::test]
async fn forget_deletes_everything_but_only_after_a_confirmation() {
    let bot = Bot::start().await;
    bot.chat.echo("an old secret").await;
    bot.chat.ask("/new", says("new-thread")).await;
    bot.chat.echo("a new secret").await;
    bot.chat.ask("/privacy", says("privacy-kept").and("127.0.0.1")).await;
    bot.chat.ask("/forget confirm", says("forget-stale")).await;
    let question = bot.chat.ask("/forget", says("forget-ask")).await;
    assert_eq!(bot.home.count("messages").await, 4);

    bot.chat.press(&question, "Delete");
    bot.chat.expect(says("forgotten")).await;
    in_time(async { while bot.home.count("erasures").await > 0 {} }, || "the collector".into()).await;
    for rows in [
        "messages",
        "threads",
        "checkpoints",
        "events WHERE body LIKE '%secret%'",
        "conversations WHERE state LIKE '%secret%'",
    ] {
        assert_eq!(bot.home.count(rows).await, 0, "{rows}");
    }
    bot.chat.echo("hello again").await;
}

#[tokio::test]
async fn a_stopped_run_rings_only_with_the_reply_to_stop() {
    let bot = Bot::start().await;
    bot.model.chat(Reply::text("Half an answer").stall());
    bot.chat.ask_for_start("Write a lot", "Half an answer").await;
    bot.chat.ask("/stop", says("stopped")).await;
    bot.chat.echo("ping").await;
    let rung = bot.chat.rings();
    assert!(rung.iter().all(|sent| !says("run-cancelled").matches(&sent.text) || !sent.edits.is_empty()), "{rung:?}");
}
