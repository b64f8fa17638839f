//! One plan's own servers, in a home and a schema that are thrown away afterwards.

use super::settings::merge;
use crate::{
    app,
    channel::KINDS,
    chat::{clip, fresh_id},
    cli::output,
    config::{Home, Secret, Settings, write_private},
    i18n::{Lang, t},
    store::{ScratchSchema, Store},
};
use anyhow::{Context, Result, bail};
use std::{fs::File, path::PathBuf, process::Stdio, time::Duration};
use tempfile::TempDir;
use tokio::{
    io::{AsyncBufReadExt, BufReader},
    net::TcpStream,
    process::{Child, Command},
    time::timeout,
};
use toml::{Table, toml};

const CONNECT: Duration = Duration::from_secs(10);
const START: Duration = Duration::from_secs(120);
const LOG_LINES: usize = 20;
const NATS_PORT: u16 = 4222;

pub struct Cluster {
    pub postgres: Secret,
    pub nats: Secret,
}

/// What has been made so far. [`Resources::remove`] must follow, however far the start got.
#[derive(Default)]
pub struct Resources {
    servers: Vec<Child>,
    logs: Vec<PathBuf>,
    schema: Option<ScratchSchema>,
    store: Option<Store>,
    folder: Option<TempDir>,
}

pub struct Deployment {
    /// One for each replica.
    pub urls: Vec<String>,
    pub token: Secret,
    pub settings: Settings,
    pub store: Store,
}

impl Resources {
    pub async fn start(&mut self, mut table: Table, cluster: Option<&Cluster>, lang: Lang) -> Result<Deployment> {
        let folder = self.folder.insert(TempDir::with_prefix("goalpost-accept-")?);
        let home = Home::at(folder.path().join("home"))?;
        let token = Secret::new(fresh_id());
        let exposed = token.expose();
        merge(&mut table, toml! { server = { listen = "127.0.0.1:0", token = exposed } });
        if let Some(Cluster { postgres, nats }) = cluster {
            // Replicas work without NATS, so a run that never reached it would pass.
            reach_nats(nats).await.with_context(|| t!(lang, "accept-no-nats"))?;
            let schema = ScratchSchema::create(postgres).await.with_context(|| t!(lang, "accept-no-schema"))?;
            let (url, nats_url) = (self.schema.insert(schema).url.expose(), nats.expose());
            merge(&mut table, toml! { storage = { url = url, nats_url = nats_url } });
        }
        write_private(&home.settings_file(), &table.to_string())?;
        let mut urls = Vec::new();
        for replica in 0..if cluster.is_some() { 2 } else { 1 } {
            urls.push(self.serve(&home, replica, lang).await?);
        }
        let settings = app::load_settings(&home)?;
        let store = self.store.insert(Store::open(&home, &settings).await?).clone();
        Ok(Deployment { urls, token, settings, store })
    }

    async fn serve(&mut self, home: &Home, replica: usize, lang: Lang) -> Result<String> {
        let log = home.file(&format!("serve-{replica}.log"));
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("serve").env("GOALPOST_HOME", home.file(""));
        // These alone would make the server answer real chats.
        for credential in KINDS.iter().flat_map(|kind| kind.credentials) {
            command.env_remove(credential.variable);
        }
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(File::create(&log)?).kill_on_drop(true);
        let mut server = command.spawn()?;
        let stdout = server.stdout.take();
        self.servers.push(server);
        self.logs.push(log);
        let mut lines = BufReader::new(stdout.context("the server has no output")?).lines();
        while let Ok(Ok(Some(line))) = timeout(START, lines.next_line()).await {
            if let Some(url) = line.strip_prefix("listening on ") {
                return Ok(url.to_owned());
            }
        }
        bail!(t!(lang, "accept-no-server", log = self.log().await.pop().unwrap_or_default()))
    }

    /// The last lines that each server logged.
    pub async fn log(&self) -> Vec<String> {
        let mut last = Vec::new();
        for path in &self.logs {
            let log = tokio::fs::read_to_string(path).await.unwrap_or_default();
            last.extend(log.lines().skip(log.lines().count().saturating_sub(LOG_LINES)).map(|line| clip(line, 1000)));
        }
        last
    }

    pub async fn remove(mut self, lang: Lang) {
        for server in &mut self.servers {
            let _ = server.kill().await;
        }
        if let Some(store) = &self.store {
            store.close().await;
        }
        if let Some(schema) = self.schema
            && let Err(error) = schema.remove().await
        {
            output::note(&t!(lang, "accept-schema-left", problem = error.to_string()));
        }
    }
}

async fn reach_nats(url: &Secret) -> Result<()> {
    let url = url::Url::parse(url.expose())?;
    let host = url.host_str().unwrap_or_default();
    timeout(CONNECT, TcpStream::connect(format!("{host}:{}", url.port().unwrap_or(NATS_PORT)))).await??;
    Ok(())
}
