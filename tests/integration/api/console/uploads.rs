//! Files that a client sends with a message.

use super::*;

async fn upload(session: &Session, name: &str, content: &str) -> Answer {
    let request = session.api.request("POST", &session.path("/files")).query(&[("name", name)]);
    Answer::to(request.body(content.to_owned())).await
}

#[tokio::test]
async fn an_upload_reaches_the_agent_even_in_a_new_thread() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    // More than any other body may be.
    let content = "maple\n".repeat(400_000);
    let file = upload(&session, "../账单.txt", &content).await.with_status(201);
    assert_eq!(file["name"], "账单.txt");
    session.say("/new").await;

    bot.model.chat(Reply::tool("read_file", json!({"path": "账单.txt"}))).chat("Read.");
    assert_eq!(session.post("/chat", json!({"content": "", "files": [file]})).await.ok()["content"], "Read.");
    assert!(bot.model.last(Purpose::Chat).tool_results()[0].contains("maple"));
    let files = get(&bot, &format!("conversations/api:{}/files", session.id)).await;
    assert!(bot.api().get(&text(&files["data"][0]["url"])).await.text == content);
}

#[tokio::test]
async fn a_file_that_is_too_large_or_anothers_is_refused() {
    let bot = Bot::with("[limits]\nfile_bytes = 10").await;
    let (session, other) = (Session::new(&bot).await, Session::new(&bot).await);

    assert!(refused(upload(&session, "a.txt", "elevenbytes").await, 413, "BODY_TOO_LARGE").contains("file_bytes"));
    refused(upload(&session, " ", "x").await, 422, "INVALID_REQUEST");
    let file = upload(&other, "a.txt", "ten bytes.").await.with_status(201);
    refused(session.post("/chat", json!({"content": "Read it", "files": [file]})).await, 404, "FILE_NOT_FOUND");
    assert!(bot.model.asked(Purpose::Chat).is_empty());
}
