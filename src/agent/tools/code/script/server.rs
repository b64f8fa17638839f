//! The script's end of its pipes.

use crate::agent::{
    context::cap,
    tools::code::protocol::{self, Reply, Request},
    workspace::MAX_PATH_BYTES,
};
use anyhow::{Result, bail, ensure};
use serde::de::DeserializeOwned;
use std::io::{self, Read, Write};

/// It has to fit in a frame's header.
const MAX_SUMMARY_CHARS: usize = 500;

pub fn receive<T: DeserializeOwned>() -> Result<(T, Vec<u8>)> {
    let mut line = String::new();
    io::stdin().read_line(&mut line)?;
    let (message, length): (T, usize) = serde_json::from_str(&line)?;
    let mut body = vec![0; length];
    io::stdin().read_exact(&mut body)?;
    Ok((message, body))
}

pub fn tell(request: &Request, body: &[u8]) -> Result<()> {
    let mut output = io::stdout().lock();
    output.write_all(&protocol::header(request, body)?)?;
    output.write_all(body)?;
    Ok(output.flush()?)
}

fn ask(request: &Request, body: &[u8]) -> Result<Vec<u8>> {
    tell(request, body)?;
    match receive::<Reply>()? {
        (Reply::Done, content) => Ok(content),
        (Reply::Refused, cause) => bail!(String::from_utf8(cause)?),
    }
}

/// The server makes sense of a path. Here it only has to fit in a frame's header.
fn bounded(path: &str) -> Result<String> {
    ensure!(path.len() <= MAX_PATH_BYTES, "The path is too long");
    Ok(path.to_owned())
}

pub fn read(path: &str) -> Result<Vec<u8>> {
    ask(&Request::Read { path: bounded(path)? }, b"")
}

pub fn list(folder: &str) -> Result<Vec<String>> {
    Ok(serde_json::from_slice(&ask(&Request::List { folder: bounded(folder)? }, b"")?)?)
}

pub fn write(path: &str, content: &[u8], summary: &str) -> Result<()> {
    ask(&Request::Write { path: bounded(path)?, summary: cap(summary, MAX_SUMMARY_CHARS) }, content).map(drop)
}

pub fn note(text: &str) -> Result<()> {
    tell(&Request::Note, text.as_bytes())
}
