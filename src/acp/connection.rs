//! JSON-RPC with one agent's process, a message a line. Nothing is read while nobody listens.

use super::{
    fault::Fault,
    keeper,
    known::ASKING_VARIABLES,
    wire::{Frame, Permission, Update},
};
use crate::{agent::both_ends, config::GatewaySettings};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::{Value, json};
use std::{path::Path, time::Duration};
use tokio::{
    io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    process::{ChildStdin, ChildStdout},
    sync::OwnedSemaphorePermit,
    task::JoinHandle,
    time::timeout,
};

const MAX_LINE_BYTES: usize = 32 << 20;
const KEPT_ERROR_BYTES: usize = 1000;
/// Longer than the keeper gives an agent.
const EXIT_WAIT: Duration = Duration::from_secs(5);
const NO_SUCH_METHOD: i64 = -32601;

/// Dropping it ends the process.
pub struct Connection {
    input: ChildStdin,
    output: BufReader<ChildStdout>,
    /// As far as it has been read.
    line: Vec<u8>,
    last_id: u64,
    /// Gives the exit status, and what the agent wrote to its standard error.
    exit: Option<JoinHandle<String>>,
}

pub enum Incoming {
    /// With its session's id.
    Update(String, Update),
    Permission(Permission),
    /// To the latest request.
    Reply(Result<Value, Fault>),
}

impl Connection {
    /// `slot` is held until the process has gone.
    pub fn start(settings: &GatewaySettings, folder: &Path, slot: OwnedSemaphorePermit) -> Result<Self, Fault> {
        let program = settings.command.as_ref().map_or("", |command| &command.0);
        let spawned = keeper::command(program, folder, settings).and_then(|mut command| {
            command.args(settings.args.iter().map(|argument| &argument.0)).envs(ASKING_VARIABLES);
            command.envs(settings.env.iter().map(|(name, value)| (name, &value.0))).spawn()
        });
        let mut child = spawned.map_err(|error| Fault::NotStarted(format!("{error}, in {}", folder.display())))?;
        let (Some(input), Some(output), Some(errors)) = (child.stdin.take(), child.stdout.take(), child.stderr.take())
        else {
            return Err(Fault::NotStarted("it has no pipes".to_owned()));
        };
        let exit = tokio::spawn(async move {
            let (status, errors) = tokio::join!(child.wait(), both_ends(errors, KEPT_ERROR_BYTES));
            drop(slot);
            let status = status.map_or_else(|error| error.to_string(), |status| status.to_string());
            format!("{} ({status})", errors.unwrap_or_default().trim())
        });
        Ok(Self { input, output: BufReader::new(output), line: Vec::new(), last_id: 0, exit: Some(exit) })
    }

    pub fn is_alive(&self) -> bool {
        self.exit.as_ref().is_some_and(|exit| !exit.is_finished())
    }

    /// Waits until the process and all that it started have gone.
    pub async fn close(self) {
        drop((self.input, self.output));
        if let Some(exit) = self.exit {
            let _ = timeout(EXIT_WAIT, exit).await;
        }
    }

    /// Its reply comes from [`Self::next`].
    pub async fn request(&mut self, method: &str, params: Value) -> Result<(), Fault> {
        self.last_id += 1;
        self.write(json!({"jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params})).await
    }

    pub async fn notify(&mut self, method: &str, params: Value) -> Result<(), Fault> {
        self.write(json!({"jsonrpc": "2.0", "method": method, "params": params})).await
    }

    /// Waits for the reply. Updates meanwhile are a replay, and are dropped.
    pub async fn call<T: DeserializeOwned + Default>(&mut self, method: &str, params: Value) -> Result<T, Fault> {
        self.request(method, params).await?;
        loop {
            match self.next().await? {
                Incoming::Reply(reply) => return read(reply?),
                Incoming::Permission(permission) => self.answer(permission.id, None).await?,
                Incoming::Update(..) => {}
            }
        }
    }

    /// "Always" is kept in our store, so the agent only ever hears "once".
    pub async fn decide(&mut self, permission: Permission, allows: bool) -> Result<(), Fault> {
        let kind = if allows { "allow_once" } else { "reject_once" };
        let option = permission.options.into_iter().find(|option| option.kind == kind);
        self.answer(permission.id, option.map(|option| option.option_id)).await
    }

    /// `None` cancels the request.
    pub async fn answer(&mut self, id: Value, option: Option<String>) -> Result<(), Fault> {
        let outcome =
            option.map_or(json!({"outcome": "cancelled"}), |id| json!({"outcome": "selected", "optionId": id}));
        self.write(json!({"jsonrpc": "2.0", "id": id, "result": {"outcome": outcome}})).await
    }

    /// Dropping the future loses nothing that was read.
    pub async fn next(&mut self) -> Result<Incoming, Fault> {
        loop {
            let Frame { id, method, mut params, result, error } = self.read_frame().await?;
            match (method.as_deref(), id) {
                (None, Some(id)) if id == self.last_id => {
                    return Ok(Incoming::Reply(error.map_or(Ok(result), |error| Err(error.into()))));
                }
                (Some("session/update"), None) => {
                    let session = params["sessionId"].as_str().unwrap_or_default().to_owned();
                    match Update::deserialize(params.get_mut("update").map(Value::take).unwrap_or_default()) {
                        Ok(update) => return Ok(Incoming::Update(session, update)),
                        Err(error) => tracing::warn!(%error, "an agent's update cannot be read"),
                    }
                }
                (Some("session/request_permission"), Some(id)) => {
                    let permission = Permission::deserialize(params).map_err(garbled)?;
                    return Ok(Incoming::Permission(Permission { id, ..permission }));
                }
                (Some(_), Some(id)) => {
                    let error = json!({"code": NO_SUCH_METHOD, "message": "Method not found"});
                    self.write(json!({"jsonrpc": "2.0", "id": id, "error": error})).await?;
                }
                _ => {}
            }
        }
    }

    async fn read_frame(&mut self) -> Result<Frame, Fault> {
        loop {
            let mut limited = (&mut self.output).take((MAX_LINE_BYTES - self.line.len()) as u64);
            limited.read_until(b'\n', &mut self.line).await.map_err(garbled)?;
            match std::mem::take(&mut self.line) {
                line if line.len() >= MAX_LINE_BYTES => {
                    return Err(garbled(format!("a line has more than {MAX_LINE_BYTES} bytes")));
                }
                line if !line.ends_with(b"\n") => return Err(self.ended().await),
                line if line.trim_ascii_start().starts_with(b"{") => {
                    return serde_json::from_slice(&line).map_err(garbled);
                }
                // Some agents and their wrappers log here.
                _ => {}
            }
        }
    }

    async fn write(&mut self, message: Value) -> Result<(), Fault> {
        match self.input.write_all(format!("{message}\n").as_bytes()).await {
            Ok(()) => Ok(()),
            Err(_) => Err(self.ended().await),
        }
    }

    async fn ended(&mut self) -> Fault {
        let Some(exit) = self.exit.take() else { return Fault::Ended(String::new()) };
        Fault::Ended(timeout(EXIT_WAIT, exit).await.ok().and_then(Result::ok).unwrap_or_default())
    }
}

/// Some agents give `null` for an empty reply.
pub fn read<T: DeserializeOwned + Default>(reply: Value) -> Result<T, Fault> {
    Option::deserialize(reply).map(Option::unwrap_or_default).map_err(garbled)
}

fn garbled(error: impl ToString) -> Fault {
    Fault::Garbled(error.to_string())
}
