//! What the stand-in serves and its limits, and the calls by which a test sets them.

use super::{Model, service::Service};

const RETIRED: [&str; 6] =
    ["gpt-5", "gpt-5-mini", "claude-sonnet-4-5", "deepseek-chat", "deepseek-reasoner", "kimi-latest"];

#[derive(Clone, Default)]
pub(super) struct Account {
    pub service: Service,
    /// In place of the service's own models.
    pub served: Option<Vec<String>>,
    pub tokens_per_minute: Option<usize>,
    pub refused_tool: Option<String>,
    output_limit: Option<i64>,
    window: Option<usize>,
}

impl Account {
    pub fn models(&self) -> Vec<String> {
        self.served.clone().unwrap_or_else(|| self.service.models().iter().map(|name| name.to_string()).collect())
    }

    /// The model's name as the list has it.
    pub fn find(&self, name: &str) -> Option<String> {
        if self.service == Service::Lenient && self.served.is_none() {
            return (!RETIRED.contains(&name)).then(|| name.to_owned());
        }
        self.models().into_iter().find(|listed| Model::bare_name(listed) == Model::bare_name(name))
    }

    pub fn output_limit(&self) -> i64 {
        self.output_limit.unwrap_or(128_000)
    }

    pub fn window(&self) -> usize {
        self.window.unwrap_or(4096)
    }
}

impl Model {
    /// Without Gemini's prefix and Ollama's usual tag, both of which a request may leave out.
    pub fn bare_name(name: &str) -> &str {
        name.trim_start_matches("models/").trim_end_matches(":latest")
    }

    pub fn act_as(&self, service: Service) -> &Self {
        self.account.lock().service = service;
        self
    }

    /// From now on it has only these models, newest first.
    pub fn serve_only(&self, names: &[&str]) -> &Self {
        self.account.lock().served = Some(names.iter().map(|name| name.to_string()).collect());
        self
    }

    /// A request of more tokens is refused, however long the client waits.
    pub fn limit_tokens_per_minute(&self, tokens: usize) -> &Self {
        self.account.lock().tokens_per_minute = Some(tokens);
        self
    }

    /// The most that a request may ask the model to write.
    pub fn limit_output(&self, tokens: i64) -> &Self {
        self.account.lock().output_limit = Some(tokens);
        self
    }

    /// As `OLLAMA_CONTEXT_LENGTH` does.
    pub fn set_window(&self, tokens: usize) -> &Self {
        self.account.lock().window = Some(tokens);
        self
    }

    /// Finds fault with this tool's schema however it is written, like a rule that no client knows of.
    pub fn refuse_tool(&self, name: &str) -> &Self {
        self.account.lock().refused_tool = Some(name.to_owned());
        self
    }
}
