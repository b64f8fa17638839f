//! `/forget`, on the backend.

use super::{
    detail,
    import::{MINE, imported},
    talking,
};
use crate::support::*;

#[tokio::test]
async fn forgetting_deletes_the_thread_on_the_backend() {
    for flavour in [Flavour::August, Flavour::LangGraph] {
        let (bot, backend, thread) = talking(flavour, "").await;
        bot.chat.say("/forget");
        let offer = bot.chat.expect_where(|sent| !sent.buttons.is_empty()).await;
        let deleted = backend.faults.on("DELETE /threads/*").hold_after();
        bot.chat.press_data(&offer, &offer.buttons[0].data);
        deleted.reached().await;
        assert!(!backend.has_thread(&thread));
    }
}

async fn forget(chat: &Chat) -> Sent {
    chat.ask("/forget", says("forget-ask")).await;
    chat.ask("/forget confirm", says("forgotten")).await
}

#[tokio::test]
async fn forgetting_empties_the_chats_memory_and_nobody_elses() {
    let (bot, backend, _) = talking(Flavour::August, "").await;
    bot.private(BOB).echo("I like tea").await;
    backend.faults.on("DELETE /memory").answer(409, detail("Memory changed meanwhile"));
    let emptied = backend.faults.on("DELETE /memory").hold_after();
    forget(&bot.chat).await;
    emptied.reached().await;
    assert!(backend.facts("telegram_424242").is_empty());
    assert_eq!(backend.facts("telegram_515151"), ["I like tea"]);
}

#[tokio::test]
async fn an_imported_chat_is_forgotten_as_its_own_user() {
    let (bot, backend) = imported().await;
    for user in ["424242", "default"] {
        backend.seed_fact(user, "likes tea");
    }
    let emptied = backend.faults.on("DELETE /memory").hold_after();
    forget(&bot.chat).await;
    emptied.reached().await;
    assert_eq!((backend.facts("424242").len(), backend.facts("default").len()), (0, 1));
    assert!(!backend.has_thread(MINE));
}

#[tokio::test]
async fn a_memory_that_all_chats_share_is_left_alone_and_the_chat_is_told() {
    let (bot, backend, _) = talking(Flavour::August, "[gateway.context]\nuser_id = \"everyone\"").await;
    says("forget-memory-shared").assert(&forget(&bot.chat).await.text);
    bot.chat.ask("/memory", says("gateway-memory")).await;
    assert!(backend.calls_to("DELETE /memory").is_empty());
}

#[tokio::test]
async fn a_backend_that_ignores_the_owner_keeps_its_default_users_memory() {
    let (bot, backend) = Backend::with_bot(Flavour::August, "[gateway]\ntoken = \"not-the-right-token\"").await;
    backend.turn_authentication_off();
    bot.chat.echo("I like tea").await;
    forget(&bot.chat).await;
    bot.chat.expect(says("forget-memory-kept")).await;
    assert_eq!(backend.facts("default"), ["I like tea"]);
}

#[tokio::test]
async fn the_chat_hears_of_what_the_backend_will_not_delete() {
    let (bot, backend, thread) = talking(Flavour::August, "").await;
    backend.faults.on(&format!("DELETE /threads/{thread}")).answer(403, detail("Forbidden"));
    backend.faults.on("DELETE /memory").always().answer(501, detail("Not supported"));
    forget(&bot.chat).await;
    bot.chat.expect(says("gateway-removal-failed")).await;
    bot.chat.expect(says("forget-memory-kept")).await;
}
