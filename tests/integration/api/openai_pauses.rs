//! Approvals and questions, for an OpenAI client that keeps only the history.

use super::*;

#[derive(Clone)]
struct Client {
    api: Api,
    user: &'static str,
    messages: Vec<Value>,
}

impl Client {
    fn new(bot: &Bot) -> Self {
        Self { api: bot.api(), user: "ada", messages: Vec::new() }
    }

    fn request(&mut self, content: &str) -> RequestBuilder {
        self.messages.push(json!({"role": "user", "content": content}));
        self.api.request("POST", "/v1/chat/completions").json(&json!({"messages": self.messages, "user": self.user}))
    }

    /// Gives the reply's text and its session.
    async fn say(&mut self, content: &str) -> (String, String) {
        let completion = Answer::to(self.request(content)).await.ok();
        let message = &completion["choices"][0]["message"];
        self.messages.push(message.clone());
        (text(&message["content"]), text(&completion["session_id"]))
    }
}

async fn is_waiting(bot: &Bot, session: &str) -> bool {
    let status = Session { api: bot.api(), id: session.to_owned() }.say("/status").await;
    says("status-approval").matches(&text(&status["content"]))
}

#[tokio::test]
async fn a_history_decides_its_own_approval_and_no_other() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let (mut client, mut twin) = (Client::new(&bot), Client::new(&bot));
    bot.model.chat(write_file("a.txt")).chat(write_file("a.txt"));
    bot.model.chat(write_file("b.txt")).chat(Reply::text("Left it."));
    let (_, session) = client.say("Write it").await;
    let (_, twins) = twin.say("Write it").await;

    let mut stale = client.clone();
    let (reply, decided_in) = client.say("/approve").await;
    says("approval-request").and("b.txt").assert(&reply);
    assert_eq!(decided_in, session);
    says("approval-closed").assert(&stale.say("/approve").await.0);
    assert!(client.say("/reject not that one").await.0.contains("Left it."));
    assert!(bot.model.last(Purpose::Chat).mentions("not that one"));
    assert!(is_waiting(&bot, &twins).await);
}

#[tokio::test]
async fn another_user_or_an_altered_request_decides_nothing() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let mut client = Client::new(&bot);
    bot.model.chat(write_file("a.txt"));
    let (reply, session) = client.say("Write it").await;

    let mut altered = client.clone();
    altered.messages[1]["content"] = json!(reply.replace("a.txt", "b.txt"));
    for mut other in [altered, Client { user: "bob", ..client }] {
        says("approval-none").assert(&other.say("/approve").await.0);
    }
    assert!(is_waiting(&bot, &session).await);
}

#[tokio::test]
async fn a_message_after_an_approval_runs_afresh_and_the_model_sees_no_reference() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let mut client = Client::new(&bot);
    bot.model.chat(write_file("a.txt"));
    let (_, session) = client.say("Write it").await;
    assert_eq!(client.say("Never mind").await.0, "echo: Never mind");
    assert!(!bot.model.last(Purpose::Chat).mentions(&session));
}

#[tokio::test]
async fn an_answer_reaches_its_question_once_however_often_it_is_retried() {
    let bot = Bot::start().await;
    let mut client = Client::new(&bot);
    bot.model.chat(Reply::tool("ask_user", json!({"question": "Which one?"}))).chat(Reply::text("Blue it is."));
    let (_, session) = client.say("Pick").await;

    for mut attempt in [client.clone(), client] {
        let completion = Answer::to(attempt.request("blue").header("idempotency-key", "k")).await.ok();
        assert_eq!(completion["choices"][0]["message"]["content"], "Blue it is.");
        assert_eq!(completion["session_id"], session);
    }
    assert_eq!(bot.model.asked(Purpose::Chat).len(), 2);
}

#[tokio::test]
async fn an_approval_that_the_talk_has_moved_past_is_not_decided() {
    let bot = Bot::with(ASKS_BEFORE_WRITING).await;
    let mut client = Client::new(&bot);
    bot.model.chat(write_file("a.txt"));
    let (_, session) = client.say("Write it").await;
    client.say("No, just explain it").await;
    assert_ne!(client.say("/approve").await.1, session);
    assert!(is_waiting(&bot, &session).await);
}
