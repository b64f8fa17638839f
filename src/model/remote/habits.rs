//! Where servers differ in what they accept, and how each difference shows in a refusal.

use super::Call;
use crate::{
    config::{ModelSettings, Provider},
    model::{
        ToolSpec,
        error::{NEEDS_RESPONSES, ROLES_MUST_ALTERNATE, mentions, numbers},
    },
};
use std::mem::replace;

/// Many servers default to 1. At 0, some reasoning models repeat themselves for ever.
const LOW_TEMPERATURE: f64 = 0.2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Protocol {
    Completions,
    Responses,
    Anthropic,
}

/// The most that can be demanded of a reply's form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Schema,
    AnyJson,
    Free,
}

/// What becomes of the reasoning in earlier answers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reasoning {
    /// It goes back to the model that wrote it.
    Returned,
    /// Every answer must have some.
    Demanded,
    Refused,
}

#[derive(Clone)]
pub struct Habits {
    pub model: String,
    pub protocol: Protocol,
    pub is_ollama: bool,
    /// It takes `max_completion_tokens` in place of `max_tokens`.
    pub renames_limit: bool,
    pub max_output_tokens: Option<u32>,
    pub counts_usage: bool,
    pub takes_temperature: bool,
    pub caches: bool,
    pub format: Format,
    /// It wants an answer before each user's message but the first, even after a turn that failed.
    pub alternates: bool,
    pub reasoning: Reasoning,
    /// It wants a thought signature on every call.
    pub wants_signatures: bool,
    /// It takes only call ids of nine letters and digits.
    pub wants_short_ids: bool,
    pub wants_plain_schemas: bool,
    pub max_tools: usize,
    pub refused_tools: Vec<ToolSpec>,
    /// For one request: its history's signed reasoning is no longer valid, as after a change of account.
    pub has_stale_reasoning: bool,
}

impl Habits {
    pub fn expected(settings: &ModelSettings) -> Self {
        let provider = settings.provider;
        Self {
            model: settings.model_name().to_owned(),
            protocol: if provider == Provider::Anthropic { Protocol::Anthropic } else { Protocol::Completions },
            is_ollama: provider == Provider::Ollama || settings.url().contains(":11434"),
            renames_limit: provider == Provider::Azure || Some(settings.url()) == Provider::Openai.facts().base_url,
            max_output_tokens: None,
            counts_usage: true,
            takes_temperature: true,
            caches: true,
            format: Format::Schema,
            alternates: false,
            reasoning: Reasoning::Returned,
            wants_signatures: false,
            wants_short_ids: false,
            wants_plain_schemas: false,
            max_tools: provider.facts().max_tools.unwrap_or(usize::MAX),
            refused_tools: Vec::new(),
            has_stale_reasoning: false,
        }
    }

    /// Without what held for one request only.
    pub fn lasting(self) -> Self {
        Self { has_stale_reasoning: false, ..self }
    }

    /// Adapts to the refusal of `call`; false if there was nothing to learn from it. No lesson can be learned twice.
    pub fn learn(&mut self, refusal: &str, call: &Call) -> bool {
        let says = |phrases: &[&str]| mentions(refusal, phrases);
        let below = |sent: usize, least| numbers(refusal).filter(|number| (least..sent).contains(number)).max();
        let is_completions = self.protocol == Protocol::Completions;
        if says(NEEDS_RESPONSES) && is_completions {
            self.protocol = Protocol::Responses;
        } else if says(&["does not support tools", "--enable-auto-tool-choice"]) && !call.tools.is_empty() {
            self.max_tools = 0;
        } else if says(&["tools", "function"])
            && says(&["too long", "too many", "maximum", "at most", "more than"])
            && let Some(most) = below(call.tools.len(), 16)
        {
            self.max_tools = most;
        } else if says(&["thought_signature", "thought signature"]) && is_completions {
            return !replace(&mut self.wants_signatures, true) || !replace(&mut self.has_stale_reasoning, true);
        } else if says(&["reasoning_content", "reasoning content"]) && says(&["passed back", "missing", "required"]) {
            return replace(&mut self.reasoning, Reasoning::Demanded) == Reasoning::Returned;
        } else if says(&["reasoning"]) && says(&["unsupported", "not permitted", "unknown"]) && is_completions {
            return replace(&mut self.reasoning, Reasoning::Refused) == Reasoning::Returned;
        } else if says(&["temperature"]) && call.temperature().is_some() {
            self.takes_temperature = false;
        } else if says(&["thinking", "encrypted", "'reasoning'", "'rs_"]) && !is_completions {
            return !replace(&mut self.has_stale_reasoning, true);
        } else if says(&["max_tokens", "max_completion_tokens", "max_output_tokens"])
            && let Some(most) = call.max_tokens.and_then(|sent| below(sent as usize, 1000))
        {
            self.max_output_tokens = u32::try_from(most).ok();
        } else if says(&["max_completion_tokens"]) {
            return !replace(&mut self.renames_limit, true);
        } else if says(&["stream_options"]) {
            return replace(&mut self.counts_usage, false);
        } else if says(&["cache_control"]) {
            return replace(&mut self.caches, false);
        } else if says(&["format", "schema", "output_config", "grammar", "structured", "json"])
            && call.request.schema.is_some()
            && self.format != Format::Free
        {
            self.format = if self.format == Format::Schema && is_completions { Format::AnyJson } else { Format::Free };
        } else if says(&["tool call id", "tool_call_id", "call_id", "].id"]) {
            return !replace(&mut self.wants_short_ids, true);
        } else if says(&[ROLES_MUST_ALTERNATE]) {
            return !replace(&mut self.alternates, true);
        } else {
            return false;
        }
        true
    }
}

impl Call<'_> {
    pub fn temperature(&self) -> Option<f64> {
        (self.request.is_exact && self.habits.takes_temperature).then_some(LOW_TEMPERATURE)
    }

    /// A call's id, which any other provider may have made, as this one takes it.
    pub fn call_id(&self, id: &str) -> String {
        const LONGEST: usize = 40;
        if self.habits.wants_short_ids || id.len() > LONGEST && self.habits.protocol == Protocol::Responses {
            format!("{:.9x}", <sha2::Sha256 as sha2::Digest>::digest(id))
        } else {
            id.to_owned()
        }
    }
}
