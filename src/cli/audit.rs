//! `goalpost audit`: reading, exporting and checking the audit record.

use super::output::say;
use crate::{
    audit::{self, Flaw, Reader},
    i18n::{Lang, t},
    store::Store,
};
use anyhow::{Context, Result, bail};
use serde_json::Value;
use std::{
    path::{Path, PathBuf},
    process::ExitCode,
};
use tokio::io::{AsyncWriteExt, BufWriter};

const DELEGATION: &str = "subagent.delegation";

/// What the timeline shows of a record, under its first line.
const DETAILS: [&str; 17] = [
    "subagent_type",
    "tool_name",
    "change",
    "schedule_id",
    "decision",
    "status",
    "subject",
    "objective",
    "arguments",
    "result",
    "message",
    "response",
    "input",
    "output",
    "input_errors",
    "output_errors",
    "error",
];

#[derive(clap::Subcommand)]
pub enum AuditCommand {
    /// List the threads that have records
    List,
    /// Print a thread's timeline
    Show {
        /// A thread's id or the start of it, or `access`
        thread: String,
        /// Print the whole records, one JSON object a line
        #[arg(long)]
        json: bool,
    },
    /// Summarise a thread's delegations to subagents
    Delegations {
        /// A thread's id or the start of it
        thread: String,
    },
    /// Write one JSON Lines file for each thread
    Export { dir: PathBuf },
    /// Look for records that were altered or removed
    Verify,
}

pub async fn run(command: AuditCommand, store: &Store, lang: Lang) -> Result<ExitCode> {
    match command {
        AuditCommand::List => list(store, lang).await?,
        AuditCommand::Show { thread, json } => show(store, &find(store, &thread, lang).await?, json).await?,
        AuditCommand::Delegations { thread } => delegations(store, &find(store, &thread, lang).await?, lang).await?,
        AuditCommand::Export { dir } => export(store, &dir, lang).await?,
        AuditCommand::Verify => return verify(store, lang).await,
    }
    Ok(ExitCode::SUCCESS)
}

/// A field on one line, so that nothing that a user wrote can pass for another record.
fn text(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.replace('\n', "\\n"),
        other => other.to_string(),
    }
}

async fn find(store: &Store, thread: &str, lang: Lang) -> Result<String> {
    let (thread, chains) = (thread.trim().to_lowercase(), audit::chains(store).await?);
    let matching: Vec<_> = chains.into_iter().map(|(name, _)| name).filter(|name| name.starts_with(&thread)).collect();
    match matching.as_slice() {
        [name] => Ok(name.clone()),
        [] => bail!(t!(lang, "audit-unknown-thread", thread = thread)),
        _ => bail!(t!(lang, "audit-ambiguous-thread", thread = thread)),
    }
}

async fn list(store: &Store, lang: Lang) -> Result<()> {
    let chains = audit::chains(store).await?;
    if chains.is_empty() {
        say(&t!(lang, "audit-empty"));
    }
    chains.iter().for_each(|(name, conversation)| say(format!("{name}  {conversation}").trim_end()));
    Ok(())
}

async fn show(store: &Store, chain: &str, as_json: bool) -> Result<()> {
    let mut reader = Reader::new(store, chain);
    while let Some(line) = reader.line().await? {
        if as_json {
            say(&line);
            continue;
        }
        let record: Value = serde_json::from_str(&line)?;
        let heading = ["seq", "start_time", "event", "actor", "actor_name"].map(|field| text(&record[field]));
        say(heading.join("  ").trim_end());
        // A turn's prompt only repeats the answer before it, but a response makes no sense without its own.
        let prompt = record.get("response").map(|_| "prompt");
        for field in prompt.into_iter().chain(DETAILS).filter(|field| record.get(field).is_some()) {
            say(&format!("    {field}: {}", text(&record[field])));
        }
    }
    Ok(())
}

async fn delegations(store: &Store, chain: &str, lang: Lang) -> Result<()> {
    let (mut reader, mut total, mut failed, mut invalid) = (Reader::new(store, chain), 0, 0, 0);
    while let Some(line) = reader.line().await? {
        let record: Value = serde_json::from_str(&line)?;
        if record["event"] == DELEGATION {
            let fields = ["start_time", "subagent_type", "delegation_id", "status"].map(|field| text(&record[field]));
            let errors = ["input_errors", "output_errors"].into_iter().filter_map(|field| record[field].as_array());
            let errors: Vec<_> = errors.flatten().map(text).collect();
            say(format!("{}  {} ms  {}", fields.join("  "), record["duration_ms"], errors.join(" ")).trim_end());
            total += 1;
            failed += u64::from(record["status"] == "failed");
            invalid += u64::from(record["input_valid"] == false || record["output_valid"] == false);
        }
    }
    say(&t!(lang, "audit-delegations", total = total, failed = failed, invalid = invalid));
    Ok(())
}

async fn export(store: &Store, dir: &Path, lang: Lang) -> Result<()> {
    let cannot_write = || t!(lang, "audit-cannot-write", dir = dir.display().to_string());
    tokio::fs::create_dir_all(dir).await.with_context(cannot_write)?;
    let mut options = tokio::fs::OpenOptions::new();
    options.create(true).write(true).truncate(true);
    #[cfg(unix)]
    options.mode(0o600);
    let mut count = 0;
    for (chain, _) in audit::chains(store).await? {
        let mut reader = Reader::new(store, &chain);
        let mut next = reader.line().await?;
        let Some(first) = &next else { continue };
        let agent = text(&serde_json::from_str::<Value>(first).unwrap_or_default()["agent_name"]);
        let name = format!("{agent}_{chain}").replace(|c: char| !c.is_alphanumeric() && c != '-', "_");
        let mut file = BufWriter::new(options.open(dir.join(name + ".jsonl")).await.with_context(cannot_write)?);
        while let Some(line) = next {
            file.write_all((line + "\n").as_bytes()).await.with_context(cannot_write)?;
            next = reader.line().await?;
        }
        file.flush().await.with_context(cannot_write)?;
        count += 1;
    }
    say(&t!(lang, "audit-exported", count = count, dir = dir.display().to_string()));
    Ok(())
}

async fn verify(store: &Store, lang: Lang) -> Result<ExitCode> {
    let chains = store.audit_chains().await?;
    let (mut records, mut broken) = (0, 0);
    for chain in &chains {
        let name = chain.name.as_str();
        match audit::verify(store, chain).await? {
            Ok(count) => records += count,
            Err(flaw) => {
                broken += 1;
                say(&match flaw {
                    Flaw::Altered(seq) => t!(lang, "audit-altered", thread = name, seq = seq),
                    Flaw::Removed(seq) => t!(lang, "audit-removed", thread = name, seq = seq),
                    Flaw::Unaccounted(seq) => t!(lang, "audit-unaccounted", thread = name, seq = seq),
                });
            }
        }
    }
    if broken > 0 {
        say(&t!(lang, "audit-broken", broken = broken, chains = chains.len()));
        return Ok(ExitCode::FAILURE);
    }
    say(&t!(lang, "audit-intact", records = records, chains = chains.len()));
    Ok(ExitCode::SUCCESS)
}
