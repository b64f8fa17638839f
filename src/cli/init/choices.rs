//! A channel and a model: their presets, their tables in the settings, and their live checks.

use crate::{
    agent, app,
    channel::{Credential, KINDS, Kind},
    cli::{doctor, output::say},
    config::{Listed, Provider, ProviderFacts, Proxy, STARTER_GIGABYTES, Settings},
    i18n::{Lang, t},
    model::Models,
};
use anyhow::{Context, Error, Result, anyhow, ensure};
use clap::{ValueEnum, builder::PossibleValue};
use std::sync::LazyLock;
use toml::Value;

/// A kind of channel, or none.
#[derive(Clone, Copy, PartialEq)]
pub struct Platform(pub Option<&'static Kind>);

impl ValueEnum for Platform {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Platform>> =
            LazyLock::new(|| KINDS.iter().copied().map(Some).chain([None]).map(Platform).collect());
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(self.0.map_or("none", |kind| kind.name)))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Preset {
    Known(Provider),
    /// Any other server that speaks OpenAI's protocol.
    Custom,
}

impl ValueEnum for Preset {
    fn value_variants<'a>() -> &'a [Self] {
        static ALL: LazyLock<Vec<Preset>> = LazyLock::new(|| {
            let served = Provider::ALL.into_iter().filter(|provider| *provider != Provider::Starter).map(Preset::Known);
            let starter = cfg!(feature = "starter").then_some(Preset::Known(Provider::Starter));
            served.chain([Preset::Custom]).chain(starter).collect()
        });
        &ALL
    }

    fn to_possible_value(&self) -> Option<PossibleValue> {
        Some(PossibleValue::new(if *self == Self::Custom { "custom" } else { self.facts().id }))
    }
}

impl Preset {
    pub fn facts(self) -> ProviderFacts {
        match self {
            Self::Known(provider) => provider.facts(),
            Self::Custom => ProviderFacts { id: Provider::Openai.facts().id, ..ProviderFacts::default() },
        }
    }

    pub fn label(self, lang: Lang) -> String {
        match self {
            Self::Custom => t!(lang, "cli-init-custom"),
            Self::Known(Provider::Starter) => t!(lang, "cli-init-starter", gigabytes = STARTER_GIGABYTES),
            Self::Known(provider) => provider.facts().label.to_owned(),
        }
    }
}

pub struct ChannelChoice {
    pub kind: &'static Kind,
    /// In the kind's order. One that is not given is read from its variable.
    pub credentials: Vec<Option<String>>,
    pub admins: Vec<String>,
    pub api_url: Option<String>,
    pub proxy: Option<String>,
}

impl ChannelChoice {
    /// Gives the table, if it works.
    pub async fn check(&self, is_live: bool, lang: Lang) -> Result<String> {
        let name = self.kind.name;
        let mut credentials = Vec::new();
        for (index, &Credential { key, variable, .. }) in self.kind.credentials.iter().enumerate() {
            let value = self.credentials.get(index).cloned().flatten().or_else(|| reference(variable));
            credentials
                .push((key, value.with_context(|| t!(lang, "cli-init-no-token", key = key, variable = variable))?));
        }
        let mut keys: Vec<_> = credentials.iter().map(|(key, value)| (*key, Some(value.as_str()))).collect();
        keys.extend([("api_url", self.api_url.as_deref()), ("proxy", self.proxy.as_deref())]);
        let admins = Value::from(self.admins.clone());
        let table = format!("{}admins = {admins}\nallow = {admins}\n", table(&format!("channels.{name}"), &keys));
        let settings = read(&table)?;
        for (id, channel) in settings.channels.iter().filter(|(id, _)| is_live && **id == *name) {
            reach(channel.proxy.as_ref(), lang).await?;
            let found = doctor::inspect(&id, channel, lang).await?;
            say(&t!(lang, "cli-init-bot-found", bot = found.bot_name));
            found.warnings.iter().for_each(|warning| say(warning));
        }
        Ok(table)
    }
}

/// A channel's table, with the groups in which every member may use the bot.
pub fn with_groups(kind: &Kind, table: &str, groups: &[String], lang: Lang) -> Result<String> {
    if groups.is_empty() {
        return Ok(table.to_owned());
    }
    let table = format!("{table}groups = {}\n", Value::from(groups.to_vec()));
    let settings = read(&table)?;
    // A name or a link would be taken, and then fit no group.
    let own = settings.channels.iter().filter(|(id, _)| **id == *kind.name);
    for Listed(id) in own.flat_map(|(_, channel)| &channel.groups) {
        ensure!(
            id == "*" || (kind.is_group_id)(id),
            t!(lang, "cli-init-not-a-group", id = id.as_str(), platform = kind.label, example = kind.group_example)
        );
    }
    Ok(table)
}

pub struct ModelChoice {
    pub preset: Preset,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
    pub proxy: Option<String>,
}

impl ModelChoice {
    /// Gives the table, if it works.
    pub async fn check(&self, is_live: bool, lang: Lang) -> Result<String> {
        let mut table = self.table(self.name.as_deref(), lang)?;
        if self.preset == Preset::Custom && self.name.is_none() {
            let best = if is_live { self.served(lang).await?.into_iter().next() } else { None };
            table = self.table(Some(&best.with_context(|| t!(lang, "cli-init-custom-needs"))?), lang)?;
        }
        let settings = read(&table)?;
        if is_live {
            reach(settings.model.as_ref().and_then(|model| model.proxy.as_ref()), lang).await?;
        }
        if let Some(model) = Models::new(&settings)?.get(None).filter(|model| is_live && !model.is_starter()) {
            let tools = agent::inspect_tools(&settings).await?.specs;
            say(&doctor::try_model(model, &tools, lang).await?);
            doctor::model_warnings(model, &tools, lang).iter().for_each(|warning| say(warning));
        }
        Ok(table)
    }

    /// The chat models that the provider serves, the best default first.
    pub async fn served(&self, lang: Lang) -> Result<Vec<String>> {
        let models = Models::new(&read(&self.table(Some("any"), lang)?)?)?;
        let Some(model) = models.get(None) else { return Ok(Vec::new()) };
        doctor::in_time(model.served(), lang).await
    }

    /// Without a name, the settings follow the provider when it retires its default.
    fn table(&self, name: Option<&str>, lang: Lang) -> Result<String> {
        let (facts, base_url) = (self.preset.facts(), self.base_url.as_deref());
        ensure!(self.preset != Preset::Custom || base_url.is_some(), t!(lang, "cli-init-custom-needs"));
        // A key from the environment goes only to the provider that it was made for.
        let is_own_server = base_url.is_none() || self.preset == Preset::Known(Provider::Azure);
        let api_key = match facts.key_variable.filter(|_| self.api_key.is_none() && is_own_server) {
            Some(variable) => {
                Some(reference(variable).with_context(|| t!(lang, "cli-init-no-key", variable = variable))?)
            }
            None => self.api_key.clone(),
        };
        let keys = [
            ("provider", Some(facts.id)),
            ("base_url", base_url),
            ("name", name),
            ("api_key", api_key.as_deref()),
            ("proxy", self.proxy.as_deref()),
        ];
        Ok(table("model", &keys))
    }
}

/// `$NAME`, if that variable is set: the secret then stays out of the file.
pub fn reference(variable: &str) -> Option<String> {
    std::env::var(variable).is_ok_and(|value| !value.trim().is_empty()).then(|| format!("${variable}"))
}

/// Tried by itself, so that the server behind it is not blamed.
pub async fn reach(proxy: Option<&Proxy>, lang: Lang) -> Result<()> {
    let Some(Proxy(url)) = proxy else { return Ok(()) };
    app::reach(url, "proxy", lang).await.map_err(Error::msg)
}

pub fn table(name: &str, keys: &[(&str, Option<&str>)]) -> String {
    let lines = keys.iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", Value::from((*value)?.trim()))));
    format!("[{name}]\n{}", lines.collect::<String>())
}

/// Reads a table as the settings file will be read. Its user has seen no lines, so an error names the key.
pub fn read(table: &str) -> Result<Settings> {
    Settings::parse(table).and_then(app::with_channels).map_err(|error| {
        let text = error.to_string();
        let by_key = text.strip_prefix("line ").and_then(|rest| rest.split_once(':')).and_then(|(line, problem)| {
            let key = table.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)?.split(' ').next()?;
            Some(anyhow!("{key}:{problem}"))
        });
        by_key.unwrap_or(error)
    })
}
