use super::{
    Audience, BaseUrl, Headers, Listed, Provider, Proxy, Secret, Span, Text, environment, secret::api_key, table,
};
use anyhow::{Result, anyhow, ensure};

table! { ModelSettings {
    provider: Provider = Provider::Openai,
    base_url: Option<BaseUrl> = None,
    name: Option<Text> = None,
    #[serde(deserialize_with = "api_key")]
    api_key: Option<Secret> = None,
    headers: Headers = Headers::default(),
    /// Added to every request's body.
    extra_body: serde_json::Map<String, serde_json::Value> = serde_json::Map::new(),
    proxy: Option<Proxy> = None,
    /// The longest silence before and within a reply.
    timeout: Span = Span::secs(120),
    /// Further tries after a transient error. Absent: two, and as many as a short outage takes.
    retries: Option<u32> = None,
    /// One of `[models]`, used when this one keeps failing.
    fallback: Option<String> = None,
    context_tokens: Option<usize> = None,
    max_output_tokens: Option<u32> = None,
    /// Prices of a million tokens.
    input_price: Option<f64> = None,
    cached_input_price: Option<f64> = None,
    output_price: Option<f64> = None,
    /// Who may use it. Absent: everyone who may use the bot.
    allow: Option<Vec<Listed>> = None,
    admins_only: bool = false,
}}

impl ModelSettings {
    pub fn audience(&self) -> Audience<'_> {
        Audience { allow: self.allow.as_deref(), admins_only: self.admins_only }
    }

    pub fn url(&self) -> &str {
        self.base_url.as_deref().or(self.provider.facts().base_url).unwrap_or_default()
    }

    /// The model that is asked for first.
    pub fn model_name(&self) -> &str {
        self.name.as_deref().or(self.provider.facts().model).unwrap_or_default()
    }

    /// The model that the environment alone sets up.
    pub(super) fn from_environment(is_needed: bool) -> Option<Self> {
        let name = environment("GOALPOST_MODEL").map(Text);
        let is_set = |variable: Option<&str>| variable.and_then(environment).is_some();
        let provider = [Provider::Openai, Provider::Anthropic, Provider::Azure].into_iter().find(|provider| {
            let (has_key, has_url) = (is_set(provider.facts().key_variable), is_set(provider.facts().url_variable));
            match provider {
                Provider::Openai => has_key || has_url,
                Provider::Azure => has_key && has_url && (is_needed || name.is_some()),
                _ => has_key,
            }
        })?;
        Some(Self { provider, name, ..Self::default() })
    }

    /// A key from the environment goes only to the server that it was made for.
    pub(super) fn fill_from_environment(&mut self) -> Result<()> {
        if self.base_url.is_some() {
            return Ok(());
        }
        let facts = self.provider.facts();
        let key = facts.key_variable.and_then(environment).map(Secret::api_key);
        self.api_key = self.api_key.take().or(key.clone());
        if let Some(variable) = facts.url_variable.filter(|_| self.api_key == key || facts.base_url.is_none()) {
            let url = environment(variable).map(|url| BaseUrl::parse(&url)).transpose();
            self.base_url = url.map_err(|problem| anyhow!("{variable}: {problem}"))?;
        }
        Ok(())
    }

    pub(super) fn check(&self) -> Result<()> {
        if self.provider == Provider::Azure {
            ensure!(self.base_url.is_some(), "Azure needs its endpoint; set base_url, or AZURE_OPENAI_ENDPOINT");
            ensure!(self.name.is_some(), "Azure needs a deployment's name; set name, or GOALPOST_MODEL");
        }
        let own = ["model", "messages", "input", "tools", "stream"];
        let clash = own.into_iter().find(|key| self.extra_body.contains_key(*key));
        clash.map_or(Ok(()), |key| Err(anyhow!("extra_body cannot set \"{key}\", which goalpost writes itself")))
    }
}

table! { TranscriptionSettings {
    base_url: BaseUrl = BaseUrl(Provider::Openai.facts().base_url.unwrap_or_default().to_owned()),
    name: Option<Text> = None,
    #[serde(deserialize_with = "api_key")]
    api_key: Option<Secret> = None,
    headers: Headers = Headers::default(),
    proxy: Option<Proxy> = None,
}}
