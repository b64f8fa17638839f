//! Drives a chat gateway as a black box, through a Telegram stand-in and an instant model. Linux only.
//!
//! A gateway is a start script that reads `TG_URL`, `TG_TOKEN`, `MODEL_URL` and `STATE_DIR`, and then long-polls.
//! `GOALPOST` names another goalpost binary than the one that Cargo built.

mod chart;
mod figures;
mod floor;
mod gateway;
mod model;
mod rig;
mod scenario;
// The tests' stand-ins, of which only some are used here.
#[allow(dead_code, unused_imports, clippy::unwrap_used)]
#[path = "../../tests/integration/support/mod.rs"]
mod support;
mod telegram;
mod usage;

use std::path::PathBuf;

use anyhow::Result;
use clap::{Parser, ValueEnum};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::runtime::{Builder, Runtime};

use gateway::Subject;

#[derive(Parser)]
struct Arguments {
    scenario: Option<Scenario>,
    /// Only the lines of `features` that have all of these in their feature and their way in: `goal slack`.
    words: Vec<String>,
    /// Another goalpost binary for `compare` and `throughput`.
    #[arg(long, value_name = "NAME=BINARY", value_parser = Subject::baseline)]
    baseline: Option<Subject>,
    /// Another gateway for `compare`. Run those in a network namespace that has only loopback.
    #[arg(long, value_name = "NAME=SCRIPT", value_parser = Subject::peer)]
    peer: Vec<Subject>,
    /// Where `compare` writes its SVG chart.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    /// The folder of a control group with a CPU limit. Given two, `throughput` runs a replica in each.
    #[arg(long, value_name = "FOLDER")]
    cgroup: Vec<PathBuf>,
    /// How long `churn` lasts.
    #[arg(long, value_name = "N", default_value_t = 60, value_parser = clap::value_parser!(u32).range(1..))]
    minutes: u32,
    /// An Ollama server for `starter` to compare with.
    #[arg(long, value_name = "URL", requires = "ollama_model")]
    ollama: Option<String>,
    /// SmolLM3's name on that server.
    #[arg(long, value_name = "NAME", requires = "ollama")]
    ollama_model: Option<String>,
    /// An empty PostgreSQL database for `statements` to use in place of SQLite.
    #[arg(long, value_name = "URL", requires = "postgres_log")]
    postgres: Option<String>,
    /// That server's log, with `log_statement = all`.
    #[arg(long, value_name = "FILE", requires = "postgres")]
    postgres_log: Option<PathBuf>,
    /// `cargo bench` passes this, and `cargo test --benches` does not.
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Scenario {
    /// Start, memory, latency and CPU, beside the peers and a bare relay. The default.
    Compare,
    /// The start and the idle memory alone.
    Idle,
    /// Each feature through each way in, on a usual input and on one ten times the size.
    Features,
    /// Turns a second on SQLite, on PostgreSQL, and on two replicas.
    Throughput,
    /// A home with a million messages beside an empty one.
    Stored,
    /// Idle memory and CPU with 100,000 schedules, beside one.
    Schedules,
    /// The time and the memory to upgrade a million messages from the first release.
    Upgrade,
    /// Turn 1,000 of a thread beside turn 100.
    Thread,
    /// CPU for streamed answers of growing length.
    Rendering,
    /// Memory, and the time of /status, with 1,000 runs streaming.
    Streams,
    /// Memory over time, while chats come and go.
    Churn,
    /// The time to answer 5,000 messages that wait at the start.
    Backlog,
    /// The cost of /status behind a full queue, and of 500 and 5,000 queued messages.
    Queue,
    /// Writes and memory for answers of 1 MB and 4 MB.
    Answer,
    /// Reading from a session of 2,000 messages beside one of 10.
    Pages,
    /// The console's lists, with 30,000 conversations.
    Console,
    /// A turn in a project of 50,000 files beside one of 50.
    Project,
    /// The SQL statements of a plain turn.
    Statements,
    /// Peak memory while 100 chats each send a file of 20 MB.
    Files,
    /// The home's size before, during and after /forget.
    Forget,
    /// A script that joins two tables of 100,000 rows.
    Join,
    /// The starter model's tokens per second.
    Starter,
    #[value(hide = true)]
    Floor,
}

fn main() -> Result<()> {
    let Arguments {
        scenario,
        words,
        baseline,
        peer,
        chart,
        cgroup,
        minutes,
        ollama,
        ollama_model,
        postgres,
        postgres_log,
        bench,
    } = Arguments::parse();
    let Some(chosen) = scenario.or(bench.then_some(Scenario::Compare)) else { return Ok(()) };
    // A thousand streams take more sockets than the usual soft limit allows.
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files })?;
    let runtime = match chosen {
        Scenario::Floor => Runtime::new()?,
        // One thread, which leaves the other cores to the gateway.
        _ => Builder::new_current_thread().enable_all().build()?,
    };
    let measuring = async {
        match chosen {
            Scenario::Compare => scenario::compare::run(peer, baseline, chart).await,
            Scenario::Idle => scenario::idle::run().await,
            Scenario::Features => scenario::features::run(&words).await,
            Scenario::Throughput => scenario::throughput::run(baseline, cgroup).await,
            Scenario::Stored => scenario::stored::run().await,
            Scenario::Schedules => scenario::schedules::run().await,
            Scenario::Upgrade => scenario::upgrade::run().await,
            Scenario::Thread => scenario::thread::run().await,
            Scenario::Rendering => scenario::rendering::run().await,
            Scenario::Streams => scenario::streams::run().await,
            Scenario::Churn => scenario::churn::run(minutes).await,
            Scenario::Backlog => scenario::backlog::run().await,
            Scenario::Queue => scenario::queue::run().await,
            Scenario::Answer => scenario::answer::run().await,
            Scenario::Pages => scenario::pages::run().await,
            Scenario::Console => scenario::console::run().await,
            Scenario::Project => scenario::project::run().await,
            Scenario::Statements => scenario::statements::run(postgres.zip(postgres_log)).await,
            Scenario::Files => scenario::files::burst().await,
            Scenario::Forget => scenario::files::forget().await,
            Scenario::Join => scenario::join::run().await,
            Scenario::Starter => scenario::starter::run(ollama.zip(ollama_model)).await,
            Scenario::Floor => floor::serve().await,
        }
    };
    // A gateway has its own process group, which Ctrl-C does not reach. Dropping the scenario ends it.
    runtime.block_on(async {
        tokio::select! {
            outcome = measuring => outcome,
            _ = tokio::signal::ctrl_c() => anyhow::bail!("interrupted"),
        }
    })
}
