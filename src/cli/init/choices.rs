//! A channel and a model: their presets, their tables in the settings, and their live checks.

use crate::{
    cli::{doctor, output::say},
    config::Settings,
    i18n::{Lang, t},
    model::Models,
};
use anyhow::{Context, Result, anyhow, ensure};
use clap::ValueEnum;
use toml::Value;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Platform {
    Telegram,
    Discord,
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Preset {
    Openai,
    Anthropic,
    Deepseek,
    Qwen,
    Openrouter,
    Ollama,
    Custom,
    #[cfg_attr(not(feature = "starter"), value(skip))]
    Starter,
}

#[derive(Default)]
pub struct Facts {
    pub label: String,
    /// Absent where the provider's own default holds.
    pub base_url: Option<&'static str>,
    pub model: Option<&'static str>,
    /// Where its key is usually kept. Absent if it may need none.
    pub variable: Option<&'static str>,
}

impl Preset {
    pub fn facts(self, lang: Lang) -> Facts {
        let (label, base_url, model, variable) = match self {
            Self::Openai => ("OpenAI", None, "gpt-5-mini", Some("OPENAI_API_KEY")),
            Self::Anthropic => ("Anthropic", None, "claude-sonnet-4-5", Some("ANTHROPIC_API_KEY")),
            Self::Deepseek => {
                ("DeepSeek", Some("https://api.deepseek.com/v1"), "deepseek-chat", Some("DEEPSEEK_API_KEY"))
            }
            Self::Qwen => (
                "Qwen",
                Some("https://dashscope.aliyuncs.com/compatible-mode/v1"),
                "qwen-plus",
                Some("DASHSCOPE_API_KEY"),
            ),
            Self::Openrouter => {
                ("OpenRouter", Some("https://openrouter.ai/api/v1"), "openrouter/auto", Some("OPENROUTER_API_KEY"))
            }
            Self::Ollama => ("Ollama", Some("http://127.0.0.1:11434/v1"), "qwen3", None),
            Self::Custom => return Facts { label: t!(lang, "cli-init-custom"), ..Facts::default() },
            Self::Starter => return Facts { label: t!(lang, "cli-init-starter"), ..Facts::default() },
        };
        Facts { label: label.to_owned(), base_url, model: Some(model), variable }
    }
}

pub struct ChannelChoice {
    pub platform: Platform,
    pub token: Option<String>,
    pub admins: Vec<String>,
    pub api_url: Option<String>,
    pub proxy: Option<String>,
}

impl Platform {
    fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub fn variable(self) -> String {
        format!("{}_BOT_TOKEN", self.name().to_uppercase())
    }
}

impl ChannelChoice {
    /// Gives the table, if it works.
    pub async fn check(&self, is_live: bool, lang: Lang) -> Result<String> {
        let (name, variable) = (self.platform.name(), self.platform.variable());
        let token = self.token.clone().or_else(|| reference(&variable));
        let token = token.with_context(|| t!(lang, "cli-init-no-token", variable = variable.as_str()))?;
        let keys = [("token", Some(&*token)), ("api_url", self.api_url.as_deref()), ("proxy", self.proxy.as_deref())];
        let admins = Value::from(self.admins.clone());
        let table = format!("{}admins = {admins}\nallow = {admins}\n", table(&format!("channels.{name}"), &keys));
        let settings = read(&table)?;
        for (id, channel) in settings.channels.iter().filter(|(id, _)| is_live && **id == *name) {
            let found = doctor::inspect(&id, channel, lang).await?;
            say(&t!(lang, "cli-init-bot-found", bot = found.bot_name));
            found.warnings.iter().for_each(|warning| say(warning));
        }
        Ok(table)
    }
}

pub struct ModelChoice {
    pub preset: Preset,
    pub name: Option<String>,
    pub base_url: Option<String>,
    pub api_key: Option<String>,
}

impl ModelChoice {
    /// Gives the table, if it works.
    pub async fn check(&self, is_live: bool, lang: Lang) -> Result<String> {
        let facts = self.preset.facts(lang);
        let (base_url, name) = (self.base_url.as_deref().or(facts.base_url), self.name.as_deref().or(facts.model));
        ensure!(self.preset != Preset::Custom || base_url.and(name).is_some(), t!(lang, "cli-init-custom-needs"));
        // A key from the environment goes only to the provider that it was made for.
        let api_key = match facts.variable.filter(|_| self.api_key.is_none() && self.base_url.is_none()) {
            Some(variable) => {
                Some(reference(variable).with_context(|| t!(lang, "cli-init-no-key", variable = variable))?)
            }
            None => self.api_key.clone(),
        };
        let provider = match self.preset {
            Preset::Anthropic => "anthropic",
            Preset::Starter => "starter",
            _ => "openai",
        };
        let keys =
            [("provider", Some(provider)), ("base_url", base_url), ("name", name), ("api_key", api_key.as_deref())];
        let table = table("model", &keys);
        let models = Models::new(&read(&table)?)?;
        if let Some(model) = models.get(None).filter(|model| is_live && !model.is_starter()) {
            say(&doctor::try_model(model, lang).await?);
        }
        Ok(table)
    }
}

/// `$NAME`, if that variable is set: the secret then stays out of the file.
pub fn reference(variable: &str) -> Option<String> {
    std::env::var(variable).is_ok_and(|value| !value.trim().is_empty()).then(|| format!("${variable}"))
}

fn table(name: &str, keys: &[(&str, Option<&str>)]) -> String {
    let lines = keys.iter().filter_map(|(key, value)| Some(format!("{key} = {}\n", Value::from((*value)?.trim()))));
    format!("[{name}]\n{}", lines.collect::<String>())
}

/// Reads a table as the settings file will be read. Its user has seen no lines, so an error names the key.
fn read(table: &str) -> Result<Settings> {
    Settings::parse(table).map_err(|error| {
        let text = error.to_string();
        let by_key = text.strip_prefix("line ").and_then(|rest| rest.split_once(':')).and_then(|(line, problem)| {
            let key = table.lines().nth(line.parse::<usize>().ok()?.checked_sub(1)?)?.split(' ').next()?;
            Some(anyhow!("{key}:{problem}"))
        });
        by_key.unwrap_or(error)
    })
}
