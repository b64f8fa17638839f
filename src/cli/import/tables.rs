//! DeerFlow's settings as tables of ours.

use super::{access::Access, installation::Installation, platforms::Platform};
use crate::i18n::{Lang, t};
use serde_json::Value;
use toml::Table;

const DEFAULT_URL: &str = "http://localhost:8001";
const TOKEN_VARIABLE: &str = "DEER_FLOW_INTERNAL_AUTH_TOKEN";

pub struct Wanted {
    pub path: Vec<&'static str>,
    table: Table,
    /// What the operator should know if the table is added.
    pub remarks: Vec<String>,
}

impl Wanted {
    fn at(path: &[&'static str]) -> Self {
        Self { path: path.to_vec(), table: Table::new(), remarks: Vec::new() }
    }

    fn set(&mut self, key: &str, value: Option<impl Into<toml::Value>>) {
        self.table.extend(value.map(|value| (key.to_owned(), value.into())));
    }

    pub fn is_in(&self, settings: &Table) -> bool {
        self.path.iter().try_fold(settings, |table, key| table.get(*key)?.as_table()).is_some()
    }

    pub fn into_toml(self) -> String {
        let nest = |inner: Table, key: &&str| Table::from_iter([((*key).to_owned(), inner.into())]);
        self.path.iter().rev().fold(self.table, nest).to_string()
    }
}

pub fn wanted(source: &Installation, lang: Lang) -> Vec<Wanted> {
    let channels = Platform::all().filter_map(|platform| channel(source, &platform, lang));
    let mut tables: Vec<_> = [gateway(source, lang)].into_iter().chain(model(source)).chain(channels).collect();
    for wanted in &mut tables {
        let variables = wanted.table.values().filter_map(|value| value.as_str()?.strip_prefix('$'));
        wanted.remarks.extend(variables.map(|name| t!(lang, "import-needs-variable", name = name)));
    }
    if tables.iter().all(|wanted| wanted.path != ["model"]) {
        tables[0].remarks.push(t!(lang, "import-no-model"));
    }
    tables
}

fn gateway(source: &Installation, lang: Lang) -> Wanted {
    let channels = &source.config["channels"];
    let session = &channels["session"];
    let url = source.resolve(&channels["gateway_url"]).or_else(|| source.variable("DEER_FLOW_CHANNELS_GATEWAY_URL"));
    let url = url.or_else(|| source.resolve(&channels["langgraph_url"])).unwrap_or_else(|| DEFAULT_URL.to_owned());
    let token = source
        .internal_token
        .clone()
        .or_else(|| std::env::var_os(TOKEN_VARIABLE).map(|_| format!("${TOKEN_VARIABLE}")));

    let mut wanted = Wanted::at(&["gateway"]);
    wanted.remarks.push(t!(lang, "import-gateway-url", url = url.as_str()));
    wanted.remarks.extend(token.is_none().then(|| t!(lang, "import-no-token")));
    wanted.set("kind", Some("deerflow"));
    wanted.set("url", Some(url));
    wanted.set("token", token);
    wanted.set("assistant", source.resolve(&session["assistant_id"]));
    wanted.set("recursion_limit", source.count(&session["config"]["recursion_limit"]));
    // One `user_id` for all runs would put every chat's files out of its owner's reach.
    let context = session["context"].as_object().into_iter().flatten().filter(|(key, _)| *key != "user_id");
    let context: Table =
        context.filter_map(|(key, value)| Some((key.clone(), toml::Value::try_from(value).ok()?))).collect();
    wanted.set("context", Some(context).filter(|context| !context.is_empty()));
    wanted
}

/// The first model is DeerFlow's default. `None` if it speaks neither of our protocols.
fn model(source: &Installation) -> Option<Wanted> {
    let model = &source.config["models"][0];
    let class = model["use"].as_str()?.to_lowercase();
    let first = |keys: &[&str]| keys.iter().find_map(|key| source.resolve(&model[*key]));
    let url = first(&["base_url", "api_base", "openai_api_base", "anthropic_api_url"]);
    let key = first(&["api_key", "openai_api_key", "anthropic_api_key"]);
    let is = |name: &str| class.contains(name);
    let (provider, url) = match url {
        _ if is("azure") || is("codex") || is("google") || is("bedrock") => return None,
        url if is("anthropic") || is("claude") => ("anthropic", url),
        url if is("ollama") => {
            ("openai", Some(format!("{}/v1", url.as_deref().unwrap_or("http://localhost:11434").trim_end_matches('/'))))
        }
        None if is("deepseek") => ("openai", Some("https://api.deepseek.com/v1".to_owned())),
        None if !is("openai") => return None,
        url => ("openai", url),
    };
    let mut wanted = Wanted::at(&["model"]);
    wanted.set("provider", Some(provider));
    wanted.set("name", Some(first(&["model"])?));
    wanted.set("base_url", url);
    wanted.set("api_key", key);
    wanted.set("context_tokens", source.count(&model["context_window"]));
    Some(wanted)
}

fn channel(source: &Installation, platform: &Platform, lang: Lang) -> Option<Wanted> {
    let name = platform.name;
    let settings: &Value = &source.config["channels"][name];
    // A channel that is switched off still comes along if it has chats: its poller may have been stopped for us.
    let has_chats = source.bindings.keys().any(|key| key.split(':').next() == Some(name));
    let is_wanted = settings["enabled"] == true || has_chats;
    if !is_wanted || platform.missing_key(source).is_some() {
        return None;
    }
    let Access { allow, groups, remarks } = Access::of(source, platform, lang);
    let mut wanted = Wanted { remarks, ..Wanted::at(&["channels", name]) };
    for &(theirs, ours) in platform.deerflow.keys {
        wanted.set(ours, source.resolve(&settings[theirs]));
    }
    wanted.set("allow", Some(Vec::from_iter(allow)));
    wanted.set("groups", Some(Vec::from_iter(groups)));
    for &(theirs, ours) in platform.deerflow.switches {
        wanted.set(ours, settings[theirs].as_bool());
    }
    Some(wanted)
}
