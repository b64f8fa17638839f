//! `run_code` on two large exports: read both, match them by key, compare amounts exactly, and write what differs.

use std::time::Duration;

use anyhow::{Result, ensure};

use crate::{
    figures::{heading, median, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
};

const RUNS: usize = 3;
const SAMPLE_GAP: Duration = Duration::from_millis(10);

/// One amount in a hundred differs, and the two are in opposite orders.
const MAKE: &str = r#"
const order = (n, cents) => ({
  id: "SO-" + (1e7 + n), customer: "客户 " + (n % 5000), account: "6222020200" + (1e8 + n),
  date: "2026-03-" + (10 + (n % 20)), quantity: 1 + (n % 9), amount: cents / 100,
});
const numbers = Array.from({ length: 100000 }, (_, n) => n);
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

pub async fn run() -> Result<()> {
    heading(&["Joining two tables of 100,000 rows", "Message to answer (s)", "The script's peak memory (MB)"]);
    for format in ["csv", "xlsx"] {
        let state = state_folder()?;
        let (gateway, chat) = (Subject::goalpost().start(state.path()).await?, new_chats(1).start);
        let script = |mark: &str, body: &str| format!("const format = '{format}', mark = '{mark}';{body}");
        execute(&gateway, chat, script("made", MAKE), "made 100000").await?;
        let (mut seconds, mut peak_mb) = (Vec::new(), 0.0_f64);
        for run in 0..RUNS {
            let mark = format!("run{run}");
            let (millis, used_mb) =
                execute(&gateway, chat, script(&mark, JOIN), &format!("{mark} 100000 1000")).await?;
            seconds.push(millis / 1000.0);
            peak_mb = peak_mb.max(used_mb);
        }
        row(&format.to_uppercase(), &[median(&seconds), peak_mb]);
    }
    Ok(())
}

/// The turn's milliseconds, and the peak memory of the script's process, which can be read only while it lives.
async fn execute(gateway: &Gateway, chat: i64, script: String, expected: &str) -> Result<(f64, f64)> {
    *gateway.model.script.lock() = Some(script);
    let (mut turn, mut peak_mb) = (Box::pin(gateway.ask(chat, QUESTION)), 0.0_f64);
    let millis = loop {
        match tokio::time::timeout(SAMPLE_GAP, &mut turn).await {
            Ok(millis) => break millis?,
            Err(_) => peak_mb = peak_mb.max(gateway.usage().children_peak_mb),
        }
    };
    let request: serde_json::Value = serde_json::from_slice(&gateway.model.latest.lock())?;
    let result = request["messages"].as_array().and_then(|all| all.last()).map(ToString::to_string).unwrap_or_default();
    ensure!(result.contains(expected), "the script did not print {expected}: {result}");
    Ok((millis, peak_mb))
}
