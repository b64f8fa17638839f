//! What a process and all its descendants use, as /proc tells it.

use std::fs;

/// The unit of times in /proc is fixed, whatever the kernel's own tick.
const MILLIS_PER_TICK: f64 = 10.0;

#[derive(Clone, Copy, Default)]
pub struct Usage {
    /// User and system time, with that of children that have ended.
    pub cpu_ms: f64,
    /// Resident memory, in millions of bytes.
    pub memory_mb: f64,
    /// The most that has been resident in each process, summed.
    pub peak_mb: f64,
    /// The same, without the first process.
    pub children_peak_mb: f64,
    /// What has been written to storage.
    pub written_mb: f64,
}

struct Process {
    id: u32,
    parent: u32,
    ticks: u64,
    ended_children_ticks: u64,
}

pub fn of_tree(root: u32) -> Usage {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    let all: Vec<_> = entries.filter_map(|entry| read(entry.file_name().to_str()?.parse().ok()?)).collect();
    let mut unvisited: Vec<_> = all.iter().filter(|process| process.id == root).collect();
    let mut usage = Usage::default();
    while let Some(process) = unvisited.pop() {
        usage.cpu_ms += (process.ticks + process.ended_children_ticks) as f64 * MILLIS_PER_TICK;
        usage.memory_mb += field(process.id, "status", "VmRSS:").unwrap_or(0.0) * 1024.0 / 1e6;
        let peak_mb = field(process.id, "status", "VmHWM:").unwrap_or(0.0) * 1024.0 / 1e6;
        usage.peak_mb += peak_mb;
        if process.id != root {
            usage.children_peak_mb += peak_mb;
        }
        // Not every kernel keeps this count, and a zero would pass for a measurement.
        usage.written_mb += field(process.id, "io", "write_bytes:").unwrap_or(f64::NAN) / 1e6;
        unvisited.extend(all.iter().filter(|other| other.parent == process.id));
    }
    usage
}

/// The CPU time of the programs that this process has run to their end.
pub fn ended_children_ms() -> f64 {
    read(std::process::id()).map_or(f64::NAN, |process| process.ended_children_ticks as f64 * MILLIS_PER_TICK)
}

fn read(id: u32) -> Option<Process> {
    let stat = fs::read_to_string(format!("/proc/{id}/stat")).ok()?;
    // The name, in brackets, may itself hold spaces and brackets.
    let fields: Vec<_> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let pair = |at: usize| fields.get(at..at + 2)?.iter().map(|field| field.parse::<u64>().ok()).sum::<Option<u64>>();
    Some(Process { id, parent: fields.get(1)?.parse().ok()?, ticks: pair(11)?, ended_children_ticks: pair(13)? })
}

fn field(id: u32, file: &str, name: &str) -> Option<f64> {
    let text = fs::read_to_string(format!("/proc/{id}/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}
