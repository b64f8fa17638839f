//! How replies are stored: their waits, their text, and what is left of an older database.

use super::{
    answering,
    fixture::{CAPABILITIES, Fixture, private_chat},
    long_answer, settled,
};
use crate::support::{Home, in_time};
use goalpost::internals::sending::{Lang, MessageId, Outbound, SendError};
use std::{fs, path::Path, time::Duration};

#[tokio::test]
async fn a_wait_ends_when_the_clock_is_set_back_to_before_its_start() {
    let fixture = Fixture::new(CAPABILITIES).await;
    fixture.owe(fixture.plain("first")).await;
    fixture.owe(fixture.plain("second")).await;
    fixture
        .home
        .sql("UPDATE outbox SET waiting_since = created_at, due = created_at + 600000 WHERE position = 1")
        .await;
    assert!(fixture.flush().await.is_empty());
    let an_hour_ahead = "UPDATE outbox SET created_at = created_at + 3600000, waiting_since = waiting_since + 3600000,
         due = CASE WHEN due > 0 THEN due + 3600000 ELSE 0 END";
    fixture.home.sql(an_hour_ahead).await;
    assert_eq!(fixture.flush().await, ["send 1 first", "send 2 second"]);
}

#[tokio::test]
async fn a_reply_to_a_chat_that_is_on_hold_is_not_due_before_the_hold_ends() {
    let fixture = Fixture::new(CAPABILITIES).await;
    let errors = &fixture.channel.errors;
    errors.lock().push_back(SendError::RateLimited(Duration::from_secs(600)));
    fixture.delivery.acknowledge(&fixture.address, &MessageId::new("1"));
    let refused = async {
        while !errors.lock().is_empty() {
            tokio::task::yield_now().await;
        }
    };
    in_time(refused, || "the rate limit".to_owned()).await;
    fixture.owe(fixture.plain("Hello")).await;
    assert!(fixture.flush().await.is_empty());
    assert!(fixture.store.due_replies().await.unwrap().is_empty());
}

#[tokio::test]
async fn a_replys_text_is_read_once_kept_apart_from_its_progress_and_deleted_with_it() {
    let bot = answering(&long_answer(3)).await;
    let sending = bot.telegram.faults.on("sendMessage").containing("part0").hold_after();
    bot.chat.say("hi");
    sending.reached().await;
    assert!(!format!("{:?}", bot.home.sql("SELECT * FROM outbox").await).contains("part0"));
    bot.home.sql("UPDATE outbox_bodies SET body = 'not read again'").await;
    sending.release();
    bot.chat.expect("end2").await;
    settled(&bot.home).await;
    assert_eq!(bot.home.count("outbox_bodies").await, 0);
}

#[tokio::test]
async fn a_reply_that_cannot_be_read_is_parked_and_listed_and_the_others_arrive() {
    let fixture = Fixture::new(CAPABILITIES).await;
    for text in ["cut short", "missing", "not text", "whole"] {
        fixture.owe(fixture.plain(text)).await;
    }
    // PostgreSQL stores no text that is not UTF-8.
    let not_text = if fixture.home.is_postgres() { "''" } else { "CAST(x'ff00fe' AS TEXT)" };
    let damage = format!(
        "UPDATE outbox_bodies SET body = '{{\"addr' WHERE position = 1;
         DELETE FROM outbox_bodies WHERE position = 2;
         UPDATE outbox_bodies SET body = {not_text} WHERE position = 3"
    );
    fixture.home.sql(&damage).await;
    assert_eq!(fixture.flush().await, ["send 1 whole"]);
    let (counts, parked) = fixture.store.survey_outbox().await.unwrap();
    assert_eq!((counts.owed, counts.parked, parked.len()), (0, 3, 3));
    assert!(parked[0].text == "{\"addr" && parked[0].reason.contains("cannot be read"), "{parked:?}");
    assert_eq!(parked[1].reason, "the reply's text is not in the database");
}

#[tokio::test]
async fn an_upgrade_keeps_owed_and_parked_replies_with_their_progress() {
    let home = Home::new(&[]).await;
    let dialect = if home.is_postgres() { "postgres" } else { "sqlite" };
    let first = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("migrations/{dialect}/0001_start.sql"));
    home.write("older/0001_start.sql", fs::read(first).unwrap());
    home.write("goalpost.db", "");
    let (older, mut connection) =
        (sqlx::migrate::Migrator::new(home.path("older")).await.unwrap(), home.connect().await);
    older.run(&mut connection).await.unwrap();
    sqlx::Connection::close(connection).await.unwrap();
    let body =
        |text: String| serde_json::to_string(&Outbound::plain(private_chat("fake", "1"), Lang::En, text)).unwrap();
    let (top, bottom) = ("a".repeat(100), "b".repeat(100));
    let rows = format!(
        "INSERT INTO outbox (conversation, position, created_at, body, parts_sent, parked)
         VALUES ('fake:1', 1, 1, '{}', 0, 'blocked'), ('fake:1', 2, 2, '{}', 1, NULL)",
        body("parked".to_owned()),
        body(format!("{top}\n{bottom}"))
    );
    home.sql(&rows).await;

    let fixture = Fixture::in_home(home, "fake", CAPABILITIES).await;
    assert_eq!(fixture.flush().await, [format!("send 1 {bottom}")]);
    assert_eq!(fixture.store.retry_parked(None).await.unwrap(), 1);
    assert_eq!(fixture.flush().await[1..], ["send 2 parked"]);
}
