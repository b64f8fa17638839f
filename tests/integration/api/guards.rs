//! The token, the limits, and what bad requests are told.

use super::*;

#[tokio::test]
async fn every_documented_route_but_the_probes_needs_the_token() {
    let bot = Bot::start().await;
    let api = bot.api();
    let document = api.get("/openapi.json").await.ok();
    let mut routes: Vec<_> = ["/openapi.json", "/api/v1/sessions/", "/api/v1/console/overview", "/no/such/route"]
        .map(|path| ("GET".to_owned(), path.to_owned()))
        .into();
    for (path, item) in document["paths"].as_object().unwrap() {
        routes.extend(item.as_object().unwrap().keys().map(|method| (method.to_uppercase(), path.clone())));
    }
    assert!(routes.len() > 25, "{routes:?}");

    for (method, path) in routes {
        let is_open = ["/health", "/ready"].contains(&path.as_str());
        for header in ["", "Bearer", "Bearer test-toke", "Bearer test-token2", "Basic test-token"] {
            let answer = Answer::to(api.anonymous(&method, &path).header("authorization", header)).await;
            assert_eq!(answer.status == 401, !is_open, "{method} {path} with {header:?}");
            assert!(answer.json.is_object() && (is_open || answer.headers["www-authenticate"] == "Bearer"));
        }
    }
    Answer::to(api.anonymous("GET", SESSIONS).header("authorization", "bearer  test-token")).await.ok();
}

#[tokio::test]
async fn the_document_defines_every_schema_that_it_refers_to() {
    let bot = Bot::start().await;
    let document = bot.api().get("/openapi.json").await;

    let references: Vec<_> =
        document.text.split("\"$ref\":\"#").skip(1).filter_map(|rest| rest.split('"').next()).collect();
    assert!(references.len() > 50);
    for reference in references {
        assert!(document.json.pointer(reference).is_some(), "{reference}");
    }
}

#[tokio::test]
async fn every_rejection_is_json_that_names_its_cause() {
    let bot = Bot::start().await;
    let session = Session::new(&bot).await;
    let get = |rest: &str| session.api.request("GET", &session.path(rest));
    let send = |body: String| session.api.request("POST", &session.path("/chat")).body(body);
    let say = |content: Value| send(json!({"content": content}).to_string());
    let post = |path: &str, body: Value| session.api.request("POST", path).body(body.to_string());

    for (request, status, code, cause) in [
        (send("{\"content\":".to_owned()), 400, "INVALID_JSON", "line 1"),
        (send("[\"hello\", false]".to_owned()), 422, "INVALID_REQUEST", "object"),
        (send(String::new()), 422, "INVALID_REQUEST", "content"),
        (say(json!(7)), 422, "INVALID_REQUEST", "string"),
        (say(json!(" \n")), 422, "INVALID_REQUEST", "blank"),
        (say(json!("字".repeat(100_001))), 422, "INVALID_REQUEST", "100000"),
        (say(json!("hi")).header("idempotency-key", "two words"), 422, "INVALID_REQUEST", "Idempotency-Key"),
        (send(" ".repeat((2 << 20) + 1)), 413, "BODY_TOO_LARGE", "2 MiB"),
        (post("/api/v1/sessions", json!({"agent_id": "a".repeat(201)})), 422, "INVALID_REQUEST", "200"),
        (post(&session.path("/press"), json!({"action": r#"{"thread":"\u0000"}"#})), 404, "BUTTON_NOT_FOUND", "action"),
        (get("/messages?limit=0"), 422, "INVALID_REQUEST", "limit"),
        (get("/messages?limit=many"), 422, "INVALID_REQUEST", "limit"),
        (get("/approvals?status=lost"), 422, "INVALID_REQUEST", "pending"),
        (get("/chat/stream").header("last-event-id", "latest"), 422, "INVALID_REQUEST", "Last-Event-ID"),
        (get("/ws"), 400, "WEBSOCKET_REQUIRED", "WebSocket"),
        (get("/chat"), 405, "METHOD_NOT_ALLOWED", "Allow"),
        (get("/nothing"), 404, "NOT_FOUND", "/openapi.json"),
    ] {
        let message = refused(Answer::to(request).await, status, code);
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(Answer::to(get("/chat")).await.headers["allow"], "POST");
    assert!(bot.model.asked(Purpose::Chat).is_empty());
}

#[tokio::test]
async fn the_longest_message_is_taken_as_curl_or_an_editor_would_send_it() {
    let bot = Bot::with("[model]\ncontext_tokens = 1000000").await;
    let session = Session::new(&bot).await;
    bot.model.chat("Read.");

    let body = format!("\u{FEFF}{{\"content\": \"{}\"}}\r\n", r"\ud83e\udd8a".repeat(100_000));
    let request = session.api.request("POST", &session.path("/chat")).body(body);
    let reply = Answer::to(request.header("content-type", "application/x-www-form-urlencoded")).await.ok();
    assert_eq!(reply["content"], "Read.");
    assert!(session.contents().await[0] == "🦊".repeat(100_000));
}

#[tokio::test]
async fn a_webhook_takes_the_platforms_secret_in_place_of_the_token() {
    let bot = Bot::with("[channels.telegram]\nwebhook_url = \"https://bot.example.test/telegram/webhook\"").await;
    let (path, _) = bot.telegram.webhook().await;

    refused(bot.api().post(&path, json!({"update_id": 1})).await, 401, "UNAUTHORIZED");
    refused(bot.api().post("/discord/webhook", json!({})).await, 404, "WEBHOOK_NOT_FOUND");
    bot.chat.say("by webhook");
    assert_eq!(bot.telegram.deliver_webhooks(&bot.server().url).await, [200]);
    bot.chat.expect("echo: by webhook").await;
}
