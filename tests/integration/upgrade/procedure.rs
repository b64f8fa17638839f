//! The upgrade itself: its progress, a kill, and other processes.

use std::{fs, time::Duration};

use sqlx::{Connection, Executor};

use super::*;

/// Enough for two whole transactions before the last conversation, `telegram:909090`.
const MORE_CONVERSATIONS: &str = r#"
    WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 250)
    INSERT INTO conversations (id, channel, state, updated_at)
    SELECT 'telegram:2' || n, channel, replace(state, '909090"', '2' || n || '"'), updated_at
    FROM conversations, numbers WHERE id = 'telegram:909090'"#;
/// Each keeps that conversation from being written: with a lock of the test's, or with a count that has no end.
const HOLD_ON_POSTGRES: &str = "
    SELECT pg_advisory_lock(hashtext(current_schema()));
    CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql
        AS 'BEGIN PERFORM pg_advisory_xact_lock(hashtext(current_schema())); RETURN NEW; END';
    CREATE TRIGGER hold BEFORE UPDATE ON conversations FOR EACH ROW WHEN (NEW.id = 'telegram:909090')
        EXECUTE FUNCTION hold()";
const HOLD_ON_SQLITE: &str = "
    CREATE TRIGGER hold BEFORE UPDATE ON conversations WHEN NEW.id = 'telegram:909090' BEGIN
        SELECT COUNT(*) FROM inbox a, inbox b, inbox c, inbox d, inbox e, inbox f, inbox g, inbox h;
    END";

#[tokio::test]
async fn an_upgrade_that_is_killed_half_way_goes_on_at_the_next_start() {
    let mut bot = first_release().await;
    let (home, mut holder) = (bot.home.clone(), bot.home.connect().await);
    home.sql(MORE_CONVERSATIONS).await;
    let total = home.count("conversations").await;
    holder.execute(if home.is_postgres() { HOLD_ON_POSTGRES } else { HOLD_ON_SQLITE }).await.unwrap();

    let mut first = home.spawn(&["serve"]);
    first.logged(says("upgrade-conversations")).await;
    let held = async {
        while home.count("conversations WHERE version > 0").await < 200 {
            tokio::time::sleep(Duration::from_millis(20)).await;
        }
    };
    in_time(held, || "the upgrade to reach its last transaction".to_owned()).await;
    first.kill().await;
    holder.close().await.unwrap();
    home.sql(if home.is_postgres() { "DROP TRIGGER hold ON conversations" } else { "DROP TRIGGER hold" }).await;
    take_over(&mut bot).await;

    for done in [200, total] {
        bot.server().logged(format!(" {done} of {total} conversations")).await;
    }
    assert_eq!(home.count("conversations WHERE version = 0").await, 0);
    assert_eq!((home.count("grants").await, home.count("unreadable").await), (2, 0));
    bot.model.chat("It is 42.");
    bot.private(CAROL).ask("/approve", "It is 42.").await;
    home.run(&["audit", "verify"]).await.success();
}

#[tokio::test]
async fn nothing_is_upgraded_under_a_process_of_the_old_version() {
    let Bot { home, .. } = &first_release().await;
    let lease_until = async |time: i64| home.sql(&format!("UPDATE replicas SET alive_until = {time}")).await;
    let lock = fs::File::create(home.path("lock")).unwrap();

    if home.is_postgres() {
        lease_until(now() + 600_000).await;
        let mut refused = home.spawn(&["serve"]);
        refused.logged(says("upgrade-leases")).await;
        lease_until(now() + 700_000).await;
        says("upgrade-replicas-alive").assert(&refused.finish().await.failure());
        // As a replica that has just crashed leaves it.
        lease_until(now() + 1000).await;
    } else {
        lock.lock().unwrap();
        for arguments in [&["pair", "list"], &["backup", "copy.db"]] {
            says("upgrade-home-busy").assert(&home.run(arguments).await.failure());
        }
        lock.unlock().unwrap();
    }

    assert_eq!(home.count("_sqlx_migrations").await, 1);
    assert!(home.run(&["pair", "list"]).await.success().contains("Pia"));
}

#[tokio::test]
async fn a_subcommand_does_not_add_even_one_migration_under_a_server() {
    let model = Model::start().await;
    let home = Home::on_sqlite(&[model.settings().as_str()]).await;
    let _server = home.serve().await;
    home.sql("DELETE FROM _sqlx_migrations WHERE version = (SELECT MAX(version) FROM _sqlx_migrations)").await;
    says("upgrade-home-busy").assert(&home.run(&["pair", "list"]).await.failure());
}

#[tokio::test]
async fn a_subcommand_shows_the_progress_once_and_backs_up_all_of_it() {
    let Bot { home, .. } = &first_release().await;
    let (copy, messages) = (Home::empty(), home.count("messages").await);

    let first = home.run(&["backup", copy.path("goalpost.db").to_str().unwrap()]).await;

    says("upgrade-indexes").and(format!("{messages} of {messages} messages")).assert(&first.stderr);
    assert_eq!(says("upgrade-rewrite").matches(&first.stderr), !home.is_postgres());
    first.success();
    assert_eq!(home.run(&["pair", "list"]).await.stderr, "");
    for table in ["turns", "goals", "grants", "users", "file_chunks", "outbox_bodies"] {
        let rows = home.count(table).await;
        assert!(rows > 0 && copy.count(table).await == rows, "{table}");
    }
}

#[tokio::test]
async fn a_json_log_stays_json() {
    let mut bot = first_release().await;
    bot.home.configure("[log]\nformat = \"json\"");

    take_over(&mut bot).await;

    bot.server().logged(says("upgrade-moved")).await;
    for line in bot.server().log().lines() {
        assert!(serde_json::from_str::<Value>(line).is_ok(), "{line}");
    }
}

#[tokio::test]
async fn processes_that_start_together_upgrade_once() {
    let Bot { home, .. } = &first_release().await;

    let (one, other) = tokio::join!(home.run(&["pair", "list"]), home.run(&["outbox", "list"]));

    let outputs = [one, other];
    assert_eq!(outputs.iter().filter(|output| says("upgrade-moved").matches(&output.stderr)).count(), 1);
    for output in outputs {
        // On SQLite, the second does not wait for the first.
        if home.is_postgres() || !says("upgrade-home-busy").matches(&output.stderr) {
            output.success();
        }
    }
}
