//! A goalpost in a home of its own, with its API, its subcommands and its database at hand.

use std::{
    fs,
    net::{SocketAddr, TcpListener},
    time::Instant,
};

use anyhow::{Result, ensure};
use reqwest::{Client, RequestBuilder};
use serde_json::Value;
use sqlx::{AssertSqlSafe, Connection};
use tempfile::TempDir;
use tokio::process::Command;

use crate::{
    figures::millis,
    gateway::{Gateway, Subject, database, goalpost_binary, state_folder},
    support::wire::http_client,
};

pub struct Rig {
    pub gateway: Gateway,
    pub home: TempDir,
    subject: Subject,
    address: SocketAddr,
    token: String,
    client: Client,
}

impl Rig {
    pub async fn start(subject: Subject) -> Result<Self> {
        Self::start_in(state_folder()?, subject).await
    }

    /// With more tables in its settings.
    pub async fn with(settings: &str) -> Result<Self> {
        Self::start(Subject::goalpost().with("BENCH_SETTINGS", settings)).await
    }

    async fn start_in(home: TempDir, subject: Subject) -> Result<Self> {
        let address = TcpListener::bind("127.0.0.1:0")?.local_addr()?;
        let gateway = subject.clone().with("BENCH_LISTEN", address).start(home.path()).await?;
        // The first poll does not wait for the API, or for its token.
        let client = http_client();
        client.get(format!("http://{address}/health")).send().await?;
        let token = fs::read_to_string(home.path().join("api-token"))?.trim().to_owned();
        Ok(Self { gateway, home, subject, address, token, client })
    }

    /// Runs `sql` while goalpost is stopped.
    pub async fn restart_after(self, sql: String) -> Result<Self> {
        self.gateway.stop().await;
        let mut connection = database(self.home.path()).await?;
        sqlx::raw_sql(AssertSqlSafe(sql)).execute(&mut connection).await?;
        connection.close().await?;
        Self::start_in(self.home, self.subject).await
    }

    pub fn get(&self, path: &str) -> RequestBuilder {
        self.client.get(format!("http://{}{path}", self.address)).bearer_auth(&self.token)
    }

    pub fn post(&self, path: &str, body: &Value) -> RequestBuilder {
        self.client.post(format!("http://{}{path}", self.address)).bearer_auth(&self.token).json(body)
    }

    pub fn upload(&self, path: &str, content: Vec<u8>) -> RequestBuilder {
        self.client.post(format!("http://{}{path}", self.address)).bearer_auth(&self.token).body(content)
    }

    /// Runs a subcommand in the home, and gives its milliseconds and its output.
    pub async fn run(&self, arguments: &[&str]) -> Result<(f64, String)> {
        let mut command = Command::new(fs::canonicalize(goalpost_binary())?);
        command.args(arguments).current_dir(self.home.path()).kill_on_drop(true);
        command.env_clear().env("GOALPOST_HOME", self.home.path());
        let began = Instant::now();
        let output = command.output().await?;
        let took = millis(began.elapsed());
        ensure!(output.status.success(), "{}: {}", output.status, String::from_utf8_lossy(&output.stderr));
        Ok((took, String::from_utf8(output.stdout)?))
    }
}

/// Milliseconds to the end of a response, which must hold `expected`.
pub async fn time(request: RequestBuilder, expected: &str) -> Result<f64> {
    let began = Instant::now();
    let response = request.send().await?;
    let (status, body) = (response.status(), response.text().await?);
    let took = millis(began.elapsed());
    ensure!(status.is_success() && body.contains(expected), "expected {expected:?}, and got {status}: {body}");
    Ok(took)
}
