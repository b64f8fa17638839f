//! A scripted model that speaks OpenAI's chat completions and Anthropic's messages.
//!
//! ```ignore
//! model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("It is 42.");
//! model.synthesis(Reply::json(json!({"objective": "…"})));
//! model.chat(Reply::text("Half").hold(&barrier).then(" and the rest."));
//! ```

mod anthropic;
mod openai;
mod prompt;
mod reply;

use std::{
    collections::{HashMap, VecDeque},
    ops::Deref,
    sync::Arc,
};

use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;
use serde_json::json;

pub use self::{
    prompt::{Prompt, Purpose},
    reply::Reply,
};
use super::{
    call::Call,
    faults::Canned,
    log::Log,
    wire::{Port, Wire},
};

type Responder = Arc<dyn Fn(&Prompt) -> Reply + Send + Sync>;

#[derive(Default)]
struct Script {
    queued: HashMap<Purpose, VecDeque<Reply>>,
    responders: HashMap<Purpose, Responder>,
    transcripts: VecDeque<String>,
}

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Model {
    /// Every valid request for a completion.
    pub prompts: Log<Prompt>,
    wire: Wire,
    script: Arc<Mutex<Script>>,
}

impl Deref for Model {
    type Target = Wire;

    fn deref(&self) -> &Wire {
        &self.wire
    }
}

impl Model {
    pub const NAME: &str = "scripted";
    pub const KEY: &str = "sk-test-model-key-0123456789abcdef";

    pub async fn start() -> Self {
        let port = Port::bind().await;
        let model = Self { prompts: Log::default(), wire: Wire::new("model", &port), script: Arc::default() };
        let served = model.clone();
        port.serve(model.wire.router(move |call| served.clone().answer(call)));
        model
    }

    pub fn base_url(&self) -> String {
        format!("{}/v1", self.url)
    }

    /// The `[model]` table that points here. Adding `provider = "anthropic"` is enough to switch protocols.
    pub fn settings(&self) -> String {
        let (url, name, key) = (self.base_url(), Self::NAME, Self::KEY);
        format!("[model]\nprovider = \"openai\"\nbase_url = \"{url}\"\nname = \"{name}\"\napi_key = \"{key}\"\n")
    }

    /// Queues a reply for the agent. With none queued, it answers `echo: ` and the last user text.
    pub fn chat(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Chat, reply.into())
    }

    /// Queues a reply for goal synthesis. With none queued, it answers 400.
    pub fn synthesis(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Synthesis, reply.into())
    }

    /// Queues a reply for the judge. With none queued, it answers 400.
    pub fn judge(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Judge, reply.into())
    }

    /// Queues a reply for compaction. With none queued, it answers 400.
    pub fn compaction(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Compaction, reply.into())
    }

    /// Replaces what `purpose` answers when nothing is queued.
    pub fn otherwise(&self, purpose: Purpose, responder: impl Fn(&Prompt) -> Reply + Send + Sync + 'static) -> &Self {
        self.script.lock().responders.insert(purpose, Arc::new(responder));
        self
    }

    /// Queues the text of the next voice note.
    pub fn transcript(&self, text: &str) -> &Self {
        self.script.lock().transcripts.push_back(text.to_owned());
        self
    }

    /// The requests so far for `purpose`.
    pub fn asked(&self, purpose: Purpose) -> Vec<Prompt> {
        self.prompts.matching(|prompt| prompt.purpose == purpose)
    }

    #[track_caller]
    pub fn last(&self, purpose: Purpose) -> Prompt {
        self.asked(purpose).pop().expect("the model has been asked for this purpose")
    }

    fn queue(&self, purpose: Purpose, reply: Reply) -> &Self {
        self.script.lock().queued.entry(purpose).or_default().push_back(reply);
        self
    }

    async fn answer(self, call: Call) -> Response {
        let is_anthropic = call.is("POST /v1/messages");
        let prompt = if is_anthropic {
            anthropic::read(call)
        } else if call.is("POST /v1/chat/completions") {
            openai::read(call)
        } else {
            return self.other_route(&call).into_response();
        };
        let prompt = match prompt {
            Ok(prompt) => prompt,
            Err(reason) => return invalid(&reason).into_response(),
        };
        let reply = self.next_reply(&prompt);
        let streamed = prompt.call.body["stream"] == true;
        let dialect: Box<dyn reply::Dialect> =
            if is_anthropic { Box::new(anthropic::Writer::default()) } else { Box::new(openai::Writer::new(&prompt)) };
        self.prompts.push(prompt);
        reply.deliver(dialect, streamed).await
    }

    fn next_reply(&self, prompt: &Prompt) -> Reply {
        let queued = self.script.lock().queued.get_mut(&prompt.purpose).and_then(VecDeque::pop_front);
        let responder = self.script.lock().responders.get(&prompt.purpose).cloned();
        queued.or_else(|| responder.map(|respond| respond(prompt))).unwrap_or_else(|| match prompt.purpose {
            Purpose::Chat => Reply::text(&format!("echo: {}", prompt.last_user_text())),
            other => Reply::from(invalid(&format!("the test scripted no reply for {other:?}"))),
        })
    }

    fn other_route(&self, call: &Call) -> Canned {
        if call.is("GET /v1/models") {
            let model = json!({"id": Self::NAME, "object": "model", "created": 0, "owned_by": "tests"});
            return Canned::new(200, json!({"object": "list", "data": [model]}));
        }
        if !call.is("POST /v1/audio/transcriptions") {
            return Canned::new(404, json!({"error": {"type": "not_found_error", "message": "Unknown route"}}));
        }
        let extension = call.files.first().and_then(|file| file.name.rsplit('.').next());
        if !matches!(extension, Some("flac" | "m4a" | "mp3" | "mp4" | "mpeg" | "mpga" | "ogg" | "wav" | "webm")) {
            return invalid("Invalid file format");
        }
        let transcript = self.script.lock().transcripts.pop_front();
        transcript
            .map_or_else(|| invalid("the test scripted no transcript"), |text| Canned::new(200, json!({"text": text})))
    }
}

/// A 400 that is valid in both protocols.
fn invalid(message: &str) -> Canned {
    Canned::new(400, json!({"type": "error", "error": {"type": "invalid_request_error", "message": message}}))
}
