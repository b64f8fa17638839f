//! What has expired goes, and nothing else.

use std::time::{Duration, SystemTime};

use crate::support::*;

/// The database has no barrier to wait at.
async fn until_none(home: &Home, rows: &str) {
    let gone = async {
        while home.count(rows).await > 0 {
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    in_time(gone, || format!("{rows} to be pruned")).await;
}

#[tokio::test]
async fn a_batch_too_large_for_sqlites_journal_in_memory_goes_too() {
    let bot = Bot::with("[storage]\nkeep_events = \"1s\"").await;
    let events = format!(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
         INSERT INTO events (conversation, last_number, created_at, body) SELECT 'c', i, 5, '[{}]' FROM n",
        " ".repeat(2000)
    );
    bot.home.sql(&events).await;
    until_none(&bot.home, "events").await;
}

#[tokio::test]
async fn expired_rows_go_and_the_conversation_stays() {
    let bot = Bot::with("[storage]\nkeep_events = \"1s\"").await;
    bot.chat.echo("my code word is maple").await;
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap().as_millis();
    let (later, tomorrow) = (now + 3_600_000, now / 86_400_000 + 1);
    bot.home
        .sql(&format!(
            "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1200)
             INSERT INTO inbox SELECT 'old ' || i, 5 FROM n;
             INSERT INTO inbox VALUES ('fresh', {later});
             INSERT INTO events (conversation, last_number, created_at, body) VALUES ('c', 1, 5, '[]'), ('c', 2, {later}, '[]');
             INSERT INTO overheard (conversation, position, speaker, created_at, body)
             VALUES ('c', 1, 's', 5, '{{}}'), ('c', 2, 's', {now}, '{{}}');
             INSERT INTO pairings VALUES ('old', 5, '{{}}'), ('fresh', {later}, '{{}}');
             INSERT INTO daily_tokens VALUES (5, 'bot', 1), ({tomorrow}, 'bot', 1)"
        ))
        .await;
    for (table, expired) in [
        ("inbox", format!("created_at < {later}")),
        ("events", format!("created_at < {later}")),
        ("overheard", "created_at = 5".to_owned()),
        ("pairings", "code = 'old'".to_owned()),
        ("daily_tokens", "day = 5".to_owned()),
    ] {
        until_none(&bot.home, &format!("{table} WHERE {expired}")).await;
        assert_eq!(bot.home.count(table).await, 1, "{table}");
    }
    bot.chat.echo("what is it?").await;
    assert!(bot.model.last(Purpose::Chat).mentions("maple"));
}

#[tokio::test]
async fn an_album_that_nobody_addressed_is_kept_for_a_minute_and_without_its_quote() {
    let bot = Bot::start().await;
    let group = bot.group();
    let album = |caption: Post| caption.document("a.txt", "a").document("b.txt", "b");
    group.ask(album(Post::mention("compare")), "compare").await;
    let remark = group.by(BOB).say("between ourselves");
    group.say(album(Post::text("our holiday")).replying_to(remark.id));
    bot.telegram.confirmed().await;
    assert_eq!(bot.home.count("message_parts WHERE body LIKE '%our holiday%'").await, 1);
    assert_eq!(bot.home.count("message_parts WHERE body LIKE '%between ourselves%'").await, 0);

    bot.home.sql("UPDATE message_parts SET expires_at = expires_at - 60000").await;
    until_none(&bot.home, "message_parts WHERE body LIKE '%.txt%'").await;
    // The note of the mention.
    assert_eq!(bot.home.count("message_parts").await, 1);
}

#[tokio::test]
async fn an_idle_conversation_loses_its_transcripts_and_a_busy_one_does_not() {
    let (bot, barrier) = (Bot::with("[storage]\nkeep_transcripts = \"2s\"").await, Barrier::new());
    let busy = bot.private(BOB);
    bot.model.chat(Reply::text("Done at last.").after(&barrier));
    busy.say("a long job");
    barrier.reached().await;
    bot.chat.echo("my code word is maple").await;

    until_none(&bot.home, "messages WHERE body LIKE '%maple%'").await;
    assert_eq!(bot.home.count("messages WHERE body LIKE '%a long job%'").await, 1);
    barrier.release();
    busy.expect("Done at last.").await;
    bot.chat.echo("what is it?").await;
    assert!(!bot.model.last(Purpose::Chat).mentions("maple"));
}
