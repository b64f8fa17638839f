//! A scripted model that speaks OpenAI's chat completions and Responses API, and Anthropic's messages. It refuses
//! what those services refuse, and can act as one [`Service`] with the further rules of that one.
//!
//! ```ignore
//! model.chat(Reply::tool("calculator", json!({"expression": "6*7"}))).chat("It is 42.");
//! model.synthesis(Reply::json(json!({"objective": "…"})));
//! model.chat(Reply::text("Half").hold(&barrier).then(" and the rest."));
//! model.act_as(Service::OpenAi).limit_tokens_per_minute(30_000);
//! ```

mod account;
mod anthropic;
mod claude;
mod listing;
mod ollama;
mod openai;
mod prompt;
mod refusal;
mod reply;
mod responses;
mod rules;
mod schema;
mod schema_rules;
mod service;
mod transcription;

use std::{
    collections::{HashMap, VecDeque},
    ops::Deref,
    sync::Arc,
};

use axum::response::{IntoResponse, Response};
use parking_lot::Mutex;

use self::{
    account::Account,
    prompt::Protocol,
    refusal::{invalid, unknown_route},
    reply::Dialect,
};
pub use self::{
    prompt::{Prompt, Purpose},
    reply::Reply,
    service::Service,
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
    cache: claude::Cache,
    /// The model that Ollama has in memory.
    loaded: Option<String>,
}

/// Dereferences to its [`Wire`], for `url`, `calls`, `refusals` and `faults`.
#[derive(Clone)]
pub struct Model {
    /// Every request for a completion that broke no rule. One that did uses up no reply.
    pub prompts: Log<Prompt>,
    wire: Wire,
    script: Arc<Mutex<Script>>,
    account: Arc<Mutex<Account>>,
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
        let wire = Wire::new("model", &port);
        let model = Self { prompts: Log::default(), wire, script: Arc::default(), account: Arc::default() };
        let served = model.clone();
        port.serve(model.wire.router(move |call| served.clone().answer(call)));
        model
    }

    pub async fn acting_as(service: Service) -> Self {
        let model = Self::start().await;
        model.act_as(service);
        model
    }

    pub fn base_url(&self) -> String {
        format!("{}{}", self.url, self.service().root())
    }

    /// The `[model]` table that points here. Adding `provider = "anthropic"` is enough to switch protocols.
    pub fn settings(&self) -> String {
        let name = Self::bare_name(self.service().models().last().unwrap());
        format!("{}name = \"{name}\"\n", self.settings_without_name())
    }

    pub fn settings_without_name(&self) -> String {
        let (provider, url, key) = (self.service().provider(), self.base_url(), Self::KEY);
        format!("[model]\nprovider = \"{provider}\"\nbase_url = \"{url}\"\napi_key = \"{key}\"\n")
    }

    /// Queues a reply for the agent. With none queued, it answers `echo: ` and the last user text.
    pub fn chat(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Chat, reply.into())
    }

    /// Queues a reply for goal synthesis. With none queued, it answers 400.
    pub fn synthesis(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Synthesis, reply.into())
    }

    /// Queues the criteria of a typed goal, each of which the answer can show. With none queued, it answers 400.
    pub fn criteria(&self, texts: &[&str]) -> &Self {
        self.queue(Purpose::Criteria, Reply::json(serde_json::json!({"criteria": texts, "limits": []})))
    }

    /// Queues what a message changes in a goal. With none queued, it answers 400.
    pub fn amendment(&self, reply: impl Into<Reply>) -> &Self {
        self.queue(Purpose::Amendment, reply.into())
    }

    /// Queues a reply for the verifier. With none queued, it answers 400.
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

    fn service(&self) -> Service {
        self.account.lock().service
    }

    async fn answer(self, call: Call) -> Response {
        let streamed = call.body["stream"] == true;
        match self.compose(call) {
            Ok((reply, dialect)) => reply.deliver(dialect, streamed).await,
            Err(canned) => canned.into_response(),
        }
    }

    /// The reply to a request for a completion, or else the whole response.
    fn compose(&self, call: Call) -> Result<(Reply, Box<dyn Dialect>), Canned> {
        let account = self.account.lock().clone();
        let service = account.service;
        if let Some(refusal) = service.turn_away(&call) {
            return Err(refusal);
        }
        let read = match Protocol::of(&call).filter(|protocol| service.speaks(*protocol)) {
            Some(Protocol::Chat) => openai::read(call),
            Some(Protocol::Responses) => responses::read(call),
            Some(Protocol::Messages) => anthropic::read(call),
            None => return Err(self.other_route(&account, &call).unwrap_or_else(unknown_route)),
        };
        let mut prompt = read.map_err(|reason| invalid(&reason))?;
        if let Some(refusal) = rules::refusal(&account, &prompt) {
            return Err(refusal);
        }
        if service == Service::Ollama {
            self.script.lock().loaded = account.find(&prompt.model);
            ollama::cut_to_window(&account, &mut prompt);
        }
        let mut reply = self.next_reply(&prompt);
        if service == Service::Anthropic {
            self.script.lock().cache.consult(&prompt.call.body, &mut reply.ending);
        }
        let dialect: Box<dyn Dialect> = match prompt.protocol() {
            Protocol::Chat => Box::new(openai::Writer::new(service, &prompt)),
            Protocol::Responses => Box::new(responses::Writer::default()),
            Protocol::Messages => Box::new(anthropic::Writer::new(&prompt)),
        };
        if self.wire.is_recording() {
            self.prompts.push(prompt);
        }
        Ok((reply, dialect))
    }

    fn next_reply(&self, prompt: &Prompt) -> Reply {
        let queued = self.script.lock().queued.get_mut(&prompt.purpose).and_then(VecDeque::pop_front);
        let responder = self.script.lock().responders.get(&prompt.purpose).cloned();
        queued.or_else(|| responder.map(|respond| respond(prompt))).unwrap_or_else(|| match prompt.purpose {
            Purpose::Chat => Reply::text(&format!("echo: {}", prompt.last_user_text())),
            other => Reply::from(invalid(&format!("the test scripted no reply for {other:?}"))),
        })
    }

    fn other_route(&self, account: &Account, call: &Call) -> Option<Canned> {
        let mut script = self.script.lock();
        if call.is("POST /v1/audio/transcriptions") {
            Some(transcription::answer(account, &mut script.transcripts, call))
        } else if account.service == Service::Ollama && call.path.starts_with("/api/") {
            ollama::answer(account, script.loaded.as_deref(), call)
        } else {
            listing::answer(account, call)
        }
    }
}
