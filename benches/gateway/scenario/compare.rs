//! goalpost beside its peers, another build of itself, and the floor.

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

use anyhow::Result;

use crate::{
    chart::{self, Panel},
    figures::{heading, median, number, row},
    gateway::{Gateway, QUESTION, Subject, new_chats, state_folder},
};

const MEASURES: [&str; 4] = [
    "Start to first poll (ms)",
    "Resident memory, idle (MB)",
    "Message to answer, median (ms)",
    "CPU per turn, 100 chats at once (ms)",
];

struct Column {
    name: String,
    /// As in `MEASURES`. A peer that failed has only the first few.
    values: Vec<f64>,
}

pub async fn run(peers: Vec<Subject>, baseline: Option<Subject>, chart_file: Option<PathBuf>) -> Result<()> {
    let (mut columns, peer_count) = (Vec::new(), peers.len());
    let subjects = [Subject::goalpost(), Subject::floor()?].into_iter().chain(peers).chain(baseline);
    for (index, subject) in subjects.enumerate() {
        let mut column = Column { name: subject.name.clone(), values: Vec::new() };
        match column.measure(&subject).await {
            Err(error) if index >= 2 => eprintln!("{} failed: {error:#}", subject.name),
            outcome => outcome?,
        }
        columns.push(column);
    }
    print_table(&columns, peer_count);
    if let Some(file) = chart_file {
        let panel = |(index, title)| {
            let bars = columns.iter().filter_map(|column| Some((column.name.as_str(), column.value(index)?)));
            Panel { title, bars: bars.collect() }
        };
        std::fs::write(file, chart::draw(&MEASURES.into_iter().enumerate().map(panel).collect::<Vec<_>>()))?;
    }
    Ok(())
}

/// The columns are goalpost, the floor, the peers, and then the baseline.
fn print_table(columns: &[Column], peer_count: usize) {
    let (peers, baseline) = columns[2..].split_at(peer_count);
    let divisors: Vec<_> = columns[1..2].iter().chain(baseline).collect();
    let ratios: Vec<_> = divisors.iter().map(|column| format!("goalpost ÷ {}", column.name)).collect();
    let mut titles = vec!["Measure"];
    titles.extend(columns.iter().map(|column| column.name.as_str()));
    titles.extend(peers.first().map(|_| "Better peer ÷ goalpost"));
    titles.extend(ratios.iter().map(String::as_str));
    heading(&titles);
    for (index, measure) in MEASURES.iter().enumerate() {
        let of = |column: &Column| column.value(index).unwrap_or(f64::NAN);
        let (ours, better) = (of(&columns[0]), peers.iter().map(of).fold(f64::NAN, f64::min));
        let mut cells: Vec<_> = columns.iter().map(of).collect();
        cells.extend(peers.first().map(|_| better / ours));
        cells.extend(divisors.iter().map(|column| ours / of(column)));
        row(measure, &cells);
    }
}

impl Column {
    fn value(&self, measure: usize) -> Option<f64> {
        self.values.get(measure).copied()
    }

    async fn measure(&mut self, subject: &Subject) -> Result<()> {
        let state = state_folder()?;
        // The very first start makes files and fills caches, and does not count.
        let mut gateway = subject.start(state.path()).await?;
        let (began, mut starts) = (Instant::now(), Vec::new());
        while starts.len() < 2 || (starts.len() < 9 && began.elapsed().as_secs() < 8) {
            gateway.stop().await;
            gateway = subject.start(state.path()).await?;
            starts.push(gateway.start_ms);
        }
        self.record(median(&starts));
        self.record(gateway.idle_mb().await);
        self.record(gateway.turn_ms().await?);
        self.record(cpu_per_turn(&gateway).await?);
        gateway.stop().await;
        Ok(())
    }

    fn record(&mut self, value: f64) {
        println!("{}: {}: {}", self.name, MEASURES[self.values.len()], number(value));
        self.values.push(value);
    }
}

/// Every round has new chats, so that a quick gateway, which fits in more rounds, does the same work in each turn.
async fn cpu_per_turn(gateway: &Gateway) -> Result<f64> {
    let (began, before, mut turns) = (Instant::now(), gateway.usage().cpu_ms, 0);
    while turns < 2000 && began.elapsed().as_secs() < 8 {
        turns += gateway.ask_all(new_chats(100), QUESTION).await?.len();
    }
    // Work that follows the answers counts too.
    tokio::time::sleep(Duration::from_secs(1)).await;
    Ok((gateway.usage().cpu_ms - before) / turns as f64)
}
