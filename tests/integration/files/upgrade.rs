use goalpost::internals::sending::{Address, BlobId};
use sqlx::migrate::Migrator;

use super::*;

#[tokio::test]
async fn files_of_the_first_format_stay_readable_and_are_erased_with_their_conversation() {
    let home = Home::new(&[]).await;
    let dialect = if home.is_postgres() { "postgres" } else { "sqlite" };
    let first = fs::read(format!("{}/migrations/{dialect}/0001_start.sql", env!("CARGO_MANIFEST_DIR"))).unwrap();
    home.write("first/0001_start.sql", first);
    home.write("goalpost.db", "");
    let mut old = home.connect().await;
    Migrator::new(home.path("first")).await.unwrap().run(&mut old).await.unwrap();
    let (address, other) = (Address::session("a"), Address::session("b").conversation());
    let conversation = address.conversation();
    let blobs = [(&conversation, "empty", 0), (&conversation, "large", 9_000_000), (&other, "large", 10)];
    for (owner, id, size) in blobs {
        let insert = sqlx::query("INSERT INTO blobs VALUES ($1, $2, $3)").bind(owner.to_string()).bind(id);
        insert.bind(noise(1, size)).execute(&mut old).await.unwrap();
    }
    sqlx::Connection::close(old).await.unwrap();

    let store = store_of(&home).await;

    for (owner, id, size) in blobs {
        assert!(store.read_file(owner, &BlobId::new(id)).await.unwrap() == noise(1, size), "{owner} {id}");
    }
    if !home.is_postgres() {
        assert_eq!(home.sql("PRAGMA auto_vacuum").await, [[json!(2)]]);
    }
    let mut step = store.step_at(&conversation, &address).await.unwrap();
    step.erase().await.unwrap();
    step.commit().await.unwrap();
    assert!(store.open_file(&conversation, &BlobId::new("large")).await.unwrap().is_none());
    assert!(store.open_file(&other, &BlobId::new("large")).await.unwrap().is_some());
}
