//! A temporary `GOALPOST_HOME`: its settings, its database, and the processes that run in it.

use std::{fs, path::PathBuf, sync::Arc};

use serde_json::Value;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row, any::AnyRow};
use tempfile::TempDir;
use tokio::process::Command;
use toml::Table;

use super::{
    api::Api,
    process::{Output, Process, Server},
    terminal::Terminal,
};
use crate::support::{log::Watched, wire::dead_url};

/// Clones share the folder, which goes when the last of them and of its processes does.
#[derive(Clone)]
pub struct Home {
    folder: Arc<TempDir>,
    environment: Watched<Vec<(String, String)>>,
    postgres: Option<String>,
}

impl Home {
    /// A home whose settings are a `[server]` on a free port, and then each of `layers` of TOML in turn. If
    /// `GOALPOST_TEST_POSTGRES` holds a URL, its data is in a fresh schema there.
    pub async fn new(layers: &[&str]) -> Self {
        let postgres = std::env::var("GOALPOST_TEST_POSTGRES").ok().filter(|url| !url.is_empty());
        Self::on(postgres.as_deref(), layers).await
    }

    /// As [`Home::new`], in a fresh schema of this PostgreSQL server.
    pub async fn on_postgres(server: &str, layers: &[&str]) -> Self {
        Self::on(Some(server), layers).await
    }

    /// As [`Home::new`], on SQLite whatever the environment says.
    pub async fn on_sqlite(layers: &[&str]) -> Self {
        Self::on(None, layers).await
    }

    async fn on(postgres: Option<&str>, layers: &[&str]) -> Self {
        let mut home = Self::empty();
        home.configure(&format!("[server]\nlisten = \"127.0.0.1:0\"\ntoken = \"{}\"", Api::TOKEN));
        if let Some(server) = postgres {
            let url = fresh_schema(server).await;
            home.configure(&format!("[storage]\nurl = \"{url}\""));
            home.postgres = Some(url);
        }
        for layer in layers {
            home.configure(layer);
        }
        home
    }

    /// A home with no settings file, and so on SQLite.
    pub fn empty() -> Self {
        Self { folder: Arc::new(TempDir::new().unwrap()), environment: Watched::default(), postgres: None }
    }

    /// A path inside the home; `""` is the home itself.
    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    /// Writes a file inside the home, with its folders.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    /// Merges TOML into goalpost.toml: tables key by key, and any other value by replacing it.
    pub fn configure(&self, settings: &str) {
        let current = fs::read_to_string(self.path("goalpost.toml")).unwrap_or_default();
        let mut merged: Table = current.parse().unwrap();
        merge(
            &mut merged,
            settings.parse().unwrap_or_else(|error| panic!("the test's settings are not TOML: {error}")),
        );
        self.write("goalpost.toml", merged.to_string());
    }

    /// Sets an environment variable for the processes started from now on. They inherit none.
    pub fn env(&self, name: &str, value: &str) -> &Self {
        self.environment.update(|variables| variables.push((name.to_owned(), value.to_owned())));
        self
    }

    pub fn is_postgres(&self) -> bool {
        self.postgres.is_some()
    }

    pub fn database_url(&self) -> String {
        self.postgres.clone().unwrap_or_else(|| format!("sqlite://{}", self.path("goalpost.db").display()))
    }

    /// A connection of the test's own, as for holding a lock.
    pub async fn connect(&self) -> AnyConnection {
        connect(&self.database_url()).await
    }

    /// Runs SQL on the home's database, and gives the rows.
    pub async fn sql(&self, sql: &str) -> Vec<Vec<Value>> {
        let rows = execute(&self.database_url(), sql).await;
        rows.iter().map(|row| (0..row.len()).map(|column| cell(row, column)).collect()).collect()
    }

    /// `home.count("inbox WHERE state = 'done'")`
    pub async fn count(&self, from: &str) -> i64 {
        self.sql(&format!("SELECT COUNT(*) FROM {from}")).await[0][0].as_i64().unwrap()
    }

    /// Has the database refuse some of a table's new rows: `home.break_table("inbox", "id LIKE '%'")`.
    pub async fn break_table(&self, table: &str, rows: &str) {
        self.sql(&if self.is_postgres() {
            format!("ALTER TABLE {table} ADD CONSTRAINT broken CHECK (NOT ({rows})) NOT VALID")
        } else {
            format!(
                "CREATE TRIGGER broken BEFORE INSERT ON {table} WHEN NEW.{rows} BEGIN SELECT RAISE(ABORT, 'no'); END"
            )
        })
        .await;
    }

    pub async fn mend_table(&self, table: &str) {
        let on_postgres = format!("ALTER TABLE {table} DROP CONSTRAINT broken");
        self.sql(if self.is_postgres() { on_postgres.as_str() } else { "DROP TRIGGER broken" }).await;
    }

    /// Starts `serve`, and waits until it listens. On PostgreSQL, each further call starts another replica.
    pub async fn serve(&self) -> Server {
        Server::listening(self.spawn(&["serve"])).await
    }

    /// As [`Home::serve`], in a shell that has first run `prelude`.
    pub async fn serve_after(&self, prelude: &str) -> Server {
        let mut shell = Command::new("/bin/sh");
        shell.arg("-c").arg(format!("{prelude}; exec \"$0\" \"$@\"")).arg(binary());
        Server::listening(self.launch(shell, &["serve"])).await
    }

    /// Runs a subcommand to its end.
    pub async fn run(&self, arguments: &[&str]) -> Output {
        self.run_with_input(arguments, "").await
    }

    pub async fn run_with_input(&self, arguments: &[&str], input: &str) -> Output {
        let mut process = self.spawn(arguments);
        process.input(input).await;
        process.finish().await
    }

    /// Starts a subcommand, and waits for nothing.
    pub fn spawn(&self, arguments: &[&str]) -> Process {
        self.launch(Command::new(binary()), arguments)
    }

    /// Starts a subcommand in a terminal.
    pub fn in_terminal(&self, arguments: &[&str]) -> Terminal {
        let command = pty_process::Command::new(binary()).args(arguments).current_dir(self.folder.path());
        Terminal::open(command.env_clear().envs(self.variables()))
    }

    /// Starts bash on a script in which `goalpost` is the binary under test. The first command that fails ends it.
    pub fn shell(&self, script: &str) -> Process {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let folders = [binary().with_file_name("")].into_iter().chain(std::env::split_paths(&folders));
        self.env("PATH", std::env::join_paths(folders).unwrap().to_str().unwrap());
        self.launch(Command::new("bash"), &["--norc", "-euo", "pipefail", "-c", script])
    }

    fn launch(&self, mut command: Command, arguments: &[&str]) -> Process {
        command.args(arguments).current_dir(self.folder.path()).env_clear().envs(self.variables());
        Process::start(command, arguments.join(" "), self.clone())
    }

    fn variables(&self) -> Vec<(String, String)> {
        let folder = self.folder.path().to_str().unwrap();
        // A test that names no model must not set off the starter model's download.
        let basics = [("GOALPOST_HOME", folder), ("HOME", folder), ("LANG", "en"), ("HF_ENDPOINT", &dead_url())];
        let basics = basics.map(|(name, value)| (name.to_owned(), value.to_owned()));
        basics.into_iter().chain(self.environment.read(Clone::clone)).collect()
    }
}

fn binary() -> PathBuf {
    let binary = std::env::var_os("GOALPOST_TEST_BINARY").unwrap_or_else(|| env!("CARGO_BIN_EXE_goalpost").into());
    std::path::absolute(binary).unwrap()
}

fn merge(base: &mut Table, layer: Table) {
    for (key, value) in layer {
        let merged = match (base.remove(&key), value) {
            (Some(toml::Value::Table(mut old)), toml::Value::Table(new)) => {
                merge(&mut old, new);
                toml::Value::Table(old)
            }
            (_, value) => value,
        };
        base.insert(key, merged);
    }
}

async fn fresh_schema(server: &str) -> String {
    let schema = format!("test_{}", uuid::Uuid::new_v4().simple());
    execute(server, &format!("CREATE SCHEMA {schema}")).await;
    let separator = if server.contains('?') { '&' } else { '?' };
    format!("{server}{separator}options=-c%20search_path%3D{schema}")
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    let mut connection = AnyConnection::connect(url).await.unwrap();
    if url.starts_with("sqlite") {
        // On a busy machine, the server can hold the lock for longer than the usual five seconds.
        sqlx::raw_sql("PRAGMA busy_timeout = 60000").execute(&mut connection).await.unwrap();
    }
    connection
}

async fn execute(url: &str, sql: &str) -> Vec<AnyRow> {
    let mut connection = connect(url).await;
    let rows = sqlx::raw_sql(AssertSqlSafe(sql.to_owned())).fetch_all(&mut connection).await;
    connection.close().await.unwrap();
    rows.unwrap_or_else(|error| panic!("{sql}: {error}"))
}

fn cell(row: &AnyRow, column: usize) -> Value {
    row.try_get::<Option<i64>, _>(column)
        .map(Value::from)
        .or_else(|_| row.try_get::<Option<String>, _>(column).map(Value::from))
        .or_else(|_| row.try_get::<Option<f64>, _>(column).map(Value::from))
        .or_else(|_| row.try_get::<Vec<u8>, _>(column).map(|bytes| Value::from(String::from_utf8_lossy(&bytes))))
        .unwrap()
}
