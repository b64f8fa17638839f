use super::{BaseUrl, Listed, Proxy, Secret, Span, Text, table};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Openai,
    Anthropic,
    Starter,
}

table! { ModelSettings {
    provider: Provider = Provider::Openai,
    base_url: Option<BaseUrl> = None,
    name: Option<Text> = None,
    api_key: Option<Secret> = None,
    proxy: Option<Proxy> = None,
    /// The longest silence before and within a reply.
    timeout: Span = Span::secs(120),
    /// Further tries after a transient error.
    retries: u32 = 2,
    /// One of `[models]`, used when this one keeps failing.
    fallback: Option<String> = None,
    context_tokens: Option<usize> = None,
    max_output_tokens: Option<u32> = None,
    /// Prices of a million tokens.
    input_price: Option<f64> = None,
    output_price: Option<f64> = None,
    /// Who may use it. Absent: everyone who may use the bot.
    allow: Option<Vec<Listed>> = None,
    admins_only: bool = false,
}}

impl ModelSettings {
    pub fn url(&self) -> &str {
        self.base_url.as_deref().unwrap_or(match self.provider {
            Provider::Openai => "https://api.openai.com/v1",
            Provider::Anthropic => "https://api.anthropic.com",
            Provider::Starter => "",
        })
    }

    pub fn model_name(&self) -> &str {
        self.name.as_deref().unwrap_or(match self.provider {
            Provider::Openai => "gpt-5-mini",
            Provider::Anthropic => "claude-sonnet-4-5",
            Provider::Starter => "HuggingFaceTB/SmolLM2-360M-Instruct",
        })
    }
}

table! { TranscriptionSettings {
    base_url: BaseUrl = BaseUrl("https://api.openai.com/v1".to_owned()),
    name: Text = Text("whisper-1".to_owned()),
    api_key: Option<Secret> = None,
    proxy: Option<Proxy> = None,
}}
