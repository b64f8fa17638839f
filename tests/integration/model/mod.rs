//! The model clients, and what providers really send them.

mod claude;
mod conduct;
mod decoders;
mod errors;
mod handover;
mod names;
mod quirks;
mod reaching;
mod reasoning;
mod responses;
mod rewriting;
mod room;
mod set_up;
#[cfg(feature = "starter")]
mod starter;
mod structured;
mod tool_lists;
mod waiting;
mod written_calls;

use proptest::{
    prelude::*,
    sample::Index,
    test_runner::{Config, RngSeed},
};

use crate::support::{model::Service, *};

const PROVIDERS: [&str; 2] = ["openai", "anthropic"];
/// The settings that lead to chat completions, to the Responses API and to Anthropic's messages.
const PROTOCOLS: [&str; 3] = ["provider = \"openai\"", "name = \"gpt-6-astra\"", "provider = \"anthropic\""];

/// A server with one session of the API.
struct Talk {
    model: Model,
    server: Server,
}

impl Talk {
    /// `settings` go on in the `[model]` table.
    async fn with(provider: &str, settings: &str) -> Self {
        let model = Model::start().await;
        let home = Home::new(&[&model.settings(), &format!("[model]\nprovider = \"{provider}\"\n{settings}")]).await;
        Self { server: home.serve().await, model }
    }

    async fn to(service: Service, settings: &str) -> Self {
        Self::served_by(Model::acting_as(service).await, settings).await
    }

    async fn served_by(model: Model, settings: &str) -> Self {
        let home = Home::new(&[&model.settings(), &format!("[model]\n{settings}")]).await;
        Self { server: home.serve().await, model }
    }

    async fn say(&self, text: &str) -> Exchange {
        say(&self.server, text).await
    }

    fn requests(&self) -> usize {
        self.model.prompts.all().len()
    }

    /// The messages of the latest request, as they were sent.
    fn sent(&self) -> Value {
        self.model.last(Purpose::Chat).call.body["messages"].clone()
    }
}

/// Like [`Talk::to`], on Telegram.
async fn bot_on(service: Service, settings: &str) -> Bot {
    let mut bot = Bot::prepare(Channel::Telegram, "").await;
    bot.home.configure(&bot.model.act_as(service).settings());
    bot.home.configure(&format!("[model]\n{settings}"));
    bot.serve().await;
    bot
}

/// The `[models.spare]` table that points at `model`.
fn spare_table(model: &Model) -> String {
    model.settings().replace("[model]", "[models.spare]")
}

fn six_times_seven() -> Value {
    json!({"expression": "6 * 7"})
}

async fn say(server: &Server, text: &str) -> Exchange {
    let request = server.api().request("POST", "/api/v1/sessions/test:model:1/chat");
    Exchange(Events::open(request.json(&json!({"content": text, "stream": true}))).await.all().await)
}

/// The events of one turn.
#[derive(Debug)]
struct Exchange(Vec<Event>);

impl Exchange {
    #[track_caller]
    fn event(&self, wanted: impl Fn(&Event) -> bool) -> &Value {
        &self.0.iter().rfind(|event| wanted(event)).unwrap_or_else(|| panic!("{self:#?}")).json
    }

    #[track_caller]
    fn answer(&self) -> &str {
        self.event(|event| event.json["answer"] == true)["content"].as_str().unwrap()
    }

    #[track_caller]
    fn error(&self) -> &str {
        self.event(|event| event.name == "error")["error_code"].as_str().unwrap()
    }

    fn tokens(&self) -> [u64; 2] {
        let usage = &self.event(|event| event.name == "done")["usage"];
        ["prompt_tokens", "completion_tokens"].map(|kind| usage[kind].as_u64().unwrap())
    }

    /// What a reader of the stream is left with.
    fn streamed(&self) -> String {
        let since_restart = self.0.rsplit(|event| event.name == "text_restart").next().unwrap();
        let deltas = since_restart.iter().filter(|event| event.name == "text_delta");
        deltas.map(|delta| delta.json["content"].as_str().unwrap()).collect()
    }

    fn mentions(&self, text: &str) -> bool {
        self.0.iter().any(|event| event.data.contains(text))
    }
}

fn delta(delta: Value) -> Value {
    json!({"choices": [{"delta": delta}]})
}

fn finish(reason: &str) -> Value {
    json!({"choices": [{"finish_reason": reason}]})
}

/// Exactly these events, with no `[DONE]`.
fn stream(events: &[Value]) -> Reply {
    Reply::raw_sse(&events.iter().map(|event| format!("data: {event}\n\n")).collect::<String>())
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(7), failure_persistence: None, ..Config::default() }
}

fn cuts() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 0..8)
}

fn pieces<'a>(text: &'a str, cuts: &[Index]) -> Vec<&'a str> {
    let mut ends: Vec<_> = cuts.iter().map(|cut| text.floor_char_boundary(cut.index(text.len() + 1))).collect();
    ends.extend([0, text.len()]);
    ends.sort_unstable();
    ends.windows(2).map(|ends| &text[ends[0]..ends[1]]).collect()
}
