//! The HTTP API and the console.

mod approvals;
mod clients;
mod console;
mod goals;
mod guards;
mod history;
mod monitoring;
mod openai;
mod openai_pauses;
mod pages;
mod retries;
mod scenarios;
mod sessions;
mod socket;
mod streams;

use reqwest::RequestBuilder;

use crate::support::*;

const SESSIONS: &str = "/api/v1/sessions";
const ASKS_BEFORE_WRITING: &str = "[tools]\nask = [\"write_file\"]";

struct Session {
    api: Api,
    id: String,
}

impl Session {
    async fn new(bot: &Bot) -> Self {
        Self::with(bot, json!({})).await
    }

    async fn with(bot: &Bot, body: Value) -> Self {
        let made = bot.api().post(SESSIONS, body).await.with_status(201);
        Self { api: bot.api(), id: text(&made["id"]) }
    }

    fn path(&self, rest: &str) -> String {
        format!("{SESSIONS}/{}{rest}", self.id)
    }

    async fn get(&self, rest: &str) -> Value {
        self.api.get(&self.path(rest)).await.ok()
    }

    async fn post(&self, rest: &str, body: Value) -> Answer {
        self.api.post(&self.path(rest), body).await
    }

    fn posting(&self, rest: &str, body: Value) -> RequestBuilder {
        self.api.request("POST", &self.path(rest)).json(&body)
    }

    async fn say(&self, content: &str) -> Value {
        self.post("/chat", json!({"content": content})).await.ok()
    }

    async fn stream(&self, content: &str) -> Events {
        Events::open(self.posting("/chat", json!({"content": content, "stream": true}))).await
    }

    async fn follow(&self) -> Events {
        Events::open(self.api.request("GET", &self.path("/chat/stream"))).await
    }

    async fn replay(&self, after: &str) -> Events {
        Events::open(self.api.request("GET", &self.path("/chat/stream")).header("last-event-id", after)).await
    }

    async fn contents(&self) -> Vec<String> {
        column(&self.get("/messages").await["data"], "content")
    }

    /// Has the agent ask to write `file`, and gives the approval's id.
    async fn pause_for_approval(&self, bot: &Bot, file: &str) -> String {
        bot.model.chat(write_file(file));
        text(&self.say(&format!("Write {file}")).await["pending_approvals"][0]["id"])
    }
}

fn write_file(name: &str) -> Reply {
    Reply::tool("write_file", json!({"path": name, "content": "hello"}))
}

#[track_caller]
fn text(value: &Value) -> String {
    value.as_str().unwrap_or_else(|| panic!("expected a string, found {value}")).to_owned()
}

/// One text field of every item of a list.
#[track_caller]
fn column(list: &Value, field: &str) -> Vec<String> {
    list.as_array().unwrap().iter().map(|item| text(&item[field])).collect()
}

fn deltas(events: &[Event]) -> Vec<String> {
    events.iter().filter(|event| event.name == "text_delta").map(|event| text(&event.json["content"])).collect()
}

/// Asserts an error in the session API's shape, and gives its message.
#[track_caller]
fn refused(answer: Answer, status: u16, code: &str) -> String {
    let body = answer.with_status(status);
    assert_eq!(body["detail"]["error"], code, "{body}");
    text(&body["detail"]["message"])
}

/// Asks until the answer is as wanted, for a change that no event announces.
async fn eventually(api: &Api, path: &str, wanted: impl Fn(&Answer) -> bool) -> Answer {
    let asking = async {
        loop {
            let answer = api.get(path).await;
            if wanted(&answer) {
                return answer;
            }
        }
    };
    in_time(asking, || format!("the wanted answer from {path}")).await
}

/// Leaves a notification to Ada parked, and her able to get it again.
async fn park(bot: &Bot, message: &str) {
    let overview = "/api/v1/console/overview";
    eventually(&bot.api(), overview, |answer| answer.json["owed_replies"] == 0).await;
    bot.telegram.set_blocked(&bot.chat, true);
    let body = json!({"conversation": format!("telegram:{}", ADA.id), "text": message});
    bot.api().post("/api/v1/notify", body).await.with_status(202);
    eventually(&bot.api(), overview, |answer| answer.json["parked_replies"] == 1).await;
    bot.telegram.set_blocked(&bot.chat, false);
}
