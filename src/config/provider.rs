//! What is known of each provider beforehand. All else is learned from its refusals, in `model::remote`.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provider {
    Openai,
    Azure,
    Anthropic,
    Gemini,
    Deepseek,
    Qwen,
    Kimi,
    Openrouter,
    Ollama,
    Starter,
}

#[derive(Clone, Copy, Default)]
pub struct ProviderFacts {
    /// As the settings write it.
    pub id: &'static str,
    pub label: &'static str,
    pub base_url: Option<&'static str>,
    /// Tried first. Once it is retired, another is chosen from those that are served.
    pub model: Option<&'static str>,
    pub key_variable: Option<&'static str>,
    /// Where the key in `key_variable` is meant to go, if not to `base_url`.
    pub url_variable: Option<&'static str>,
    /// How its keys begin, and no other provider's.
    pub key_prefixes: &'static [&'static str],
    pub max_tools: Option<usize>,
}

/// The speech models that are tried in turn. Many compatible servers know only the older name.
pub const TRANSCRIPTION_MODELS: [&str; 2] = ["gpt-transcribe", "whisper-1"];
/// What the starter's default model takes to download.
pub const STARTER_GIGABYTES: f64 = 6.2;

impl Provider {
    pub const ALL: [Self; 10] = {
        use Provider::*;
        [Openai, Azure, Anthropic, Gemini, Deepseek, Qwen, Kimi, Openrouter, Ollama, Starter]
    };

    pub fn facts(self) -> ProviderFacts {
        let hosted = |id, label, base_url, model, key_variable| ProviderFacts {
            id,
            label,
            base_url: Some(base_url),
            model: Some(model),
            key_variable: Some(key_variable),
            ..ProviderFacts::default()
        };
        match self {
            Self::Openai => ProviderFacts {
                url_variable: Some("OPENAI_BASE_URL"),
                key_prefixes: &["sk-proj-", "sk-svcacct-"],
                ..hosted("openai", "OpenAI", "https://api.openai.com/v1", "gpt-5.4-mini", "OPENAI_API_KEY")
            },
            Self::Azure => ProviderFacts {
                id: "azure",
                label: "Azure OpenAI",
                key_variable: Some("AZURE_OPENAI_API_KEY"),
                url_variable: Some("AZURE_OPENAI_ENDPOINT"),
                max_tools: Some(128),
                ..ProviderFacts::default()
            },
            Self::Anthropic => ProviderFacts {
                url_variable: Some("ANTHROPIC_BASE_URL"),
                key_prefixes: &["sk-ant-"],
                ..hosted(
                    "anthropic",
                    "Anthropic",
                    "https://api.anthropic.com",
                    "claude-sonnet-5-6",
                    "ANTHROPIC_API_KEY",
                )
            },
            Self::Gemini => {
                let url = "https://generativelanguage.googleapis.com/v1beta/openai";
                ProviderFacts {
                    key_prefixes: &["AIza"],
                    max_tools: Some(512),
                    ..hosted("gemini", "Gemini", url, "gemini-3.8-flash", "GEMINI_API_KEY")
                }
            }
            Self::Deepseek => ProviderFacts {
                max_tools: Some(128),
                ..hosted("deepseek", "DeepSeek", "https://api.deepseek.com/v1", "deepseek-flash", "DEEPSEEK_API_KEY")
            },
            Self::Qwen => {
                let url = "https://dashscope.aliyuncs.com/compatible-mode/v1";
                hosted("qwen", "Qwen", url, "qwen-plus", "DASHSCOPE_API_KEY")
            }
            Self::Kimi => ProviderFacts {
                max_tools: Some(128),
                ..hosted("kimi", "Kimi", "https://api.moonshot.cn/v1", "kimi-k2.6", "MOONSHOT_API_KEY")
            },
            Self::Openrouter => {
                let url = "https://openrouter.ai/api/v1";
                ProviderFacts {
                    key_prefixes: &["sk-or-"],
                    ..hosted("openrouter", "OpenRouter", url, "openrouter/auto", "OPENROUTER_API_KEY")
                }
            }
            Self::Ollama => ProviderFacts {
                id: "ollama",
                label: "Ollama",
                base_url: Some("http://127.0.0.1:11434/v1"),
                model: Some("qwen3"),
                ..ProviderFacts::default()
            },
            Self::Starter => ProviderFacts {
                id: "starter",
                label: "SmolLM3",
                model: Some("HuggingFaceTB/SmolLM3-3B"),
                ..ProviderFacts::default()
            },
        }
    }

    /// `None` unless the key's form leaves no doubt: a key must not be tried on a provider that it is not for.
    pub fn of_key(key: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|provider| provider.facts().key_prefixes.iter().any(|start| key.starts_with(start)))
    }
}
