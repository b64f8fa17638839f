//! The moments between a mark and its collection, which only a store without a collector can be held in.

use bytes::Bytes;
use futures_util::{StreamExt, stream};
use goalpost::internals::sending::Address;
use tokio_util::sync::CancellationToken;

use super::*;

fn piece(seed: u64) -> Result<Bytes, &'static str> {
    Ok(noise(seed, 600_000).into())
}

async fn erase(store: &Store, address: &Address) {
    let mut step = store.step_at(&address.conversation(), address).await.unwrap();
    step.erase().await.unwrap();
    step.commit().await.unwrap();
}

/// One round of the collector.
async fn collect(store: &Store) {
    let stop = CancellationToken::new();
    stop.cancel();
    store.clone().run_collector(stop).await;
}

#[tokio::test]
async fn an_erasure_hides_at_once_and_deletes_later_and_spares_what_came_after_it() {
    let mut bot = Bot::start().await;
    let made = bot.api().post("/api/v1/sessions", json!({})).await.ok();
    let id = made["id"].as_str().unwrap();
    bot.api().post(&format!("/api/v1/sessions/{id}/chat"), json!({"content": "maple"})).await.ok();
    bot.kill().await;
    let (store, address) = (store_of(&bot.home).await, Address::session(id));
    let conversation = address.conversation();
    let save = async || {
        let mut step = store.step_at(&conversation, &address).await.unwrap();
        let thread = step.conversation.bind().id.clone();
        step.commit().await.unwrap();
        store.file_writer(&conversation, &thread).save(stream::iter([piece(1)])).await.unwrap().unwrap().blob
    };
    let file = save().await;

    erase(&store, &address).await;

    assert_eq!((bot.home.count("messages").await, bot.home.count("file_chunks").await), (2, 3));
    assert!(store.open_file(&conversation, &file).await.unwrap().is_none());
    assert!(store.events(&conversation, 0).await.unwrap().is_empty());

    assert_eq!(save().await, file);
    collect(&store).await;

    for rows in ["messages", "checkpoints", "events", "erasures"] {
        assert_eq!(bot.home.count(rows).await, 0, "{rows}");
    }
    assert_eq!(bot.home.count("file_chunks").await, 3);
    assert!(store.read_file(&conversation, &file).await.unwrap() == noise(1, 600_000));
}

#[tokio::test]
async fn a_save_that_fails_or_is_dropped_or_races_with_an_erasure_leaves_nothing() {
    let (home, address) = (Home::new(&[]).await, Address::session("a"));
    let (store, conversation) = (store_of(&home).await, address.conversation());
    let mut step = store.step_at(&conversation, &address).await.unwrap();
    let thread = step.conversation.bind().id.clone();
    step.commit().await.unwrap();
    let mut writer = store.file_writer(&conversation, &thread);
    let leaves_nothing = async || {
        assert!(home.count("file_chunks").await > 0);
        collect(&store).await;
        assert_eq!((home.count("files").await, home.count("file_chunks").await), (0, 0));
    };

    assert!(writer.save(stream::iter([piece(1), Err("cut")])).await.unwrap().is_err());
    leaves_nothing().await;

    let barrier = Barrier::new();
    let stalled = stream::once(async {
        barrier.pass().await;
        piece(3)
    });
    tokio::select! {
        _ = writer.save(stream::iter([piece(2)]).chain(stalled)) => panic!("the download has not ended"),
        () = async {
            barrier.reached().await;
            collect(&store).await;
        } => {}
    }
    leaves_nothing().await;

    let erased_meanwhile = stream::once(async {
        erase(&store, &address).await;
        piece(5)
    });
    assert!(writer.save(stream::iter([piece(4)]).chain(erased_meanwhile)).await.is_err());
    leaves_nothing().await;
}
