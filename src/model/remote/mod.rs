//! A model behind HTTP. Each refusal that teaches something about its server changes the request, which is sent again.

mod anthropic;
mod completions;
mod draft;
mod habits;
mod listing;
mod offer;
mod ollama;
mod responses;
mod server;
mod transcribe;

pub use anthropic::AnthropicDecoder;
pub use completions::OpenAiDecoder;
pub use draft::{Decoder, Draft};
pub use responses::ResponsesDecoder;
pub use transcribe::Transcriber;

use super::{Model, ModelError, OnText, Reply, Request, ToolSpec, images};
use crate::{
    chat::{Entry, Prompt},
    config::{ModelSettings, Provider},
};
use async_trait::async_trait;
use habits::{Habits, Protocol};
use offer::Culprit;
use parking_lot::Mutex;
use serde::Serialize;
use serde_json::Value;
use server::Server;
use std::{borrow::Cow, sync::Arc};

/// How many of the served models are tried when the default is gone.
const MAX_SUBSTITUTES: usize = 3;

pub struct Remote {
    settings: ModelSettings,
    server: Server,
    habits: Mutex<Arc<Habits>>,
    /// The most tokens that the server is known to take.
    window: Mutex<Option<usize>>,
    /// The tools that the log has reported as left out.
    reported: Mutex<Vec<String>>,
}

/// What one attempt's body is written from.
struct Call<'a> {
    request: &'a Request,
    habits: &'a Habits,
    tools: &'a [Cow<'a, ToolSpec>],
    max_tokens: Option<u32>,
}

/// The tools are borrowed: their schemas are most of a short request, and the same every time.
#[derive(Serialize)]
struct Body<T> {
    #[serde(flatten)]
    fields: Value,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    tools: Vec<T>,
}

impl Remote {
    pub fn new(settings: &ModelSettings) -> Self {
        Self {
            settings: settings.clone(),
            server: Server::of_model(settings),
            habits: Mutex::new(Arc::new(Habits::expected(settings))),
            window: Mutex::default(),
            reported: Mutex::default(),
        }
    }

    /// What is learned is kept only once a request has succeeded with it, so a wrong guess harms no other.
    async fn negotiate(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        let known = self.habits.lock().clone();
        let (mut habits, mut refused_models) = (Cow::Borrowed(&*known), Vec::new());
        let draft = loop {
            let tools = offer::tools(&request.tools, &habits);
            let call = Call { request, habits: &habits, tools: &tools, max_tokens: self.max_tokens(request, &habits) };
            habits = Cow::Owned(match self.attempt(&call, on_text).await {
                Ok(draft) => break draft,
                Err(ModelError::Refused(words)) => {
                    Box::pin(self.learn(&call, &words)).await.ok_or(ModelError::Refused(words))?
                }
                Err(ModelError::UnknownModel(words)) => {
                    refused_models.push(habits.model.clone());
                    let model = Box::pin(self.substitute(words, &refused_models)).await?;
                    Habits { model, ..Habits::expected(&self.settings) }
                }
                Err(other) => return Err(other),
            });
        };
        if let Some(retired) = refused_models.first() {
            tracing::warn!(retired, model = habits.model, "the default model is not served, so another is used");
        }
        if draft.is_from_ollama && !habits.is_ollama {
            habits.to_mut().is_ollama = true;
        }
        let reply = draft.into_reply(&habits.model, request);
        if let Cow::Owned(learned) = habits {
            *self.habits.lock() = Arc::new(learned.lasting());
        }
        reply
    }

    fn max_tokens(&self, request: &Request, habits: &Habits) -> Option<u32> {
        let needed = (habits.protocol == Protocol::Anthropic).then_some(anthropic::DEFAULT_MAX_TOKENS);
        let wanted = request.max_tokens.or(self.settings.max_output_tokens).or(needed)?;
        // The longest reply that is asked for counts against the window.
        let room = self.window().and_then(|window| u32::try_from(window / 4).ok());
        [Some(wanted), habits.max_output_tokens, room].into_iter().flatten().min()
    }

    async fn attempt(&self, call: &Call<'_>, on_text: &mut OnText<'_>) -> Result<Draft, ModelError> {
        match call.habits.protocol {
            Protocol::Completions => {
                self.post::<OpenAiDecoder>("/chat/completions", completions::body(call), call, on_text).await
            }
            Protocol::Responses => {
                Box::pin(self.post::<ResponsesDecoder>(responses::PATH, responses::body(call), call, on_text)).await
            }
            Protocol::Anthropic => {
                let (body, prefix) = anthropic::body(call);
                let draft = Box::pin(self.post::<AnthropicDecoder>("/messages", body, call, on_text)).await?;
                Ok(anthropic::bind_thinking(draft, prefix))
            }
        }
    }

    async fn post<D: Decoder>(
        &self,
        path: &str,
        mut body: Body<impl Serialize>,
        call: &Call<'_>,
        on_text: &mut OnText<'_>,
    ) -> Result<Draft, ModelError> {
        for (key, value) in &self.settings.extra_body {
            match (&mut body.fields[key], value) {
                (Value::Object(own), Value::Object(extra)) => own.extend(extra.clone()),
                (own, _) => *own = value.clone(),
            }
        }
        if path == responses::PATH {
            responses::rename_effort(&mut body.fields);
        }
        let post = self.server.post(path).await?;
        let post = if call.request.images.is_empty() {
            post.json(&body)
        } else {
            let json = serde_json::to_string(&body).map_err(|error| ModelError::Refused(error.to_string()))?;
            Box::pin(images::with_body(post, json, &call.request.images)).await
        };
        drop(body);
        self.server.decode::<D>(self.server.send(post).await?, on_text).await
    }

    /// `None` if the refusal teaches nothing.
    async fn learn(&self, call: &Call<'_>, refusal: &str) -> Option<Habits> {
        let mut habits = call.habits.clone();
        let culprit = offer::culprit(refusal, call.tools);
        if !matches!(culprit, Some(Culprit::At(_))) && habits.learn(refusal, call) {
            return Some(habits);
        }
        let (culprit, mut habits) = (culprit?, call.habits.clone());
        if !std::mem::replace(&mut habits.wants_plain_schemas, true) {
            return Some(habits);
        }
        let at = match culprit {
            Culprit::At(at) => at,
            Culprit::Unnamed => self.first_refused_tool(call).await?,
        };
        let tool = call.request.tools.iter().find(|tool| tool.name == call.tools[at].name)?;
        tracing::warn!(tool = tool.name, refusal, "the provider refuses a tool's schema");
        habits.refused_tools.push(tool.clone());
        Some(habits)
    }

    /// Halves the list with tiny requests, for a server that does not say which tool it refuses.
    async fn first_refused_tool(&self, call: &Call<'_>) -> Option<usize> {
        let request = Request { entries: vec![Entry::User(Prompt::text("Say OK."))], ..Request::default() };
        // If even the whole list is taken, the fault lay elsewhere.
        let (mut taken, mut refused, mut count) = (0, None, call.tools.len());
        while count > taken {
            let trial = Call { request: &request, tools: &call.tools[..count], max_tokens: Some(16), ..*call };
            match self.attempt(&trial, &mut |_| {}).await {
                Err(ModelError::Refused(words)) if offer::culprit(&words, trial.tools).is_some() => {
                    refused = Some(count)
                }
                Ok(_) | Err(ModelError::Refused(_)) => taken = count,
                Err(_) => return None,
            }
            count = taken.midpoint(refused?);
        }
        Some(taken)
    }

    /// Another model for a default that is gone. A name that the operator chose is never replaced.
    async fn substitute(&self, refusal: String, refused: &[String]) -> Result<String, ModelError> {
        let mut served = match self.served().await {
            Err(passing @ (ModelError::Overloaded { .. } | ModelError::Timeout)) if self.settings.name.is_none() => {
                return Err(passing);
            }
            listed => listed.unwrap_or_default(),
        };
        served.retain(|name| !refused.contains(name));
        match served.first() {
            Some(best) if self.settings.name.is_none() && refused.len() <= MAX_SUBSTITUTES => Ok(best.clone()),
            Some(_) => {
                served.truncate(listing::MOST_NAMED);
                Err(ModelError::UnknownModel(format!("{refusal}; it serves {}", served.join(", "))))
            }
            None => Err(ModelError::UnknownModel(refusal)),
        }
    }

    /// Ollama drops what does not fit without a word, so its window is asked for, and held to here.
    async fn fit_ollama(&self, request: &Request) -> Result<(), ModelError> {
        let habits = self.habits.lock().clone();
        if habits.is_ollama
            && let Some(window) = Box::pin(ollama::window(&self.server, &habits.model)).await
        {
            if self.window.lock().replace(window) != Some(window) && window < ollama::ROOMY_TOKENS {
                tracing::warn!(window, "Ollama's context window is small; raise it with OLLAMA_CONTEXT_LENGTH");
            }
            if request.estimated_tokens() > window {
                return Err(ModelError::ContextOverflow { limit: None });
            }
        }
        Ok(())
    }

    fn report_left_out(&self, tools: &[ToolSpec]) {
        let mut left_out = self.left_out(tools);
        let mut reported = self.reported.lock();
        left_out.retain(|tool| !reported.contains(tool));
        if !left_out.is_empty() {
            tracing::warn!(
                model = self.name(),
                tools = left_out.join(", "),
                "these tools are left out, since the provider takes neither them nor so many; see [tools] disabled"
            );
            reported.extend(left_out);
        }
    }
}

#[async_trait]
impl Model for Remote {
    async fn complete(&self, request: &Request, on_text: &mut OnText<'_>) -> Result<Reply, ModelError> {
        self.fit_ollama(request).await?;
        let was_window_known = self.window().is_some();
        let reply = self.negotiate(request, on_text).await.inspect_err(|error| {
            // A router's limit is only that of the model which it chose this time.
            if let ModelError::ContextOverflow { limit: Some(limit) } = error
                && !self.name().ends_with("auto")
            {
                *self.window.lock() = Some(*limit);
            }
        })?;
        if !was_window_known {
            self.fit_ollama(request).await?;
        }
        self.report_left_out(&request.tools);
        Ok(reply)
    }

    fn name(&self) -> String {
        self.habits.lock().model.clone()
    }

    fn window(&self) -> Option<usize> {
        *self.window.lock()
    }

    fn small_ollama_window(&self) -> Option<usize> {
        self.window().filter(|window| self.habits.lock().is_ollama && *window < ollama::ROOMY_TOKENS)
    }

    fn left_out(&self, tools: &[ToolSpec]) -> Vec<String> {
        offer::left_out(tools, &self.habits.lock())
    }

    async fn served(&self) -> Result<Vec<String>, ModelError> {
        match self.settings.provider {
            // Azure lists the models that could be deployed, not the deployments.
            Provider::Azure => Ok(Vec::new()),
            Provider::Anthropic => Ok(listing::rank(&self.server.get("/models?limit=1000").await?)),
            _ => Ok(listing::rank(&self.server.get("/models").await?)),
        }
    }
}
