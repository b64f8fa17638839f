//! What was said and stored is still there.

use sha2::{Digest, Sha256};

use super::*;

#[tokio::test]
async fn files_rules_checkpoints_and_earlier_threads_are_kept() {
    let bot = upgraded().await;
    let read = async |path: &str| call(&bot, &bot.chat, "read_file", json!({"path": path})).await;

    assert!(read("boat.txt").await.contains("The boat leaves at nine."));
    assert!(read("plan.txt").await.contains("枫 first"));
    let prompt = bot.model.last(Purpose::Chat);
    assert!(prompt.mentions("Add it up") && !prompt.mentions("Change it"));
    assert_eq!(call(&bot, &bot.chat, "calculator", json!({"expression": "3*4"})).await, "12");

    assert!(call(&bot, &bot.chat, "search_history", json!({"query": "maple"})).await.contains("My code word is maple"));

    bot.chat.ask("/restore 2", says("restored")).await;
    assert!(read("plan.txt").await.contains("second"));

    bot.chat.ask("/threads 1", says("thread-switched")).await;
    bot.chat.echo("What was it?").await;
    assert!(bot.model.last(Purpose::Chat).mentions("My code word is maple"));
}

#[tokio::test]
async fn a_session_has_its_length_its_totals_and_its_files() {
    const SESSION: &str = "/api/v1/sessions/main:api:old";
    let bot = upgraded().await;
    let api = bot.api();

    let metrics = api.get(&format!("{SESSION}/metrics")).await.ok();
    assert_eq!(metrics["response_times"]["count"], 3);
    assert_eq!(metrics["tool_times"]["send_file"]["count"], 1);
    assert_eq!(api.get(&format!("{SESSION}/files/{:x}", Sha256::digest("a,b\n"))).await.text, "a,b\n");
    // Two of its ten entries were undone.
    assert_eq!(api.get(SESSION).await.ok()["message_count"], 8);
    for (content, count) in [("One more", 10), ("/undo", 8)] {
        api.post(&format!("{SESSION}/chat"), json!({"content": content})).await.ok();
        assert_eq!(api.get(SESSION).await.ok()["message_count"], count, "{content}");
    }
}

#[tokio::test]
async fn pairings_open_codes_and_languages_hold() {
    let bot = upgraded().await;

    bot.private(PAIRED).ask("/status", says_zh("status-idle")).await;
    press_old(&bot, &bot.chat, "Let in").await;
    bot.private(STRANGER).expect(says("pair-welcome")).await;
    bot.private(STRANGER).echo("Hello again").await;
}

#[tokio::test]
async fn overheard_talk_reaches_the_goals_writer() {
    let bot = upgraded().await;

    bot.model.synthesis(Reply::json(json!({"objective": "Hold the picnic"})));
    bot.group().ask("/goal draft", "Hold the picnic").await;

    assert!(bot.model.last(Purpose::Synthesis).mentions("has to be on Sunday"));
}
