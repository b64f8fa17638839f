//! A gateway under measurement: how it is started, spoken to and ended.

use std::{
    fs::{self, File},
    ops::Range,
    path::{Path, PathBuf},
    process::Stdio,
    sync::{
        Arc,
        atomic::{AtomicI64, Ordering::Relaxed},
    },
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use axum::{extract::DefaultBodyLimit, serve::ListenerExt};
use futures_util::future::try_join_all;
use rustix::process::{Pid, Signal, kill_process_group};
use sqlx::{Connection, SqliteConnection, sqlite::SqliteConnectOptions};
use tempfile::TempDir;
use tokio::{
    net::TcpSocket,
    process::{Child, Command},
    sync::oneshot,
    task::JoinSet,
    time::{sleep, timeout},
};

use crate::{
    figures::{median, millis},
    model::Model,
    support::{Matcher, anything},
    telegram::{self, Telegram},
    usage::{self, Usage},
};

pub const QUESTION: &str = "What would you suggest that I do next?";
const DEADLINE: Duration = Duration::from_secs(300);
const GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Subject {
    pub name: String,
    program: PathBuf,
    argument: Option<&'static str>,
    variables: Vec<(&'static str, String)>,
}

pub fn goalpost_binary() -> PathBuf {
    std::env::var_os("GOALPOST").map_or_else(|| env!("CARGO_BIN_EXE_goalpost").into(), PathBuf::from)
}

/// Beside the build, since the system's temporary folder is often in memory, where a sync is free.
pub fn state_folder() -> Result<TempDir> {
    fs::create_dir_all(env!("CARGO_TARGET_TMPDIR"))?;
    Ok(TempDir::new_in(env!("CARGO_TARGET_TMPDIR"))?)
}

pub async fn database(home: &Path) -> Result<SqliteConnection> {
    Ok(SqliteConnection::connect_with(&SqliteConnectOptions::new().filename(home.join("goalpost.db"))).await?)
}

/// The ids of private chats that no gateway has seen.
pub fn new_chats(count: i64) -> Range<i64> {
    static NEXT: AtomicI64 = AtomicI64::new(1_000_000);
    let first = NEXT.fetch_add(count, Relaxed);
    first..first + count
}

impl Subject {
    pub fn goalpost() -> Self {
        Self::new("goalpost", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/start-goalpost").into())
    }

    pub fn floor() -> Result<Self> {
        Ok(Self { argument: Some("floor"), ..Self::new("bare relay", std::env::current_exe()?) })
    }

    pub fn peer(given: &str) -> Result<Self> {
        let (name, script) = given.split_once('=').context("write it as NAME=SCRIPT")?;
        Ok(Self::new(name, fs::canonicalize(script).with_context(|| format!("there is no script {script}"))?))
    }

    /// Another goalpost binary, with the same settings.
    pub fn baseline(given: &str) -> Result<Self> {
        let (name, binary) = given.split_once('=').context("write it as NAME=BINARY")?;
        let binary = fs::canonicalize(binary).with_context(|| format!("there is no binary {binary}"))?;
        Ok(Self { name: name.to_owned(), ..Self::goalpost() }.with("GOALPOST", binary.display()))
    }

    fn new(name: &str, program: PathBuf) -> Self {
        Self { name: name.to_owned(), program, argument: None, variables: Vec::new() }
    }

    /// Sets one more variable for its start script.
    pub fn with(mut self, name: &'static str, value: impl ToString) -> Self {
        self.variables.push((name, value.to_string()));
        self
    }

    /// Starts it beside stand-ins of its own, and waits for its first poll.
    pub async fn start(&self, state: &Path) -> Result<Gateway> {
        self.start_beside(Arc::default(), state).await
    }

    /// As [`Self::start`], with a Telegram that may already hold messages.
    pub async fn start_beside(&self, telegram: Arc<Telegram>, state: &Path) -> Result<Gateway> {
        let model = Arc::<Model>::default();
        let socket = TcpSocket::new_v4()?;
        socket.bind(([127, 0, 0, 1], 0).into())?;
        let url = format!("http://{}", socket.local_addr()?);
        let listener = socket.listen(4096)?.tap_io(|stream| drop(stream.set_nodelay(true)));
        let mut stand_ins = JoinSet::new();
        let routes = telegram.clone().routes().merge(model.clone().routes()).layer(DefaultBodyLimit::disable());
        stand_ins.spawn(axum::serve(listener, routes).into_future());

        let log = state.join("output.log");
        let output = File::create(&log)?;
        let mut command = Command::new(&self.program);
        command.args(self.argument).process_group(0).stdin(Stdio::null()).stdout(output.try_clone()?).stderr(output);
        command.env("TG_URL", &url).env("TG_TOKEN", telegram::TOKEN).env("MODEL_URL", format!("{url}/v1"));
        command.env("STATE_DIR", state).env("GOALPOST", goalpost_binary());
        command.envs(self.variables.iter().cloned());
        let spawned_at = Instant::now();
        let child = command.spawn().with_context(|| format!("cannot run {}", self.program.display()))?;
        let id = child.id().context("it ended at once")?;

        let mut gateway = Gateway { telegram, model, start_ms: 0.0, child, id, log, _stand_ins: stand_ins };
        while gateway.telegram.first_poll.get().is_none() {
            if gateway.child.try_wait()?.is_some() || spawned_at.elapsed() > DEADLINE {
                bail!("{} never polled. {}", self.name, gateway.last_words());
            }
            sleep(Duration::from_millis(5)).await;
        }
        gateway.start_ms = gateway.telegram.first_poll.get().map_or(0.0, |at| millis(*at - spawned_at));
        Ok(gateway)
    }
}

/// Dropping it kills its process group.
pub struct Gateway {
    pub telegram: Arc<Telegram>,
    pub model: Arc<Model>,
    /// From the start of the script to the first poll.
    pub start_ms: f64,
    child: Child,
    id: u32,
    log: PathBuf,
    _stand_ins: JoinSet<std::io::Result<()>>,
}

impl Gateway {
    pub fn usage(&self) -> Usage {
        usage::of_tree(self.id)
    }

    pub fn peak_memory_mb(&self) -> f64 {
        usage::of_tree(self.id).peak_mb
    }

    /// Memory once it has had time to finish starting.
    pub async fn idle_mb(&self) -> f64 {
        sleep(Duration::from_secs(3)).await;
        self.usage().memory_mb
    }

    /// Milliseconds from a message to its answer.
    pub async fn ask(&self, chat: i64, text: &str) -> Result<f64> {
        self.time(Instant::now(), self.telegram.ask(chat, text)).await
    }

    /// Milliseconds from a message with a file to its answer.
    pub async fn send_file(&self, chat: i64, mime: &str, bytes: usize) -> Result<f64> {
        self.time(Instant::now(), self.telegram.send_file(chat, mime, bytes)).await
    }

    /// Asks in all of `chats` at once.
    pub async fn ask_all(&self, chats: Range<i64>, text: &str) -> Result<Vec<f64>> {
        try_join_all(chats.map(|chat| self.ask(chat, text))).await
    }

    pub async fn command(&self, chat: i64, name: &str) -> Result<f64> {
        self.exchange(chat, name, &anything()).await
    }

    /// Milliseconds from a message to the first that matches.
    pub async fn exchange(&self, chat: i64, text: &str, expected: &Matcher) -> Result<f64> {
        let (sent_at, reply) = (Instant::now(), self.telegram.expect(chat, expected.clone()));
        self.telegram.say(chat, text);
        self.time(sent_at, reply).await
    }

    /// The median of 50 turns in a new chat, or of as many as fit in eight seconds. The first does not count.
    pub async fn turn_ms(&self) -> Result<f64> {
        let chat = new_chats(1).start;
        let mut last = self.ask(chat, QUESTION).await?;
        let (began, mut samples) = (Instant::now(), Vec::new());
        while samples.len() < 5 || (samples.len() < 50 && began.elapsed().as_secs() < 8) {
            // What a gateway does after answering must not count towards the next turn.
            sleep(Duration::from_secs_f64(last.clamp(20.0, 500.0) / 1000.0)).await;
            last = self.ask(chat, QUESTION).await?;
            samples.push(last);
        }
        Ok(median(&samples))
    }

    /// SIGTERM, and a short wait for it to work.
    pub async fn stop(mut self) {
        self.signal(Signal::TERM);
        if timeout(GRACE, self.child.wait()).await.is_err() {
            self.signal(Signal::KILL);
            let _ = timeout(GRACE, self.child.wait()).await;
        }
    }

    /// Milliseconds from `sent_at` to a reply.
    pub async fn time(&self, sent_at: Instant, reply: oneshot::Receiver<Instant>) -> Result<f64> {
        match timeout(DEADLINE, reply).await {
            Ok(Ok(at)) => Ok(millis(at - sent_at)),
            _ => bail!("no reply came within {DEADLINE:?}. {}", self.last_words()),
        }
    }

    pub fn last_words(&self) -> String {
        let log = fs::read_to_string(&self.log).unwrap_or_default();
        let lines: Vec<_> = log.lines().collect();
        format!("Its output ends:\n{}", lines[lines.len().saturating_sub(20)..].join("\n"))
    }

    fn signal(&self, signal: Signal) {
        if let Some(group) = Pid::from_raw(self.id.cast_signed()) {
            let _ = kill_process_group(group, signal);
        }
    }
}

impl Drop for Gateway {
    fn drop(&mut self) {
        self.signal(Signal::KILL);
    }
}
