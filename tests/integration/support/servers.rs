//! Real PostgreSQL and NATS servers on loopback, which belong to one test and end with it.
//!
//! ```ignore
//! let (mut postgres, nats) = (Postgres::start().await, Nats::start().await);
//! let home = Home::on_postgres(&postgres.url, &[&nats.settings(), &model.settings()]).await;
//! let replicas = [home.serve().await, home.serve().await];
//! postgres.restart().await;
//! ```

use std::{
    fs::{self, File},
    net::TcpListener,
    os::unix::{fs::chown, process::CommandExt},
    path::{Path, PathBuf},
    process::{Child, Command, Stdio},
    time::Duration,
};

use rustix::process::{Pid, Signal, geteuid, kill_process};
use sqlx::{Connection, PgConnection};
use tempfile::TempDir;
use tokio::net::TcpStream;

use super::log::in_time;

pub struct Postgres {
    pub url: String,
    daemon: Daemon,
}

impl Postgres {
    pub async fn start() -> Self {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten();
        let programs = versions.map(|version| version.unwrap().path().join("bin"));
        let programs = programs.filter(|programs| programs.join("postgres").exists()).max();
        let programs = programs.expect("this test needs PostgreSQL: apt-get install postgresql");
        let folder = TempDir::new().unwrap();
        // PostgreSQL refuses to run as root.
        let account = geteuid().is_root().then(|| account("postgres"));
        let command = |program: &str| {
            let mut command = Command::new(programs.join(program));
            command.current_dir(folder.path()).args(["-D", "data"]);
            if let Some((user, group)) = account {
                chown(folder.path(), Some(user), Some(group)).unwrap();
                command.uid(user).gid(group);
            }
            command
        };

        let mut initdb = tokio::process::Command::from(command("initdb"));
        initdb.args(["--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]);
        let made = initdb.output().await.unwrap();
        assert!(made.status.success(), "initdb failed: {}", String::from_utf8_lossy(&made.stderr));

        let port = free_port();
        let mut server = command("postgres");
        server.args(["-h", "127.0.0.1", "-p", &port.to_string(), "-k", "", "-N", "200"]);
        let url = format!("postgres://postgres@127.0.0.1:{port}/postgres");
        let mut postgres = Self { url, daemon: Daemon::new(server, folder, Signal::QUIT) };
        postgres.resume().await;
        postgres
    }

    /// An immediate shutdown, as in a crash: the next start recovers from the log.
    pub fn stop(&mut self) {
        self.daemon.stop();
    }

    /// Starts it on the same port and data, and waits until it takes connections.
    pub async fn resume(&mut self) {
        self.daemon.launch(async || PgConnection::connect(&self.url).await.is_ok()).await;
    }
}

pub struct Nats {
    pub url: String,
    port: u16,
    daemon: Daemon,
}

impl Nats {
    pub async fn start() -> Self {
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::env::split_paths(&path).chain([PathBuf::from("/usr/sbin")]);
        let program = folders.map(|folder| folder.join("nats-server")).find(|program| program.exists());
        let mut server = Command::new(program.expect("this test needs NATS: apt-get install nats-server"));
        let port = free_port();
        server.args(["--addr", "127.0.0.1", "--port", &port.to_string()]);
        let daemon = Daemon::new(server, TempDir::new().unwrap(), Signal::KILL);
        let mut nats = Self { url: format!("nats://127.0.0.1:{port}"), port, daemon };
        nats.resume().await;
        nats
    }

    pub fn settings(&self) -> String {
        format!("[storage]\nnats_url = \"{}\"", self.url)
    }

    pub fn stop(&mut self) {
        self.daemon.stop();
    }

    /// Starts it on the same port, and waits until it takes connections.
    pub async fn resume(&mut self) {
        self.daemon.launch(async || TcpStream::connect(("127.0.0.1", self.port)).await.is_ok()).await;
    }
}

struct Daemon {
    command: Command,
    child: Option<Child>,
    ending: Signal,
    folder: TempDir,
}

impl Daemon {
    fn new(mut command: Command, folder: TempDir, ending: Signal) -> Self {
        let log = File::create(folder.path().join("log")).unwrap();
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
        Self { command, child: None, ending, folder }
    }

    async fn launch(&mut self, is_ready: impl AsyncFn() -> bool) {
        assert!(self.child.is_none(), "the server is running already");
        self.child = Some(self.command.spawn().unwrap());
        let log = self.folder.path().join("log");
        let ready = async {
            while !is_ready().await {
                self.child.take_if(|child| child.try_wait().unwrap().is_some());
                assert!(self.child.is_some(), "the server ended:\n{}", read(&log));
                tokio::time::sleep(Duration::from_millis(25)).await;
            }
        };
        in_time(ready, || format!("the server to start:\n{}", read(&log))).await;
    }

    fn stop(&mut self) {
        if let Some(mut child) = self.child.take() {
            kill_process(Pid::from_child(&child), self.ending).unwrap();
            child.wait().unwrap();
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.stop();
    }
}

fn read(path: &Path) -> String {
    fs::read_to_string(path).unwrap()
}

/// The ids of a system user and of its group.
fn account(name: &str) -> (u32, u32) {
    let accounts = read(Path::new("/etc/passwd"));
    let entry = accounts.lines().map(|line| line.split(':').collect::<Vec<_>>()).find(|fields| fields[0] == name);
    let fields = entry.unwrap_or_else(|| panic!("as root, this test needs the system user {name}"));
    (fields[2].parse().unwrap(), fields[3].parse().unwrap())
}

/// Below the range that the system hands out, so that no other socket takes it while its server is down.
fn free_port() -> u16 {
    let mut ports = std::iter::repeat_with(|| fastrand::u16(20_000..32_000)).take(100);
    ports.find(|port| TcpListener::bind(("127.0.0.1", *port)).is_ok()).expect("a free port")
}
