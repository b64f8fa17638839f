//! The server's end of a script's pipes. It trusts nothing that the script's process says, lengths least of all.

use super::{
    Outcome,
    protocol::{self, Reply, Request},
    transcript::Transcript,
};
use crate::{
    agent::{
        project::Destination,
        workspace::{Location, Workspace, is_within},
    },
    store::StoreError,
};
use anyhow::{Result, ensure};
use bytes::Bytes;
use serde::Serialize;
use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};
use tokio::{
    io::{self, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
};

const MAX_HEADER_BYTES: u64 = 16 << 10;
const MAX_OUTPUT_BYTES: usize = 16 << 20;
/// What a line counts for beyond its text, so that short ones reach the limit too.
const LINE_BYTES: usize = 64;
/// Writes wait in memory. They cannot take a share of the store's budget, as the script may yet read a file, which does.
const MAX_WRITTEN_BYTES: usize = 32 << 20;
const MAX_WRITTEN_FILES: usize = 1000;
const MAX_LISTED_FILES: usize = 100_000;

const TOO_MUCH_OUTPUT: &str =
    "The script printed too much, and was stopped. Print a summary, and write the rest to a file.";

const LEFT_OUT: &str = "In a project, listFiles leaves out .git, links and what git ignores. \
    listFiles(folder) lists an ignored folder.";

pub enum Ending {
    Success,
    Failure(String),
}

struct Written {
    content: Bytes,
    summary: String,
}

pub struct Broker<'a> {
    workspace: &'a Workspace<'a>,
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    transcript: Transcript,
    output_room: usize,
    writes: BTreeMap<String, Written>,
    sources: BTreeMap<String, Destination>,
}

impl<'a> Broker<'a> {
    pub fn new(workspace: &'a Workspace<'a>, input: ChildStdin, output: ChildStdout, output_chars: usize) -> Self {
        let (output, transcript) = (BufReader::new(output), Transcript::new(output_chars));
        let (writes, sources) = (BTreeMap::new(), BTreeMap::new());
        Self { workspace, input, output, transcript, output_room: MAX_OUTPUT_BYTES, writes, sources }
    }

    /// An error is the database's, or means that the process has died.
    pub async fn serve(&mut self, source: &str, time: Duration) -> Result<Ending> {
        self.send(time, source.as_bytes()).await?;
        loop {
            let mut line = Vec::new();
            (&mut self.output).take(MAX_HEADER_BYTES).read_until(b'\n', &mut line).await?;
            let (request, length): (Request, usize) = serde_json::from_slice(&line)?;
            let answer = match request {
                Request::Read { path } => self.read(&path).await,
                Request::List { folder } => self.list(&folder).await,
                Request::Write { path, summary } => self.write(&path, summary, length).await,
                Request::Succeed => return Ok(Ending::Success),
                Request::Print | Request::Note | Request::Fail => {
                    let Some(room) = self.output_room.checked_sub(length.saturating_add(LINE_BYTES)) else {
                        return Ok(Ending::Failure(TOO_MUCH_OUTPUT.to_owned()));
                    };
                    self.output_room = room;
                    let text = String::from_utf8(self.body(length).await?)?;
                    match request {
                        Request::Print => self.transcript.print(&text),
                        Request::Note => self.transcript.note(&text),
                        _ => return Ok(Ending::Failure(text)),
                    }
                    continue;
                }
            };
            match answer {
                Ok(content) => self.send(Reply::Done, &content).await?,
                Err(error) if matches!(error.downcast_ref(), Some(StoreError::Database(_))) => return Err(error),
                Err(error) => self.send(Reply::Refused, format!("{error:#}").as_bytes()).await?,
            }
        }
    }

    pub fn conclude(self, ending: Ending) -> Outcome {
        match ending {
            Ending::Success => {
                let lines: Vec<_> =
                    self.writes.iter().map(|(path, file)| format!("Wrote {path} ({}).", file.summary)).collect();
                let writes = self.writes.into_iter().map(|(path, file)| (path, file.content.into())).collect();
                let sources = self.sources.into_values().collect();
                Outcome { text: self.transcript.finish(&lines.join("\n")), success: true, writes, sources }
            }
            Ending::Failure(mut cause) => {
                if !self.writes.is_empty() {
                    cause += "\nNothing was written, since the script failed.";
                }
                Outcome {
                    text: self.transcript.finish(&cause),
                    success: false,
                    writes: Vec::new(),
                    sources: Vec::new(),
                }
            }
        }
    }

    async fn read(&mut self, path: &str) -> Result<Bytes> {
        if let Some(file) = self.writes.get(&self.workspace.canonical(path)?) {
            return Ok(file.content.clone());
        }
        let (content, source) = self.workspace.read_stamped(path).await?;
        if let Some(source) = source {
            self.sources.entry(source.path.clone()).or_insert(source);
        }
        Ok(content)
    }

    async fn list(&mut self, folder: &str) -> Result<Bytes> {
        let folder = self.workspace.canonical(folder)?;
        if matches!(self.workspace.locate(&folder)?, Location::Project(..)) {
            self.transcript.note(LEFT_OUT);
        }
        let mut paths = BTreeSet::from_iter(self.workspace.paths(&folder, MAX_LISTED_FILES + 1).await?);
        ensure!(paths.len() <= MAX_LISTED_FILES, "There are over {MAX_LISTED_FILES} files. Use listFiles(folder)");
        paths.extend(self.writes.keys().filter(|path| is_within(path, &folder)).cloned());
        Ok(serde_json::to_vec(&paths)?.into())
    }

    async fn write(&mut self, path: &str, summary: String, length: usize) -> Result<Bytes> {
        match self.admit(path, length) {
            Ok(path) => {
                self.writes.remove(&path);
                let content = self.body(length).await?.into();
                self.writes.insert(path, Written { content, summary });
                Ok(Bytes::new())
            }
            Err(refusal) => {
                io::copy(&mut (&mut self.output).take(length as u64), &mut io::sink()).await?;
                Err(refusal)
            }
        }
    }

    /// The canonical path, if there is room for the file.
    fn admit(&self, path: &str, length: usize) -> Result<String> {
        let path = self.workspace.canonical(path)?;
        ensure!(!path.is_empty(), "The path needs a file name");
        let others = self.writes.iter().filter(|(other, _)| **other != path);
        let (files, bytes) =
            others.fold((1, length), |(files, bytes), (_, file)| (files + 1, bytes.saturating_add(file.content.len())));
        ensure!(
            files <= MAX_WRITTEN_FILES && bytes <= MAX_WRITTEN_BYTES,
            "One script can write at most {MAX_WRITTEN_FILES} files and {} MiB. Divide the work between calls",
            MAX_WRITTEN_BYTES >> 20
        );
        Ok(path)
    }

    async fn body(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let mut body = vec![0; length];
        self.output.read_exact(&mut body).await?;
        Ok(body)
    }

    async fn send(&mut self, message: impl Serialize, body: &[u8]) -> io::Result<()> {
        let header = protocol::header(&message, body)?;
        self.input.write_all(&header).await?;
        self.input.write_all(body).await?;
        self.input.flush().await
    }
}
