//! Parsing in a process of its own. A small document can make a parser loop, overflow its stack or take all memory, and
//! a thread can be neither stopped nor limited.
//!
//! Each way goes one line of JSON, and then the bytes: the file to the reader, and its text back.

use super::{
    Document,
    examine::{open_strictly, open_tables},
    extract,
};
use crate::process;
use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::{Deserialize, Serialize};
use std::{
    io::{self, Read, Write},
    process::ExitCode,
    thread,
    time::Duration,
};
use tokio::{io::AsyncWriteExt, sync::Semaphore, time::timeout};

const ROLE: &str = "--internal-document-reader";

const MEMORY_MIB: u64 = 512;
const MAX_SECONDS: u64 = 45;
const STACK_BYTES: usize = 64 << 20;
const MAX_TEXT_BYTES: usize = 32 << 20;

static PLACES: Semaphore = Semaphore::const_new(4);

#[derive(Serialize, Deserialize)]
struct Request {
    name: String,
    entry: Option<String>,
    mode: Mode,
}

#[derive(Serialize, Deserialize)]
pub enum Mode {
    Text,
    /// The content must be what the name says.
    Strict,
    /// Its text is its sheets, as JSON.
    Tables,
}

#[derive(Serialize, Deserialize)]
enum Answer {
    Read { shape: Option<String> },
    Refused(String),
}

/// Dropping the future ends the process.
pub async fn read(name: &str, content: &[u8], entry: Option<&str>) -> Result<Document> {
    ask(Request { name: name.to_owned(), entry: entry.map(str::to_owned), mode: Mode::Text }, content).await
}

pub async fn read_as(mode: Mode, name: &str, content: &[u8]) -> Result<Document> {
    ask(Request { name: name.to_owned(), entry: None, mode }, content).await
}

async fn ask(request: Request, content: &[u8]) -> Result<Document> {
    let _place = PLACES.acquire().await?;
    let request = serde_json::to_string(&request)? + "\n";
    let mut reader =
        process::limited_child(ROLE, MEMORY_MIB << 20)?.spawn().context("Cannot start the document reader")?;
    let mut input = reader.stdin.take().context("The document reader has no input")?;
    let feed = async move {
        input.write_all(request.as_bytes()).await?;
        input.write_all(content).await
    };
    // If the reader stops listening, its exit status says why.
    let exchange = async move { tokio::join!(feed, reader.wait_with_output()).1 };
    let Ok(output) = timeout(Duration::from_secs(MAX_SECONDS), exchange).await else {
        bail!("Reading this file takes more than {MAX_SECONDS} s. Ask for a smaller part of it")
    };
    let output = output?;
    ensure!(
        output.status.success(),
        "This file cannot be read within {MEMORY_MIB} MiB of memory: it is too large or too deeply nested"
    );
    let mut text = String::from_utf8(output.stdout)?;
    let end = text.find('\n').context("The document reader gave no answer")?;
    let answer: Answer = serde_json::from_str(&text[..end])?;
    text.replace_range(..=end, "");
    match answer {
        Answer::Read { shape } => Ok(Document { text, shape }),
        Answer::Refused(reason) => bail!(reason),
    }
}

/// Does a reader's work if [`read`] started this process. `None` if it did not.
pub fn act_as_reader() -> Option<ExitCode> {
    process::is_child(ROLE).then(|| if serve().is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn serve() -> Result<()> {
    let (mut line, mut content) = (String::new(), Vec::new());
    io::stdin().read_line(&mut line)?;
    io::stdin().read_to_end(&mut content)?;
    let Request { name, entry, mode } = serde_json::from_str(&line)?;
    let parse = move || match mode {
        Mode::Text => extract(&name, &content, entry.as_deref()),
        Mode::Strict => open_strictly(&name, &content),
        Mode::Tables => open_tables(&name, &content),
    };
    let outcome = thread::Builder::new().stack_size(STACK_BYTES).spawn(parse)?.join().unwrap_or_else(|_| {
        Err(anyhow!("The reader crashed on this file, which may well be sound. Ask for it in another format"))
    });
    let (answer, mut text) = match outcome {
        Ok(Document { text, shape }) => (Answer::Read { shape }, text),
        Err(error) => (Answer::Refused(format!("{error:#}")), String::new()),
    };
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += "\n[The document is too large; the rest is left out.]";
    }
    let mut output = io::stdout();
    write!(output, "{}\n{text}", serde_json::to_string(&answer)?)?;
    Ok(output.flush()?)
}
