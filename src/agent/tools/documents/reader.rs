//! Parsing in a process of its own. A small document can make a parser loop, overflow its stack or take all memory, and
//! a thread can be neither stopped nor limited.

use super::format::Format;
use crate::process;
use anyhow::{Context, Result, anyhow, bail};
use std::{
    io::{self, Read, Write},
    process::{ExitCode, Stdio},
    thread,
};
use tokio::{io::AsyncWriteExt, sync::Semaphore};

/// The first argument of a reader, before the format's name.
const ROLE: &str = "--internal-document-reader";
/// The exit code after a parser's error, which is then printed in place of the text.
const REFUSED: u8 = 3;

const STACK_BYTES: usize = 64 << 20;
const MAX_TEXT_BYTES: usize = 32 << 20;

static PLACES: Semaphore = Semaphore::const_new(4);

/// Dropping the future ends the process.
pub async fn read(format: Format, content: &[u8]) -> Result<String> {
    let _place = PLACES.acquire().await?;
    let mut command = process::in_role(ROLE)?;
    command.arg(format.to_string()).env_clear();
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    // Ctrl-C in the server's terminal is for the server, which may still want the text.
    #[cfg(unix)]
    command.process_group(0);
    let mut reader = command.spawn().context("Cannot start the document reader")?;
    let mut input = reader.stdin.take().context("The document reader has no input")?;
    let feed = async move { input.write_all(content).await };
    // If the reader stops listening, its exit status says why.
    let (_, output) = tokio::join!(feed, reader.wait_with_output());
    let output = output?;
    let printed = String::from_utf8_lossy(&output.stdout).into_owned();
    match output.status.code() {
        Some(0) => Ok(printed),
        Some(code) if code == i32::from(REFUSED) => bail!(printed),
        _ => bail!("The {format} cannot be read: it is damaged, or too large or too deeply nested"),
    }
}

/// Does a reader's work if [`read`] started this process. `None` if it did not.
pub fn act_as_reader() -> Option<ExitCode> {
    let name = process::role_argument(ROLE)?;
    let format = name.to_str()?.parse::<Format>().ok()?;
    Some(answer(format).unwrap_or(ExitCode::FAILURE))
}

fn answer(format: Format) -> Result<ExitCode> {
    #[cfg(unix)]
    limit_resources();
    let mut content = Vec::new();
    io::stdin().read_to_end(&mut content)?;
    let parser = thread::Builder::new().stack_size(STACK_BYTES).spawn(move || format.parse(&content))?;
    let (mut text, code) = match parser.join().map_err(|_| anyhow!("the parser panicked"))? {
        Ok(text) => (text, ExitCode::SUCCESS),
        Err(error) => (format!("{error:#}"), REFUSED.into()),
    };
    if text.len() > MAX_TEXT_BYTES {
        text.truncate(text.floor_char_boundary(MAX_TEXT_BYTES));
        text += "\n[The document is too large; the rest is left out.]";
    }
    let mut output = io::stdout();
    output.write_all(text.as_bytes())?;
    output.flush()?;
    Ok(code)
}

#[cfg(unix)]
fn limit_resources() {
    use rustix::process::{Resource, Rlimit, setrlimit};
    const MEMORY_BYTES: u64 = 512 << 20;
    /// This ends a reader whose server was killed.
    const CPU_SECONDS: u64 = 300;

    for (resource, limit) in [(Resource::Data, MEMORY_BYTES), (Resource::Cpu, CPU_SECONDS), (Resource::Core, 0)] {
        // This fails where the limit is lower already.
        let _ = setrlimit(resource, Rlimit { current: Some(limit), maximum: Some(limit) });
    }
}
