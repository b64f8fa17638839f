//! Several replicas on real PostgreSQL and NATS servers. Run them with `cargo test cluster -- --ignored`.

mod lost_commits;
mod proof;
mod reach;
mod slow_commits;

use futures_util::future::join_all;
use sqlx::Executor;

use crate::support::*;

/// A Telegram bot in a fresh schema, with no replica yet.
async fn bot_on(postgres: &Postgres, settings: &[&str]) -> Bot {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home = Home::on_postgres(&postgres.url, &[&bot.telegram.settings(), &bot.model.settings()]).await;
    settings.iter().for_each(|layer| bot.home.configure(layer));
    bot
}

/// Telegram ends a waiting poll with 409 when another one comes.
fn poll_conflicts(telegram: &Telegram) -> usize {
    telegram.refusals.matching(|refusal| refusal.status == 409).len()
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn replicas_that_start_together_migrate_once_and_one_of_them_polls() {
    let postgres = Postgres::start().await;
    let bot = bot_on(&postgres, &[]).await;

    let replicas = join_all((0..4).map(|_| bot.home.serve())).await;

    bot.chat.echo("hello").await;
    let standing_by = replicas.iter().map(|replica| replica.logged(Matcher::from("standing by").or("signed in")));
    assert_eq!(join_all(standing_by).await.iter().filter(|line| line.contains("standing by")).count(), 3);
    for replica in &replicas {
        replica.api().get("/health").await.ok();
    }
    assert_eq!(poll_conflicts(&bot.telegram), 0);
    assert_eq!(bot.chat.finals(), ["echo: hello"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn polling_passes_from_one_replica_to_the_next() {
    let postgres = Postgres::start().await;
    let bot = bot_on(&postgres, &[]).await;
    let mut first = bot.home.serve().await;
    bot.chat.echo("one").await;
    let second = bot.home.serve().await;
    second.logged("standing by").await;

    first.terminate();
    first.finish().await.success();

    second.logged("taking over").await;
    bot.chat.echo("two").await;
    assert_eq!(poll_conflicts(&bot.telegram), 0);
    assert_eq!(bot.chat.finals(), ["echo: one", "echo: two"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn one_replica_holds_discord_and_its_successor_catches_up() {
    let (postgres, discord, model) = (Postgres::start().await, Discord::start().await, Model::start().await);
    let home = Home::on_postgres(&postgres.url, &[&discord.settings(), &model.settings()]).await;
    let (mut first, chat) = (home.serve().await, discord.private(ADA));
    discord.connected().await;
    chat.echo("one").await;
    let second = home.serve().await;
    second.logged("standing by").await;
    chat.echo("two").await;
    let sessions = || discord.frames.matching(|frame| frame["op"] == 2).len();
    assert_eq!(sessions(), 1);

    first.kill().await;
    chat.echo("while nobody listens").await;
    chat.echo("three").await;

    assert_eq!(sessions(), 2);
    assert_eq!(chat.finals(), ["echo: one", "echo: two", "echo: while nobody listens", "echo: three"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_wakes_after_its_lease_commits_nothing() {
    let (postgres, barrier) = (Postgres::start().await, Barrier::new());
    let bot = bot_on(&postgres, &[]).await;
    bot.model.chat(Reply::text("The sleeper's answer").after(&barrier)).chat("The successor's answer");
    let sleeper = bot.home.serve().await;
    bot.chat.say("hello");
    barrier.reached().await;
    let _successor = bot.home.serve().await;

    sleeper.freeze();
    barrier.release();
    bot.chat.expect("The successor's answer").await;
    sleeper.thaw();

    sleeper.logged("no longer this process's").await;
    sleeper.logged("standing by").await;
    bot.chat.echo("again").await;
    assert_eq!(bot.chat.finals(), ["The successor's answer", "echo: again"]);
    assert_eq!(bot.model.last(Purpose::Chat).texts("assistant"), ["The successor's answer"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn a_replica_that_wakes_just_before_its_request_starts_no_second_run() {
    let (postgres, backend) = (Postgres::start().await, Backend::start(Flavour::August).await);
    let bot = bot_on(&postgres, &[&backend.settings()]).await;
    let sleeper = bot.home.serve().await;
    let key_is_stored = backend.faults.on("POST /threads").hold_after();
    bot.chat.say("book it");
    key_is_stored.reached().await;
    // The read of the history is the last thing before the request.
    let mut other_program = bot.home.connect().await;
    other_program.execute("BEGIN; LOCK TABLE messages").await.unwrap();
    key_is_stored.release();
    let waits = async { while bot.home.count("pg_locks WHERE NOT granted").await == 0 {} };
    in_time(waits, || "a read of the history".to_owned()).await;

    sleeper.freeze();
    other_program.execute("ROLLBACK").await.unwrap();
    let _successor = bot.home.serve().await;
    bot.chat.expect("echo: book it").await;
    sleeper.thaw();

    sleeper.logged("no longer this process's").await;
    bot.chat.echo("again").await;
    assert_eq!(backend.runs_of("book it"), 1);
}
