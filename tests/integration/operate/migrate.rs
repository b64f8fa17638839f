//! `goalpost migrate`

use super::{sqlite_home, the_error};
use crate::support::*;

#[tokio::test]
async fn what_cannot_be_moved_is_refused_before_the_target_is_touched() {
    let (home, _model) = sqlite_home().await;
    let target = dead_url().replace("http", "postgres");
    says("cli-no-database").assert(&the_error(home.run(&["migrate", "--to", &target]).await));
    let _server = home.serve().await;
    says("cli-home-busy").assert(&the_error(home.run(&["migrate", "--to", &target]).await));
    says("cli-migrate-not-postgres").assert(&the_error(home.run(&["migrate", "--to", "other.db"]).await));
}

/// Every row of every table that holds data, in a fixed order.
async fn contents(home: &Home, tables: &[String]) -> Vec<Vec<String>> {
    let mut contents = Vec::new();
    for table in tables {
        let rows = home.sql(&format!("SELECT * FROM {table}")).await;
        let mut rows: Vec<_> = rows.into_iter().map(|row| Value::from(row).to_string()).collect();
        rows.sort();
        contents.push(rows);
    }
    contents
}

#[tokio::test]
#[ignore = "needs PostgreSQL"]
async fn cluster_takes_a_whole_home_once_and_a_backup_gives_it_back() {
    let (postgres, (home, model)) = (Postgres::start().await, sqlite_home().await);
    home.configure("[audit]\nenabled = true\n[tools]\nask = [\"calculator\"]");
    model.chat(Reply::tool("write_file", json!({"path": "word.txt", "content": "枫 maple"}))).chat("Saved.");
    model.chat(Reply::tool("calculator", json!({"expression": "6*7"})));
    let input = "/schedule every 24h count the stock\nnote my code word\nsix times seven\n";
    home.run_with_input(&["chat"], input).await.success();
    home.sql(
        "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
         INSERT INTO inbox SELECT 'event ' || i, 4000000000000 + i FROM n",
    )
    .await;
    home.sql("INSERT INTO memories VALUES ('0123456789ab', 'api:c', 'api:c', 'api:operator', 'operator', '吃素', 1)")
        .await;
    let tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'search_*'
                  AND name NOT IN ('_sqlx_migrations', 'replicas', 'roles')";
    let tables: Vec<_> = home.sql(tables).await.iter().map(|row| row[0].as_str().unwrap().to_owned()).collect();
    let original = contents(&home, &tables).await;

    let target = Home::on_postgres(&postgres.url, &[&model.settings(), "[audit]\nenabled = true"]).await;
    let migrate = ["migrate", "--to", &target.database_url()];
    let rows = original.iter().map(Vec::len).sum::<usize>();
    says("cli-migrate-done")
        .and(format!("Copied {rows} rows"))
        .assert(&home.run(&migrate).await.success().replace(',', ""));
    assert_eq!(contents(&target, &tables).await, original);
    says("cli-migrate-not-empty").assert(&the_error(home.run(&migrate).await));
    assert_eq!(contents(&target, &tables).await, original);

    let restored = Home::empty();
    target.run(&["backup", restored.path("goalpost.db").to_str().unwrap()]).await.success();
    assert_eq!(contents(&restored, &tables).await, original);

    model.chat(Reply::tool("read_file", json!({"path": "word.txt"}))).chat("Both done.");
    assert!(target.run_with_input(&["chat"], "/approve\n").await.success().ends_with("Both done.\n"));
    let prompt = model.last(Purpose::Chat);
    assert!(prompt.tool_results()[1].contains("42") && prompt.tool_results()[2].contains("枫 maple"));
    assert!(target.run_with_input(&["chat"], "/schedules\n").await.success().contains("1. count the stock"));
    target.run(&["audit", "verify"]).await.success();
}
