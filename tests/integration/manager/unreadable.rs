//! Records that this version cannot read, or does not know all of.

use super::*;

const BOBS: &str = "telegram:515151";

/// Ada can be reached, and Bob has a thread.
async fn talking() -> (Bot, Chat) {
    let bot = Bot::start().await;
    let bob = bot.private(BOB);
    bot.chat.echo("the admin is here").await;
    bob.echo("my first words").await;
    (bot, bob)
}

async fn expect_set_aside(bot: &Bot, bob: &Chat, kind: &str, text: &str) {
    bob.expect(says("unreadable")).await;
    bot.chat.expect(says("unreadable-warning").and(BOBS)).await;
    bob.echo("and again").await;
    bot.private(CAROL).echo("unaffected").await;
    let copy = format!("unreadable WHERE conversation = '{BOBS}' AND kind = '{kind}' AND body LIKE '%{text}%'");
    assert_eq!((bot.home.count(&copy).await, bot.home.count("unreadable").await), (1, 1));
}

async fn change_state(bot: &Bot, to: &str) {
    bot.home.sql(&format!("UPDATE conversations SET state = {to} WHERE id = '{BOBS}'")).await;
}

#[tokio::test]
async fn one_unknown_value_costs_a_conversation_nothing_else() {
    let (bot, bob) = talking().await;
    bob.ask("/instructions Be brief", says("instructions-set")).await;
    change_state(&bot, r#"REPLACE(state, '"lang":"en"', '"lang":"fr"')"#).await;
    bob.echo("still there?").await;
    let asked = bot.model.last(Purpose::Chat);
    assert!(asked.mentions("my first words") && asked.mentions("Be brief"));
    expect_set_aside(&bot, &bob, "conversation", r#""lang":"fr""#).await;
}

#[tokio::test]
async fn a_conversation_of_broken_json_starts_afresh() {
    let (bot, bob) = talking().await;
    change_state(&bot, r#"'{"id": cut short'"#).await;
    bob.echo("still there?").await;
    expect_set_aside(&bot, &bob, "conversation", "cut short").await;
}

#[tokio::test]
async fn an_unreadable_turn_or_goal_leaves_the_thread_as_it_was() {
    for (kind, insert) in [
        ("turn", "turns (conversation, id, sender, body) SELECT id, 'x', id"),
        (
            "goal",
            "goals (thread, id, conversation, is_current, owner, state, created_at, body)
             SELECT thread, 'x', id, 1, id, 'saved', 0",
        ),
    ] {
        let (bot, bob) = talking().await;
        bot.home.sql(&format!("INSERT INTO {insert}, 'garbled' FROM conversations WHERE id = '{BOBS}'")).await;
        bob.echo("still there?").await;
        assert!(bot.model.last(Purpose::Chat).mentions("my first words"));
        expect_set_aside(&bot, &bob, kind, "garbled").await;
    }
}

#[tokio::test]
async fn the_messages_behind_an_unreadable_one_are_answered() {
    let (bot, bob) = talking().await;
    let held = hold_run(&bot, &bob, "slow").await;
    bob.say("doomed");
    bob.expect_reaction(&bob.say("behind it")).await;
    bot.home.sql("UPDATE queued_messages SET body = 'x' || body WHERE body LIKE '%doomed%'").await;
    held.release();
    bob.expect(exactly("echo: behind it")).await;
    expect_set_aside(&bot, &bob, "message", "doomed").await;
    assert!(!says("status-waiting").matches(&bob.ask("/status", says("status-idle")).await.text));
}

#[tokio::test]
async fn an_unknown_field_is_written_back() {
    let (bot, bob) = talking().await;
    change_state(&bot, r#"REPLACE(state, '"epoch":', '"mood":"sunny","epoch":')"#).await;
    bob.echo("one more").await;
    assert_eq!(bot.home.count(r#"conversations WHERE state LIKE '%"mood":"sunny"%'"#).await, 1);
    assert_eq!(bot.home.count("unreadable").await, 0);
}

#[tokio::test]
async fn a_running_server_stops_once_a_newer_one_has_upgraded_the_database() {
    let mut bot = Bot::start().await;
    let upgrade = "INSERT INTO _sqlx_migrations (version, description, success, checksum, execution_time)
                   SELECT 9999, 'from the future', success, checksum, 0 FROM _sqlx_migrations WHERE version = 1";
    bot.home.sql(upgrade).await;
    bot.chat.say("for the newer one");
    let log = bot.server_mut().finish().await.failure();
    Matcher::from("newer goalpost").and("upgrade goalpost").assert(log.lines().last().unwrap());
    assert_eq!((runs(&bot), bot.telegram.unconfirmed().len()), (0, 1));
}
