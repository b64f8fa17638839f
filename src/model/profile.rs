//! The configured models, by name.

use super::{Model, ModelError, Reply, Request, ToolSpec, remote::Remote, retry::Caller};
use crate::{
    chat::{Meter, Progress},
    config::{ModelSettings, Provider, Settings},
};
use anyhow::Result;
use std::{collections::HashMap, sync::Arc, time::Duration};

const STARTER_SLOWNESS: u32 = 10;
const DEFAULT_CONTEXT_TOKENS: usize = 128_000;

pub struct Models(Vec<Arc<Profile>>);

impl Models {
    /// Does no I/O.
    pub fn new(settings: &Settings) -> Result<Self> {
        let starter = ModelSettings { provider: Provider::Starter, ..ModelSettings::default() };
        let default = settings.model.as_ref().or(settings.has_builtin_gateway().then_some(&starter));
        let mut named = HashMap::new();
        for (name, model) in &settings.models {
            named.insert(name, connect(model)?);
        }
        let profile = |name: &str, model: &ModelSettings, caller: Arc<Caller>| {
            let fallback = model.fallback.as_ref().and_then(|name| named.get(name));
            let fallback = fallback.filter(|other| !Arc::ptr_eq(other, &caller)).cloned();
            Arc::new(Profile { name: name.to_owned(), settings: model.clone(), caller, fallback })
        };
        let mut profiles = Vec::new();
        if let Some(model) = default {
            let is_taken = settings.models.contains_key(model.model_name());
            profiles.push(profile(if is_taken { "default" } else { model.model_name() }, model, connect(model)?));
        }
        profiles.extend(settings.models.iter().map(|(name, model)| profile(name, model, named[name].clone())));
        Ok(Self(profiles))
    }

    /// An unknown name gives the default; `None` means that there is no model at all.
    pub fn get(&self, name: Option<&str>) -> Option<&Arc<Profile>> {
        self.0.iter().find(|profile| Some(profile.name.as_str()) == name).or(self.0.first())
    }

    /// The default comes first.
    pub fn all(&self) -> &[Arc<Profile>] {
        &self.0
    }
}

fn connect(settings: &ModelSettings) -> Result<Arc<Caller>> {
    let model: Box<dyn Model> = match settings.provider {
        #[cfg(feature = "starter")]
        Provider::Starter => Box::new(super::starter::Starter::new(settings)),
        #[cfg(not(feature = "starter"))]
        Provider::Starter => anyhow::bail!(
            "this build has no starter model; run `goalpost init`, set [model], or set OPENAI_API_KEY or ANTHROPIC_API_KEY"
        ),
        _ => Box::new(Remote::new(settings)),
    };
    Ok(Arc::new(Caller { settings: settings.clone(), model }))
}

pub struct Profile {
    pub name: String,
    pub settings: ModelSettings,
    caller: Arc<Caller>,
    fallback: Option<Arc<Caller>>,
}

impl Profile {
    /// For a model that the settings do not describe, and that retries by itself.
    pub fn of(model: impl Model + 'static) -> Self {
        let (name, settings) = (model.name(), ModelSettings { retries: Some(0), ..ModelSettings::default() });
        let caller = Arc::new(Caller { settings: settings.clone(), model: Box::new(model) });
        Self { name, settings, caller, fallback: None }
    }

    pub fn is_starter(&self) -> bool {
        self.settings.provider == Provider::Starter
    }

    /// Whether it is told the local time with `text`.
    pub fn needs_time_for(&self, text: &str) -> bool {
        !self.is_starter() || super::speaks_of_time(text)
    }

    /// How long a call may take for which `usual` suits a hosted model.
    pub fn allowance(&self, usual: Duration) -> Duration {
        usual.saturating_mul(if self.is_starter() { STARTER_SLOWNESS } else { 1 })
    }

    pub fn context_tokens(&self) -> usize {
        let tokens = self.settings.context_tokens.unwrap_or(DEFAULT_CONTEXT_TOKENS);
        tokens.min(self.caller.model.window().unwrap_or(tokens))
    }

    /// The model that answers, which differs from the default once that is retired.
    pub fn model_name(&self) -> String {
        self.caller.model.name()
    }

    /// Its name in the settings, unless that is the name of a default that has been replaced.
    pub fn shown_name(&self) -> String {
        if self.name == self.settings.model_name() { self.model_name() } else { self.name.clone() }
    }

    /// As of the last call.
    pub fn small_ollama_window(&self) -> Option<usize> {
        self.caller.model.small_ollama_window()
    }

    /// Those of `tools` that the provider has refused, or has no room for.
    pub fn left_out(&self, tools: &[ToolSpec]) -> Vec<String> {
        self.caller.model.left_out(tools)
    }

    /// The chat models that its provider serves, the best default first.
    pub async fn served(&self) -> Result<Vec<String>, ModelError> {
        self.caller.model.served().await
    }

    /// Who sees the text; `None` if it stays in this process.
    pub fn provider_host(&self) -> Option<String> {
        let url = url::Url::parse(self.settings.url()).ok().filter(|_| !self.is_starter())?;
        url.host_str().map(str::to_owned)
    }

    /// Retries what is transient, then turns to the fallback. `meter` is charged even if the future is dropped.
    pub async fn complete(
        &self,
        request: &Request,
        meter: &Meter,
        progress: &(dyn Fn(Progress) + Send + Sync),
    ) -> Result<Reply, ModelError> {
        let error = match self.caller.call(request, meter, progress, self.fallback.is_none()).await {
            // These two are mended by changing the request.
            Err(error) if !matches!(error, ModelError::ContextOverflow { .. } | ModelError::NoImages) => error,
            outcome => return outcome,
        };
        let Some(fallback) = &self.fallback else { return Err(error) };
        tracing::warn!(model = self.name, %error, "turning to the fallback model");
        let mut outcome = fallback.call(request, meter, progress, true).await;
        // Only this request is shortened: the thread must not lose its history to a short outage.
        if let Err(ModelError::ContextOverflow { .. }) = outcome {
            let room = fallback.model.window().map_or(request.estimated_tokens() / 2, |window| window * 2 / 3);
            outcome = Box::pin(fallback.call(&request.newest_turns(room), meter, progress, true)).await;
        }
        match outcome {
            Ok(reply) => Ok(Reply { used_fallback: true, ..reply }),
            Err(ModelError::NoImages) => Err(ModelError::NoImages),
            Err(second) => {
                tracing::warn!(model = self.name, error = %second, "the fallback model failed too");
                Err(error)
            }
        }
    }

    /// Fetches and loads the starter model. Other models need nothing.
    pub async fn prepare(&self) -> Result<()> {
        self.caller.model.prepare().await
    }

    /// Whether [`Profile::prepare`] has nothing to download. It blocks.
    pub fn is_at_hand(&self) -> bool {
        self.caller.model.is_at_hand()
    }

    /// One live call, without retries or the fallback.
    pub async fn check(&self, request: &Request) -> Result<(), ModelError> {
        self.caller.model.complete(request, &mut |_| {}).await.map(drop)
    }
}
