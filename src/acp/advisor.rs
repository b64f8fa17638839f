//! The agent as a model, for a goal's writer and verifier where there is no other.
//!
//! Each request gets a fresh session in an empty folder, so that nothing the worker wrote can instruct it. Whatever it
//! asks leave for is refused, and it reads the work through our tools, by calls written as text.

use super::{
    calls::Folders,
    connection::{Incoming, read},
    fault::Fault,
    pool::{Pool, Tenant},
    prompt::text_block,
    session::Session,
    transcript::{Style, Transcriber},
    wire::Stop,
};
use crate::{
    chat::{Answer, Entry, Usage},
    model::{Model, ModelError, OnText, Reply, Request, read_written_calls},
};
use async_trait::async_trait;
use serde_json::json;
use std::{path::PathBuf, sync::Arc, time::Duration};

const PATIENCE: Duration = Duration::from_secs(600);
const NO_TOOLS: &str =
    "This is not a coding task. Use none of your own tools: your folder is empty, and they are refused.";
const REFUSED: &str = "[That was refused. Reply as you were asked, in text alone.]";
const CALL_TAG: &str = "<tool_call>";

#[derive(Clone)]
pub struct Advisor {
    pub pool: Arc<Pool>,
    pub folder: PathBuf,
}

impl Advisor {
    /// A new session, in the agent's asking mode.
    pub async fn open(&self) -> Result<Session, Fault> {
        tokio::fs::create_dir_all(&self.folder).await.map_err(|error| Fault::NotStarted(error.to_string()))?;
        let mut session = match self.pool.take(&Tenant::Advisor) {
            Some(session) => session,
            None => self.pool.start(&self.folder).await?,
        };
        session.create(&self.folder).await?;
        if let Some(mode) = session.asking_mode() {
            session.set_mode(mode).await?;
        }
        Ok(session)
    }

    /// The process is used again only if it can let go of a session.
    pub async fn release(&self, mut session: Session) {
        if discard(&mut session).await {
            self.pool.keep_while_idle(Tenant::Advisor, session);
        }
    }

    pub async fn ask(&self, session: &mut Session, text: &str) -> Result<(String, Usage), Fault> {
        let folders = Folders { work: self.folder.clone(), own: self.folder.clone() };
        let (mut transcriber, mut usage, mut is_repeated) = (Transcriber::default(), Usage::default(), false);
        session.prompt(vec![text_block(text)]).await?;
        loop {
            match session.connection.next().await? {
                Incoming::Update(id, _) if id != session.id => {}
                Incoming::Update(_, update) => {
                    transcriber.take(update, Style { folders: &folders, output_chars: 0 }, &drop)
                }
                Incoming::Permission(permission) => session.connection.decide(permission, false).await?,
                Incoming::Reply(reply) => {
                    usage += read::<Stop>(reply?)?.usage();
                    match transcriber.answer() {
                        error if transcriber.has_failed() => return Err(Fault::of_words(error)),
                        answer if !answer.is_empty() || is_repeated => return Ok((answer, usage)),
                        // Some agents end their turn at a refusal.
                        _ => session.prompt(vec![text_block(REFUSED)]).await?,
                    }
                    is_repeated = true;
                }
            }
        }
    }
}

#[async_trait]
impl Model for Advisor {
    async fn complete(&self, request: &Request, _: &mut OnText<'_>) -> Result<Reply, ModelError> {
        let asking = async {
            let mut session = self.open().await?;
            let answered = self.ask(&mut session, &render(request)).await;
            if answered.is_ok() {
                self.release(session).await;
            } else {
                discard(&mut session).await;
            }
            answered
        };
        let (text, usage) = match tokio::time::timeout(PATIENCE, asking).await {
            Ok(Ok(answered)) => answered,
            Ok(Err(Fault::Model(error))) => return Err(error),
            Ok(Err(Fault::Login(words))) => return Err(ModelError::Auth(words)),
            Ok(Err(fault)) => return Err(ModelError::Refused(fault.to_string())),
            Err(_) => return Err(ModelError::Timeout),
        };
        // An agent likes to say what it is about to do.
        let calls = text.find(CALL_TAG).and_then(|start| read_written_calls(&text[start..], &request.tools));
        let answer = calls.map_or_else(|| Answer::text(&text), |calls| Answer { calls, ..Answer::default() });
        Ok(Reply { answer, usage, ..Reply::default() })
    }

    fn name(&self) -> String {
        self.pool.settings.command.as_ref().map(|command| command.0.clone()).unwrap_or_default()
    }

    fn window(&self) -> Option<usize> {
        None
    }
}

/// True if the session was closed.
async fn discard(session: &mut Session) -> bool {
    let id = session.id.clone();
    let is_closed = session.end("close", &id).await.unwrap_or(false);
    // It has read the conversation, and `/forget` would not find it.
    let _ = session.end("delete", &id).await;
    is_closed
}

/// The whole request as one prompt.
fn render(request: &Request) -> String {
    let mut parts = vec![NO_TOOLS.to_owned(), request.system.clone()];
    if !request.tools.is_empty() && !request.forbids_calls {
        parts.push(format!(
            "The files are reached only through the tools below. To call some, reply with nothing but a line for each, \
             {CALL_TAG}{{\"name\": …, \"arguments\": {{…}}}}</tool_call>, and their results will follow.\n{}",
            json!(*request.tools)
        ));
    }
    parts.extend(request.entries.iter().map(|entry| match entry {
        Entry::User(prompt) => prompt.text.clone(),
        Entry::Assistant(Answer { text, calls, .. }) => {
            let calls = calls.iter().map(|call| json!({"name": call.name, "arguments": call.arguments}));
            format!(
                "You replied: {text}{}",
                calls.map(|call| format!("\n{CALL_TAG}{call}</tool_call>")).collect::<String>()
            )
        }
        Entry::Tool(result) => format!("The result of {}:\n| {}", result.name, result.output.replace('\n', "\n| ")),
    }));
    parts.extend(request.schema.iter().map(|schema| format!("Reply with one JSON object of this schema: {schema}")));
    parts.join("\n\n")
}
