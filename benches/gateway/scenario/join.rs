//! `run_code` on two large exports: read both, match them by key, compare amounts exactly, and write what differs.

use std::time::Duration;

use anyhow::Result;
use serde_json::json;

use crate::{
    figures::{heading, median, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
    model::Scripted,
};

const ROWS: usize = 100_000;
const RUNS: usize = 3;
const SAMPLE_GAP: Duration = Duration::from_millis(10);

/// One amount in a hundred differs, and the two are in opposite orders.
const MAKE: &str = r#"
const order = (n, cents) => ({
  id: "SO-" + (1e7 + n), customer: "客户 " + (n % 5000), account: "6222020200" + (1e8 + n),
  date: "2026-03-" + (10 + (n % 20)), quantity: 1 + (n % 9), amount: cents / 100,
});
const numbers = Array.from({ length: rows }, (_, n) => n);
writeTable("orders." + format, numbers.map(n => order(n, 1000 + n)));
writeTable("payments." + format, numbers.reverse().map(n => order(n, 1000 + n + (n % 100 ? 0 : 5))));
console.log(mark, numbers.length);
"#;

const JOIN: &str = r#"
const paid = new Map(readTable("payments." + format).map(row => [row.id, row]));
const joined = readTable("orders." + format).map(row => ({ ...row, paid: paid.get(row.id).amount }));
const differing = joined.filter(row => !Decimal(row.amount).eq(row.paid));
writeTable("differing." + format, differing);
console.log(mark, joined.length, differing.length);
"#;

/// A call of `run_code`, and what it has to print.
pub struct Job {
    pub call: Scripted,
    pub prints: String,
}

impl Job {
    pub fn make(format: &str, rows: usize) -> Self {
        let call = run_code(&format!("const format = '{format}', mark = 'made', rows = {rows};{MAKE}"));
        Self { call, prints: format!("made {rows}") }
    }

    pub fn join(format: &str, rows: usize, run: usize) -> Self {
        let call = run_code(&format!("const format = '{format}', mark = 'run{run}';{JOIN}"));
        Self { call, prints: format!("run{run} {rows} {}", rows / 100) }
    }
}

pub fn run_code(code: &str) -> Scripted {
    Scripted::Call("run_code", json!({"code": code}))
}

pub async fn run() -> Result<()> {
    heading(&["Joining two tables of 100,000 rows", "Message to answer (s)", "The script's peak memory (MB)"]);
    for format in ["csv", "xlsx"] {
        let state = state_folder()?;
        let (gateway, chat) = (Subject::goalpost().start(state.path()).await?, new_chats(1).start);
        execute(&gateway, chat, Job::make(format, ROWS)).await?;
        let (mut seconds, mut peak_mb) = (Vec::new(), 0.0_f64);
        for run in 0..RUNS {
            let (millis, used_mb) = execute(&gateway, chat, Job::join(format, ROWS, run)).await?;
            seconds.push(millis / 1000.0);
            peak_mb = peak_mb.max(used_mb);
        }
        row(&format.to_uppercase(), &[median(&seconds), peak_mb]);
    }
    Ok(())
}

/// The turn's milliseconds, and the peak memory of the script's process, which can be read only while it lives.
async fn execute(gateway: &Gateway, chat: i64, job: Job) -> Result<(f64, f64)> {
    gateway.model.then(job.call);
    let (mut turn, mut peak_mb) = (Box::pin(gateway.ask(chat, QUESTION)), 0.0_f64);
    let millis = loop {
        match tokio::time::timeout(SAMPLE_GAP, &mut turn).await {
            Ok(millis) => break millis?,
            Err(_) => peak_mb = peak_mb.max(gateway.usage().children_peak_mb),
        }
    };
    gateway.model.ensure_told(&job.prints)?;
    Ok((millis, peak_mb))
}
