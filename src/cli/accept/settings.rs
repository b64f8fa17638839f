//! The settings that a plan runs under: the operator's, without anything that leads to real chats or data.

use crate::{
    config::{Home, ModelSettings, Provider, Settings},
    i18n::{Lang, t},
};
use anyhow::{Context, Result, ensure};
use toml::{Table, Value};

const WITHHELD: [&str; 3] = ["channels", "storage", "server"];

pub struct Base {
    table: Table,
    /// Where the default model is, for a plan's variants of it.
    connection: Table,
}

impl Base {
    pub fn load(home: &Home) -> Result<Self> {
        let mut table: Table = home.read_settings()?.parse().unwrap_or_default();
        let is_toml = !table.is_empty();
        table.retain(|key, _| !WITHHELD.contains(&key));
        // A bot's token need not be set here. Any other mistake is reported with its line in the real file.
        let settings = match Settings::parse(&table.to_string()) {
            Ok(settings) if is_toml => settings,
            Err(error) if Settings::load(home).is_ok() => return Err(error),
            _ => Settings::load(home)?,
        };
        Ok(Self { table, connection: connection(settings.model.as_ref()) })
    }

    pub fn for_plan(&self, overrides: &Table, lang: Lang) -> Result<Table> {
        for key in WITHHELD {
            ensure!(!overrides.contains_key(key), t!(lang, "accept-withheld", table = key));
        }
        let mut table = self.table.clone();
        for (name, model) in overrides.get("models").and_then(Value::as_table).into_iter().flatten() {
            let is_new = table.get("models").and_then(|models| models.get(name)).is_none();
            if is_new && model.get("provider").is_none() && model.get("base_url").is_none() {
                let variant = Table::from_iter([(name.clone(), self.connection.clone().into())]);
                merge(&mut table, Table::from_iter([("models".to_owned(), variant.into())]));
            }
        }
        merge(&mut table, overrides.clone());
        Settings::parse(&table.to_string()).context("[settings]")?;
        Ok(table)
    }
}

fn connection(model: Option<&ModelSettings>) -> Table {
    let starter = ModelSettings { provider: Provider::Starter, ..ModelSettings::default() };
    let model = model.unwrap_or(&starter);
    let keys = [
        ("provider", Some(model.provider.facts().id)),
        ("name", model.name.as_deref()),
        ("base_url", model.base_url.as_deref()),
        ("api_key", model.api_key.as_ref().map(|key| key.expose())),
        ("proxy", model.proxy.as_ref().map(|proxy| proxy.0.as_str())),
    ];
    let mut table: Table = keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?.into()))).collect();
    let headers = model
        .headers
        .map()
        .iter()
        .map(|(name, value)| (name.to_string(), String::from_utf8_lossy(value.as_bytes()).as_ref().into()));
    table.insert("headers".to_owned(), Value::Table(headers.collect()));
    table.extend(Value::try_from(&model.extra_body).map(|fields| ("extra_body".to_owned(), fields)));
    table
}

/// Tables are merged key by key; any other value is replaced.
pub fn merge(base: &mut Table, layer: Table) {
    for (key, value) in layer {
        match (base.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (_, value) => drop(base.insert(key, value)),
        }
    }
}
