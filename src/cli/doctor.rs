//! `goalpost doctor`

use super::{
    exit_code,
    output::{explain, one_line, say},
};
use crate::{
    acp,
    agent::{self, SkillFault, ToolInspection},
    app,
    channel::{self, Inspection},
    chat::ChannelId,
    config::{
        ChannelSettings, GatewayKind, GatewaySettings, Home, Proxy, STARTER_GIGABYTES, Sandbox, Settings, gateway_table,
    },
    gateway::remote,
    i18n::{Lang, t},
    model::{Models, Profile, ToolSpec, Transcriber},
    store::Store,
};
use anyhow::{Error, Result, anyhow};
use std::{path::Path, process::ExitCode, sync::Arc, time::Duration};
use tokio::time::timeout;

const PATIENCE: Duration = Duration::from_secs(90);

struct Doctor {
    lang: Lang,
    failures: usize,
}

pub async fn run(home: &Home, lang: Lang) -> ExitCode {
    let mut doctor = Doctor { lang, failures: 0 };
    if let Some(settings) = doctor.settings(home) {
        doctor.database(home, &settings).await;
        doctor.server(home, &settings).await;
        doctor.channels(&settings).await;
        let tools = doctor.tools(&settings).await;
        doctor.servers(&settings, &tools).await;
        doctor.sandbox(&settings).await;
        doctor.folders(home, &settings);
        doctor.skills(home, &settings);
    }
    say(&t!(lang, "cli-doctor-summary", failures = doctor.failures));
    exit_code(doctor.failures == 0)
}

impl Doctor {
    fn settings(&mut self, home: &Home) -> Option<Settings> {
        let (subject, path) = (t!(self.lang, "cli-doctor-settings"), home.settings_file());
        let settings = app::load_settings(home).map_err(|error| self.report(&subject, Err(error))).ok()?;
        let file = path.display().to_string();
        let found =
            if path.exists() { file.clone() } else { t!(self.lang, "cli-doctor-no-file", file = file.as_str()) };
        self.report(&subject, app::check(&settings).map(|()| found));
        #[cfg(unix)]
        if path.metadata().is_ok_and(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o077 != 0) {
            self.warn(&subject, &t!(self.lang, "cli-doctor-not-private", file = file));
        }
        Some(settings)
    }

    async fn database(&mut self, home: &Home, settings: &Settings) {
        let subject = t!(self.lang, "cli-doctor-database");
        let parked = async {
            // Making the database here would hide from later commands that this is the wrong home.
            if settings.storage.url.is_none() && !home.database_file().exists() {
                return Ok(tempfile::tempfile_in(home.file("")).map(|_| 0)?);
            }
            let store = Store::open(home, settings).await?;
            let counts = store.outbox_counts().await;
            store.close().await;
            anyhow::Ok(counts?.parked)
        };
        let opened = parked.await;
        let parked = opened.as_ref().copied().unwrap_or(0);
        let sqlite = format!("SQLite, {}", home.database_file().display());
        self.report(
            &subject,
            opened.map(|_| if settings.storage.url.is_some() { "PostgreSQL".to_owned() } else { sqlite }),
        );
        if parked > 0 {
            self.warn(&subject, &t!(self.lang, "cli-doctor-parked", parked = parked));
        }
        if let Some(url) = &settings.storage.nats_url {
            self.reach("NATS", url.expose(), "[storage] nats_url").await;
        }
    }

    async fn server(&mut self, home: &Home, settings: &Settings) {
        let (lang, listen) = (self.lang, settings.server.listen.0);
        let state = match app::find_server(home) {
            Some(address) => Ok(t!(lang, "cli-doctor-running", address = address.to_string())),
            None => app::bind(listen).await.map(|_| t!(lang, "cli-doctor-port-free", address = listen.to_string())),
        };
        self.report(&t!(lang, "cli-doctor-server"), state);
    }

    async fn channels(&mut self, settings: &Settings) {
        for (id, channel) in settings.channels.iter() {
            self.proxy(channel.proxy.as_ref(), &format!("[channels.{id}] proxy")).await;
            let inspection = inspect(&id, channel, self.lang).await;
            let warnings = inspection.as_ref().map(|found| found.warnings.clone()).unwrap_or_default();
            self.report(&id, inspection.map(|found| found.bot_name));
            warnings.iter().for_each(|warning| self.warn(&id, warning));
        }
        for (table, entry) in settings.ambiguous_entries() {
            self.warn(&table, &t!(self.lang, "cli-doctor-bare-entry", entry = entry));
        }
    }

    /// Gives the tools that a turn would offer.
    async fn tools(&mut self, settings: &Settings) -> Arc<[ToolSpec]> {
        if !settings.has_builtin_gateway() {
            return Arc::default();
        }
        // Wrong settings have been reported already.
        let Ok(ToolInspection { specs, servers, search }) = agent::inspect_tools(settings).await else {
            return Arc::default();
        };
        let lang = self.lang;
        for (name, tools) in servers {
            self.report(&format!("MCP {name}"), tools.map(|tools| t!(lang, "cli-doctor-tools", tools = tools)));
        }
        if let Some(outcome) = search {
            self.report(&t!(lang, "cli-doctor-search"), outcome.map(|()| t!(lang, "cli-doctor-searches")));
        }
        if specs.iter().any(|spec| spec.name == "fetch_url")
            && let Some(name) = agent::name_behind_fake_ip(settings).await
        {
            self.warn("fetch_url", &t!(lang, "cli-doctor-fake-ip", name = name));
        }
        specs
    }

    async fn servers(&mut self, settings: &Settings, tools: &Arc<[ToolSpec]>) {
        let (lang, model) = (self.lang, t!(self.lang, "cli-doctor-model"));
        match Models::new(settings) {
            Ok(models) => {
                for profile in models.all() {
                    let subject = format!("{model} {}", profile.name);
                    if !profile.is_at_hand() {
                        self.warn(&subject, &t!(lang, "cli-doctor-not-fetched", gigabytes = STARTER_GIGABYTES));
                    } else {
                        self.proxy(profile.settings.proxy.as_ref(), &format!("proxy ({})", profile.name)).await;
                        self.report(&subject, try_model(profile, tools, lang).await);
                        model_warnings(profile, tools, lang).iter().for_each(|warning| self.warn(&subject, warning));
                    }
                }
            }
            Err(error) => self.report(&model, Err(error)),
        }
        if let Some(transcription) = &settings.transcription {
            self.proxy(transcription.proxy.as_ref(), "[transcription] proxy").await;
            let heard = async { in_time(Transcriber::new(transcription)?.check(), lang).await }.await;
            self.report(
                &t!(lang, "cli-doctor-transcription"),
                heard.map(|model| t!(lang, "cli-model-answers", model = model)),
            );
        }
        for (id, gateway) in settings.all_gateways().filter(|(_, gateway)| !gateway.is_builtin()) {
            let (table, word) = (gateway_table(&id), t!(lang, "cli-doctor-gateway"));
            self.proxy(gateway.proxy.as_ref(), &format!("{table} proxy")).await;
            let subject = if id == Default::default() { word } else { format!("{word} {id}") };
            if gateway.kind != GatewayKind::Acp {
                self.report(&subject, remote::probe(gateway, &table).await);
                continue;
            }
            let tried = try_agent(gateway, lang).await;
            let may_not_ask = matches!(tried, Ok((_, false)));
            self.report(&subject, tried.map(|(text, _)| text));
            if may_not_ask {
                self.warn(&subject, &t!(lang, "cli-doctor-agent-unasking", table = table));
            }
        }
    }

    async fn sandbox(&mut self, settings: &Settings) {
        if settings.tools.shell && settings.tools.sandbox == Sandbox::Bubblewrap {
            self.report("shell", try_sandbox(self.lang).await);
        }
    }

    fn folders(&mut self, home: &Home, settings: &Settings) {
        let lang = self.lang;
        if let Err(error) = settings.check_folders(home) {
            self.report(&t!(lang, "cli-doctor-settings"), Err(error));
        }
        for (name, project) in &settings.projects {
            let table = format!("[projects.{name}]");
            self.report(&table, try_folder(&project.path.real, lang));
            if settings.all_gateways().all(|(_, gateway)| gateway.url.is_some()) {
                self.warn(&table, &t!(lang, "project-remote"));
            }
        }
        for (table, shell) in settings.shell_tables() {
            let is_set =
                shell.network.is_some() || shell.timeout.is_some() || shell.read_only.len() + shell.env.len() > 0;
            if is_set && !settings.tools.shell {
                self.warn(&table, &t!(lang, "cli-doctor-shell-off"));
            }
            for missing in shell.read_only.iter().filter(|path| !path.real.exists()) {
                self.warn(&table, &t!(lang, "cli-doctor-not-there", path = missing.written.display().to_string()));
            }
        }
    }

    fn skills(&mut self, home: &Home, settings: &Settings) {
        if !settings.has_builtin_gateway() {
            return;
        }
        let (lang, mut names) = (self.lang, Vec::new());
        for (folder, skill) in agent::inspect_skills(home, settings) {
            let folder = folder.display().to_string();
            match skill {
                Ok(name) => names.push(name),
                Err(fault @ (SkillFault::NoFile | SkillFault::NameTaken(_))) => {
                    self.warn(&folder, &skill_advice(fault, lang))
                }
                Err(fault) => self.report(&folder, Err(Error::msg(skill_advice(fault, lang)))),
            }
        }
        if !names.is_empty() {
            self.report(&t!(lang, "skill-doctor"), Ok(names.join(", ")));
        }
    }

    async fn proxy(&mut self, proxy: Option<&Proxy>, setting: &str) {
        if let Some(Proxy(url)) = proxy {
            self.reach(setting, url, setting).await;
        }
    }

    async fn reach(&mut self, subject: &str, url: &str, setting: &str) {
        let outcome = app::reach(url, setting, self.lang).await;
        self.report(subject, outcome.map(|()| t!(self.lang, "cli-doctor-reachable")).map_err(Error::msg));
    }

    fn report(&mut self, subject: &str, outcome: Result<String>) {
        self.failures += usize::from(outcome.is_err());
        say(&match outcome {
            Ok(found) => t!(self.lang, "cli-doctor-ok", subject = subject, text = one_line(&found)),
            Err(error) => t!(self.lang, "cli-doctor-failed", subject = subject, text = explain(&error)),
        });
    }

    fn warn(&self, subject: &str, advice: &str) {
        say(&t!(self.lang, "cli-doctor-warning", subject = subject, text = one_line(advice)));
    }
}

fn skill_advice(fault: SkillFault, lang: Lang) -> String {
    match fault {
        SkillFault::NoFile => t!(lang, "skill-doctor-no-file"),
        SkillFault::NoHeader => t!(lang, "skill-doctor-no-header"),
        SkillFault::NoDescription => t!(lang, "skill-doctor-no-description"),
        SkillFault::BadYaml(cause) => t!(lang, "skill-doctor-bad-yaml", cause = cause),
        SkillFault::Unreadable(cause) => t!(lang, "skill-doctor-unreadable", cause = cause),
        SkillFault::NameTaken(name) => t!(lang, "skill-doctor-name-taken", name = name),
        SkillFault::TooMany(count) => t!(lang, "skill-doctor-too-many", count = count),
    }
}

pub async fn inspect(id: &ChannelId, settings: &ChannelSettings, lang: Lang) -> Result<Inspection> {
    let channel = channel::open(id, settings, lang)?;
    in_time(channel.inspect(), lang).await
}

pub async fn try_model(model: &Profile, tools: &Arc<[ToolSpec]>, lang: Lang) -> Result<String> {
    let request = agent::trial_request(tools.clone());
    if model.is_starter() {
        // It cannot be out of reach, only slow.
        model.check(&request).await?;
    } else {
        in_time(model.check(&request), lang).await?;
    }
    Ok(t!(lang, "cli-model-answers", model = model.model_name()))
}

/// Also gives whether the agent is known to ask before it acts.
pub async fn try_agent(settings: &GatewaySettings, lang: Lang) -> Result<(String, bool)> {
    let found = in_time(acp::probe(settings), lang).await?;
    Ok((t!(lang, "cli-doctor-agent-answers", name = found.name), found.is_asking))
}

pub async fn try_sandbox(lang: Lang) -> Result<String> {
    let trial = ["--unshare-all", "--ro-bind", "/", "/", "true"];
    let cause = match tokio::process::Command::new("bwrap").args(trial).output().await {
        Ok(output) if output.status.success() => return Ok("bubblewrap".to_owned()),
        Ok(output) => String::from_utf8_lossy(&output.stderr).into_owned(),
        Err(error) => error.to_string(),
    };
    Err(anyhow!(t!(lang, "cli-doctor-no-sandbox", cause = cause)))
}

/// Gives a project's folder as it is shown, if it can be read.
pub fn try_folder(folder: &Path, lang: Lang) -> Result<String> {
    let path = folder.display().to_string();
    match agent::Root::open(folder).and_then(|root| root.list("")) {
        Ok(_) => Ok(path),
        Err(error) => Err(anyhow!(t!(lang, "cli-doctor-no-folder", path = path, cause = format!("{error:#}")))),
    }
}

/// What a trial has shown to hold a model back.
pub fn model_warnings(model: &Profile, tools: &[ToolSpec], lang: Lang) -> Vec<String> {
    let left_out = Some(model.left_out(tools).join(", ")).filter(|names| !names.is_empty());
    let window =
        model.small_ollama_window().map(|tokens| t!(lang, "cli-model-small-window", tokens = tokens.to_string()));
    left_out.map(|tools| t!(lang, "cli-model-tools-left-out", tools = tools)).into_iter().chain(window).collect()
}

pub async fn in_time<T>(check: impl Future<Output = Result<T, impl Into<Error>>>, lang: Lang) -> Result<T> {
    let late = |_| anyhow!(t!(lang, "cli-no-answer", seconds = PATIENCE.as_secs()));
    timeout(PATIENCE, check).await.map_err(late)?.map_err(Into::into)
}
