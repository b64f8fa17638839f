use base64::{Engine, engine::general_purpose::STANDARD};

use super::*;
use crate::support::mcp::Mcp;

const CHART: &[u8] = b"\x89PNG and enough other bytes to be a chart";

async fn scene(settings: &str) -> (Mcp, Bot) {
    let server = Mcp::with(&["get"]).await;
    let bot = Bot::with(&format!("{AUTO}{}{settings}", server.settings("box"))).await;
    (server, bot)
}

/// What the model reads of this result.
async fn relayed(server: &Mcp, bot: &Bot, result: Value) -> String {
    server.answers("get", result);
    call(bot, "box__get", json!({})).await
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn image(bytes: &[u8]) -> Value {
    json!({"type": "image", "mimeType": "image/png", "data": STANDARD.encode(bytes)})
}

fn resource(uri: &str, mime: &str) -> Value {
    json!({"type": "resource", "resource": {"uri": uri, "mimeType": mime, "blob": STANDARD.encode(uri)}})
}

#[tokio::test]
async fn structured_content_is_passed_on_unless_the_text_repeats_it() {
    let (server, bot) = scene("").await;
    for (content, structured, expected) in [
        (vec![text("Found 1 order")], json!({"order": "A-17"}), "Found 1 order\n{\"order\":\"A-17\"}"),
        (vec![], json!({"order": "A-17"}), "{\"order\":\"A-17\"}"),
        (vec![text("{ \"b\": 2, \"a\": 1 }")], json!({"a": 1, "b": 2}), "{ \"b\": 2, \"a\": 1 }"),
        (vec![text("Sunny")], json!({"result": "Sunny"}), "Sunny"),
        (vec![text("1"), text("2")], json!({"result": [1, 2]}), "1\n2"),
        (vec![text("1")], json!({"result": [1, 2]}), "1\n{\"result\":[1,2]}"),
    ] {
        let result = json!({"content": content, "structuredContent": structured});
        assert_eq!(relayed(&server, &bot, result).await, expected);
    }
}

#[tokio::test]
async fn images_audio_and_binary_resources_become_files_that_can_be_sent() {
    let (server, bot) = scene("").await;
    upload(&bot, "image.png", "the user's own").await;
    let content = [
        image(CHART),
        json!({"type": "audio", "mimeType": "audio/mpeg", "data": STANDARD.encode("a jingle")}),
        resource("file:///reports/../q3.pdf?version=2", "application/pdf"),
        resource("photos://latest", "image/jpeg"),
    ];
    let result = json!({"content": content, "structuredContent": {"chart": STANDARD.encode(CHART)}});
    let told = relayed(&server, &bot, result).await;
    let files = call(&bot, "list_files", json!({})).await;
    for name in ["image-2.png", "audio.mp3", "q3.pdf", "latest.jpeg"] {
        assert_has(&told, &format!("in the workspace as {name}"));
        assert_has(&files, name);
    }
    assert!(!told.contains(&STANDARD.encode(CHART)), "{told}");
    assert_has(&read(&bot, "image.png").await, "the user's own");

    call(&bot, "send_file", json!({"path": "image-2.png"})).await;
    let messages = bot.chat.until(|all| all.iter().any(|sent| !sent.files.is_empty())).await;
    assert!(messages.iter().flat_map(|sent| &sent.files).any(|file| file.bytes == CHART));
}

#[tokio::test]
async fn a_file_that_cannot_be_saved_costs_nothing_else_of_the_result() {
    let (server, bot) = scene("[tools]\nworkspace_bytes = 100").await;
    let broken = json!({"type": "image", "mimeType": "image/png", "data": "not Base64!"});
    let content = [text("Three charts"), broken, image(&[7; 200]), image(CHART)];
    let told = relayed(&server, &bot, json!({"content": content})).await;
    for part in ["Three charts", "not valid Base64", "over its quota", "in the workspace as image.png"] {
        assert_has(&told, part);
    }
}
