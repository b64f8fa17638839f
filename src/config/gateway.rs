use super::{
    Audience, BaseUrl, Listed, LocalPath, Proxy, Secret, Settings, Span, Text,
    project::{check_name, check_variables},
    table,
};
use crate::chat::{ChannelId, GatewayId};
use anyhow::{Result, ensure};
use serde::Deserialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    num::NonZero,
    path::Path,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, strum::IntoStaticStr)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum GatewayKind {
    Builtin,
    Deerflow,
    Langgraph,
    Acp,
}

table! { GatewaySettings {
    kind: GatewayKind = GatewayKind::Builtin,
    url: Option<BaseUrl> = None,
    token: Option<Secret> = None,
    assistant: Option<Text> = None,
    proxy: Option<Proxy> = None,
    connect_timeout: Span = Span::secs(5),
    request_timeout: Span = Span::secs(10),
    synthesis_timeout: Span = Span::secs(120),
    /// How long to keep checking on a synthesis that timed out.
    follow_up: Span = Span::secs(180),
    /// The longest that a remote run is waited for.
    run_timeout: Span = Span::secs(6 * 3600),
    /// DeerFlow's own ceiling. It spends about ten steps on each tool call.
    recursion_limit: u32 = 1000,
    /// Passed to every run as it is.
    context: serde_json::Map<String, serde_json::Value> = serde_json::Map::new(),
    /// A coding agent's program.
    command: Option<LocalPath> = None,
    args: Vec<Text> = Vec::new(),
    env: BTreeMap<String, Text> = BTreeMap::new(),
    /// Absent: the one in which the agent asks, where that is known.
    mode: Option<Text> = None,
    /// Those of the agent's own slash commands that people may send, without the slash.
    commands: Vec<String> = Vec::new(),
    max_processes: NonZero<u16> = NonZero::<u16>::MIN.saturating_add(3),
    idle_timeout: Span = Span::secs(600),
    /// Who may use it. Absent: everyone who may use the bot, or for a coding agent only admins.
    allow: Option<Vec<Listed>> = None,
    admins_only: bool = false,
}}

impl GatewaySettings {
    pub fn audience(&self) -> Audience<'_> {
        let runs_programs = self.kind == GatewayKind::Acp;
        Audience {
            allow: self.allow.as_deref(),
            admins_only: self.admins_only || runs_programs && self.allow.is_none(),
        }
    }

    pub fn is_builtin(&self) -> bool {
        self.kind == GatewayKind::Builtin
    }
}

/// How the settings file heads a gateway's table.
pub fn gateway_table(id: &GatewayId) -> String {
    if *id == GatewayId::default() { "[gateway]".to_owned() } else { format!("[gateways.{id}]") }
}

impl Settings {
    /// The default comes first.
    pub fn all_gateways(&self) -> impl Iterator<Item = (GatewayId, &GatewaySettings)> {
        let named = self.gateways.iter().map(|(name, gateway)| (GatewayId::new(name), gateway));
        [(GatewayId::default(), &self.gateway)].into_iter().chain(named)
    }

    /// What the API and the audit record call the gateway's usual agent.
    pub fn agent_name(&self, gateway: &GatewayId) -> &str {
        let remote = self.all_gateways().find(|(id, found)| id == gateway && !found.is_builtin());
        remote.and_then(|(_, found)| found.assistant.as_deref()).unwrap_or(&self.agent.name)
    }

    pub fn has_builtin_gateway(&self) -> bool {
        self.all_gateways().any(|(_, gateway)| gateway.is_builtin())
    }

    /// The entries of the `allow` lists of models, gateways and projects that name no channel although there are several.
    pub fn ambiguous_entries(&self) -> Vec<(String, &str)> {
        let is_bare = |entry: &Listed| entry.parts().0.is_none() && entry.0 != "*" && self.channels.iter().count() > 1;
        self.listed_users().filter(|(_, entry)| is_bare(entry)).map(|(table, entry)| (table, &*entry.0)).collect()
    }

    /// The `@name`s that any list has for the people of `channel`, in lower case and without the `@`.
    pub fn listed_names(&self, channel: &ChannelId) -> BTreeSet<String> {
        let Some(own) = self.channels.get(channel) else { return BTreeSet::new() };
        let entries = self.listed_users().map(|(_, entry)| entry).chain(&own.admins).chain(&own.allow);
        entries.filter_map(|entry| entry.on(channel)?.strip_prefix('@')).map(str::to_ascii_lowercase).collect()
    }

    fn listed_users(&self) -> impl Iterator<Item = (String, &Listed)> {
        let default = self.model.iter().map(|model| ("[model]".to_owned(), &model.allow));
        let named = self.models.iter().map(|(name, model)| (format!("[models.{name}]"), &model.allow));
        let gateways = self.all_gateways().map(|(id, gateway)| (gateway_table(&id), &gateway.allow));
        let lists = default.chain(named).chain(gateways);
        let projects = self.projects.iter().map(|(name, project)| (format!("[projects.{name}]"), &project.allow));
        let lists = lists.filter_map(|(table, list)| Some((table, list.as_ref()?))).chain(projects);
        lists.flat_map(|(table, list)| list.iter().map(move |entry| (table.clone(), entry)))
    }

    pub(super) fn check_gateways(&self) -> Result<()> {
        for name in self.gateways.keys() {
            ensure!(*name != *GatewayId::default(), "rename [gateways.{name}]: that name is taken by [gateway]");
            check_name("gateways", name)?;
        }
        for (id, gateway) in self.all_gateways() {
            let table = gateway_table(&id);
            if gateway.kind == GatewayKind::Acp {
                ensure!(gateway.command.is_some(), "{table} has no command; add one, such as command = \"codex-acp\"");
                // It would be looked for in the folder that the agent writes to.
                let is_relative = |LocalPath(path): &LocalPath| path.contains('/') && Path::new(path).is_relative();
                ensure!(!gateway.command.as_ref().is_some_and(is_relative), "{table} command needs its whole path");
                ensure!(gateway.url.is_none(), "{table} has a url, but a coding agent is a program; remove it");
                let slashed = gateway.commands.iter().find(|name| name.starts_with('/'));
                ensure!(slashed.is_none(), "{table} commands takes names without their slash");
                check_variables(&table, &gateway.env)?;
                continue;
            }
            ensure!(gateway.command.is_none(), "{table} has a command; give it kind = \"acp\"");
            ensure!(gateway.is_builtin() || gateway.url.is_some(), "{table} has no url; add url = \"http://…\"");
            ensure!(
                !gateway.is_builtin() || gateway.url.is_none(),
                "{table} has a url but no kind; add kind = \"deerflow\" or \"langgraph\""
            );
        }
        Ok(())
    }
}
